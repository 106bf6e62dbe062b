"""Which segments a reply shows: each wording's best match, then whole what holds it, then other good matches."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from echolocate.excerpt.labels import Labels
from echolocate.excerpt.question.chunks import CHUNK_CHARS, TABLE_CHUNKS, Chunks
from echolocate.excerpt.question.ranking import Ranking
from echolocate.excerpt.question.selection import Selection
from echolocate.excerpt.segments import Scope, Source

SMALL_ROOM = 2000
"""So few characters are better spent on many sentences that match than on the prose around one."""
FEW_ROWS = 5
_FOLLOWING_SHARE = 0.28  # of the room beyond that, for the prose after a match
_NAMED = 0.4  # the aptness at which a wording asks for a container by its label
_LARGEST_NAMED = 40_000  # characters; a larger one is a chapter, in which the wording looks for something
_SAME_ROWS = 0.85  # of the best row's weight
_CAPTION_REACH = 4  # segments
_REPEATED_CHARS = 40  # a shorter text may well occur twice with two meanings


class Picker(Selection):
    def __init__(self, chunks: Chunks, labels: Labels, rankings: Sequence[Ranking], room: int, seen: Collection[int]):
        super().__init__(chunks.segments, labels, rankings, room, seen)
        self._chunks = chunks
        self._following = int(max(0, room - SMALL_ROOM) * _FOLLOWING_SHARE)
        self._sources: dict[str, Source] = {}  # by the text of each chunk that was taken
        self.matching_rows: set[int] = set()
        self.row_weights: dict[str, float] = {}
        """For each wording that several rows match, the least weight of such a row."""
        self.best: list[int] = []
        """A segment of each match that was taken, best first."""
        self.wanted: dict[int, None] = {}
        """The segments of good matches, and of what a wording names, best first, taken or not."""

    def pick(self) -> None:
        matches = {ranking: chunks for ranking in self._rankings if (chunks := self._new_matches(ranking))}
        for place, (ranking, chunks) in enumerate(matches.items()):
            self._take_match(ranking, chunks[0], self.left // (len(matches) - place), may_cut=True)
        for place, (ranking, chunks) in enumerate(matches.items()):
            self._take_around(ranking, chunks[0], self.left - self.left // (len(matches) - place))
        for ranking, chunks in matches.items():  # with what the others have left of their shares
            self._take_around(ranking, chunks[0], 0)
        self._take_releases()
        self._take_others(matches)
        scopes = self._segments.scopes
        for segment in self.best if not self._following else ():  # with the room that is left
            near = (one for one in (segment + 1, segment - 1, segment + 2) if 0 <= one < len(scopes))
            self.take_in_order((one for one in near if scopes[one].is_beside(scopes[segment])), self.left)

    def _new_matches(self, ranking: Ranking) -> list[int]:
        return ranking.matches(lambda chunk: any(one not in self._seen for one in self._core(ranking, chunk)))

    def _core(self, ranking: Ranking, chunk: int) -> Sequence[int]:
        """What matches in a chunk. That is all of it, unless it is a piece of a menu or of a long table."""
        members = self._chunks[chunk]
        if self._chunks.source(chunk).is_menus:
            hit = max(members, key=ranking.hit)
            return range(max(members.start, hit - 1), min(members.stop, hit + 3))
        table = self._segments.table_of(members[-1])
        if not table or self._segments.size(table.first, table.stop) <= TABLE_CHUNKS * CHUNK_CHARS:
            return members
        rows = range(max(members.start, table.body), members.stop)
        return _as_good(ranking, rows, rows) or members

    def _take_match(self, ranking: Ranking, chunk: int, most: int, *, may_cut: bool) -> None:
        segments, members, core = self._segments, self._chunks[chunk], self._core(ranking, chunk)
        text = segments.text[segments.starts[members[0]] : segments.ends[members[-1]]]
        source = self._chunks.source(chunk)
        if len(text) > _REPEATED_CHARS and self._sources.setdefault(text, source) is not source:
            return  # another page has the same
        self.wanted |= dict.fromkeys(core)
        best_first = sorted(core, key=ranking.hit, reverse=True)
        if self.take(core, most) or (may_cut and self.take_in_order(best_first, most, at_least_one=True)):
            self.best.append(best_first[0])
            if len(core) < FEW_ROWS and not source.is_menus:
                self.take(members, most // 2)

    def _take_others(self, matches: dict[Ranking, list[int]]) -> None:
        """Every wording's second best, then every wording's third best, and so on."""
        for rank in range(1, max(map(len, matches.values()), default=0)):
            for ranking, chunks in matches.items():
                for chunk in chunks[rank : rank + 1]:
                    self._take_match(ranking, chunk, self.left, may_cut=False)

    def _take_around(self, ranking: Ranking, chunk: int, floor: int) -> None:
        """All that goes with a wording's best match, until only `floor` characters are left."""
        segments, members = self._segments, self._chunks[chunk]
        best = max(members, key=ranking.hit)
        around = list(segments.scopes[members[-1]].chain())
        named = next((scope for scope in around if ranking.aptness.get(scope, 0.0) >= _NAMED), None)
        if named and segments.size(named.first, named.stop) <= _LARGEST_NAMED:
            self.wanted |= dict.fromkeys(named.span)
            if self.take(named.span, self.left - floor):
                return
        if table := segments.table_of(members[-1]):
            self._take_rows(ranking, table, self.left - floor)
        elif table := self._table_above(best):
            self._take_wanted(table.span, self.left - floor)
        if len(below := self._labels.below(best)) > 1:  # in plain text, that is its entry
            self._take_wanted(below, self.left - floor)
        # The largest that fits of the containers around it, up to its section.
        for scope in () if self._chunks.source(chunk).is_menus else around:
            if not (scope.parent and self.take(scope.span, self.left - floor)):
                self._take_following(members, scope, self.left - floor)
                break
            if scope.is_titled and scope.node.kind != "box":
                break

    def _take_wanted(self, members: range, most: int) -> None:
        self.wanted |= dict.fromkeys(members)
        if not self.take(members, most):
            self.take_in_order(members, most)

    def _take_rows(self, ranking: Ranking, table: Scope, most: int) -> None:
        """The whole table, or else the rows that match. A file repeats the header where a table goes on."""
        segments, own = self._segments, range(table.body, table.stop)
        header, tables = segments.quote(table.first), (one for one in segments.containers if one.node.kind == "table")
        every = [row for one in tables if segments.quote(one.first) == header for row in range(one.body, one.stop)]
        rows = _as_good(ranking, every, own) or own  # if only its header or its title matches, all of its rows do
        if (len(rows) <= FEW_ROWS or all(row in own for row in rows)) and self.take(table.span, most):
            return
        self.wanted |= dict.fromkeys(rows)
        self.matching_rows.update(rows)
        if len(rows) > FEW_ROWS // 2 and (weight := min(map(ranking.hit, rows))):
            self.row_weights[ranking.wording] = weight
        self.take_in_order(rows, most)

    def _take_following(self, members: range, scope: Scope, most: int) -> None:
        """An answer usually comes after the words that find it. A list or a listing goes on for as long as it fits."""
        if scope.node.kind in ("list", "code"):
            self._take_wanted(range(max(scope.body, members.start - 1), scope.stop), most)
        elif scope.node.kind not in ("table", "group") and not scope.source.document.is_source:  # records stand alone
            floor, scopes = self.left - min(most, self._following), self._segments.scopes
            for chunk in self._chunks.within(members.stop - 1, scope.stop)[1:]:
                first = self._chunks[chunk].start
                opens_section = scopes[first].first == first and scopes[first].node.kind == "section"
                if opens_section or not self.take(self._chunks[chunk], self.left - floor):
                    break

    def _take_releases(self) -> None:
        """Wordings that name several releases ask for those between them too."""
        asked = sorted({scope for ranking in self._rankings for scope in ranking.releases}, key=lambda one: one.first)
        for scope in asked:
            self.take(scope.span, self.left)
        if asked:
            self._take_wanted(range(asked[0].first, max(scope.stop for scope in asked)), self.left)

    def _table_above(self, segment: int) -> Scope | None:
        """A match may be the caption under a table."""
        tables = filter(None, map(self._segments.table_of, range(segment, max(segment - _CAPTION_REACH, -1), -1)))
        return next((table for table in tables if table.is_beside(self._segments.scopes[segment])), None)


def _as_good(ranking: Ranking, rows: Sequence[int], others: range) -> list[int]:
    """The rows that have about as much of the wording as the best of `others`, if that has any."""
    best = max(map(ranking.hit, others), default=0.0)
    return [row for row in rows if best and ranking.hit(row) >= _SAME_ROWS * best]
