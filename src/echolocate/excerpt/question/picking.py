"""Which segments a reply shows: each wording's best match, then whole what holds it, then other good matches."""

from __future__ import annotations

from collections.abc import Sequence

from echolocate.excerpt.labels import Labels
from echolocate.excerpt.page_breaks import missing_page, pieces_of
from echolocate.excerpt.question.chunks import CHUNK_CHARS, TABLE_CHUNKS, Chunks
from echolocate.excerpt.question.ranking import Ranking
from echolocate.excerpt.question.selection import Selection
from echolocate.excerpt.segments import Scope, Source

SMALL_ROOM = 2000
"""So few characters are better spent on many sentences that match than on the prose around one."""
_FOLLOWING_SHARE = 0.28  # of the room beyond that, for the prose after a match
FEW_ROWS = 5
_KEPT_SHARE = 0.33  # of the room, for the rivals of the best matches
_SPARED_SHARE = 0.5  # of the room, which weak matches do not use
_MOST_OF_WORDING = 0.7  # of the weight of its words
_LEAST_CUT = 100  # characters that are worth a piece of a match
_SHORT_REST = 250  # characters at the end of a section, which are not worth a count and a second call
_RIVALS = 3
_RIVALS_REST = 1200  # where the match is about as good as the best
_CAPTION_REACH = 4  # segments
_REPEATED_CHARS = 40  # a shorter text may well occur twice with two meanings


class Picker(Selection):
    def __init__(self, chunks: Chunks, labels: Labels, rankings: Sequence[Ranking], room: int, seen: set[int]):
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
        self.missing_pages: set[int] = set()
        """The pages of a file on which what goes with a best match may run on."""

    def pick(self) -> None:
        matches = {ranking: chunks for ranking in self._rankings if (chunks := self._new_matches(ranking))}
        for place, (ranking, chunks) in enumerate(matches.items()):
            self._take_match(ranking, chunks[0], self.left // (len(matches) - place), may_cut=True)
        kept = int(self.left * _KEPT_SHARE)
        for place, (ranking, chunks) in enumerate(matches.items()):
            sharing = len(matches) - place
            named = ranking.named.get(chunks[0])
            if not (named and self.take(named.span, self.left // sharing)):
                self._take_around(ranking, chunks[0], self.left - (self.left - kept) // sharing)
        rivals = {ranking: ranking.rivals(chunks) for ranking, chunks in matches.items()}
        self._take_others(rivals)
        for ranking, chunks in matches.items():  # with what is left
            self._take_around(ranking, chunks[0], 0)
        self._take_releases()
        for ranking, chunks in rivals.items():
            for named in filter(None, map(ranking.named.get, chunks[:2])):
                self._take_wanted(named.span, self.left)
        self.missing_pages.update(filter(None, (missing_page(self._segments, one) for one in self.chosen)))
        self._take_others(matches)
        for ranking, (best, *_) in matches.items():
            for chunk in ranking.with_rare_words():
                is_on_the_page = self._chunks.source(chunk) is self._chunks.source(best)
                if is_on_the_page and not self._seen.issuperset(self._core(ranking, chunk)):
                    self._take_match(ranking, chunk, self.left - int(self._room * _SPARED_SHARE), may_cut=False)
        for table in filter(None, map(self._segments.table_of, self.best)):
            if self.chosen.issuperset(table.span):
                self.take(self._across_pages(table)[1], self.left)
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
        return ranking.best_of(rows, range(table.first, table.body), rows) or members

    def _take_match(self, ranking: Ranking, chunk: int, most: int, *, may_cut: bool) -> None:
        segments, members, core = self._segments, self._chunks[chunk], self._core(ranking, chunk)
        text = segments.text[segments.starts[members[0]] : segments.ends[members[-1]]]
        source = self._chunks.source(chunk)
        if len(text) > _REPEATED_CHARS and self._sources.setdefault(text, source) is not source:
            return  # another page has the same
        self.wanted |= dict.fromkeys(core)
        best_first = sorted(core, key=ranking.hit, reverse=True)
        if best_first[0] in self.best:
            return
        if self.take(core, most) or (may_cut and self.take_in_order(best_first, most, at_least_one=True)):
            self.best.append(best_first[0])
            self._take_rest(ranking, chunk, core, best_first[0])

    def _take_rest(self, ranking: Ranking, chunk: int, core: Sequence[int], hit: int) -> None:
        """The end of a match's section, if that is short. One as good as the best does not stop just after its hit."""
        segments, scope, after = self._segments, self._segments.scopes[core[-1]], core[-1] + 1
        is_rival = chunk in ranking.order[:_RIVALS] and ranking.cover[chunk] >= ranking.cover[ranking.order[0]]
        if scope.title and segments.size(after, scope.title.stop) <= (_RIVALS_REST if is_rival else _SHORT_REST):
            self.take(range(after, scope.title.stop), self._following)
        elif is_rival and after < len(segments) and segments.size(hit, after) <= _SHORT_REST:
            stands_alone = any(one.node.kind in ("item", "table") for one in scope.chain())
            if self._following and not stands_alone and segments.scopes[after].is_beside(scope):
                stop = max(self._chunks[self._chunks.of(after)].stop, segments.block(after).stop)
                self._take_wanted(range(after, stop), self._following)

    def _take_others(self, matches: dict[Ranking, list[int]]) -> None:
        """Every wording's second best, then every wording's third best, and so on."""
        for rank in range(1, max(map(len, matches.values()), default=0)):
            for ranking, chunks in matches.items():
                for chunk in chunks[rank : rank + 1]:
                    self._take_match(ranking, chunk, self.left, may_cut=self.left > max(self._room // 3, _LEAST_CUT))

    def _take_around(self, ranking: Ranking, chunk: int, floor: int) -> None:
        """All that goes with a wording's best match, until only `floor` characters are left."""
        segments, members = self._segments, self._chunks[chunk]
        best, last = max(members, key=ranking.hit), self._core(ranking, chunk)[-1]
        if named := ranking.named.get(chunk):
            self.wanted |= dict.fromkeys(named.span)
            if self.take(named.span, self.left - floor):
                return
        if table := segments.table_of(last):
            self._take_rows(ranking, table, self.left - floor)
        elif table := self._table_above(best):
            self._take_wanted(table.span, self.left - floor)
        self._take_page_before(members.start, self.left - floor)
        if len(below := self._labels.below(best)) > 1:  # in plain text, that is its entry
            self._take_wanted(below, self.left - floor)
        # The largest that fits of the containers around it, up to its section.
        for scope in () if self._chunks.source(chunk).is_menus else segments.scopes[last].chain():
            span, most = scope.span, self.left - floor
            if scope.node.kind == "list":
                pieces, span = self._across_pages(scope)
                if self._is_one_item(ranking, pieces):
                    self.take(span, min(most, self._following))
                    break
            if not (scope.parent and self.take(span, most)):
                self._take_following(members, scope, span.stop, most)
                break
            if scope.is_titled and scope.node.kind != "box":
                break
        if named and named.first in members:
            self.take_in_order(named.span, self.left - floor)

    def _is_one_item(self, ranking: Ranking, pieces: list[Scope]) -> bool:
        """Whether a wording asks for one item of this list, and not for all that its lead and its labels announce."""
        span = range(pieces[0].first, pieces[-1].stop)
        matching = ranking.best_of(span, (*pieces[0].lead, *self._labels.of(span.start)), span)
        items = {one for segment in matching for one in self._segments.scopes[segment].chain() if one.parent in pieces}
        return len(items) == 1

    def _across_pages(self, scope: Scope) -> tuple[list[Scope], range]:
        """A list or a table on all of its pages, and its segments. It notes the pages that may have more."""
        pieces = pieces_of(self._segments, scope)
        span = range(pieces[0].first, pieces[-1].stop)
        if self._segments.size(span.start, span.stop) <= self._room:
            ends = missing_page(self._segments, span[0], -1), missing_page(self._segments, span[-1])
            self.missing_pages.update(filter(None, ends))
        return pieces, span

    def _take_page_before(self, first: int, most: int) -> None:
        """A page may begin in the middle of a sentence."""
        segments = self._segments
        if segments.leaves[first].kind == "page" and segments.quote(min(first + 1, len(segments) - 1))[0].islower():
            if page := missing_page(segments, first, -1):
                self.missing_pages.add(page)
            elif first:
                self.take(self._chunks[self._chunks.of(first - 1)], most)

    def _take_wanted(self, members: range, most: int) -> None:
        self.wanted |= dict.fromkeys(members)
        if not self.take(members, most):
            self.take_in_order(members, most)

    def _take_rows(self, ranking: Ranking, table: Scope, most: int) -> None:
        """The whole table, or else the rows that match. If those are what is sought, also those of tables like it."""
        segments, (pieces, span) = self._segments, self._across_pages(table)
        own = [row for one in pieces for row in range(one.body, one.stop)]
        labels = (*pieces[0].lead, *range(table.first, table.body))
        rows = ranking.best_of(own, labels, own) or own  # if only its header or its title matches, all of its rows do
        found = max(map(ranking.hit, rows), default=0) + max(map(ranking.hit, labels), default=0)
        is_sought = found >= _MOST_OF_WORDING * sum(map(ranking.weights.__getitem__, ranking.holders))
        if rows is not own and (is_sought or segments.size(span.start, span.stop) > self._room):
            tables = (one for one in segments.containers if one.node.kind == "table")
            alike = {*pieces, *(one for one in tables if segments.quote(one.first) == segments.quote(table.first))}
            rows = ranking.best_of(sorted(row for one in alike for row in range(one.body, one.stop)), labels, own)
            if len(rows) > FEW_ROWS // 2:
                self.row_weights[ranking.wording] = min(map(ranking.hit, rows))
        if (len(rows) <= FEW_ROWS or set(rows) <= set(own)) and self.take(span, most):
            return
        self.wanted |= dict.fromkeys(rows)
        self.matching_rows.update(rows)
        self.take_in_order(rows, most)

    def _take_following(self, members: range, scope: Scope, stop: int, most: int) -> None:
        """An answer usually comes after the words that find it. A list or a listing goes on for as long as it fits."""
        if scope.node.kind in ("list", "code"):
            self._take_wanted(range(max(scope.body, members.start - 1), stop), most)
        elif scope.node.kind not in ("table", "group") and not scope.source.document.is_source:  # records stand alone
            floor, segments = self.left - most, self._segments
            for chunk in map(self._chunks.__getitem__, self._chunks.within(members.stop - 1, scope.stop)[1:]):
                opened = segments.scopes[chunk.start]
                is_over = opened.first == chunk.start and opened.node.kind == "section"
                is_far = segments.size(members.stop, chunk.stop) > self._following
                if is_over or is_far or not self.take(chunk, self.left - floor):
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
