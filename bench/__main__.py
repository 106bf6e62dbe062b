"""Run the benchmarks and print their tables. A ratio is ours over theirs: below 1, ours is the smaller."""

import argparse
import re
import subprocess
import sys
import time

from bench.support.programs import ROOT, both_sides, install
from tests.support.shared import SHARED
from tests.support.tools import offline

DOORS = ("command-line", "library", "mcp-stdio", "plugin")
SECTIONS = ("machine", *DOORS, "first-start", "scaling", "faults", "soak", "routing", "serve", "focus", "extraction")
NEED_AN_INDEX = ("first-start",)
"""The others run in a network namespace that has only loopback, where the system allows one."""
NEED_THE_CORPUS = ("focus", "extraction")


def run(section, words):
    """Show the section's Markdown as it comes, and return it; None if the section fails."""
    python, environ = both_sides() if section == "extraction" else (sys.executable, None)
    command = [python, "-m", f"bench.{section.replace('-', '_')}", *words]
    command = command if section in NEED_AN_INDEX else offline(command)
    lines = []
    with subprocess.Popen(command, cwd=ROOT, env=environ, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    return None if process.returncode else "".join(lines).strip()


def write(section, markdown, pages):
    """Replace the section's marked blocks, and return the pages that have one."""
    block = re.compile(rf"(?s)(<!-- measured: {section} -->).*?(<!-- end -->)")
    written = []
    for page in pages:
        text, count = block.subn(lambda found: f"{found[1]}\n\n{markdown}\n\n{found[2]}", page.read_text("utf-8"))
        if count:
            page.write_text(text, "utf-8", newline="\n")
            written.append(page)
    return written


def main():
    parser = argparse.ArgumentParser("python scripts/bench.py", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"by default all: {', '.join(SECTIONS)}")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--write", action="store_true", help="replace the `<!-- measured: SECTION -->` blocks in docs/")
    help_only = f"in {', '.join(DOORS)}: only the rows whose label holds these words"
    choice.add_argument("--only", metavar="WORDS", action="append", default=[], help=help_only)
    flags = parser.parse_args()
    if unknown := [section for section in flags.sections if section not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}. Choose from: {', '.join(SECTIONS)}")
    if flags.only and not (flags.sections and set(flags.sections) <= set(DOORS)):
        parser.error(f"--only needs one or more of these sections: {', '.join(DOORS)}")

    install()
    failed = []
    for section in flags.sections or SECTIONS:
        print(f"\n## {section}\n", flush=True)
        if section in NEED_THE_CORPUS and not (SHARED / "corpus").is_dir():
            print("Skipped: the corpus is not at ../shared/corpus.")
            continue
        started = time.monotonic()
        markdown = run(section, flags.only)
        print(f"({section} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
        if markdown is None:
            failed.append(section)
        elif flags.write and not write(section, markdown, sorted(ROOT.glob("docs/*.md"))):
            print(f"No page in docs/ has `<!-- measured: {section} -->`.", file=sys.stderr)
    return f"These failed, and were not written: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
