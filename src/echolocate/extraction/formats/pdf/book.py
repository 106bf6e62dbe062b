"""The pages of an open PDF, each worked on only when it is asked for.

A page's text depends on its neighbours, but never on which pages were asked for before it.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.core.note import Note
from echolocate.core.tree import Node
from echolocate.extraction import ocr, pages
from echolocate.extraction.formats.pdf import checks, hyphens, margins, metadata, spelling
from echolocate.extraction.formats.pdf.carrying import LONGEST_TABLE, Blocks, with_carried
from echolocate.extraction.formats.pdf.characters import size_at
from echolocate.extraction.formats.pdf.page import Page, PlainPage
from echolocate.extraction.formats.pdf.pictures import pictures_of
from echolocate.extraction.layout.blocks import blocks_of
from echolocate.extraction.layout.headings import title_key
from echolocate.extraction.layout.lines import BREAK, Line
from echolocate.extraction.layout.nodes import nodes_of, picture
from echolocate.extraction.layout.passages import Passage

SCAN = "A scanned or damaged page, which is not read"
_SAMPLED_PAGES = 5
_SCAN_DPI = 200
_ODD_GEOMETRY = (ArithmeticError, LookupError, ValueError)
"""A page that trips the layout comes as plain text, and does not take the whole document with it."""
_NO_LAYOUT = Note(
    "Some pages come as plain text, so their columns and tables may be mixed up.",
    "部分页面只给出纯文本，其中的分栏和表格可能错乱。",
)


class _Layout(NamedTuple):
    blocks: Blocks
    head: list[Line]
    foot: list[Line]
    pictures: list[Passage]
    lost: list[str]
    """The lines of the plain text that the layout did not keep as they are."""


class Book:
    def __init__(self, pdf: pdfium.PdfDocument, url: str, known: Mapping[int, str] | None = None) -> None:
        """`known` is the plain text of the pages that have been read already."""
        self._pdf, self._url, self._known = pdf, url, known or {}
        self._count = len(pdf)
        if pdf.get_formtype() != raw.FORMTYPE_NONE:
            pdf.init_forms()
        self.plain = cache(self._plain)
        self._page = lru_cache(8)(lambda number: Page(pdf, number))
        self._layout = lru_cache(LONGEST_TABLE + 2)(self._lay_out)
        self._spelling = lru_cache(1)(self._read_spelling)
        self._vocabulary = lru_cache(8)(lambda number: hyphens.words_of(self.plain(number).text))

    @cached_property
    def bookmarks(self) -> dict[int, list[metadata.Bookmark]]:
        return metadata.bookmarks_of(self._pdf)

    def finished(self, number: int) -> list[Node]:
        def tidy(text: str) -> str:
            return spelling.respelled(self._spelling(number).mended(text) if BREAK in text else text)

        def running(lines: list[Line]) -> list[Node]:
            nodes = nodes_of([Passage("text", line.text) for line in lines], tidy)
            for line, node in zip(lines, nodes, strict=True):
                if margins.is_page_number(line) or self._recurs(line, number, (-1, -2)):
                    node.role = "furniture"  # only its first copy stays
            return nodes

        start, plain, layout = pages.start_of(number), self.plain(number), self._layout(number)
        if plain.is_scan:
            return [start, picture(SCAN, number), *nodes_of([Passage("text", plain.text)], tidy)]
        if layout is None:
            start.doubt = _NO_LAYOUT
            return [start, *nodes_of([Passage("text", plain.text)], tidy)]
        blocks = with_carried(number, layout.blocks, lambda other: one.blocks if (one := self._layout(other)) else [])
        for passage in (*self._unprinted_bookmarks(number, blocks), *layout.pictures):
            place = next((index for index, block in enumerate(blocks) if block.top > passage.top), len(blocks))
            blocks = [*blocks[:place], passage, *blocks[place:]]
        body = nodes_of(blocks if blocks or plain.text else [Passage("text", "(No text on this page.)")], tidy, number)
        if layout.lost:
            for line in layout.lost:
                for node in checks.likely_holders(line, body) or [start]:
                    node.doubt = checks.changed(number)
            body += nodes_of([Passage("text", "\n".join([checks.AS_DRAWN, *layout.lost]))], tidy)
        return [start, *running(layout.head), *checks.with_unknown_signs(body, number), *running(layout.foot)]

    def recognised(self, number: int) -> list[Node]:
        nodes: list[Node] = []
        with contextlib.suppress(pdfium.PdfiumError):
            page = self._pdf[number - 1]
            scale = min(_SCAN_DPI / 72, ocr.LONGEST_SIDE / max(*page.get_size(), 1))
            nodes = ocr.read(page.render(scale=scale).to_pil())
        return [pages.start_of(number), *(nodes or [picture("A page on which no text was recognised", number)])]

    def _plain(self, number: int) -> PlainPage:
        if number in self._known:
            return PlainPage(self._known[number], False)
        try:
            return self._page(number).plain()
        except pdfium.PdfiumError:
            return PlainPage("", True)

    def _read_spelling(self, number: int) -> hyphens.Spelling:
        around = range(max(1, number - 2), min(self._count, number + 2) + 1)
        return hyphens.Spelling(set().union(*map(self._vocabulary, around)), is_typeset=metadata.is_typeset(self._pdf))

    @cached_property
    def _body_size(self) -> float:
        sizes: Counter[float] = Counter()
        matrix = raw.FS_MATRIX()
        step = self._count // _SAMPLED_PAGES + 1
        for number in range(1 + step // 2, self._count + 1, step):
            with contextlib.suppress(pdfium.PdfiumError):
                text = self._page(number).text
                for index in range(0, min(text.count_chars(), 3000), 23):
                    if not raw.FPDFText_IsGenerated(text.raw, index):
                        sizes[round(size_at(text, index, matrix), 1)] += 1
        # Small print and tables may outweigh the running text, but large type seldom does.
        usual = [size for size, count in sizes.items() if count >= sizes.total() / 5 and 4 < size < 40]
        return max(usual, default=10.0)

    def _lay_out(self, number: int) -> _Layout | None:
        try:
            page = self._page(number)
            sheet = page.sheet(self._url)
        except pdfium.PdfiumError:
            return None
        if sheet is None:
            return None
        words, drawing = sheet.words, sheet.drawing
        head, foot = (
            list(takewhile(lambda line: self._recurs(line, number, (-1, -2, 1, 2)), lines))
            for lines in margins.candidates(words, drawing, page.frame.height, self._body_size)
        )
        running = {word for line in head + foot for word in line.words}
        if len(running) == len(words):
            head, foot, running = [], [], set()
        words = [word for word in words if word not in running]
        titles = page.tagged_headings() | {title_key(one.title): one.level for one in self.bookmarks.get(number, ())}
        try:
            blocks = blocks_of(words, drawing, self._body_size, titles)
        except _ODD_GEOMETRY:
            return None
        captions = [block for block in blocks if isinstance(block, Passage) and block.is_a_figures_caption]
        pictures = pictures_of(words, drawing, captions, page.frame.height)
        lost = checks.lost(self.plain(number).text, blocks, [*(line.text for line in head + foot), *sheet.mended])
        return _Layout(blocks, head, foot[::-1], pictures, lost)

    def _recurs(self, line: Line, number: int, distances: tuple[int, ...]) -> bool:
        for distance in distances:
            if 1 <= number + distance <= self._count:
                with contextlib.suppress(pdfium.PdfiumError):
                    if margins.recurs(line, self._page(number + distance).text_at(line), distance):
                        return True
        return False

    def _unprinted_bookmarks(self, number: int, blocks: Blocks) -> list[Passage]:
        """A bookmark whose title is not printed on its page becomes a heading where it leads."""
        printed = [title_key(block.whole_text[:300]) for block in blocks if isinstance(block, Passage)]
        return [
            Passage("heading", title, self._page(number).frame.point(*point)[1] - 5 if point else -5, level, True)
            for title, level, point in self.bookmarks.get(number, ())
            if not any(title_key(title) in text for text in printed)
        ]
