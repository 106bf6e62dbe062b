"""The settings in force: the environment, over our files, over dsh's credential store, over the defaults."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

from echolocate.core.errors import SettingsError, UsageError
from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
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
    is_for_chat,
    settings_of,
    variables_of,
)
from echolocate.settings.values import clean
from echolocate.text.secrets import Mask, secrets_in

INSTALLED_SECONDS = 5.0
"""A look through PATH is slow, so its answer holds for this long."""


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
        serving: bool = False,
    ) -> None:
        self.home = home
        self.documents = documents  # the files' contents, by file name
        self.environ = environ
        self.host_keys = host_keys or {}
        self.serving = serving  # the callers are a team, not this machine's user
        self.engines = dict(discover())
        self.servers: dict[str, dict[str, Any]] = {}  # the fields of each MCP server that the user added
        self.values: dict[str, Value] = {}  # all but the defaults
        self.stored: dict[str, Any] = {}  # what the files hold, whether or not a variable overrides it
        self.problems: dict[str, str] = {}  # by key
        self.unknown: dict[str, str] = {}  # entries of the files that are no setting, by their spelling there
        self._from_variables: set[str] = set()  # the keys of the problems that no edit of the files mends
        self._options: dict[str, Options] = {}
        self._programs: dict[str | Engine, tuple[float, str | None]] = {}

        entries = [(name, *entry) for name, document in documents.items() for entry in keys.flatten(document)]
        self._add_servers(entries)
        self._take_variables(self.host_keys, "dsh")
        for entry in entries:
            self._take_entry(*entry)
        self._take_variables(environ, "env")
        self._drop_lone_chat_endpoints()

    @cached_property
    def general(self) -> General:
        return cast(General, {name: self[name] for name in GENERAL})

    def __getitem__(self, key: str) -> Any:
        return self.get(key).value

    def get(self, key: str) -> Value:
        if found := self.values.get(key):
            return found
        return Value((GENERAL.get(key) or keys.resolve(key, self.engines)[1]).default)

    def is_borrowed(self, key: str) -> bool:
        """Whether the value in force comes from a chat model's variable."""
        found, engine = self.values.get(key), self.engines.get(key.partition(".")[0])
        return bool(found and engine and is_for_chat(found.variable, engine))

    def fix_for(self, key: str) -> Fix | None:
        """What removes one of the `problems` or `unknown` entries."""
        if key in self._from_variables:
            return Fix(Note("correct or remove the variable", "请修正或删除该环境变量"))
        return Fix(action="unset", setting=key) if self.mask.message(key) == key else None

    @property
    def blocking_keys(self) -> list[str]:
        """The keys of the problems that are not one engine's own."""
        return [key for key in self.problems if "." not in key or key.startswith(f"{FREE}.")]

    def check(self) -> Settings:
        """Refuse to run on a general setting that makes no sense: guessing could send traffic anywhere."""
        if self.blocking_keys:
            problems = [self.problems[key] for key in self.blocking_keys]
            fixes = list(filter(None, map(self.fix_for, self.blocking_keys)))
            raise SettingsError(problems[0] if len(problems) == 1 else "\n".join(problems), fixes=fixes)
        return self

    def options(self, engine: Engine) -> Options:
        if engine.id not in self._options:
            self._options[engine.id] = self._read_options(engine)
        options, find = self._options[engine.id], engine.access.find
        if find and options.enabled and not options.bin:
            return options._replace(bin=self._look_for(engine, lambda: find(self.environ)) or "")
        return options

    def program(self, name: str) -> str | None:
        """Where a program is installed."""
        return self._look_for(name, lambda: find_program(name, self.environ))

    def _look_for(self, what: str | Engine, find: Callable[[], str | None]) -> str | None:
        checked, path = self._programs.get(what, (-math.inf, None))
        if time.monotonic() - checked > INSTALLED_SECONDS:
            path = find()
            self._programs[what] = time.monotonic(), path
        return path

    def _read_options(self, engine: Engine) -> Options:
        given = {name: found.value for name in PER_ENGINE if (found := self.values.get(f"{engine.id}.{name}"))}
        rate = None if given.get("baseURL") else engine.limits.rate
        if "rateLimit" in given:
            burst = max(1, math.floor(given["rateLimit"]))
            rate = Rate(burst, burst / given["rateLimit"]) if given["rateLimit"] else None
        return Options(
            keys=given.get("apiKey", ()),
            base_url=given.get("baseURL", ""),
            model=given.get("model") or engine.model or "",
            bin=given.get("bin") or engine.bin,
            enabled=given.get("enabled", engine.group is not Group.FREE or self[f"{FREE}.enabled"]),
            opted_in=given.get("enabled", False),
            monthly_limit=given.get("monthlyLimit", 0),
            rate=rate,
        )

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
            self.unknown[spelled] = Note(
                "{file}: {name} is ignored. {why}",
                "{file}：已忽略 {name}。{why}",
                file=own(str(self.home / file)),
                name=spelled[:60],
                why=error.args[0],
            )
            return
        if self._take(key, setting, Value(raw, "file"), str(self.home / file)):
            self.stored[key] = self.values[key].value

    def _take_variables(self, variables: Mapping[str, str], source: str) -> None:
        if not variables:
            return
        declared: list[tuple[str, Engine | None]] = [
            (name, engine) for engine in self.engines.values() for name in ("apiKey", "baseURL", "enabled", "bin")
        ]
        if source == "env":
            declared += [(name, None) for name in GENERAL]
        for name, engine in declared:
            variable = next((one for one in variables_of(name, engine) if variables.get(one, "").strip()), "")
            key = f"{engine.id}.{name}" if engine else name
            is_given = key in self.stored or key in self.problems
            if variable and not (engine and is_for_chat(variable, engine) and is_given):
                setting = (PER_ENGINE if engine else GENERAL)[name]
                self._take(key, setting, Value(variables[variable], source, variable), variable)

    def _drop_lone_chat_endpoints(self) -> None:
        """A chat model's endpoint may be anybody's gateway, so it gets no key but the chat model's own."""
        for name in self.engines:
            if self.is_borrowed(f"{name}.baseURL") and not self.is_borrowed(f"{name}.apiKey"):
                del self.values[f"{name}.baseURL"]

    def _take(self, key: str, setting: Setting, raw: Value, origin: str) -> bool:
        if raw.value is None or (isinstance(raw.value, str) and not raw.value.strip()):
            return False
        try:
            self.values[key] = raw._replace(value=clean(key, setting, raw.value, self.engines))
        except UsageError as error:
            self.problems[key] = Note("{origin}: {why}", "{origin}：{why}", origin=own(origin), why=error.args[0])
            if raw.source == "env":
                self._from_variables.add(key)
            return False
        self.problems.pop(key, None)
        return True


class Loader:
    """Reads the files on every call, and parses them again only when something has changed."""

    def __init__(self, serving: bool = False) -> None:
        self._serving = serving
        self._arguments: object = None
        self._paths: list[Path] = []
        self._last: tuple[list[bytes | None], Settings] | None = None

    def load(
        self, environ: Mapping[str, str], home: Path | None = None, host_keys: Mapping[str, str] | None = None
    ) -> Settings:
        # Decoding every variable of os.environ takes longer than reading the files, so compare what it holds undecoded.
        variables = getattr(environ, "_data", environ)
        if self._arguments != (variables, home, host_keys or {}):
            self._arguments, self._last = (dict(variables), home, dict(host_keys or {})), None
            self._paths = [(home or files.home_folder(environ)) / name for name in (files.CONFIG, files.KEYS)]
        saved = [files.read(path) for path in self._paths]
        if self._last is None or self._last[0] != saved:
            documents = {path.name: files.parse(data, path) for path, data in zip(self._paths, saved, strict=True)}
            folder = self._paths[0].parent
            self._last = saved, Settings(folder, documents, dict(environ), dict(host_keys or {}), self._serving)
        return self._last[1]
