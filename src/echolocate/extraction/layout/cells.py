"""The columns, header and rows of lines that seem to be a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from echolocate.extraction.layout import records
from echolocate.extraction.layout.headers import header_depth, header_rows
from echolocate.extraction.layout.lines import MARKER, Line, PlacedPhrase, levels, unwrapped
from echolocate.extraction.layout.records import Cells
from echolocate.extraction.layout.shapes import BBox, Drawing, PlacedTable, Rule, between, bounds, span_of

_MOST_COLUMNS = 60


def tabulate(lines: list[Line], drawing: Drawing) -> PlacedTable | None:
    """None unless the lines make a convincing table."""
    box = BBox(*bounds(lines))
    rules = [
        rule for rule in between(drawing.level, box.top - 12, box.bottom + 12) if rule.covers(box.left, box.right) > 0
    ]
    long_rules = [rule for rule in rules if rule.covers(box.left, box.right) > 0.8]
    depth = header_depth(lines, long_rules)
    columns = _columns([level for level, _ in levels(lines[depth:])], levels(lines[:depth])[-1][0])
    if not 2 <= len(columns) <= _MOST_COLUMNS:
        return None
    split = [[part for phrase in line.phrases for part in _split(phrase, columns)] for line in lines]
    kept, body = _with_formulas_whole(lines[depth:], [_by_column(phrases, columns) for phrases in split[depth:]])
    groups = _rows(kept, body, long_rules)
    firsts = [{column: phrase for cells in reversed(group) for column, phrase in cells.items()} for group in groups]
    if not _is_convincing(split[0], firsts, columns, is_ruled=len(long_rules) > 1):
        return None
    header = header_rows(split[:depth], columns, Drawing(rules, drawing.upright))
    rows = [_texts(group, columns) for group in groups]
    places = [cell for row in header + rows for cell in row]
    is_of_values = all(phrase.is_number for cells in body for column, phrase in cells.items() if column)
    if len(rows) < 5 and sum(map(bool, places)) < 0.7 * len(places) and not is_of_values:
        return None  # a formula, or the labels of a figure
    rest = [phrase for phrases in split[depth:] for phrase in phrases]
    is_set_off = depth > 1 or lines[0].bold
    is_headless = not is_set_off and bool(header[0][0]) and any(map(records.is_value, split[0][1:]))
    is_headless = is_headless or (depth == len(split[0]) == 1 and bool(header[0][0]))
    is_headless = is_headless or (len(header) == 1 and records.is_an_entry(header[0], split[0]))
    return PlacedTable(
        *bounds(lines),
        rows=header + rows,
        header_rows=0 if is_headless else len(header),
        columns=[column.x for column in columns],
        words=[word for line in lines for word in line.words],
        has_own_header=records.is_header(split[0], rest),
    )


def _columns(body: list[Line], header: Line) -> list[BBox]:
    """Narrow phrases found the columns, so that one which spans two does not join them."""
    rows = [line.phrases for line in body if len(line.phrases) > 1]
    columns: list[BBox] = []
    for phrase in sorted((phrase for row in rows for phrase in row), key=lambda phrase: phrase.width):
        met = [column for column in columns if column.left < phrase.right and phrase.left < column.right]
        if not met:
            columns.append(BBox(phrase.left, 0, phrase.right, 0))
            if len(columns) > 2 * _MOST_COLUMNS:
                return []
        elif len(met) == 1:
            met[0].left, met[0].right = min(met[0].left, phrase.left), max(met[0].right, phrase.right)
    # A column may be empty but for its heading, or have its text on lines of its own.
    for phrase in (*(line.phrases[0] for line in body if len(line.phrases) == 1), *header.phrases):
        if all(column.shared_width(phrase) <= 0 for column in columns):
            columns.append(BBox(phrase.left, 0, phrase.right, 0))
    columns.sort(key=lambda column: column.left)

    apart: Counter[int] = Counter()
    bridged: Counter[int] = Counter()
    for row in (*rows, header.phrases):
        spans = [span_of(phrase, columns) for phrase in row]
        bridged.update(column for span in spans for column in span[1:])
        apart.update(after[0] for before, after in pairwise(spans) if before[-1] + 1 == after[0])
    kept = columns[:1]
    for index, column in enumerate(columns[1:], start=1):
        if apart[index] > bridged[index] or (not bridged[index] and column.left - kept[-1].right > 4 * header.size):
            kept.append(column)
        else:
            kept[-1].right = column.right
    return kept


def _split(phrase: PlacedPhrase, columns: Sequence[BBox]) -> list[PlacedPhrase]:
    """Cells that stand so close that they were taken for one phrase."""
    if len(phrase.words) == 1 or len(span_of(phrase, columns)) == 1:
        return [phrase]
    groups = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        gap = (word.left - before.right) / phrase.size
        is_wide = gap > (0.75 if word.monospace else 0.4) or (gap > 0.15 and (before.text[-1] + word.text[0]).isdigit())
        if is_wide and span_of(before, columns)[-1] < span_of(word, columns)[0]:
            groups.append([])
        groups[-1].append(word)
    return [PlacedPhrase.of(group) for group in groups]


def _by_column(phrases: list[PlacedPhrase], columns: Sequence[BBox]) -> Cells:
    cells: Cells = {}
    for phrase in phrases:
        column = span_of(phrase, columns)[0]
        cells[column] = PlacedPhrase.of(cells[column].words + phrase.words) if column in cells else phrase
    return cells


def _with_formulas_whole(lines: list[Line], body: list[Cells]) -> tuple[list[Line], list[Cells]]:
    """The upper and lower parts of a tall formula stand on lines of their own, which would tie two rows together."""
    taken: set[int] = set()
    whole = [dict(cells) for cells in body]
    for index, cells in enumerate(body):
        near = [at for at in range(max(0, index - 2), min(len(body), index + 3)) if at not in taken]
        hosts = [at for at in near if cells.keys() < body[at].keys()]
        host = max(hosts, key=lambda at: lines[at].shared_height(lines[index]), default=None)
        if host is None or any(one.shared_height(body[host][at]) < 0.3 * one.size for at, one in cells.items()):
            continue
        taken.add(index)
        for column, part in cells.items():
            whole[host][column] = PlacedPhrase.of(sorted(whole[host][column].words + part.words, key=lambda w: w.order))
    left = [index for index in range(len(body)) if index not in taken]
    return [lines[index] for index in left], [whole[index] for index in left]


def _is_convincing(header: list[PlacedPhrase], body: list[Cells], columns: list[BBox], *, is_ruled: bool) -> bool:
    full = [cells for cells in body if len(cells) > 1]
    phrases = [phrase for cells in full for phrase in cells.values()]
    numbers = sum(phrase.is_number for cells in full for column, phrase in cells.items() if column)
    has_numbers = numbers >= 0.6 * len(full)
    is_headed = len(header) > 1 and all(phrase.bold for phrase in header)
    least = 1 if len(columns) > 2 and (is_ruled or is_headed or numbers > 1) else 2
    if (
        len(full) + (is_ruled and len(header) > 1) < least
        or not full
        or sum(len(span_of(phrase, columns)) > 1 for phrase in phrases) > 0.15 * len(phrases)
    ):
        return False
    if _is_contents(header, full):
        return False
    if is_ruled and len(phrases) > 0.3 * len(full) * len(columns):
        return True
    if len(phrases) < 0.55 * len(full) * len(columns):
        return False  # labels scattered over a figure
    if len(columns) == 2:
        names = [cells[0] for cells in full]
        if all(MARKER.fullmatch(name.text) or name.is_number for name in names) and not has_numbers:
            return False  # a numbered list, or notes
        if has_numbers and len(full) < 0.5 * len(body):
            return False
        return has_numbers or is_headed or len(full) >= max(3, 0.4 * len(body))
    return True


def _is_contents(header: list[PlacedPhrase], rows: list[Cells]) -> bool:
    """Titles with rising page numbers, and no header."""
    ends = [header[-1].text, *(cells[max(cells)].text for cells in rows)]
    numbers = [int(end) for end in ends if end.isdecimal() and len(end) < 5]
    is_paged = len(numbers) > max(4, 0.85 * len(ends)) and (ends[0].isdecimal() or len(header) < 2)
    has_values = any(cells[sorted(cells)[-2]].is_number for cells in rows if len(cells) > 2)
    return not has_values and is_paged and numbers == sorted(numbers)


def _rows(lines: list[Line], body: list[Cells], long_rules: Sequence[Rule]) -> list[list[Cells]]:
    gaps = [(line.top - above.bottom) / line.size for above, line in pairwise(lines)]
    ruled = [bool(between(long_rules, above.y, line.y)) for above, line in pairwise(lines)]
    tight = [gap for gap in gaps if -0.1 < gap < 0.7]
    leading = median(sorted(tight)[: len(tight) // 4 + 1]) if tight else 0.3
    row_gaps = [gap for gap, cells in zip(gaps, body[1:], strict=True) if 0 in cells]
    least_gap = max(leading + 0.15, min(0.7, median(row_gaps or [0]) - 0.2))
    is_ruled = sum(ruled) >= max(1, (len(lines) - 1) / 8) and (sum(ruled) > 1 or len(lines) < 6)
    # Between two rules a row may have several paragraphs, but no other name follows its values after a gap.
    parted = [
        rule or (gap > 1 and 0 in above and 0 in cells and len(above) > 1) if is_ruled else gap > least_gap
        for rule, gap, (above, cells) in zip(ruled, gaps, pairwise(body), strict=True)
    ]
    margins: dict[int, float] = {}
    for cells in body:
        for column, phrase in cells.items():
            if len(cells) > 1 or column not in margins:
                margins[column] = max(margins.get(column, 0), phrase.right)

    if not is_ruled and (drawn := records.as_drawn(body, margins)):
        return drawn
    starts = [0, *(index for index, is_parted in enumerate(parted, start=1) if is_parted), len(body)]
    bands = [body[start:stop] for start, stop in pairwise(starts)]
    if is_ruled:
        return [row for band in bands for row in records.between_rules(band, margins, least_named=min(3, len(bands)))]
    rows = [row for band in bands for row in records.grouped(band, margins, banded=True)]
    if len(bands) > 1 and len(bands) >= 0.75 * len(rows):
        return rows
    return [row for band in bands for row in records.grouped(band, margins, banded=False)]


def _texts(group: list[Cells], columns: list[BBox]) -> list[str]:
    texts: list[str] = [
        unwrapped(cells[column].text for cells in group if column in cells) for column in range(len(columns))
    ]
    for column, phrase in group[0].items():
        if column and not phrase.is_number:
            is_alone = sum(map(bool, texts)) == 1
            is_centred = abs(phrase.x - (columns[1].left + columns[-1].right) / 2) < 2.5 * phrase.size
            for other in range(1, len(columns)) if is_alone and is_centred else span_of(phrase, columns):
                texts[other] = texts[other] or texts[column]
    return texts
