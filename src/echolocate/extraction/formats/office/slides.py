"""A slide's shapes as a person sees them. The file has them in the order in which they were made, hidden or not."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_EDGE = re.compile(r"<(/?)(?:p:sp|p:grpSp|p:graphicFrame|mc:AlternateContent)[ >]")
_PLACE = re.compile(r'<a:off x="(-?\d+)" y="(-?\d+)" ?/>\s*<a:ext cx="(\d+)" cy="(\d+)"')
_HIDDEN = re.compile(r'<p:cNvPr [^<>]*hidden="(?:1|true)"')
_TITLE = re.compile('type="(?:title|ctrTitle)"')
_MOST_SHAPES = 200


class _Shape(NamedTuple):
    start: int
    end: int
    extents: tuple[tuple[int, int], tuple[int, int]]
    """From top to bottom, and from left to right."""


def in_reading_order(slide: str) -> str:
    """The title comes first. A shape that takes its place from the layout stays where it is."""
    slide = _with_title_first(slide)
    shapes = list(_placed_shapes(slide))
    if len(shapes) > _MOST_SHAPES:
        return slide
    pieces, done = [], 0
    for slot, shape in zip(shapes, _ordered(shapes), strict=True):
        pieces += [slide[done : slot.start], slide[shape.start : shape.end]]
        done = slot.end
    return "".join([*pieces, slide[done:]])


def with_hidden_shapes_marked(slide: str) -> str:
    """Each paragraph of a hidden shape or group starts with "(hidden)"."""
    if not _HIDDEN.search(slide):
        return slide
    pieces, done = [], 0
    hidden = [False]
    for edge in _EDGE.finditer(slide):
        xml, done = slide[done : edge.start()], edge.start()
        hidden[-1] = hidden[-1] or bool(_HIDDEN.search(xml.partition("</p:nv")[0]))
        if hidden[-1]:
            xml = "</a:p>".join(one.replace("<a:t>", "<a:t>(hidden) ", 1) for one in xml.split("</a:p>"))
        pieces.append(xml)
        if not edge[1]:
            hidden.append(hidden[-1])
        elif len(hidden) > 1:
            hidden.pop()
    return "".join([*pieces, slide[done:]])


def _outer_shapes(slide: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for edge in _EDGE.finditer(slide):
        if depth == 0:
            start = edge.start()
        depth += -1 if edge[1] else 1
        if depth == 0:
            yield start, edge.end()


def _with_title_first(slide: str) -> str:
    shapes = list(_outer_shapes(slide))
    for start, end in shapes:
        if _TITLE.search(slide, start, end):
            first = shapes[0][0]
            return slide[:first] + slide[start:end] + slide[first:start] + slide[end:]
    return slide


def _placed_shapes(slide: str) -> Iterator[_Shape]:
    for start, end in _outer_shapes(slide):
        xml = slide[start:end]
        has_text = "<a:t>" in xml or "<p:graphicFrame" in xml
        if has_text and not _TITLE.search(xml) and (place := _PLACE.search(xml)):
            x, y, width, height = map(int, place.groups())
            yield _Shape(start, end, ((y, y + height), (x, x + width)))


def _ordered(shapes: list[_Shape]) -> list[_Shape]:
    """Part them at the widest gap, so that a figure stays with the label that is nearest to it."""
    widest, halves = -1, None
    for axis in (0, 1):
        along = sorted(shapes, key=lambda shape: shape.extents[axis])
        reach = along[0].extents[axis][1] if along else 0
        for at, shape in enumerate(along[1:], 1):
            begin, end = shape.extents[axis]
            if begin - reach > widest:
                widest, halves = begin - reach, (along[:at], along[at:])
            reach = max(reach, end)
    return _ordered(halves[0]) + _ordered(halves[1]) if halves else sorted(shapes)
