"""Running heads and feet: what the pages around repeat in the same place."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import zip_longest

from echolocate.extraction.layout.lines import CAPTION, Line, lines_of
from echolocate.extraction.layout.shapes import Drawing, Word, between

_MARGIN = 0.17  # of the page's height
_MOST_LINES = 3
_DIGITS = re.compile(r"(\d{1,9})")
_NUMBERED_TITLE = re.compile(r"(?!page|p\.|seite|[a-z]{1,3}-)[a-z]+ \d+(?:$|[:. ])|第 ?\d+ ?[^\d 页頁]", re.IGNORECASE)
"""Such as "Chapter 3": its number may rise with the pages, but it is no page number."""
_ROMAN = re.compile(r"^[ivxl]{1,7}\b|\b[ivxl]{1,7}$")


def candidates(words: list[Word], drawing: Drawing, height: float, body_size: float) -> list[list[Line]]:
    """At the top and at the bottom, from the edge inwards, the lines that a gap sets off from the page's text."""
    level = [word for word in words if not word.turned]
    top = lines_of(word for word in level if word.y < (_MARGIN + 0.05) * height)
    bottom = lines_of(word for word in level if word.y > (0.95 - _MARGIN) * height)[::-1]
    found = []
    for lines in (top, bottom):
        count = 0
        for index, (line, inner) in enumerate(zip_longest(lines[:_MOST_LINES], lines[1 : _MOST_LINES + 1])):
            is_in_margin = not _MARGIN < line.y / height < 1 - _MARGIN and line.size <= 1.25 * body_size
            if not is_in_margin or CAPTION.match(line.text) or _is_in_a_table(line, inner, drawing):
                break
            if not inner or -line.shared_height(inner) > 0.9 * line.size:
                count = index + 1
        found.append(lines[:count])
    return found


def _is_in_a_table(line: Line, inner: Line | None, drawing: Drawing) -> bool:
    """A table's header is repeated at the top of each page too."""
    rules = between(drawing.upright, line.left, line.right)
    if any(rule.start < line.y < rule.end and rule.end - rule.start > 3 * line.size for rule in rules):
        return True
    if not inner or len(line.phrases) < 2 or -line.shared_height(inner) > 2.5 * line.size:
        return False
    pairs = zip(line.phrases, inner.phrases, strict=False)
    return len(line.phrases) == len(inner.phrases) and all(one.shared_width(other) > 0 for one, other in pairs)


def running(edges: list[list[Line]], nearby: Iterable[tuple[int, list[list[Line]]]]) -> set[Word]:
    """The words of the candidates that recur. `nearby` has other pages' candidates, each with its distance."""
    waiting = [list(lines) for lines in edges]
    words: set[Word] = set()
    for distance, others in nearby if any(waiting) else ():
        for lines, theirs in zip(waiting, others, strict=True):
            while lines and any(_recurs(lines[0], other, distance) for other in theirs):
                words.update(lines.pop(0).words)
        if not any(waiting):
            break
    return words


def _recurs(line: Line, other: Line, distance: int) -> bool:
    """Its numbers must be the same, but for one that counts the pages. Any other number is content."""
    if abs(line.y - other.y) > 0.5 * line.size:
        return False
    ours, theirs = (_DIGITS.split(_ROMAN.sub(" i ", one.text)) for one in (line, other))
    if sorted("".join(ours[::2]).split()) != sorted("".join(theirs[::2]).split()) or len(ours) != len(theirs):
        return False
    here, there = set(map(int, ours[1::2])), set(map(int, theirs[1::2]))
    if here != there and _NUMBERED_TITLE.match(line.text) and len(line.phrases) == 1:
        return False
    return all(number in there or number + distance in there for number in here)
