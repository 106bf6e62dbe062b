"""Text of a drawn table that does not keep within its rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from echolocate.extraction.layout.lines import CAPTION, UNIT, PlacedPhrase, lines_of
from echolocate.extraction.layout.shapes import BBox, Rule, Word, between, bounds
from echolocate.extraction.layout.table import Table

_MOST_LINES = 6
_TWO_WORDS = re.compile(r"[^\W\d]{2}\0\d|[a-z]\0[A-Z]|\d\0[^\W\d]{2}|[,.]\d{2,3}\0\d{1,3}[,.]\d")


def cut_at_rules(word: Word, upright: list[Rule]) -> Iterator[Word]:
    """A cell that is full to its edge runs into the next, with no space between."""
    for rule in between(upright, word.left + 3, word.right - 3) if len(word.edges) > 1 else ():
        at = min(range(1, len(word.edges)), key=lambda index: abs(word.edges[index] - rule.at - 1))
        before, after, edge = word.text[:at], word.text[at:], word.edges[at]
        if rule.start < word.y < rule.end and abs(edge - rule.at) < 3 and _TWO_WORDS.search(f"{before}\0{after}"):
            yield replace(word, right=edge, text=before, edges=word.edges[:at])
            rest = replace(word, left=edge, text=after, edges=word.edges[at:], order=word.order + at)
            yield from cut_at_rules(rest, upright)
            return
    yield word


def rules_for_headings(table: Table, xs: list[float], words: list[Word]) -> tuple[Rule, list[Rule]] | None:
    """A top rule and upright ones for the headings that stand just above a table's grid, if there are any."""
    first = table.rows[0]
    has_groups = any(first.count(text) > 1 for text in first if text) and table.header_rows == 1
    if table.has_own_header and not has_groups:
        return None
    phrases = _just_above(table, words)
    headings = _stacked(phrases)
    is_enough = len(headings) >= (2 if has_groups else max(3, 0.8 * len(first)))
    if not is_enough or any(re.search("[:：]", one.text) or UNIT.search(one.text) for one in phrases):
        return None
    cuts = []
    for left, right in pairwise(headings):
        if not (free := [x for x in xs if left.right - 2 < x < right.left + 2]):
            return None
        cuts.append(min(free, key=lambda x: abs(2 * x - left.x - right.x)))
    for heading, inner in ((headings[0], cuts[0]), (headings[-1], cuts[-1])):
        clear = [x for x in xs if not heading.left - 2 < x < heading.right + 2] if has_groups else xs
        outer = min(clear or xs, key=lambda x: abs(x + inner - 2 * heading.x))
        if has_groups and abs(outer + inner - 2 * heading.x) > 0.5 * abs(outer - inner):
            return None  # it is not centred over a group of columns
        cuts.append(outer)
    cuts += [x for x in xs if not min(cuts) <= x <= max(cuts)]
    top = min(phrase.top for phrase in phrases) - 2
    return Rule(top, xs[0], xs[-1]), [Rule(x, top, table.top) for x in cuts]


def _just_above(table: Table, words: list[Word]) -> list[PlacedPhrase]:
    near = [w for w in words if table.left < w.x < table.right and 0 < table.top - w.y < 7 * w.size and not w.turned]
    phrases: list[PlacedPhrase] = []
    top = table.top
    for line in lines_of(near)[::-1][:_MOST_LINES]:
        is_title = CAPTION.match(line.text) or any(one.width > table.width / 3 for one in line.phrases)
        if is_title or top - line.bottom > (0.5 if phrases else 2) * line.size:
            break
        phrases += line.phrases
        top = line.top
    return phrases


def _stacked(phrases: list[PlacedPhrase]) -> list[BBox]:
    """From left to right, with the lines of one heading as one."""
    boxes: list[BBox] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        is_same = boxes and boxes[-1].shared_width(phrase) > 0
        boxes.append(BBox(*bounds([boxes.pop(), phrase] if is_same else [phrase])))
    return boxes
