"""What the end of a file's page cuts. A list or a table is a container of its own on each page that it is on."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from echolocate.excerpt.segments import Scope, Segments

_MARGIN = 800  # characters of footnotes and running heads, or of the rest of an item


def pieces_of(segments: Segments, scope: Scope) -> list[Scope]:
    """A list or a table, on all of its pages."""
    before = list(_pieces(segments, scope, -1))
    return [*reversed(before), scope, *_pieces(segments, scope, 1)]


def missing_page(segments: Segments, segment: int, step: int = 1) -> int | None:
    """The page after it, or before it if `step` is -1, if its text may run on there and the segments lack that page."""
    marker, source = segments.page_of(segment), segments.scopes[segment].source
    if marker is None or (number := segments.leaves[marker].page + step) not in source.page_offsets:
        return None
    is_missing = all(segments.leaves[one].page != number for one in segments.pages)
    return number if is_missing and _edge(segments, segment, step) is not None else None


def _edge(segments: Segments, segment: int, step: int) -> int | None:
    """The last or the first segment of its page, if only a margin lies between them."""
    place = bisect_right(segments.pages, segment) - (step < 0)
    if place < 0 or not segments.pages:
        return None
    edge = (segments.pages[place] if place < len(segments.pages) else len(segments)) - (step > 0)
    is_near = segments.size(min(edge, segment) + 1, max(edge, segment) + (step > 0)) <= _MARGIN
    return edge if is_near and segments.scopes[edge].is_beside(segments.scopes[segment]) else None


def _pieces(segments: Segments, scope: Scope, step: int) -> Iterator[Scope]:
    while (edge := _edge(segments, scope.stop - 1 if step > 0 else scope.first, step)) is not None:
        page = segments.page_of(edge + step) if 0 <= edge + step < len(segments) else None
        if page is None or segments.leaves[page].page != segments.leaves[segments.page_of(edge) or 0].page + step:
            return
        place = bisect_left(segments.containers, edge + (step > 0), key=lambda one: one.first)
        beyond = segments.containers[place:] if step > 0 else reversed(segments.containers[:place])
        other = next((one for one in beyond if one.node.kind == scope.node.kind and one.parent is scope.parent), None)
        if not other or _edge(segments, other.first if step > 0 else other.stop - 1, -step) != edge + step:
            return
        if not _goes_on(segments, *(scope, other)[::step]):
            return
        yield (scope := other)


def _goes_on(segments: Segments, earlier: Scope, later: Scope) -> bool:
    if later.node.kind == "list":
        one, other = earlier.node.children[0].marker, later.node.children[0].marker
        return not (one or other) or bool(one and other and one != other)
    if later.body > later.first:
        return segments.quote(earlier.first) == segments.quote(later.first)
    return len(segments.leaves[earlier.first].cells) == len(segments.leaves[later.first].cells)
