"""Labels other than headings: terms, signatures, the first lines of boxes, and bold lines. And where each one ends."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from echolocate.core.tree import CODE, EMPHASIS, STRONG, Node
from echolocate.document.inline import plain
from echolocate.extraction.formats.html.page import Block, Box, Form, ParsedPage
from echolocate.extraction.formats.html.parse import tabs
from echolocate.extraction.formats.html.tree.quotations import is_note

RELEASE, ENTRY, SUBHEAD, SIGNATURE = 7, 8, 9, 10
"""The ranks, below every heading, of a release's line, an entry that has an anchor, a bold line, and a signature."""

SIGNATURE_NAMES = re.compile(r"(?:func|method|member)[-_]signature|column_definition")
_TITLE_NAMES = re.compile(r"title|heading|caption", re.IGNORECASE)
_ASIDE_WORDS = re.compile(
    r"(?:note|tip|warning|caution|important|example|output|figure|table)s?\b|注|提示|警告|示例|附?[图表] ?\d", re.I
)
_WORD = re.compile(r"[^\W\d]{2}")
_TITLED_TAGS = frozenset({"div", "section", "aside", "article", "blockquote", "tr"})
_ASIDE_TAGS = frozenset({"aside", "details", "figure", "li"})
_MAX_WRAPPERS = 4
_MAX_BLOCKS = 200
_LEAST_SERIES = 3
_MAX_TITLE = 80
_MAX_SIGNATURE = 400
_MAX_ENTRY_ROWS = 8


class Title(NamedTuple):
    """Of a box, whose first block it is."""

    end: int
    is_inferred: bool


class Titles:
    def __init__(self, page: ParsedPage, anchors: Mapping[int, Sequence[str]]) -> None:
        self._blocks, self._anchors = page.blocks, anchors
        self.boxes = ({} if page.posts else self._first_lines(page)) | _declared_titles(page)
        self.series_ends = _series_ends(page)
        self.entries: dict[Box, tuple[int, int]] = {}
        """By the first term of a definition, where the terms end and where the definition does."""
        for box in page.boxes:
            if box.term:
                terms_end = box.end if box.tag == "dt" else self.entries.get(box.term, (0, 0))[0]
                self.entries[box.term] = terms_end, box.end
        self._records = Counter(_record_width(block.table) for block in page.blocks if block.table)

    def _first_lines(self, page: ParsedPage) -> dict[Box, Title]:
        """A title either has a class that says so, or opens each of several like boxes in a row."""
        opened: list[tuple[Box, tuple[str, str, str]]] = []
        ends: dict[tuple[str, str, str], int] = {}
        repeated = set()
        for box in page.boxes:
            if 1 < box.end - box.start <= _MAX_BLOCKS and box.tag in _TITLED_TAGS and _opens_with_line(page, box):
                shape = (box.tag, box.first_class, page.blocks[box.start].box.first_class)
                if ends.get(shape) == box.start and (shape[1] or box.tag == "tr"):
                    repeated.add(shape)
                ends[shape] = box.end
                opened.append((box, shape))
        found = {}
        for box, shape in opened:
            first = page.blocks[box.start]
            is_entry = shape in repeated and box.start in self._anchors
            is_title = shape in repeated or _TITLE_NAMES.search(first.box.names) or is_note(box)
            if (is_entry or (is_title and len(first.text) <= _MAX_TITLE)) and not self._holds_section(box):
                found[box] = Title(box.end, is_inferred=True)
        return found

    def _holds_section(self, box: Box) -> bool:
        """Whether a box has a heading that ends the section in which the box starts."""
        inside = [block.box.heading for block in self._blocks[box.start : box.end] if block.box.heading]
        above = (block.box.heading for block in reversed(self._blocks[max(box.start - _MAX_BLOCKS, 0) : box.start]))
        return bool(inside) and min(inside) <= next(filter(None, above), ENTRY)

    def heading_scope(self, heading: Box) -> int:
        """The end of the note or side box that a heading is in, or else of the page."""
        box = heading.parent
        for _ in range(_MAX_WRAPPERS):
            if box is None:
                break
            if box.end > heading.end and (box.tag in _ASIDE_TAGS or is_note(box)):
                return box.end
            box = box.parent
        return len(self._blocks)

    def subheading_rank(self, index: int, rank_above: int) -> int:
        """The rank of a block that only its look shows to be a label; 0 for any other."""
        block = self._blocks[index]
        if block.table:
            return ENTRY if self._opens_entry(index, block.table) else 0
        if block.form is not Form.TEXT:
            return 0
        if "signature" in block.box.names or "column_" in block.box.names:
            return SIGNATURE if SIGNATURE_NAMES.search(block.box.names) else 0
        if len(block.text) > _MAX_SIGNATURE or index + 1 == len(self._blocks):
            return 0
        if not (_opens_in_bold(block) or "rubric" in block.box.names):
            return 0
        is_bold = _is_bold(block) or "rubric" in block.box.names
        is_name = not block.text.endswith((":", ".", "!", "：", "。", "！"))
        # A reference with no markup for terms opens each entry with an anchor and a name in bold.
        if index in self._anchors and (is_bold or is_name):
            return ENTRY
        if not (is_bold and is_name):
            return 0
        if rank_above == ENTRY:
            return ENTRY
        return SUBHEAD if len(block.text) <= _MAX_TITLE and not _ASIDE_WORDS.match(block.text) else 0

    def _opens_entry(self, index: int, table: Node) -> bool:
        """Whether a table is an entry's term: it has the name of its own anchor, or is one of many of a single row."""
        if (width := _record_width(table)) and self._records[width] >= _LEAST_SERIES:
            return True
        names = self._anchors.get(index, ()) if len(table.children) <= _MAX_ENTRY_ROWS else ()
        runs = self._blocks[index].runs if names else ()
        return any(style & STRONG and style & CODE and text.strip() in names for text, style, _ in runs)


def end_of_box_around(line: Box) -> int:
    """The end of the nearest box that holds more than this line."""
    box = line
    while box.parent and box.end == line.end and box.start == line.start:
        box = box.parent
    return box.end


def _declared_titles(page: ParsedPage) -> dict[Box, Title]:
    """A summary, or a tab's label, governs up to the next one beside it, or else to the end of its box."""
    found: dict[Box, Title] = {}
    following: dict[Box, int] = {}
    for box in reversed(page.boxes):
        if (box.tag == "summary" or box.names == tabs.LABEL) and box.parent and not page.blocks[box.start].box.heading:
            found[box] = Title(following.get(box.parent, box.parent.end), is_inferred=False)
            following[box.parent] = box.start
    return found


def _series_ends(page: ParsedPage) -> dict[int, int]:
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


def _opens_with_line(page: ParsedPage, box: Box) -> bool:
    """Whether its first block is short, is no sentence, and is in no list of its own."""
    block, second = page.blocks[box.start : box.start + 2]
    if block.form is not Form.TEXT or block.box.heading or second.box.heading or len(block.text) > _MAX_SIGNATURE:
        return False
    inner = block.box
    while inner is not box and inner.parent:
        if inner.tag in ("li", "dt", "dd", "blockquote"):
            return False
        inner = inner.parent
    return not block.text.endswith((".", "!", "。", "！", ",", "，"))


def _record_width(table: Node) -> int:
    """The width of a table that is one row of a name and its facts, such as "Default: 20"; 0 for any other."""
    rows = [*table.label, *table.children[:2]]
    is_record = len(rows) == 1 and any(": " in plain(cell) for cell in rows[0].cells[1:])
    return len(rows[0].cells) if is_record else 0


def _opens_in_bold(block: Block) -> bool:
    for text, style, _ in block.runs:
        if text.strip():
            return bool(style & STRONG)
    return False


def _is_bold(block: Block) -> bool:
    return not any(_WORD.search(text) for text, style, _ in block.runs if not style & (STRONG | EMPHASIS))
