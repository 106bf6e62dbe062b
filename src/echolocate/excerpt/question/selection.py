"""The segments of one reply, and the room that is left. A segment is never taken without what it needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from echolocate.excerpt.labels import Labels
from echolocate.excerpt.question.ranking import Ranking
from echolocate.excerpt.segments import Segments
from echolocate.excerpt.wide_tables import narrowed, wide_table

_GAP_CHARS = 24  # what a gap's mark takes, on average


class Selection:
    """`seen` are the segments that earlier replies have shown. They come again only as labels."""

    def __init__(
        self, segments: Segments, labels: Labels, rankings: Sequence[Ranking], room: int, seen: set[int]
    ) -> None:
        self._segments, self._labels, self._rankings = segments, labels, rankings
        self._room, self._seen = room, seen
        self.left = room
        self.chosen: set[int] = set()
        self.rewritten: dict[int, str] = {}
        """The text of those that are not shown as they stand."""

    def take_in_order(self, members: Iterable[int], most: int, *, at_least_one: bool = False) -> bool:
        """As many as fit, from the first. Whether any did."""
        floor, before = self.left - most, len(self.chosen)
        for segment in members:
            if not self.take([segment], self.left - floor):
                if at_least_one and len(self.chosen) == before:
                    self._take_cut(segment, self.left - floor)
                break
        return len(self.chosen) > before

    def take(self, members: Sequence[int], most: int) -> bool:
        """All of these with what they need, if that takes at most `most` characters."""
        segments, most = self._segments, min(most, self.left)
        if isinstance(members, range) and not self._seen and segments.size(members.start, members.stop) > self._room:
            return False
        own = [one for one in members if one not in self.chosen and one not in self._seen]
        if sum(segments.size(one, one + 1) for one in own) > most:
            return False
        new = set(own)
        # Within a run of segments, labels come by themselves. Only its ends can need something from outside it.
        edges = [one for one in own if one - 1 not in new or one + 1 not in new]
        notices = [other for one in edges for other in self._labels.notices(one)]
        new.update(notices, *map(self._labels.of, (*edges, *notices)))
        return self._add(new - self.chosen, most)

    def _add(self, new: set[int], most: int) -> bool:
        segments = self._segments
        sizes = (len(self.rewritten.get(one, "")) or segments.size(one, one + 1) for one in new)
        runs = sum(one - 1 not in new and one - 1 not in self.chosen for one in new) - (not self.chosen)
        cost = sum(sizes) + sum(len(segments.marks.get(one, "")) + 2 for one in new)
        cost += runs * min(_GAP_CHARS, max(5, self._room // 100))
        if cost > most:
            return False
        self.chosen |= new
        self.left -= cost
        return True

    def _take_cut(self, segment: int, most: int) -> None:
        """A best match that does not fit: with as many of its labels as do, and if need be only a piece of it."""
        segments = self._segments
        labels = self._labels.of(segment)
        if table := wide_table(segments, segment, most):
            labels = [one for one in labels if not table.first <= one < table.body]
            wordings = " ".join(ranking.wording for ranking in self._rankings)
            self.rewritten[segment] = narrowed(
                segments, table, segment, wordings, most * 3 // 4 if labels else most - 2
            )
        elif segments.size(segment, segment + 1) + 2 > most > 12:
            self.rewritten[segment] = self._piece(segment, most - 12)
        floor = self.left - most
        if self._add({segment}, most):
            for label in labels:
                self._add({label} - self.chosen, self.left - floor)

    def _piece(self, segment: int, size: int) -> str:
        text, start = self._segments.quote(segment), self._segments.starts[segment]
        places = [
            place - start for ranking in self._rankings for place in ranking.places if 0 <= place - start < len(text)
        ]
        first = max(0, min(min(places, default=0) - size // 3, len(text) - size))
        return ("[…] " if first else "") + text[first : first + size] + (" […]" if first + size < len(text) else "")
