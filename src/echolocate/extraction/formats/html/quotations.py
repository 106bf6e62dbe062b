"""Boxes that are written as quotations, so that a reader sees where they end."""

from __future__ import annotations

import re
from collections.abc import Sequence

from echolocate.extraction.formats.html.page import STRONG, Block, Box, ParsedPage

NOTE = re.compile(r"(?:^|\s)(?:note|tip|warning|caution|important|admonition|callout|alert)(?:\s|$)")
_MAX_NOTE = 30  # blocks
_MAX_NOTE_TITLE = 80
_QUOTATION = re.compile(r"(?:^|\s)(?:bb-?code[-_]?)?quote(?:[-_]?(?:box|block|main))?(?:\s|$)", re.IGNORECASE)
_MESSAGE = re.compile(r"(?:^|\s)(?:post-?content|messageText)(?:\s|$)")


def mark_quotations(page: ParsedPage) -> None:
    """Forums quote in a named `div`, with the speaker's name, and some put a whole message in a `blockquote`."""
    in_named: set[Box | None] = set()
    attributed = {block.box.parent for index, block in enumerate(page.blocks) if _opens_quotation(block, index)}
    for box in page.boxes[1:]:
        assert box.parent is not None
        is_named = box.tag in ("div", "aside") and _QUOTATION.search(box.names)
        if is_named or (box in attributed and box.parent not in in_named):
            box.tag = "blockquote"
            in_named.add(box)
        elif box.tag == "blockquote" and (box.parent in in_named or _MESSAGE.search(box.names)):
            box.tag = "div"
        elif box.parent in in_named:
            in_named.add(box)
    _find_holders(page.boxes)


def _opens_quotation(block: Block, index: int) -> bool:
    """vBulletin gives the box no name, but opens it with a line of its own that has the speaker in bold."""
    if not block.text.startswith("Originally Posted by ") or not block.box.parent:
        return False
    return block.box.parent.start == index == block.box.end - 1 and any(style & STRONG for _, style, _ in block.runs)


def mark_notes(page: ParsedPage) -> None:
    """The text after a note must not seem to stand under the note's title."""
    end = 0
    for box in page.boxes:
        if box.start >= end and 1 < box.end - box.start <= _MAX_NOTE and box.tag in ("div", "aside", "section"):
            is_quoted = box.holder and box.holder.tag == "blockquote"
            if NOTE.search(box.names) and len(page.blocks[box.start].text) <= _MAX_NOTE_TITLE and not is_quoted:
                box.tag, end = "blockquote", box.end
    if end:
        _find_holders(page.boxes)


def set_off(quoted: Sequence[Box], boxes: Sequence[Box]) -> None:
    """Make quotations of some of a page's `boxes`."""
    for box in quoted:
        box.tag = "blockquote"
    if quoted:
        _find_holders(boxes)


def _find_holders(boxes: Sequence[Box]) -> None:
    for box in boxes[1:]:
        assert box.parent is not None
        if box.tag in ("li", "blockquote", "dt", "dd"):
            box.holder = box
        elif box.parent.tag not in ("ul", "ol"):  # a sublist after its item already has that item
            box.holder = box.parent.holder
