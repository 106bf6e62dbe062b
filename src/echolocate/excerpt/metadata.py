"""What a reply carries beside its text: its links, images and doubts, and its first blocks as data."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from echolocate.core.block import Block
from echolocate.core.document import Link
from echolocate.core.tree import LINE_BREAK, Node
from echolocate.document.inline import plain
from echolocate.excerpt.segments import Segments
from echolocate.text import markdown
from echolocate.text.clean import cut
from echolocate.text.sentences import last_break

_MOST_LINKS = 20
_MOST_BLOCKS, _MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 12, 12, 12, 600


def links_in(segments: Segments, shown: Iterable[range]) -> tuple[Link, ...]:
    """The first links at these offsets."""
    return tuple(islice(_links(segments, shown), _MOST_LINKS))


def _links(segments: Segments, shown: Iterable[range]) -> Iterator[Link]:
    by_url = {link.url: link for source in segments.sources for link in source.document.links}
    page, addresses = segments.sources[0].document, segments.addresses
    for offsets in shown:
        for start, end in addresses[bisect_left(addresses, (offsets.start,)) : bisect_left(addresses, (offsets.stop,))]:
            written = segments.text[start:end]
            url = written[2:-1]
            if url not in by_url:  # Markdown from elsewhere has relative addresses, and titles
                url = markdown.url_of(written, page.base or page.url)
            yield from [by_url.pop(url)] if url in by_url else ()


def doubts_of(segments: Segments, shown: Collection[int]) -> list[str]:
    """What the formats have noted about these segments, their pages and the containers around them."""
    # A page's doubt is not about its number, nor about a heading that is shown for a later page.
    pages = {segments.page_of(one) for one in shown if segments.leaves[one].kind not in ("page", "heading")}
    nodes = [segments.leaves[one] for one in pages if one is not None]
    nodes += [segments.leaves[one] for one in shown if segments.leaves[one].kind != "page"]
    nodes += [outer.node for scope in {segments.scopes[one] for one in shown} for outer in scope.chain()]
    return sorted({node.doubt for node in nodes if node.doubt})


def images_of(segments: Segments, shown: Collection[int]) -> tuple[Node, ...]:
    return tuple(image for after, image in segments.images if after in shown or after - 1 in shown)


def blocks_of(segments: Segments, shown: Iterable[int]) -> tuple[Block, ...]:
    """The first of these, without markup."""
    blocks: list[Block] = []
    before = None
    for segment in islice(shown, 200):
        leaf = segments.leaves[segment]
        if leaf.cells and before and before.cells:
            blocks[-1] = blocks[-1]._replace(rows=(*blocks[-1].rows, _cells(leaf))[:_MOST_ROWS])
        elif leaf is not before:
            if len(blocks) == _MOST_BLOCKS:
                break
            blocks += _blocks(segments, segment, leaf)
        before = leaf
    return tuple(blocks)


def _blocks(segments: Segments, segment: int, leaf: Node) -> Iterator[Block]:
    if leaf.cells:
        yield Block("table", rows=(_cells(leaf),))
    elif leaf.kind == "page":
        yield Block("page", str(leaf.page))
    elif text := plain(leaf.text).replace(LINE_BREAK, "\n").strip():
        is_code = leaf.kind == "code" or segments.scopes[segment].source.document.is_source
        if len(text) > _LONGEST_TEXT and segment > (block := segments.block(segment)).start:
            # Markup makes the written text longer, so the place in the plain one is estimated, a little early.
            place = segments.size(block.start, segment) * len(text) // segments.size(block.start, block.stop)
            text = "…" + text[last_break(text, max(0, place - _LONGEST_TEXT // 2), place) :].lstrip()
        yield Block("code" if is_code else "text" if leaf.kind == "paragraph" else "heading", cut(text, _LONGEST_TEXT))


def _cells(row: Node) -> tuple[str, ...]:
    return tuple(cut(" ".join(plain(cell).split()), 100) for cell in row.cells[:_MOST_COLUMNS])
