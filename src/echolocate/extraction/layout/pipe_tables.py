"""Rows as a Markdown table, with what a row needs beside it to be read right."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from echolocate.core.document import Label

_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-−]?[$€£¥￥]?\d[\d,]*(?:\.\d+)? ?(?:%|[万亿]?元?|人|名)")


def shared(text: str, rows: int) -> str:
    """A cell that is repeated in several rows. An amount must not pass for that of each."""
    return f"{text} (shared by {rows} rows)" if rows > 1 and _AMOUNT.fullmatch(text) else text


def are_alike(title: str, other: str) -> bool:
    """Whether they are the titles of two parts of one table, as "Plan for 2025" and "Plan for 2026" are."""
    return SequenceMatcher(None, title[:100], other[:100]).ratio() > 0.6


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def table_labels(table: str, start: int, rows: Sequence[Sequence[str]], header_rows: int) -> list[Label]:
    """The header and the sections of a `pipe_table` that stands at `start`."""
    starts = list(accumulate((len(line) + 1 for line in table.split("\n")), initial=start))
    del starts[1]  # the rule goes with the first row
    labels = [Label("header", start, starts[header_rows] - 1, starts[-1] - 1)]
    for row, until in pairwise([*_sections(rows, header_rows), len(rows)]):
        if until > row + 1:
            labels.append(Label("lead-in", starts[row], starts[row + 1] - 1, starts[until] - 1))
    return labels


def _sections(rows: Sequence[Sequence[str]], header_rows: int) -> list[int]:
    """The rows that are titles over the rows below them.

    A row whose values are missing looks the same. So a title counts only where the names under the titles recur.
    """
    titles, recurs = [], False
    sections: dict[str, int] = {}
    for at in range(header_rows, len(rows)):
        name, *values = rows[at]
        texts = {name, *values} - {""}
        if len(texts) == 1 and (name or all(values)) and any(map(str.isalpha, texts.pop())):
            titles.append(at)
        elif name:
            recurs = recurs or sections.setdefault(name, len(titles)) != len(titles)
    return titles if recurs else []
