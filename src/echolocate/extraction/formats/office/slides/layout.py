"""A slide as a section. A file has its shapes in the order in which they were made, and a person sees them by place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from echolocate.core.tree import Node
from echolocate.document.inline import plain
from echolocate.document.nesting import Item, lists
from echolocate.extraction.formats.office.blocks import ADDED, Block, one_text, runs_of

_MOST_SHAPES = 200
_MOST_REPEATS = 10


class Shape(NamedTuple):
    blocks: list[Block]
    box: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom."""
    is_title: bool = False


def slide(number: int, shapes: list[Shape], is_hidden: bool, notes: Sequence[Block], comments: Sequence[Block]) -> Node:
    title = next((shape for shape in shapes if shape.is_title and _has_text(shape.blocks)), None)
    name = f"Slide {number}{' (hidden)' * is_hidden}{': ' * bool(title)}"
    text = [(name, ADDED, ""), *one_text(title.blocks if title else (), " ")]
    children = [node for shape in in_order([one for one in shapes if one is not title]) for node in lists(shape.blocks)]
    children = list(_with_repeats_counted(children))
    if _has_text(notes):
        children.append(Node("quote", label=[Node("paragraph", "Speaker's notes:")], children=lists(notes)))
    heading = Node("heading", text, level=2, anchors=[f"slide-{number}"])
    return Node("section", label=[heading], children=children + lists(comments))


def _with_repeats_counted(nodes: list[Node]) -> Iterator[Node]:
    """A drawing may be made of hundreds of shapes with the same letter. They come once."""
    for words, group in groupby(nodes, lambda node: plain(node.text).strip() if node.kind == "paragraph" else ""):
        alike = list(group)
        if words and len(alike) > _MOST_REPEATS:
            yield Node("paragraph", [*runs_of(alike[0].text), (f" ({len(alike)} times)", ADDED, "")])
        else:
            yield from alike


def in_order(shapes: list[Shape]) -> list[Shape]:
    """Those with no place or no text, such as a backdrop, come last."""
    are_placed = [bool(shape.box) and len(shapes) <= _MOST_SHAPES and _has_text(shape.blocks) for shape in shapes]
    placed = [shape for shape, is_placed in zip(shapes, are_placed, strict=True) if is_placed]
    return _ordered(placed) + [shape for shape, is_placed in zip(shapes, are_placed, strict=True) if not is_placed]


def mark_hidden(blocks: list[Block]) -> None:
    for block in blocks:
        for node in (block.block if isinstance(block, Item) else block).walk():
            if node.kind == "row":
                node.cells = [[("(hidden) ", ADDED, ""), *runs_of(node.cells[0])], *node.cells[1:]]
            elif node.kind == "paragraph" and plain(node.text).strip():
                node.text = [("(hidden) ", ADDED, ""), *runs_of(node.text)]


def _has_text(blocks: Sequence[Block]) -> bool:
    return any(text.strip() and not style & ADDED for text, style, _ in one_text(blocks))


def _ordered(shapes: list[Shape]) -> list[Shape]:
    """Part them at the widest gap, so that a figure stays with the label that is nearest to it."""
    widest, halves = -1.0, None
    for axis in (1, 0):
        extents = sorted((shape.box[axis], shape.box[axis + 2], at) for at, shape in enumerate(shapes) if shape.box)
        along = [shapes[at] for _, _, at in extents]
        reach = extents[0][1] if extents else 0
        for at, (begin, end, _) in enumerate(extents[1:], 1):
            if begin - reach > widest:
                widest, halves = begin - reach, (along[:at], along[at:])
            reach = max(reach, end)
    if halves:
        return _ordered(halves[0]) + _ordered(halves[1])
    return sorted(shapes, key=lambda shape: shape.box[1::-1] if shape.box else ())
