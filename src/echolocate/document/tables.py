"""A table from its cells: spans laid out on a grid, the header found, and rows put under the rows that title them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from echolocate.core.failure import Failure, Kind
from echolocate.core.tree import Node, Text
from echolocate.document.inline import plain

MAX_CELLS = 5_000_000
_MOST_HEADER_ROWS = 4
_LONGEST_REPEATED = 200  # characters of a cell that are worth repeating wherever it spans
_MOST_SEARCHED_ROWS = 5000  # a longer table is a list of records, and has no second header
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-−]?[$€£¥￥]?\d[\d,]*(?:\.\d+)? ?(?:%|[万亿]?元?|人|名)")
_FIGURE = re.compile(r"[-−+(<>▲△]?[$€£¥￥]? ?\(?\d[\d,./: -]*(?:[Ee][-+]\d+)?[%‰€]?\)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}")
_TITLE = re.compile(
    r"^(?:第.{1,6}[章节编編篇包组类部]|[一二三四五六七八九十]{1,3}、|[（(][一二三四五六七八九十]{1,3}[）)]"
    r"|(?:[A-Z]|[IVX]+)\. |(?:Part|Panel|Section) )|[:：)）]$"
)
"""It has a number before it, or a colon or a unit after it."""


class Cell(NamedTuple):
    """A cell that spans several rows or columns. Any other is just its text."""

    text: Text
    rows: int = 1
    columns: int = 1


def table(rows: Sequence[Sequence[Text | Cell]], header_rows: int | None = None, titles: Container[int] = ()) -> Node:
    """As in HTML, a row has no cell where one from above or from the left spans.

    `header_rows` is how many rows the source marks as the header; None if it does not say. `titles` are the rows that
    it sets off as titles over the rows below. Empty rows are left out.
    """
    grid, spanning, full_width = _lay_out(rows, header_rows or 1)
    kept = [at for at, row in enumerate(grid) if any(row) or at < (header_rows or 0)]
    nodes = [Node("row", cells=grid[at]) for at in kept]
    if header_rows is None:
        top = [_words(grid[at]) for at in kept[: _MOST_HEADER_ROWS + 20]]
        depth = header_depth(top, {place for place, at in enumerate(kept[:_MOST_HEADER_ROWS]) if at in spanning})
    else:
        depth = bisect_left(kept, header_rows)
    depth = min(depth, max(1, len(nodes) - 1))
    for row in nodes[:depth]:
        row.is_inferred = header_rows is None
    set_off = {place - depth for place, at in enumerate(kept) if at in titles or at in full_width}
    return Node("table", label=nodes[:depth], children=_grouped(nodes[depth:], nodes[:depth], set_off))


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise Failure(Kind.UNUSABLE, f"A table has more than {MAX_CELLS:,} cells, the most that is read.")


def header_depth(rows: Sequence[Sequence[str]], spanning: Container[int] = ()) -> int:
    """How many of these first rows name the columns. A header has words or years, over most of them.

    `spanning` are the rows with a cell across columns or rows, which have more of the header below them.
    """
    if len(rows) < 2 or not is_words(rows[0]) or _lacks_values(rows[0], rows[1:20]):
        return 0
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(rows) - 1) and depth - 1 in spanning and is_words(rows[depth]):
        depth += 1
    columns = [column for column in zip(*rows, strict=False) if any(column)]
    named = sum(any(column[:depth]) for column in columns)
    return depth if named >= 0.66 * len(columns) or (named == len(columns) - 1 and not rows[0][0]) else 0


def is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def is_words(row: Sequence[str]) -> bool:
    """Whether a row could name columns. Years may, and so may numbers that count them, as those of months do."""
    figures = list(filter(is_figure, row))
    counts = len(figures) > 3 and all(figure == str(number) for number, figure in enumerate(figures, 1))
    return not figures or counts or (len(figures) > 1 and all(map(_YEAR.fullmatch, figures)))


def _lacks_values(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether it is a row of data with marks for missing figures, such as dashes or the "NA" of other rows."""
    data = [other for other in below if not is_words(other)]
    cells = [(at, cell) for at, cell in enumerate(row) if cell][1:]
    marks = sum(not any(map(str.isalnum, cell)) or any(cell == one[at] for one in data) for at, cell in cells)
    return marks > 0.6 * len(cells)


def _words(cells: Sequence[Text]) -> list[str]:
    return [plain(cell).strip() for cell in cells]


def _lay_out(rows: Sequence[Sequence[Text | Cell]], header_rows: int) -> tuple[list[list[Text]], set[int], set[int]]:
    """The grid, the rows in which a span starts, and those whose one cell spans the table.

    A value is repeated wherever it spans. Columns and rows in which no cell starts stay out.
    """
    if not any(Cell in map(type, row) for row in rows):
        width = max(map(len, rows), default=0)
        return [[*row, *[""] * (width - len(row))] for row in rows], set(), set()  # type: ignore[list-item]
    placed = _place(rows)
    columns = sorted({left for _, left, _ in placed})
    check_size(len(rows), len(columns))
    grid: list[list[Text]] = [[""] * len(columns) for _ in rows]
    has_own = {top for top, _, cell in placed if cell.text}
    spanning, full_width = set(), set()
    for top, left, (text, down, across) in placed:
        first, last = bisect_left(columns, left), bisect_left(columns, left + across)
        covered = [y for y in range(top, min(top + down, len(rows))) if y in has_own] if text else []
        if last - first == len(columns) > 1 and not _AMOUNT.fullmatch(plain(text).strip()):
            full_width.add(top)
            spanning.add(top)
        elif covered and (len(covered) > 1 or last - first > 1):
            spanning.add(top)
            if (first or last - first > 1) and top >= header_rows:
                text = _shared(text, len(covered), last - first)
            is_short = len(plain(text)) <= _LONGEST_REPEATED
            for y in covered:
                repeated = text if is_short else "(as above)" if y > top else "(as on the left)"
                grid[y][first:last] = [repeated] * (last - first)
        grid[top][first] = text
    return grid, spanning, full_width


def _place(rows: Sequence[Sequence[Text | Cell]]) -> list[tuple[int, int, Cell]]:
    """The row and the column at which each cell starts."""
    placed = []
    hanging: list[tuple[int, int, int]] = []  # the left, right and bottom of cells from above
    work = 0
    for y, row in enumerate(rows):
        hanging = [one for one in hanging if one[2] > y]
        work += len(hanging)
        check_size(work, 1)
        above = sorted(hanging, reverse=True)
        x = 0
        for one in row:
            cell = one if isinstance(one, Cell) else Cell(one)
            while above and above[-1][0] <= x:
                x = max(x, above.pop()[1])
            placed.append((y, x, cell))
            if cell.rows > 1:
                hanging.append((x, x + cell.columns, y + cell.rows))
            x += cell.columns
    return placed


def _shared(text: Text, rows: int, columns: int) -> Text:
    """An amount that is repeated must not pass for that of each row or column."""
    if not _AMOUNT.fullmatch(plain(text).strip()):
        return text
    remark = f" (shared by {rows} rows)" if rows > 1 else f" (shared by {columns} columns)"
    return text + remark if isinstance(text, str) else [*text, (remark, 0, "")]


def _grouped(rows: list[Node], header: list[Node], set_off: Container[int]) -> list[Node]:
    """Rows under further headers, within those under titles, and within those under the row that opens a series."""
    if len(rows) > _MOST_SEARCHED_ROWS or not rows or len(rows[0].cells) < 2:
        return rows
    words = [_words(row.cells) for row in rows]
    headers = record_starts(words) or _later_headers(words, [_words(row.cells) for row in header])
    titles = sorted({*title_rows(words, set_off), *headers, len(rows)})
    reaches = _series(words, titles) | dict(pairwise(titles)) | dict(pairwise([*headers, len(rows)]))

    def nest(start: int, stop: int) -> list[Node]:
        nodes = []
        while start < stop:
            end = min(reaches.get(start, start + 1), stop)
            if end > start + 1:
                rows[start].is_inferred = start not in set_off
                nodes.append(Node("group", label=[rows[start]], children=nest(start + 1, end)))
            else:
                nodes.append(rows[start])
            start = max(end, start + 1)
        return nodes

    return nest(0, len(rows))


def record_starts(rows: Sequence[Sequence[str]]) -> list[int]:
    """Where each record is a run of rows with a name and a value: the rows that have the first row's name."""
    starts = [at for at, row in enumerate(rows) if row[0] == rows[0][0]]
    are_apart = all(later > at + 2 for at, later in pairwise(starts))
    values = {tuple(rows[at]) for at in starts if rows[at][0] and sum(map(bool, rows[at])) == 2}
    return starts if are_apart and len(values) == len(starts) > 2 else []


def _later_headers(rows: list[list[str]], header: list[list[str]]) -> list[int]:
    """The rows that have different words over each of several figures, where two tables were taken for one."""
    found = []
    for at, (row, below) in enumerate(pairwise(rows)):
        if not any(map(_AMOUNT.fullmatch, row)) and row not in header:
            names = {name for name, cell in zip(row, below, strict=True) if _AMOUNT.fullmatch(cell)}
            found += [at] if sum(any(map(str.isalpha, name)) for name in names) > 2 else []
    return found


def title_rows(rows: list[list[str]], set_off: Container[int] = ()) -> list[int]:
    """The rows that are titles over the rows below them.

    A row whose values are missing looks the same. So a title counts only where the names under the titles recur,
    or if it is set off or written as titles are.
    """
    titles, recurs = [], False
    sections: dict[str, int] = {}
    for at, (name, *values) in enumerate(rows):
        texts = {name, *values} - {""}
        if len(texts) == 1 and (name or all(values)) and (at in set_off or any(map(str.isalpha, texts.pop()))):
            titles.append(at)
        elif name:
            recurs = recurs or sections.setdefault(name, len(titles)) != len(titles)
    return [at for at in titles if recurs or at in set_off or _TITLE.search(max(rows[at]))]


def _series(rows: list[list[str]], titles: Container[int]) -> dict[int, int]:
    """Where the rows end that belong to a row, as "Men" and "Women" do to each region: their names recur."""
    names = [row[0] for row in rows]
    counts = Counter(names)
    heads = [at for at, name in enumerate(names) if at in titles or (name and counts[name] == 1)]
    return {
        head: until
        for head, until in pairwise([*heads, len(rows)])
        if all(names[head + 1 : until]) and len(set(names[head:until])) == until - head
    }
