"""Entries and notes that have no heading or `dt`: only the first line of their box says what they are."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from echolocate.extraction.formats.html.page import Box, Form, ParsedPage
from echolocate.extraction.formats.html.quotations import NOTE

SIGNATURE = re.compile(r"(?:func|method|member)[-_]signature|column_definition")
_TITLE = re.compile(r"title|heading|caption", re.IGNORECASE)
_NOTICE = re.compile(r"\bstab\b|deprecat|versionadded|versionchanged")
_TAGS = frozenset({"div", "section", "aside", "article", "blockquote", "tr"})
_MAX_BLOCKS = 200
_LEAST_SERIES = 3
_MAX_TITLE = 80
_MAX_SIGNATURE = 300


class Titled(NamedTuple):
    box: Box
    is_entry: bool
    """It is one of several of its kind, and an anchor leads to it."""


def titled_boxes(page: ParsedPage) -> dict[int, Titled]:
    """By the index of the title. A title either has a class that says so, or opens each of several boxes in a row."""
    anchored = {index for _, index in page.anchors}
    found: dict[int, Titled] = {}
    opened: list[tuple[Box, tuple[str, str, str]]] = []
    ends: dict[tuple[str, str, str], int] = {}
    repeated = set()
    for box in page.boxes if not page.posts else ():
        if 1 < box.end - box.start <= _MAX_BLOCKS and box.tag in _TAGS and _is_titled(page, box):
            shape = (box.tag, box.first_class, page.blocks[box.start].box.first_class)
            if ends.get(shape) == box.start and (shape[1] or box.tag == "tr"):
                repeated.add(shape)
            ends[shape] = box.end
            opened.append((box, shape))
    for box, shape in opened:
        first = page.blocks[box.start]
        is_called_title = _TITLE.search(first.box.names) or NOTE.search(box.names)
        if shape in repeated and box.start in anchored and not NOTE.search(box.names):
            found[box.start] = Titled(box, True)
        elif len(first.text) <= _MAX_TITLE and (shape in repeated or is_called_title):
            found.setdefault(box.start, Titled(box, False))
    return found


def series_ends(page: ParsedPage) -> dict[int, int]:
    """Where a box holds a series of like boxes that each open with a heading, the last heading ends with that box."""
    ends: dict[int, int] = {}
    series: dict[Box, tuple[tuple[str, str, int], int, int]] = {}  # the shape, count and end of each box's last series
    for box in page.boxes[1:]:
        if (level := page.blocks[box.start].box.heading) and not box.heading and box.parent:
            shape = (box.tag, box.first_class, level)
            earlier, count, end = series.get(box.parent, (shape, 0, 0))
            count = count + 1 if (earlier, end) == (shape, box.start) else 1
            series[box.parent] = shape, count, box.end
            is_last = count >= _LEAST_SERIES and box.end == box.parent.end < len(page.blocks)
            if is_last and not page.blocks[box.end].box.heading:
                ends.setdefault(box.start, box.end)
    return ends


def _is_titled(page: ParsedPage, box: Box) -> bool:
    block, second = page.blocks[box.start : box.start + 2]
    if block.form is not Form.TEXT or block.box.heading or second.box.heading or block.box.holder is not box.holder:
        return False
    return len(block.text) <= _MAX_SIGNATURE and not block.text.endswith((".", "!", "。", "！", ",", "，"))


def with_labels(page: ParsedPage, chosen: Sequence[int], titled: dict[int, Titled]) -> list[int]:
    """`chosen` with the signature or notice just before any of it. Text without its own would pass for another's."""
    kept = set(chosen)
    completed: list[int] = []
    for index in chosen:
        first = index
        while first and first - 1 not in kept and _is_label(page.blocks[first - 1].box, titled.get(first - 1)):
            first -= 1
        completed += range(first, index + 1)
    return completed


def _is_label(box: Box, titled: Titled | None) -> bool:
    return bool((titled and titled.is_entry) or SIGNATURE.search(box.names) or _NOTICE.search(box.names))
