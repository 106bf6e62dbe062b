"""A workbook's sheets as sections. Only rows and columns with something in them cost anything."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import repeat

from echolocate.core.note import Note
from echolocate.core.tree import LINE_BREAK, Node, Run
from echolocate.document.nesting import lists
from echolocate.document.tables import check_size
from echolocate.extraction.formats.office.blocks import Block, Content, own_words, runs_of, text_of
from echolocate.extraction.formats.office.reading import Reading
from echolocate.extraction.formats.office.sheets.finding import Row, nodes_of

_WITH_HIDDEN = Note(
    "The sheets, rows and columns that are hidden in this file are included.",
    "此文件中隐藏的工作表、行和列已包含在内。",
)
_UNCALCULATED = Note(
    "Some formulas were saved with no result. Their cells show the formula, marked “not calculated”.",
    "部分公式保存时没有结果，相应单元格显示公式本身，并标有“not calculated”。",
)
_MOST_CHECKED_CELLS = 50_000


@dataclass
class Sheet:
    name: str
    is_hidden: bool = False
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    """The filled cells, by row and then column, from 0."""
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    """The first and last row, and the first and last column."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    drawn: list[Block] = field(default_factory=list)
    """Charts, pictures and text boxes."""

    def add(self, row: int, column: int, *runs: Run, link: str = "") -> None:
        """Add to a cell, or make it a link."""
        old = self.rows.setdefault(row, {}).get(column, "")
        own = runs_of(text_of(old))
        if cell := Content([*((text, style, link or target) for text, style, target in own), *runs]):
            self.rows[row][column] = cell


def cell_text(runs: Sequence[Run]) -> str:
    """A plain string, unless it has a style or a link. Make one for each cell, or neighbours would count as merged."""
    runs = [(text.replace("\r", "\n").replace("\n", LINE_BREAK), style, link) for text, style, link in runs]
    if any(style or link for _, style, link in runs):
        return Content(runs)
    return "".join([text for text, _, _ in runs]).strip()


def uncalculated(formula: str, reading: Reading) -> str:
    reading.notes.append(_UNCALCULATED)
    return f"(not calculated: ={formula})" if formula else "(not calculated)"


def sections_of(sheets: Iterable[Sheet], reading: Reading) -> list[Block]:
    sections: list[Block] = []
    names: list[str] = []
    for sheet in sheets:
        used = set[int]().union(*sheet.rows.values())
        hidden = sum(bool(sheet.rows.get(row)) for row in sheet.hidden_rows) + len(sheet.hidden_columns & used)
        if reading.whole_page:
            reading.notes += [_WITH_HIDDEN] if hidden else []
            sheet.hidden_rows, sheet.hidden_columns = set(), set()
        elif sheet.is_hidden or hidden:
            reading.omitted["hidden"] += 1 if sheet.is_hidden else hidden
        if reading.whole_page or not sheet.is_hidden:
            rows = _rows(sheet, sorted(used - sheet.hidden_columns))
            if len(rows) * len(used) < _MOST_CHECKED_CELLS:
                reading.source_lines += {own_words(text_of(cell)) for row in rows for cell in row.cells}
            if nodes := nodes_of(rows) + lists(sheet.drawn):
                heading = Node("heading", sheet.name + " (hidden)" * sheet.is_hidden, level=2)
                sections.append(Node("section", label=[heading], children=nodes))
                names.append(sheet.name)
    if len(names) > 1:
        en, zh = "{n} sheets of the workbook were read: {names}.", "已读取工作簿的 {n} 个工作表：{names}。"
        reading.notes.append(Note(en, zh, n=len(names), names=", ".join(names)[:1000]))
    return sections


def _rows(sheet: Sheet, columns: list[int]) -> list[Row]:
    """With one blank row for each gap. A gap that a merged cell or hidden rows fill is none."""
    numbers = sorted(number for number, cells in sheet.rows.items() if cells and number not in sheet.hidden_rows)
    check_size(len(numbers), len(columns))
    grid = [list(map(sheet.rows[number].get, columns, repeat(""))) for number in numbers]
    reaches, covered = dict[int, int](), 0
    for top, bottom, left, right in sheet.merges:
        if text := sheet.rows.get(top, {}).get(left):
            cell = Content(text_of(text))
            first, last = bisect_left(columns, left), bisect_right(columns, right)
            reaches[top] = max(bottom, reaches.get(top, 0))
            for row in grid[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                row[first:last] = [cell] * (last - first)
                check_size(covered := covered + 1 + last - first, 1)
    rows: list[Row] = []
    reach = numbers[0] if numbers else 0
    for number, cells in zip(numbers, grid, strict=True):
        while reach + 1 < number and reach + 1 in sheet.hidden_rows:
            reach += 1
        rows += [Row([""] * len(columns))] if number > reach + 1 else []
        rows.append(Row(cells, rows[-1] if rows else None))
        reach = max(reach, number, reaches.get(number, 0))
    return rows
