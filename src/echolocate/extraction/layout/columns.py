"""The order in which a person reads a page: down each column, and from left to right."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from echolocate.extraction.layout.lines import CAPTION, UNSPACED, PlacedPhrase
from echolocate.extraction.layout.shapes import BBox, PlacedTable, Rule, between, bounds

Item = PlacedPhrase | PlacedTable

_GUTTER = 5.0  # points, at the least
_TALLEST_ROW = 120.0
_MOST_DEPTH = 12
_MOST_EDGES = 12


def regions(items: list[Item], level: Sequence[Rule], depth: int = 0) -> Iterator[list[Item]]:
    """The parts of a page that have no columns of their own, in reading order."""
    found = _best_gutter(items, level) if depth < _MOST_DEPTH else None
    if found is None:
        if items:
            yield items
        return
    left, right = found
    beside = {*left, *right}
    top = min(item.top for item in beside)
    above = [item for item in items if item not in beside and item.top < top]
    below = [item for item in items if item not in beside and item.top >= top]
    for part in (above, left, right, below):
        yield from regions(part, level, depth + 1)


def _best_gutter(items: list[Item], level: Sequence[Rule]) -> tuple[list[Item], list[Item]] | None:
    """What stands left and right of the tallest gap between two columns."""
    if len(items) < 4:
        return None
    items = sorted(items, key=lambda item: item.top)
    best, tallest = None, 0.0
    for x in _edges(items):
        for run in _clear_runs(items, x, level):
            left, right = _sides(_trimmed(run, x), x)
            if left and right:
                height = max(left[-1].bottom, right[-1].bottom) - min(left[0].top, right[0].top)
                if height > tallest + 1 and _are_columns(left, right) and not _is_a_row(left, right, items):
                    best, tallest = (left, right), height
    return best


def _edges(items: list[Item]) -> list[float]:
    """Where a gutter may be: just before the place where many lines start, or after where running text ends."""
    margin = min(item.left for item in items)
    starts = Counter(round(item.left) for item in items if item.left > margin + 40 and not _is_number(item))
    ends = Counter(round(item.right / 8) for item in items if _is_long(item))
    places = [x - _GUTTER / 2 - 1 for x, count in starts.most_common(_MOST_EDGES) if count > 1]
    places += [x * 8 + 4 + _GUTTER / 2 for x, count in ends.most_common(3) if count > 2]
    places += [item.left - _GUTTER / 2 - 1 for item in items if item.left > margin + 40 and _is_or_names_a_table(item)]
    return sorted(places)


def _clear_runs(items: list[Item], x: float, level: Sequence[Rule]) -> Iterator[list[Item]]:
    """The stretches of the page in which nothing crosses `x`."""
    low, high = x - _GUTTER / 2, x + _GUTTER / 2
    blocked = [(item.top, item.bottom) for item in items if item.left < high and item.right > low]
    rules = between(level, items[0].top, items[-1].bottom)
    blocked += [(rule.at, rule.at) for rule in rules if rule.start < low - 10 and rule.end > high + 10]
    clear = sorted((item for item in items if item.left >= high or item.right <= low), key=lambda item: item.y)
    middles = [item.y for item in clear]
    start = 0
    for top, bottom in (*sorted(blocked), (float("inf"), float("inf"))):
        stop = bisect_left(middles, top)
        if stop - start >= 4:
            yield sorted(clear[start:stop], key=lambda item: item.top)
        start = max(start, bisect_left(middles, bottom))


def _sides(run: list[Item], x: float) -> tuple[list[Item], list[Item]]:
    return [item for item in run if item.left < x], [item for item in run if item.left >= x]


def _trimmed(run: list[Item], x: float) -> list[Item]:
    """Without what stands clear above or below the columns, and was also drawn before or after them."""
    bands: list[list[Item]] = []
    bottom = float("-inf")
    for item in run:
        if item.top - bottom > 9:
            bands.append([])
        bands[-1].append(item)
        bottom = max(bottom, item.bottom)

    def is_apart(earlier: list[Item], later: list[Item], band: list[Item]) -> bool:
        in_order = max(item.order for item in earlier) < min(item.order for item in later)
        return in_order and not all(_flow(side) > 1 for side in _sides(band, x))

    while len(bands) > 1 and is_apart(bands[0], [item for band in bands[1:] for item in band], bands[0]):
        if _flow(bands[0]) > 2 and _flow(bands[0]) >= max(map(_flow, bands[1:])):
            break
        bands.pop(0)
    while len(bands) > 1 and is_apart([item for band in bands[:-1] for item in band], bands[-1], bands[-1]):
        bands.pop()
    return [item for band in bands for item in band]


def _are_columns(left: list[Item], right: list[Item]) -> bool:
    """Two columns of a page are read apart. Two columns of a table are not."""
    drawn_apart = _order_at(left, 0.9) < _order_at(right, 0.1) or _order_at(right, 0.9) < _order_at(left, 0.1)
    flows = _flow(left), _flow(right)
    sides = left, right
    if not drawn_apart:
        is_prose = all(len(side) >= 3 and sum(map(_is_long, side)) >= 0.6 * len(side) for side in sides)
        return is_prose and min(flows) >= 2 and not _are_drawn_as_cells(left, right)
    text = left if flows[0] > flows[1] else right
    return (
        any(isinstance(item, PlacedTable) for item in (*left, *right))
        or all(any(map(_is_or_names_a_table, side)) for side in sides)
        or all(map(_is_drawn_by_rows, sides))  # an index, or two tables side by side
        or (min(map(len, sides)) >= 3 and _in_step(left, right) < 0.4)
        or all(len(side) >= 3 and sum(map(_is_long, side)) >= 0.8 * len(side) for side in sides)
        or min(flows) >= 2
        or max(flows) >= max(3, 0.25 * len(text))
    )


def _are_drawn_as_cells(left: list[Item], right: list[Item]) -> bool:
    """Whether a few lines of one side and a few of the other take turns, as the cells of a table do."""
    drawn = sorted(left + right, key=lambda item: item.order)
    turns = [list(run) for _, run in groupby(drawn, set(left).__contains__)]
    return len(turns) >= 6 and sum(len(run) > 1 for run in turns) > len(turns) / 2


def _is_drawn_by_rows(side: list[Item]) -> bool:
    """Whether it has columns of its own, and was drawn across them."""
    drawn = sorted(side, key=lambda item: item.order)
    across = sum(abs(after.y - before.y) < 2 for before, after in pairwise(drawn))
    return across >= max(5, 0.3 * len(side))


def _is_a_row(left: list[Item], right: list[Item], items: list[Item]) -> bool:
    """Whether a few lines are only one row of a table: the row above or below has cells that start where they do."""
    _, top, _, bottom = bounds(left + right)
    if bottom - top > _TALLEST_ROW or any(isinstance(item, PlacedTable) for item in left + right):
        return False
    x = min(item.left for item in right)
    above = [item for item in items if 0 < top - item.y < 45]
    below = [item for item in items if 0 < item.y - bottom < 45]
    return any(
        any(item.right < x for item in near) and any(abs(item.left - x) < 1.5 for item in near)
        for near in (above, below)
        if not any(item.left < x - 2 < item.right for item in near)
    )


def _order_at(items: list[Item], share: float) -> int:
    return sorted(item.order for item in items)[round(share * (len(items) - 1))]


def _in_step(left: Sequence[BBox], right: Sequence[BBox]) -> float:
    """The share of the shorter side's lines that have one of the other side beside them."""
    few, many = sorted(({round(item.bottom) for item in side} for side in (left, right)), key=len)
    return sum(bool({y - 1, y, y + 1} & many) for y in few) / max(1, len(few))


def _is_or_names_a_table(item: Item) -> bool:
    return isinstance(item, PlacedTable) or bool(CAPTION.match(item.text))


def _is_number(item: Item) -> bool:
    return isinstance(item, PlacedPhrase) and item.is_number


def _is_long(item: Item) -> bool:
    if not isinstance(item, PlacedPhrase) or item.width < 8 * item.size:
        return False
    return len(item.words) >= 4 or bool(UNSPACED.search(item.text))


def _flow(side: list[Item]) -> int:
    """How many of the lines run on into the next."""
    lines = [item for item in side if isinstance(item, PlacedPhrase) and not item.is_number]
    count = 0
    for index, line in enumerate(lines):
        if _is_long(line):
            nearby = lines[index + 1 : index + 5]
            after = next((b for b in nearby if b.top > line.y and abs(b.left - line.left) < 3 * line.size), None)
            if after and after.top - line.bottom < 1.2 * line.size:
                is_full = bool(UNSPACED.match(line.text[-1])) and line.right > after.right - line.size
                count += after.text[0].islower() or is_full
    return count
