"""Scripts that stand in for programs, and ways to watch and fence in child processes."""

import asyncio
import contextlib
import os
import socket
import subprocess
import sys

import pytest

posix_only = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are scripts with a #! line")


def script(path, source):
    """An executable Python script."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{source}", "utf-8")
    path.chmod(0o755)
    return str(path)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 (it watches other processes)
            await asyncio.sleep(0.02)


@contextlib.contextmanager
def dead_proxy():
    """The URL of a loopback port that refuses connections: where a real program's other traffic goes."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
