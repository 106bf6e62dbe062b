"""Changing one member of a TOML text, keeping its comments and layout. Pure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def has_comments(text: str) -> bool:
    """A `#` inside a string counts too, which errs on the safe side."""
    return "#" in text


def put(text: str, path: Sequence[str], value: Any) -> str:
    """Set the member at `path`, whose parent is a table that exists."""
    document = tomlkit.parse(text)
    parent = _table(document, path[:-1])
    if isinstance(value, dict) and not isinstance(parent, InlineTable):
        # At the end, where a new header cannot come between a comment and its subject, or capture other keys.
        table = tomlkit.dumps(reduce(lambda inner, name: {name: inner}, reversed(path), value))
        return "\n".join(filter(None, [text and text.removesuffix("\n") + "\n", table]))
    parent[path[-1]] = value
    return document.as_string()


def drop(text: str, path: Sequence[str]) -> str:
    """Remove the member at `path`, which exists."""
    document = tomlkit.parse(text)
    del _table(document, path[:-1])[path[-1]]
    old, new = text.splitlines(keepends=True), document.as_string().splitlines(keepends=True)
    # TOML Kit counts the comments above a header as part of the table before it, and has deleted them with it.
    lost = Counter(line for line in old if line.lstrip().startswith("#")) - Counter(new)
    lines = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        lines += [line for line in old[old_start:old_end] if kind != "equal" and line in lost]
        lines += new[new_start:new_end]
    return "".join(lines)


def _table(document: Any, path: Sequence[str]) -> Any:
    return reduce(getitem, path, document)
