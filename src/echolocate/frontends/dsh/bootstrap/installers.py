"""Installing hash-pinned wheels into a folder, with uv or pip, from the user's mirror."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from echolocate.core.errors import EcholocateError
from echolocate.frontends.dsh.bootstrap import mirrors
from echolocate.process.programs import find_program
from echolocate.settings.current import Settings

_PATIENCE_SECONDS = 1800
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_PIP = (sys.executable, "-E", "-P", "-m", "pip")
_PINNED = ("--require-hashes", "--no-deps", "--only-binary", ":all:")
_FIX = (
    "Check the connection. To use a mirror or a proxy, put PIP_INDEX_URL=URL or HTTPS_PROXY=URL in the .env file in "
    "dsh's home folder and restart dsh."
)


class InstallFailed(EcholocateError):
    def __init__(self, detail: str, fix: str = _FIX) -> None:
        super().__init__(f"{detail} {fix}")
        self.detail = detail
        self.fix = fix


def any_available() -> bool:
    return bool(find_program("uv", os.environ)) or _has("pip") or _has("ensurepip")


async def install(pins: Path, draft: Path, settings: Settings) -> Path:
    """Returns the folder, inside `draft`, that holds the packages."""
    pip_mirror, uv_mirror = mirrors.of_pip(os.environ), mirrors.of_uv(os.environ)
    environ = _environment(settings)
    ways = {"uv": (_with_uv, {} if uv_mirror else pip_mirror.for_uv())} if find_program("uv", os.environ) else {}
    if not ways or await asyncio.to_thread(lambda: _has("pip") or _has("ensurepip")):
        pip = {"pip": (_with_pip, {} if pip_mirror else uv_mirror.for_pip())}
        # uv is faster, but only pip knows all of pip's settings.
        ways = pip | ways if pip_mirror and not uv_mirror else ways | pip
    causes = []
    for name, (run, borrowed) in ways.items():
        try:
            await run(pins, draft / name, environ | borrowed)
        except InstallFailed as failure:
            causes.append(f"{name} said: {failure.detail}")
        else:
            return draft / name
    # A mirror's address may hold a password, or a token in the place of the user's name.
    raise InstallFailed(re.sub(r"://[^/\s]*@", "://***@", settings.mask.message(" ".join(causes))))


async def _with_uv(pins: Path, target: Path, environ: Mapping[str, str]) -> None:
    options = ("--python", sys.executable, "--target", target, *_PINNED, "-r", pins)
    await _run([find_program("uv", os.environ) or "uv", "pip", "install", "--quiet", *options], environ)


async def _with_pip(pins: Path, target: Path, environ: Mapping[str, str]) -> None:
    pip: Sequence[str | Path] = _PIP
    if not await asyncio.to_thread(_has, "pip"):
        helper = target.with_name("venv")
        await _run([sys.executable, "-E", "-P", "-m", "venv", helper], environ)
        pip = (helper / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), *_PIP[1:])
    quiet = ("--quiet", "--no-input", "--disable-pip-version-check", "--retries", "2")
    options = ("--no-user", "--no-compile", "--target", target, *_PINNED, "-r", pins)
    # Its scratch files go into the draft, which is removed whatever happens.
    scratch = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(target.parent))
    await _run([*pip, "install", *quiet, *options], {**environ, **scratch, "PIP_REQUIRE_VIRTUALENV": "0"})


def _has(module: str) -> bool:
    """Asked of a new process, because this one runs without site-packages."""
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({module!r}))"
    command = [sys.executable, "-E", "-P", "-c", probe]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, creationflags=_NO_WINDOW)
    return done.returncode == 0


def _environment(settings: Settings) -> dict[str, str]:
    """This process's, and the proxy from our own settings if it is one that both installers speak."""
    environ = {**os.environ, "NO_COLOR": "1"}
    if settings.general["proxy"].startswith("http"):
        environ = {name: value for name, value in environ.items() if name.upper() not in ("HTTP_PROXY", "HTTPS_PROXY")}
        environ |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), settings.general["proxy"])
    return environ


async def _run(command: Sequence[str | Path], environ: Mapping[str, str]) -> None:
    try:
        process = await asyncio.create_subprocess_exec(
            *command, env=environ, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, creationflags=_NO_WINDOW
        )
    except OSError as error:
        raise InstallFailed(f"it cannot be started ({error.strerror}).") from None
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            output, _ = await process.communicate()
    except TimeoutError:
        raise InstallFailed(f"nothing, for {_PATIENCE_SECONDS // 60} minutes.") from None
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        words = " ".join(output.decode(errors="replace").split())
        raise InstallFailed(f"{words[-600:].rstrip('.') or f'exit code {process.returncode}'}.")
