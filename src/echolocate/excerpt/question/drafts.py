"""A question on a long file, in two steps: its plain text chooses a few pages, and those pages give the passages."""

from __future__ import annotations

from collections.abc import Collection
from itertools import chain, zip_longest
from typing import NamedTuple

from echolocate.core.document import Document, Heading
from echolocate.excerpt.question.notes import with_counts
from echolocate.excerpt.question.passages import Passages
from echolocate.excerpt.question.ranking import Ranking
from echolocate.excerpt.segments import Source
from echolocate.excerpt.view import ExcerptRequest, View

Place = tuple[int, int]
"""A page's number, and a segment's place on that page. It holds whichever other pages are finished with that one."""


class LikelyPages(NamedTuple):
    pages: dict[int, Heading]
    """Those with a good match, by number, best first, each as the map names it."""
    weights: list[dict[str, float]]
    counts: View
    """With no text, and only what `with_counts` says of the whole file."""
    lines: dict[str, dict[int, float]]
    """For each wording and page, the weight of the best line."""

    def with_rows(self, row_weights: dict[str, float]) -> set[int]:
        """The pages with a line that matches as well as the rows that were found."""
        return {
            page
            for wording, least in row_weights.items()
            for page, weight in self.lines[wording].items()
            if weight >= least - 1e-6
        }


def likely_pages(draft: Document, request: ExcerptRequest) -> LikelyPages:
    found = Passages([Source(draft)], request)
    segments, chunks = found.segments, found.chunks

    def page_of(segment: int) -> int:
        return segments.leaves[segments.page_of(segment) or 0].page

    def first_on_each_page(ranking: Ranking) -> list[int]:
        matches = [max(chunks[chunk], key=ranking.hit) for chunk in ranking.matches()]
        firsts = {page_of(one): one for one in reversed(matches)}
        return [one for one in matches if firsts[page_of(one)] == one]

    pages: dict[int, Heading] = {}
    for segment in chain(*zip_longest(*map(first_on_each_page, found.rankings))):  # the wordings take turns
        if segment is not None and page_of(segment) not in pages:
            pages[page_of(segment)] = found.entry(segment)
    lines = {one.wording: {page_of(at): one.hit(at) for at in sorted(one.hits, key=one.hit)} for one in found.rankings}
    weights = [ranking.weights for ranking in found.rankings]
    return LikelyPages(pages, weights, with_counts(View("", 0), found.rankings, draft), lines)


class Reply(NamedTuple):
    view: View
    seen: set[Place]
    """All that has then been shown."""
    row_weights: dict[str, float]
    missing_pages: set[int]
    """Those on which what goes with a best match may run on."""


def passages_of_pages(
    pages: Source, request: ExcerptRequest, weights: list[dict[str, float]], seen: Collection[Place]
) -> Reply:
    """The next reply from these finished pages."""
    found = Passages([pages], request, weights)
    segments = found.segments
    markers = [segments.page_of(one) or 0 for one in range(len(segments))]
    places = [(segments.leaves[marker].page, one - marker) for one, marker in enumerate(markers)]
    found.seen = {one for one, place in enumerate(places) if place in seen}
    view = found.view(0)
    return Reply(view, {places[one] for one in found.seen}, found.picker.row_weights, found.picker.missing_pages)
