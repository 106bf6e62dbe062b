"""Changing one member of a JSON text, comments allowed, and no other character of it. Pure."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)  # an unclosed one stays, as an error
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_GAP = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    name: str
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_plain(text))


def has_comments(text: str) -> bool:
    return _blank(_COMMENT, text) != text


def put(text: str, path: Sequence[str], value: Any) -> str:
    """Set the member at `path`, whose parent is an object that exists."""
    plain = _plain(text)
    brace = _start_of(plain, path[:-1])
    members = list(_members(plain, brace))
    unit = found[1] if (found := re.search(r'\n([ \t]+)"', plain)) else "  "
    line = "\n" + unit * len(path)
    written = json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", line)
    if old := {member.name: member for member in members}.get(path[-1]):
        return text[: old.value_start] + written + text[old.end :]
    # At the front, where the neighbours' commas and comments need no change.
    after = "," if members else line.removesuffix(unit) if text[brace + 1] == "}" else ""
    return f"{text[: brace + 1]}{line}{json.dumps(path[-1])}: {written}{after}{text[brace + 1 :]}"


def drop(text: str, path: Sequence[str]) -> str:
    """Remove the member at `path`, which exists, with one comma. The comments around it stay."""
    plain, uncommented = _plain(text), _blank(_COMMENT, text)
    members = list(_members(plain, _start_of(plain, path[:-1])))
    index = [member.name for member in members].index(path[-1])
    start, end = len(text[: members[index].start].rstrip()), members[index].end
    if text[start - 1] != uncommented[start - 1]:  # the line break before it ends a comment
        start = members[index].start
    if uncommented[end:].lstrip().startswith(","):
        comma = uncommented.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if index:
        comma = uncommented.index(",", members[index - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]


def _plain(text: str) -> str:
    """Strict JSON with everything in the same place."""
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)


def _start_of(plain: str, path: Sequence[str]) -> int:
    start = plain.index("{")
    for name in path:
        start = {member.name: member.value_start for member in _members(plain, start)}[name]
    return start


def _members(plain: str, brace: int) -> Iterator[_Member]:
    end = brace + 1
    while plain[start := _past_gap(plain, end)] != "}":
        name, end = _DECODER.raw_decode(plain, start)
        value_start = _past_gap(plain, end)
        end = _DECODER.raw_decode(plain, value_start)[1]
        yield _Member(name, start, value_start, end)


def _past_gap(plain: str, position: int) -> int:
    gap = _GAP.match(plain, position)
    return gap.end() if gap else position
