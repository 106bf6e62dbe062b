"""What a child program is started with: a command that meets no shell, and an environment with no stray key."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.net.proxy import proxy_for
from echolocate.process.programs import find_program

_SECRET_NAME = re.compile(
    r"(?i)^ECHOLOCATE_|(?:KEYS?|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(?:_|$)|_(?:AK|SK|PAT)$"
)
_URL_WITH_PASSWORD = re.compile(r"://[^/:@\s]*:[^/@\s]+@")
_PROXY_NAMES = ("http_proxy", "https_proxy", "all_proxy")
_LOOPBACK = "localhost,127.0.0.1,::1"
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
    kept = {
        name: value
        for name, value in environ.items()
        if name.lower() in _PROXY_NAMES or not (_SECRET_NAME.search(name) or _URL_WITH_PASSWORD.search(value))
    }
    chosen = proxy_for(origin, proxy, environ)
    is_off = proxy.strip().lower() == "off"
    if is_off or chosen:
        direct = "*" if is_off else ",".join(filter(None, (_either_case(kept, "no_proxy"), _LOOPBACK)))
        settings = dict.fromkeys(_PROXY_NAMES, chosen) | {"no_proxy": direct}
        kept = {name: value for name, value in kept.items() if name.lower() not in settings}
        # Programs differ in the case that they read, except on Windows, where names have none.
        for spell in (str.upper,) if os.name == "nt" else (str.upper, str.lower):
            kept |= {spell(name): value for name, value in settings.items() if value}
    if chosen.startswith("http"):
        kept["NODE_USE_ENV_PROXY"] = "1"  # Node's fetch ignores the variables otherwise
    return kept


def _either_case(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name) or environ.get(name.upper(), "")


def _find(name: str, environ: Mapping[str, str]) -> Path:
    if found := find_program(name, environ):
        return Path(found)
    raise Failure(
        Kind.SETUP,
        f"the program {name} was not found",
        fix=Fix(Note("install it, or give its full path", "请安装该程序，或填写完整路径")),
    )
