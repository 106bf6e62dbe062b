"""The rows that open groups in a table whose first cells come again in each group."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from itertools import groupby, pairwise

from echolocate.excerpt.segments import Segments

_FIRST_CELL = re.compile(r"[>: ]{0,60}\|((?:\\.|[^|\\\n])*)")
_NEARBY_ROWS = 6


class RowGroups:
    """A row opens a group if its first cell stands once in the table and that of the next row comes again."""

    def __init__(self, segments: Segments, table: range) -> None:
        rows = (row for row in table if segments.is_row(row) and segments.starts_line(row))
        matches = ((row, _FIRST_CELL.match(segments.quote(row))) for row in rows)
        cells = {row: cell for row, match in matches if match and (cell := match[1].strip())}
        # The same cell in neighbouring rows is a key that the table is sorted by, and counts once.
        counts = Counter(cell for cell, _ in groupby(cells.values()))
        self._repeated = {row for row, cell in cells.items() if counts[cell] > 1}
        followers = {
            row: cells[after] for row, after in pairwise(cells) if row not in self._repeated and after in self._repeated
        }
        self._openers = list(followers)
        # Groups may nest. The outer ones start with the same cell as the table's first group.
        self._outer = [row for row, cell in followers.items() if cell == followers[self._openers[0]]]

    def above(self, row: int) -> list[int]:
        """The rows without which `row` would seem to be in another group."""
        outer = _last_before(self._outer, row + 1)
        if row not in self._repeated:
            return outer if _last_before(self._openers, row + 1) == [row] else []
        nearest = _last_before(self._openers, row)
        if nearest and row - nearest[0] <= _NEARBY_ROWS:
            return [*outer, *range(nearest[0], row)]  # a row between them may open a group too
        return outer + nearest


def _last_before(rows: list[int], stop: int) -> list[int]:
    place = bisect_left(rows, stop)
    return [rows[place - 1]] if place else []
