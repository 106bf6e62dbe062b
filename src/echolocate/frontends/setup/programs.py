"""The commands of setup: the one that starts this installation, and those of the clients."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from echolocate.core.errors import EcholocateError
from echolocate.core.failure import Failure
from echolocate.process import run as child
from echolocate.settings.files import home_folder
from echolocate.text.clean import visible
from echolocate.text.secrets import without_password

_SECONDS = 300
_INSTALL = "Install it for good, with `uv tool install` or `pipx install`, and run setup from there."


class Launch(NamedTuple):
    words: list[str]
    """What stands for `echolocate` in any folder and with any PATH."""
    env: dict[str, str]


def own_launch() -> Launch:
    """Tried once, so that no client is given a command that cannot start."""
    if "archive-v0" in Path(sys.prefix).parts:
        raise EcholocateError(f"This copy of echolocate is in uv's cache, which may be emptied at any time. {_INSTALL}")
    # Clients start servers in the user's project. -P keeps that folder off the import path, and -E its PYTHONPATH.
    words = [sys.executable, "-E", "-P", "-m", "echolocate"]
    try:
        run([*words, "--version"])
    except EcholocateError:
        raise EcholocateError(f"{sys.executable} cannot start echolocate without PYTHONPATH. {_INSTALL}") from None
    moved = os.environ.get("ECHOLOCATE_HOME", "").strip()
    return Launch(words, {"ECHOLOCATE_HOME": str(home_folder(os.environ))} if moved else {})


def run(words: Sequence[str]) -> str:
    """Run a program with no shell, away from any project whose settings it might load. Returns its output."""
    name = " ".join([Path(words[0]).name, *words[1:3]])
    try:
        with child.fresh_folder("", {}) as folder:
            try:
                done = asyncio.run(asyncio.wait_for(child.run(words, folder, os.environ), _SECONDS))
            except TimeoutError:
                raise EcholocateError(f"`{name}` did not finish within {_SECONDS} s. Try it by hand.") from None
    except Failure as failure:
        fix = f"; {failure.fix}" if failure.fix else ""
        raise EcholocateError(f"`{name}` cannot be run: {failure}{fix}.") from None
    if done.status:
        said = (done.stdout + done.stderr).strip()[-2000:]
        raise EcholocateError(f"`{name}` failed with exit code {done.status}:\n{without_password(visible(said))}")
    return done.stdout


def folder_from(variable: str, default: str) -> Path:
    """A client's folder: where its variable says, or else `default` under the user's home."""
    return Path(os.environ.get(variable, "").strip() or Path.home() / default).expanduser().absolute()
