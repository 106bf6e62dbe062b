"""Finding one's way in a long page: its headings with their offsets, and the place that a `#fragment` names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from urllib.parse import unquote

from echolocate.core.document import Document, Heading
from echolocate.text.markdown import Block, heading_text

MOST_HEADINGS = 30
_LONGEST_HEADING = 60
_LINE_NUMBER = re.compile(r"L([1-9]\d{0,8})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_QUOTED_TEXT = re.compile(r":~:text=(?:[^,&]*-,)?([^,&]+)")


def outline(text: str, blocks: Sequence[Block]) -> tuple[Heading, ...]:
    """At most `MOST_HEADINGS` headings from all over the page: the upper levels whole, then a spread of the next."""
    kept: list[Block] = []
    for level in range(1, 7):
        peers = [block for block in blocks if block.level == level]
        count = min(len(peers), MOST_HEADINGS - len(kept))
        kept += [peers[index * len(peers) // count] for index in range(count)]
    kept.sort(key=lambda block: block.start)
    return tuple(Heading(block.level, _shortened(heading_text(text, block)), block.start) for block in kept)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_HEADING else text[: _LONGEST_HEADING - 1].rstrip() + "…"


def locate(document: Document, blocks: Sequence[Block], fragment: str) -> int | None:
    """The offset that `fragment` names: an anchor, a heading, a line (`L12`) or quoted text (`:~:text=`)."""
    text = document.content
    name = unquote(fragment.partition(":~:")[0])
    for spelling in (fragment, name, f"user-content-{name}"):  # GitHub prefixes the ids in what its users write
        if spelling in document.anchors:
            return document.anchors[spelling]
    if line := _LINE_NUMBER.fullmatch(name):
        start = next(islice(re.finditer("^", text, re.MULTILINE), int(line[1]) - 1, None), None)
        return start.start() if start else None
    if (quoted := _QUOTED_TEXT.search(fragment)) and (at := text.find(unquote(quoted[1]))) >= 0:
        return text.rfind("\n", 0, at) + 1
    if slug := _slug(name.removeprefix("user-content-")):
        for block in blocks:
            if block.level and _slug(heading_text(text, block)) == slug:
                return block.start
        return next((offset for anchor, offset in document.anchors.items() if _slug(anchor) == slug), None)
    return 0 if not name else None


def _slug(text: str) -> str:
    """Sites differ in how they make an id from a heading, but all keep its letters and digits."""
    return "".join(filter(str.isalnum, text.casefold()))
