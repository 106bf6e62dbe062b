"""The settings in force: the environment, over our files, over dsh's credential store, over the defaults."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

from echolocate.core.errors import SettingsError, UsageError
from echolocate.engines import discover
from echolocate.engines.kit.declaration import Engine, Group
from echolocate.engines.kit.options import Options, Rate
from echolocate.process.programs import find_program
from echolocate.settings import files, keys
from echolocate.settings.schema import (
    FREE,
    GENERAL,
    PER_ENGINE,
    PER_SERVER,
    General,
    Setting,
    settings_of,
    variables_of,
)
from echolocate.settings.values import clean
from echolocate.text.secrets import Mask, secrets_in


class Value(NamedTuple):
    value: Any
    source: str = "default"
    """`default`, `file`, `env` or `dsh`."""
    variable: str = ""


class Settings:
    """One reading of every source. A value that makes no sense is kept in `problems`, never guessed at."""

    def __init__(
        self,
        home: Path,
        documents: Mapping[str, Mapping[str, Any]],
        environ: Mapping[str, str],
        host_keys: Mapping[str, str] | None = None,
    ) -> None:
        self.home = home
        self.environ = environ
        self.engines = dict(discover())
        self.servers: dict[str, dict[str, Any]] = {}  # the fields of each MCP server that the user added
        self.values: dict[str, Value] = {}  # all but the defaults
        self.stored: dict[str, Any] = {}  # what the files hold, whether or not a variable overrides it
        self.problems: dict[str, str] = {}  # by key
        self.unknown: dict[str, str] = {}  # entries of the files that are no setting, by their spelling there
        self._options: dict[str, Options] = {}
        self._programs: dict[str, tuple[float, str | None]] = {}

        entries = [(name, *entry) for name, document in documents.items() for entry in keys.flatten(document)]
        self._add_servers(entries)
        self._take_variables(host_keys or {}, "dsh")
        for entry in entries:
            self._take_entry(*entry)
        self._take_variables(environ, "env")

    @cached_property
    def general(self) -> General:
        return cast(General, {name: self[name] for name in GENERAL})

    def __getitem__(self, key: str) -> Any:
        return self.get(key).value

    def get(self, key: str) -> Value:
        if found := self.values.get(key):
            return found
        return Value((GENERAL.get(key) or keys.resolve(key, self.engines)[1]).default)

    @property
    def blockers(self) -> list[str]:
        """The problems that are not one engine's own."""
        return [problem for key, problem in self.problems.items() if "." not in key or key.startswith(f"{FREE}.")]

    def check(self) -> Settings:
        """Refuse to run on a general setting that makes no sense: guessing could send traffic anywhere."""
        if self.blockers:
            raise SettingsError("\n".join(self.blockers))
        return self

    def options(self, engine: Engine) -> Options:
        if engine.id not in self._options:
            own = {name: found.value for name in PER_ENGINE if (found := self.values.get(f"{engine.id}.{name}"))}
            rate = None if own.get("baseURL") else engine.limits.rate
            if "rateLimit" in own:
                burst = max(1, math.floor(own["rateLimit"]))
                rate = Rate(burst, burst / own["rateLimit"]) if own["rateLimit"] else None
            self._options[engine.id] = Options(
                keys=own.get("apiKey", ()),
                base_url=own.get("baseURL", ""),
                model=own.get("model") or engine.model or "",
                bin=own.get("bin") or engine.bin,
                enabled=own.get("enabled", engine.group is not Group.FREE or self[f"{FREE}.enabled"]),
                monthly_limit=own.get("monthlyLimit", 0),
                rate=rate,
            )
        return self._options[engine.id]

    def program(self, name: str) -> str | None:
        """Where a program is installed. A look through PATH is slow, so its answer holds for a few seconds."""
        checked, path = self._programs.get(name, (-math.inf, None))
        if time.monotonic() - checked > 5:
            path = find_program(name, self.environ)
            self._programs[name] = time.monotonic(), path
        return path

    def declared(self) -> Iterator[tuple[str, Setting]]:
        """Every key that can be set now."""
        yield from GENERAL.items()
        yield f"{FREE}.enabled", PER_ENGINE["enabled"]
        for engine in self.engines.values():
            yield from ((f"{engine.id}.{setting.name}", setting) for setting in settings_of(engine))
        for server in self.servers:
            yield from (keys.resolve(f"mcp.{server}.{name}", self.engines) for name in PER_SERVER)

    def shown(self, key: str) -> Any:
        """The value in force, fit to leave the process."""
        value = self[key]
        if key.endswith(".apiKey"):
            return [f"{one[:3]}***{one[-3:]}" if len(one) >= 20 else "***" for one in value]
        if isinstance(value, tuple):
            return [self.mask.message(item) for item in value]
        return self.mask.message(value) if isinstance(value, str) else value

    @cached_property
    def mask(self) -> Mask:
        values = [*self.stored.items(), *((key, found.value) for key, found in self.values.items())]
        api_keys = [one for key, value in values if key.endswith(".apiKey") for one in value]
        proxies = [value for name, value in self.environ.items() if name.lower().endswith("_proxy")]
        others = [value for key, value in values if not key.endswith(".apiKey") and isinstance(value, str | tuple)]
        return Mask(api_keys, [secret for value in (*others, *proxies) for secret in secrets_in(value)])

    def _add_servers(self, entries: list[tuple[str, str, Any]]) -> None:
        for entry in entries:
            if entry[1].lower().startswith("mcp."):
                self._take_entry(*entry)
        self.unknown.clear()  # a server's own key is known only once the server is
        for key, value in self.stored.items():
            if key.startswith("mcp."):
                _, server, name = key.split(".")
                self.servers.setdefault(server, {})[name] = value
        if self.servers:
            from echolocate.engines.mcp.servers import declare

            added = [declare(server, fields) for server, fields in self.servers.items()]
            self.engines = {one.id: one for one in sorted([*self.engines.values(), *added], key=lambda one: one.rank)}

    def _take_entry(self, file: str, spelled: str, raw: Any) -> None:
        try:
            key, setting = keys.resolve(spelled, self.engines)
        except UsageError as error:
            self.unknown[spelled] = f"{self.home / file}: {spelled[:60]} is ignored. {error}"
            return
        if self._take(key, setting, Value(raw, "file"), f"{self.home / file}", f"echolocate config unset {key}"):
            self.stored[key] = self.values[key].value

    def _take_variables(self, variables: Mapping[str, str], source: str) -> None:
        if not variables:
            return
        declared: list[tuple[str, Engine | None]] = [
            (name, engine) for engine in self.engines.values() for name in ("apiKey", "baseURL")
        ]
        if source == "env":
            declared += [(name, None) for name in GENERAL]
        for name, engine in declared:
            variable = next((one for one in variables_of(name, engine) if variables.get(one, "").strip()), "")
            key = f"{engine.id}.{name}" if engine else name
            # A chat model's key is in the environment for another program; one stored for searching is meant.
            if variable and not (engine and variable in engine.access.chat_key_env and key in self.stored):
                setting = (PER_ENGINE if engine else GENERAL)[name]
                self._take(key, setting, Value(variables[variable], source, variable), variable, "")

    def _take(self, key: str, setting: Setting, raw: Value, origin: str, reset: str) -> bool:
        if raw.value is None or (isinstance(raw.value, str) and not raw.value.strip()):
            return False
        try:
            self.values[key] = raw._replace(value=clean(key, setting, raw.value, self.engines))
        except UsageError as error:
            self.problems[key] = f"{origin}: {error}" + (f" To reset it: {reset}" if reset else "")
            return False
        self.problems.pop(key, None)
        return True


class Loader:
    """Reads the files on every call, and parses them again only when something has changed."""

    def __init__(self) -> None:
        self._last: tuple[object, Settings] | None = None

    def load(
        self, environ: Mapping[str, str], home: Path | None = None, host_keys: Mapping[str, str] | None = None
    ) -> Settings:
        home = home or files.home_folder(environ)
        saved = {name: files.read(home / name) for name in (files.CONFIG, files.KEYS)}
        sources = (home, saved, dict(environ), dict(host_keys or {}))
        if self._last is None or self._last[0] != sources:
            documents = {name: files.parse(data, home / name) for name, data in saved.items()}
            self._last = sources, Settings(home, documents, sources[2], host_keys)
        return self._last[1]
