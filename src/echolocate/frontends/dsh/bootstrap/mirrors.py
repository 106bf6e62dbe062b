"""The package mirror that the user gave pip or uv. Each is asked, since neither reads the other's settings."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from echolocate.frontends.dsh.bootstrap.commands import PYTHON, Command, InstallFailed, run
from echolocate.process.programs import find_program

_PIP_SECTIONS = ("global", "install", ":env:")  # the weakest first


@dataclass(frozen=True)
class Mirror:
    url: str = ""
    insecure_hosts: str = ""
    """Separated by spaces."""

    def __bool__(self) -> bool:
        return bool(self.url)

    # Variables, not arguments: an address may hold a password, and arguments are public.
    def for_pip(self) -> dict[str, str]:
        return self._variables("PIP_INDEX_URL", "PIP_TRUSTED_HOST")

    def for_uv(self) -> dict[str, str]:
        return self._variables("UV_INDEX_URL", "UV_INSECURE_HOST")

    def _variables(self, url: str, hosts: str) -> dict[str, str]:
        return {name: value for name, value in ((url, self.url), (hosts, self.insecure_hosts)) if value}


async def of_pip(environ: Mapping[str, str]) -> Mirror:
    """Any pip will do, since all read the user's settings. With none, only the variables are left."""
    pips: list[Command] = [(*PYTHON, "-m", "pip")]
    pips += [(found,) for name in ("pip3", "pip") if (found := find_program(name, environ))]
    pips += [(found, "-m", "pip") for name in ("py", "python3") if (found := find_program(name, environ))]
    for pip in pips:
        with contextlib.suppress(InstallFailed):
            listing = await run([*pip, "config", "list"], environ)
            return Mirror(_pip_option(listing, "index-url"), _pip_option(listing, "trusted-host"))
    return Mirror(environ.get("PIP_INDEX_URL", ""), environ.get("PIP_TRUSTED_HOST", ""))


async def of_uv(environ: Mapping[str, str]) -> Mirror:
    """The first index that uv would use and would not use by default. With no uv, only the variables are left."""
    urls = [environ.get(name, "") for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL")]
    if uv := find_program("uv", environ):
        plain = {name: value for name, value in environ.items() if not re.match("UV_(.*INDEX|CONFIG_FILE)", name)}
        with contextlib.suppress(InstallFailed):  # uv itself reports a broken file, when it is asked to install
            default = await _uv_indexes(uv, plain | {"UV_NO_CONFIG": "1"})
            urls = [url for url in await _uv_indexes(uv, environ) if url not in default]
    url = next(filter(None, urls), "")
    # uv takes plain http as it is, where pip wants leave. The pinned hashes prove the wheels either way.
    host = urlsplit(url).hostname if url.startswith("http:") else ""
    return Mirror(url, environ.get("UV_INSECURE_HOST") or host or "")


def _pip_option(listing: str, name: str) -> str:
    """From lines like `global.trusted-host='\\na\\nb'`."""
    values = dict(re.findall(rf"(?m)^(\S+)\.{name}=['\"](.*)['\"]$", listing))
    value = next((values[section] for section in reversed(_PIP_SECTIONS) if section in values), "")
    return " ".join(value.replace("\\n", " ").split())


async def _uv_indexes(uv: str, environ: Mapping[str, str]) -> list[str]:
    """Resolving no requirements needs no network, and prints the indexes in force."""
    options = ("--emit-index-url", "--no-header", "--offline", "--quiet", "--python", sys.executable)
    return re.findall(r"(?m)^--(?:extra-)?index-url (\S+)", await run([uv, "pip", "compile", "-", *options], environ))
