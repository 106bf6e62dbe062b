"""Tables: telling data from page layout, and laying the cells of data out on a grid."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import takewhile
from typing import NamedTuple

from echolocate.core.note import Note
from echolocate.extraction.formats.html.limits import MAX_CELLS, MAX_COLUMNS
from echolocate.extraction.formats.html.lists import integer
from echolocate.extraction.formats.html.page import CODE, LINE_BREAK, STRONG, Block, Box, Form, ParsedPage, Run
from echolocate.extraction.layout.pipe_tables import shared

_LONG_CELL = 600  # bytes
_MAX_NESTED = 200  # runs of text in a table inside a cell
_MAX_IN_CELL = 100  # blocks
_MAX_REPEATED = 200  # characters of a cell that are worth repeating in each row that it spans
_ROLES = {"table": "table", "grid": "table", "treegrid": "table", "row": "tr"}
_CELL_ROLES = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_MESSAGE = re.compile(r"post_?message|postbody|t_msgfont")
_GROUPS = ("thead", "tbody", "tfoot")
_MAX_COLSPAN = 1000  # HTML's own limit
_MAX_HEADER_ROWS = 5
_COMMA: Run = (", ", 0, "")
_AS_ABOVE: list[Run] = [("(as above)", 0, "")]
_AS_LEFT: list[Run] = [("(as on the left)", 0, "")]
_CUT = Note(
    "A table was cut: at most {columns} columns and {cells:,} cells are kept.",
    "表格已截断：最多保留 {columns} 列、{cells:,} 个单元格。",
    columns=MAX_COLUMNS,
    cells=MAX_CELLS,
)


def tag_for_role(tag: str, role: str | None, parent: Box) -> str:
    """The tag that an element stands for in a table that is built of `div`s."""
    if tag in ("table", "tr", "td", "th") or parent.tag in ("td", "th"):
        return tag
    return (_CELL_ROLES if parent.tag == "tr" else _ROLES).get(role or "", tag)


def fold_table(page: ParsedPage, table: Box, parts: list[Box]) -> None:
    """Replace the blocks and boxes of a table that has just ended with one block, if it holds data.

    `parts` are its rows and cells, in the order of the source.
    """
    groups = _row_groups(parts)
    rows = [row for group in groups for row in group if row]
    if not _holds_data(page, table, rows):
        return
    inside = [block for row in rows for cell in row for block in page.blocks[cell.start : cell.end]]
    in_cells = set(inside)
    caption = [block for block in page.blocks[table.start :] if block not in in_cells]
    if "role" in table.attributes and caption and caption[-1] is not page.blocks[table.start + len(caption) - 1]:
        return  # it has text between its cells
    runs = [run for block in inside for run in block.runs]
    listings = tuple(filter(_is_listing, inside))
    if any(block.listings for block in inside):
        return
    for number, listing in enumerate(listings, 1):
        listing.runs = [(f"(listing {number})", 0, "")]
    text = " ".join([block.text for block in inside])
    folded = [*caption, Block(Form.TABLE, table, text, runs, listings=listings)]
    _fill_grid(page, folded[-1], groups)
    for block in caption:
        block.box = table
    page.blocks[table.start :] = folded
    del page.boxes[table.index + 1 :]
    last = len(page.blocks) - 1
    for i in reversed(range(len(page.anchors))):
        if page.anchors[i][1] <= last:
            break
        page.anchors[i] = (page.anchors[i][0], last)


def _row_groups(parts: list[Box]) -> list[list[list[Box]]]:
    """The cells of each row of each group, with the first `thead` on top and the first `tfoot` at the bottom."""
    rows: dict[Box | None, list[Box]] = {}
    for part in parts:
        if part.tag == "tr":
            rows[part] = []
        else:
            rows.setdefault(part.parent, []).append(part)
    groups: dict[Box | None, list[list[Box]]] = {}
    for row, cells in rows.items():
        group = row.parent if row and row.parent and row.parent.tag in _GROUPS else None
        groups.setdefault(group, []).append(cells)
    head, foot = (next((group for group in groups if group and group.tag == tag), False) for tag in ("thead", "tfoot"))
    return [groups[group] for group in sorted(groups, key=lambda group: (group is not head, group is foot))]


def _is_header_row(row: list[Box]) -> bool:
    group = row[0].parent.parent if row[0].parent else None
    if group is not None and group.tag == "thead":
        return True
    return all(cell.tag == "th" or cell.start == cell.end for cell in row) and any(cell.tag == "th" for cell in row)


def _is_fact_sheet(rows: list[list[Box]]) -> bool:
    """Whether each row is a name and its value, so that none is a header for the others."""
    is_pair = ([cell.tag for cell in row] == ["th", "td"] and row[0].start < row[0].end for row in rows)
    return len(rows) > 1 and all(is_pair)


def _is_listing(block: Block) -> bool:
    return block.form is Form.CODE and "\n" in block.text


def _holds_data(page: ParsedPage, table: Box, rows: list[list[Box]]) -> bool:
    role = table.attributes.get("role")
    if role in ("table", "grid") and any(cell.end > cell.start for row in rows for cell in row):
        return sum(len(block.runs) for block in page.blocks[table.start :] if block.rows) <= _MAX_NESTED
    if role in ("presentation", "none") or not any(len(row) > 1 for row in rows):
        return False
    if any(cell.end - cell.start > _MAX_IN_CELL for row in rows for cell in row):
        return False
    has_header = len(rows) > 1 and any(len(row) > 1 and _is_header_row(row) for row in rows[:2])
    full_rows = crowded = largest = total = 0
    for row in rows:
        filled = 0
        for cell in row:
            blocks = page.blocks[cell.start : cell.end]
            size = 0
            for block in blocks:
                if block.rows and len(block.runs) > (_MAX_NESTED if has_header else 0):
                    return False
                if not has_header and _is_listing(block):
                    return False
                size += len(block.text.encode(errors="replace"))
            filled += bool(blocks)
            crowded = max(crowded, len(blocks))
            largest = max(largest, size)
            total += size
        full_rows += filled > 1
    if has_header or _is_fact_sheet(rows):
        return total > 0
    if any(_MESSAGE.search(box.names) for box in page.boxes[table.index :] if box.names):
        return False  # an old forum sets each post as a table
    if full_rows < 2:
        return full_rows == 1 and crowded == 1 and largest < _LONG_CELL
    return crowded <= 8 and (largest < _LONG_CELL or largest < total / 2)


class _Placed(NamedTuple):
    """A cell on the grid. It covers the columns from `left` up to `right`, and the rows from `top` up to `bottom`."""

    left: int
    right: int
    top: int
    bottom: int
    cell: Box


def _place(groups: list[list[list[Box]]]) -> tuple[list[_Placed], bool]:
    """Where HTML's table model puts each cell, and whether some were left out. No cell spans out of its group."""
    placed: list[_Placed] = []
    is_cut = False
    end = 0
    for group in groups:
        start, end = end, end + len(group)
        hanging: list[_Placed] = []
        for y, row in enumerate(group, start):
            hanging = [one for one in hanging if one.bottom > y]
            above = sorted([(one.left, one.right) for one in hanging], reverse=True)
            room = max(MAX_COLUMNS - len(hanging), 0)
            is_cut |= len(row) > room
            if y * len(hanging) > MAX_CELLS:
                return placed, True
            x = 0
            for cell in row[:room]:
                while above and above[-1][0] <= x:
                    x = max(x, above.pop()[1])
                across = down = 1
                if attributes := cell.attributes:
                    across = min(max(integer(attributes.get("colspan"), 1), 1), _MAX_COLSPAN)
                    down = integer(attributes.get("rowspan"), 1)
                bottom = end if down == 0 else min(y + max(down, 1), end)
                placed.append(_Placed(x, x + across, y, bottom, cell))
                if bottom > y + 1:
                    hanging.append(placed[-1])
                x += across
    return placed, is_cut


def _fill_grid(page: ParsedPage, table: Block, groups: list[list[list[Box]]]) -> None:
    """A value is repeated wherever it spans. Columns in which no cell starts, and empty rows, are left out."""
    placed, is_cut = _place(groups)
    sources = [row for group in groups for row in group]
    columns = sorted({one.left for one in placed})
    width = min(len(columns), MAX_COLUMNS)
    height = min(len(sources), MAX_CELLS // width)
    is_cut |= width < len(columns) or height < len(sources)
    grid: list[list[list[Run]]] = [[[]] * width for _ in range(height)]
    own_rows, titles = set(), set()
    for left, right, top, bottom, cell in placed:
        first, last = bisect_left(columns, left), min(bisect_left(columns, right), width)
        if cell.start == cell.end or first >= width or top >= height:
            continue
        runs = _content(page.blocks[cell.start : cell.end])
        if bottom - top > 1 and first and cell.tag == "td" and not _is_header_row(sources[top]):
            text = " ".join(block.text for block in page.blocks[cell.start : cell.end])
            if remark := shared(text, bottom - top).removeprefix(text):
                runs = [*runs, (remark, 0, "")]
        own_rows.add(top)
        if last - first == width > 1:
            titles.add(top)
        elif last - first > 1 or bottom - top > 1:
            is_short = sum(len(text) for text, _, _ in runs) <= _MAX_REPEATED
            for y in range(top, min(bottom, height)):
                grid[y][first:last] = [runs if is_short else _AS_ABOVE if y > top else _AS_LEFT] * (last - first)
        grid[top][first] = runs
    if sources[0] and _is_header_row(sources[0]) and not any(row and _is_header_row(row) for row in sources[1:2]):
        own_rows.add(0)  # or else the first values would pass for the header
    kept = sorted(own_rows)
    table.rows = [grid[y] for y in kept] or [[[]]]
    table.title_rows = tuple(place for place, y in enumerate(kept) if y in titles)
    heads = list(takewhile(lambda y: y in titles or _is_header_row(sources[y]), kept[:_MAX_HEADER_ROWS]))
    while heads and heads[-1] in titles:  # a title under the header governs only some of the rows
        heads.pop()
    table.header_rows = len(heads) if len(heads) < len(kept) else 1
    has_no_header = not any(cell.tag == "th" for row in sources for cell in row) and not heads
    if (_is_fact_sheet(sources) and not titles) or (has_no_header and _starts_with_entry(table)):
        table.rows.insert(0, [[]] * width)
        table.title_rows = tuple(place + 1 for place in table.title_rows)
    if is_cut:
        table.rows.append([[(f"[{_CUT}]", 0, "")]])
        page.notes.append(_CUT)
        page.is_cut = True


def _starts_with_entry(table: Block) -> bool:
    """Whether the first row is an entry of a reference, and no header: it has code, a link or a dash, as others do."""

    def is_entry(row: list[list[Run]]) -> bool:
        return any(style & CODE or link or text.strip() == "-" for cell in row for text, style, link in cell)

    first, *others = table.rows or [[]]
    is_bold = all(style & STRONG for cell in first for text, style, _ in cell if text.strip())
    return not is_bold and 0 not in table.title_rows and is_entry(first) and any(map(is_entry, others[:3]))


def _content(blocks: list[Block]) -> list[Run]:
    runs: list[Run] = []
    for block in blocks:
        if runs:
            runs.append((LINE_BREAK, 0, ""))
        if block.rows:  # a table in a cell gives a line for each of its rows
            for row in block.rows:
                once = {id(cell): cell for cell in row if cell}.values()
                runs += [run for cell in once for run in (*cell, _COMMA)][:-1]
                runs.append((LINE_BREAK, 0, ""))
        else:
            holder = block.box.holder
            if holder and holder.marker and holder.start == block.box.start:
                runs.append((f"{holder.marker} ", 0, ""))
            runs += block.runs
    return runs
