"""The page's unsaved changes: checking them, and the settings as they would be with them. Nothing is written here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from echolocate.core.errors import UsageError
from echolocate.core.note import Note, in_chinese
from echolocate.engines.kit.declaration import Text
from echolocate.frontends.dsh.page import words
from echolocate.frontends.dsh.places import place_of
from echolocate.settings import edit, keys
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE, GENERAL, PER_SERVER
from echolocate.text.secrets import HIDDEN

Changes = dict[str, Any]
"""By key. None resets."""


class FieldErrors(Exception):
    def __init__(self, errors: Mapping[str, Text]) -> None:
        self.errors = dict(errors)  # by the key of the field at fault


class CheckedChanges(NamedTuple):
    settings: Settings
    """With the good changes."""
    good: Changes
    errors: dict[str, Text]


def checked(settings: Settings, typed: Changes) -> CheckedChanges:
    """A blank key is no change: only None clears one."""
    changes = {key: value for key, value in typed.items() if not (key.endswith(".apiKey") and _is_blank(value))}
    errors = {key: words.RETYPE for key, value in changes.items() if HIDDEN in str(value)}
    while True:
        # A key must not be saved without the endpoint that it was meant for, so an engine's changes go together.
        held = {_owner_of(key) for key in errors} - {""}
        good = {key: value for key, value in changes.items() if key not in errors and _owner_of(key) not in held}
        previewed, refused = edit.preview(settings, good)
        found = {key: _refusal(previewed, key, why) for key, why in refused.items()} or _server_faults(previewed, good)
        if not found:
            return CheckedChanges(previewed, good, errors)
        errors |= found


def named_in(settings: Settings, request: Any) -> Settings:
    """The settings with every engine that this request of the page's names, so that its key can be asked for."""
    changes = request.get("changes") if isinstance(request.get("changes"), dict) else {}
    if request.get("op") == "test" or (request.get("op") == "tick" and request.get("on")):
        changes = {**changes, f"{request.get('engine')}.enabled": True}
    return edit.preview(settings, changes)[0] if changes else settings


def orphans(settings: Settings, changes: Changes) -> dict[str, Text]:
    """The changes that concern a server which has since been removed, each with a sentence that names it."""
    found = {}
    for key, value in changes.items():
        place = place_of(settings, key)
        named = [_owner_of(key)]
        if key in GENERAL and GENERAL[key].type in ("engine", "engines") and value:
            named = value if isinstance(value, list) else [value]
        if gone := [str(name) for name in named if name and name != FREE and str(name) not in settings.engines]:
            what = place.path if place else Text(key, key)
            found[key] = Text(
                f"Your change to {what.en} was dropped, because {gone[0]} has been removed.",
                f"{gone[0]} 已被移除，因此放弃了你对“{what.zh}”的更改。",
            )
    return found


def addition(settings: Settings, typed_name: str, fields: Changes) -> Changes:
    """The changes that add an MCP server. A refusal is by field name."""
    try:
        name = keys.server_name(typed_name)
    except UsageError as error:
        raise FieldErrors({"name": words.BAD_NAME._replace(en=str(error))}) from None
    if name in settings.servers:
        raise FieldErrors({"name": words.NAME_TAKEN})
    if all(_is_blank(fields.get(field, "")) for field in ("preset", "url", "command")):
        raise FieldErrors({"url": words.NO_TRANSPORT})
    draft = checked(settings, {server_key(name, field): value for field, value in fields.items()})
    if errors := {key.rpartition(".")[2]: text for key, text in draft.errors.items()}:
        # A key is refused too when its server is, which would only mislead.
        raise FieldErrors({field: text for field, text in errors.items() if field in PER_SERVER} or errors)
    return draft.good


def removal(settings: Settings, name: str) -> Changes:
    """The changes that remove a server, from the routes too. None of them may let traffic go to someone new."""
    if name not in settings.servers:
        return {}
    changes: Changes = {f"mcp.{name}": None}
    single = settings.general["mode"] == "single"
    for key, value in settings.stored.items():
        kind = GENERAL[key].type if key in GENERAL else ""
        if (kind == "engines" and value == (name,)) or (kind == "engine" and value == name and single):
            raise FieldErrors({"name": words.ONLY_ENGINE})
        if kind == "engines" and name in value:
            changes[key] = [other for other in value if other != name]
        elif kind == "engine" and value == name:
            changes[key] = None
    return changes


def server_key(name: str, field: str) -> str:
    return f"mcp.{name}.{field}" if field in PER_SERVER else f"{name}.{field}"


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and value.strip() in ("", '""', "''")


def _owner_of(key: str) -> str:
    """The engine whose setting this is, or "" for a general one."""
    return key.split(".")[-2] if "." in key else ""


def _refusal(settings: Settings, typed: str, why: str) -> Text:
    try:
        key, setting = keys.resolve(typed, settings.engines)
    except UsageError:
        return words.GONE
    english = settings.mask.message(why).replace(key, setting.label.en, 1)
    if isinstance(why, Note):
        return Text(english, settings.mask.message(why.zh).replace(key, setting.label.zh, 1))
    return words.invalid(setting, english)


def _server_faults(draft: Settings, changes: Changes) -> dict[str, Text]:
    """What is wrong with the servers whose own fields change, each taken as a whole."""
    faults = {}
    for name in {_owner_of(key) for key in changes if key.startswith("mcp.")}:
        given = draft.servers.get(name, {})
        if not given.keys() & {"preset", "url", "command"}:
            faults[server_key(name, "url")] = words.NO_TRANSPORT
        elif given.keys() >= {"url", "command"}:
            faults[server_key(name, "command")] = words.TWO_TRANSPORTS
        elif (engine := draft.engines[name]).access.unready and (
            failure := engine.access.unready(draft.options(engine), draft.environ)
        ):
            key = (failure.fix and failure.fix.setting) or server_key(name, "command")
            cause = Note("Not ready: {cause}.", "未就绪：{cause}。", cause=failure.message)
            faults[key] = words.NO_CARRIER if key == server_key(name, "auth") else Text(str(cause), in_chinese(cause))
    return faults
