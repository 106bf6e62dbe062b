"""From nothing installed to the first page read, with empty package caches. It downloads from your package index."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.support import jobs, peers
from bench.support.compare import Run
from bench.support.programs import OURS, ROOT, surroundings
from bench.support.standin import stand_in
from bench.support.tables import figure, print_head, print_row, ratio
from tests.support.dsh import Dsh, call, git_url

PEER = "mcp-server-fetch"
NO_CACHE = {"PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1"}
UV = shutil.which("uv", path=Path(sys.executable).parent)
PIP = [OURS / "python", "-m", "pip"]


def run(*command):
    subprocess.run(command, env=os.environ | NO_CACHE, check=True, capture_output=True)


def downloaded(folder, *requirements):
    """The megabytes of the wheels for this platform."""
    run(*PIP, "download", "--only-binary", ":all:", "--dest", folder, *requirements)
    return sum(wheel.stat().st_size for wheel in folder.iterdir()) / 1e6


def peer_requirement():
    return next(line for line in (ROOT / "requirements" / "bench.in").read_text().split() if line.startswith(PEER))


def our_starts(installer, folder, web, job):
    """The seconds of a whole run of dsh that reads one page: the first, and the next."""
    programs = folder / "bin"
    programs.mkdir(parents=True)
    (programs / "python3").symlink_to(Path(sys.executable).resolve())
    if installer == "uv":
        (programs / "uv").symlink_to(UV)
    dsh = Dsh(folder)
    dsh.add("headless", git_url(folder / "clone"))
    home = surroundings(folder, web)["ECHOLOCATE_HOME"]
    dsh.env |= {"ECHOLOCATE_PYTHON": None, "ECHOLOCATE_HOME": home, "PATH": programs, **NO_CACHE}
    for _ in range(2):
        started = time.perf_counter()
        (result,) = dsh.headless([call("read_page", url=job.url, fresh=True)]).results
        if not job.is_answered_by(result["text"]):
            raise SystemExit(f"echolocate gave no answer: {result['text']}")
        yield time.perf_counter() - started


def their_first_start(installer, folder, web, job):
    started = time.perf_counter()
    install = [UV, "pip", "install", "--python", sys.executable] if installer == "uv" else [*PIP, "install"]
    run(*install, "--target", folder, peer_requirement())
    side = peers.mcp_server_fetch([sys.executable, "-S", "-m", PEER.replace("-", "_")])
    first = Run(side, [[job]], surroundings(folder, web) | {"PYTHONPATH": str(folder)})
    first.play([job])
    first.door.close()
    if first.failure:
        raise SystemExit(f"{PEER} gave no answer: {first.failure}")
    return time.perf_counter() - started


def main():
    with stand_in() as web, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ((job,),) = jobs.rounds_of(jobs.SMALL, web, 1)
        print_head("To the first page read", "dsh with the plugin", f"{PEER}, with no host", "Ratio")
        ours = downloaded(folder / "our-wheels", "--no-deps", "-r", ROOT / "requirements" / "plugin.txt")
        theirs = downloaded(folder / "their-wheels", peer_requirement())
        print_row("MB downloaded", figure(ours), figure(theirs), ratio(ours, theirs))
        for installer in ("uv", "pip"):
            first, second = our_starts(installer, folder / f"ours-{installer}", web, job)
            theirs = their_first_start(installer, folder / f"theirs-{installer}", web, job)
            cell = f"{figure(first)} (the next start: {figure(second)})"
            print_row(f"Seconds, with {installer}", cell, figure(theirs), ratio(first, theirs))


if __name__ == "__main__":
    main()
