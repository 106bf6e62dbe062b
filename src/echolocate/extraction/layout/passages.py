"""Lines of text as paragraphs, list items, captions, headings and code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from echolocate.extraction.layout.aligned import is_row
from echolocate.extraction.layout.headings import CHINESE_SECTION, SECTION, Headings
from echolocate.extraction.layout.lines import (
    BOXES,
    BREAK,
    BULLETS,
    CAPTION,
    MARKER,
    UNIT,
    UNSPACED,
    Line,
    unwrapped,
)
from echolocate.extraction.layout.listings import as_printed, is_listing, listing
from echolocate.extraction.layout.styled import joined, without_start

_BULLET = re.compile(
    rf"(?:[{BULLETS.replace('§', '')}] ?|[\x80-\x9f\ue000-\uf8ff–-] |\ufffd (?=[^\W\d]{{2}}|\w [a-z]))(?=\S)"
)
_COUNT = r"[一二三四五六七八九十\d]{1,3}"
_NUMBERED = re.compile(rf"(?:\(?(?:\d\d?|[a-z]|[ivx]{{2,4}})[.)]|\[\d{{1,3}}\]) |[（(]{_COUNT}[）)]|{_COUNT}、")
_ENDS = (".", ":", ";", "?", "!", "。", "：", "；")


@dataclass(slots=True)
class Passage:
    """A block other than a table."""

    kind: Literal["heading", "text", "item", "code", "caption", "rows", "picture"]
    """`rows` are lines with columns of some kind that did not make a table."""
    text: str
    top: float = 0
    level: int = 0
    """A heading's depth, from 1, or a list item's, from 0."""
    is_declared: bool = False
    """A bookmark or a tag says that it is a heading."""
    marker: str = ""
    """A list item's number, which is not in its text."""

    @property
    def whole_text(self) -> str:
        return joined((self.marker, self.text), " ") if self.marker else self.text

    @property
    def is_a_figures_caption(self) -> bool:
        return self.kind == "caption" and self.text.lower().startswith(("fig", "chart", "图"))

    @property
    def is_a_tables_caption(self) -> bool:
        return self.kind == "caption" and not self.is_a_figures_caption

    @property
    def is_a_unit(self) -> bool:
        return self.kind in ("text", "item") and len(self.text) < 600 and UNIT.search(self.text) is not None

    @property
    def is_a_numbered_title(self) -> bool:
        """As "2、母公司利润表" is over a table, though it is set like an item of a list."""
        return len(self.text) < 100 and _NUMBERED.match(self.whole_text) is not None


class PageStyle:
    """What is usual on a page, against which a heading, a listing or a new paragraph stands out."""

    def __init__(self, lines: list[Line], body_size: float, bookmarks: Mapping[str, int]) -> None:
        self._headings = Headings(lines, body_size, bookmarks)
        self._is_typewritten = sum(line.monospace for line in lines) > 0.9 * len(lines)
        gaps = [(b.top - a.bottom) / b.size for a, b in pairwise(lines) if a.shared_width(b) > 10 * b.size]
        gaps = sorted(gap for gap in gaps if -0.2 < gap < 1.6)
        self._leading = gaps[len(gaps) // 3] if len(gaps) > 2 else 0.4

    def passages(self, lines: list[Line], margin: float) -> Iterator[Passage]:
        indents: list[float] = []
        runs = [list(run) for _, run in groupby(lines, lambda line: line.monospace)]
        for is_code, group in groupby(runs, lambda run: is_listing(run, is_typewritten=self._is_typewritten)):
            run = [line for part in group for line in part]
            if is_code:
                yield Passage("code", listing(run), run[0].top)
                continue
            for paragraph in self._paragraphs(run, margin):
                passage = self._passage(paragraph, margin)
                if passage.kind == "item":
                    left = paragraph[0].left
                    indents = [*(indent for indent in indents if indent < left - 4), left]
                    passage.level = len(indents) - 1
                else:
                    indents = []
                yield passage

    def _paragraphs(self, lines: list[Line], margin: float) -> list[list[Line]]:
        paragraphs = [[lines[0]]]
        for line in lines[1:]:
            if self._starts_paragraph(paragraphs[-1], line, margin):
                paragraphs.append([])
            paragraphs[-1].append(line)
        return paragraphs

    def _starts_paragraph(self, paragraph: list[Line], line: Line, margin: float) -> bool:
        above = paragraph[-1]
        gap = (line.top - above.bottom) / line.size
        if above.text.endswith(BREAK) and gap < 2:
            return False
        if gap < 2 and is_row(line) and is_row(above):
            return False
        is_mid_sentence = above.right > margin - line.size and above.width > 20 * line.size and above.text[-1].isalpha()
        most_gap = max(self._leading + 0.3, 1.2 if is_mid_sentence and len(paragraph) == 1 else 0.5)
        if gap > most_gap or _BULLET.match(line.text):
            return True
        if abs(line.size - above.size) > 0.09 * line.size or is_row(line) != is_row(above):
            return not line.text[0].islower() or above.text.endswith(_ENDS) or above.width < 0.7 * line.width
        if self._headings.is_bookmarked([line]) and not line.text[0].islower():
            return True
        if len(paragraph) < 3 and self._headings.is_bookmarked(paragraph):
            return True
        is_wrapped = above.phrases[-1].was_wrapped(margin - line.size, line.phrases[0])
        has_ended = not is_wrapped or above.text.endswith(_ENDS)
        if line.bold != above.bold:
            return has_ended or not line.text[0].islower()
        opens = _NUMBERED.match(line.text) or CAPTION.match(line.text) or CHINESE_SECTION.match(line.text)
        if opens and (has_ended or _NUMBERED.match(paragraph[0].text)):
            return True
        is_hanging = len(paragraph) == 1 and any(
            opener.match(above.text) for opener in (_BULLET, _NUMBERED, SECTION, CAPTION)
        )
        is_indented = 0.7 * line.size < line.left - above.left < 5 * line.size and abs(line.x - above.x) > 1
        return has_ended and is_indented and not is_hanging and not is_row(line)

    def _passage(self, lines: list[Line], margin: float) -> Passage:
        top = lines[0].top
        text: str = unwrapped(line.text for line in lines)
        if CAPTION.match(text) and (len(lines) <= 4 or lines[0].bold):
            return Passage("caption", text, top)
        if not _BULLET.match(text) and (level := self._headings.level(lines, text)):
            return Passage("heading", text, top, level, self._headings.is_bookmarked(lines))
        if all(map(is_row, lines)):
            has_figures = any(sum(phrase.is_number for phrase in line.phrases[1:]) > 1 for line in lines)
            if (len(lines) > 2 or has_figures) and sum(map(_is_of_contents, lines)) < 0.7 * len(lines):
                return Passage("rows", as_printed(lines), top)
            return Passage("text", joined((line.text for line in lines), "\n"), top)
        text = _reflowed(lines, margin)
        if (bullet := _BULLET.match(text)) and text[0] != "–":  # a dash may be a table's symbol that a note explains
            return Passage("item", text if text[0] in BOXES else without_start(text, bullet.end()), top)
        if (number := _NUMBERED.match(text)) and number[0].endswith(" "):
            return Passage("item", without_start(text, number.end()), top, marker=number[0].strip())
        return Passage("text", text, top)


def _is_of_contents(line: Line) -> bool:
    """A title and its page number."""
    return len(line.phrases) <= 3 and line.phrases[-1].text.isdigit() and not line.phrases[-2].is_number


def _has_a_column_gap(line: Line, margin: float) -> bool:
    """A justified line may have wide gaps too, but they are many, and it ends at the margin."""
    if len(line.phrases) > 3 and line.right > margin - 1:
        return False
    return any(b.left - a.right > 1.5 * line.size or b.words[0].opens_a_cell for a, b in pairwise(line.phrases))


def _reflowed(lines: Sequence[Line], margin: float) -> str:
    """A line that the margin broke is joined to the next. One that the writer ended stays a line."""
    if len(lines) > 2:
        margin = max(line.right for line in lines)
    full = [
        above.width > 10 * above.size and above.phrases[-1].was_wrapped(margin - line.size, line.phrases[0])
        for above, line in pairwise(lines)
    ]
    is_filled = sum(full) > 0.6 * len(full)
    runs = [[lines[0].text]]
    for (above, line), is_full in zip(pairwise(lines), full, strict=True):
        is_prose = is_filled and sum(map(str.isalpha, above.text)) > len(above.text) / 2
        runs_on = is_prose or line.text[0].islower() or UNSPACED.match(above.text[-1])
        first = line.words[0].text
        has_sign = MARKER.fullmatch(first) and not any(map(str.isdecimal, first))  # a number may end a sentence
        is_an_entry = (
            has_sign or _has_a_column_gap(line, margin) or (line.monospace and above.monospace and not is_prose)
        )
        if above.text.endswith(BREAK) or (is_full and runs_on and not is_an_entry):
            runs[-1].append(line.text)
        else:
            runs.append([line.text])
    return joined(map(unwrapped, runs), "\n")
