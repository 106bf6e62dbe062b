"""Which lines are headings, and of what rank."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from echolocate.extraction.layout.lines import UNIT, UNSPACED, Line

SECTION = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? +\D")
CHINESE_SECTION = re.compile(r"第 ?[一二三四五六七八九十百\d]{1,4} ?[章节編编篇]|[一二三四五六七八九十]{1,3}、")
_SUBSECTION = re.compile(r"\d\d?(?:\.\d\d?){2,} \w")
_ROMAN_SECTION = re.compile(r"[IVX]{1,4}\. ")
_ASIDES = frozenset("note tip warning caution important 注 注意 提示 警告 小心 重要".split())
"""These head a box, and the section goes on after it."""
_DEEPEST = 4
_LONGEST = 140  # characters; a Chinese one counts as three
_LARGE, _LARGEST = 1.14, 1.55  # times the size of the running text


def title_key(text: str) -> str:
    """What a bookmark and the heading that it leads to have in common. Either may lack the number."""
    return "".join(filter(str.isalpha, text.casefold())) or text


class Headings:
    """A rank comes from the bookmarks, or else from size and numbering, so it is the same on every page."""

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

    def is_bookmarked(self, lines: Sequence[Line]) -> bool:
        return bool(self._bookmarks) and title_key(" ".join(line.text for line in lines)) in self._bookmarks

    def level(self, lines: list[Line], text: str) -> int:
        """0 for what is no heading."""
        if len(lines) > 3:
            return 0
        key = title_key(text)
        is_a_unit = text.startswith("(") and UNIT.search(text)
        if is_a_unit or key in _ASIDES or lines[0].size < self._largest.get(key, 0) - 0.5:
            return 0
        return min(self._bookmarks.get(key) or self._level_by_looks(lines, text), _DEEPEST)

    def _level_by_looks(self, lines: list[Line], text: str) -> int:
        ratio = lines[0].size / self._size
        section = SECTION.match(text)
        is_bold = all(line.bold for line in lines) and ratio > 0.93 and not text[0].islower()
        is_in_capitals = text.isupper() and _ROMAN_SECTION.match(text)
        is_chapter = len(lines) == 1 and (is_in_capitals or (len(text) < 25 and CHINESE_SECTION.match(text)))
        is_a_sentence = text.endswith((".", ":", "：")) and not section and ratio < 1.3
        if not (ratio > _LARGE or is_bold or is_chapter) or is_a_sentence or not _reads_as_a_title(lines, text):
            return 0
        by_size = 1 if ratio > _LARGEST else 2 if ratio > _LARGE else 3
        by_number = section[1].count(".") + 2 if section and section[1] else 0
        return max(by_size, by_number, 3 if self._bookmarks else 0)


def _reads_as_a_title(lines: list[Line], text: str) -> bool:
    """It is short, mostly letters, and not spread over columns. A Chinese title may be spaced out."""
    is_chinese = bool(UNSPACED.search(text))
    if len(text) * (3 if is_chinese else 1) > _LONGEST or text.endswith((",", ";", "。", "，", "；")):
        return False
    if sum(map(str.isalpha, text)) < max(2, len(text) / 3) and not _SUBSECTION.match(text):
        return False
    gaps = [(after.left - before.right) / line.size for line in lines for before, after in pairwise(line.phrases)]
    most_gap = 4 if is_chinese or SECTION.match(text) else 2
    return (is_chinese or len(gaps) < 2) and all(gap <= most_gap for gap in gaps)
