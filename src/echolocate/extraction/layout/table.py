"""A table, however it was found."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from echolocate.extraction.layout.shapes import BBox

_FIGURES = re.compile(r"(?![-−]?\d{1,3}(?: \d{3})+(?:[.,]\d+)?$)[-−$]?\d[\d.,]*%?(?: [-−$]?\d[\d.,]*%?)+")
"""Several figures, and not one whose thousands are parted by spaces."""
_LABEL = re.compile(r"[^\W\d]{2} ?: ")
_DECIMAL = re.compile(r"-?[\d,]+\.\d+")
_JOINED_CELLS = re.compile(
    r"(?:[^\W\d]{2} ?-?(?:\d{3,}\.\d\d?|\d{1,3}(?:,\d{3})+(?:\.\d+)?)|\d \d{4}[-/]\d\d[-/]\d\d)$"
)
"""A name and then an amount, or a number and then a date."""


@dataclass(slots=True, eq=False)
class Table(BBox):
    rows: list[list[str]]
    """A cell is repeated over its span."""
    header_rows: int
    """0 if it starts with values."""
    columns: list[float]
    """The middle of each column."""
    order: int
    """Where it starts in the order of drawing."""
    has_own_header: bool
    """Its first row is set off as a header, so it does not merely go on from the page before."""

    @property
    def is_doubtful(self) -> bool:
        """Whether cells hold several figures or labels, as where two columns were taken for one, or parts of one."""
        if any(row[0].endswith(":") and row[0].count(":") > 2 and any(row[1:]) for row in self.rows):
            return True
        if sum(sum(len(_LABEL.findall(cell)) > 1 for cell in set(row)) > 1 for row in self.rows) > 2:
            return True
        if any(_is_rest_of(row, above) for above, row in pairwise(self.rows)):
            return True
        for cells in zip(*self.rows, strict=False):
            if sum(bool(_JOINED_CELLS.search(cell)) for cell in cells) > max(3, 0.6 * len(cells)):
                return True
        return sum(" " in cell and bool(_FIGURES.fullmatch(cell)) for row in self.rows for cell in row) > 1

    def may_continue(self, earlier: Table) -> bool:
        if self.has_own_header or len(self.columns) != len(earlier.columns):
            return False
        shift = self.columns[0] - earlier.columns[0]  # facing pages have different margins
        slack = self.width / len(self.columns) / 3
        return all(abs(x - shift - other) < slack for x, other in zip(self.columns, earlier.columns, strict=True))


def _is_rest_of(row: list[str], above: list[str]) -> bool:
    """Whether it holds only the last digits of figures that were too wide for their columns."""
    pairs = [(cell, over) for cell, over in zip(row, above, strict=False) if cell]
    is_short = 0 < 2 * len(pairs) <= sum(map(bool, above))
    return is_short and all(cell.isdecimal() and len(cell) < 4 and _DECIMAL.fullmatch(over) for cell, over in pairs)
