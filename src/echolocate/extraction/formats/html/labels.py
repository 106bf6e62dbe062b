"""Which of the written text gives meaning to which: headings, terms, posts, captions, headers and lead-ins.

Each label has a scope, the index of the first block that it no longer governs, which comes from the page's boxes. Open
labels lie on a stack, and none may outlast the one below it, so they nest whatever the markup. A heading also ends at
the next heading of its rank, unless that one is shut inside something smaller, as "Note" is in its box.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from echolocate.core.document import Label
from echolocate.extraction.formats.html import tabs
from echolocate.extraction.formats.html.page import EMPHASIS, STRONG, Block, Box, ParsedPage, Post

_ASIDE_TAGS = frozenset({"aside", "blockquote", "dd", "details", "figure"})
_ASIDE_NAMES = re.compile(r"(?:^|\s)(?:note|tip|warning|caution|important|admonition|callout|alert)(?:\s|$)")
_MADE_UP_ID = re.compile(r"id-?[\d.]+$|index-\d+$")
_TABLE_TITLE = re.compile(r"(?:Table|附?表) ?[\dA-Z一二三四五六七八九十]")
_WORD = re.compile(r"[^\W\d]{2}")
_MAX_WRAPPERS = 4
_SHORT = 200  # characters of a paragraph that introduces what follows even without a colon
_SUBHEAD = 7  # the rank of a bold line, below every heading


class Written(NamedTuple):
    """A block, or a post's byline, as it stands in the Markdown."""

    block: int
    kind: str
    lines: list[str]
    start: int
    end: int
    holders: list[Box]
    post: Post | None
    """The post whose byline it is."""


@dataclass(slots=True)
class _Open:
    label: Label
    scope: int
    rank: int
    term: Box | None


def find_labels(page: ParsedPage, written: list[Written]) -> tuple[Label, ...]:
    finder = _Finder(page, written)
    for place, piece in enumerate(written):
        has_gone_back = place and piece.block < written[place - 1].block  # to a side box that was moved down
        while finder.stack and (finder.stack[-1].scope <= piece.block or (has_gone_back and not finder.stack[-1].rank)):
            finder.close(written[place - 1].end)
        finder.visit(place, piece)
    while finder.stack:
        finder.close(written[-1].end)
    return tuple(sorted(finder.labels, key=lambda label: (label.start, -label.until)))


class _Finder:
    def __init__(self, page: ParsedPage, written: list[Written]) -> None:
        self.page = page
        self.written = written
        self.stack: list[_Open] = []
        self.labels: list[Label] = []
        self.anchors: dict[int, str] = {}
        for name, index in page.anchors:
            if index not in self.anchors or not _MADE_UP_ID.match(name):  # the last is the nearest
                self.anchors[index] = name.removeprefix("user-content-")
        self.panel_ends = _panel_ends(page.boxes)
        self.term_ends = {box.term: box.end for box in page.boxes if box.term}

    def open(self, label: Label, scope: int, rank: int = 0, term: Box | None = None) -> None:
        self.stack.append(_Open(label, self.within(scope), rank, term))

    def within(self, scope: int) -> int:
        return min(scope, self.stack[-1].scope) if self.stack else scope

    def close(self, until: int) -> None:
        label = self.stack.pop().label
        if until > label.end or label.kind in ("heading", "term"):
            self.labels.append(label._replace(until=until))

    def visit(self, place: int, piece: Written) -> None:
        block = self.page.blocks[piece.block]
        anchor = self.anchors.get(piece.block, "")
        if piece.post:
            self.open(Label("post", piece.start, piece.end, 0, 0, piece.post.anchor), piece.post.end)
        elif piece.kind == "heading":
            label = Label("heading", piece.start, piece.end, 0, block.box.heading, anchor)
            self.open_section(place, label, self.aside_end(block.box), block.box.heading)
        elif piece.kind == "term":
            term = piece.holders[-1].term
            assert term is not None
            self.open_term(place, Label("term", piece.start, piece.end, 0, 0, anchor), self.term_ends[term], term)
        elif piece.kind == "signature":
            entry = block.box.parent or block.box
            self.open_term(place, Label("term", piece.start, piece.end, 0, 0, anchor), entry.end, entry)
        elif piece.kind == "table":
            self.labels += _table_labels(piece, block)
        elif piece.kind == "text":
            self.visit_text(place, piece, block, anchor)

    def visit_text(self, place: int, piece: Written, block: Block, anchor: str) -> None:
        box, parent = block.box, block.box.parent or block.box
        lead_in = Label("lead-in", piece.start, piece.end, 0, 0, anchor)
        item = piece.holders[-1] if piece.holders else None
        if item and item.tag == "li" and not (place and item in self.written[place - 1].holders):
            if item.end > piece.block + 1:
                self.open(lead_in, item.end)
        elif box.names == tabs.LABEL:
            self.open(lead_in, self.panel_ends.get(box, parent.end))
        elif box.tag == "summary":
            self.open(lead_in, parent.end)
        elif box.tag in ("table", "caption", "figcaption") or (box.names == "title" and box.start == parent.start):
            self.open(lead_in._replace(kind="caption"), (box if box.tag == "table" else parent).end)
        elif place + 1 < len(self.written):
            following = self.written[place + 1]
            is_bold = _is_bold_line(block)
            # A reference with no markup for terms opens each entry with an anchor and a bold line.
            is_in_entry = bool(self.stack) and self.stack[-1].rank == _SUBHEAD
            if is_bold and (anchor or (is_in_entry and not block.text.endswith((":", ".", "!", "：", "。")))):
                entry = parent if parent.end > box.end else parent.parent or parent
                self.open_section(place, lead_in._replace(kind="term"), entry.end, _SUBHEAD)
            elif (end := self.introduced_end(piece, following)) and _introduces(block.text):
                last_line = piece.end - len(piece.lines[-1])
                kind = "caption" if following.kind == "table" else "lead-in"
                self.open(Label(kind, last_line, piece.end, 0, 0, anchor), end)  # type: ignore[arg-type]
            elif (is_bold or _TABLE_TITLE.match(block.text)) and (end := self.end_of_table_after_unit(place)):
                self.open(lead_in._replace(kind="caption"), end)
            elif is_bold and following.kind == "text" and not _is_bold_line(self.page.blocks[following.block]):
                self.open(lead_in, following.block + 1)

    def end_of_table_after_unit(self, place: int) -> int:
        """A line such as "In thousands" may stand between a table and its title. 0 if no such table follows."""
        pieces = self.written[place : place + 3]
        is_titled = [piece.kind for piece in pieces] == ["text", "text", "table"]
        return pieces[2].block + 1 if is_titled and pieces[2].start - pieces[0].start < 2 * _SHORT else 0

    def open_section(self, place: int, label: Label, scope: int, rank: int) -> None:
        while self.stack and self.stack[-1].rank >= rank and self.stack[-1].scope <= scope:
            self.close(self.written[place - 1].end)
        self.open(label, scope, rank)

    def open_term(self, place: int, label: Label, scope: int, term: Box) -> None:
        """Terms that share a definition are one label."""
        top = self.stack[-1] if self.stack else None
        if top and top.term is term:
            if top.label.end == self.written[place - 1].end:
                top.label = top.label._replace(end=label.end, anchor=top.label.anchor or label.anchor)
                return
            self.close(self.written[place - 1].end)
        self.open(label, scope, term=term)

    def aside_end(self, heading: Box) -> int:
        """The end of the note or side box that a heading is in, or else of the page."""
        box = heading.parent
        for _ in range(_MAX_WRAPPERS):
            if box is None:
                break
            if box.end > heading.end and (box.tag in _ASIDE_TAGS or _ASIDE_NAMES.search(box.names)):
                return box.end
            box = box.parent
        return len(self.page.blocks)

    def introduced_end(self, piece: Written, following: Written) -> int:
        """The end of the list, listing, table or quotation that directly follows a paragraph; 0 if none does."""
        depth = len(piece.holders)
        if following.holders[:depth] != piece.holders or following.block > piece.block + 3:
            return 0
        if len(following.holders) > depth:
            holder = following.holders[depth]
            if holder.tag == "blockquote":
                return holder.end
            # Each entry of a reference may be a list of its own, which the paragraph above does not introduce.
            is_list = holder.tag == "li" or self.page.blocks[piece.block].text.endswith((":", "："))
            return holder.parent.end if is_list and holder.parent else 0
        return following.block + 1 if following.kind in ("listing", "table") else 0


def _panel_ends(boxes: list[Box]) -> dict[Box, int]:
    """A tab's label governs up to the next label beside it, or else to the end of the box that it is in."""
    ends: dict[Box, int] = {}
    following: dict[Box, int] = {}
    for label in reversed([box for box in boxes if box.names == tabs.LABEL]):
        parent = label.parent or label
        ends[label], following[parent] = following.get(parent, parent.end), label.start
    return ends


def _introduces(text: str) -> bool:
    return len(text) <= _SHORT or text.endswith((":", "："))


def _is_bold_line(block: Block) -> bool:
    """Whether it opens in bold, and has no word in plain type."""
    if len(block.text) > 2 * _SHORT or not next(style for text, style, _ in block.runs if text.strip()) & STRONG:
        return False
    return not any(_WORD.search(text) for text, style, _ in block.runs if not style & (STRONG | EMPHASIS))


def _table_labels(piece: Written, table: Block) -> list[Label]:
    """The header, and each row that is a title over the rows below it. The rule is the second line."""
    assert table.rows is not None
    starts = list(accumulate((len(line) + 1 for line in piece.lines), initial=piece.start))
    body, end = max(table.header_rows, 1) + 1, len(table.rows) + 1
    if body >= end:
        return []
    labels = [Label("header", piece.start, starts[body] - 1, starts[end] - 1)]
    titles = [row + 1 for row in table.title_rows if row + 1 >= body]
    for line, until in zip(titles, [*titles[1:], end], strict=False):
        if until > line + 1:
            labels.append(Label("lead-in", starts[line], starts[line + 1] - 1, starts[until] - 1))
    return labels
