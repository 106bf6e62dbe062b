"""A tree as a row of segments, the smallest pieces worth quoting: sentences, rows, lines of code and labels.

Each segment knows the containers around it. Several documents can make one row, and are then searched as one.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from echolocate.core.document import Document
from echolocate.core.tree import Node
from echolocate.document.from_text import with_tree
from echolocate.document.outline import name_of
from echolocate.text.sentences import SENTENCE_END, last_break

TITLED = ("section", "entry", "post", "box")
_SHORT = 200  # characters of a block that is never cut, and that introduces what follows even without a colon
_LONGEST_SENTENCE = 400
_LONGEST_LINE = 1500
_MOST_CAPTIONS = 3
_INTRODUCED = ("list", "table", "code", "quote")
_LINE_END = re.compile("\n")


class Source(NamedTuple):
    document: Document
    title: str = ""
    """A line above its text, which says where that is from."""
    weight: float = 1.0
    """What a match in it counts for."""
    is_menus: bool = False
    """It answers only a wording that the others have no equal match for."""
    page_offsets: Mapping[int, int] = {}
    """If it is only some pages of a file, the offset of every page of that file."""


@dataclass(slots=True, eq=False)
class Scope:
    """A container, or a listing, in segments. Its label runs from `first` to `body`."""

    node: Node
    parent: Scope | None
    source: Source
    first: int
    body: int = 0
    stop: int = 0
    lead: range = range(0)
    """The segments before it that introduce it, such as a table's title and unit."""
    title: Scope | None = None
    """The nearest section, entry, post or box that has a label, itself included."""

    @property
    def is_titled(self) -> bool:
        return self.title is self

    @property
    def span(self) -> range:
        return range(self.first, self.stop)

    def is_beside(self, other: Scope) -> bool:
        """Whether they stand under the same label."""
        return self.title is other.title and self.source is other.source

    def chain(self) -> Iterator[Scope]:
        """Itself and those around it, innermost first."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Segments:
    """Segments are known by their index. Parallel lists keep a text of megabytes cheap.

    Only blocks that touch `window` are sure to be unpacked, and cut into sentences and lines.
    """

    def __init__(self, sources: Sequence[Source], window: range | None = None, *, in_sentences: bool = True) -> None:
        self.sources = sources
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.leaves: list[Node] = []
        self.scopes: list[Scope] = []
        """The innermost one around each segment."""
        self.containers: list[Scope] = []
        """In the order of reading."""
        self.pages: list[int] = []
        """The segments that mark the start of a page."""
        self.images: list[tuple[int, Node]] = []
        """Each with the segment that it is, or is before. One with no description is not in the text."""
        self.marks: dict[int, str] = {}
        """What is shown after a segment, though it is not in the text: the `{#anchor}` of a heading or a term."""
        self.text = "\n\n".join(_titled(source) + source.document.content for source in sources)
        self.addresses: list[tuple[int, int]] = []
        """Of links and images."""
        self._window, self._in_sentences = window or range(len(self.text)), in_sentences
        self._shift = 0
        for source in sources:
            self._add_source(source)
            self._shift += len(source.document.content) + 2

    def __len__(self) -> int:
        return len(self.starts)

    def quote(self, segment: int) -> str:
        return self.text[self.starts[segment] : self.ends[segment]]

    def size(self, first: int, stop: int) -> int:
        return self.ends[stop - 1] - self.starts[first] if stop > first else 0

    def at(self, position: int) -> int:
        """The segment that holds `position`, or else the next one."""
        return min(bisect_right(self.ends, position), len(self) - 1)

    def block(self, segment: int) -> range:
        """All the segments of its leaf."""
        leaf, first, stop = self.leaves[segment], segment, segment + 1
        if self.scopes[segment].node is leaf:
            return self.scopes[segment].span
        while first and self.leaves[first - 1] is leaf:
            first -= 1
        while stop < len(self) and self.leaves[stop] is leaf:
            stop += 1
        return range(first, stop)

    def page_of(self, segment: int) -> int | None:
        """The segment that marks its page."""
        place = bisect_right(self.pages, segment)
        is_paged = place and self.scopes[self.pages[place - 1]].source is self.scopes[segment].source
        return self.pages[place - 1] if is_paged else None

    def offset(self, segment: int) -> int:
        """From which a reader gets it, if it is in the first source."""
        offsets = self.scopes[segment].source.page_offsets
        return offsets[self.leaves[self.page_of(segment) or 0].page] if offsets else self.starts[segment]

    def table_of(self, segment: int) -> Scope | None:
        return next((scope for scope in self.scopes[segment].chain() if scope.node.kind == "table"), None)

    def name(self, scope: Scope) -> str:
        """The words of its label, on one line."""
        return name_of(self.leaves[scope.first])

    def inside(self, scope: Scope) -> list[Scope]:
        """The containers within it."""
        start = bisect_left(self.containers, scope.first, key=lambda one: one.first)
        stop = bisect_left(self.containers, scope.stop, key=lambda one: one.first)
        around = set(scope.chain())
        return [one for one in self.containers[start:stop] if one not in around]

    def _add_source(self, source: Source) -> None:
        document = with_tree(source.document)
        assert document.tree
        is_whole = self._window.start <= 0 and self._window.stop >= len(self.text)
        root = replace(document.tree.root if is_whole else document.tree.around(self._window))
        if title := _titled(source):
            self._shift += len(title)
            root.label = [Node("paragraph", source.title, start=-len(title), end=-2)]
        self.addresses += [(start + self._shift, end + self._shift) for start, end in document.addresses]
        self._add_container(root, None, source, range(0))

    def _add_container(self, node: Node, parent: Scope | None, source: Source, lead: range) -> None:
        scope = Scope(node, parent, source, len(self), lead=lead, title=parent and parent.title)
        self.containers.append(scope)
        if node.kind in TITLED and any(one.end > one.start for one in node.label):
            scope.title = scope
        if node.kind == "code":
            self._add_code(scope)
        else:
            self._add_blocks(node.label, scope)
            scope.body = len(self)
            self._add_blocks(node.children, scope)
        scope.stop = len(self)

    def _add_blocks(self, nodes: Sequence[Node], scope: Scope) -> None:
        for node in nodes:
            if node.end <= node.start:
                self.images += [(len(self), image) for image in _images_in(node)]
                continue
            self.images += [(len(self), node)] if node.kind == "image" else []
            if node.label or node.children or node.kind == "code":
                self._add_container(node, scope, scope.source, self._lead(node, scope))
                continue
            start, end = node.start + self._shift, node.end + self._shift
            if node.kind == "page":
                self.pages.append(len(self))
            if node.kind == "paragraph" and scope.source.document.is_source:
                self._add_pieces(node, scope, start, end, _LINE_END, _LONGEST_LINE)
            elif node.kind == "paragraph" and (end - start > _SHORT or self.text.count("\n", start, end)):
                self._add_pieces(node, scope, start, end, SENTENCE_END, _LONGEST_SENTENCE)
            else:
                self._add(node, scope, start, end)
            if node.anchors and node.kind in ("heading", "term") and _is_citable(node.anchors[0]):
                self.marks[len(self) - 1] = f" {{#{node.anchors[0]}}}"

    def _add_code(self, scope: Scope) -> None:
        """Its opening fence is its label."""
        node = scope.node
        start, end = node.start + self._shift, node.end + self._shift
        body = self.text.find("\n", start, end) + 1
        if body and any(fence in self.text[start:body] for fence in ("```", "~~~")):
            self._add(node, scope, start, body - 1)
            start = body
        scope.body = len(self)
        self._add_pieces(node, scope, start, end, _LINE_END, _LONGEST_LINE)

    def _add_pieces(self, node: Node, scope: Scope, start: int, end: int, edge: re.Pattern[str], longest: int) -> None:
        text = self.text
        if end < self._window.start or not self._in_sentences:
            return self._add(node, scope, start, end)
        for cut in chain((match.end() for match in edge.finditer(text, start, end)), [end]):
            while start < cut:
                if start > self._window.stop:
                    return self._add_rest(node, scope, start, end)
                stop = cut if cut - start <= longest else last_break(text, start, start + longest)
                if piece := text[start:stop].rstrip():
                    # Indentation belongs to a line; the space after a full stop belongs to nobody.
                    skipped = 0 if not start or text[start - 1] == "\n" else len(piece) - len(piece.lstrip())
                    self._add(node, scope, start + skipped, start + len(piece))
                start = stop
        return None

    def _add_rest(self, node: Node, scope: Scope, start: int, end: int) -> None:
        """Past the window, only a block's last line matters. It may be a closing fence."""
        if (newline := self.text.rfind("\n", start, end)) > start:
            self._add(node, scope, start, newline)
        self._add(node, scope, max(start, newline + 1), end)

    def _add(self, node: Node, scope: Scope, start: int, end: int) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.leaves.append(node)
        self.scopes.append(scope)

    def _lead(self, node: Node, parent: Scope) -> range:
        """The last sentence before a list or a listing, if it leads there, and the short lines above a table."""
        stop = first = len(self)
        for _ in range(_MOST_CAPTIONS if node.kind == "table" else node.kind in _INTRODUCED):
            last = first - 1
            if last < parent.body or self.scopes[last] is not parent or self.leaves[last].kind != "paragraph":
                break
            leaf, ending = self.leaves[last], self.quote(last).rstrip("*")[-1:]
            if leaf.end - leaf.start <= _SHORT and (first == stop or ending not in ".。"):
                first = self.block(last).start
                continue
            first -= first == stop and (ending in ":：" or node.kind in ("table", "code"))
            break
        return range(first, stop)


def _images_in(node: Node) -> Iterator[Node]:
    if node.role == "main":
        yield from [node] if node.kind == "image" else []
        for inner in (*node.label, *node.children):
            yield from _images_in(inner)


def _titled(source: Source) -> str:
    return f"{source.title}\n\n" if source.title else ""


def _is_citable(anchor: str) -> bool:
    return 0 < len(anchor) <= 80 and not anchor.startswith("page=") and not any(mark in anchor for mark in " \t\n{}")
