"""Filling a budget of characters with passages, each under the labels that give it its meaning."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from itertools import pairwise

from echolocate.excerpt import qualifiers
from echolocate.excerpt.row_groups import RowGroups
from echolocate.excerpt.segments import ENTRIES, ITEM, LONG_RUN, Scope, Segments
from echolocate.excerpt.structure import ANCHOR
from echolocate.excerpt.wide_tables import WideTable
from echolocate.text.markdown import margin_at, unlinked

GAP = "[…]"
_NEARBY_LINES = 3
_RECORD_LINES = 16
_RECORD_CHARS = 1300
_GAPS_REFUND = 50  # how far over budget a group may go on the way, since closing a gap gives its marker back
_LEADERS = 6  # the best matches, which may take most of the budget, and are worth having even out of context
_WITH_PARAGRAPH = 3
_MANY_COLUMNS = 8
_ENDED = "[… the entry above has ended]"


class Selection:
    """A growing choice of segments that always knows its exact length as text."""

    def __init__(self, segments: Segments, max_chars: int, question: str) -> None:
        self._question = question
        self._wide: dict[int, WideTable | None] = {}  # by block
        self._groups: dict[range, RowGroups] = {}  # by table
        self._narrowed: dict[int, str] = {}
        self._segments = segments
        self._max_chars = max_chars
        self._chosen: list[int] = []
        self._labels: dict[Scope, list[int]] = {}
        self.length = 0
        self.room = max_chars
        """The most that `length` may come to. Several selections that share a budget have theirs set."""

    def take(self, segment: int, *, place: int) -> bool:
        """Add the match of rank `place` with as much of its setting as fits. Only the best may go without any."""
        if place:
            return any(self._add(self._with_labels(form)) for form in self._forms(segment, place))
        segments = self._segments
        is_row = segments.is_row(segment)
        framed = [*segments.frame(segment), segment]
        forms = [*self._forms(segment, place), framed, framed if is_row else [segment]]
        if any(self._add(self._with_labels(form)) for form in forms):
            return True
        if is_row and not self._wide_table(segment):
            self._wide[segments.block_of[segment]] = WideTable(segments.structure, segments.block(segment))
            return self.take(segment, place=place)
        # The budget is too small even for this one passage. Its nearest labels matter most.
        for skipped in range(1, max(len(self._segments.scopes(segment)), 1) + 1):
            if any(self._add(self._with_labels(form, skipped)) for form in forms[-2:]):
                return True
        return False

    def _forms(self, segment: int, place: int) -> Iterator[Iterable[int]]:
        """The ways to quote `segment` that make sense, fullest first."""
        segments, block = self._segments, self._segments.block(segment)
        siblings, frame = segments.siblings(segment), segments.frame(segment)
        lead = [siblings[0] - 1] if segments.leads_in(siblings[0] - 1) else []
        small, is_leader = self._max_chars // 3, place < _LEADERS
        if place < _WITH_PARAGRAPH and (entry := segments.short_entry(segment, small)):
            yield range(entry.own.stop, entry.stop)
        if not frame:
            listed = self._with_list(segment) if is_leader else None
            if listed and self._size(listed) <= (small if place < _WITH_PARAGRAPH else small // 2):
                yield listed
            if segments.leads_in(segment):
                sequel = segments.siblings(segment + 1)
                if self._size(sequel) <= small:
                    yield [segment, *sequel]
                if not is_leader and segments.frame(segment + 1):
                    return  # "Run this:" with nothing after it
            # The next sentence often qualifies this one, so the best matches come with their paragraph.
            if self._size(siblings) <= (small if not place else small // 3 if place < _WITH_PARAGRAPH else 0):
                yield [*lead, *siblings]
            if is_leader and len(siblings) > LONG_RUN and not self._has(segment):
                yield self._record(segment, small if place else 2 * small)
            if lead and segments.size(lead[0]) <= small // 2:
                yield [*lead, segment]
            yield [segment]
        elif not self._has(segment):
            if not place and block.kind == "code" and self._size(siblings) <= small:
                yield [*lead, *siblings, *self._sequel(siblings.stop, small)]
            # A row makes sense alone, so a long table waits until the other matches have their room.
            most = small if is_leader or self._count(siblings) > 1 else small // 2  # more than its header
            if block.kind == "code":
                most = self._max_chars if is_leader else small
            if self._size(siblings) <= most:
                yield [*lead, *siblings]
                if is_leader:
                    yield siblings
            if block.kind == "table":
                if segments.carries_on(segment):
                    yield [*frame, *self._row_above(segment), segment]
                elif segment + 1 in siblings and segments.carries_on(segment + 1):
                    yield [*frame, segment, segment + 1]
                yield [*frame, segment]
            elif self._size(siblings) > small:  # a few lines of a short program are no use
                nearby = range(segment - _NEARBY_LINES, segment + _NEARBY_LINES + 1)
                yield [*frame, *(line for line in nearby if line in siblings)]

    def _with_list(self, segment: int) -> range | None:
        """A paragraph and the list that it announces, if `segment` is in either. A part would pass for all of it."""
        segments = self._segments
        last = segments.siblings(segment)[-1]
        lead_ins = (scope.own[-1] for scope in reversed(segments.scopes(segment)) if scope.label.kind == "lead-in")
        for lead in (last, *lead_ins, segments.siblings(segment)[0] - 1):
            is_announced = segments.leads_in(lead) and segments.quote(lead).rstrip("*").endswith((":", "："))
            if is_announced and ITEM.match(segments.text, segments.starts[lead + 1]):
                scope = segments.opens(lead)
                stop = scope.stop if scope else segments.siblings(lead + 1).stop
                if segment < stop:
                    return range(segments.siblings(lead).start if lead == last else lead, stop)
        return None

    def _sequel(self, start: int, room: int) -> range:
        """The whole blocks from `start` that fit in `room`. What to do about an error comes after its message."""
        segments, stop = self._segments, start
        while stop < len(segments) and not segments.is_entry(stop) and segments.scopes(stop) == segments.scopes(start):
            end = segments.siblings(stop).stop
            if self._size(range(start, end)) > room:
                break
            stop = end
        return range(start, stop)

    def _row_above(self, row: int) -> list[int]:
        """The nearest row that has the first cell which `row` leaves empty, and the row that it may explain."""
        rows = range(max(self._segments.siblings(row).start + 1, row - LONG_RUN), row)
        return [*[above for above in rows if not self._segments.carries_on(above)][-1:], *rows[-1:]]

    def _group_rows(self, segment: int) -> list[int]:
        if not self._segments.is_row(segment) or self._wide_table(segment):
            return []
        table = self._segments.siblings(segment)
        if table not in self._groups:
            self._groups[table] = RowGroups(self._segments, table)
        return self._groups[table].above(segment)

    def _record(self, segment: int, room: int) -> range:
        """`segment` and the lines around it that fit in `room`. In JSON or a log, the answer tends to come after."""
        siblings = self._segments.siblings(segment)
        for after in range(_RECORD_LINES, 0, -1):
            run = range(max(segment - after // 2, siblings.start), min(segment + after + 1, siblings.stop))
            if self._size(run) <= min(room, _RECORD_CHARS):
                return run
        return range(segment, segment + 1)

    def _wide_table(self, segment: int) -> WideTable | None:
        """The table of `segment`, if its header takes too much room, or its rows are too long to be quoted whole."""
        segments, block = self._segments, self._segments.block(segment)
        number = segments.block_of[segment]
        if block.kind == "table" and number not in self._wide:
            header, rows = segments.text[block.start : block.body], segments.siblings(segment)[1:]
            has_many = max(map(header.partition("\n")[0].count, ",\t;|" if segments.structure.is_source else "|"))
            is_cut = has_many > _MANY_COLUMNS and not all(map(segments.starts_line, rows))
            is_wide = rows and header and (is_cut or len(header) > self._max_chars // 2)
            self._wide[number] = WideTable(segments.structure, block) if is_wide else None
        return self._wide.get(number)

    def _quotable(self, group: Iterable[int]) -> Iterator[int]:
        """A wide table has no header, and each of its rows is quoted narrowed, in place of its first segment."""
        segments = self._segments
        for segment in group:
            if not (table := self._wide_table(segment)):
                yield segment
            elif segments.is_row(segment):
                start = table.row_start(segments.starts[segment])
                row = bisect_left(segments.starts, start)
                if row not in self._narrowed:
                    room = max(self._max_chars // (4 if self._chosen else 2), min(300, self._max_chars * 3 // 4))
                    self._narrowed[row] = table.narrowed(start, self._question, room)
                yield row

    def _quote(self, segment: int) -> str:
        return self._narrowed.get(segment) or self._segments.quote(segment)

    def narrowed_rows(self) -> list[int]:
        """Where the rows start that are quoted narrowed, the best match first."""
        return [self._segments.starts[row] for row in self._narrowed if self._has(row)]

    def _has(self, segment: int) -> bool:
        place = bisect_left(self._chosen, segment)
        return self._chosen[place : place + 1] == [segment]

    def _count(self, run: range) -> int:
        return bisect_left(self._chosen, run.stop) - bisect_left(self._chosen, run.start)

    def _size(self, run: range) -> int:
        return self._segments.ends[run[-1]] - self._segments.starts[run[0]]

    def complete_paragraphs(self, ranked: list[int]) -> None:
        """Spend what is left on the rest of the best passages' paragraphs, which read better whole."""
        for siblings in dict.fromkeys(self._segments.siblings(segment) for segment in ranked if self._has(segment)):
            if self._segments.block(siblings[0]).kind != "table":
                self.take_whole(siblings)
                self.take_whole(self._with_list(siblings[0]) or siblings)
            elif ranked[0] in siblings or self._size(siblings) <= self._max_chars // 3:
                self._add(self._with_labels(siblings))

    def take_whole(self, run: range) -> None:
        if self._size(run) <= self._max_chars // 2:
            self._add(self._with_labels(run))

    def _with_labels(self, form: Iterable[int], skipped: int = 0) -> list[int]:
        """`form` with all that gives it its meaning, or with only its labels, less the `skipped` outermost."""
        segments, form = self._segments, list(form)
        if not skipped:
            starts = [one for before, one in pairwise([-2, *form]) if one != before + 1]
            ends = [one for one, after in pairwise([*form, -2]) if after != one + 1]
            form += [one for start in starts for one in qualifiers.subject(segments, start)]
            form += [row for start in starts for row in self._group_rows(start)]
            for edge in dict.fromkeys(starts + ends):
                form += [*segments.setting(edge), *qualifiers.with_signature(segments, edge)]
        scopes = dict.fromkeys(scope for segment in form for scope in segments.scopes(segment)[skipped:])
        label = self._shown if skipped else self._with_notices
        return [*(segment for scope in scopes for segment in label(scope)), *form]

    def _with_notices(self, scope: Scope) -> list[int]:
        if scope not in self._labels:
            notices = qualifiers.notices(self._segments, scope)
            short = [one for one in notices if self._size(one) <= self._max_chars // 10]
            self._labels[scope] = [*self._shown(scope), *(segment for one in short for segment in one)]
        return self._labels[scope]

    def _shown(self, scope: Scope) -> list[int]:
        """A label's text, or the telling part of a long one."""
        is_lead_in = scope.label.kind == "lead-in"
        if self._size(scope.own) <= self._max_chars // (12 if is_lead_in else 5):
            kept = list(scope.own)
        elif is_lead_in and self._segments.quote(scope.own[-1]).rstrip("*").endswith((":", "：")):
            kept = [scope.own[-1]]
        else:
            kept = list(scope.own[: 1 + bool(self._segments.frame(scope.own[0]))])
        return [*self._segments.frame(kept[0]), *kept]

    def _add(self, group: Iterable[int]) -> bool:
        """Add all of `group` if it fits, else none of it."""
        chosen, length = self._chosen, self.length
        added: list[int] = []
        for segment in self._quotable(group):
            place = bisect_left(chosen, segment)
            before = chosen[place - 1] if place else None
            after = chosen[place] if place < len(chosen) else None
            if after != segment:
                joints = len(self._joint(before, segment)) + len(self._joint(segment, after))
                length += len(self._quote(segment)) + joints - len(self._joint(before, after))
                insort(chosen, segment)
                added.append(segment)
            if length > self.room + _GAPS_REFUND:
                break
        if length <= self.room:
            self.length = length
            return True
        for segment in added:
            del chosen[bisect_left(chosen, segment)]
        return False

    def _joint(self, before: int | None, after: int | None) -> str:
        """What stands between two chosen segments. None is the excerpt's start or end."""
        segments = self._segments
        if before is None:
            return f"{GAP} " if after is not None and not segments.starts_line(after) else ""
        if after is None:
            return f" {GAP}" if before != segments.siblings(before)[-1] and not segments.frame(before) else ""
        if after == before + 1 and before not in self._narrowed:
            return segments.text[segments.ends[before] : segments.starts[after]]
        if after == before + 1:
            return "\n" if after in self._narrowed else "\n\n"
        margin = margin_at(segments.text, segments.starts[after])
        if reminder := self._reminder(before, after):
            return f"\n\n{reminder}\n\n{margin}"
        if segments.block_of[before] != segments.block_of[after]:
            return f"\n\n{GAP}\n\n{margin}"
        if segments.starts_line(after) or segments.frame(after):
            return f"\n{GAP}\n"
        is_same_line = segments.text.find("\n", segments.ends[before], segments.starts[after]) < 0
        return f" {GAP} " if is_same_line else f"\n{margin}{GAP} "

    def _reminder(self, before: int, after: int) -> str:
        """Where a label's reach ends within a gap, what follows must not seem to stand under it."""
        segments = self._segments
        left = [scope for scope in (*segments.scopes(before), segments.opens(before)) if scope and scope.stop <= after]
        opened = segments.opens(after)
        is_peer = opened and opened.label.kind == "title" and all(scope.label.kind not in ENTRIES for scope in left)
        if is_peer or segments.is_entry(after):
            return ""
        # The end of a list, a listing or a table shows by itself.
        if not any(scope.label.kind in (*ENTRIES, "title") for scope in left):
            return ""
        for scope in reversed(segments.scopes(after)):
            if segments.frame(scope.own[0]):
                break
            if scope.label.kind in (*ENTRIES, "title") and scope.own[0] <= before:
                return f"{GAP}\n\n{unlinked(ANCHOR.sub('', segments.quote(scope.own[0])))} (continued)"
        return _ENDED

    def __str__(self) -> str:
        before = [None, *self._chosen]
        quotes = (
            self._joint(before[place], segment) + self._quote(segment) for place, segment in enumerate(self._chosen)
        )
        return "".join(quotes) + self._joint(before[-1], None)
