"""A document's structure: one tree of typed blocks, which every format builds.

Leaves hold text. Containers hold a `label`, the leaves that say what the rest is about, and their `children`. A passage
is never shown without the labels of the containers around it. A sentence that introduces a list, a listing or a table,
and a table's title and unit, are not labels: they are the paragraphs before it.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Final, Literal, TypeAlias

from echolocate.core import note

MAX_DEPTH: Final = 60
"""No format may nest containers deeper. Code that walks the tree recurses."""

# The bits of a run's style. A format may use higher bits for itself.
STRONG: Final = 1
EMPHASIS: Final = 2
STRUCK: Final = 4
CODE: Final = 8
SUPERSCRIPT: Final = 16
SUBSCRIPT: Final = 32
KEEP_LINES: Final = 64  # a newline in the text is a line break
LITERAL: Final = 128  # it came as Markdown or TeX, and is written as it is
IMAGE: Final = 256  # the run's text is the image's description, and its link the image's address

LINE_BREAK: Final = "\u2028"
"""Ends a line of text. A newline is only white space, except in code and with `KEEP_LINES`."""

Run: TypeAlias = tuple[str, int, str]
"""Text, its style bits, and the target of the link around it, which may be relative."""
Text: TypeAlias = str | list[Run]
"""A string is text with no style and no link."""

Kind: TypeAlias = Literal[
    "heading",  # the label of a section or a post
    "term",  # a defined term or a signature; the label of an entry or a section
    "paragraph",
    "code",
    "image",  # a picture, a chart or a scan that is content, and not decoration
    "row",
    "page",  # where a page of a file starts, wherever in the tree that is
    "folded",  # blocks that `Tree.around` has not unpacked
    "section",  # the root is one, with no label
    "entry",  # terms, and their definition
    "post",  # its label names the author; replies to it are among its children
    "box",  # a tab, a closed `details` or a figure, under its title
    "quote",  # a quotation or a note; a label names the speaker, or is the note's title
    "list",  # of items
    "item",  # its label is its first block, and its children are the others
    "table",  # its label is the header's rows
    "group",  # rows of a table, under the row that is their title
]
Role: TypeAlias = Literal["main", "comment", "furniture", "dialog"]


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    text: Text = ""
    """A leaf's text. Code has a string, and an image its description."""
    label: Sequence[Node] = ()
    children: Sequence[Node] = ()
    cells: Sequence[Text] = ()
    """A row's, one for each column."""
    level: int = 0
    """A heading's depth, from 1. Below 6 it is written as the line that it is, such as a bold one."""
    marker: str = ""
    """What an item is numbered, such as `3.`, `iv.` or `2.1`; empty for a bullet."""
    language: str = ""
    """Of code."""
    url: str = ""
    """An image's address. A `#fragment` names a picture inside the file itself."""
    page: int = 0
    """A page's number, from 1."""
    anchors: Sequence[str] = ()
    """The `#fragment`s that lead here. The first is the one to cite."""
    role: Role = "main"
    """Only main content is written, unless the whole page is. A container with another role is skipped whole."""
    is_inferred: bool = False
    """The source did not declare this heading, term, byline or header. A rule guessed it."""
    doubt: str = ""
    """A `Note` for the reader, given whenever any of this node is shown."""
    start: int = 0
    end: int = 0
    """Its place in `Document.content`, which the writer sets. The two are equal if nothing of it was written."""

    def walk(self) -> Iterator[Node]:
        """Itself and all that it holds, in the order of reading."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if node.label or node.children:
                waiting += reversed(node.children)
                waiting += reversed(node.label)


class Tree:
    """A root, or its JSON. Each is made from the other when needed.

    The JSON has a line for each run of small blocks, and a last line for the rest, in which those runs are folded.
    """

    __slots__ = ("_packed", "_root")

    def __init__(self, root: Node | None = None, packed: str = "") -> None:
        self._root, self._packed = root, packed

    @property
    def root(self) -> Node:
        if self._root is None:
            self._root = self.around(range(sys.maxsize))
        return self._root

    def around(self, offsets: range) -> Node:
        """A root with at least the blocks at these offsets, what labels or introduces them, and every `page`."""
        if self._root:
            return self._root
        lines = self._packed.split("\n")
        return _unpack([json.loads(lines[-1])], lines, offsets)[0]

    @property
    def packed(self) -> str:
        if not self._packed:
            packer = _Packer()
            last = _to_json(packer.node(self.root))
            self._packed = "\n".join([*packer.lines, last])
        return self._packed

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (None, self.packed)


_RUN_CHARS = 8000
_INTRODUCING = 3  # blocks, such as a table's title and unit
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class _Packer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._last_page = -1  # its offset

    def node(self, node: Node) -> Sequence[Any]:
        has_details = node.level or node.anchors or node.page or node.url or node.marker or node.language or node.doubt
        if not (has_details or node.label or node.children or node.is_inferred):  # most nodes
            return node.kind, node.text, node.cells, node.role, node.start, node.end
        if node.kind == "page":
            self._last_page = node.start
        label = [self.node(one) for one in node.label]
        is_large = node.end - node.start > _RUN_CHARS
        children = self._folded(node.children) if is_large else [self.node(one) for one in node.children]
        doubt = node.doubt and note.to_json(node.doubt)
        return (
            *(node.kind, node.text, label, children, node.cells, node.level, node.marker, node.language, node.url),
            *(node.page, node.anchors, node.role, int(node.is_inferred), doubt, node.start, node.end),
        )

    def _folded(self, nodes: Sequence[Node]) -> list[Any]:
        """A run's place is taken by its line's number and its offsets."""
        packed, unfolded = [], {0}  # the first block of a quotation may name its speaker
        for place, node in enumerate(nodes):
            packed.append(self.node(node))
            is_large = node.end - node.start > _RUN_CHARS and (node.children or node.kind == "code")
            if is_large or self._last_page >= node.start:
                unfolded.update(range(place - _INTRODUCING, place + 1))
        folded: list[Any] = []
        for key, run in groupby(range(len(nodes)), lambda at: -1 if at in unfolded else nodes[at].start // _RUN_CHARS):
            places = list(run)
            first, last = places[0], places[-1]
            if key < 0:
                folded += packed[first : last + 1]
            else:
                folded.append((len(self.lines), nodes[first].start, nodes[last].end))
                self.lines.append(_to_json(packed[first : last + 1]))
        return folded


def _unpack(packed: list[Any], lines: list[str], offsets: range) -> list[Node]:
    """Runs of text come back as lists, which read as tuples do."""
    nodes = []
    for fields in packed:
        match fields:
            case kind, text, cells, role, start, end:
                nodes.append(Node(kind, text, cells=cells, role=role, start=start, end=end))
            case line, start, end if start <= offsets.stop and end >= offsets.start:
                nodes += _unpack(json.loads(lines[line]), lines, offsets)
            case _, start, end:
                nodes.append(Node("folded", start=start, end=end))
            case _:
                nodes.append(node := Node(*fields))
                node.label, node.children = _unpack(fields[2], lines, offsets), _unpack(fields[3], lines, offsets)
                node.doubt = node.doubt and note.from_json(node.doubt)
    return nodes
