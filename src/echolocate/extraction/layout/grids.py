"""Tables whose cells are drawn."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, product
from math import inf
from statistics import median
from typing import Generic, TypeVar

from echolocate.document.tables import header_depth
from echolocate.extraction.layout import records
from echolocate.extraction.layout.charts import is_chart
from echolocate.extraction.layout.figures import cut_at_rules, with_figure_whole
from echolocate.extraction.layout.lines import MARKER, UNIT, UNSPACED, Line, PlacedPhrase, lines_of, unwrapped
from echolocate.extraction.layout.records import Cells
from echolocate.extraction.layout.shapes import BBox, Drawing, PlacedTable, Rule, Word, between, bounds, merged

_REACH = 3.0  # points by which rules may miss each other
_NARROWEST = 4.5  # rules closer than this are one double rule
_MOST_CELLS = 20_000

_T = TypeVar("_T", bound=Hashable)
_Place = tuple[int, int]
"""Row and column."""


class _Groups(Generic[_T]):
    """Union-find. A group is known by its least member."""

    def __init__(self) -> None:
        self._parents: dict[_T, _T] = {}

    def find(self, member: _T) -> _T:
        root = member
        while root in self._parents:
            root = self._parents[root]
        while member != root:
            self._parents[member], member = root, self._parents[member]
        return root

    def join(self, one: _T, other: _T) -> None:
        first, second = sorted((self.find(one), self.find(other)))  # type: ignore[type-var]
        if first != second:
            self._parents[second] = first


def ruled_tables(words: list[Word], drawing: Drawing) -> tuple[list[PlacedTable], list[Word]]:
    """The tables, and the words outside them."""
    tables = []
    for level, upright in sorted(_networks(drawing), key=lambda network: _extent(*network).width):
        box = _extent(level, upright)
        if len(upright) > 2:
            words = [part for word in words for part in (cut_at_rules(word, upright) if box.holds(word) else (word,))]
        if not (found := _read(level, upright, words)):
            continue
        table, grid = found
        if is_chart(table, drawing) or _is_a_part(table, grid.xs, words):
            continue
        tables.append(table)
        taken = set(table.words)
        words = [word for word in words if word not in taken]
    return tables, words


def _read(level: list[Rule], upright: list[Rule], words: list[Word]) -> tuple[PlacedTable, _Grid] | None:
    box = _extent(level, upright)
    inside = [word for word in words if box.holds(word)]
    if len(inside) < 3:
        return None
    usual = median(word.size for word in inside)
    inside = [word for word in inside if not _is_a_watermark(word, usual, level, upright)]
    level = sorted([*level, *_under_spanning_headings(level, upright)])
    xs = _cuts([box.left, box.right, *(rule.at for rule in upright)])
    ys = _cuts([box.top, box.bottom, *(rule.at for rule in level)])
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > _MOST_CELLS:
        return None
    grid = _Grid(xs, ys, level, upright, inside)
    return (table, grid) if (table := grid.table()) else None


def _under_spanning_headings(level: list[Rule], upright: list[Rule]) -> Iterator[Rule]:
    """Where the rules between some columns start lower than those around them, a heading spans those columns."""
    for rule in upright:
        y = rule.start
        if any(other.start - _REACH < rule.at < other.end + _REACH for other in between(level, y - 6, y + 6)):
            continue
        walls = [other.at for other in upright if other.start < y - 6 < y < other.end]
        at = bisect_right(walls, rule.at)
        if 0 < at < len(walls) and not any(o.start < y - 6 < o.end for o in between(upright, rule.at - 1, rule.at + 1)):
            yield Rule(y, walls[at - 1], walls[at])


def _is_a_watermark(word: Word, usual_size: float, level: list[Rule], upright: list[Rule]) -> bool:
    """Turned or large text through which the table's rules run."""
    if not word.turned and word.size < 2.5 * usual_size:
        return False
    inset = min(word.width, word.height) / 4
    across = between(level, word.top + inset, word.bottom - inset)
    down = between(upright, word.left + inset, word.right - inset)
    return any(rule.start < word.x < rule.end for rule in across) or any(
        rule.start < word.y < rule.end for rule in down
    )


def _is_a_part(table: PlacedTable, xs: list[float], words: list[Word]) -> bool:
    """Whether the rules hold only a part of a table: its header, one row, or all but its header."""
    near = [word for word in words if table.left < word.x < table.right and not table.holds(word)]
    if len(table.rows) == 1 and any(word.y < table.top - 4 * word.size for word in near):
        return True  # one row alone is a table only where it goes on from the page before
    above, below = (
        [phrase for line in lines_of(side) for phrase in line.phrases]
        for side in (
            (word for word in near if -2.5 * word.size < word.y - table.top < 0),
            (word for word in near if 0 < word.y - table.bottom < 2.5 * word.size),
        )
    )

    def fill_the_columns(phrases: list[PlacedPhrase]) -> bool:
        columns = {_slot(xs, one.x) for one in phrases if _slot(xs, one.left + 1) == _slot(xs, one.right - 1)}
        return len(columns) >= max(2, 0.6 * len(table.columns))

    if len(table.rows) <= 3 and fill_the_columns(below):
        return True
    if any(UNIT.search(one.text) or "：" in one.text for one in above):
        return False
    names = [text for text in table.rows[0] if text]
    has_groups = table.header_rows == 1 and len(set(names)) < len(names)
    if has_groups:
        return any(one.shared_height(other) > 0 for one, other in pairwise(above))
    return not table.has_own_header and fill_the_columns(above)


def _networks(drawing: Drawing) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The sets of level and upright rules that touch each other."""
    groups: _Groups[tuple[bool, Rule]] = _Groups()
    for upright in drawing.upright:
        for level in between(drawing.level, upright.start - _REACH, upright.end + _REACH):
            if level.start - _REACH <= upright.at <= level.end + _REACH:
                groups.join((False, level), (True, upright))
    networks: dict[object, tuple[list[Rule], list[Rule]]] = defaultdict(lambda: ([], []))
    for is_upright, rules in ((False, drawing.level), (True, drawing.upright)):
        for rule in rules:
            networks[groups.find((is_upright, rule))][is_upright].append(rule)
    return ((level, upright) for level, upright in networks.values() if level and upright and len(level + upright) > 3)


def _extent(level: list[Rule], upright: list[Rule]) -> BBox:
    xs = [upright[0].at, upright[-1].at, *(x for rule in level for x in rule[1:])]
    ys = [level[0].at, level[-1].at, *(y for rule in upright for y in rule[1:])]
    return BBox(min(xs), min(ys), max(xs), max(ys))


def _cuts(places: list[float]) -> list[float]:
    cuts: list[float] = []
    for place in sorted(places):
        if not cuts or place - cuts[-1] > _NARROWEST:
            cuts.append(place)
    return cuts


def _slot(cuts: Sequence[float], place: float) -> int:
    return min(max(bisect_right(cuts, place) - 1, 0), len(cuts) - 2)


class _Grid:
    def __init__(
        self, xs: list[float], ys: list[float], level: list[Rule], upright: list[Rule], words: list[Word]
    ) -> None:
        self.xs, self._ys = xs, ys
        self._level = [merged((r._replace(at=y) for r in between(level, y, y + _NARROWEST)), gap=5) for y in ys]
        self._upright = [merged((r._replace(at=x) for r in between(upright, x, x + _NARROWEST)), gap=5) for x in xs]
        self._rows, self._columns = range(len(ys) - 1), range(len(xs) - 1)
        self._placed: dict[_Place, list[Word]] = defaultdict(list)
        for word in words:
            self._placed[_slot(ys, word.y), _slot(xs, word.x)].append(word)
        self._groups: _Groups[_Place] = _Groups()
        self._join_cells()
        held: dict[_Place, list[Word]] = defaultdict(list)
        for place, inside in self._placed.items():
            held[self._groups.find(place)] += inside
        self._lines = {cell: self._lines_in(cell, inside) for cell, inside in held.items()}
        self._texts: dict[_Place, str] = {
            cell: unwrapped(line.text for line in lines) for cell, lines in self._lines.items()
        }

    def _lines_in(self, cell: _Place, words: list[Word]) -> list[Line]:
        if len(words) > 1 and all(word.turned for word in words):
            text = unwrapped(word.text for word in sorted(words, key=lambda word: word.order))
            return lines_of([Word(*bounds(words), text, words[0].size, words[0].order, words[0].bold, turned=True)])
        row, column = cell
        end = next((at for at in self._columns[column:] if self._groups.find((row, at)) != cell), len(self._columns))
        return with_figure_whole(lines_of(words), self.xs[end] - self.xs[column], is_one_row=len(self._rows) > 3)

    def _join_cells(self) -> None:
        """Places with no rule between them are one cell, unless each has text of its own."""
        for row, column in product(self._rows, self._columns[1:]):
            if not self._is_parted_from_left(row, column):
                self._groups.join((row, column - 1), (row, column))
        for column in self._columns:
            left, right = self.xs[column : column + 2]
            ruled = [row for row in self._rows[1:] if any(rule.covers(left, right) > 0.5 for rule in self._level[row])]
            for start, stop in pairwise([0, *ruled, len(self._rows)]):
                places = [(row, column) for row in range(start, stop)]
                if any(place in self._placed for place in places) and not self._is_a_list(places):
                    for above, place in pairwise(places):
                        self._groups.join(above, place)

    def _is_a_list(self, places: list[_Place]) -> bool:
        """Many tables rule their values and leave the names beside them open."""
        initials = [self._placed[place][0].text[0] for place in places if place in self._placed]
        are_names = sum(initial.isupper() or initial.isdigit() for initial in initials) > 0.8 * len(initials)
        return are_names and len(initials) >= max(3, 0.75 * len(places))

    def _is_parted_from_left(self, row: int, column: int) -> bool:
        if any(rule.covers(self._ys[row], self._ys[row + 1]) > 0.5 for rule in self._upright[column]):
            return True
        left, right = self._placed.get((row, column - 1)), self._placed.get((row, column))
        if not left or not right:
            return False
        gap = min(word.left for word in right) - max(word.right for word in left)
        return gap > left[0].size

    def table(self) -> PlacedTable | None:
        cells = [[self._groups.find((row, column)) for column in self._columns] for row in self._rows]
        rows = [row for row in self._rows if any(self._lines.get(cell) for cell in cells[row])]
        # A title or notes inside the frame are ordinary text.
        titles = []
        while rows and self._is_one_cell(cells[rows[0]]):
            titles.append(rows.pop(0))
        while rows and self._is_one_cell(cells[rows[-1]]):
            rows.pop()
        if not rows or not self._is_plausible([cells[row] for row in rows]):
            return None
        if titles and self._has_parts([cells[row] for row in rows]):
            rows.insert(self._header_rows([cells[row] for row in rows]), titles[-1])
        columns = _telling([[cells[row][column] for row in rows] for column in self._columns], self._lines)
        is_told = len(columns) > 1
        columns = sorted({*columns, *self._blank_columns([cells[row] for row in rows])})
        kept = [[cells[row][column] for column in columns] for row in rows]
        telling = _telling(kept, self._lines)
        kept, bands = [kept[index] for index in telling], [rows[index] for index in telling]
        if not is_told or self._hides_columns(kept):
            return None
        used = {cell for row in kept for cell in row}
        header_rows = self._header_rows(kept)
        texts: list[list[str]] = []
        for index, (band, row) in enumerate(zip(bands, kept, strict=True)):
            texts += self._records(band, row, is_header=index < header_rows)
        return PlacedTable(
            *(self.xs[0], self._ys[min(rows)], self.xs[-1], self._ys[rows[-1] + 1]),
            rows=texts,
            header_rows=header_rows,
            columns=[(self.xs[column] + self.xs[column + 1]) / 2 for column in columns],
            words=[word for place, words in self._placed.items() if self._groups.find(place) in used for word in words],
            has_own_header=self._has_own_header(kept),
        )

    def _blank_columns(self, rows: list[list[_Place]]) -> Iterator[int]:
        """Ruled columns with nothing in them. Another page of the table may fill them, and must have as many."""
        for column, cells in enumerate(zip(*rows, strict=True)):
            is_ruled = len({cell for cell in cells if cell[1] == column}) == len(rows) > 2
            if is_ruled and self.xs[column + 1] - self.xs[column] > 30 and not any(map(self._lines.get, cells)):
                yield column

    def _has_own_header(self, rows: list[list[_Place]]) -> bool:
        return records.is_header(self._phrases(rows[:1]), self._phrases(rows[1:]))

    def _phrases(self, rows: list[list[_Place]]) -> list[PlacedPhrase]:
        lines = (line for row in rows for cell in dict.fromkeys(row) for line in self._lines.get(cell, ()))
        return [phrase for line in lines for phrase in line.phrases]

    def _header_rows(self, rows: list[list[_Place]]) -> int:
        texts = [[self._texts.get(cell, "") for cell in row] for row in rows]
        divided = {  # the rows with a heading over columns that the next row names one by one
            at
            for at, (row, below) in enumerate(pairwise(rows))
            if any(
                a == b in self._texts and c != d for (a, b), (c, d) in zip(pairwise(row), pairwise(below), strict=True)
            )
        }
        depth = next(at for at in range(len(rows)) if at not in divided or at == 3) + 1
        if depth > 1 or self._has_own_header(rows):
            return min(depth, len(rows) - 1)
        return 0 if records.is_an_entry(texts[0], self._phrases(rows[:1])) else header_depth(texts[:20])

    def _is_one_cell(self, row: list[_Place]) -> bool:
        filled = {cell for cell in row if self._lines.get(cell)}
        if len(filled) != 1:
            return False
        spanned = [column for column, cell in enumerate(row) if cell in filled]
        return self.xs[spanned[-1] + 1] - self.xs[spanned[0]] > 0.92 * (self.xs[-1] - self.xs[0])

    def _has_parts(self, rows: list[list[_Place]]) -> bool:
        """Whether the header comes again under another title. The first title then speaks only for the first part."""
        texts = [[self._texts.get(cell) for cell in row] for row in rows]
        return any(self._is_one_cell(rows[at - 1]) and texts[at] == texts[0] for at in range(2, len(rows)))

    def _is_plausible(self, rows: list[list[_Place]]) -> bool:
        """Charts, diagrams and page frames are drawn with the same lines."""
        cells = {cell for row in rows for cell in row}
        filled = {cell for cell in cells if self._lines.get(cell)}
        paired = sum(len(filled.intersection(row)) > 1 for row in rows)
        if paired < min(2, len(rows)) or len(filled) < 0.12 * len(cells):
            return False
        places: dict[_Place, list[_Place]] = defaultdict(list)
        for place in product(self._rows, self._columns):
            places[self._groups.find(place)].append(place)
        crooked = sum(
            len(places[cell]) != len({row for row, _ in places[cell]}) * len({column for _, column in places[cell]})
            for cell in filled
        )
        return crooked <= 0.05 * len(filled)

    def _hides_columns(self, rows: list[list[_Place]]) -> bool:
        """Whether rules part only groups of columns. The text's own alignment then says more."""
        for column in zip(*rows, strict=True):
            lines = [line for cell in set(column) for line in self._lines.get(cell, ())]
            split = [
                line
                for line in lines
                if len(line.phrases) > 1 and line.phrases[-1].is_number and not MARKER.fullmatch(line.phrases[0].text)
            ]
            if len(split) >= max(3, 0.5 * len(lines)):
                return True
        return False

    def _records(self, band: int, row: list[_Place], *, is_header: bool) -> list[list[str]]:
        """The row between two rules, or the several that stand there with no rule between them."""
        lines = [self._lines.get(cell, []) for cell in row]
        whole = [self._texts.get(cell, "") for cell in row]
        top, bottom = self._ys[band], self._ys[band + 1]
        own = [
            column for column, inside in enumerate(lines) if inside and top <= inside[0].y and inside[-1].y <= bottom
        ]
        if is_header or len({row[column] for column in own if len(lines[column]) > 1}) < 2:
            return [whole]
        first = next(column for column in own if len(lines[column]) > 1)  # the cells before it name all the rows
        levels = _levels({column - first: lines[column] for column in own if len(lines[column]) > 1})
        margins = {column - first: max(line.right for line in lines[column]) for column in own}
        is_by_lines = records.is_drawn_by_lines(levels)  # a program that wraps a cell finishes it before the next
        is_by_lines &= not UNSPACED.search(whole[first])  # but a scan has no such order, and Chinese no capitals
        if len(self._rows) <= 3:
            groups = records.as_drawn(levels, margins) or records.between_rules(
                levels, margins, 2 if is_by_lines else 4
            )
        else:  # the rules part most rows
            groups = records.between_rules(levels, margins, 2 if is_by_lines else inf)
        if len(groups) == 1:
            return [whole]
        split: list[list[str]] = [
            [unwrapped(c[column - first].text for c in group if column - first in c) for column in range(len(row))]
            for group in groups
        ]
        for column, inside in enumerate(lines):
            if column not in own:
                places = range(len(groups))
            elif len(inside) == 1:
                nearest = min(range(len(groups)), key=lambda index: _distance(groups[index], inside[0]))
                is_shared = _distance(groups[nearest], inside[0]) > 0.3 * inside[0].size or not column
                places = range(len(groups)) if is_shared else range(nearest, nearest + 1)
            else:
                continue
            for index in places:
                split[index][column] = whole[column]
        return split


def _distance(group: list[Cells], line: Line) -> float:
    return min(abs(phrase.y - line.y) for cells in group for phrase in cells.values())


def _levels(columns: dict[int, list[Line]]) -> list[Cells]:
    """The lines of neighbouring cells that stand side by side."""
    levels: list[Cells] = []
    top = -inf
    for column, line in sorted(((c, line) for c, lines in columns.items() for line in lines), key=lambda p: p[1].y):
        if line.y - top > 0.4 * line.size or column in levels[-1]:
            levels.append({})
            top = line.y
        levels[-1][column] = line.phrases[0] if len(line.phrases) == 1 else PlacedPhrase.of(line.words)
    return levels


def _telling(strips: list[list[_Place]], lines: dict[_Place, list[Line]]) -> list[int]:
    """The rows, or columns, that say something which a neighbour does not."""
    filled = [{cell for cell in strip if lines.get(cell)} for strip in strips]
    kept: list[int] = []
    for index, cells in enumerate(filled):
        repeats_last = bool(kept) and cells <= filled[kept[-1]]
        if cells and not repeats_last:
            if kept and filled[kept[-1]] < cells:
                kept.pop()
            kept.append(index)
    return kept
