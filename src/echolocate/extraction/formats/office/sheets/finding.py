"""Where a sheet's tables are, and which rows name their columns. A sheet does not say."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, groupby, pairwise
from typing import NamedTuple

from echolocate.core.tree import LINE_BREAK, Node
from echolocate.document import tables
from echolocate.extraction.formats.office.blocks import Content, runs_of, spanned, text_of

_UNIT = re.compile(r"^\W?(?:(?:计量)?单 ?位|units?\b)", re.IGNORECASE)
_REMARK = re.compile(r"[^\W\d] ?[:：](?!//)")
_MOST_HEADER_ROWS = 4
_MOST_TOP_ROWS = 10
_MOST_SEARCHED_ROWS = 5000  # a longer table is a list of records, and no other follows it closely


class Row:
    __slots__ = ("cells", "continued", "is_merged", "own")

    def __init__(self, cells: list[str], above: Row | None = None) -> None:
        self.cells = cells
        self.own = len(cells) - cells.count("")
        """How many filled cells start in this row."""
        self.continued: frozenset[int] = frozenset()
        """The columns into which the cell on their left runs on."""
        self.is_merged = False
        """A cell of it runs across columns, or down into the next row."""
        if Content in map(type, cells):
            merged = [at for at, cell in enumerate(cells) if cell and isinstance(cell, Content)]
            self.continued = frozenset(at for at in merged if at and cells[at] is cells[at - 1])
            hanging = {at for at in merged if above and above.cells[at] is cells[at]}
            self.own -= len(self.continued | hanging)
            self.is_merged = bool(self.continued - hanging)
            if above and hanging:
                above.is_merged = True


class SheetTable(NamedTuple):
    titles: list[Row]
    header: list[Row]
    rows: list[Row]


def nodes_of(rows: list[Row]) -> list[Node]:
    """Each table under its titles, with a header of one row."""
    set_off = {row for above, row in pairwise(rows) if row.own == 1 and not any(above.cells)}
    found, nodes = tables_of(rows), list[Node]()
    for table, columns in zip(found, _shown_columns(found), strict=True):
        nodes += map(_title, table.titles)
        if body := [row for row in table.rows if row.own]:
            names: list[str] = [_joined([row.cells[at] for row in table.header], " / ") for at in columns]
            is_whole = len(columns) == len(body[0].cells)
            grid = [names, *(row.cells if is_whole else [row.cells[at] for at in columns] for row in body)]
            titles = {at for at, row in enumerate(body, 1) if row in set_off}
            depth = 1 + top_rows(table)
            nodes.append(tables.table(spanned(grid, depth), depth, titles))
            for row in nodes[-1].label:
                row.is_inferred = True
    return nodes


def tables_of(rows: list[Row]) -> list[SheetTable]:
    """The last has no rows, and holds the lines under the others as its titles."""
    return [part for whole in _tables(rows) for part in _parted(whole)]


def _tables(rows: list[Row]) -> Iterator[SheetTable]:
    """Blank rows part tables, but also space out one table, whose header must then go on."""
    wholes: list[tuple[list[Row], list[Row]]] = []
    for (titles, body), (_, following) in pairwise([*_runs(rows), ([], [])]):
        if wholes and body and _goes_on(wholes[-1][1], titles, body + following if _heads(body, following) else body):
            wholes[-1][1].extend(titles + body)
        elif wholes and len(wholes[-1][1]) == 1 and body and _is_title_line(wholes[-1][1][0], body):
            wholes[-1] = [*wholes[-1][0], *wholes[-1][1], *titles], body
        else:
            wholes.append((titles, body))
    for titles, body in wholes:
        depth = _header_depth(body)
        yield SheetTable([row for row in titles if row.own], body[:depth], body[depth:])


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
    for at in range(1, len(rows) - 1) if table.header and len(rows) < _MOST_SEARCHED_ROWS else ():
        if at <= start or rows[at].own < 2 or not _is_words(rows[at]):
            continue
        top = at
        while top > start + 1 and rows[top - 1].own == 1:
            top -= 1
        if depth := _other_header_depth(table.header, rows[at : at + 60], is_titled=top < at):
            yield SheetTable(table.titles, table.header, rows[start:top])
            table, start = SheetTable(rows[top:at], rows[at : at + depth], []), at + depth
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
    if not table.header and tables.record_starts([row.cells for row in table.rows]):
        return 0
    top = table.rows[: _MOST_TOP_ROWS + 1]
    count = next((at for at, row in enumerate(top) if not _is_words(row)), 0)
    if count + 1 < len(top) and _names_figures(top[count], top[count + 1]):
        return count + 1
    first = min(_filled_columns(table.header + top))
    while count and (name := top[count - 1].cells[first]) and (table.header or top[count - 1].own == 1):
        if _UNIT.search(name):
            break
        count -= 1  # a row of data, or the title of a section
    return min(count if table.header else max(count, 1), len(table.rows) - 1)


def _names_figures(row: Row, below: Row) -> bool:
    """Whether it has words over several figures, though other columns are named by numbers. "NA" over them is data."""
    names = {row.cells[column] for column in _figures(below)}
    return sum(sum(map(str.isalpha, name)) > 1 for name in names) > 1


def _figures(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if tables.is_figure(cell)]


def _is_remark(row: Row) -> bool:
    """As in "部门：教育局 … 单位：万元", the line between a table's title and its header."""
    texts = set(filter(None, row.cells))
    return 2 * sum(bool(_REMARK.search(text)) for text in texts) >= len(texts) > 0


def _is_above_header(row: Row, below: list[Row]) -> bool:
    if not _is_remark(row) or row.own >= len(_filled_columns(below)):  # a header may have colons too
        return False
    return bool(_header_depth(list(dropwhile(_is_remark, below))))


def _is_title_line(row: Row, below: list[Row]) -> bool:
    """Whether a row that stands alone is the title of a much wider table, with its date or its unit beside it."""
    are_figures = [tables.is_figure(text) for text in dict.fromkeys(row.cells) if text]
    return not are_figures[0] and sum(are_figures) < 2 and 2 * row.own < len(_main_columns(below))


def _heads(rows: list[Row], following: list[Row]) -> bool:
    """Whether a few rows of words name the figures that follow a blank row, as in a yearbook."""
    if not following or len(rows) > _MOST_TOP_ROWS or not all(map(_is_words, rows)) or _is_words(following[0]):
        return False
    names = {row.cells[column] for row in rows for column in _figures(following[0])}
    return sum(any(map(str.isalnum, name)) for name in names) >= min(2, len(_figures(following[0])))


def _goes_on(rows: list[Row], titles: list[Row], body: list[Row]) -> bool:
    """Whether what follows a blank row is more of the table."""
    known, columns = _filled_columns(rows[:50] + rows[-50:]), _main_columns(body)
    if len(columns & known) < 0.66 * len(columns):
        return False
    if len(rows) == 1 and titles and _is_remark(rows[0]):
        return False
    if _heads(rows, body):
        return True
    if not _is_words(rows[0]):  # with no header, a title or an empty corner starts another
        return not titles and not _header_depth(body) and bool(body[0].cells[min(columns, default=0)])
    if len(columns - known) > 1 and titles:
        return False
    depth = _header_depth(body)
    below = body[depth:20]
    has_figures = 2 * sum(bool(_figures(row)) for row in below) > len(below)
    return not (depth and (titles or columns - known or has_figures))


def _header_depth(body: list[Row]) -> int:
    columns = sorted(_main_columns(body))
    spanning = {at for at, row in enumerate(body[:_MOST_HEADER_ROWS]) if row.is_merged}
    return tables.header_depth([[row.cells[at] for at in columns] for row in body[:20]], spanning) if columns else 0


def _is_words(row: Row) -> bool:
    return tables.is_words(row.cells)


def _main_columns(rows: list[Row]) -> set[int]:
    """Those in which the first rows have cells, without what one row of many has beside the table."""
    counts = Counter(column for row in rows[:50] for column in _filled_columns([row]) - row.continued)
    return {column for column, count in counts.items() if count > 1 or len(rows) < 10}


def _filled_columns(rows: list[Row]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row.cells) if cell}


def _shown_columns(found: list[SheetTable]) -> list[list[int]]:
    """Pieces that may be a header and its figures keep the same columns, so that they can be read by position."""
    shown = [_own_columns(table.header + table.rows) for table in found]
    for at, (upper, lower) in enumerate(pairwise(found)):
        are_pieces = not lower.header or all(map(_is_words, upper.rows))
        if are_pieces and len(shown[at] & shown[at + 1]) > max(2, 0.66 * len(shown[at] | shown[at + 1])):
            shown[at] |= shown[at + 1]
            shown[at + 1] = shown[at]
    return list(map(sorted, shown))


def _own_columns(rows: list[Row]) -> set[int]:
    """A column that only continues merged cells says nothing new."""
    width = len(rows[0].cells) if rows else 0
    return {at for at in range(width) if any(row.cells[at] and at not in row.continued for row in rows)}


def _joined(cells: list[str], joint: str) -> Content:
    texts = [runs_of(text_of(cell)) for cell in dict.fromkeys(cells) if cell]
    runs = [run for text in texts for run in (*text, (joint, 0, ""))][:-1]
    return Content(
        [(words.replace(LINE_BREAK, " "), style, link) for words, style, link in runs] if joint.strip() else runs
    )


def _title(row: Row) -> Node:
    return Node("paragraph", _joined(row.cells, " ").text)
