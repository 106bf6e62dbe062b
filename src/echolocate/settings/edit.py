"""Changing the stored settings: all of a change or none of it, and nothing else touched."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from echolocate.core.errors import UsageError
from echolocate.settings import files, keys
from echolocate.settings.current import Settings
from echolocate.settings.schema import PER_SERVER
from echolocate.settings.values import clean
from echolocate.text.coerce import loose

Documents = dict[str, dict[str, Any]]


def update(home: Path, changes: Mapping[str, object]) -> dict[str, bool]:
    """Apply `changes`, where None or "" resets a key and, for `mcp.NAME`, removes the server.

    Returns each key as it is properly spelled, and whether it now has a stored value.
    """
    with files.locked(home):
        saved = {name: files.parse(files.read(home / name), home / name) for name in (files.CONFIG, files.KEYS)}
        documents = copy.deepcopy(saved)
        # Servers first: one change can add a server, give it a key and put it in the chain.
        ordered = sorted(changes.items(), key=lambda change: not _is_server_field(change[0]))
        done = dict(_apply(home, documents, typed, value) for typed, value in ordered)

        known = Settings(home, saved, {}).problems
        if broken := [key for key in Settings(home, documents, {}).problems if key not in known]:
            raise UsageError(f"Nothing was changed: {' and '.join(broken)} still names that server. Change it first.")
        for name in (files.KEYS, files.CONFIG):  # a key that moves out of config.json is never in neither
            if documents[name] != saved[name]:
                files.write(home / name, documents[name])
    return done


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


def _is_server_field(typed: str) -> bool:
    parts = typed.lower().split(".")
    return len(parts) == 3 and parts[0].strip() == "mcp" and loose(parts[2]) in map(loose, PER_SERVER)


def _apply(home: Path, documents: Documents, typed: str, value: object) -> tuple[str, bool]:
    settings = Settings(home, documents, {})
    resets = value is None or (isinstance(value, str) and value.strip() in ("", '""', "''"))
    section, _, server = typed.strip().lower().partition(".")
    if resets and section == "mcp" and server in settings.servers:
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
