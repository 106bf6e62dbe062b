"""Changing the stored settings, with nothing else in the files touched."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from echolocate.core.errors import UsageError
from echolocate.core.note import Note, own
from echolocate.settings import files, keys
from echolocate.settings.current import Settings
from echolocate.settings.schema import PER_SERVER
from echolocate.settings.values import clean
from echolocate.text.coerce import loose

Changes = Mapping[str, object]
"""By key. None or "" resets a key and, for `mcp.NAME`, removes the server."""
Documents = dict[str, dict[str, Any]]
_SERVER_GONE = Note("That server has been removed.", "该服务器已被移除。")
_WAITS_FOR_ITS_PAIR = Note(
    "A key and its endpoint are saved together, so that the key cannot go to the wrong host.",
    "密钥和接口地址需要一起保存，以免密钥被发往错误的主机。",
)


class EditOutcome(NamedTuple):
    saved: dict[str, bool]
    """Each key as it is properly spelled, and whether it now has a stored value."""
    conflicts: dict[str, Any]
    """The keys that were changed elsewhere meanwhile, with their present values, masked."""
    refused: dict[str, str]
    """The keys whose new values cannot be taken, and why."""


def update(home: Path, changes: Changes) -> dict[str, bool]:
    """Apply all of `changes` or, with a `UsageError`, none. Returns `EditOutcome.saved`."""
    with files.locked(home):
        before = _stored(home)
        documents, outcome = _edited(before, changes, {})
        for why in outcome.refused.values():
            raise UsageError(why)
        _write(before, documents)
    return outcome.saved


def save(home: Path, changes: Changes, started_from: Mapping[str, str]) -> EditOutcome:
    """Apply each change that can be taken. `started_from` has the `revision` of each key when its edit began."""
    with files.locked(home):
        before = _stored(home)
        documents, outcome = _edited(before, changes, started_from)
        _write(before, documents)
    return outcome


def preview(settings: Settings, changes: Changes) -> tuple[Settings, dict[str, str]]:
    """The settings as they would be after `save`, and what it would refuse. Nothing is written."""
    documents, outcome = _edited(Settings(settings.home, settings.documents, {}), changes, {})
    return Settings(settings.home, documents, settings.environ, settings.host_keys, settings.serving), outcome.refused


def revision(settings: Settings, key: str) -> str:
    """Stands for a key's stored value without giving it away. It is "" for a field of a server that is not there."""
    server = _server_of(key)
    if server and server not in settings.servers:
        return ""
    value = settings.servers[server] if server and key.count(".") == 1 else settings.stored.get(key)
    return blake2b(ascii(value).encode(), digest_size=4).hexdigest()


def initialise(home: Path, force: bool = False) -> bool:
    """Start an empty config.json. With `force`, the present one is kept beside it under another name."""
    path = home / files.CONFIG
    with files.locked(home):
        if path.exists():
            if not force:
                return False
            names = (path.with_name(f"{path.name}.{number}.bak") for number in range(1, 10**6))
            path.replace(next(name for name in names if not name.exists()))
        files.write(path, {"engines": {}})
    return True


def _stored(home: Path) -> Settings:
    return Settings(home, {name: files.load(home / name) for name in (files.CONFIG, files.KEYS)}, {})


def _write(before: Settings, documents: Documents) -> None:
    for name in (files.KEYS, files.CONFIG):  # a key that moves out of config.json is never in neither
        if documents[name] != before.documents[name]:
            files.write(before.home / name, documents[name])


def _edited(before: Settings, changes: Changes, started_from: Mapping[str, str]) -> tuple[Documents, EditOutcome]:
    """The files' contents with every change that can be taken."""
    held: dict[str, str] = {}
    documents, outcome = _edited_without(held, before, changes, started_from)
    for key in (*outcome.refused, *outcome.conflicts):
        if (pair := _pair_of(key)) in outcome.saved:
            held[pair] = _WAITS_FOR_ITS_PAIR
    if held:
        documents, outcome = _edited_without(held, before, changes, started_from)
    return documents, outcome


def _edited_without(
    held: Mapping[str, str], before: Settings, changes: Changes, started_from: Mapping[str, str]
) -> tuple[Documents, EditOutcome]:
    documents = {name: dict(before.documents.get(name, {})) for name in (files.CONFIG, files.KEYS)}
    current, outcome = before, EditOutcome({}, {}, {})
    for typed in sorted(changes, key=lambda typed: _turn(typed, changes[typed])):
        trial = copy.deepcopy(documents)
        try:
            key, is_stored = _apply(trial, current, typed, changes[typed])
            after = Settings(before.home, trial, {})
            _refuse_dangling(current, after)
        except UsageError as error:
            outcome.refused[typed] = error.args[0]
            continue
        present = revision(before, key)
        if key in held:
            outcome.refused[typed] = held[key]
        elif started_from.get(typed, present) == present or revision(after, key) == present:
            documents, current, outcome.saved[key] = trial, after, is_stored
        elif not present:
            outcome.refused[typed] = _SERVER_GONE
        else:
            outcome.conflicts[typed] = None
            with suppress(UsageError):  # a whole server has no one value to show
                outcome.conflicts[typed] = before.shown(key)
    return documents, outcome


def _turn(typed: str, value: object) -> int:
    """Servers gain fields first and lose them last, so that one save can also change the routes that name them."""
    parts = typed.strip().lower().split(".")
    is_servers_own = parts[0] == "mcp" and (len(parts) == 2 or loose(parts[-1]) in map(loose, PER_SERVER))
    if not is_servers_own:
        return 1
    return 2 if _resets(value) else 0


def _resets(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip() in ("", '""', "''"))


def _server_of(key: str) -> str:
    return key.split(".")[1] if key.startswith("mcp.") else ""


def _pair_of(key: str) -> str:
    """The key that belongs with an endpoint, or the endpoint that belongs with a key."""
    *_, owner, name = ["", *key.split(".")]
    return {"baseURL": f"{owner}.apiKey", "url": f"{owner}.apiKey", "apiKey": f"{owner}.baseURL"}.get(name, "")


def _refuse_dangling(before: Settings, after: Settings) -> None:
    if broken := [key for key in after.problems if key not in before.problems]:
        names = own(", ".join(broken))
        raise UsageError(
            Note("{keys} still names that server. Change it first.", "{keys} 仍在使用该服务器，请先修改。", keys=names)
        )


def _apply(documents: Documents, settings: Settings, typed: str, value: object) -> tuple[str, bool]:
    """Make one change in `documents`, which `settings` was read from."""
    resets = _resets(value)
    section, _, server = typed.strip().lower().partition(".")
    if resets and section == "mcp" and server and "." not in server and typed not in settings.unknown:
        if server not in settings.servers:
            raise UsageError(
                Note("There is no MCP server called {name!r}.", "没有名为 {name!r} 的 MCP 服务器。", name=server[:40])
            )
        _drop(documents, settings, f"mcp.{server}.", f"{server}.")
        return f"mcp.{server}", False
    if resets and typed in settings.unknown:
        for document in documents.values():
            keys.remove(document, typed)
        return typed, False

    key, setting = keys.resolve(typed, settings.engines)
    cleaned = () if resets else clean(key, setting, value, settings.engines)
    _drop(documents, settings, key)
    stays = cleaned not in ((), "")
    if stays:
        file = files.KEYS if setting.type == "keys" else files.CONFIG
        keys.place(documents[file], key, list(cleaned) if isinstance(cleaned, tuple) else cleaned)
    return key, stays


def _drop(documents: Documents, settings: Settings, *targets: str) -> None:
    """Remove these keys however they are spelled. A target that ends in a dot is a prefix."""
    for document in documents.values():
        for spelled, _ in list(keys.flatten(document)):
            if spelled not in settings.unknown:
                key = keys.resolve(spelled, settings.engines)[0]
                if any(key.startswith(target) if target.endswith(".") else key == target for target in targets):
                    keys.remove(document, spelled)
