"""An OpenDocument workbook as Excel's is read: without what is hidden, and with a minus where only red told a loss."""

from __future__ import annotations

import re

_HIDDEN_STYLE = re.compile(r'style:name="([^"]+)"[^>]*>\s*<style:table-properties[^>]*table:display="false"')
_COLUMN = re.compile(r"<table:table-column [^>]*>")
_ROW = re.compile(r"(<table:table-row\b[^>]*(?<!/)>)(.*?)(?=</table:table-row>)", re.DOTALL)
_CELL = re.compile(r"<(table:(?:covered-)?table-cell)\b([^>]*?)(?:/>|>.*?</\1>)", re.DOTALL)
_HIDDEN = re.compile(r'table:visibility="(?:collapse|filter)"')
_UNSIGNED_LOSS = re.compile(r'(office:value="-[^>]*>\s*<text:p>)(?=[^<\-−(（▼△↓]*[1-9][^<\-−]*</text:p>)')
_MOST_COLUMNS = 16_384


def as_shown(content: str) -> str:
    styles = set(_HIDDEN_STYLE.findall(content))
    start, *sheets = re.split("(?=<table:table )", _UNSIGNED_LOSS.sub(r"\1-", content))
    return start + "".join(_shown_sheet(sheet, styles) for sheet in sheets)


def _shown_sheet(sheet: str, hidden_styles: set[str]) -> str:
    style = re.match(r'[^>]*table:style-name="([^"]+)"', sheet)
    if style and style[1] in hidden_styles:
        return sheet.partition("</table:table>")[2]
    if not _HIDDEN.search(sheet):
        return sheet
    is_hidden: list[bool] = []
    for column in _COLUMN.findall(sheet):
        is_hidden += [bool(_HIDDEN.search(column))] * min(_repeats(column), _MOST_COLUMNS - len(is_hidden))

    def shown_row(row: re.Match[str]) -> str:
        cells, at = [], 0
        for cell in _CELL.finditer(row[2]):
            start, at = at, at + _repeats(cell[2])
            is_left_out = _HIDDEN.search(row[1]) or all(is_hidden[start:at] or [False])
            spans = "".join(re.findall(r' table:number-[\w-]+="\d+"', cell[2]))
            cells.append(
                f"<{cell[1]}{spans}/>" if is_left_out and not re.search(r'spanned="(?!1")', spans) else cell[0]
            )
        return row[1] + "".join(cells)

    return _ROW.sub(shown_row, sheet)


def _repeats(tag: str) -> int:
    count = re.search(r'number-columns-repeated="(\d{1,9})"', tag)
    return int(count[1]) if count else 1
