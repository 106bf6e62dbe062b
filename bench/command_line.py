"""One-shot commands, from the start of the process to its exit."""

import tempfile
from pathlib import Path

from bench.support import jobs, peers
from bench.support.compare import US, Side, print_comparison
from bench.support.doors import command, one_shot
from bench.support.inputs import QUESTION, QUOTE
from bench.support.programs import OURS, PEERS
from bench.support.standin import stand_in


def echolocate(job):
    words = {
        "search": ["-q", job.query],
        "site search": ["-q", job.query, "--site", jobs.STACK_OVERFLOW, "--max-results", str(job.size)],
        "picture": ["-u", job.url, "--picture", "picture.jpg"],
        "read": ["-u", job.url],
        "focus": ["-u", job.url, "-q", QUESTION],
        "quote": ["-u", job.url, "-q", QUOTE],
        "site": ["-u", job.url, "-q", QUESTION, "--whole-site"],
        "search and read": ["-q", job.query, "--read", str(jobs.PAGES_READ)],
    }
    # What the installed `echolocate` script holds.
    return [OURS / "python", "-c", "from echolocate.frontends.cli import run; run()", *words[job.kind]]


OUR_COMMAND = Side(US, command(echolocate))


def rows(web, config):
    script = peers.scripts(web, one_shot)
    program = [PEERS / "trafilatura", "--markdown", "--links", "--fast", "--config-file", config]
    trafilatura = Side("trafilatura, fast", command(lambda job: [*program, "-u", job.url]))
    return [
        (jobs.SEARCH, OUR_COMMAND, script["tavily-python"]),
        (jobs.ORDINARY, OUR_COMMAND, trafilatura),
        (jobs.SEARCH_AND_READ, OUR_COMMAND, script["tavily-python and trafilatura"]),
    ]


def main():
    with stand_in() as web, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "trafilatura.cfg")
        config.write_text("[DEFAULT]\nSSRF_PROTECTION = off\n")
        print_comparison(rows(web, config), web)


if __name__ == "__main__":
    main()
