"""A PDF as a document: every page laid out, or a draft whose pages are laid out as they are shown."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate

import pypdfium2 as pdfium

from echolocate.core.document import Document, Draft, Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note, own
from echolocate.core.tree import Node
from echolocate.document.from_markdown import literal
from echolocate.extraction import ocr, pages
from echolocate.extraction.format import MB, Source
from echolocate.extraction.formats.pdf import metadata, spelling
from echolocate.extraction.formats.pdf.book import SCAN, Book

MOST_PAGES = 5000
MOST_CHARS = 20_000_000
MOST_PAGES_AT_ONCE = 30
_SCAN_CHARS = 3000
"""The offsets that a draft keeps for a page whose text is not known yet."""
_LARGE = 2 * MB
_IMAGE = re.compile(rb"/Subtype\s*/Image\b(?:(?!endobj).){0,2000}?stream\r?\n", re.DOTALL)
_LOCKED = Note("The PDF is locked with a password, so it cannot be read.", "该 PDF 有密码保护，无法读取。")
_DAMAGED = Note("The PDF is damaged or incomplete, so it cannot be read.", "该 PDF 已损坏或不完整，无法读取。")
_SCANNED = Note("The PDF has no text to read: its pages are scanned images.", "该 PDF 是扫描件，没有可读取的文字。")

# With no handler, the library's remarks on odd bookmarks would go to stderr.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


def read_pdf(source: Source) -> Document:
    with opened(source.body) as pdf:
        book = Book(pdf, source.url, source.plain_pages)
        return _finished(book, source.pages, source) if source.pages else _whole(pdf, book, source)


@contextmanager
def opened(body: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with pdfium.PdfDocument(body) as pdf:
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Failure(Kind.UNUSABLE, _LOCKED) from None
        raise Failure(Kind.UNUSABLE, _DAMAGED) from None


def _whole(pdf: pdfium.PdfDocument, book: Book, source: Source) -> Document:
    numbers = within_limits(book, range(1, min(len(pdf), MOST_PAGES) + 1), MOST_CHARS)
    scans = [number for number in numbers if book.plain(number).is_scan]
    if not (scans and source.ocr) and not _has_text(book, numbers):
        if scans:
            raise ocr.switched_off(_SCANNED)
        raise Failure(Kind.UNUSABLE, "The PDF has no text to read: its pages are blank, or hold only drawings.")
    notes, omitted = [], []
    if scans and source.ocr:
        try:
            ocr.require()
        except Failure:
            if not _has_text(book, numbers):
                raise
            source = replace(source, ocr=False)
    if scans and not source.ocr:
        notes.append(_unread(scans))
        omitted.append(Omission("scan", len(scans)))
    if len(numbers) < len(pdf):
        notes.append(_cut(len(numbers), len(pdf)))
        omitted.append(Omission("cut"))

    to_recognise = scans if source.ocr else []
    if source.may_draft and (to_recognise or len(numbers) > MOST_PAGES_AT_ONCE):
        document = _draft(book, numbers, to_recognise, source.body)
    else:
        document = _finished(book, numbers, source)
    return replace(
        document,
        title=metadata.title_of(pdf),
        published_at=metadata.date_of(pdf, book.plain(1).text),
        notes=(*notes, *document.notes),
        omitted=(*omitted, *document.omitted),
        url=source.url,
    )


def within_limits(book: Book, numbers: range, most_chars: int) -> range:
    sizes = accumulate(len(book.plain(number).text) for number in numbers)
    return numbers[: next((count for count, size in enumerate(sizes, 1) if size > most_chars), None)]


def _has_text(book: Book, numbers: range) -> bool:
    found = [book.plain(number) for number in numbers]
    # A watermark is the same on every page; the few words on slides with a backdrop are not.
    stamps = {"".join(filter(str.isalpha, text)) for text, is_scan in found if is_scan}
    return len(stamps) > 2 or any(text and not is_scan for text, is_scan in found)


def _finished(book: Book, numbers: Sequence[int], source: Source) -> Document:
    scans = {number for number in numbers if source.ocr and book.plain(number).is_scan}
    nodes = [node for number in numbers for node in (book.recognised if number in scans else book.finished)(number)]
    pictures = sum(node.kind == "image" and node.text != SCAN for node in nodes)
    return pages.document(
        nodes,
        url=source.url,
        whole_page=source.whole_page,
        notes=(ocr.RECOGNISED,) if scans else (),
        omitted=(Omission("images", pictures),) if pictures else (),
    )


def _draft(book: Book, numbers: range, scans: list[int], body: bytes) -> Document:
    nodes = []
    for number in numbers:
        nodes.append(pages.start_of(number))
        nodes += (Node("heading", title, level=level + 2) for title, level, _ in book.bookmarks.get(number, ()))
        text = spelling.for_ranking(book.plain(number).text)
        nodes.append(Node("paragraph", literal(text.ljust(_SCAN_CHARS if number in scans else 30))))
    is_slimmed = len(body) > _LARGE and not scans
    file = pages.pack(_without_pictures(body) if is_slimmed else body, compress=is_slimmed)
    return pages.document(nodes, draft=Draft(file, scans))


def _without_pictures(body: bytes) -> bytes:
    """With zeros for the data of its images, so that a large file fits the cache. All else keeps its place."""
    blanked, end = bytearray(body), 0
    while (image := _IMAGE.search(body, end)) and (end := body.find(b"endstream", image.end())) > 0:
        size = max(0, end - 2 - image.end())
        blanked[image.end() : image.end() + size] = bytes(size)
    return bytes(blanked)


def _listed(numbers: Sequence[int]) -> Note:
    return own(", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else ""))


def _unread(scans: list[int]) -> Note:
    return Note(
        "These pages of the PDF are scanned, pictures or damaged, so what they show was not read: {pages}."
        " Text recognition (the `ocr` setting and its extra) reads scans.",
        "PDF 的这些页是扫描件、图片或已损坏，其内容未读取：{pages}。文字识别（`ocr` 设置及其组件）可读取扫描件。",
        pages=_listed(scans),
    )


def _cut(read: int, count: int) -> Note:
    return Note(
        "The PDF was cut: only the first {read} of its {count} pages were read.",
        "PDF 已截断：共 {count} 页，只读取了前 {read} 页。",
        read=read,
        count=count,
    )
