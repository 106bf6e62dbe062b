"""The meaning that a PDF page holds only in where its characters stand: the indentation of code, and exponents.

Asking for a character's place is slow, so only the few that may matter are asked about.
"""

from __future__ import annotations

import re
from itertools import groupby

import pypdfium2 as pdfium

_CODE = re.compile(r"(?:[{}]|\);|\):)\r\n|\n ")
_LINE = re.compile(r"[^\r\n]+")
# Without its raised position, a power of ten or two reads as another number. PDFium may end the line after it.
_POWER = re.compile(r"(10(?<![\w.,]10)|2(?<![\w.,]2))([-−–]?\d{1,2})\b(?:\r\n(?= ))?")
_TOLERANCE = 0.02  # of a character's width
_MOST_INDENT = 40


def laid_out(page: pdfium.PdfTextPage) -> str:
    """The page's text, with lines of code indented and powers written as `10^3`."""
    text: str = page.get_text_range()
    if len(text) != page.count_chars():
        return text  # positions in the text are not the characters' numbers
    edits = _exponents(page, text) + (_indents(page, text) if _CODE.search(text) else [])
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join(pieces) + text[done:]


def _exponents(page: pdfium.PdfTextPage, text: str) -> list[tuple[int, int, str]]:
    edits = []
    for power in _POWER.finditer(text):
        base, last = _box(page, power.start()), _box(page, power.end(2) - 1)
        height = base.top - base.bottom
        if last.bottom - base.bottom > 0.2 * height and last.top - last.bottom < 0.95 * height:
            edits.append((power.start(2), power.end(), f"^{power[2]}"))
    return edits


def _indents(page: pdfium.PdfTextPage, text: str) -> list[tuple[int, int, str]]:
    """Each run of lines in one fixed-width font is indented from its leftmost line."""
    lines = [(line.start(), line.end() - len(line[0].lstrip()), line) for line in _LINE.finditer(text)]
    placed = [(start, ink, *_grid(page, ink, ink + len(line[0].strip()) - 1)) for start, ink, line in lines]
    edits = []
    for width, group in groupby(placed, key=lambda line: line[3]):
        run = list(group)
        margin = min(left for _, _, left, _ in run)
        for start, ink, left, _ in run:
            if width and 0 < (columns := round((left - margin) / width)) <= _MOST_INDENT:
                edits.append((start, ink, " " * columns))
    return edits


def _grid(page: pdfium.PdfTextPage, first: int, last: int) -> tuple[float, float]:
    """Where a line starts, and the width of its characters if they all seem to have the same, else 0."""
    start = _box(page, first)
    width = start.right - start.left
    boxes = (_box(page, index) for index in (last, min(first + 1, last)))
    is_fixed = last >= first and all(
        box.right == box.left or abs(box.right - box.left - width) < _TOLERANCE * width for box in boxes
    )
    return start.left, round(width, 1) if is_fixed else 0


def _box(page: pdfium.PdfTextPage, index: int) -> pdfium.raw.FS_RECTF:
    box = pdfium.raw.FS_RECTF()
    pdfium.raw.FPDFText_GetLooseCharBox(page.raw, index, box)
    return box
