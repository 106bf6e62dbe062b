"""An Office file as a Document, by way of anydoc.

Only `to_document` is called. It is compiled code with no way to the network; anydoc's hosted OCR is in other functions.
"""

from __future__ import annotations

import re
from dataclasses import replace
from html import unescape

from echolocate.core.document import Document, Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.extraction import archive
from echolocate.extraction.formats.html.extract import extract_html
from echolocate.extraction.formats.office import marks
from echolocate.extraction.formats.office.sheets import Row, sheets_document

try:
    import anydoc
except ModuleNotFoundError as error:
    raise Failure(Kind.UNUSABLE, "Office files need firecrawl-anydoc, which is not installed here.") from error

from echolocate.extraction.formats.office.markup import Markup, plain_text

_UNMARKED = Note(
    "In this old format raised and lowered text is not marked, so a power or a note's mark may look like a digit.",
    "此旧格式无法标出上标和下标，幂或脚注标记可能看起来像普通数字。",
)
_HIDDEN = Note("Hidden sheets, rows and columns are left out.", "隐藏的工作表、行和列未包含在内。")
_UNCALCULATED = Note(
    "Some formulas were saved with no result, so their cells are empty here.",
    "部分公式保存时没有结果，相应单元格在此为空。",
)


def convert_office(body: bytes, url: str) -> Document:
    parts = archive.unpack(body) if body.startswith(b"PK") else {}
    is_rtf = body.startswith(b"{")
    marked = archive.repack(marks.mark_package(dict(parts))) if parts else marks.mark_rtf(body) if is_rtf else body
    try:
        kind = anydoc.format_from_bytes(marked)
        model = anydoc.to_document(marked)
    except anydoc.EncryptedError:
        raise Failure(Kind.UNUSABLE, "The file is locked with a password, so its text cannot be read.") from None
    except anydoc.ResourceLimitError as error:
        raise Failure(Kind.UNUSABLE, f"The file is too large or too deeply nested to read ({error.limit}).") from None
    except anydoc.ConvertError:
        raise Failure(Kind.UNUSABLE, "The file is damaged, or of a kind that cannot be read.") from None

    if kind in ("xlsx", "ods"):
        pictures = sum(name.startswith(("xl/charts/chart", "xl/media/")) for name in parts)
        document = replace(sheets_document(_sheets(model, parts)), notes=_about_sheets(parts))
    else:
        markup = Markup(model, is_slides=kind in ("ppt", "pptx", "odp"))
        document = extract_html(markup.html, url, whole_page=True)
        pictures = markup.pictures
    if not re.search(r"\w", re.sub(r"(?m)^## .*", "", document.content)) and not _has_titles(model):
        raise Failure(Kind.UNUSABLE, "The file has no text to read: it is empty, or holds only pictures.")
    return replace(
        document,
        url=url,
        title=document.title if document.content.startswith("# ") else "",
        published_at=None,
        notes=(*document.notes, *([_UNMARKED] if kind in ("doc", "ppt") else [])),
        omitted=(
            *(one for one in document.omitted if one.kind == "cut"),
            *([Omission("images", pictures)] if pictures else []),
        ),
    )


def _has_titles(model: anydoc.Document) -> bool:
    return any(block.kind == "heading" and plain_text([block]) for block in model.blocks)


def _sheets(model: anydoc.Document, parts: dict[str, bytes]) -> list[tuple[str, list[Row]]]:
    """anydoc names the sheets only when there are several."""
    first = re.search(
        rb'<(?:sheet|table:table) [^>]*?name="([^"]*)"', parts.get("xl/workbook.xml") or parts.get("content.xml", b"")
    )
    name = unescape(first[1].decode(errors="replace")) if first else "Sheet"
    sheets = []
    for block in model.blocks:
        if block.kind == "heading":
            name = plain_text([block])
        elif block.table:
            sheets.append((name, _rows(block.table)))
    return sheets


def _rows(table: anydoc.Table) -> list[Row]:
    rows: list[Row] = []
    for slots in table.grid:
        cells: list[str] = []
        own, is_merged = 0, False
        for slot in slots:
            if cell := slot.cell:
                cells.append(plain_text(cell.blocks))
                own += bool(cells[-1])
                is_merged = is_merged or (bool(cells[-1]) and cell.col_span * cell.row_span > 1)
            else:
                origin = cells if slot.origin_row == len(rows) else rows[slot.origin_row or 0].cells
                cells.append(origin[slot.origin_col or 0])
        rows.append(Row(cells, own, is_merged))
    width = max((len(row.cells) for row in rows), default=0)
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return rows


def _about_sheets(parts: dict[str, bytes]) -> tuple[str, ...]:
    sheets = [part for name, part in parts.items() if name.startswith(("xl/worksheets/", "xl/workbook.xml"))]
    signs = {
        _HIDDEN: (b' hidden="1"', b' hidden="true"', b' state="hidden"'),
        _UNCALCULATED: (b"</f><v></v>", b"</f><v />", b"</f><v/>", b"</f></c>"),
    }
    return tuple(note for note, marks_ in signs.items() if any(mark in sheet for mark in marks_ for sheet in sheets))
