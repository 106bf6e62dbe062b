"""What a PDF says of itself: its title, its date and its bookmarks."""

from __future__ import annotations

import ctypes
import re
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.text.dates import iso_date

_MOST_BOOKMARKS = 5000
# Ghostscript may also take the name of one of TeX's fonts for the title.
_FILE_NAME = re.compile(
    r"^(?:untitled|microsoft word - |cm[a-z]+\d+$)|\.(?:docx?|dvi|pdf|tex|indd|pptx?)$", re.IGNORECASE
)
_DATED = re.compile(
    r"^ *(?:published(?: online| on)?|issued(?: on)?|(?:publication|release|issue) date)[ :]*(.{8,20})"
    r"|(?:发布日期|发布时间|印发日期)[ :：]*(.{8,20})"
    r"|(\d{4}[-年]\d\d?[-月]\d\d?日?) *(?:发布|印发)",
    re.IGNORECASE | re.MULTILINE,
)


class Bookmark(NamedTuple):
    title: str
    level: int
    point: tuple[float, float] | None
    """Where on its page it leads."""


def title_of(pdf: pdfium.PdfDocument) -> str:
    title = " ".join(_entry(pdf, "Title").split())
    return "" if _FILE_NAME.search(title) else title


def is_typeset(pdf: pdfium.PdfDocument) -> bool:
    """False for the programs that split no word at a line's end unless they are told to."""
    return not re.search("Skia|Microsoft|LibreOffice|WPS|wkhtml", _entry(pdf, "Producer") + _entry(pdf, "Creator"))


def date_of(pdf: pdfium.PdfDocument, first_page: str) -> str | None:
    """The date that the first page gives as its own. The day the file was made counts only if it is printed."""
    first_page = first_page[:10_000]
    for dated in _DATED.finditer(first_page):
        if day := iso_date(dated[1] or dated[2] or dated[3]):
            return day
    made = iso_date(_entry(pdf, "CreationDate").removeprefix("D:")[:8])
    years = re.finditer(made[:4], first_page) if made else ()
    return made if any(iso_date(first_page[max(0, y.start() - 20) : y.end() + 10]) == made for y in years) else None


def bookmarks_of(pdf: pdfium.PdfDocument) -> dict[int, list[Bookmark]]:
    """By page number."""
    found: dict[int, list[Bookmark]] = defaultdict(list)
    try:
        for bookmark in islice(pdf.get_toc(max_depth=4), _MOST_BOOKMARKS):
            destination = bookmark.get_dest()
            index = destination.get_index() if destination else None
            if (
                index is not None
                and (title := " ".join(bookmark.get_title().split())[:200])
                and not _FILE_NAME.search(title)
            ):
                found[index + 1].append(Bookmark(title, bookmark.level + 1, _point(destination)))
    except (UnicodeError, pdfium.PdfiumError):
        pass  # damaged bookmarks take nothing away from the text
    return dict(found)


def _point(destination: pdfium.PdfDest) -> tuple[float, float] | None:
    has_x, has_y, has_zoom = (ctypes.c_int() for _ in range(3))
    x, y, zoom = (ctypes.c_float() for _ in range(3))
    raw.FPDFDest_GetLocationInPage(destination.raw, has_x, has_y, has_zoom, x, y, zoom)
    return (x.value, y.value) if has_y.value else None


def _entry(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""
