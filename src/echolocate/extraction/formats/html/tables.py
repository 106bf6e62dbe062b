"""Tables: telling data from page layout, and laying the cells of data out on a grid."""

from __future__ import annotations

from itertools import groupby

from echolocate.extraction.formats.html.limits import MAX_CELLS, MAX_COLUMNS
from echolocate.extraction.formats.html.page import LINE_BREAK, Block, Box, Form, Page, Run

_LONG_CELL = 600  # bytes
_MAX_IN_CELL = 100  # blocks
_MAX_REPEATED = 200  # characters of a cell that are worth repeating in each row that it spans
_ROLES = {"table": "table", "grid": "table", "treegrid": "table", "row": "tr"}
_CELL_ROLES = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_CUT = f"A table was cut: at most {MAX_COLUMNS} columns and {MAX_CELLS:,} cells are kept."


def tag_for_role(tag: str, role: str | None, parent: Box) -> str:
    """The tag that an element stands for in a table that is built of `div`s."""
    if tag in ("table", "tr", "td", "th") or parent.tag in ("td", "th"):
        return tag
    return (_CELL_ROLES if parent.tag == "tr" else _ROLES).get(role or "", tag)


def fold_table(page: Page, table: Box, cells: list[Box]) -> None:
    """Replace the blocks and boxes of a table that has just ended with one block, if it holds data."""
    rows = [list(row) for _, row in groupby(cells, key=lambda cell: cell.parent)]
    if not _holds_data(page, table, rows):
        return
    caption = page.blocks[table.start : cells[0].start]
    inside = page.blocks[cells[0].start :]
    if "role" in table.attributes and len(inside) != sum(cell.end - cell.start for cell in cells):
        return  # it has text outside its cells
    runs = [run for block in inside for run in block.runs]
    listings = tuple(filter(_is_listing, inside))
    for number, listing in enumerate(listings, 1):
        listing.runs = [(f"(listing {number})", 0, "")]
    grid, is_cut = _grid(page, rows)
    text = " ".join(block.text for block in inside)
    folded = [*caption, Block(Form.TABLE, table, text, runs, rows=grid, listings=listings)]
    if is_cut:
        grid.append([[(f"[{_CUT}]", 0, "")]])
        page.notes.append(_CUT)
    for block in caption:
        block.box = table
    page.blocks[table.start :] = folded
    del page.boxes[table.index + 1 :]
    last = len(page.blocks) - 1
    for i in reversed(range(len(page.anchors))):
        if page.anchors[i][1] <= last:
            break
        page.anchors[i] = (page.anchors[i][0], last)


def _is_listing(block: Block) -> bool:
    return block.form is Form.CODE and "\n" in block.text


def _holds_data(page: Page, table: Box, rows: list[list[Box]]) -> bool:
    if table.attributes.get("role") in ("presentation", "none") or not any(len(row) > 1 for row in rows):
        return False
    if any(cell.end - cell.start > _MAX_IN_CELL for row in rows for cell in row):
        return False
    has_header = all(cell.tag == "th" or cell.start == cell.end for cell in rows[0]) and len(rows) > 1
    full_rows = crowded = largest = total = 0
    for row in rows:
        filled = 0
        for cell in row:
            blocks = page.blocks[cell.start : cell.end]
            if any(block.form is Form.TABLE or (_is_listing(block) and not has_header) for block in blocks):
                return False
            size = sum(len(block.text.encode(errors="replace")) for block in blocks)
            filled += bool(blocks)
            crowded = max(crowded, len(blocks))
            largest = max(largest, size)
            total += size
        full_rows += filled > 1
    if has_header:
        return total > 0
    if full_rows < 2:
        return full_rows == 1 and crowded == 1 and largest < _LONG_CELL
    return crowded <= 8 and (largest < _LONG_CELL or largest < total / 2)


def _grid(page: Page, rows: list[list[Box]]) -> tuple[list[list[list[Run]]], bool]:
    """The cells by row and column, and whether some were left out. A value is repeated wherever it spans."""
    grid: list[list[list[Run]]] = []
    hanging: dict[int, tuple[int, list[Run]]] = {}  # by column: the last row that a cell reaches, and its content
    width = 0
    used = min(max(map(len, rows)), MAX_COLUMNS)  # spans wider than the table leave columns in which no cell starts
    is_cut = False
    for y, row in enumerate(rows):
        if y * width > MAX_CELLS:
            is_cut = True
            break
        line: dict[int, list[Run]] = {x: runs for x, (last, runs) in hanging.items() if last >= y}
        x = 0
        for cell in row:
            while x in line:
                x += 1
            if x >= MAX_COLUMNS:
                is_cut = True
                break
            runs = _content(page.blocks[cell.start : cell.end])
            across = min(_span(cell, "colspan"), MAX_COLUMNS // 4, MAX_COLUMNS - x)
            down = _span(cell, "rowspan")
            repeated = runs if sum(len(text) + len(link) for text, _, link in runs) <= _MAX_REPEATED else []
            is_value = cell.tag == "td" and x > 0 and y > 0  # as opposed to a title over or before the values
            for column in range(x, x + across):
                line[column] = runs if column == x else repeated if is_value else []
                if down > 1:
                    hanging[column] = (y + down - 1, repeated if line[column] else [])
            if runs:
                used = max(used, x + 1)
            x += across
        width = max(width, max(line) + 1)
        grid.append([line.get(column, []) for column in range(max(line) + 1)])
    return [cells[:used] + [[]] * (used - len(cells)) for cells in grid if any(cells)], is_cut


def _content(blocks: list[Block]) -> list[Run]:
    runs: list[Run] = []
    for block in blocks:
        if runs:
            runs.append((LINE_BREAK, 0, ""))
        runs += block.runs
    return runs


def _span(cell: Box, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return max(int(value[:9]), 1) if value.isdecimal() else 1
