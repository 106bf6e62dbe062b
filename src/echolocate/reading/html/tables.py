"""Tables: telling data from page layout, and laying the cells of data out on a grid."""

from __future__ import annotations

from itertools import groupby

from echolocate.reading.html.limits import MAX_CELLS, MAX_COLUMNS
from echolocate.reading.html.page import LINE_BREAK, Block, Box, Form, Page, Run

_LONG_CELL = 600  # bytes
_MAX_IN_CELL = 100  # blocks
_MAX_REPEATED = 200  # characters of a cell that are worth repeating in each row that it spans
_CUT = f"A table was cut: at most {MAX_COLUMNS} columns and {MAX_CELLS:,} cells are kept."


def fold_table(page: Page, table: Box, cells: list[Box]) -> None:
    """Replace the blocks and boxes of a table that has just ended with one block, if it holds data."""
    rows = [list(row) for _, row in groupby(cells, key=lambda cell: cell.parent)]
    if not _holds_data(page, table, rows):
        return
    grid, is_cut = _grid(page, rows)
    caption = page.blocks[table.start : cells[0].start]
    inside = page.blocks[cells[0].start :]
    runs = [run for block in inside for run in block.runs]
    folded = [*caption, Block(Form.TABLE, table, " ".join(block.text for block in inside), runs, rows=grid)]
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
            if any(block.form is Form.TABLE or (block.form is Form.CODE and "\n" in block.text) for block in blocks):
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
    """The cells by row and column, and whether some were left out. A cell is repeated down the rows that it spans."""
    grid: list[list[list[Run]]] = []
    hanging: dict[int, tuple[int, list[Run]]] = {}  # by column: the last row that a cell reaches, and its content
    width = 0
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
            for column in range(x, x + across):
                line[column] = runs if column == x else []
                if down > 1:
                    is_short = sum(len(text) + len(link) for text, _, link in line[column]) <= _MAX_REPEATED
                    hanging[column] = (y + down - 1, line[column] if is_short else [])
            x += across
        width = max(width, max(line) + 1)
        grid.append([line.get(column, []) for column in range(max(line) + 1)])
    # Spans wider than the table leave columns in which no cell starts.
    used = max((x + 1 for cells in grid for x, runs in enumerate(cells) if runs), default=1)
    used = max(used, min(max(map(len, rows)), MAX_COLUMNS))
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
