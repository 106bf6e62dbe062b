"""The header of a table whose cells are not drawn: how many lines it has, and which columns each heading spans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from echolocate.extraction.layout.lines import Line, PlacedPhrase, unwrapped
from echolocate.extraction.layout.records import is_value
from echolocate.extraction.layout.shapes import BBox, Drawing, PlacedTable, Rule, Word, between, span_of

_MOST_LINES = 12


@dataclass(slots=True)
class _HeaderCell:
    columns: range
    phrases: list[PlacedPhrase]
    row: int


def header_depth(lines: list[Line], long_rules: Sequence[Rule]) -> int:
    """How many lines the header has: those over its rule, or else over the first named row of values."""
    left = min(line.left for line in lines)
    most = min(len(lines) - 1, _MOST_LINES)
    widest = max(len(line.phrases) for line in lines)
    second = min(line.phrases[-1 if widest < 2 else 1].left for line in lines if len(line.phrases) == widest)
    named = [
        line.left < left + 3 * line.size or line.phrases[0].right < second - 2 * line.size for line in lines[: most + 1]
    ]
    if widest == 2 and named[:2] == [False, True] and lines[0].bold and not lines[1].bold:
        return 1  # the one heading of the one column of values
    values = [
        index for index, is_named in enumerate(named) if is_named and any(map(is_value, lines[index].phrases[1:]))
    ]
    opening = next((at for at, is_named in enumerate(named) if is_named and len(lines[at].phrases) > 1), 0)
    ruled = [
        depth
        for depth in range(1, most + 1)
        if between(long_rules, lines[depth - 1].y, lines[depth].y)
        and sum(len(line.phrases) for line in lines[:depth]) > 1
        and not any(opening < index < depth for index in values)  # else it is a rule among the rows
        and not _are_entries(lines[:depth], named)
    ]
    for depth in ruled:
        # A rule under headings that span is not the last.
        names_all = sum(len(line.phrases) for line in lines[:depth]) > 0.7 * (widest - 1)
        rules = between(long_rules, lines[depth - 1].y, lines[depth].y)
        if depth == ruled[-1] or depth in values or (names_all and rules[0].start < left + lines[0].size):
            last, above = lines[depth - 1], lines[depth - 2]
            is_a_section = (
                len(last.phrases) == 1 and named[depth - 1] and (last.text.endswith(":") or last.size > above.size)
            )
            return depth - (depth > 1 and is_a_section)
    if values and sum(named[index] and len(lines[index].phrases) > 1 for index in range(values[0])) < 2:
        depth = values[0]
        while depth > 1 and len(lines[depth - 1].phrases) == 1 and named[depth - 1]:
            depth -= 1
        return max(depth, 1)
    depth = next((index for index, line in enumerate(lines) if len(line.phrases) > 1), 0) + 1
    while depth < most and _goes_on(*lines[depth - 1 : depth + 2]):
        depth += 1
    return min(depth, most)


def _are_entries(lines: list[Line], named: list[bool]) -> bool:
    """Whether named lines are too like rows for a header: four fill the same columns, or one has a sentence."""
    rows = [line for line, is_named in zip(lines, named, strict=False) if is_named and len(line.phrases) > 1]
    is_a_block = len(rows) > 3 and len({len(row.phrases) for row in rows[:4]}) == 1
    return is_a_block or any(row.phrases[-1].width > 22 * row.size for row in rows[1:])


def _goes_on(above: Line, line: Line, below: Line) -> bool:
    """Whether a line is more of the header: bold as that is, or a few cells closer to it than to the body."""
    if above.bold and line.bold:
        return True
    is_closer = line.top - above.bottom < below.top - line.bottom - 0.3 * line.size
    return is_closer and len(line.phrases) < len(below.phrases)


def header_rows(lines: list[list[PlacedPhrase]], columns: list[BBox], drawing: Drawing) -> list[list[str]]:
    cells: list[_HeaderCell] = []
    lowest: dict[int, _HeaderCell] = {}
    for index, line in enumerate(lines):
        below = [phrase for lower in lines[index + 1 :] for phrase in lower]
        for phrase in line:
            span = _spanned(phrase, line, below, columns, drawing)
            above = lowest.get(span[0])
            if above and above.columns == span:
                above.phrases.append(phrase)
                continue
            row = max((lowest[column].row + 1 for column in span if column in lowest), default=0)
            cells.append(_HeaderCell(span, [phrase], row))
            lowest.update(dict.fromkeys(span, cells[-1]))
    rows = [[""] * len(columns) for _ in range(max(cell.row for cell in cells) + 1)]
    for cell in cells:  # each fills the rows below it, until a later one takes them
        text = unwrapped(phrase.text for phrase in cell.phrases)
        for texts in rows[cell.row :]:
            texts[cell.columns.start : cell.columns.stop] = [text] * len(cell.columns)
    return rows


def take_turned_headings(table: PlacedTable, turned: list[Word]) -> list[Word]:
    """Narrow columns may have upright headings. They go into the header, and the other words are returned."""
    headings: dict[int, list[Word]] = defaultdict(list)
    for word in turned:
        is_at_the_top = word.top < table.top + word.size and -4 < (word.bottom - table.top) / word.size < 4
        if is_at_the_top and word.width < 2 * word.size and table.left < word.x < table.right + word.size:
            headings[min(range(len(table.columns)), key=lambda at: abs(table.columns[at] - word.x))].append(word)
    if len(headings) < 2:
        return turned
    if not table.header_rows or any(table.rows[table.header_rows - 1][column] for column in headings):
        table.rows.insert(0, [""] * len(table.columns))
        table.header_rows = 1
    for column, words in headings.items():
        table.rows[table.header_rows - 1][column] = unwrapped(word.text for word in words)
    table.has_own_header = True
    taken = {word for words in headings.values() for word in words}
    table.words += taken
    return [word for word in turned if word not in taken]


def _spanned(
    phrase: PlacedPhrase, line: list[PlacedPhrase], below: list[PlacedPhrase], columns: list[BBox], drawing: Drawing
) -> range:
    covered = [index for index, column in enumerate(columns) if phrase.left < column.x < phrase.right]
    nearest = max(span_of(phrase, columns), key=lambda index: columns[index].shared_width(phrase))
    own = range(covered[0], covered[-1] + 1) if len(covered) > 1 else range(nearest, nearest + 1)
    if not below or not own[0]:
        return own
    others = [other for other in line if other is not phrase]
    if ruled := _ruled_span(phrase, others, below, columns, drawing):
        return ruled
    under = next((other for other in below if other.shared_width(phrase) > 0), None)
    if len(own) == 1 and under and under.text[0] in "(abcdefghijklmnopqrstuvwxyz" and len(line) > len(columns) / 2:
        return own
    span = _even_share(phrase, line, below, columns) or _centred(phrase, own, others, below, columns)
    return span if any(span_of(other, columns)[0] in span for other in below) else own


def _ruled_span(
    phrase: PlacedPhrase, others: list[PlacedPhrase], below: list[PlacedPhrase], columns: list[BBox], drawing: Drawing
) -> range | None:
    """The columns over a rule that the heading has to itself, or between the upright rules beside it."""
    stretches = [rule[1:] for rule in between(drawing.level, phrase.y, min(phrase.bottom + phrase.size, below[-1].y))]
    walls = [rule.at for rule in drawing.upright if rule.start < phrase.y < rule.end]
    before, after = [x for x in walls if x < phrase.x], [x for x in walls if x > phrase.x]
    if before and after:
        stretches.append((before[-1], after[0]))
    for start, end in sorted(stretches, key=lambda stretch: stretch[1] - stretch[0]):
        if start < phrase.x < end and not any(start < other.x < end for other in others):
            inside = [index for index, column in enumerate(columns) if index and start < column.x < end]
            if inside:
                return range(inside[0], inside[-1] + 1)
    return None


def _even_share(
    phrase: PlacedPhrase, line: list[PlacedPhrase], below: list[PlacedPhrase], columns: list[BBox]
) -> range | None:
    """Headings often share the columns of values out evenly, each over the same few."""
    headings = [heading for heading in line if span_of(heading, columns)[0]]
    size, left_over = divmod(len(columns) - 1, max(len(headings), 1))
    if left_over or len(headings) < 2 or phrase not in headings:
        return None
    shares = [range(1 + size * index, 1 + size * (index + 1)) for index in range(len(headings))]
    for heading, share in zip(headings, shares, strict=True):
        if not columns[share[0]].left - heading.size < heading.x < columns[share[-1]].right:
            return None
    names = [[other.text for other in below if span_of(other, columns)[0] in share] for share in shares]
    return shares[headings.index(phrase)] if set(names[0]).intersection(*names) else None


def _centred(
    phrase: PlacedPhrase, own: range, others: list[PlacedPhrase], below: list[PlacedPhrase], columns: list[BBox]
) -> range:
    """The most columns that the heading is centred over. One that fits its column is the first line of its heading."""
    under = next((other for other in below if other.shared_width(phrase) > 0), None)
    if len(own) == 1 and under and under.top - phrase.bottom < 0.35 * phrase.size:
        offsets = (under.x - phrase.x, under.left - phrase.left, under.right - phrase.right)
        if min(map(abs, offsets)) < 1.5:
            return own
    flush = next((other for other in below if abs(other.left - phrase.left) < 0.3), None)
    if flush and len(own) == 1:  # it is set flush left, so its middle says nothing
        start = span_of(flush, columns)[0]
        return range(start, start + 1)
    rivals = [other for other in others if span_of(other, columns)[0]]
    ours = [
        index
        for index, column in enumerate(columns)
        if index in own or (index and all(abs(column.x - phrase.x) < abs(column.x - rival.x) for rival in rivals))
    ]
    options = (range(first, last + 1) for first in ours for last in ours if first <= own[0] and last >= own[-1])
    centred = (
        o for o in options if abs((columns[o[0]].left + columns[o[-1]].right) / 2 - phrase.x) < 1.5 * phrase.size
    )
    return max(centred, key=len, default=own)
