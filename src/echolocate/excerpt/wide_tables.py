"""Rows of a table whose header is too long to go with them. Each value stands beside its own column's name."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from echolocate.excerpt.structure import Structure
from echolocate.text.clean import cut
from echolocate.text.markdown import Block, last_break
from echolocate.text.terms import terms

_PIPE_CELL = re.compile(r"(?P<value>(?:\\.?|[^|\\\n])*+)(?P<end>\|[ \t\r]*+(?:\n|\Z)|[|\n]|\Z)")
_PIPE_MARGIN = re.compile(r"[ \t>:]*+\|")
_RULE = re.compile(r":?-+:?")
_FIGURE = re.compile(r"\W{0,3}\d[\d,. ]*\W{0,2}")
_IDENTIFYING = 5  # the first values of a row say whose it is
_MORE = "[… {} more columns; ask for them by name]"


class Cell(NamedTuple):
    start: int
    end: int
    value: str


class WideTable:
    def __init__(self, structure: Structure, block: Block) -> None:
        self._structure, self._block = structure, block
        self._cell = _PIPE_CELL
        if structure.is_source:
            mark = re.escape(max(",\t;|", key=structure.text[block.start : block.body].count))
            self._cell = re.compile(rf'(?P<value>(?:"[^"]*+")*+[^{mark}\n]*+)(?P<end>{mark}|\n|\Z)')
        header = [[cell.value for cell in row] for row in self._rows(block.start, block.body)]
        self._names = _names([row for row in header if not all(map(_RULE.fullmatch, row))])
        self._starts = [block.body]

    def _rows(self, at: int, stop: int) -> Iterator[list[Cell]]:
        text, is_csv = self._structure.text, self._structure.is_source
        while at < stop:
            if not is_csv and (margin := _PIPE_MARGIN.match(text, at)):
                at = margin.end()
            row = []
            for found in self._cell.finditer(text, at, stop):
                value = " ".join(found["value"].split())
                if is_csv and len(value) > 1 and value[0] == value[-1] == '"':
                    value = value[1:-1].replace('""', '"')
                at = found.end()
                row.append(Cell(found.start(), at, value))
                if found["end"].endswith("\n") or at == stop:
                    break
            yield row

    def row_start(self, position: int) -> int:
        """A row of a CSV file may have several lines."""
        if not self._structure.is_source:
            return max(self._block.body, self._structure.text.rfind("\n", 0, position) + 1)
        rows = self._rows(self._starts[-1], self._block.end)
        while self._starts[-1] <= position and (row := next(rows, None)):
            self._starts.append(row[-1].end)
        return self._starts[max(0, bisect_right(self._starts, position) - 1)]

    def _named(self, row: list[Cell]) -> list[tuple[str, Cell]]:
        names = self._names
        for label in self._structure.labels_over(row[0].start):
            if label.start >= self._block.body:  # a second header, inside the table
                above = [cell.value for cell in next(self._rows(label.start, label.end))]
                over = {name for name, cell in zip(above, row, strict=False) if name and _FIGURE.fullmatch(cell.value)}
                names = above if len(over) > 2 and not any(map(_FIGURE.fullmatch, above)) else names
        names = names + [""] * (len(row) - len(names))
        return [(names[at] or f"Column {at + 1}", cell) for at, cell in enumerate(row)]

    def name_at(self, position: int) -> tuple[str, Cell]:
        """The cell at `position`, and its column's name."""
        cells = self._named(next(self._rows(self.row_start(position), self._block.end)))
        return next((one for one in cells if position < one[1].end), cells[-1])

    def narrowed(self, position: int, question: str, room: int) -> str:
        """The row at `position` in about `room` characters, with the columns that matter most to `question`."""
        cells = self._named(next(self._rows(self.row_start(position), self._block.end)))
        asked = set(terms(question))

        def aptness(text: str) -> float:
            words = set(terms(text))
            return len(words & asked) ** 2 / max(1, len(words))

        scores = [max(aptness(name), aptness(name.rpartition(" / ")[2]), aptness(cell.value)) for name, cell in cells]
        # An empty cell answers a question about its column, and must not leave that to a column with a similar name.
        best = max(aptness(name) for name, _ in cells)
        wanted = [at for at, (name, cell) in enumerate(cells) if cell.value or 0 < best == aptness(name)]
        first = [at for at in wanted if cells[at][1].value][:_IDENTIFYING]
        apt = sorted(wanted, key=lambda at: -scores[at])
        pairs, left = {}, room - len(_MORE) - 6
        for at in dict.fromkeys([*first[:1], *apt[:3], *first, *apt]):
            pair = f"{cells[at][0]}: {cells[at][1].value or '(empty)'}"
            if len(pair) > left and scores[at] and left > len(cells[at][0]) + 200:
                pair = cut(pair, left - 100)
            if len(pair) + 3 <= left:
                pairs[at] = pair
                left -= len(pair) + 3
        more = [_MORE.format(len(wanted) - len(pairs))] if len(pairs) < len(wanted) else []
        return "- " + " | ".join([*(pairs[at] for at in sorted(pairs)), *more])

    def part(self, start: int, room: int) -> tuple[str, int]:
        """All the values from `start` that fit in `room`, and where they end."""
        text, shown = self._structure.text, ""
        start = max(start, self._block.body)
        for row in self._rows(self.row_start(start), self._block.end):
            cells = [(name, cell) for name, cell in self._named(row) if cell.value]
            earlier = [f"{name}: {cell.value}" for name, cell in cells if cell.end <= start][:_IDENTIFYING]
            line = f"- {cut(' | '.join(earlier), room // 4)} […]" if earlier else ""
            opening = line
            for name, cell in cells:
                if cell.end <= start:
                    continue
                lead = f"{line} | {cut(name, room // 3)}: " if line else f"- {cut(name, room // 3)}: "
                at = max(start, cell.start)
                if at - cell.start < 2 or len(cell.value) < room // 4:  # an offset must not cut a figure
                    value = cell.value
                else:
                    lead, value = f"{lead}[…] ", text[at : cell.end].rstrip("| \r\n")
                if len(shown + lead + value) < room:
                    line = lead + value
                elif shown:
                    return shown, self.row_start(cell.start)
                elif line != opening:
                    return f"{line} […]"[:room], cell.start
                else:
                    end = last_break(text, at, min(cell.end, at + max(1, room - len(lead))))
                    return lead + text[at:end], end
            shown += f"{line}\n" if line else ""
        return shown, self._block.end


def _names(header: list[list[str]]) -> list[str]:
    """A name from all the header's rows. Nothing says how far a name in an upper row reaches, so it is not repeated."""
    columns = zip_longest(*header, fillvalue="")
    return [" / ".join(dict.fromkeys(filter(None, column))) for column in columns]
