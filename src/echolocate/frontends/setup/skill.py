"""The Agent Skill, copied into a client's folder with commands that start this installation."""

from __future__ import annotations

import re
import shlex
import sys
from contextlib import suppress
from hashlib import blake2b
from importlib.resources import files
from pathlib import Path

from echolocate.frontends.setup.clients import NAME
from echolocate.frontends.setup.programs import Launch
from echolocate.settings.files import replace_file


def text_for(launch: Launch, windows: bool = sys.platform == "win32") -> str:
    text = files("echolocate.frontends.setup").joinpath(NAME, "SKILL.md").read_text("utf-8")
    program, *arguments = launch.words
    if windows:  # the agent's shell may be Git Bash or PowerShell; both take forward slashes
        command = shlex.join([program.replace("\\", "/"), *arguments])
        text += "\nIn PowerShell, put `&` before each command.\n"
        text += "".join(f"First set the variable {name} to `{value}`.\n" for name, value in launch.env.items())
    else:
        variables = [f"{name}={shlex.quote(value)}" for name, value in launch.env.items()]
        command = " ".join([*variables, shlex.join(launch.words)])
    return _signed(re.sub(r"(?m)^echolocate(?= )", lambda _: command, text))


def install(skills: Path, launch: Launch) -> str:
    path, text = path_in(skills), text_for(launch)
    present = _read(path)
    if present == text:
        return f"The skill is up to date in {path}."
    if present is not None and not _is_ours(present):
        return f"Kept your own version of the skill in {path}. To replace it, delete it and run this again."
    replace_file(path, (text).encode())
    return f"{'Updated' if present else 'Installed'} the skill in {path}."


def remove(skills: Path) -> str:
    path = path_in(skills)
    if (present := _read(path)) is None:
        return f"There is no skill in {path.parent}."
    if not _is_ours(present):
        return f"Kept your own version of the skill in {path}."
    path.unlink()
    with suppress(OSError):  # the user keeps other files there
        path.parent.rmdir()
    return f"Removed the skill from {path.parent}."


def path_in(skills: Path) -> Path:
    return skills / NAME / "SKILL.md"


def _read(path: Path) -> str | None:
    return path.read_text("utf-8-sig", "replace") if path.exists() else None


def _signed(text: str) -> str:
    """A checksum at the end tells our copy, of any version, from one that the user has edited."""
    return f"{text}\n<!-- echolocate setup {blake2b(text.encode(), digest_size=6).hexdigest()} -->\n"


def _is_ours(text: str) -> bool:
    return text == _signed(text.rpartition("\n<!--")[0])
