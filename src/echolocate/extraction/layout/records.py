"""Which lines of a table make one row, where no rule tells."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from echolocate.extraction.layout.lines import BREAK, UNSPACED, PlacedPhrase, cuts_a_figure

Cells = dict[int, PlacedPhrase]
"""One line of a table, by column."""

_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?")


def is_value(phrase: PlacedPhrase) -> bool:
    """A number that is unlikely to head a column."""
    return phrase.is_number and not _YEAR.fullmatch(phrase.text)


def is_header(first: Sequence[PlacedPhrase], rest: Sequence[PlacedPhrase]) -> bool:
    """Whether a table's first row differs from the others as a header does."""
    if not first or not rest:
        return False
    if all(phrase.bold for phrase in first) and sum(phrase.bold for phrase in rest) < len(rest) / 2:
        return True
    return not any(map(is_value, first)) and sum(map(is_value, rest)) > len(rest) / 5


def is_an_entry(cells: Sequence[str], phrases: Sequence[PlacedPhrase]) -> bool:
    """Whether a first row has what no header has: a sentence, code beside words, or a name and its colon."""
    if any(cell.endswith("。") or (cell.endswith(".") and cell[-5:-1].islower() and " " in cell) for cell in cells):
        return True
    has_code = len({phrase.monospace for phrase in phrases}) > 1
    return (has_code or cells[0].endswith((":", "："))) and not any(phrase.bold for phrase in phrases)


def is_drawn_by_lines(lines: Sequence[Cells]) -> bool:
    orders = [phrase.order for line in lines for _, phrase in sorted(line.items())]
    return orders == sorted(orders)


def _run_across(lines: Sequence[Cells]) -> bool:
    """Whether they are several full lines, each drawn whole. A program that wraps a cell finishes it first."""
    return len(lines) > 3 and all(len(line) > 1 for line in lines) and is_drawn_by_lines(lines)


def _clashes(row: Sequence[Cells], line: Cells) -> int:
    """In how many columns the line puts a number under a number. One cell seldom holds two."""
    return sum(
        phrase.is_number and any(column in above and _is_whole_number(above[column]) for above in row)
        for column, phrase in line.items()
    )


def grouped(lines: Sequence[Cells], margins: Mapping[int, float], *, banded: bool) -> list[list[Cells]]:
    """The lines as rows. `margins` says how far each column's text may reach."""
    is_by_lines = is_drawn_by_lines(lines)
    banded = banded and not _run_across(lines)
    rows = [[lines[0]]]
    for line in lines[1:]:
        # Where the row's name starts in lower case too, that is no sign that it runs on.
        name, above = rows[-1][0].get(0), rows[-1][-1].get(0)
        is_lower = name and not (name.text[0].isupper() or UNSPACED.search(name.text))
        is_lower = is_lower and not (above and above.text.endswith(BREAK))
        is_whole = is_by_lines and is_lower and 0 in line and len(line) > 1 and len(rows[-1][0]) > 1
        if not is_whole and _continues(rows[-1], line, margins, banded=banded):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def as_drawn(lines: Sequence[Cells], margins: Mapping[int, float]) -> list[list[Cells]] | None:
    """The rows, if the order of drawing shows them: most programs finish one cell before they begin the next."""
    firsts = [min(phrase.order for phrase in line.values()) for line in lines]
    first_from_here = list(accumulate(reversed(firsts), min))[::-1]
    parts: list[list[Cells]] = []
    last = -1
    for line, first in zip(lines, first_from_here, strict=True):
        if first > last or not parts:
            parts.append([])
        parts[-1].append(line)
        last = max(last, *(phrase.order for phrase in line.values()))
    if not 1 < len(parts) < len(lines) or not all(map(_is_drawn_by_cells, parts)):
        return None
    rows = parts[:1]
    for part in parts[1:]:
        above, below = set().union(*rows[-1]), set().union(*part)
        is_a_tail = below == {max(above)} != {0}  # the last cell's further lines are drawn after all the rest
        if (is_a_tail or len(above) == 1 or len(below) == 1) and _continues(
            rows[-1], part[0], margins, banded=is_a_tail
        ):
            rows[-1] += part
        else:
            rows.append(part)
    return rows if len(rows) > 1 else None


def _is_drawn_by_cells(row: Sequence[Cells]) -> bool:
    columns = [
        column for _, column in sorted((phrase.order, column) for line in row for column, phrase in line.items())
    ]
    return columns == sorted(columns) and all(_clashes([above], line) < 2 for above, line in pairwise(row))


def between_rules(lines: Sequence[Cells], margins: Mapping[int, float], least_named: float) -> list[list[Cells]]:
    """What stands between two rules is one row, unless it stacks numbers or has `least_named` named rows."""
    rows = grouped(lines, margins, banded=False)
    full = [line for line in lines if len(line) > 1]
    stacked = 0
    for above, line in pairwise(full):
        values = {column: phrase for column, phrase in line.items() if not phrase.text.startswith(("(", "["))}
        count = _clashes([above], values)
        stacked += count > 1 or (count == 1 and 0 in line)
    named = sum(any(0 in line for line in row) and len(set().union(*row)) > 1 for row in rows)
    are_rows = (
        (len(rows) == len(lines) and _run_across(lines))
        or stacked >= max(1, (len(full) - 1) / 2)
        or named >= max(least_named, 0.7 * len(rows))
    )
    return rows if are_rows else [list(lines)]


def _is_whole_number(phrase: PlacedPhrase) -> bool:
    """Not the start of a range that wraps."""
    return phrase.is_number and phrase.text[-1] not in "–-/±"


def _continues(row: Sequence[Cells], line: Cells, margins: Mapping[int, float], *, banded: bool) -> bool:
    """Whether a line carries on the row above it. In a `banded` table, rules or gaps part most rows already."""
    above = {column: phrase for cells in row for column, phrase in cells.items()}
    shared = [column for column in line if column in above]
    if any(cuts_a_figure(above[column].text, line[column].text) for column in shared):
        return True
    if _clashes(row, line):
        return False
    if not shared:
        closest = max(above.values(), key=lambda phrase: phrase.bottom)
        return banded or any(phrase.shared_height(closest) > 0.1 * phrase.size for phrase in line.values())
    wrapped = [above[column].was_wrapped(margins[column], line[column]) for column in shared]
    runs_on = [_runs_on(above[column], line[column]) for column in shared]
    if 0 not in shared:
        if banded or all(runs_on):
            return True
        values = [column for column, phrase in line.items() if is_value(phrase)]
        end_sentences = all(column in above and len(above[column].words) > 3 for column in values)
        hangs = all(0.5 < (line[column].left - above[column].left) / line[column].size < 2 for column in shared)
        return (all(wrapped) or (hangs and len(line) == 1)) and len(line) < len(above) - 1 and end_sentences
    if above[0].bold != line[0].bold or above[0].text.endswith(":"):
        return False
    if len(line) == 1 or len(above) == 1:  # a long name, with its values beside its first or last line
        is_indented = line[0].left > above[0].left + 1
        return (banded and (wrapped[0] or len(line) == 1)) or (runs_on[0] and (wrapped[0] or is_indented))
    if banded:
        return wrapped[0] and (all(wrapped) or len(line[0].words) > 1)
    return all(wrapped) and all(runs_on) and any(len(above[column].words) > 2 for column in shared)


def _runs_on(above: PlacedPhrase, phrase: PlacedPhrase) -> bool:
    if above.text.endswith((BREAK, ",", "-", "–", "/", " and", " of", " or", " to", " the", " for", " in", "&")):
        return len(above.text) > 1
    if UNSPACED.match(above.text[-1]) or UNSPACED.match(phrase.text):
        return len(above.text) >= 8 and above.text[-1] not in "。；）"
    return phrase.text[0].islower() or (phrase.text[0] == "(" and not above.is_number)
