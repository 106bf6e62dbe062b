"""From a PDF page's own coordinates to those of the layout, in which most of its text is upright."""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.extraction.layout.shapes import BBox

_SAMPLES = 40


class Frame(NamedTuple):
    turns: int
    """Quarter turns, anticlockwise, from the page's x axis to the direction of its text."""
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def of(cls, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> Frame:
        matrix, count = raw.FS_MATRIX(), text.count_chars()
        votes: Counter[int] = Counter()
        for index in range(0, count, count // _SAMPLES + 1):
            if not raw.FPDFText_IsGenerated(text.raw, index) and raw.FPDFText_GetMatrix(text.raw, index, matrix):
                votes[round(turns_of(matrix)) % 4] += 1
        return cls(votes.most_common(1)[0][0] if votes else page.get_rotation() // 90, *page.get_bbox())

    @property
    def height(self) -> float:
        return self.right - self.left if self.turns % 2 else self.top - self.bottom

    def point(self, x: float, y: float) -> tuple[float, float]:
        if self.turns == 0:
            return x - self.left, self.top - y
        if self.turns == 1:
            return y - self.bottom, x - self.left
        if self.turns == 2:
            return self.right - x, y - self.bottom
        return self.top - y, self.right - x

    def box(self, left: float, bottom: float, right: float, top: float) -> BBox:
        (x1, y1), (x2, y2) = self.point(left, bottom), self.point(right, top)
        return BBox(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


def turns_of(matrix: raw.FS_MATRIX) -> float:
    return math.atan2(matrix.b, matrix.a) / (math.pi / 2)
