"""The text of a PDF, under a heading for each page."""

from __future__ import annotations

import logging
import re
import unicodedata
from itertools import islice, pairwise

import pypdfium2 as pdfium

from echolocate.core.document import Document
from echolocate.core.failure import Failure, Kind
from echolocate.extraction.formats.pdf import hyphens
from echolocate.extraction.formats.pdf.layout import laid_out
from echolocate.text.dates import iso_date

MOST_PAGES = 5000
MOST_CHARS = 20_000_000
_WRAPPED_CHARS = 18  # even a narrow column of Chinese has this many; a list of terms has fewer
_STAMP_CHARS = 60  # a scanned page may still carry a page number or a scanner's watermark as text

# Fonts often map a Han character to the radical that looks the same, and Latin pairs to ligatures. Neither matches
# a search. Unicode gives no equivalent for the simplified radicals, so those are listed.
_LOOKALIKE = re.compile("[\u2e80-\u2fdf\uf900-\ufb06]")
_SIMPLIFIED_RADICALS = dict(
    zip(
        "⺠⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
        strict=True,
    )
)
_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe]\n?")
_INVISIBLE = re.compile("[\x00\r\xad]")
_MARKUP_LOOKALIKE = re.compile(r"^(?: {0,3}(?=#{1,6}[ \t])|[ \t]*+(?=```|~~~)|(?=---|===))", re.MULTILINE)
_FILE_NAME = re.compile(r"^(?:untitled|microsoft word - )|\.(?:docx?|dvi|pdf|tex|indd|pptx?)$", re.IGNORECASE)
_LOSSES = "PDF text loses its layout: table columns and empty cells, most superscripts, and some indentation."

# With no handler, the library's remarks on odd bookmarks would go to stderr.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


def read_pdf(body: bytes, url: str) -> Document:
    try:
        with pdfium.PdfDocument(body) as pdf:
            return _document(pdf, url)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Failure(Kind.UNUSABLE, "The PDF is locked with a password, so its text cannot be read.") from None
        raise Failure(Kind.UNUSABLE, "The PDF is damaged or incomplete, so its text cannot be read.") from None


def _document(pdf: pdfium.PdfDocument, url: str) -> Document:
    texts: list[str] = []
    unread: list[int] = []
    stamps: set[str] = set()
    size, has_text = 0, False
    for number in range(1, min(len(pdf), MOST_PAGES) + 1):
        text, is_unread = _page(pdf, number)
        if is_unread:
            unread.append(number)
            stamps.add("".join(filter(str.isalpha, text)))
        # A watermark is the same on every page; the few words on slides with a backdrop are not.
        has_text = has_text or bool(text and not is_unread) or len(stamps) > 2
        texts.append(text)
        size += len(text)
        if size > MOST_CHARS:
            break
    if not has_text:
        raise Failure(
            Kind.UNUSABLE, "The PDF has no text to read: its pages are scanned images or blank. It needs OCR."
        )

    notes = []
    if unread:
        listed = ", ".join(map(str, unread[:10])) + (f" and {len(unread) - 10} more" if len(unread) > 10 else "")
        notes.append(
            f"These pages of the PDF are scanned, pictures or damaged, so what they show was not read: {listed}."
        )
    if len(texts) < len(pdf):
        notes.append(f"The PDF was cut: only the first {len(texts)} of its {len(pdf)} pages were read.")
    content, anchors = _under_headings(hyphens.mended(texts), _sections(pdf))
    title = " ".join(_metadata(pdf, "Title").split())
    return Document(
        content,
        title="" if _FILE_NAME.search(title) else title,
        published_at=iso_date(_metadata(pdf, "CreationDate").removeprefix("D:")[:8]),
        anchors=anchors,
        notes=(*notes, _LOSSES),
        url=url,
    )


def _under_headings(texts: list[str], sections: dict[int, str]) -> tuple[str, dict[str, int]]:
    """The pages as one text, and where each starts in it."""
    parts: list[str] = []
    anchors: dict[str, int] = {}
    offset = 0
    for number, text in enumerate(texts, start=1):
        heading = f"## Page {number}: {sections[number]}" if number in sections else f"## Page {number}"
        parts.append(f"{heading}\n\n{text or '(No text on this page.)'}")
        anchors[f"page={number}"] = offset
        offset += len(parts[-1]) + 2
    return "\n\n".join(parts), anchors


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""


def _sections(pdf: pdfium.PdfDocument) -> dict[int, str]:
    """The first bookmark on each page, so that an outline names more than page numbers."""
    titles: dict[int, str] = {}
    try:
        for bookmark in islice(pdf.get_toc(max_depth=3), MOST_PAGES):
            destination = bookmark.get_dest()
            index = destination.get_index() if destination else None
            if index is not None and (title := " ".join(bookmark.get_title().split())[:80]):
                titles.setdefault(index + 1, title)
    except (UnicodeError, pdfium.PdfiumError):
        pass  # damaged bookmarks take nothing away from the text
    return titles


def _page(pdf: pdfium.PdfDocument, number: int) -> tuple[str, bool]:
    """A page's text, and whether what the page shows is beyond reading."""
    try:
        page = pdf[number - 1]
    except pdfium.PdfiumError:
        return "", True
    try:
        text = _tidied(laid_out(page.get_textpage()))
        return text, len(text) <= _STAMP_CHARS and _is_picture(page)
    finally:
        page.close()


def _is_picture(page: pdfium.PdfPage) -> bool:
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > width * height / 2)


def _tidied(text: str) -> str:
    text = _HYPHEN_AT_LINE_END.sub(hyphens.BREAK, _INVISIBLE.sub("", text))
    text = _LOOKALIKE.sub(lambda m: _SIMPLIFIED_RADICALS.get(m[0]) or unicodedata.normalize("NFKC", m[0]), text)
    lines = [line.rstrip() for line in _MARKUP_LOOKALIKE.sub(r"\g<0>\\", text).split("\n") if line.strip()]
    if not lines:
        return ""
    full_width = sorted(map(len, lines))[len(lines) * 3 // 4]
    ends = ("\n" if after.startswith("  ") else _line_end(line, full_width) for line, after in pairwise([*lines, ""]))
    return "".join(line + end for line, end in zip(lines, ends, strict=True)).rstrip()


def _line_end(line: str, full_width: int) -> str:
    """A PDF has lines and no paragraphs. A sentence that stops well short of the margin ends one."""
    if len(line) < 0.85 * full_width:
        return "\n\n" if line[-1] in ".!?:。！？：" else "\n"
    # Chinese and Japanese wrap in the middle of words, which a search would then miss.
    return "" if len(line) >= _WRAPPED_CHARS and "\u3041" <= line[-1] <= "\u9fff" else "\n"
