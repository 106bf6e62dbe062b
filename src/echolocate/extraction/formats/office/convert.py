"""An Office file as a Document, by way of anydoc.

Only `to_document` is called. It is compiled code with no way to the network; anydoc's hosted OCR is in other functions.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from echolocate.core.document import Document, Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.extraction import archive
from echolocate.extraction.formats.html.extract import extract_html
from echolocate.extraction.formats.office import margins, marks, old_word, stacks, workbook
from echolocate.extraction.formats.office.sheet_tables import Row
from echolocate.extraction.formats.office.sheets import sheets_document

try:
    import anydoc
except ModuleNotFoundError as error:
    raise Failure(Kind.UNUSABLE, "Office files need firecrawl-anydoc, which is not installed here.") from error

from echolocate.extraction.formats.office.markup import Markup, plain_text

_UNMARKED = Note(
    "In this old format raised and lowered text may not be marked, so a power or a note's mark may look like a digit."
    " Ticked boxes and other symbols may be missing or shown as a question mark,"
    " and clauses may be numbered in digits.",
    "此旧格式的上标和下标可能未标出，幂或脚注标记可能看起来像普通数字；勾选框等符号可能缺失或显示为问号，条款序号可能显示为阿拉伯数字。",
)
_HIDDEN_SLIDES = Note(
    "Some slides are hidden when this file is presented. Their text is included, and is not marked.",
    "此文件中有放映时隐藏的幻灯片。其文字已包含在内，且未作标记。",
)
_OLD_SLIDE_SETTINGS = re.compile(rb"\0\0\xf9\x03\x10\0\0\0.{10}(.)", re.DOTALL)
_IS_HIDDEN = 4


def convert_office(body: bytes, url: str) -> Document:
    parts = archive.unpack(body) if body.startswith(b"PK") else {}
    in_margins: list[str] = []
    in_boxes: list[str] = []
    marked_parts = marks.mark_package(dict(parts))
    if parts:
        marked = archive.repack(marked_parts)
        in_margins = margins.of_package(lambda name: parts.get(name, b"").decode(errors="replace"))
    elif body.startswith(b"{"):
        marked, in_margins = marks.mark_rtf(body), _rtf_margins(body)
    else:
        marked, in_margins, in_boxes = old_word.mended(workbook.old_file_with_known_formats(body))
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
        about = workbook.about_package(parts, marked_parts) if parts else workbook.about_old_file(body)
        document = replace(sheets_document(_sheets(model, about.first_sheet)), notes=about.notes)
    else:
        extras = {"Text boxes": in_boxes, "Page headers and footers": in_margins}
        markup = Markup(model, kind in ("ppt", "pptx", "odp"), extras)
        document = extract_html(markup.html, url, whole_page=True)
        pictures = markup.pictures
        if markup.has_unmatched_stacks:
            document = replace(document, notes=(*document.notes, stacks.UNMATCHED))
    if kind == "ppt" and any(flags[0] & _IS_HIDDEN for flags in _OLD_SLIDE_SETTINGS.findall(body)):
        document = replace(document, notes=(*document.notes, _HIDDEN_SLIDES))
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


def _rtf_margins(body: bytes) -> list[str]:
    try:
        return margins.telling(_lines(anydoc.to_document(margins.as_rtf_file(body)).blocks))
    except anydoc.ConvertError:  # it has none
        return []


def _lines(blocks: list[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        yield plain_text([block])
        for row in block.table.grid if block.table else ():
            yield " ".join(plain_text(slot.cell.blocks) for slot in row if slot.cell)


def _has_titles(model: anydoc.Document) -> bool:
    return any(block.kind == "heading" and plain_text([block]) for block in model.blocks)


def _sheets(model: anydoc.Document, name: str) -> list[tuple[str, list[Row]]]:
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
        spans: dict[int, int] = {}
        for slot in slots:
            if cell := slot.cell:
                cells.append(plain_text(cell.blocks))
                own += bool(cells[-1])
                is_merged = is_merged or (bool(cells[-1]) and cell.col_span * cell.row_span > 1)
                if cell.row_span > 1:
                    spans |= dict.fromkeys(range(len(cells) - 1, len(cells) - 1 + cell.col_span), cell.row_span)
            else:
                origin = cells if slot.origin_row == len(rows) else rows[slot.origin_row or 0].cells
                cells.append(origin[slot.origin_col or 0])
        continued = {at for at, slot in enumerate(slots) if not slot.cell and slot.origin_col != at}
        rows.append(Row(cells, own, is_merged, spans, continued))
    width = max((len(row.cells) for row in rows), default=0)
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return rows
