"""CSV and its kin. The text stays as it is, and its header is marked, so that no row is shown without it."""

from __future__ import annotations

import csv
import re
from collections import Counter

from echolocate.core.document import Document, Label
from echolocate.extraction import sniff
from echolocate.extraction.format import HEAD_BYTES, MAX_TEXT_BYTES, Converted, Format, Source

_NAMED = re.compile(r"[^?#]*\.[ct]sv(?:[?#]|$)", re.IGNORECASE)
_SAMPLE_LINES = 30


def _header_end(source: Source) -> int:
    """Where the row of column names ends, past any title above it; 0 if this is no table."""
    is_named = source.media_type.endswith(("csv", "separated-values")) or bool(_NAMED.match(source.url))
    if sniff.is_binary(source) or not (is_named or sniff.is_vague(source) or source.media_type == "text/plain"):
        return 0
    lines = source.text[:HEAD_BYTES].splitlines(keepends=True)[:_SAMPLE_LINES]
    if not is_named and (
        len(lines) < 5 or sniff.is_code(source.url) or source.text.lstrip().startswith(("{", "[", "#"))
    ):
        return 0
    best_width, end = 1, 0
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
            best_width, end = width, 0 if is_data else len("".join(lines[: first + 1]).rstrip("\r\n"))
    return end


def _convert(source: Source) -> Converted:
    end = _header_end(source)
    end += source.text.startswith("\r\n", end)
    header = Label("header", 0, end, len(source.text))
    return Converted(Document(source.text, url=source.url, is_source=True, labels=(header,)))


FORMAT = Format("table", 85, MAX_TEXT_BYTES, lambda source: _header_end(source) > 0, _convert)
