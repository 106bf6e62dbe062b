"""The page's unsaved changes: checking them, and the settings as they would be with them. Nothing is written here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from echolocate.core.errors import UsageError
from echolocate.engines.kit.declaration import Text
from echolocate.frontends.dsh.page import words
from echolocate.settings import files, keys
from echolocate.settings.current import Settings, Value
from echolocate.settings.schema import GENERAL, PER_SERVER
from echolocate.settings.values import clean
from echolocate.text.secrets import HIDDEN

Changes = dict[str, Any]
"""By key. None resets."""


class Refused(Exception):
    def __init__(self, errors: Mapping[str, Text]) -> None:
        self.errors = dict(errors)  # by the key of the field at fault


def overlay(settings: Settings, changes: Changes, host_keys: Mapping[str, str] | None = None) -> Settings:
    """`settings` with `changes` on top, even of the environment: what was just typed is what gets tried."""
    stored = {key: value for key, value in (settings.stored | changes).items() if value is not None}
    draft = Settings(settings.home, {files.CONFIG: stored}, settings.environ, host_keys)
    draft.values |= {key: Value(draft.stored[key], "file") for key in changes if key in draft.stored}
    draft.problems |= {key: problem for key, problem in settings.problems.items() if key not in changes}
    return draft


def checked(settings: Settings, typed: Changes) -> Changes:
    """The changes to hand to `update`. A blank key is no change: only None clears one."""
    draft = overlay(settings, typed)
    changes: Changes = {}
    errors: dict[str, Text] = {}
    for key, value in sorted(typed.items(), key=lambda change: not change[0].startswith("mcp.")):
        if value is None:
            changes[key] = None
            continue
        try:
            key, setting = keys.resolve(key, draft.engines)
        except UsageError:
            errors = errors or {key: words.GONE}  # else its server's own fields are the cause
            continue
        blank = isinstance(value, str) and not value.strip()
        try:
            cleaned = None if blank else clean(key, setting, value, draft.engines)
        except UsageError as error:
            errors[key] = words.invalid(setting, draft.mask.message(str(error)).replace(key, setting.label.en, 1))
        else:
            if cleaned or setting.type != "keys":
                changes[key] = cleaned
        if HIDDEN in str(value) and setting.type != "keys":
            errors[key] = words.RETYPE
    if errors := errors or _server_faults(draft, changes):
        raise Refused(errors)
    return changes


def addition(settings: Settings, typed_name: str, fields: Changes) -> Changes:
    """The changes that add an MCP server. A refusal is by field name."""
    try:
        name = keys.server_name(typed_name)
    except UsageError as error:
        raise Refused({"name": words.BAD_NAME._replace(en=str(error))}) from None
    if name in settings.servers:
        raise Refused({"name": words.NAME_TAKEN})
    given = {"url": None} | fields
    try:
        return checked(settings, {server_key(name, field): value for field, value in given.items()})
    except Refused as refusal:
        raise Refused({key.rpartition(".")[2]: text for key, text in refusal.errors.items()}) from None


def removal(settings: Settings, name: str) -> Changes:
    """The changes that remove a server, from the routes too. None of them may let traffic go to someone new."""
    if name not in settings.servers:
        return {}
    changes: Changes = {f"mcp.{name}": None}
    single = settings.general["mode"] == "single"
    for key, value in settings.stored.items():
        kind = GENERAL[key].type if key in GENERAL else ""
        if (kind == "engines" and value == (name,)) or (kind == "engine" and value == name and single):
            raise Refused({"name": words.ONLY_ENGINE})
        if kind == "engines" and name in value:
            changes[key] = [other for other in value if other != name]
        elif kind == "engine" and value == name:
            changes[key] = None
    return changes


def server_key(name: str, field: str) -> str:
    return f"mcp.{name}.{field}" if field in PER_SERVER else f"{name}.{field}"


def _server_faults(draft: Settings, changes: Changes) -> dict[str, Text]:
    """What is wrong with the servers whose own fields change, each taken as a whole."""
    faults = {}
    for name in {key.split(".")[1] for key in changes if key.startswith("mcp.") and key.count(".") == 2}:
        given = draft.servers.get(name, {})
        if not given.keys() & {"preset", "url", "command"}:
            faults[server_key(name, "url")] = words.NO_TRANSPORT
        elif given.keys() >= {"url", "command"}:
            faults[server_key(name, "command")] = words.TWO_TRANSPORTS
        elif (engine := draft.engines[name]).access.unready and engine.access.unready(
            draft.options(engine), draft.environ
        ):
            faults[server_key(name, "auth")] = words.NO_CARRIER
    return faults
