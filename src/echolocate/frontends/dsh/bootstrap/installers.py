"""Installing hash-pinned wheels into a folder, with uv or pip, from the user's mirror."""

from __future__ import annotations

import asyncio
import os
import platform
import re
import sys
import sysconfig
from collections.abc import Callable, Mapping
from pathlib import Path

from echolocate.core.note import Note
from echolocate.frontends.dsh.bootstrap import early_settings, mirrors
from echolocate.frontends.dsh.bootstrap.commands import PYTHON, Command, InstallFailed, has_module, run
from echolocate.process.environment import with_proxy
from echolocate.process.programs import find_program

Progress = Callable[[str], None]

_PINNED = ("--require-hashes", "--no-deps", "--only-binary", ":all:")
_DOWNLOAD = re.compile(r"Downloading (?:\S*/)?(\S+?)(?:-\d\S*)? (\([\d.]+ ?\w+\))")
# How uv and pip say that the index has no wheel for this interpreter. pip says the same after failing to connect.
_NO_WHEEL = re.compile(
    r"Because ([\w.-]+)(?:==\S+)? has no (?:usable )?wheels|No matching distribution found for ([\w.-]+)"
)
_NO_CONNECTION = re.compile("Retrying|Could not fetch|HTTP error")
_FIRST_TROUBLE = re.compile("ERROR:|error:|×|WARNING: Retrying")
_OTHER_PYTHON = Note(
    "Use a 64-bit Python on a newer system. If you use a mirror, check that it is up to date.",
    "请在较新的系统上使用 64 位 Python。如果使用了镜像，请确认镜像已同步到最新。",
)


class NoWheel(InstallFailed):
    """Another kind of Python may have one."""

    def __init__(self, package: str) -> None:
        bits = 64 if sys.maxsize > 2**32 else 32
        system = f"macOS {platform.mac_ver()[0]} {platform.machine()}" if sys.platform == "darwin" else ""
        kind = f"{bits}-bit Python {platform.python_version()} on {system or sysconfig.get_platform()}"
        detail = Note(
            "the package index has no wheel of {package} for {kind}.",
            "软件源中没有适用于 {kind} 的 {package} 安装包（wheel）。",
            package=package,
            kind=kind,
        )
        super().__init__(detail, _OTHER_PYTHON)


def any_available() -> bool:
    return bool(find_program("uv", os.environ)) or _can_run_pip()


async def install(pins: Path, draft: Path, progress: Progress) -> Path:
    """Returns the folder, inside `draft`, that holds the packages. `progress` hears of each download."""
    environ = with_proxy({**os.environ, "NO_COLOR": "1"}, early_settings.proxy())
    pip_mirror, uv_mirror = await asyncio.gather(mirrors.of_pip(environ), mirrors.of_uv(environ))
    installers = {}
    if find_program("uv", environ):
        installers["uv"] = _with_uv, {} if uv_mirror else pip_mirror.for_uv()
    if not installers or await asyncio.to_thread(_can_run_pip):
        installers["pip"] = _with_pip, {} if pip_mirror else uv_mirror.for_pip()
    # uv is faster, but only pip knows all of pip's settings.
    order = sorted(installers) if pip_mirror and not uv_mirror else list(installers)

    def on_line(line: str) -> None:
        if download := _DOWNLOAD.match(line):
            progress(" ".join(download.groups()))

    outputs = {}
    for name in order:
        with_installer, borrowed = installers[name]
        try:
            await with_installer(pins, draft / name, environ | borrowed, on_line)
        except InstallFailed as failure:
            outputs[name] = " ".join(failure.detail.split())
        else:
            return draft / name
    raise _failure(outputs)


def _failure(outputs: Mapping[str, str]) -> InstallFailed:
    everything = " ".join(outputs.values())
    if (missing := _NO_WHEEL.search(everything)) and not _NO_CONNECTION.search(everything):
        return NoWheel(missing[1] or missing[2])
    return InstallFailed(" ".join(f"{name}: {gist(output)}." for name, output in outputs.items()))


def gist(output: str) -> str:
    """An installer's first complaint and its last words. One of the two names the cause."""
    start = _FIRST_TROUBLE.search(output)
    # Of a URL only the host stays: the rest is long, and may hold a password or a token.
    words = re.sub(r"://(?:[^/\s]*@)?([^/?\s`)]+)[^\s`)]*", r"://\1", output[start.start() if start else 0 :])
    return (words if len(words) <= 320 else f"{words[:200]} … {words[-120:]}").rstrip(".")


async def _with_uv(pins: Path, target: Path, environ: Mapping[str, str], on_line: Progress) -> None:
    options = ("--python", sys.executable, "--target", target, *_PINNED, "-r", pins)
    await run([find_program("uv", environ) or "uv", "pip", "install", *options], environ, on_line)


async def _with_pip(pins: Path, target: Path, environ: Mapping[str, str], on_line: Progress) -> None:
    python: Command = PYTHON
    if not await asyncio.to_thread(has_module, "pip"):
        helper = target.with_name("venv")
        await run([*PYTHON, "-m", "venv", helper], environ)
        python = (helper / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), *PYTHON[1:])
    manner = ("--progress-bar", "off", "--no-input", "--disable-pip-version-check", "--retries", "2")
    options = ("--no-user", "--no-compile", "--target", target, *_PINNED, "-r", pins)
    # Its scratch files go into the draft, which is removed whatever happens.
    scratch = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(target.parent))
    environ = {**environ, **scratch, "PIP_REQUIRE_VIRTUALENV": "0"}
    await run([*python, "-m", "pip", "install", *manner, *options], environ, on_line)


def _can_run_pip() -> bool:
    return has_module("pip") or has_module("ensurepip")
