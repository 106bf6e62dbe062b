"""Sheets as Markdown: each table under its titles, with a header of one row."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from echolocate.core.document import Document, Label
from echolocate.extraction.formats.office.sheet_tables import (
    Row,
    SheetTable,
    filled_columns,
    is_words,
    tables_of,
    top_rows,
)
from echolocate.extraction.layout.pipe_tables import pipe_table, shared, table_labels


def sheets_document(sheets: Sequence[tuple[str, list[Row]]]) -> Document:
    pieces: list[str] = []
    labels: list[Label] = []
    size = 0

    def write(text: str) -> tuple[int, int]:
        nonlocal size
        pieces.append(text)
        size += len(text) + 2
        return size - len(text) - 2, size - 2

    for name, rows in sheets:
        heading = write(f"## {name}") if name else None
        set_off = {id(row) for above, row in pairwise(rows) if row.own == 1 and not any(above.cells)}
        tables = tables_of(rows)
        for table, columns in zip(tables, _shown_columns(tables), strict=True):
            titles = write("\n".join(map(_not_markup, table.titles))) if table.titles else None
            if table.rows:
                grid = _grid(table, columns)
                start, end = write(pipe_table(grid))
                body = (row for row in table.rows if row.own)
                sections = {at for at, row in enumerate(body, 1) if id(row) in set_off}
                labels += table_labels(pieces[-1], start, grid, 1 + top_rows(table), sections)
                labels += [Label("caption", *titles, end)] if titles else []
        labels += [Label("heading", *heading, size - 2, 2)] if heading else []
    return Document("\n\n".join(pieces), labels=tuple(sorted(labels, key=lambda label: label.start)))


def _not_markup(line: str) -> str:
    return re.sub(r"^(?=[#`~=>-])|(?=\|)", r"\\", line)


def _cells(row: Row, columns: list[int], names: list[str]) -> list[str]:
    cells = [row.cells[at] for at in columns]
    if row.own == 1 and row.is_merged and len(set(cells)) == 1:  # one line of text
        return cells[:1] + [""] * (len(cells) - 1)
    if not row.continued:
        return cells
    origins = list(accumulate(at not in row.continued for at in range(len(row.cells))))
    widths = Counter(origin for origin, _ in {(origins[at], name) for at, name in zip(columns, names, strict=True)})
    return [shared(row.cells[at], widths[origins[at]], "columns") for at in columns]


def _shown_columns(tables: list[SheetTable]) -> list[list[int]]:
    """Pieces that may be a header and its figures keep the same columns, so that they can be read by position."""
    # A column that only continues merged cells says nothing new.
    shown = [
        {at for row in table.header + table.rows if row.own for at in filled_columns([row]) - row.continued}
        for table in tables
    ]
    for at, (upper, lower) in enumerate(pairwise(tables)):
        are_pieces = not lower.header or all(map(is_words, upper.rows))
        if are_pieces and len(shown[at] & shown[at + 1]) > max(2, 0.66 * len(shown[at] | shown[at + 1])):
            shown[at] |= shown[at + 1]
            shown[at + 1] = shown[at]
    return list(map(sorted, shown))


def _grid(table: SheetTable, columns: list[int]) -> list[list[str]]:
    """The header as one row, and the other rows."""
    names = [" / ".join(dict.fromkeys(filter(None, (row.cells[at] for row in table.header)))) for at in columns]
    for at, row in enumerate(table.rows):
        for column, count in row.spans.items():
            covered = [one for one in table.rows[at : at + count] if one.own]
            text = shared(row.cells[column], len(covered) if column > columns[0] else 1)
            for one in covered:
                one.cells[column] = text
    return [names, *(_cells(row, columns, names) for row in table.rows if row.own)]
