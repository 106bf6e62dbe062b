"""A changelog that was written as plain text and put into a page. Its releases are only lines, and become labels."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from echolocate.core.tree import LINE_BREAK, Node, Run
from echolocate.document.releases import release_in, release_lines
from echolocate.extraction.formats.html.page import Block, Form
from echolocate.extraction.formats.html.tree.titles import RELEASE

_TITLE = re.compile(r"change|\bnews\b|release|history|what.s new|更新|版本|变更|发行", re.IGNORECASE)
_UNDERLINE = re.compile(r"\n *[-=~*]{3,} *$", re.MULTILINE)
_MOST_BEFORE_TITLE = 5  # blocks


def cut_at_releases(blocks: Sequence[Block], main: Sequence[int]) -> dict[int, list[Node]]:
    """The leaves that stand for each block with a release in it. The headings among them are the releases."""
    if not _needs_labels(blocks, main):
        return {}
    texts = [_lines(blocks[index]) for index in main]
    starts = list(accumulate((len(text) + 2 for text in texts), initial=0))
    found = defaultdict(list)
    for start, end in release_lines("\n\n".join(texts)):
        place = bisect_right(starts, start) - 1
        found[place].append((start - starts[place], end - starts[place]))
    return {main[place]: list(_cut(blocks[main[place]], texts[place], lines)) for place, lines in found.items()}


def _needs_labels(blocks: Sequence[Block], main: Sequence[int]) -> bool:
    """The page must call itself a changelog: on any other, prices and ratings would pass for versions."""
    opening = (blocks[index] for index in main[:_MOST_BEFORE_TITLE])
    if not any(block.box.heading and _TITLE.search(block.text) for block in opening):
        return False
    return sum(bool(release_in(block.text)) for block in blocks if block.box.heading or block.box.term) <= 2


def _lines(block: Block) -> str:
    if block.form not in (Form.TEXT, Form.CODE) or block.box.tag == "li":
        return ""
    return "".join(run[0] for run in _runs(block)).replace(LINE_BREAK, "\n").replace("\xa0", " ")


def _runs(block: Block) -> list[Run]:
    """Without the newline that the source has at the start of a paragraph, or after a `br`."""
    runs: list[Run] = []
    for text, style, link in block.runs:
        opens_line = block.form is Form.TEXT and (not runs or runs[-1][0] == LINE_BREAK)
        runs.append((text.lstrip(" \t\n" if runs else None) if opens_line else text, style, link))
    return runs


def _cut(block: Block, text: str, lines: list[tuple[int, int]]) -> Iterator[Node]:
    runs, at = _runs(block), 0
    offsets = list(accumulate((len(run[0]) for run in runs), initial=0))

    def between(start: int, end: int) -> list[Run]:
        places = range(bisect_right(offsets, start) - 1, bisect_left(offsets, end))
        return [(runs[at][0][max(start - offsets[at], 0) : end - offsets[at]], *runs[at][1:]) for at in places]

    for start, end in [*lines, (len(text), len(text))]:
        if text[at:start].strip():
            is_code = block.form is Form.CODE
            yield Node("code", text[at:start].strip("\n")) if is_code else Node("paragraph", between(at, start))
        if start < end:
            words = [(text[start:end], 0, "")] if block.form is Form.CODE else between(start, end)
            yield Node("heading", words, level=RELEASE, is_inferred=True)
        underline = _UNDERLINE.match(text, end)
        at = underline.end() if underline else end
