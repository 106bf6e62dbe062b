"""How well one page of a site matches a question."""

from __future__ import annotations

import heapq
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from echolocate.core.document import Document
from echolocate.excerpt.matching import Held, held_by, merged
from echolocate.excerpt.prose import prose
from echolocate.excerpt.structure import Structure

_BEST_BLOCKS = 20
_IN_LABEL = 0.9  # what a term counts for in a heading above a block
_LONG_BLOCK = 700
_NEXT_ITEM = re.compile(r"\n(?= {0,20}(?:[-*+|]|\d{1,3}\.) )")


class PageMatch(NamedTuple):
    """How well one page matches, in a form that can be weighed later, when more of the site is known."""

    blocks: int
    counts: Counter[str]
    """How many blocks have each term."""
    best: list[Held]
    """The terms in and above each of its best blocks."""


def match_page(document: Document, question: str) -> PageMatch:
    structure = Structure(prose(document))
    pieces = list(_pieces(structure))
    held = held_by([structure.text[start:end] for start, end, _ in pieces], question)
    counts = Counter(term for one in held for term in one)
    starts = [start for start, _, _ in pieces]
    telling = (number for number, (_, _, level) in enumerate(pieces) if held[number] and not level)
    best = []
    for number in heapq.nlargest(
        _BEST_BLOCKS,
        telling,
        key=lambda number: sum(quality / counts[term] ** 0.3 for term, quality in held[number].items()),
    ):
        found = held[number]
        for label in structure.labels_over(starts[number]):
            found = merged(found, held[max(0, bisect_right(starts, label.start) - 1)], _IN_LABEL)
        best.append(found)
    return PageMatch(len(held), counts, best)


def _pieces(structure: Structure) -> Iterator[tuple[int, int, int]]:
    """Each block's start, end and level. A long list or table has any words by chance, so its items count alone."""
    for block in structure.blocks:
        is_long = block.kind != "code" and block.end - block.start > _LONG_BLOCK
        cuts = [item.end() for item in _NEXT_ITEM.finditer(structure.text, block.start, block.end)] if is_long else []
        yield from ((start, end, block.level) for start, end in pairwise([block.start, *cuts, block.end]))
