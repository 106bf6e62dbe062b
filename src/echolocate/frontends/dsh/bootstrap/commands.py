"""Running an installer: hidden, bounded in time, and with its output line by line."""

from __future__ import annotations

import asyncio
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from echolocate.core.errors import EcholocateError
from echolocate.core.note import Note
from echolocate.process.tree import ProcessTree, apart

Command = Sequence[str | Path]

PYTHON = (sys.executable, "-E", "-P")
"""This interpreter with its site-packages, which this process runs without."""
_TIMEOUT_SECONDS = 1800
_CHECK_CONNECTION = Note(
    "Check the connection. To use a mirror or a proxy, put PIP_INDEX_URL=URL or HTTPS_PROXY=URL in the .env file in "
    "dsh's home folder and restart dsh.",
    "请检查网络连接。要使用镜像或代理，请在 dsh 主目录的 .env 文件中写入 PIP_INDEX_URL=地址 或 HTTPS_PROXY=地址，"
    "然后重启 dsh。",
)


class InstallFailed(EcholocateError):
    def __init__(self, detail: str, fix: Note = _CHECK_CONNECTION) -> None:
        super().__init__(f"{detail} {fix}")
        self.detail = detail
        self.fix = fix


def has_module(module: str) -> bool:
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({module!r}))"
    command = [*PYTHON, "-c", probe]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, **apart(has_children=False))
    return done.returncode == 0


async def run(command: Command, environ: Mapping[str, str], on_line: Callable[[str], None] | None = None) -> str:
    """Returns all that it printed. If it fails, that is the `detail` of the error."""
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            env=environ,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **apart(),
        )
        tree = ProcessTree(process.pid)
    except OSError as error:
        raise InstallFailed(f"it cannot be started ({error.strerror})") from None
    assert process.stdout
    lines = []
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            async for line in process.stdout:
                lines.append(line.decode(errors="replace").strip())
                if on_line:
                    on_line(lines[-1])
            await process.wait()
    except TimeoutError:
        raise InstallFailed(f"nothing, for {_TIMEOUT_SECONDS // 60} minutes") from None
    finally:
        tree.kill()
    output = "\n".join(lines)
    if process.returncode:
        raise InstallFailed(output or f"exit code {process.returncode}")
    return output
