"""A text cut into the smallest pieces worth quoting: sentences, table rows, lines of code and headings."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from echolocate.core.document import Label
from echolocate.excerpt.structure import ANCHOR, Structure
from echolocate.text.markdown import SENTENCE_END, Block, last_break, unlinked

LONG_RUN = 30
"""A block of more segments than this is no paragraph, but a run of records or lines."""
ENTRIES = ("heading", "term", "post")
ITEM = re.compile(r"[>: ]{0,60}(?:[-*+]|\d{1,4}[.)]) ")

_SHORT_ENTRY = 700
_LONGEST_SENTENCE = 400
_LONGEST_LINE = 1500
_LONGEST_LABEL = 120  # of a line that only looks like one: a signature, a question, an author
_SHORTEST_STATEMENT = 12  # "Note" or "Example:" says nothing alone
_EMPTY_CELL = re.compile(r"[>: ]{0,60}\| {0,60}\|")
_LINE_END = re.compile("\n")
_STEP = re.compile(r"^([ \t]*+).*+\n(?:(?!\1\S)|(?<=[.!?]\n))", re.MULTILINE)
"""A line of code that the next does not carry on: it ends a sentence, or the indentation changes."""


class Scope(NamedTuple):
    """A label, in segments."""

    label: Label
    own: range
    """The segments of the label's own text."""
    stop: int
    """The first segment that it no longer governs."""


class Segments:
    """Segments and blocks are known by their index. Parallel lists keep a text of megabytes cheap."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self.text = structure.text
        self.blocks = structure.blocks
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.block_of: list[int] = []
        self._firsts = [0]
        edges = sorted({edge for label in structure.labels for edge in (label.start, label.end, label.until)})
        for number, block in enumerate(self.blocks):
            inner_edges = edges[bisect_right(edges, block.body) : bisect_left(edges, block.body_end)]
            if structure.is_source:
                inner_edges += [step.end() - 1 for step in _STEP.finditer(self.text, block.body, block.body_end)]
            for start, end in _spans(self.text, block, inner_edges):
                self.starts.append(start)
                self.ends.append(end)
                self.block_of.append(number)
            self._firsts.append(len(self.starts))

        self._scope_of: dict[int, Scope] = {}  # by each segment of a label's own text
        self._changes = [0]  # the segments at which the governing labels change...
        self._governing: list[tuple[Scope, ...]] = [()]  # ...and what they are from there on
        self._index(structure.labels)

    def _index(self, labels: Sequence[Label]) -> None:
        opening: dict[int, list[Scope]] = {}
        for label in labels:
            first, after, stop = (bisect_right(self.ends, edge) for edge in (label.start, label.end, label.until))
            if first < after < stop:
                scope = Scope(label, range(first, after), stop)
                opening.setdefault(after, []).append(scope)
                opening.setdefault(stop, [])
                self._scope_of.update(dict.fromkeys(scope.own, scope))
        for segment in sorted(opening):
            still_open = [scope for scope in self._governing[-1] if scope.stop > segment]
            self._changes.append(segment)
            self._governing.append((*still_open, *opening[segment]))

    def __len__(self) -> int:
        return len(self.starts)

    def quote(self, segment: int) -> str:
        return self.text[self.starts[segment] : self.ends[segment]]

    def size(self, segment: int) -> int:
        return self.ends[segment] - self.starts[segment]

    def block(self, segment: int) -> Block:
        return self.blocks[self.block_of[segment]]

    def siblings(self, segment: int) -> range:
        """All the segments of the block that holds `segment`."""
        number = self.block_of[segment]
        return range(self._firsts[number], self._firsts[number + 1])

    def scopes(self, segment: int) -> tuple[Scope, ...]:
        """The labels that `segment` stands under, outermost first."""
        return self._governing[bisect_right(self._changes, segment) - 1]

    def entry(self, segment: int) -> Scope | None:
        """The nearest heading, term or byline over `segment`."""
        return next((scope for scope in reversed(self.scopes(segment)) if scope.label.kind in ENTRIES), None)

    def short_entry(self, segment: int, most: int = _SHORT_ENTRY) -> Scope | None:
        """The widest short entry around `segment`. A default or an author is often on an entry's last line."""
        entries = (scope for scope in self.scopes(segment) if scope.label.kind in ENTRIES)
        return next((one for one in entries if one.label.until - one.label.end <= min(most, _SHORT_ENTRY)), None)

    def setting(self, segment: int) -> list[int]:
        """In a listing or in plain text, the starts of the lines that `segment` stands under or needs."""
        lines = self.structure.setting(self.block(segment), self.starts[segment])
        starts = (bisect_right(self.ends, start) for start, _ in lines)
        return [one for one in starts if one < len(self) and self.frame(one) in ([], self.frame(segment))]

    def at(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def opens(self, segment: int) -> Scope | None:
        """The label whose own text `segment` is."""
        return self._scope_of.get(segment)

    def is_entry(self, segment: int) -> bool:
        """Whether `segment` is in a label that starts something new, as a heading does and a lead-in does not."""
        scope = self._scope_of.get(segment)
        return scope is not None and scope.label.kind not in ("lead-in", "caption", "title")

    def is_setting(self, segment: int) -> bool:
        """Whether `segment` only goes with others: a fence, a table's header, or a heading with text under it."""
        is_title = self.size(segment) < _SHORTEST_STATEMENT and (segment in self._scope_of or self._is_name(segment))
        opens_entries = self.quote(segment).endswith((":", "：")) and self.is_entry(segment + 1)
        if self._is_in_contents(segment) or self._is_rule(segment):
            return True
        is_frame = segment in self.frame(segment) and len(self.siblings(segment)) > 1  # a table may be one row
        return is_title or opens_entries or self.is_entry(segment) or is_frame

    def _is_rule(self, segment: int) -> bool:
        return self.quote(segment).lstrip(" >") == "---"

    def _is_name(self, segment: int) -> bool:
        """Whether a short line names what follows it. A figure does not, nor does the value after "Maker:"."""
        is_value = any(map(str.isdigit, self.quote(segment))) or (segment and self.quote(segment - 1)[-1] in ":：")
        return self.leads_in(segment) and not is_value

    def _is_in_contents(self, segment: int) -> bool:
        """Whether `segment` is a line in a long list that only repeats a heading."""
        is_listed = len(self.siblings(segment)) > LONG_RUN and ITEM.match(self.text, self.starts[segment])
        return bool(is_listed) and _bare(self.quote(segment)) in self._headings

    @cached_property
    def _headings(self) -> set[str]:
        return {_bare(self.text[block.start : block.end]) for block in self.blocks if block.level}

    def is_row(self, segment: int) -> bool:
        """Whether `segment` is in a table, under a header."""
        block = self.block(segment)
        return block.kind == "table" and block.start < block.body <= self.starts[segment]

    def carries_on(self, row: int) -> bool:
        """Whether a table's row has an empty first cell, and so belongs with a row above it."""
        return _EMPTY_CELL.match(self.text, self.starts[row]) is not None

    def starts_line(self, segment: int) -> bool:
        start = self.starts[segment]
        return start == 0 or self.text[start - 1] == "\n"

    def leads_in(self, segment: int) -> bool:
        """Whether `segment` introduces the next block: as the sentence before code or a table, or as a title."""
        if not 0 <= segment < len(self) - 1 or segment != self.siblings(segment)[-1] or self._is_rule(segment):
            return False
        if self.block(segment).kind != "text" or self.is_entry(segment) or self.is_entry(segment + 1):
            return False
        if self.block(segment + 1).kind != "text":
            return self.block(segment + 1).kind != "heading"
        last = self.quote(segment).rstrip("*")[-1:]
        is_alone = len(self.siblings(segment)) == 1 and self.size(segment) <= _LONGEST_LABEL
        return (is_alone and last not in '.!。！"”') or last in (":", "：")

    def frame(self, segment: int) -> list[int]:
        """What a row or a line of code needs around it: the table's header, or the fences."""
        block, siblings = self.block(segment), self.siblings(segment)
        opening = [siblings[0]] if block.body > block.start else []
        return opening + ([siblings[-1]] if block.body_end < block.end else [])


def _bare(line: str) -> str:
    return unlinked(ANCHOR.sub("", line)).strip("#-*+ ")


def _spans(text: str, block: Block, edges: Sequence[int]) -> Iterator[tuple[int, int]]:
    """No segment runs over one of `edges`, where a label or what it governs starts or ends."""
    if block.body > block.start:
        yield block.start, block.start + len(text[block.start : block.body].rstrip())
    boundary, longest = (SENTENCE_END, _LONGEST_SENTENCE) if block.kind == "text" else (_LINE_END, _LONGEST_LINE)
    cuts = [] if block.level else [match.end() for match in boundary.finditer(text, block.body, block.body_end)]
    if edges:
        cuts = sorted({*cuts, *(edge + (text[edge] == "\n") for edge in edges)})
    start = block.body
    for cut in [*cuts, block.body_end]:
        while start < cut:
            end = cut if cut - start <= longest else last_break(text, start, start + longest)
            piece = text[start:end].rstrip()
            if piece.strip("> " if block.kind == "text" else None):  # an empty line in a quotation is only its margin
                # Indentation belongs to a line; the space after a full stop belongs to nobody.
                skipped = 0 if start == block.body or text[start - 1] == "\n" else len(piece) - len(piece.lstrip())
                yield start + skipped, start + len(piece)
            start = end
    if block.body_end < block.end:
        yield block.body_end, block.end
