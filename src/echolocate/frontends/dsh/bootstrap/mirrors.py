"""The package mirror that the user gave pip or uv. Neither reads the other's settings, so each is lent them."""

from __future__ import annotations

import configparser
import contextlib
import os
import sys
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path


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


def of_pip(environ: Mapping[str, str]) -> Mirror:
    config = configparser.RawConfigParser(strict=False)
    for path in _pip_files(environ):
        with contextlib.suppress(configparser.Error, ValueError):  # pip itself reports a broken file
            config.read(path, "utf-8-sig")
    sections = (config[name] for name in ("global", "install") if name in config)
    options = {name.replace("_", "-"): value for section in sections for name, value in section.items()}
    url = environ.get("PIP_INDEX_URL") or options.get("index-url", "")
    hosts = environ.get("PIP_TRUSTED_HOST") or options.get("trusted-host", "")
    return Mirror(url.strip(), " ".join(hosts.split()))


def of_uv(environ: Mapping[str, str]) -> Mirror:
    listed = [entry[entry.find("=", 0, entry.find(":")) + 1 :] for entry in environ.get("UV_INDEX", "").split()]
    urls = [environ.get("UV_DEFAULT_INDEX"), environ.get("UV_INDEX_URL"), *listed]  # UV_INDEX has `name=URL` or `URL`
    hosts = environ.get("UV_INSECURE_HOST", "").split()
    for path in _uv_files(environ):
        with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):  # uv itself reports a broken file
            config = tomllib.loads(path.read_text("utf-8-sig"))
            indexes = [index for index in config.get("index", ()) if not index.get("explicit")]
            urls += [config.get("pip", {}).get("index-url"), config.get("index-url")]
            urls += [index.get("url") for index in sorted(indexes, key=lambda index: not index.get("default"))]
            hosts += config.get("allow-insecure-host", ())
    return Mirror(str(next(filter(None, urls), "")).strip(), " ".join(map(str, hosts)))


def _pip_files(environ: Mapping[str, str]) -> Iterator[Path]:
    """The weakest first."""
    named = environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    system, user = _config_folders(environ)
    if sys.platform == "darwin":
        system.append(Path("/Library/Application Support"))
        user.append(Path.home() / "Library/Application Support")
    yield from (folder / "pip" / name for folder in system)
    if os.name != "nt":
        yield Path("/etc/pip.conf")
    yield Path.home() / ("pip" if os.name == "nt" else ".pip") / name
    yield from (folder / "pip" / name for folder in user)
    yield Path(sys.prefix, name)
    if named:
        yield Path(named)


def _uv_files(environ: Mapping[str, str]) -> list[Path]:
    """The strongest first."""
    if named := environ.get("UV_CONFIG_FILE"):
        return [Path(named)]
    system, user = _config_folders(environ)
    return [folder / "uv" / "uv.toml" for folder in (*user, *system, *(() if os.name == "nt" else (Path("/etc"),)))]


def _config_folders(environ: Mapping[str, str]) -> tuple[list[Path], list[Path]]:
    """The system's and the user's."""
    if os.name == "nt":
        return [Path(environ.get("PROGRAMDATA", "C:/ProgramData"))], [Path(environ.get("APPDATA") or Path.home())]
    system = (environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
    return list(map(Path, system)), [Path(environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")]
