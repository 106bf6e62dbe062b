"""Where a sheet's tables are, and which rows name their columns. A sheet does not say."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, groupby, pairwise
from typing import NamedTuple

_FIGURE = re.compile(r"[-−+(<>▲△]?[$€£¥￥]? ?\(?\d[\d,./: -]*(?:[Ee][-+]\d+)?[%‰€]?\)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}")
_UNIT = re.compile(r"^\W?(?:(?:计量)?单 ?位|units?\b)", re.IGNORECASE)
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
    continued: set[int]
    """The columns into which the cell on their left runs on."""


class SheetTable(NamedTuple):
    titles: list[str]
    header: list[Row]
    rows: list[Row]


def tables_of(rows: list[Row]) -> list[SheetTable]:
    """The last has no rows, and holds the lines under the others as its titles."""
    return [part for whole in _tables(rows) for part in _parted(whole)]


def _tables(rows: list[Row]) -> Iterator[SheetTable]:
    """Blank rows part tables, but also space out one table, whose header must then go on."""
    wholes: list[tuple[list[Row], list[Row]]] = []
    for (titles, body), (_, following) in pairwise([*_runs(rows), ([], [])]):
        if wholes and body and _goes_on(wholes[-1][1], titles, body + following if _heads(body, following) else body):
            wholes[-1][1].extend(titles + body)
        else:
            wholes.append((titles, body))
    for titles, body in wholes:
        depth = _header_depth(body)
        yield SheetTable([_title(row) for row in titles if row.own], body[:depth], body[depth:])


def _runs(rows: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """The rows between blank ones, with the titles above them."""
    titles: list[Row] = []
    runs = [list(run) for is_filled, run in groupby(rows, lambda row: any(row.cells)) if is_filled]
    for run, following in pairwise([*runs, []]):
        first = next((index for index, row in enumerate(run) if row.own > 1), len(run))
        while first < len(run) and _is_above_header(run[first], run[first + 1 : first + 60] + following[:10]):
            first += 1
        titles += run[:first]
        if first < len(run):
            yield titles, run[first:]
            titles = []
    yield titles, []


def _parted(table: SheetTable) -> Iterator[SheetTable]:
    """A table may follow another with no blank row between them."""
    rows, start = table.rows, 0
    for at in range(1, len(rows) - 1) if table.header else ():
        if at <= start or rows[at].own < 2 or not is_words(rows[at]):
            continue
        top = at
        while top > start + 1 and rows[top - 1].own == 1:
            top -= 1
        if depth := _other_header_depth(table.header, rows[at : at + 60], is_titled=top < at):
            yield SheetTable(table.titles, table.header, rows[start:top])
            table, start = SheetTable(list(map(_title, rows[top:at])), rows[at : at + depth], []), at + depth
    yield SheetTable(table.titles, table.header, rows[start:])


def _other_header_depth(header: list[Row], rows: list[Row], *, is_titled: bool) -> int:
    """A row of data may have words over figures too. A header also shares a name with the last, or has a title."""
    if any(rows[0].cells == row.cells for row in header) or not any(map(_figures, rows[1 : _MOST_HEADER_ROWS + 1])):
        return 0
    depth = _header_depth(rows)
    over_figures = {rows[depth - 1].cells[column] for column in _figures(rows[depth])} - {""} if depth else set()
    shares_a_name = any(cell and cell in row.cells for row in header for cell in rows[0].cells)
    is_header = bool(over_figures) if shares_a_name else is_titled and len(over_figures) > 1
    return depth if is_header else 0


def top_rows(table: SheetTable) -> int:
    """How many rows may be more of the header, and so come with each row: those above the first figures."""
    top = table.rows[: _MOST_TOP_ROWS + 1]
    count = next((at for at, row in enumerate(top) if not is_words(row)), 0)
    if count + 1 < len(top) and _names_figures(top[count], top[count + 1]):
        return count + 1
    first = min(filled_columns(table.header + top))
    while count and (name := top[count - 1].cells[first]) and (table.header or top[count - 1].own == 1):
        if _UNIT.search(name):
            break
        count -= 1  # a row of data, or the title of a section
    return min(count if table.header else max(count, 1), len(table.rows) - 1)


def _names_figures(row: Row, below: Row) -> bool:
    """Whether it has words over several figures, though other columns are named by numbers."""
    return sum(len(re.findall(r"[^\W\d]", row.cells[column])) > 1 for column in _figures(below)) > 1


def _figures(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if _FIGURE.fullmatch(cell)]


def _is_remark(row: Row) -> bool:
    """As in "部门：教育局 … 单位：万元", the line between a table's title and its header."""
    texts = set(filter(None, row.cells))
    return 2 * sum(bool(re.search(r"[^\W\d] ?[:：](?!//)", text)) for text in texts) >= len(texts) > 0


def _is_above_header(row: Row, below: list[Row]) -> bool:
    if not _is_remark(row) or row.own >= len(filled_columns(below)):  # a header may have colons too
        return False
    return bool(_header_depth(list(dropwhile(_is_remark, below))))


def _heads(rows: list[Row], following: list[Row]) -> bool:
    """Whether a few rows of words name the figures that follow a blank row, as in a yearbook."""
    if not following or len(rows) > _MOST_TOP_ROWS or not all(map(is_words, rows)) or is_words(following[0]):
        return False
    names = {row.cells[column] for row in rows for column in _figures(following[0])}
    return sum(any(map(str.isalnum, name)) for name in names) >= min(2, len(_figures(following[0])))


def _goes_on(rows: list[Row], titles: list[Row], body: list[Row]) -> bool:
    """Whether what follows a blank row is more of the table."""
    known, columns = filled_columns(rows[:50] + rows[-50:]), _main_columns(body)
    if len(columns & known) < 0.66 * len(columns):
        return False
    if len(rows) == 1 and titles and _is_remark(rows[0]):
        return False
    if _heads(rows, body):
        return True
    if not is_words(rows[0]):  # with no header, a title or an empty corner starts another
        return not titles and not _header_depth(body) and bool(body[0].cells[min(columns, default=0)])
    if len(columns - known) > 1 and titles:
        return False
    depth = _header_depth(body)
    below = body[depth:20]
    has_figures = 2 * sum(bool(_figures(row)) for row in below) > len(below)
    return not (depth and (titles or columns - known or has_figures))


def _header_depth(body: list[Row]) -> int:
    """A header has words or years, over most of the columns. Merged cells in it have more of it below."""
    if len(body) < 2 or not is_words(body[0]) or _lacks_values(body[0], body[1:20]):
        return 0
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(body) - 1) and body[depth - 1].is_merged and is_words(body[depth]):
        depth += 1
    columns = _main_columns(body)
    return depth if len(columns & filled_columns(body[:depth])) >= 0.66 * len(columns) else 0


def _lacks_values(row: Row, below: list[Row]) -> bool:
    """Whether it is a row of data with marks for missing figures, such as dashes or the "NA" of other rows."""
    data = [other for other in below if not is_words(other)]
    cells = [(at, cell) for at, cell in enumerate(row.cells) if cell and at not in row.continued][1:]
    marks = sum(not any(map(str.isalnum, cell)) or any(cell == one.cells[at] for one in data) for at, cell in cells)
    return marks > 0.6 * len(cells)


def is_words(row: Row) -> bool:
    """Years may name columns too, and so may numbers that count them, as those of months do."""
    figures = [row.cells[column] for column in _figures(row)]
    counts = len(figures) > 3 and all(figure == str(number) for number, figure in enumerate(figures, 1))
    return not figures or counts or (len(figures) > 1 and all(map(_YEAR.fullmatch, figures)))


def _main_columns(rows: list[Row]) -> set[int]:
    """Those in which the first rows have cells, without what one row of many has beside the table."""
    counts = Counter(column for row in rows[:50] for column in filled_columns([row]) - row.continued)
    return {column for column, count in counts.items() if count > 1 or len(rows) < 10}


def filled_columns(rows: list[Row]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row.cells) if cell}


def _title(row: Row) -> str:
    return " ".join(dict.fromkeys(filter(None, row.cells)))
