"""The reply to some wordings: their passages, what was not found, and a map of the matches that are not shown."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from echolocate.core.document import Document, Heading
from echolocate.excerpt.labels import Labels
from echolocate.excerpt.metadata import blocks_of, doubts_of, images_of, links_in
from echolocate.excerpt.parts import part
from echolocate.excerpt.question.chunks import CHUNK_CHARS, Chunks
from echolocate.excerpt.question.notes import about_the_passages, with_counts
from echolocate.excerpt.question.picking import SMALL_ROOM, Picker
from echolocate.excerpt.question.ranking import Ranker
from echolocate.excerpt.question.sources import sources_of
from echolocate.excerpt.quoting import Counts, quote
from echolocate.excerpt.segments import Segments, Source
from echolocate.excerpt.view import NO_MORE, REPLY_CHARS, ExcerptRequest, View, fitted
from echolocate.text.clean import cut

MAP_ENTRIES = 4
_SENTENCE_CHARS = 60
_MAP_NAME = 60
_LEAST_FOR_COUNTS = 800  # characters; in less, they would take the room of the answer
_NEAR_ITS_TITLE = 6000  # characters within which a match is reached by reading from its heading


def answer(document: Document, request: ExcerptRequest, further: Sequence[Document]) -> View:
    """A page that fits comes whole, and the matches from its comments, menus and `further` pages follow it."""
    sources = sources_of(document)
    sources += [source for page in further for source in sources_of(page, f"From <{page.url}>:")]
    found = Passages(sources, request)
    whole = part(document, request._replace(offset=0)) if request.fits(document.content) else None
    if whole:
        matches = found.view(0)
        whole = replace(whole, pages=matches.pages, places=matches.places, blocks=matches.blocks or whole.blocks)
        found.opening, found.seen = f"{whole.content}\n\n", set(found.segments.containers[0].span)
    view = found.view(request.more)
    if whole and not request.more:
        content = f"{whole.content}\n\n{view.content}" if view.content else whole.content
        view = replace(whole, content=content, notes=(*whole.notes, *view.notes), next_more=view.next_more)
    elif not view.content:
        view = replace(view, notes=(NO_MORE,)) if request.more else part(document, request)
    return with_counts(view, found.rankings, document)


class Passages:
    """The replies to one request, one after another. `weights` are those of `Ranker.rank`, for each wording."""

    picker: Picker
    """That of the last reply."""

    def __init__(
        self, sources: Sequence[Source], request: ExcerptRequest, weights: Sequence[Mapping[str, float]] = ()
    ) -> None:
        self._request, self._chars = request, request.max_chars or REPLY_CHARS
        self.segments = Segments(sources)
        self.chunks = Chunks(self.segments, min(CHUNK_CHARS, _SENTENCE_CHARS + max(0, self._chars - SMALL_ROOM) // 4))
        self._labels, ranker = Labels(self.segments), Ranker(self.chunks)
        self.rankings = [ranker.rank(one, weights[at] if weights else {}) for at, one in enumerate(request.wordings)]
        self.seen: set[int] = set()
        """The segments that have been shown."""
        self.opening = ""
        """The next reply comes after this text, and has only the room that it leaves."""

    def next_text(self) -> str:
        def text_in(room: int) -> str:
            picker = self.picker = Picker(self.chunks, self._labels, self.rankings, room, self.seen)
            picker.pick()
            is_counted = self._chars >= _LEAST_FOR_COUNTS
            counts = Counts(picker.matching_rows, picker.wanted.keys() - self.seen) if is_counted else None
            return quote(self.segments, picker.chosen, picker.rewritten, counts)

        chars, most_bytes = max(1, self._chars - len(self.opening)), self._request.most_bytes
        text = fitted(text_in, chars, most_bytes and max(1, most_bytes - len(self.opening.encode(errors="replace"))))
        self.seen, self.opening = self.seen | self.picker.chosen, ""
        return text[:chars]

    def view(self, replies_before: int) -> View:
        """Its content is empty if nothing matches, or nothing more."""
        for _ in range(replies_before):
            self.next_text()
        beside = self.seen if self.opening else ()
        text, picker, segments = self.next_text(), self.picker, self.segments
        total = len(segments.sources[0].document.content)
        near_best = (sorted({*self._labels.of(one), *range(one, one + 8)} & picker.chosen) for one in picker.best[:2])
        unshown = [one for one in picker.wanted if one not in self.seen]
        markers = map(segments.page_of, picker.best)
        return View(
            text,
            total,
            links_in(segments, (range(segments.starts[one], segments.ends[one]) for one in sorted(picker.chosen))),
            next_more=self._request.more + 1 if unshown else None,
            outline=self._map(unshown),
            focused=True,
            notes=(*about_the_passages(segments, picker, beside), *doubts_of(segments, picker.chosen)),
            blocks=blocks_of(segments, dict.fromkeys(one for near in near_best for one in near)),
            pages=tuple(dict.fromkeys(segments.leaves[one].page for one in markers if one is not None)),
            places=tuple(segments.offset(one) for one in picker.best if segments.starts[one] < total),
            images=images_of(segments, picker.chosen),
        )

    def _map(self, unshown: list[int]) -> tuple[Heading, ...]:
        """The best sections that match and are not shown. Only the first source has offsets that lead anywhere."""
        entries: dict[str, Heading] = {}
        for _, (first, *_) in groupby(unshown, self.chunks.of):
            if len(entries) < MAP_ENTRIES and self.segments.scopes[first].source is self.segments.sources[0]:
                entry = self.entry(first)
                entries.setdefault(entry.text, entry)
        return tuple({entry.offset: entry for entry in entries.values()}.values())

    def entry(self, segment: int) -> Heading:
        """How the map names the place of a segment."""
        segments = self.segments
        start, words = segments.starts[segment], " ".join(segments.quote(segment).strip("#|*>` ").split())
        if (page := segments.page_of(segment)) is not None:
            number = segments.leaves[page].page
            name = f"Page {number}: {words}" if words and segment != page else f"Page {number}"
            return Heading(1, cut(name, _MAP_NAME), segments.offset(page), f"page={number}")
        titles = [one for one in segments.scopes[segment].chain() if one.is_titled and one.node.kind != "box"]
        titles = [one for one in titles if not segments.name(one).endswith((":", "："))] or titles
        if not titles:
            return Heading(1, cut(words, _MAP_NAME // 2), start)
        # "Bug fixes" needs its release. A title over most of the page says nothing.
        above = [one for one in titles[1:] if 2 * len(one.span) < len(segments)][-1:]
        name = " › ".join([*(cut(segments.name(one), _MAP_NAME // 2) for one in above), segments.name(titles[0])])
        first = titles[0].first
        if first not in self.seen and start - segments.starts[first] < _NEAR_ITS_TITLE:
            start = segments.starts[first]
        return Heading(min(len(titles), 6), cut(name, _MAP_NAME), start, next(iter(segments.leaves[first].anchors), ""))
