"""The ways into a long document: its headings, and the place that a `#fragment` names."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from urllib.parse import unquote

from echolocate.core.document import Document, Heading
from echolocate.core.note import Note
from echolocate.document.from_text import root_of
from echolocate.excerpt.view import NO_MORE, PART_CHARS, ExcerptRequest, View

MOST_HEADINGS = 30
_NEXT_HEADINGS = 8
_LINE_NUMBER = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_SECTION_NUMBER = re.compile(r"(?:section|appendix)-([\w.]{1,20})")  # as RFCs are cited
_QUOTED_TEXT = re.compile(r":~:text=(?:[^,&]*-,)?([^,&]+)")


def spread(every: Sequence[Heading]) -> tuple[Heading, ...]:
    """At most `MOST_HEADINGS` from all over: the upper levels whole, then a spread of the next."""
    kept: list[Heading] = []
    for level in range(1, 7):
        peers = [heading for heading in every if heading.level == level]
        count = min(len(peers), MOST_HEADINGS - len(kept))
        kept += [peers[index * len(peers) // count] for index in range(count)]
    return tuple(sorted(kept, key=lambda heading: heading.offset))


def following(every: Sequence[Heading], end: int) -> tuple[Heading, ...]:
    """The next headings, and of their upper levels most, so that a reader can go from one release to the next."""
    later = [heading for heading in every if heading.offset >= end][: 4 * _NEXT_HEADINGS]
    upper = sorted(later, key=lambda heading: heading.level)[:_NEXT_HEADINGS]
    return tuple(sorted(upper, key=lambda heading: heading.offset))


def listing(lines: Sequence[str], request: ExcerptRequest, total: int, first: int = 1) -> View:
    """The lines that fit in the reply that `more` asks for. `first` is the `more` of the first such reply."""
    start = stop = 0
    request = request._replace(max_chars=request.max_chars or PART_CHARS, max_bytes=request.most_bytes)
    for _ in range(request.more - first + 1):
        start = stop
        ends = range(start + 2, len(lines) + 1)[: request.max_chars]
        stop = min(start + 1, len(lines))
        stop += bisect_left(ends, True, key=lambda end: not request.fits("\n".join(lines[start:end])))
    extent = Note(
        "This lists {first:,} to {last:,} of {all:,}.",
        "此处列出第 {first:,} 至 {last:,} 项，共 {all:,} 项。",
        first=start + 1,
        last=stop,
        all=len(lines),
    )
    content = "\n".join(lines[start:stop])[: request.max_chars]
    next_more = request.more + 1 if stop < len(lines) else None
    return View(content, total, next_more=next_more, focused=True, notes=(extent if content else NO_MORE,))


def line_of(heading: Heading) -> str:
    return f"{'#' * heading.level} {heading.text} @{heading.offset}"


def locate(document: Document, fragment: str) -> int | None:
    """The offset that `fragment` names: an anchor, a page, a heading, a line (`L12`) or quoted text (`:~:text=`)."""
    name = unquote(fragment.partition(":~:")[0])
    text, every = document.content, document.outline or ()
    if offsets := [heading.offset for heading in every if heading.anchor == fragment]:  # the tree stays packed
        return offsets[0]
    anchors: dict[str, int] = {}
    waiting: list[str] = []  # the anchors of text that was not written lead to what follows it
    for node in root_of(document).walk():
        waiting += [f"page={node.page}"] if node.kind == "page" else node.anchors
        if node.end > node.start and waiting:
            anchors |= {one: node.start for one in waiting if one not in anchors}
            waiting.clear()
    for spelling in (fragment, name, f"user-content-{name}"):  # GitHub prefixes the ids in what its users write
        if spelling in anchors:
            return anchors[spelling]
    if line := _LINE_NUMBER.fullmatch(name):
        start = next(islice(re.finditer("^", text, re.MULTILINE), int(line[1]) - 1, None), None)
        return start.start() if start else None
    if (quoted := _QUOTED_TEXT.search(fragment)) and (at := text.find(unquote(quoted[1]))) >= 0:
        return text.rfind("\n", 0, at) + 1
    if numbered := _SECTION_NUMBER.fullmatch(name):
        title = re.compile(rf"(?:Appendix )?{re.escape(numbered[1])}\.? ")
        if starts := [heading.offset for heading in every if title.match(heading.text)]:
            return starts[0]
    if slug := _slug(name.removeprefix("user-content-")):
        places = [*((heading.text, heading.offset) for heading in every), *anchors.items()]
        return next((offset for words, offset in places if _slug(words) == slug), None)
    return 0 if not name else None


def _slug(text: str) -> str:
    """Sites differ in how they make an id from a heading, but all keep its letters and digits."""
    return "".join(filter(str.isalnum, text.casefold()))
