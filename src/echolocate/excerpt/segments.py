"""A text cut into the smallest pieces worth quoting: sentences, table rows, lines of code and headings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from echolocate.text.markdown import SENTENCE_END, Block, blocks, last_break

LONG_RUN = 30
"""A block of more units than this is no paragraph, but a run of records or lines."""

_LONGEST_SENTENCE = 400
_LONGEST_LINE = 1500
_LONGEST_LABEL = 120  # a signature, a term being defined, a question, an author
_LINE_END = re.compile("\n")


class Units:
    """Units and blocks are known by their index. Parallel lists keep a text of megabytes cheap."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks: list[Block] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.block_of: list[int] = []
        self._firsts = [0]
        self._parents: list[int | None] = []
        open_headings: list[int] = []
        for number, block in enumerate(blocks(text)):
            while block.level and open_headings and self.blocks[open_headings[-1]].level >= block.level:
                open_headings.pop()
            self.blocks.append(block)
            self._parents.append(open_headings[-1] if open_headings else None)
            if block.level:
                open_headings.append(number)
            for start, end in _spans(text, block):
                self.starts.append(start)
                self.ends.append(end)
                self.block_of.append(number)
            self._firsts.append(len(self.starts))

    def __len__(self) -> int:
        return len(self.starts)

    def quote(self, unit: int) -> str:
        return self.text[self.starts[unit] : self.ends[unit]]

    def size(self, unit: int) -> int:
        return self.ends[unit] - self.starts[unit]

    def block(self, unit: int) -> Block:
        return self.blocks[self.block_of[unit]]

    def siblings(self, unit: int) -> range:
        """All the units of the block that holds `unit`."""
        number = self.block_of[unit]
        return range(self._firsts[number], self._firsts[number + 1])

    def headings(self, unit: int) -> Iterator[int]:
        """The headings that `unit` stands under, nearest first."""
        number = self._parents[self.block_of[unit]]
        while number is not None:
            yield self._firsts[number]
            number = self._parents[number]

    def is_setting(self, unit: int) -> bool:
        """Whether `unit` only goes with others: a fence, a table's header, or a heading that has text under it."""
        if self.block(unit).level:
            return unit + 1 < len(self) and unit in self.headings(unit + 1)
        return unit in self.frame(unit)

    def leads_in(self, unit: int) -> bool:
        """Whether `unit` introduces the next block: as the sentence before code or a table, or as a label."""
        if not 0 <= unit < len(self) - 1 or unit != self.siblings(unit)[-1] or self.block(unit).kind != "text":
            return False
        if self.block(unit + 1).kind != "text":
            return self.block(unit + 1).kind != "heading"
        last = self.quote(unit).rstrip("*")[-1:]
        is_label = len(self.siblings(unit)) == 1 and self.size(unit) <= _LONGEST_LABEL and last not in '.!。！"”'
        return is_label or last in (":", "：")

    def frame(self, unit: int) -> list[int]:
        """What a row or a line of code needs around it: the table's header, or the fences."""
        block, siblings = self.block(unit), self.siblings(unit)
        opening = [siblings[0]] if block.body > block.start else []
        return opening + ([siblings[-1]] if block.body_end < block.end else [])


def _spans(text: str, block: Block) -> Iterator[tuple[int, int]]:
    if block.body > block.start:
        yield block.start, block.start + len(text[block.start : block.body].rstrip())
    boundary, longest = (SENTENCE_END, _LONGEST_SENTENCE) if block.kind == "text" else (_LINE_END, _LONGEST_LINE)
    cuts = [] if block.level else [match.end() for match in boundary.finditer(text, block.body, block.body_end)]
    start = block.body
    for cut in [*cuts, block.body_end]:
        while start < cut:
            end = cut if cut - start <= longest else last_break(text, start, start + longest)
            if piece := text[start:end].rstrip():
                # Indentation belongs to a line; the space after a full stop belongs to nobody.
                skipped = 0 if start == block.body or text[start - 1] == "\n" else len(piece) - len(piece.lstrip())
                yield start + skipped, start + len(piece)
            start = end
    if block.body_end < block.end:
        yield block.body_end, block.end
