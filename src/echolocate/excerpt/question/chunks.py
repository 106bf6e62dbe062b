"""What is ranked: runs of whole blocks under one label. A long table or paragraph is cut into several."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from echolocate.excerpt.segments import Scope, Segments, Source

CHUNK_CHARS = 900
TABLE_CHUNKS = 3  # a table of this many times a chunk's size is still one chunk


class Chunks:
    """A chunk is known by its index, and is a range of segments."""

    def __init__(self, segments: Segments, chunk_chars: int = CHUNK_CHARS) -> None:
        self.segments = segments
        self.firsts = list(self._cut(chunk_chars))
        self._stops = [*self.firsts[1:], len(segments)]

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, chunk: int) -> range:
        return range(self.firsts[chunk], self._stops[chunk])

    def of(self, segment: int) -> int:
        return bisect_right(self.firsts, segment) - 1

    def within(self, first: int, stop: int) -> range:
        """The chunks that have any of these segments."""
        return range(self.of(first), self.of(stop - 1) + 1)

    def size(self, chunk: int) -> int:
        return self.segments.size(self.firsts[chunk], self._stops[chunk])

    def source(self, chunk: int) -> Source:
        return self.segments.scopes[self.firsts[chunk]].source

    def _cut(self, most: int) -> Iterator[int]:
        """The first segment of each chunk."""
        segments, scopes = self.segments, self.segments.scopes
        first = at = 0
        yield from [0] if len(segments) else []
        while at < len(segments):
            stop = self._block_end(at, most)
            scope, before = scopes[at], scopes[at - 1]
            # A label is no chunk alone, unless nothing stands under it.
            is_under_label = before.title and at <= before.title.body < before.title.stop and before.title.parent
            if at > first and not is_under_label and not (before.parent and at == before.body < before.stop):
                is_full = segments.size(first, stop) > most
                is_led = any(one.first == at and one.lead and one.stop == stop for one in scope.chain())
                if not scope.is_beside(before) or segments.leaves[at].kind == "page" or (is_full and not is_led):
                    yield (first := at)
            at = stop

    def _block_end(self, first: int, most: int) -> int:
        """The end of the largest block that starts at this segment and is small enough to stay whole."""
        segments, stop = self.segments, first + 1
        leaf = segments.leaves[first]
        if leaf.end - leaf.start <= most:
            while stop < len(segments) and segments.leaves[stop] is leaf:
                stop += 1
        scope: Scope | None = segments.scopes[first]
        while scope and scope.first == first and not scope.is_titled and scope.parent:
            if segments.size(first, scope.stop) <= most * (TABLE_CHUNKS if scope.node.kind == "table" else 1):
                stop = scope.stop
            scope = scope.parent
        return stop
