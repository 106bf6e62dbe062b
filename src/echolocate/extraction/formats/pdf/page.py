"""One page as PDFium gives it: its plain text, or its words and rules in their places."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.extraction.formats.pdf import overlays, spelling, tags
from echolocate.extraction.formats.pdf.characters import ACCENT, Characters
from echolocate.extraction.formats.pdf.frame import Frame
from echolocate.extraction.formats.pdf.graphics import drawing_of
from echolocate.extraction.formats.pdf.overlays import Entry, Mark
from echolocate.extraction.formats.pdf.overprint import printed_once
from echolocate.extraction.formats.pdf.signs import RIGHT_TO_LEFT, characters_of
from echolocate.extraction.layout.figures import with_currencies
from echolocate.extraction.layout.fractions import with_fractions, with_roots
from echolocate.extraction.layout.shapes import BBox, Drawing, Word

_STAMP_CHARS = 60  # a scanned page may still carry a page number or a scanner's watermark as text
_MOST_CHARS = 60_000


class PlainPage(NamedTuple):
    text: str
    is_scan: bool
    """What it shows is a picture, or is damaged."""


class Sheet(NamedTuple):
    words: list[Word]
    drawing: Drawing
    mended: list[str]
    """Words that were dropped or changed on purpose, as PDFium has them."""


class Page:
    def __init__(self, pdf: pdfium.PdfDocument, number: int) -> None:
        self._pdf, self._page = pdf, pdf[number - 1]
        self.text = self._page.get_textpage()

    def __del__(self) -> None:
        if hasattr(self, "_page"):
            self._page.close()  # it is part of a cycle, so it would keep its memory until a collection

    @cached_property
    def frame(self) -> Frame:
        return Frame.of(self._page, self.text)

    @cached_property
    def _characters(self) -> str:
        return characters_of(self.text)

    def plain(self) -> PlainPage:
        """In the order of drawing, with `BREAK` for each hyphen at a line's end."""
        text = spelling.respelled(self._characters.replace("\r", "").replace("\0", "")).strip()
        if self._pdf.formenv:
            found = overlays.annotations_of(self._pdf, self._page, self.frame, "")
            text = "\n".join([text, *(entry.text for entry in found if isinstance(entry, Entry))]).strip()
        return PlainPage(text, len(text) <= _STAMP_CHARS and self._is_a_picture())

    def text_at(self, line: BBox) -> str:
        """What stands at the height of a line of another page, down to its full stops."""
        return str(self.text.get_text_bounded(*self.frame.strip(line.y - 1, line.y + 0.3 * line.height)))

    def tagged_headings(self) -> dict[str, int]:
        return tags.headings_of(self._page, self.text, self._characters)

    def sheet(self, url: str) -> Sheet | None:
        """None for a page that is beyond our layout: huge, or written from right to left."""
        characters = self._characters
        if len(characters) > _MOST_CHARS or len(RIGHT_TO_LEFT.findall(characters)) > 0.1 * len(characters):
            return None
        drawn, drawing = Characters(self.text, characters, self.frame).words(), drawing_of(self._page, self.frame)
        found = list(overlays.annotations_of(self._pdf, self._page, self.frame, url))
        words = printed_once(drawn)
        kept = set(words)
        mended = [word.text for word in drawn if word not in kept]
        mended += filter(ACCENT.search, characters.split())
        mended += (one.text + other.text for one, other in pairwise(drawn) if other.top > one.y and len(one.text) == 1)
        for step in (with_roots, with_fractions, with_roots):  # either may stand inside the other
            words = step(words, drawing)
        words = with_currencies(words)
        marks = [*(mark for mark in found if isinstance(mark, Mark)), *overlays.strokes(words, drawing)]
        words = overlays.with_marks(words + overlays.underscores(words, drawing), marks)
        words = overlays.with_entries(words, [entry for entry in found if isinstance(entry, Entry)])
        return Sheet(words, drawing, mended)

    def _is_a_picture(self) -> bool:
        width, height = self._page.get_size()
        bounds = (image.get_bounds() for image in self._page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
        return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > width * height / 2)
