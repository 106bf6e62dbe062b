"""What a child program is started with: a command that meets no shell, and an environment with no stray key."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.net.proxy import proxy_for
from echolocate.process.environment import with_proxy, without_secrets
from echolocate.process.programs import find_program

# npm's launchers name their script relative to their own folder, as `%dp0%` or `%~dp0`.
_NPM_SCRIPT = re.compile(r'%~?dp0%?\\((?:\.\.|node_modules)\\[^"%\r\n]+)"')
_CMD_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')


def command_line(words: Sequence[str], environ: Mapping[str, str]) -> list[str]:
    """`words` with the program found, so that it starts from any folder."""
    name, *arguments = words
    program = _find(name, environ)
    if program.suffix.lower() not in (".cmd", ".bat"):
        return [str(program), *arguments]
    # Windows runs a batch file through cmd.exe, for which no quoting is safe. npm's only start one script.
    if scripts := _NPM_SCRIPT.findall(program.read_text("utf-8", "replace")):
        script = program.parent.joinpath(*scripts[-1].split("\\"))
        if script.suffix.lower() == ".exe":
            return [str(script), *arguments]
        bundled = program.with_name("node.exe")
        return [str(bundled if bundled.exists() else _find("node", environ)), str(script), *arguments]
    if any(map(_CMD_SYNTAX.search, arguments)):
        fix = Fix(Note("name the program that it starts instead", "请改为指定它所启动的程序"))
        raise Failure(Kind.SETUP, f"{program.name} is a batch file, which cannot take this text safely", fix=fix)
    return [str(program), *arguments]


def child_environment(environ: Mapping[str, str], proxy: str, origin: str = "https://example.com") -> dict[str, str]:
    """`environ` less its secrets, with the proxy that our own requests to `origin` would take."""
    chosen = "off" if proxy.strip().lower() == "off" else proxy_for(origin, proxy, environ)
    return with_proxy(without_secrets(environ), chosen)


def _find(name: str, environ: Mapping[str, str]) -> Path:
    if found := find_program(name, environ):
        return Path(found)
    raise Failure(
        Kind.SETUP,
        f"the program {name} was not found",
        fix=Fix(Note("install it, or give its full path", "请安装该程序，或填写完整路径")),
    )
