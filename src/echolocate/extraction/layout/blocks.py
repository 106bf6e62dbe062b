"""A page as headings, paragraphs, list items, code and tables."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import inf
from typing import Literal

from echolocate.extraction.layout.aligned import is_row, with_tables
from echolocate.extraction.layout.columns import Item, regions
from echolocate.extraction.layout.grids import ruled_tables
from echolocate.extraction.layout.lines import (
    BREAK,
    BULLETS,
    CAPTION,
    MARKER,
    UNSPACED,
    Line,
    Phrase,
    lines_of,
    unwrapped,
)
from echolocate.extraction.layout.shapes import Drawing, Word
from echolocate.extraction.layout.table import Table
from echolocate.text.markdown import unlinked

DEEPEST = 4
_BULLET = re.compile(rf"(?:[{BULLETS.replace('§', '')}] ?|[\ue000-\uf8ff–-] )(?=\S)")
_COUNT = r"[一二三四五六七八九十\d]{1,3}"
_NUMBERED = re.compile(rf"(?:\(?(?:\d\d?|[a-z]|[ivx]{{2,4}})[.)]|\[\d{{1,3}}\]) |[（(]{_COUNT}[）)]|{_COUNT}、")
_SECTION = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? +\D")
_CHINESE_SECTION = re.compile(r"第 ?[一二三四五六七八九十百\d]{1,4} ?[章节編编篇]|[一二三四五六七八九十]{1,3}、")
_CODE = re.compile(r"[{};]$|\):$|^\s*(?:[$#]|//|>>>) | = |\w\(.*\)$", re.MULTILINE)
_ENDS = (".", ":", ";", "?", "!", "。", "：", "；")
_ASIDES = frozenset("note tip warning caution important 注 注意 提示 警告 小心 重要".split())
"""These head a box, and the section goes on after it."""
_LONGEST_HEADING = 140
_MOST_INDENT = 60


@dataclass(slots=True)
class Passage:
    """A block other than a table."""

    kind: Literal["heading", "text", "item", "code", "caption", "rows"]
    """`rows` are lines with columns of some kind that did not make a table."""
    text: str
    top: float = 0
    level: int = 0
    """A heading's depth, from 1, or a list item's, from 0."""

    @property
    def is_a_tables_caption(self) -> bool:
        return self.kind == "caption" and not self.text.lower().startswith(("fig", "chart", "图"))


def title_key(text: str) -> str:
    """What a bookmark and the heading that it leads to have in common. Either may lack the number."""
    return "".join(filter(str.isalpha, unlinked(text).casefold())) or text


def blocks_of(
    words: list[Word], drawing: Drawing, body_size: float = 0, bookmarks: Mapping[str, int] | None = None
) -> list[Passage | Table]:
    """`body_size` is that of the document's running text. `bookmarks` gives a level for each `title_key`."""
    tables, words = ruled_tables(words, drawing)
    lines = lines_of((word for word in words if not word.turned), drawing.upright)
    items: list[Item] = [*tables, *(phrase for line in lines for phrase in line.phrases)]
    parts = list(regions(items, drawing.level))
    flows = [list(_flow(part, drawing, lines if len(parts) == 1 else None)) for part in parts]
    text = [line for flow in flows for line in flow if isinstance(line, Line)]
    style = _Style(text, body_size, bookmarks or {})
    blocks: list[Passage | Table] = []
    for flow in flows:
        margin = max((line.right for line in flow if isinstance(line, Line)), default=0)
        for _, group in groupby(flow, type):
            run = list(group)
            blocks += (item for item in run if isinstance(item, Table))
            blocks += style.passages([item for item in run if isinstance(item, Line)], margin)
    blocks = _with_captions_first(_rejoined(blocks))
    if turned := [word for word in words if word.turned]:
        blocks.append(Passage("text", "\n".join(word.text for word in turned), turned[0].top))
    return blocks


def _rejoined(blocks: list[Passage | Table]) -> list[Passage | Table]:
    """A sentence that a column's end broke, and a caption whose title stands under its number."""
    joined = blocks[:1]
    for block in blocks[1:]:
        last = joined[-1]
        if isinstance(last, Passage) and isinstance(block, Passage) and block.kind in ("text", "heading"):
            is_bare_caption = last.kind == "caption" and len(last.text) < 14 and len(block.text) < 300
            is_open = (
                last.kind in ("text", "item")
                and len(last.text) > 60
                and (last.text[-1].isalpha() or last.text[-1] in f",{BREAK}")
            )
            if is_bare_caption or (is_open and block.top < last.top + 1 and block.text[0].islower()):
                last.text = unwrapped((last.text, block.text))
                continue
        joined.append(block)
    return joined


def _with_captions_first(blocks: list[Passage | Table]) -> list[Passage | Table]:
    """A caption under its table is moved over it, where it can govern the rows."""
    captioned: set[Table] = set()
    for index, block in enumerate(blocks):
        if not (isinstance(block, Passage) and block.is_a_tables_caption):
            continue
        before = blocks[index - 1] if index else None
        after = next((other for other in blocks[index + 1 : index + 3] if isinstance(other, Table)), None)
        gap = block.top - before.bottom if isinstance(before, Table) and before not in captioned else inf
        if gap < 30 and (after is None or gap < after.top - block.top - 15):
            blocks[index - 1], blocks[index] = block, blocks[index - 1]
        elif after:
            captioned.add(after)
    return blocks


def _flow(region: list[Item], drawing: Drawing, lines: list[Line] | None) -> Iterator[Line | Table]:
    if lines is None:
        lines = lines_of((word for item in region if isinstance(item, Phrase) for word in item.words), drawing.upright)
    tables = [item for item in region if isinstance(item, Table)]
    mixed: list[Line | Table] = [*lines, *tables]
    run: list[Line] = []
    for item in sorted(mixed, key=lambda item: item.top):
        if isinstance(item, Line):
            run.append(item)
        else:
            yield from (*with_tables(run, drawing), item)
            run = []
    yield from with_tables(run, drawing)


class _Style:
    """What is usual on a page, against which a heading, a listing or a new paragraph stands out."""

    def __init__(self, lines: list[Line], body_size: float, bookmarks: Mapping[str, int]) -> None:
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
        usual, count = sizes.most_common(1)[0] if sizes else (body_size, 0)
        self._size = max(body_size, usual if count > 400 or not body_size else 0)
        self._bookmarks = bookmarks
        self._largest: dict[str, float] = {}  # a title may stand in a list of contents too, in smaller type
        for line in sorted(lines, key=lambda line: line.size) if bookmarks else ():
            self._largest[title_key(line.text)] = line.size
        self._is_typewritten = sum(map(_is_monospace, lines)) > 0.9 * len(lines)
        gaps = [(b.top - a.bottom) / b.size for a, b in pairwise(lines) if a.shared_width(b) > 10 * b.size]
        gaps = sorted(gap for gap in gaps if -0.2 < gap < 1.6)
        self._leading = gaps[len(gaps) // 3] if len(gaps) > 2 else 0.4

    def passages(self, lines: list[Line], margin: float) -> Iterator[Passage]:
        indents: list[float] = []
        runs = [list(run) for _, run in groupby(lines, _is_monospace)]
        for is_code, group in groupby(runs, self._is_code):
            run = [line for part in group for line in part]
            if is_code:
                yield Passage("code", _listing(run), run[0].top)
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

    def _is_code(self, lines: list[Line]) -> bool:
        if not _is_monospace(lines[0]):
            return False
        text = "\n".join(line.text for line in lines)
        if self._is_typewritten:
            return len(_CODE.findall(text)) > 0.2 * len(lines)
        return len(lines) > 1 or bool(_CODE.search(text))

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
        if title_key(line.text) in self._bookmarks and not line.text[0].islower():
            return True
        if len(paragraph) < 3 and title_key(" ".join(x.text for x in paragraph)) in self._bookmarks:
            return True
        is_wrapped = above.phrases[-1].was_wrapped(margin - line.size, line.phrases[0])
        has_ended = not is_wrapped or above.text.endswith(_ENDS)
        if _is_bold(line) != _is_bold(above):
            return has_ended or not line.text[0].islower()
        opens = _NUMBERED.match(line.text) or CAPTION.match(line.text) or _CHINESE_SECTION.match(line.text)
        if opens and (has_ended or _NUMBERED.match(paragraph[0].text)):
            return True
        if not is_wrapped and _CHINESE_SECTION.match(above.text):
            return True
        is_hanging = len(paragraph) == 1 and any(
            opener.match(above.text) for opener in (_BULLET, _NUMBERED, _SECTION, CAPTION)
        )
        is_indented = 0.7 * line.size < line.left - above.left < 5 * line.size and abs(line.x - above.x) > 1
        return has_ended and is_indented and not is_hanging and not is_row(line)

    def _passage(self, lines: list[Line], margin: float) -> Passage:
        top = lines[0].top
        text = unwrapped(line.text for line in lines)
        if CAPTION.match(text) and (len(lines) <= 4 or _is_bold(lines[0])):
            return Passage("caption", text, top)
        if level := self._heading_level(lines, text):
            return Passage("heading", text, top, min(level, DEEPEST))
        if all(map(is_row, lines)):
            rows = "\n".join("  ".join(phrase.text for phrase in line.phrases) for line in lines)
            return Passage("rows" if len(lines) > 2 and not all(map(_is_of_contents, lines)) else "text", rows, top)
        text = _reflowed(lines, margin)
        if bullet := _BULLET.match(text):
            # A dash may be a table's symbol that a note explains.
            return Passage("item", text if text[0] == "–" else f"- {text[bullet.end() :]}", top)
        return Passage("item" if _NUMBERED.match(text) else "text", text, top)

    def _heading_level(self, lines: list[Line], text: str) -> int:
        """0 for what is no heading."""
        key = title_key(text)
        if len(lines) > 3 or _BULLET.match(text) or key in _ASIDES or lines[0].size < self._largest.get(key, 0) - 0.5:
            return 0
        if level := self._bookmarks.get(key):
            return level
        words = unlinked(text)
        ratio = lines[0].size / self._size
        is_chinese = bool(UNSPACED.search(words))
        if len(words) > _LONGEST_HEADING / (3 if is_chinese else 1) or sum(map(str.isalpha, words)) < max(
            2, len(words) / 3
        ):
            return 0
        if words.endswith((",", ";", "。", "，", "；")) or any(
            len(line.phrases) > 2 and not is_chinese for line in lines
        ):
            return 0
        section = _SECTION.match(words)
        if words.endswith((".", ":", "：")) and not section and ratio < 1.3:
            return 0
        is_bold = all(map(_is_bold, lines)) and ratio > 0.93 and not words[0].islower()
        is_chapter = len(lines) == 1 and len(words) < 25 and _CHINESE_SECTION.match(words)
        if not (ratio > 1.14 or is_bold or is_chapter) or _widest_gap(lines[0]) > (4 if section or is_chinese else 2):
            return 0
        by_size = 1 if ratio > 1.55 else 2 if ratio > 1.14 else 3
        return max(by_size, section[1].count(".") + 2 if section and section[1] else 0, 3 if self._bookmarks else 0)


def _is_of_contents(line: Line) -> bool:
    """A title and its page number."""
    return len(line.phrases) <= 3 and line.phrases[-1].text.isdigit() and not line.phrases[-2].is_number


def _widest_gap(line: Line) -> float:
    return max((after.left - before.right for before, after in pairwise(line.phrases)), default=0) / line.size


def _is_bold(line: Line) -> bool:
    return all(phrase.bold for phrase in line.phrases)


def _is_monospace(line: Line) -> bool:
    """A listing may have Chinese in its comments and strings."""
    words = line.words
    return words[0].monospace and all(word.monospace or UNSPACED.search(word.text) for word in words)


def _reflowed(lines: Sequence[Line], margin: float) -> str:
    """A line that the margin broke is joined to the next. One that the writer ended stays a line."""
    if len(lines) > 2:
        margin = max(line.right for line in lines)
    full = [
        above.width > 10 * above.size and above.phrases[-1].was_wrapped(margin - line.size, line.phrases[0])
        for above, line in pairwise(lines)
    ]
    runs = [[lines[0].text]]
    for (above, line), is_full in zip(pairwise(lines), full, strict=True):
        is_prose = sum(full) > 0.6 * len(full) and sum(map(str.isalpha, above.text)) > len(above.text) / 2
        runs_on = is_prose or line.text[0].islower() or UNSPACED.match(above.text[-1])
        if above.text.endswith(BREAK) or (is_full and runs_on and not MARKER.fullmatch(line.words[0].text)):
            runs[-1].append(line.text)
        else:
            runs.append([line.text])
    return "\n".join(map(unwrapped, runs))


def _listing(lines: list[Line]) -> str:
    """Code, with its indentation, its spacing and its empty lines."""
    sample = max((word for line in lines for word in line.words if word.monospace), key=lambda word: len(word.text))
    pitch = max(sample.width / len(sample.text), 1)
    margin = min(line.left for line in lines)
    leading = min((b.top - a.top for a, b in pairwise(lines)), default=0)
    written = []
    for above, line in pairwise([lines[0], *lines]):
        if line.top - above.top > 1.6 * max(leading, line.size):
            written.append("")
        end, parts = margin, []
        for word in line.words:
            parts.append(" " * min(round((word.left - end) / pitch), _MOST_INDENT) + word.text)
            end = word.right
        written.append("".join(parts).replace(BREAK, "-"))
    return "\n".join(written)
