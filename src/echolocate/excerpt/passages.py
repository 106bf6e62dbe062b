"""The reply to some wordings: their passages, what was not found, and a map of the matches that are not shown."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest

from echolocate.core.document import Heading
from echolocate.excerpt import findings
from echolocate.excerpt.context import Context
from echolocate.excerpt.picking import SMALL_ROOM, Picker
from echolocate.excerpt.quoting import Counts, quote
from echolocate.excerpt.ranking import Ranker
from echolocate.excerpt.segments import Segments, Source
from echolocate.excerpt.shown import blocks_of, doubts_of, images_of, links_in
from echolocate.excerpt.units import UNIT_CHARS, Units
from echolocate.excerpt.view import REPLY_CHARS, ExcerptRequest, View, fitted
from echolocate.text.clean import cut

MAP_ENTRIES = 4
_SENTENCE_CHARS = 60
_MAP_SCORE = 0.4  # of the best match's
_MAP_NAME = 50
_LEAST_FOR_COUNTS = 800  # characters; in less, they would take the room of the answer
_NEAR_ITS_TITLE = 6000  # characters within which a match is reached by reading from its heading


class Passages:
    """The replies to one request, one after another. `weights` are those of `Ranker.rank`, for each wording."""

    def __init__(
        self, sources: Sequence[Source], request: ExcerptRequest, weights: Sequence[Mapping[str, float]] = ()
    ) -> None:
        self._request, self._sources = request, sources
        self._chars = request.max_chars or REPLY_CHARS
        self.segments = Segments(sources)
        self.units = Units(self.segments, min(UNIT_CHARS, _SENTENCE_CHARS + max(0, self._chars - SMALL_ROOM) // 4))
        ranker = Ranker(self.units)
        self.rankings = [ranker.rank(one, weights[at] if weights else {}) for at, one in enumerate(request.wordings)]
        self.seen: set[int] = set()
        """The segments that have been shown."""
        self._context = Context(self.segments)
        self.best: list[int] = []
        """A segment of each match in the last reply, best first."""
        self.row_weights: dict[str, float] = {}
        self._opening = ""

    def begin_with(self, text: str, shown: range) -> None:
        """The first reply opens with this text, and has only what room it leaves."""
        self._opening = f"{text}\n\n"
        self.seen = set(shown)

    def next_reply(self) -> tuple[str, Picker]:
        pickers: list[Picker] = []

        def text_in(room: int) -> str:
            pickers.append(picker := Picker(self.units, self._context, self.rankings, room, self.seen))
            picker.pick()
            with_counts = self._chars >= _LEAST_FOR_COUNTS
            counts = Counts(picker.matching_rows, picker.wanted - self.seen) if with_counts else None
            return quote(self.segments, picker.chosen, picker.rewritten, counts)

        chars, most_bytes = max(1, self._chars - len(self._opening)), self._request.most_bytes
        text = fitted(text_in, chars, most_bytes and max(1, most_bytes - len(self._opening.encode(errors="replace"))))
        self.best, self.row_weights = pickers[-1].best, pickers[-1].row_weights
        self.seen, self._opening = self.seen | pickers[-1].chosen, ""
        return text[:chars], pickers[-1]

    def view(self, replies_before: int) -> View:
        """Its content is empty if nothing matches, or nothing more."""
        for _ in range(replies_before):
            self.next_reply()
        beside = self.seen if self._opening else ()
        text, picker = self.next_reply()
        segments, page = self.segments, self._sources[0].document
        best = [one for segment in picker.best[:2] for one in self._around(segment, picker.chosen)]
        markers = (segments.page_of(segment) for segment in picker.best)
        notes = [*findings.about_the_passages(segments, picker, beside), *doubts_of(segments, picker.chosen)]
        return View(
            text,
            len(page.content),
            links_in(segments, (range(segments.starts[one], segments.ends[one]) for one in sorted(picker.chosen))),
            next_more=self._request.more + 1 if picker.wanted - self.seen else None,
            outline=self._map(picker.wanted - self.seen),
            focused=True,
            notes=tuple(notes),
            blocks=blocks_of(segments, dict.fromkeys(best)),
            pages=tuple(dict.fromkeys(segments.leaves[one].page for one in markers if one is not None)),
            places=tuple(segments.starts[one] for one in picker.best if segments.starts[one] < len(page.content)),
            images=images_of(segments, picker.chosen),
        )

    def _around(self, segment: int, chosen: Collection[int]) -> list[int]:
        """A match, its labels, and the little that is shown next to it."""
        near = {*self._context.labels(segment), *range(segment, segment + 8)}
        return sorted(near.intersection(chosen))

    def _map(self, wanted: set[int]) -> tuple[Heading, ...]:
        """The best sections that match and are not shown. Only the first source has offsets that lead anywhere."""
        segments, gains = self.segments, {self.units.of(segment): 1.0 for segment in sorted(wanted)[:200]}
        for ranking in self.rankings:
            own = (pair for pair in ranking.scores.items() if ranking.cover.get(pair[0]))  # not only beside a match
            best = nlargest(50, own, key=lambda pair: pair[1])
            gains |= {
                unit: gains.get(unit, 0) + score / best[0][1]
                for unit, score in best
                if score >= _MAP_SCORE * best[0][1]
            }
        entries: dict[str, Heading] = {}
        for unit in sorted(gains, key=lambda unit: -gains[unit]):
            first = next((one for one in self.units[unit] if one not in self.seen), None)
            if first is not None and segments.scopes[first].source is self._sources[0]:
                entry = self.entry(first)
                if all(entry.offset != other.offset for other in entries.values()):
                    entries.setdefault(entry.text, entry)
            if len(entries) == MAP_ENTRIES:
                break
        return tuple(entries.values())

    def entry(self, segment: int) -> Heading:
        """How the map names the place of a segment."""
        segments = self.segments
        titles = [one for one in segments.scopes[segment].chain() if one.title is one and one.node.kind != "box"]
        titles = [one for one in titles if not segments.name(one).endswith((":", "："))] or titles
        start, page = segments.starts[segment], segments.page_of(segment)
        names = [
            segments.name(one) for one in titles[:2] if one is titles[0] or 2 * (one.stop - one.first) < len(segments)
        ]
        # A short name, such as "Bug fixes", needs the one above it.
        name = " › ".join(reversed(names)) if len(names) > 1 and len("".join(names)) < _MAP_NAME else "".join(names[:1])
        if page is not None:
            number = segments.leaves[page].page
            name = " ".join(segments.quote(segment).strip("#|*> ").split()) if segment != page else name
            return Heading(
                1, cut(f"Page {number}: {name}".strip(": "), _MAP_NAME), segments.starts[page], f"page={number}"
            )
        if not titles:
            return Heading(1, cut(" ".join(segments.quote(segment).split()), _MAP_NAME // 2), start)
        is_near = titles[0].first not in self.seen and start - segments.starts[titles[0].first] < _NEAR_ITS_TITLE
        anchor = next(iter(segments.leaves[titles[0].first].anchors), "")
        return Heading(
            min(len(titles), 6), cut(name, _MAP_NAME), segments.starts[titles[0].first] if is_near else start, anchor
        )
