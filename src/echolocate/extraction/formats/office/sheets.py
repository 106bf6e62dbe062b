"""A sheet as titles and tables. A sheet does not say where its tables are or which rows name their columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, groupby
from typing import NamedTuple

from echolocate.core.document import Document, Label
from echolocate.extraction.layout.pipe_tables import pipe_table, shared, table_labels

_FIGURE = re.compile(r"[-+(]?[$€£¥￥]?\d[\d,./: -]*%?\)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}")
_MOST_HEADER_ROWS = 4
_MOST_TOP_ROWS = 10


class Row(NamedTuple):
    cells: list[str]
    """A merged cell's text stands in each column and row that it covers."""
    own: int
    """How many filled cells start in this row."""
    is_merged: bool
    """A cell of it runs across columns, or down into the next row."""
    spans: dict[int, int]
    """By column, how many rows a cell covers that starts in this row and runs down."""


@dataclass
class _Table:
    titles: list[str]
    header: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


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
        heading = write(f"## {name}")
        for table in (part for whole in _tables(rows) for part in _parted(whole)):
            titles = write("\n".join(map(_not_markup, table.titles))) if table.titles else None
            if table.rows:
                grid = _grid(table)
                start, end = write(pipe_table(grid))
                labels += table_labels(pieces[-1], start, grid, 1 + _top_rows(table))
                labels += [Label("caption", *titles, end)] if titles else []
        labels.append(Label("heading", *heading, size - 2, 2))
    return Document("\n\n".join(pieces), labels=tuple(sorted(labels, key=lambda label: label.start)))


def _tables(rows: list[Row]) -> Iterator[_Table]:
    """Blank rows part tables, but also space out one table, whose header must then go on."""
    table: _Table | None = None
    titles: list[Row] = []
    for run in (list(run) for is_filled, run in groupby(rows, lambda row: any(row.cells)) if is_filled):
        first = next((index for index, row in enumerate(run) if row.own > 1), len(run))
        while first < len(run) and _is_above_header(run[first], run[first + 1 : first + 60]):
            first += 1
        titles, body = titles + run[:first], run[first:]
        if not body:
            continue
        if table and (_goes_on(table, titles, body) if table.header else not titles and _heads(table.rows, body)):
            table.rows += titles + body
        else:
            if table:
                yield table
            depth = _header_depth(body)
            table = _Table([_title(row) for row in titles if row.own], body[:depth], body[depth:])
        titles = []
    if table:
        yield table
    yield _Table([_title(row) for row in titles if row.own])


def _parted(table: _Table) -> Iterator[_Table]:
    """A table may follow another with no blank row between them."""
    rows, start = table.rows, 0
    for at in range(1, len(rows) - 1) if table.header else ():
        if at <= start or rows[at].own < 2 or not _is_words(rows[at]):
            continue
        top = at
        while top > start + 1 and rows[top - 1].own == 1:
            top -= 1
        if depth := _other_header_depth(table.header, rows[at : at + 60], is_titled=top < at):
            yield _Table(table.titles, table.header, rows[start:top])
            table, start = _Table(list(map(_title, rows[top:at])), rows[at : at + depth]), at + depth
    yield _Table(table.titles, table.header, rows[start:])


def _other_header_depth(header: list[Row], rows: list[Row], *, is_titled: bool) -> int:
    """A row of data may have words over figures too. A header also shares a name with the last, or has a title."""
    if any(rows[0].cells == row.cells for row in header) or not any(map(_figures, rows[1 : _MOST_HEADER_ROWS + 1])):
        return 0
    depth = _header_depth(rows)
    over_figures = {rows[depth - 1].cells[column] for column in _figures(rows[depth])} - {""} if depth else set()
    shares_a_name = any(cell and cell in row.cells for row in header for cell in rows[0].cells)
    is_header = bool(over_figures) if shares_a_name else is_titled and len(over_figures) > 1
    return depth if is_header else 0


def _top_rows(table: _Table) -> int:
    """How many rows may be more of the header, and so come with each row: those above the first figures."""
    top = table.rows[: _MOST_TOP_ROWS + 1]
    count = next((at for at, row in enumerate(top) if not _is_words(row)), 0)
    first = min(_columns(table.header + top))
    while count and top[count - 1].cells[first] and (table.header or top[count - 1].own == 1):
        count -= 1  # a row of data, or the title of a section
    return min(count if table.header else max(count, 1), len(table.rows) - 1)


def _figures(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if _FIGURE.fullmatch(cell)]


def _is_remark(row: Row) -> bool:
    """As in "部门：教育局 … 单位：万元", the line between a table's title and its header."""
    texts = set(filter(None, row.cells))
    return 2 * sum(bool(re.search(r"[^\W\d] ?[:：](?!//)", text)) for text in texts) >= len(texts) > 0


def _is_above_header(row: Row, below: list[Row]) -> bool:
    if not _is_remark(row) or row.own >= len(_columns(below)):  # a header may have colons too
        return False
    return bool(_header_depth(list(dropwhile(_is_remark, below))))


def _goes_on(table: _Table, titles: list[Row], body: list[Row]) -> bool:
    if not _columns(body) <= _columns(table.header + table.rows[:50]):
        return False
    has_figures_below = any(_FIGURE.fullmatch(cell) for row in body[1:20] for cell in row.cells)
    return not (_header_depth(body) and (titles or has_figures_below))


def _heads(rows: list[Row], body: list[Row]) -> bool:
    """Whether a few rows of words are the header of the figures that follow a blank row, as in a yearbook."""
    if len(rows) > _MOST_TOP_ROWS or not all(map(_is_words, rows)) or _is_words(body[0]):
        return False
    columns = _columns(body[:50])
    return len(columns & _columns(rows)) >= 0.66 * len(columns)


def _header_depth(body: list[Row]) -> int:
    """A header has words or years, over most of the columns. Merged cells in it have more of it below."""
    if len(body) < 2 or not _is_words(body[0]):
        return 0
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(body) - 1) and body[depth - 1].is_merged and _is_words(body[depth]):
        depth += 1
    return depth if len(_columns(body[:depth])) >= 0.66 * len(_columns(body[:50])) else 0


def _is_words(row: Row) -> bool:
    figures = [cell for cell in row.cells if _FIGURE.fullmatch(cell)]
    return not figures or (len(figures) > 1 and all(map(_YEAR.fullmatch, figures)))


def _columns(rows: list[Row]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row.cells) if cell}


def _title(row: Row) -> str:
    return " ".join(dict.fromkeys(filter(None, row.cells)))


def _not_markup(line: str) -> str:
    return re.sub(r"^(?=[#`~=>-])|(?=\|)", r"\\", line)


def _cells(row: Row, columns: list[int]) -> list[str]:
    cells = [row.cells[at] for at in columns]
    is_one_line_of_text = row.own == 1 and row.is_merged and len(set(cells)) == 1
    return cells[:1] + [""] * (len(cells) - 1) if is_one_line_of_text else cells


def _grid(table: _Table) -> list[list[str]]:
    """The header as one row, and the other rows."""
    rows = [row for row in table.header + table.rows if row.own]
    # A column that only continues merged cells says nothing new.
    columns = [
        at
        for at in sorted(_columns(rows))
        if not at or any(row.cells[at] and not (row.is_merged and row.cells[at] == row.cells[at - 1]) for row in rows)
    ]
    names = [" / ".join(dict.fromkeys(filter(None, (row.cells[at] for row in table.header)))) for at in columns]
    for at, row in enumerate(table.rows):
        for column, count in row.spans.items():
            covered = [one for one in table.rows[at : at + count] if one.own]
            text = shared(row.cells[column], len(covered) if column > columns[0] else 1)
            for one in covered:
                one.cells[column] = text
    return [names, *(_cells(row, columns) for row in table.rows if row.own)]
