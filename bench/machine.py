"""What the figures were measured on, and beside."""

import datetime
import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from bench.support.programs import MCP_SEARXNG, ROOT
from tests.support.tools import program


def main():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    node = subprocess.check_output([program("node"), "--version"], text=True).strip().removeprefix("v")
    listed = "".join(path.read_text() for path in sorted(ROOT.glob("requirements/bench*.in")))
    pinned = re.findall(r"(?m)^(\S+)==(\S+)", listed)
    peers = [*map(" ".join, pinned), MCP_SEARXNG.replace("@", " "), f"dsh {version('deepseek-harness-sdk')}"]
    cores = f"{len(os.sched_getaffinity(0))} cores ({processor[1] if processor else platform.machine()})"
    print(f"Measured on {datetime.date.today()}: Linux, {cores}, Python {platform.python_version()}, Node {node}.")
    print(f"Peers: {', '.join(peers)}.")


if __name__ == "__main__":
    main()
