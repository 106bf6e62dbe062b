"""One-shot commands, from the start of the process to its exit."""

import tempfile
from pathlib import Path

from bench.support import jobs, peers
from bench.support.compare import US, Side, print_comparison
from bench.support.doors import command, one_shot
from bench.support.inputs import QUESTION
from bench.support.programs import OURS, PEERS
from bench.support.standin import stand_in


def echolocate(job):
    words = {
        "search": ["-q", job.query],
        "x": ["-q", job.query, "-s", "x"],
        "read": ["-u", job.url],
        "focus": ["-u", job.url, "-q", QUESTION],
        "search and read": ["-q", job.query, "--read", str(jobs.PAGES_READ)],
    }
    # What the installed `echolocate` script holds.
    return [OURS / "python", "-c", "from echolocate.frontends.cli import run; run()", *words[job.kind]]


def rows(web, config):
    ours = Side(US, command(echolocate))
    script = peers.scripts(web, one_shot)
    yardstick = Side("`import httpx2`", command(lambda _: [PEERS / "python", "-c", "import httpx2"]), answers=False)
    imports = command(lambda _: [OURS / "python", "-c", "import numpy, selectolax.lexbor"])
    libraries = Side("floor: importing NumPy and selectolax", imports, answers=False)
    program = [PEERS / "trafilatura", "--markdown", "--links", "--config-file", config]
    usual = Side("trafilatura", command(lambda job: [*program, "-u", job.url]))
    fast = Side("trafilatura, fast", command(lambda job: [*program, "--fast", "-u", job.url]))
    return [
        (jobs.SEARCH, ours, script["tavily-python"], yardstick),
        (jobs.FULL_STORE, ours._replace(full_store=True), ours._replace(name="ours, empty store")),
        (jobs.MANY_SEARCHES, ours, script["tavily-python"]),
        (jobs.X_SEARCH, ours, script["floor: bare httpx2 request"]),
        (jobs.SMALL, ours, fast),
        (jobs.ORDINARY, ours, fast, usual, libraries),
        *((case, ours, fast) for case in (jobs.CACHED, jobs.LARGE, jobs.FOCUSED)),
        (jobs.PDF, ours, script["floor: httpx2 and pypdfium2"]),
        (jobs.SEARCH_AND_READ, ours, script["tavily-python and trafilatura"]),
    ]


def main():
    with stand_in() as web, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "trafilatura.cfg")
        config.write_text("[DEFAULT]\nSSRF_PROTECTION = off\n")
        print_comparison(rows(web, config), web)


if __name__ == "__main__":
    main()
