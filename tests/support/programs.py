"""Scripts that stand in for programs, and ways to watch and fence in child processes."""

import asyncio
import contextlib
import io
import os
import socket
import subprocess
import sys
import time
import zipfile
from importlib.resources import files

import pytest

_LONGEST_WAIT = 90  # seconds; it is only reached when a test fails, so it allows for a very busy machine

posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX system")


def script(path, source):
    """A Python script as a program. On Windows it gets an .exe beside it, of the kind that pip makes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{source}", "utf-8")
    path.chmod(0o755)
    if os.name != "nt" or path.suffix:
        return str(path)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as main:
        main.writestr("__main__.py", f"import runpy; runpy.run_path({str(path)!a}, run_name='__main__')")
    launcher = (files("distlib") / "t64.exe").read_bytes()
    path.with_suffix(".exe").write_bytes(launcher + f'#!"{sys.executable}"\n'.encode() + archive.getvalue())
    return f"{path}.exe"


def is_running(pid):
    if os.name == "nt":
        import _winapi

        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))
        except OSError:
            return False
        is_over = _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_OBJECT_0
        _winapi.CloseHandle(process)
        return not is_over
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


async def until(condition):
    """The first true value of `condition()`, which another task, thread or process brings about."""
    async with asyncio.timeout(_LONGEST_WAIT):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return value


def block_until(condition, seconds=_LONGEST_WAIT):
    """`until`, for a test with no event loop."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def dead_proxy():
    """The URL of a loopback port that refuses connections: where a real program's other traffic goes."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
