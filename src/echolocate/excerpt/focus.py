"""The passages of a text that answer a question, within a budget of characters."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator

from echolocate.excerpt.matching import find_terms
from echolocate.excerpt.ranking import rank
from echolocate.excerpt.segments import LONG_RUN, Units
from echolocate.text.markdown import last_break, unlinked

GAP = "[…]"
_NEARBY_LINES = 3
_RECORD_LINES = 16
_RECORD_CHARS = 1300
_GAPS_REFUND = 50  # how far over budget a group may go on the way, since closing a gap gives its marker back
_LEADERS = 6  # the best matches, which may take most of the budget, and are worth having even out of context


def focus(text: str, question: str, max_chars: int) -> str:
    """The passages of `text` that best answer `question`, or its start if none does. At most `max_chars` long.

    Passages come in the text's order, under their headings, with `[…]` wherever something was left out between
    them. Code blocks and tables are whole where they fit. A text that fits is returned as it is.
    """
    if len(text) <= max_chars:
        return text
    return passages(text, question, max_chars) or _start(text, max_chars)


def passages(text: str, question: str, max_chars: int) -> str | None:
    """As `focus`, but None when nothing in the text matches the question."""
    if not question.strip():
        return None
    units = Units(text)
    terms = find_terms(units, question)
    if not terms:
        return None
    if len(text) <= max_chars:
        return text
    ranked = rank(units, terms, question, most=20 + max_chars // 60)
    excerpt = _Excerpt(units, max_chars)
    if not excerpt.take(ranked[0], place=0):
        rarest_first = sorted(terms, key=lambda term: len(term.hits) / term.weight)
        hits = (term.hits[ranked[0]].position for term in rarest_first if ranked[0] in term.hits)
        return _around(units, ranked[0], next(hits, units.starts[ranked[0]]), max_chars)
    for place, unit in enumerate(ranked[1:], start=1):
        excerpt.take(unit, place=place)
    excerpt.complete_paragraphs(ranked)
    return str(excerpt)


class _Excerpt:
    """A growing choice of units that always knows its exact length as text."""

    def __init__(self, units: Units, max_chars: int) -> None:
        self._units = units
        self._max_chars = max_chars
        self._chosen: list[int] = []
        self._length = 0

    def take(self, unit: int, *, place: int) -> bool:
        """Add the match of rank `place` with as much of its setting as fits. Only the best may go without any."""
        headings = self._headings(unit)
        if place:
            return any(self._add([*headings, *form]) for form in self._forms(unit, place))
        forms = [*self._forms(unit, place), [*self._units.frame(unit), unit], [unit]]
        return any(self._add([*above, *form]) for form in forms for above in (headings, []))

    def _forms(self, unit: int, place: int) -> Iterator[Iterable[int]]:
        """The ways to quote `unit` that make sense, fullest first."""
        units, block = self._units, self._units.block(unit)
        siblings, frame = units.siblings(unit), units.frame(unit)
        lead = [siblings[0] - 1] if units.leads_in(siblings[0] - 1) else []
        small, is_leader = self._max_chars // 3, place < _LEADERS
        if not frame:
            if units.leads_in(unit):
                sequel = units.siblings(unit + 1)
                if self._size(sequel) <= small:
                    yield [unit, *sequel]
                if not is_leader and units.frame(unit + 1):
                    return  # "Run this:" with nothing after it
            if not place and self._size(siblings) <= small:
                yield [*lead, *siblings]
            if is_leader and len(siblings) > LONG_RUN and not self._has(unit):
                yield self._record(unit, small if place else 2 * small)
            if lead and units.size(lead[0]) <= small // 2:
                yield [*lead, unit]
            yield [unit]
        elif not self._has(unit):
            if self._size(siblings) <= (self._max_chars if is_leader else small):
                yield [*lead, *siblings]
                if is_leader:
                    yield siblings
            if block.kind == "table":
                yield [*frame, unit]
            elif self._size(siblings) > small:  # a few lines of a short program are no use
                nearby = range(unit - _NEARBY_LINES, unit + _NEARBY_LINES + 1)
                yield [*frame, *(line for line in nearby if line in siblings)]

    def _record(self, unit: int, room: int) -> range:
        """`unit` and the lines around it that fit in `room`. In JSON or a log, the answer tends to come after."""
        siblings = self._units.siblings(unit)
        for after in range(_RECORD_LINES, 0, -1):
            run = range(max(unit - after // 2, siblings.start), min(unit + after + 1, siblings.stop))
            if self._size(run) <= min(room, _RECORD_CHARS):
                return run
        return range(unit, unit + 1)

    def _has(self, unit: int) -> bool:
        place = bisect_left(self._chosen, unit)
        return self._chosen[place : place + 1] == [unit]

    def _size(self, run: range) -> int:
        return self._units.ends[run[-1]] - self._units.starts[run[0]]

    def complete_paragraphs(self, ranked: list[int]) -> None:
        """Spend what is left on the rest of the best passages' paragraphs, which read better whole."""
        for siblings in dict.fromkeys(self._units.siblings(unit) for unit in ranked if self._has(unit)):
            if self._size(siblings) <= self._max_chars // 2:
                self._add(siblings)

    def _headings(self, unit: int) -> list[int]:
        """The headings over `unit`, nearest first, while they take a small share of the budget."""
        kept: list[int] = []
        room = self._max_chars // 8
        for heading in self._units.headings(unit):
            room -= self._units.size(heading)
            if room < 0:
                break
            kept.append(heading)
        return kept

    def _add(self, group: Iterable[int]) -> bool:
        """Add all of `group` if it fits, else none of it."""
        chosen, length = self._chosen, self._length
        added: list[int] = []
        for unit in group:
            place = bisect_left(chosen, unit)
            before = chosen[place - 1] if place else None
            after = chosen[place] if place < len(chosen) else None
            if after != unit:
                joints = len(self._joint(before, unit)) + len(self._joint(unit, after))
                length += self._units.size(unit) + joints - len(self._joint(before, after))
                insort(chosen, unit)
                added.append(unit)
            if length > self._max_chars + _GAPS_REFUND:
                break
        if length <= self._max_chars:
            self._length = length
            return True
        for unit in added:
            del chosen[bisect_left(chosen, unit)]
        return False

    def _joint(self, before: int | None, after: int | None) -> str:
        """What stands between two chosen units. None is the excerpt's start or end."""
        units = self._units
        if before is None:
            return f"{GAP} " if after is not None and not self._starts_line(after) else ""
        if after is None:
            return f" {GAP}" if before != units.siblings(before)[-1] and not units.frame(before) else ""
        if after == before + 1:
            return units.text[units.ends[before] : units.starts[after]]
        if units.block_of[before] != units.block_of[after]:
            return f"\n\n{GAP}\n\n"
        return f"\n{GAP}\n" if self._starts_line(after) or units.frame(after) else f" {GAP} "

    def _starts_line(self, unit: int) -> bool:
        start = self._units.starts[unit]
        return start == 0 or self._units.text[start - 1] == "\n"

    def __str__(self) -> str:
        before = [None, *self._chosen]
        quotes = (self._joint(before[place], unit) + self._units.quote(unit) for place, unit in enumerate(self._chosen))
        return "".join(quotes) + self._joint(before[-1], None)


def _around(units: Units, unit: int, position: int, max_chars: int) -> str:
    """The part around `position` of a unit that is too long for the budget."""
    head = unlinked(units.text[units.starts[unit] : position])
    tail = unlinked(units.text[position : units.ends[unit]])
    room = max_chars - len(GAP) - 1
    lead = max(room // 2, room - len(tail))
    if len(head) + len(tail) <= max_chars or len(head) <= lead:
        return _start(head + tail, max_chars)
    if room < 20:
        return _start(tail, max_chars)
    head = head[-lead:]
    return f"{GAP} " + _start(head[head.find(" ", 0, 20) + 1 :] + tail, room)


def _start(text: str, max_chars: int) -> str:
    room = max_chars - len(GAP) - 1
    if len(text) <= max_chars or room < 20:
        return text[: max(0, max_chars)]
    return f"{text[: last_break(text, room // 2, room)].rstrip()} {GAP}"
