"""Rows and pages that an app draws only after a click or a scroll, so that a snapshot has just the first ones."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from echolocate.core.document import Document, Omission
from echolocate.core.note import Note
from echolocate.engines.local._browser.snapshot import Frame, Json

_BLANK = 500  # pixels with no text, at the end of a box that scrolls
_LEAST_TEXTS = 8
_PAGER = re.compile(r"(?i)^(?!.*(?:swiper|carousel|slick|slide)).*(?:paginat|paging|pager|laypage)")
_NEXT = re.compile(r"(?i)next|下一?[页頁]")
_LEADS_NOWHERE = re.compile(r"(?i)(?:#(?![/!]).*|#!|javascript:.*)?")
_ON_CLICK = Note(
    "A list or table on this page has further pages that open only with a click. Their rows are not here.",
    "网页中的列表或表格还有其他分页，点击后才会显示，这里没有那些行。",
)
_ON_SCROLL = Note(
    "A list or table on this page draws its rows while the user scrolls. Only the first rows are here.",
    "网页中的列表或表格在滚动时才绘制各行，这里只有开头的几行。",
)


def with_undrawn(document: Document, snapshot: Json) -> Document:
    """`document`, with a note and an omission for each kind of text that the page has yet to draw."""
    frames = [Frame(snapshot, index) for index in range(len(snapshot["documents"]))]
    for is_in, note, kind in (
        (_has_pager, _ON_CLICK, Omission("pages")),
        (_has_blank_end, _ON_SCROLL, Omission("cut")),
    ):
        if any(map(is_in, frames)):
            omitted = tuple(dict.fromkeys((*document.omitted, kind)))
            document = replace(document, notes=(*document.notes, note), omitted=omitted)
    return document


def _has_pager(frame: Frame) -> bool:
    """Whether a pager has a further page, and no link that leads to it."""
    pagers: dict[int, list[int]] = {}
    pager_of: dict[int, int] = {}
    for node in sorted(frame.visible - {-1}):
        if (pager := pager_of.get(frame.parents[node])) is None:
            if frame.tags[node] in ("html", "body") or not _PAGER.match(frame.attributes(node).get("class", "")[:300]):
                continue
            pager = node
        pager_of[node] = pager
        pagers.setdefault(pager, []).append(node)
    return any(
        all(_LEADS_NOWHERE.fullmatch(frame.attributes(node).get("href", "")) for node in nodes)
        and any(_turns_the_page(frame, node) for node in nodes)
        for nodes in pagers.values()
    )


def _turns_the_page(frame: Frame, node: int) -> bool:
    attributes, text = frame.attributes(node), frame.text_of(frame.nodes["nodeValue"][node]).strip()
    names = " ".join([text[:20], *(attributes.get(name, "") for name in ("class", "title", "aria-label"))])
    if text != "2" and not _NEXT.search(names):
        return False
    around = map(frame.attributes, (node, *list(frame.ancestors(node))[:3]))
    return not any(
        "disabled" in one or "disabled" in one.get("class", "") or one.get("aria-disabled") == "true" for one in around
    )


def _has_blank_end(frame: Frame) -> bool:
    """Whether a box that scrolls keeps much more room than its text takes."""
    texts: Counter[int] = Counter()
    text_ends: dict[int, float] = {}
    ends: dict[int, float] = {}
    for node, scroller in _scrollers(frame):
        box = frame.boxes[node]
        ends[scroller] = max(ends.get(scroller, 0), box.top + box.height)
        is_text = bool(frame.text_of(frame.nodes["nodeValue"][node]).strip())
        if is_text or frame.tags[node] in ("img", "canvas", "svg", "video", "iframe"):
            texts[scroller] += is_text
            text_ends[scroller] = max(text_ends.get(scroller, 0), box.top + box.height)
    for scroller, count in texts.items():
        box = frame.boxes[scroller]
        if count >= _LEAST_TEXTS and ends[scroller] - max(text_ends[scroller], box.top + box.height) > _BLANK:
            return True
    return False


def _scrollers(frame: Frame) -> Iterator[tuple[int, int]]:
    """Each drawn node, with every box around it that scrolls."""
    around: dict[int, tuple[int, ...]] = {}
    for node, parent in enumerate(frame.parents):
        outer = around.get(parent, ())
        box = frame.boxes.get(node)
        scrolls = box and box.style.overflow_y in ("auto", "scroll") and frame.tags[node] not in ("html", "body")
        around[node] = (*outer[-3:], node) if scrolls else outer
        if box:
            yield from ((node, scroller) for scroller in outer)
