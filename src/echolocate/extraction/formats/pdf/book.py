"""The pages of an open PDF, each worked on only when it is asked for.

A page's text depends on its neighbours, but never on which pages were asked for before it.
"""

from __future__ import annotations

import contextlib
import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.core.document import Document, Label
from echolocate.extraction import ocr, pages
from echolocate.extraction.formats.pdf import hyphens, margins, metadata, overlays, plain
from echolocate.extraction.formats.pdf.carrying import LONGEST_TABLE, Blocks, with_carried
from echolocate.extraction.formats.pdf.characters import Characters, size_at
from echolocate.extraction.formats.pdf.frame import Frame
from echolocate.extraction.formats.pdf.graphics import drawing_of
from echolocate.extraction.formats.pdf.overlays import Entry, Mark
from echolocate.extraction.formats.pdf.overprint import printed_once
from echolocate.extraction.formats.pdf.signs import is_tex
from echolocate.extraction.layout.blocks import blocks_of
from echolocate.extraction.layout.fractions import with_fractions
from echolocate.extraction.layout.headings import title_key
from echolocate.extraction.layout.lines import BREAK, UNSPACED, Line
from echolocate.extraction.layout.passages import Passage
from echolocate.extraction.layout.shapes import Drawing, Word
from echolocate.extraction.layout.table import Table
from echolocate.extraction.layout.writing import written

_STAMP_CHARS = 60  # a scanned page may still carry a page number or a scanner's watermark as text
_MOST_PAGE_CHARS = 60_000
_SAMPLED_PAGES = 8
_MOST_PICTURES = 10
_SCAN_DPI = 200
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ODD_GEOMETRY = (ArithmeticError, LookupError, ValueError)
"""A page that trips the layout comes as plain text, and does not take the whole document with it."""


class PlainPage(NamedTuple):
    text: str
    is_scan: bool
    """What it shows is a picture, or is damaged."""


class _Sheet(NamedTuple):
    words: list[Word]
    drawing: Drawing
    frame: Frame
    edges: list[list[Line]]
    """The lines that may be running heads and feet."""


class Book:
    def __init__(self, pdf: pdfium.PdfDocument, url: str) -> None:
        self._pdf, self._url = pdf, url
        self._count = len(pdf)
        self.doubtful: set[int] = set()
        """The pages, of those finished, whose layout was not clear."""
        self.bookmarks = metadata.bookmarks_of(pdf)
        if pdf.get_formtype() != raw.FORMTYPE_NONE:
            pdf.init_forms()
        self.plain = cache(self._plain)
        self._sheet = lru_cache(8)(self._read_sheet)
        self._blocks = lru_cache(LONGEST_TABLE + 2)(self._lay_out)
        self._spelling = lru_cache(1)(self._read_spelling)
        self._vocabulary = lru_cache(8)(lambda number: hyphens.words_of(self.plain(number).text))

    def finished(self, number: int) -> Document:
        blocks = self._blocks(number)
        if blocks is None:
            self.doubtful.add(number)
            blocks = [Passage("text", self.plain(number).text)]
        elif any(block.is_doubtful if isinstance(block, Table) else block.kind == "rows" for block in blocks):
            self.doubtful.add(number)
        blocks = with_carried(number, blocks, lambda other: self._blocks(other) or [])

        def tidy(text: str) -> str:
            return plain.respelled(self._spelling(number).mended(text) if BREAK in text else text)

        text, labels = written(self._with_pictures(number, self._with_bookmarks(number, blocks)), tidy)
        return pages.page(number, text or "(No text on this page.)", labels)

    def recognised(self, number: int) -> Document:
        text = ""
        labels: list[Label] = []
        with contextlib.suppress(pdfium.PdfiumError), self._open(number) as page:
            scale = min(_SCAN_DPI / 72, ocr.LONGEST_SIDE / max(*page.get_size(), 1))
            text, labels = ocr.read(page.render(scale=scale).to_pil())
        return pages.page(number, text or "(No text was recognised on this page.)", labels)

    @contextlib.contextmanager
    def _open(self, number: int) -> Iterator[pdfium.PdfPage]:
        page = self._pdf[number - 1]
        try:
            yield page
        finally:
            page.close()

    def _read_spelling(self, number: int) -> hyphens.Spelling:
        around = range(max(1, number - 2), min(self._count, number + 2) + 1)
        return hyphens.Spelling(set().union(*map(self._vocabulary, around)), is_typeset=metadata.is_typeset(self._pdf))

    def _plain(self, number: int) -> PlainPage:
        try:
            with self._open(number) as page:
                characters = page.get_textpage()
                text = _plain_text(characters)
                if self._pdf.formenv:
                    found = overlays.annotations_of(self._pdf, page, Frame.of(page, characters), "")
                    text = "\n".join([text, *(entry.text for entry in found if isinstance(entry, Entry))]).strip()
                return PlainPage(text, len(text) <= _STAMP_CHARS and _is_picture(page))
        except pdfium.PdfiumError:
            return PlainPage("", True)

    @cached_property
    def _body_size(self) -> float:
        sizes: Counter[float] = Counter()
        matrix = raw.FS_MATRIX()
        for number in range(1, self._count + 1, self._count // _SAMPLED_PAGES + 1):
            with contextlib.suppress(pdfium.PdfiumError), self._open(number) as page:
                text = page.get_textpage()
                for index in range(0, min(text.count_chars(), 3000), 23):
                    if not raw.FPDFText_IsGenerated(text.raw, index):
                        sizes[round(size_at(text, index, matrix), 1)] += 1
        # Small print and tables may outweigh the running text, but large type seldom does.
        usual = [size for size, count in sizes.items() if count >= sizes.total() / 5 and 4 < size < 40]
        return max(usual, default=10.0)

    def _read_sheet(self, number: int) -> _Sheet | None:
        """None for a page that is beyond our layout: damaged, huge, or not written from left to right."""
        try:
            with self._open(number) as page:
                text = page.get_textpage()
                if text.count_chars() > _MOST_PAGE_CHARS:
                    return None
                frame = Frame.of(page, text)
                words, drawing = Characters(text, frame).words(), drawing_of(page, frame)
                found = list(overlays.annotations_of(self._pdf, page, frame, self._url))
        except pdfium.PdfiumError:
            return None
        if not _is_left_to_right(words):
            return None
        words = with_fractions(printed_once(words), drawing)
        marks = [*(mark for mark in found if isinstance(mark, Mark)), *overlays.strokes(words, drawing)]
        words = overlays.with_marks(words + overlays.underscores(words, drawing), marks)
        edges = margins.candidates(words, drawing, frame.height, self._body_size)
        words = overlays.with_entries(words, [entry for entry in found if isinstance(entry, Entry)])
        return _Sheet(words, drawing, frame, edges)

    def _lay_out(self, number: int) -> Blocks | None:
        sheet = self._sheet(number)
        if sheet is None:
            return None
        others = (other for other in (number - 1, number + 1, number - 2, number + 2) if 1 <= other <= self._count)
        nearby = ((other - number, found.edges) for other in others if (found := self._sheet(other)))
        running = margins.running(sheet.edges, nearby)
        if len(running) == len(sheet.words):
            running = set()
        levels = {title_key(mark.title): mark.level for mark in self.bookmarks.get(number, ())}
        words = [word for word in sheet.words if word not in running]
        digits = _digits(word.text for word in words)
        try:
            blocks = blocks_of(words, sheet.drawing, self._body_size, levels)
        except _ODD_GEOMETRY:
            return None
        texts = (block.text if isinstance(block, Passage) else "".join(chain(*block.rows)) for block in blocks)
        return None if digits - _digits(texts) else blocks  # plain text is better than a layout that lost a number

    def _with_pictures(self, number: int, blocks: Blocks) -> Blocks:
        """A picture may be a table, whose figures must not be missing without a word. A logo or a backdrop is none."""
        sheet = self._sheet(number)
        if sheet is None or not blocks:
            return blocks
        large = [box for box in sheet.drawing.pictures if box.width > 120 and box.height > 60][:_MOST_PICTURES]
        for box in large:
            if not any(map(box.holds, sheet.words)):
                blocks = _inserted(blocks, Passage("text", "(A picture, which is not read.)", box.y))
        return blocks

    def _with_bookmarks(self, number: int, blocks: Blocks) -> Blocks:
        """A bookmark whose title is not printed on its page becomes a heading where it leads."""
        printed = [title_key(block.text[:300]) for block in blocks if isinstance(block, Passage)]
        sheet = self._sheet(number)
        for title, level, point in self.bookmarks.get(number, ()):
            if not any(title_key(title) in text for text in printed):
                top = sheet.frame.point(*point)[1] if sheet and point else 0
                blocks = _inserted(blocks, Passage("heading", title, top - 5, level))
        return blocks


def _inserted(blocks: Blocks, passage: Passage) -> Blocks:
    place = next((index for index, block in enumerate(blocks) if block.top > passage.top), len(blocks))
    return [*blocks[:place], passage, *blocks[place:]]


def _digits(texts: Iterable[str]) -> Counter[str]:
    text = "".join(texts)
    return Counter({digit: text.count(digit) for digit in string.digits})


def _is_picture(page: pdfium.PdfPage) -> bool:
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > width * height / 2)


def _is_left_to_right(words: list[Word]) -> bool:
    foreign = [word for word in words if not word.text.isascii()]
    backward = sum(bool(_RIGHT_TO_LEFT.search(word.text)) for word in foreign)
    downward = sum(
        len(a.text) == 1 and bool(UNSPACED.match(a.text)) and abs(a.x - b.x) < 1 and 0 < b.y - a.y < 1.3 * a.size
        for a, b in pairwise(foreign)
    )
    return backward <= 0.1 * len(words) and downward <= 0.6 * len(words)


def _plain_text(page: pdfium.PdfTextPage) -> str:
    return plain.in_lines(
        page.get_text_range(), lambda at: is_tex(page, raw.FPDFText_GetCharIndexFromTextIndex(page.raw, at))
    )
