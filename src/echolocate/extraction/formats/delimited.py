"""CSV and its kin. The text stays as it is, and its header is marked, so that no row is shown without it.

A file with several tables has no one header, so it is written as the sheet that it was saved from.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from echolocate.core.document import Document, Label
from echolocate.extraction import sniff
from echolocate.extraction.format import HEAD_BYTES, MAX_TEXT_BYTES, Converted, Format, Source

_NAMED = re.compile(r"[^?#]*\.[ct]sv(?:[?#]|$)", re.IGNORECASE)
_SAMPLE_LINES = 30
_MOST_SEARCHED = 200_000  # characters or cells; a larger file is taken for one table


def _delimiter(source: Source) -> str:
    """Empty if this is no table, or one with no header."""
    is_named = source.media_type.endswith(("csv", "separated-values")) or bool(_NAMED.match(source.url))
    if sniff.is_binary(source) or not (is_named or sniff.is_vague(source) or source.media_type == "text/plain"):
        return ""
    lines = source.text[:HEAD_BYTES].splitlines(keepends=True)[:_SAMPLE_LINES]
    if not is_named and (
        len(lines) < 5 or sniff.is_code(source.url) or source.text.lstrip().startswith(("{", "[", "#"))
    ):
        return ""
    best_width, best = 1, ""
    for delimiter in ",\t;|" if is_named else ",\t":
        rows = [next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter), []) for line in lines]
        width, count = Counter(len(row) for row in rows if row).most_common(1)[0] if any(rows) else (0, 0)
        # Prose has commas too, but not the same number in nearly every line.
        if width > best_width and (is_named or (width > 2 and count >= 0.9 * len(lines))):
            first = next(
                (at for at, row in enumerate(rows) if len(row) == width and sum(map(bool, row)) * 2 > width), 0
            )
            is_data = any(
                re.fullmatch(r"-?\d+\.\d+|\d{1,3}|\d{5,}|\d+-\d\d-\d\d.*", cell.strip()) for cell in rows[first][:1]
            )
            best_width, best = width, "" if is_data else delimiter
    return best


def _convert(source: Source) -> Converted:
    from echolocate.extraction.formats.office.sheet_tables import Row, tables_of, top_rows
    from echolocate.extraction.formats.office.sheets import sheets_document

    text = source.text
    is_short = len(text) <= _MOST_SEARCHED
    records = list(_records(text if is_short else text[:HEAD_BYTES], _delimiter(source)))
    width = max(len(cells) for cells, _ in records)
    if width * len(records) > _MOST_SEARCHED:  # a few rows may be far wider than the others
        records, is_short = records[:_SAMPLE_LINES], False
    rows = [Row(cells + [""] * (width - len(cells)), sum(map(bool, cells)), False, {}, set()) for cells, _ in records]
    tables = [table for table in tables_of(rows) if table.rows]
    if is_short and any(table.header for table in tables[1:]):
        return Converted(replace(sheets_document([("", rows)]), url=source.url))
    top = [*tables[0].header, *tables[0].rows[: top_rows(tables[0])]] if tables else []
    end = next((end for row, (_, end) in zip(rows, records, strict=True) if top and row is top[-1]), records[0][1])
    header = Label("header", 0, end, len(text))
    return Converted(Document(text, url=source.url, is_source=True, labels=(header,)))


def _records(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and where it ends."""
    lines = list(io.StringIO(text, newline=""))
    ends = list(accumulate(map(len, lines)))
    reader = csv.reader(lines, delimiter=delimiter)
    try:
        for cells in reader:
            last = reader.line_num - 1
            yield [" ".join(cell.split()) for cell in cells], ends[last] - lines[last].endswith(("\n", "\r"))
    except csv.Error:  # a quotation mark that is never closed
        yield [], len(text)


FORMAT = Format("table", 85, MAX_TEXT_BYTES, lambda source: bool(_delimiter(source)), _convert)
