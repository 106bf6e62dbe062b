"""Finding tables that show only in how their text lines up."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from echolocate.extraction.layout.cells import tabulate
from echolocate.extraction.layout.charts import is_chart
from echolocate.extraction.layout.doubts import is_doubtful
from echolocate.extraction.layout.headings import SECTION
from echolocate.extraction.layout.lines import CAPTION, MARKER, UNIT, Line, PlacedPhrase, levels
from echolocate.extraction.layout.records import is_value
from echolocate.extraction.layout.shapes import BBox, Drawing, PlacedTable, Word, between, bounds

_NUMBERED = re.compile(r"\(?\w{1,3}[.)]|\d+(?:\.\d+)+\.?")
_MOST_GAP = 3.2  # ems between the lines of one table


def with_tables(lines: list[Line], drawing: Drawing, tries: int = 3) -> Iterator[Line | PlacedTable]:
    """The lines of one column of text, with each table in place of its own."""
    lines = _part_close_cells(_part_close_cells(lines)[::-1])[::-1]
    stacks = levels(lines)
    outlines = [outline for outline, _ in stacks]

    def taken(start: int, stop: int | None) -> list[Line]:
        return [line for _, stack in stacks[start:stop] for line in stack]

    is_typewritten = sum(line.monospace for line in lines) > 0.9 * len(lines)
    done = index = 0
    while index < len(outlines):
        if not is_row(outlines[index]) or _gives_the_unit(outlines[index : index + 2], drawing):
            index += 1
            continue
        stop = _last_row(outlines, index, drawing) + 1
        box = BBox(*bounds(outlines[index:stop]))
        start = _with_header(outlines, index, done, box, drawing)
        if start == index > done and _opens_a_section(outlines[index - 1], outlines[index:stop]):
            start -= 1
        end = _with_tail(outlines, stop, box, drawing)
        # A unit under the headings is that of all columns, however it is centred.
        under = taken(index + 1, min(stop, index + 5))
        units = [one for one in under if len(one.phrases) == 1 and one.text[0] == "(" and UNIT.search(one.text)]
        rest = [line for line in taken(start, end) if line not in units]
        is_a_listing = all(line.monospace for line in rest) and not (is_typewritten and any(map(_has_values, rest)))
        table = tabulate(rest, drawing) if stop - index - len(units) > 1 and not is_a_listing else None
        if table and not is_chart(table, drawing):
            yield from (*taken(done, start), *units, *_parted(table, rest, drawing, tries))
            done = stop = end
        index = stop
    yield from taken(done, None)


def _parted(table: PlacedTable, lines: list[Line], drawing: Drawing, tries: int) -> list[Line | PlacedTable]:
    """Two tables with different columns may stand close. A gap, and lines with no values, come between them."""
    has_values = list(map(_has_values, lines))
    seams = [at for at in range(2, len(lines) - 1) if has_values[at - 1] and not has_values[at]]
    seams = [at for at in seams if any(map(is_row, takewhile(lambda line: not _has_values(line), lines[at:])))]
    if not (tries and seams):
        return [table]
    seam = max(seams, key=lambda at: lines[at].top - lines[at - 1].bottom)
    parts = [*with_tables(lines[:seam], drawing, tries - 1), *with_tables(lines[seam:], drawing, tries - 1)]
    widths = {len(part.columns) for part in parts if isinstance(part, PlacedTable)}
    is_set_off = lines[seam].top - lines[seam - 1].bottom > 0.7 * lines[seam].size and sum(has_values) > len(lines) / 2
    return parts if is_doubtful(table) or (is_set_off and widths - {len(table.columns)}) else [table]


def _part_close_cells(lines: list[Line]) -> list[Line]:
    """A small gap parts cells too, if the word after it starts just where a cell of the row before does."""
    parted: list[Line] = []
    stops: list[float] = []
    for line in lines:
        is_numbered = _NUMBERED.fullmatch(line.phrases[0].words[0].text)  # the text of all clauses lines up
        if stops and (is_numbered or line.monospace or -parted[-1].shared_height(line) > 1.5 * line.size):
            stops = []
        if stops and (opening := [w for w in _after_gaps(line) if any(abs(w.left - x) < 0.2 for x in stops)]):
            line = line.parted_at(opening)
        if is_row(line) and not is_numbered:
            stops = [phrase.left for phrase in line.phrases[1:]]
        elif stops and line.left < stops[0] - 1 < line.right:
            stops = []
        parted.append(line)
    return parted


def _after_gaps(line: Line) -> Iterator[Word]:
    """The words that have more than a space before them."""
    for before, word in pairwise(line.words):
        if word.left - before.right > (0.75 if before.monospace and word.monospace else 0.45) * line.size:
            yield word


def is_row(line: Line) -> bool:
    """Whether wide gaps part the line, other than after a list's marker or as justified text has them."""
    phrases = line.phrases
    if len(phrases) < 2 or CAPTION.match(phrases[0].text):
        return False
    if line.monospace and "|" in line.text:
        return False  # a program's output draws its own table
    if any(phrase.words[0].opens_a_cell for phrase in phrases[1:]):
        return True
    if len(phrases) == 2:
        first, second = phrases
        if MARKER.fullmatch(first.text) and not second.is_number:
            return False
        if line.bold and SECTION.match(line.text) and "." in first.text:
            return False
        if first.text.endswith((".", "?", "。")) and second.left - first.right < 1.5 * line.size:
            return second.is_number
    gaps = [(b.left - a.right) / line.size for a, b in pairwise(phrases)]
    is_wordy = (
        not any(phrase.is_number for phrase in phrases)
        and sum(p.text[0].islower() for p in phrases[1:]) > len(gaps) / 2
    )
    return not (is_wordy and max(gaps) < 1.3 and len(line.words) > 4)


def _has_values(line: Line) -> bool:
    return any(map(is_value, line.phrases[1:]))


def _gives_the_unit(lines: list[Line], drawing: Drawing) -> bool:
    """Whether the first line stands over a table with the unit of all its columns, and perhaps a date."""
    first, last = lines[0], lines[-1]
    has_unit = len(first.phrases) <= 3 and any(UNIT.search(phrase.text) for phrase in first.phrases)
    is_apart = _is_ruled_off(first, last, first, drawing) or any("：" in phrase.text for phrase in first.phrases)
    return has_unit and is_apart and not any(phrase.is_number for phrase in last.phrases[1:2])


def _last_row(lines: list[Line], first: int, drawing: Drawing) -> int:
    rows = [lines[first]]
    last = first
    left, right = lines[first].left, lines[first].right
    for index in range(first + 1, len(lines)):
        line, gap = lines[index], lines[index].top - lines[index - 1].bottom
        if gap > _MOST_GAP * line.size or CAPTION.match(line.text):
            break
        if is_row(line):
            is_set_off = index > last + 1 or gap > 1.2 * line.size
            if is_set_off and len(rows) > 2 and _disagrees(line, rows[-3:]):
                break
            rows.append(line)
            last = index
            left, right = min(left, line.left), max(right, line.right)
            continue
        second = max(row.phrases[1].left for row in rows[-3:])
        if line.left < min(left + 4 * line.size, max(left + 2 * line.size, second - line.size)):
            is_text = line.right > second and line.width > 0.62 * (right - left)
        else:
            is_text = line.width > 0.85 * (right - left) and line.left < min(row.phrases[0].right for row in rows[-3:])
        if is_text or _is_a_title(lines[index - 1 : index + 2], rows[-3:], drawing):
            break
    return last


def _is_a_title(lines: list[Line], rows: list[Line], drawing: Drawing) -> bool:
    """Whether the second line heads what follows: it is set as a heading, or stands clear above another header."""
    above, line, below = lines[0], lines[1], lines[-1]
    if line.size > 1.18 * max(other.size for other in (*rows, *lines[2:])) or (line.bold and SECTION.match(line.text)):
        return True
    spacing = min((row.top - last.bottom for last, row in pairwise(rows)), default=0)
    is_clear = min(line.top - above.bottom, below.top - line.bottom) > spacing + 0.6 * line.size
    is_a_ruled_row = len(rows) < 3 and _is_ruled_off(above, line, above, drawing)
    is_a_header = is_row(below) and not _has_values(below) and _is_ruled_off(line, below, below, drawing)
    return is_clear and is_a_header and not is_a_ruled_row


def _disagrees(line: Line, rows: Sequence[Line]) -> bool:
    """Whether the line belongs to another table, with other columns."""

    def bridges(phrases: list[PlacedPhrase], others: list[PlacedPhrase]) -> bool:
        return any(sum(phrase.shared_width(other) > 0 for other in others) > 1 for phrase in phrases)

    def differs(row: Line) -> bool:
        return bridges(line.phrases, row.phrases) or bridges(row.phrases, line.phrases)

    return all(map(differs, rows))


def _is_ruled_off(upper: Line, lower: Line, box: BBox, drawing: Drawing) -> bool:
    return any(rule.covers(box.left, box.right) > 0.9 for rule in between(drawing.level, upper.y, lower.y))


def _with_header(lines: list[Line], start: int, least: int, box: BBox, drawing: Drawing) -> int:
    """Where the table starts, with the lines of its header that hold only one phrase."""
    names = [line.phrases[0] for line in lines[start : start + 8] if line.left < box.left + 2 * line.size]
    values_start = min((name.right for name in names), default=box.left)
    for index in range(start - 1, max(least, start - 4) - 1, -1):
        line, below = lines[index], lines[index + 1]
        if below.top - line.bottom > 1.3 * line.size or CAPTION.match(line.text) or line.size > 1.15 * below.size:
            break
        if line.text[0].islower() and line.text.endswith("."):  # the end of the paragraph before
            break
        roofs = between(drawing.level, line.top - 3 * line.size, line.y)
        is_roofed = any(rule.covers(box.left, box.right) > 0.9 for rule in roofs)
        if _is_ruled_off(line, below, box, drawing) and not (is_roofed and line.left > values_start):
            break
        is_centred = abs(line.x - box.x) < line.size and line.width > 0.3 * box.width
        is_over_values = line.left > values_start and line.right < box.right + 2 * line.size and not is_centred
        if not (is_over_values or (is_roofed and line.width < 0.5 * box.width)):
            break
        start = index
    return start


def _opens_a_section(line: Line, rows: list[Line]) -> bool:
    """Whether it is set like the titles among the rows. Outside the table, it would head their sections too."""
    titles = [row for row in rows if len(row.phrases) == 1 and row.bold]
    return line.bold and _has_values(rows[0]) and any(abs(title.left - line.left) < 1 for title in titles)


def _with_tail(lines: list[Line], stop: int, box: BBox, drawing: Drawing) -> int:
    """Where the table ends, with the further lines of its last row's cells."""
    last = lines[stop - 1]
    while stop < len(lines):
        line, above = lines[stop], lines[stop - 1]
        if line.top - above.bottom > 0.75 * line.size or abs(line.size - last.size) > 0.5 or is_row(line):
            break
        under = [phrase for phrase in last.phrases if phrase.shared_width(line) > 0]
        if len(under) != 1 or under[0].is_number or _is_ruled_off(above, line, box, drawing):
            break
        if line.left < box.left + 2 * line.size and not line.text[0].islower():
            break
        stop += 1
    return stop
