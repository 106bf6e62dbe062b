"""A page's blocks and boxes as arrays, with the sums over them that features are made of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from echolocate.extraction.formats.html.model.tokens import Flags, Floats, Integers
from echolocate.extraction.formats.html.page import Block, ParsedPage

Columns = dict[str, Any]
"""Each feature by name: an array with a flag or a number for each block, or one value for the whole page."""

LEVELS = 4
_MISSING = np.array([-1.0])
NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True, slots=True)
class Layout:
    """Images are left out, so an index here counts only the blocks that have text."""

    indices: Integers
    """For each block, its index in the page."""
    order: Integers
    """0, 1, 2 and so on, one for each block."""
    own_box: Integers
    ancestors: Integers
    """For each level and block, an ever larger box around the block. Wrappers that add nothing are passed over."""
    start: Integers
    end: Integers
    count: Integers
    parent: Integers
    path: Integers
    """For each box, a number that it shares with those reached through the same tags and classes."""
    own_path: Integers
    """For each block, the path of its own box."""

    def total(self, values: Floats | Integers | Flags) -> Floats:
        """For each box, the sum of a value over its blocks."""
        running = np.zeros(len(values) + 1)
        values.cumsum(out=running[1:], dtype=float)
        totals: Floats = running[self.end] - running[self.start]
        return totals

    def spread(self, values: Floats | Integers | Flags) -> Floats:
        """For each block, the sum of a value over the boxes around it."""
        size = len(self.indices) + 1
        steps = np.bincount(self.start, values, size) - np.bincount(self.end, values, size)
        return steps[:-1].cumsum()

    def inside(self, boxes: Flags) -> Flags:
        """The blocks in these boxes."""
        return self.spread(boxes) > 0.5

    def within(self, flags: Flags, level: Integers, levels: int) -> Flags:
        """By level, kind of flag (a column) and block: whether a box of that level around the block has the flag."""
        boxes, kinds = np.divmod(flags.ravel().nonzero()[0], flags.shape[1])
        width = len(self.indices) + 1
        size = levels * flags.shape[1] * width
        rows = (level[boxes] * flags.shape[1] + kinds) * width
        steps = np.bincount(rows + self.start[boxes], minlength=size)
        steps -= np.bincount(rows + self.end[boxes], minlength=size)
        return steps.cumsum().reshape(levels, -1, width)[..., :-1] > 0

    def innermost(self, boxes: Flags) -> Flags:
        """Those that have text and hold no other. Boxes are in document order, so one could only hold the next."""
        found = np.flatnonzero(boxes & (self.count > 0))
        innermost = np.zeros_like(boxes)
        innermost[found] = True
        innermost[found[:-1][self.start[found[1:]] < self.end[found[:-1]]]] = False
        return innermost


def lay_out(page: ParsedPage, names: Sequence[str]) -> tuple[Layout, list[Block]]:
    """`names` has those of each box."""
    has_text = np.array([bool(block.text) for block in page.blocks])
    blocks = [block for block in page.blocks if block.text]
    shapes: dict[str, int] = {}
    shape_of_names: dict[str, int] = {}
    paths: dict[tuple[int, int], int] = {}
    rows = [(0, len(page.blocks), 0, 0)]
    for box, name in zip(page.boxes[1:], names[1:], strict=True):
        shape = shape_of_names.get(name)
        if shape is None:  # later classes and digits tell one post or row from the next
            key = " ".join(name.split(maxsplit=2)[:2]).translate(NO_DIGITS)
            shape = shape_of_names[name] = shapes.setdefault(key, len(shapes) + 1)
        parent = box.parent.index if box.parent else 0
        path = paths.setdefault((rows[parent][3], shape), len(paths) + 1)
        rows.append((box.start, box.end, parent, path))
    starts, ends, parents, path_ids = as_columns(rows, np.intp)
    texts_before = np.concatenate([[0], has_text.cumsum()])
    starts, ends = texts_before[starts], texts_before[ends]

    # `outermost` follows wrappers of the same blocks upwards, doubling its stride at each step.
    count = ends - starts
    outermost = np.where(count[parents] == count, parents, np.arange(len(rows)))
    for _ in range(len(rows).bit_length()):
        outermost = outermost[outermost]
    larger = parents[outermost]
    own_box = np.array([block.box.index for block in blocks])
    ancestors = [np.where(count[own_box] > 1, own_box, larger[own_box])]
    while len(ancestors) < LEVELS:
        ancestors.append(larger[ancestors[-1]])
    of_blocks = has_text.nonzero()[0], np.arange(len(blocks)), own_box, np.array(ancestors)
    return Layout(*of_blocks, starts, ends, count, parents, path_ids, path_ids[own_box]), blocks


def as_columns(rows: Sequence[tuple[float, ...]], dtype: DTypeLike) -> NDArray[Any]:
    return np.fromiter(chain.from_iterable(rows), dtype).reshape(len(rows), -1).T.copy()


def group_total(groups: Integers, values: Floats | Integers | Flags) -> Floats:
    """For each member, the sum of a value over its group."""
    totals: Floats = np.bincount(groups, values).astype(float, copy=False)[groups]
    return totals


def beside(values: Floats | Integers | Flags) -> tuple[Floats, Floats]:
    """Each block's previous neighbour's value, and its next one's. Past the ends it is -1."""
    padded: Floats = np.concatenate([_MISSING, values, _MISSING], dtype=float)
    return padded[:-2], padded[2:]


def around(values: Floats, reach: int) -> tuple[Floats, Floats]:
    """For each block, the sums of a value over the blocks just before it and just after it."""
    size = len(values)
    running = np.zeros(size + 2 * reach + 1)
    running[reach + 1 : -reach] = values
    running = running.cumsum()
    return running[reach : reach + size] - running[:size], running[2 * reach + 1 :] - running[reach + 1 : -reach]


def latest(flags: Flags) -> Integers:
    """For each block, the nearest flagged block up to it, or else the first block."""
    return np.maximum.accumulate(np.arange(len(flags)) * flags)


def soonest(flags: Flags) -> Integers:
    """For each block, the nearest flagged block from it on, or else the last block."""
    return len(flags) - 1 - latest(flags[::-1])[::-1]
