"""Taking over a modsearch settings file, in any of the shapes that it has had."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from echolocate.core.errors import UsageError
from echolocate.settings import edit, files, keys
from echolocate.settings.current import Loader
from echolocate.settings.values import clean

_MOVED = {"allowprivatenetwork": "allowPrivateNetwork", "keylessfetch": "keylessRead"}


def path() -> Path:
    return Path.home() / ".modsearch" / "config.json"


def exists(source: Path) -> bool:
    return os.path.isfile(source)  # noqa: PTH113 (Path.is_file raises in a folder that cannot be read)


def take_over(home: Path, source: Path) -> list[str]:
    """Copy what we have no value for yet, and tell line by line what happened. `source` is left as it is."""
    if not exists(source):
        raise UsageError(f"There is no modsearch settings file at {source}. Name the file to import.")
    ours = Loader().load({}, home)
    changes: dict[str, Any] = {}
    lines, refused = [], set()
    for typed, value in _entries(files.load(source)):
        if value is None or value == "":
            continue
        key = typed
        try:
            key, setting = keys.resolve(typed, ours.engines)
            changes[key] = clean(key, setting, value, ours.engines)
        except UsageError as error:
            refused.add(key)
            lines.append(f"Left out {typed[:60]}: {error}")
    # With no key, modsearch's firecrawl is the keyless service.
    if changes.get("firecrawl.enabled") is False:
        changes["firecrawl-free.enabled"] = False
    # A key belongs with its endpoint: half of theirs beside half of ours would send a key to the wrong host.
    for engine in ours.engines:
        pair = (f"{engine}.apiKey", f"{engine}.baseURL")
        theirs, own = ({key: values[key] for key in pair if key in values} for values in (changes, ours.stored))
        if theirs and (refused.intersection(pair) or not own.items() <= theirs.items()):
            changes = {key: value for key, value in changes.items() if key not in pair}
            lines.append(
                f"Left out {' and '.join(theirs)}: a key and its endpoint are imported together or not at all."
            )
    for key in [key for key in changes if ours.stored.get(key, changes[key]) != changes[key]]:
        del changes[key]
        lines.append(f"Kept your own {key}.")
    edit.update(home, changes)
    return [f"Imported {len(changes)} setting(s) from {source}" + f": {', '.join(changes)}" * bool(changes), *lines]


def _entries(theirs: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Older names come first, so that newer ones win."""
    yield "engine", _section(theirs, "search").get("engine")
    for name, fields in (*_section(theirs, "providers").items(), *_section(theirs, "engines").items()):
        for field, value in fields.items() if isinstance(fields, dict) else ():
            yield _MOVED.get(field.lower(), f"{name}.{field}"), value
    yield "engine", theirs.get("provider")
    structural = ("search", "fetch", "social", "provider", "providers", "engines")
    yield from ((name, value) for name, value in theirs.items() if name not in structural)


def _section(document: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    section = document.get(name)
    return section if isinstance(section, dict) else {}
