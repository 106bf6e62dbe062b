"""Which of the written text gives meaning to which: headings, terms, posts, captions, headers and lead-ins.

Each label has a scope, the index of the first block that it no longer governs, which comes from the page's boxes. Open
labels lie on a stack, and none may outlast the one below it, so they nest whatever the markup. A heading also ends at
the next heading of its rank, unless that one is shut inside something smaller, as "Note" is in its box.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from echolocate.core.document import Label
from echolocate.extraction.formats.html import tabs
from echolocate.extraction.formats.html.entries import Titled, series_ends
from echolocate.extraction.formats.html.page import CODE, EMPHASIS, STRONG, Block, Box, ParsedPage, Post, Run
from echolocate.extraction.formats.html.quotations import NOTE

_ASIDE_TAGS = frozenset({"aside", "blockquote", "dd", "details", "figure", "li"})
_MADE_UP_ID = re.compile(r"id-?[\d.]+$|index-\d+$")
_TABLE_TITLE = re.compile(r"(?:Table|附?表) ?[\dA-Z一二三四五六七八九十]")
_WORD = re.compile(r"[^\W\d]{2}")
_MAX_WRAPPERS = 4
_SHORT = 200  # characters of a paragraph that introduces what follows even without a colon
_ENTRY, _SUBHEAD = 7, 8  # the ranks, below every heading, of an entry that has an anchor and of a bold line
_MAX_SUBHEAD = 80
_MAX_ENTRY_ROWS = 8
_LEAST_SINGLE_ROWS = 3
_ASIDE_WORDS = re.compile(
    r"(?:note|tip|warning|caution|important|example|output|figure|table)s?\b|注|提示|警告|示例|附?[图表] ?\d", re.I
)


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
    holders: list[Box] | None = None
    """Those of a label that ends with its box. What follows in the same ones would seem to stand under it."""


def find_labels(
    page: ParsedPage, written: list[Written], titled: dict[int, Titled]
) -> tuple[tuple[Label, ...], list[Written]]:
    """The labels, and the pieces that would seem to stand under a label that has ended."""
    finder = _Finder(page, written, titled)
    after_boxes = []
    for place, piece in enumerate(written):
        has_gone_back = place and piece.block < written[place - 1].block  # to a side box that was moved down
        is_after_box = False
        while finder.stack and (finder.stack[-1].scope <= piece.block or (has_gone_back and not finder.stack[-1].rank)):
            is_after_box |= finder.stack[-1].holders == piece.holders
            finder.close(written[place - 1].end)
        finder.visit(place, piece)
        opened = finder.stack[-1] if finder.stack and finder.stack[-1].label.start == piece.start else None
        if is_after_box and not (page.posts or (opened and opened.label.kind in ("heading", "term", "title"))):
            after_boxes.append(piece)
    while finder.stack:
        finder.close(written[-1].end)
    return tuple(sorted(finder.labels, key=lambda label: (label.start, -label.until))), after_boxes


class _Finder:
    def __init__(self, page: ParsedPage, written: list[Written], titled: dict[int, Titled]) -> None:
        self.page = page
        self.titled = titled
        self.written = written
        self.stack: list[_Open] = []
        self.labels: list[Label] = []
        self.anchors: dict[int, str] = {}
        for name, index in page.anchors:
            if index not in self.anchors or not _MADE_UP_ID.match(name):  # the last is the nearest
                self.anchors[index] = name.removeprefix("user-content-")
        self.panel_ends = _panel_ends(page.boxes)
        tables = (block.rows for block in page.blocks if block.rows)
        self.single_rows = Counter(len(rows[0]) for rows in tables if _is_one_record(rows))  # by width
        self.series_ends = series_ends(page)
        self.term_ends = {box.term: box.end for box in page.boxes if box.term}

    def open(self, label: Label, scope: int, rank: int = 0, term: Box | None = None) -> None:
        self.stack.append(_Open(label, self.within(scope), rank, term))

    def open_box(self, label: Label, end: int, piece: Written) -> None:
        self.open(label, end)
        self.stack[-1].holders = piece.holders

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
            opened = self.stack[-1]
            opened.scope = min(opened.scope, self.series_ends.get(piece.block, opened.scope))
            opened.holders = piece.holders
        elif piece.kind == "term":
            term = piece.holders[-1].term
            assert term is not None
            self.open_term(place, Label("term", piece.start, piece.end, 0, 0, anchor), self.term_ends[term], term)
        elif piece.kind == "signature":
            entry = block.box.parent or block.box
            self.open_term(place, Label("term", piece.start, piece.end, 0, 0, anchor), entry.end, entry)
        elif piece.kind == "table":
            self.labels += _table_labels(piece, block)
            if self.opens_entry(piece):
                label = Label("term", piece.start, piece.end, 0, 0, anchor)
                self.open_section(place, label, _section_end(block.box), _ENTRY)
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
            self.open_box(lead_in._replace(kind="title"), self.panel_ends.get(box, parent.end), piece)
        elif box.tag == "summary":
            self.open_box(lead_in._replace(kind="title"), parent.end, piece)
        elif box.tag in ("table", "caption", "figcaption"):
            self.open(lead_in._replace(kind="caption"), (box if box.tag == "table" else parent).end)
        elif (titled := self.titled.get(piece.block)) and not self.holds_section(titled.box):
            self.open_box(lead_in._replace(kind="term" if titled.is_entry else "title"), titled.box.end, piece)
        elif place + 1 < len(self.written):
            self.visit_paragraph(place, block, lead_in)

    def visit_paragraph(self, place: int, block: Block, lead_in: Label) -> None:
        """Only its look, and what follows it, can show that a paragraph is a label."""
        piece, following = self.written[place : place + 2]
        is_bold = _is_bold_line(block) or "rubric" in block.box.names
        is_name = is_bold and not block.text.endswith((":", ".", "!", "：", "。", "！"))
        is_title = is_bold or _TABLE_TITLE.match(block.text)
        # A reference with no markup for terms opens each entry with an anchor and a bold line.
        if (is_bold and lead_in.anchor) or (is_name and self.stack and self.stack[-1].rank == _ENTRY):
            self.open_section(place, lead_in._replace(kind="term"), _section_end(block.box), _ENTRY)
        elif is_name and len(block.text) <= _MAX_SUBHEAD and not _ASIDE_WORDS.match(block.text):
            self.open_section(place, lead_in._replace(kind="title"), _section_end(block.box), _SUBHEAD)
        elif (end := self.introduced_end(piece, following)) and _introduces(block.text):
            lead_in = lead_in._replace(start=piece.end - len(piece.lines[-1]))
            self.open(lead_in._replace(kind="caption") if following.kind == "table" else lead_in, end)
        elif is_title and (end := self.end_of_table_after_unit(place)):
            self.open(lead_in._replace(kind="caption"), end)
        elif is_bold and following.kind == "text" and not _is_bold_line(self.page.blocks[following.block]):
            self.open(lead_in._replace(kind="title"), following.block + 1)

    def opens_entry(self, piece: Written) -> bool:
        """Whether a table is an entry's term: it has the name of its own anchor, or is one of many of a single row."""
        rows, anchor = self.page.blocks[piece.block].rows, self.anchors.get(piece.block)
        if rows is None or len(rows) > _MAX_ENTRY_ROWS:
            return False
        if _is_one_record(rows) and self.single_rows[len(rows[0])] >= _LEAST_SINGLE_ROWS:
            return True
        cells = (run for row in rows for cell in row for run in cell)
        return any(text.strip() == anchor and style & STRONG and style & CODE for text, style, _ in cells)

    def holds_section(self, box: Box) -> bool:
        """Whether a box has a heading that ends the section in which the box starts."""
        rank = max((one.label.level for one in self.stack), default=0) or _ENTRY
        return any(0 < block.box.heading <= rank for block in self.page.blocks[box.start : box.end])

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
            if box.end > heading.end and (box.tag in _ASIDE_TAGS or "refsect3" in box.names or NOTE.search(box.names)):
                return box.end
            box = box.parent
        return len(self.page.blocks)

    def introduced_end(self, piece: Written, following: Written) -> int:
        """The end of the list, listing, table or quotation that directly follows a paragraph; 0 if none does."""
        depth = len(piece.holders)
        if following.holders[:depth] != piece.holders or following.block > piece.block + 3:
            return 0
        if self.opens_entry(following):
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


def _section_end(line: Box) -> int:
    """The end of the nearest box that holds more than this line."""
    box = line
    while box.parent and box.end == line.end and box.start == line.start:
        box = box.parent
    return box.end


def _is_one_record(rows: list[list[list[Run]]]) -> bool:
    """Whether a table is one row of a name and its facts, such as "Default: 20". A row of links is a menu."""
    return len(rows) == 1 and any(": " in "".join(text for text, _, _ in cell) for cell in rows[0][1:])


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
