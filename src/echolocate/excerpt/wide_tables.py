"""Rows of a table whose header is too long to go with them. Each value stands beside its own column's name."""

from __future__ import annotations

from itertools import accumulate

from echolocate.document.inline import InlineWriter
from echolocate.excerpt.segments import Scope, Segments
from echolocate.text.clean import cut
from echolocate.text.sentences import last_break
from echolocate.text.terms import terms

_IDENTIFYING = 5  # the first values of a row say whose it is
_MORE = "[… {} more columns; ask for them by name]"


def wide_table(segments: Segments, row: int, room: int) -> Scope | None:
    """The table of this row, if its header and the row would take too much of `room`."""
    table = segments.table_of(row)
    if not table or row < table.body or table.first == table.body:
        return None
    header = segments.size(table.first, table.body)
    return table if header > room // 2 or header + segments.size(row, row + 1) > room else None


def _named_values(segments: Segments, table: Scope, row: int) -> list[tuple[str, str]]:
    writer = InlineWriter("", "")
    columns = zip(*(one.cells for one in table.node.label), strict=False)
    names = [" / ".join(dict.fromkeys(line for cell in column for line in writer.lines(cell))) for column in columns]
    values = ["; ".join(writer.lines(cell)) for cell in segments.leaves[row].cells]
    return [("".join(names[at : at + 1]) or f"Column {at + 1}", value) for at, value in enumerate(values)]


def narrowed(segments: Segments, table: Scope, row: int, wordings: str, room: int) -> str:
    """The row in about `room` characters, with the columns that matter most to the wordings."""
    cells, asked = _named_values(segments, table, row), set(terms(wordings))

    def aptness(text: str) -> float:
        words = set(terms(text))
        return len(words & asked) ** 2 / max(1, len(words))

    scores = [max(aptness(name), aptness(name.rpartition(" / ")[2]), aptness(value)) for name, value in cells]
    # An empty cell answers a question about its column, and must not leave that to a column with a similar name.
    best = max(aptness(name) for name, _ in cells)
    wanted = [at for at, (name, value) in enumerate(cells) if value or 0 < best == aptness(name)]
    first = [at for at in wanted if cells[at][1]][:_IDENTIFYING]
    apt = sorted(wanted, key=lambda at: -scores[at])
    pairs, left = {}, room - len(_MORE) - 6
    for at in dict.fromkeys([*first[:1], *apt[:3], *first, *apt]):
        pair = f"{cells[at][0]}: {cells[at][1] or '(empty)'}"
        if len(pair) > left and scores[at] and left > len(cells[at][0]) + 200:
            pair = cut(pair, left - 100)
        if len(pair) + 3 <= left:
            pairs[at] = pair
            left -= len(pair) + 3
    more = [_MORE.format(len(wanted) - len(pairs))] if len(pairs) < len(wanted) else []
    return "- " + " | ".join([*(pairs[at] for at in sorted(pairs)), *more])


def records_from(segments: Segments, table: Scope, start: int, room: int) -> tuple[str, int]:
    """All the values from `start` that fit in `room`, and where they end.

    Within a row, offsets count the characters of its values, which are never more than the row has in the text.
    """
    shown = ""
    for row in range(max(segments.at(start), table.body), table.stop):
        if segments.leaves[row].kind == "folded":
            return shown, segments.starts[row]
        cells = _named_values(segments, table, row)
        places = list(accumulate((len(value) + 1 for _, value in cells), initial=segments.starts[row]))
        filled = [(name, value, at) for (name, value), at in zip(cells, places, strict=False) if value]
        earlier = [f"{name}: {value}" for name, value, at in filled if at + len(value) <= start]
        line = opening = f"- {cut(' | '.join(earlier[:_IDENTIFYING]), room // 4)} […]" if earlier else ""
        for name, value, at in filled[len(earlier) :]:
            lead = f"{line} | {cut(name, room // 3)}: " if line else f"- {cut(name, room // 3)}: "
            if start > at and len(value) >= room // 4:  # an offset must not cut a figure
                lead, value, at = f"{lead}[…] ", value[start - at :], start
            if len(shown + lead + value) < room:
                line = lead + value
            elif shown:
                return shown, segments.starts[row]
            elif line != opening:
                return f"{line} […]"[:room], min(at, segments.ends[row] - 1)
            else:
                end = last_break(value, 0, max(1, room - len(lead)))
                return lead + value[:end], at + end
        shown += f"{line}\n" if line else ""
    return shown, segments.ends[table.stop - 1]
