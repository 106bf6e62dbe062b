"""From nothing installed to the first page read: the plugin in dsh, beside an MCP server installed on demand."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.support import jobs, peers
from bench.support.compare import play_all
from bench.support.programs import OURS, ROOT, surroundings
from bench.support.standin import stand_in
from bench.support.tables import figure, print_head, print_row, ratio
from tests.frontends.dsh.mirror import BASE_PYTHON, Mirror, bare_computer, uv
from tests.support.dsh import Dsh, call, git_url
from tests.support.server import Server

PEER = "mcp-server-fetch"
PIP = [OURS / "python", "-m", "pip"]


def our_starts(installer, folder, web):
    """The seconds of two whole runs of dsh that each read a page, and the megabytes that they downloaded."""
    dsh = Dsh(folder)
    dsh.add("headless", git_url(folder / "clone"))
    bare_computer(dsh, python3=BASE_PYTHON, **({"uv": uv()} if installer == "uv" else {}))
    seconds = []
    with Server() as server:
        mirror = Mirror(server)
        dsh.env |= dict.fromkeys(("UV_DEFAULT_INDEX", "PIP_INDEX_URL"), mirror.url)
        dsh.env |= {"PIP_CONFIG_FILE": "/dev/null", "ECHOLOCATE_HOME": surroundings(folder, web)["ECHOLOCATE_HOME"]}
        for (job,) in jobs.rounds_of(jobs.SMALL, web, 2):
            started = time.perf_counter()
            (result,) = dsh.headless([call("read_page", url=job.url)]).results
            seconds.append(time.perf_counter() - started)
            if not job.is_answered_by(result["text"]):
                raise SystemExit(f"echolocate gave no answer: {result['text']}")
        assert mirror.agents() == {installer}, mirror.agents()
        return *seconds, mirror.megabytes()


def their_wheels(folder):
    pins = ROOT / "requirements" / "bench.in"
    options = ["--only-binary", ":all:", "--constraint", pins, "--dest", folder]
    subprocess.run([*PIP, "download", "-qq", *options, PEER], check=True)
    return list(folder.iterdir())


def their_first_start(installer, folder, web, wheels):
    """The peer is spared the resolving and the transfer, and as for us no byte code is compiled beforehand."""
    install = [uv(), "pip", "install", "--python", BASE_PYTHON] if installer == "uv" else [*PIP, "install"]
    options = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--no-cache-dir", "--target", folder]
    side = peers.mcp_server_fetch([sys.executable, "-S", "-m", PEER.replace("-", "_")], PYTHONPATH=str(folder))
    started = time.perf_counter()
    subprocess.run([*install, *options, *wheels], check=True, capture_output=True)
    (run,) = play_all(jobs.SMALL, [side], web, 1)
    if run.failure:
        raise SystemExit(f"{PEER} gave no answer: {run.failure}")
    return time.perf_counter() - started


def main():
    print_head("To the first page read", "dsh with the plugin", "Its next start", f"{PEER}, with no host", "Ratio")
    with stand_in() as web, tempfile.TemporaryDirectory() as scratch:
        wheels = their_wheels(Path(scratch, "wheels"))
        for installer in ("uv", "pip"):
            first, second, megabytes = our_starts(installer, Path(scratch, f"ours-{installer}"), web)
            theirs = their_first_start(installer, Path(scratch, f"theirs-{installer}"), web, wheels)
            print_row(f"Seconds, with {installer}", *map(figure, (first, second, theirs)), ratio(first, theirs))
        theirs = sum(wheel.stat().st_size for wheel in wheels) / 1e6
        print_row("MB downloaded", figure(megabytes), "", figure(theirs), ratio(megabytes, theirs))
    print("\nThe wheels come from this machine, so the time to download them comes on top.")


if __name__ == "__main__":
    main()
