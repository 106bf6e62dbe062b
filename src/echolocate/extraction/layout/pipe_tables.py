"""Rows as a Markdown table, with what a row needs beside it to be read right."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from echolocate.core.document import Label
from echolocate.extraction.layout.headings import CHINESE_SECTION

_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-−]?[$€£¥￥]?\d[\d,]*(?:\.\d+)? ?(?:%|[万亿]?元?|人|名)")
_TITLE = re.compile(
    rf"^(?:{CHINESE_SECTION.pattern}|[（(][一二三四五六七八九十]{{1,3}}[）)]|第.{{1,3}}[包组类部]|(?:[A-Z]|[IVX]+)\. "
    r"|(?:Part|Panel|Section) )|[:：)）]$"
)
"""It has a number before it, or a colon or a unit after it."""


def shared(text: str, count: int, lines: str = "rows") -> str:
    """A cell that is repeated in several rows or columns. An amount must not pass for that of each."""
    return f"{text} (shared by {count} {lines})" if count > 1 and _AMOUNT.fullmatch(text) else text


def are_alike(title: str, other: str) -> bool:
    """Whether they are the titles of two parts of one table, as "Plan for 2025" and "Plan for 2026" are."""
    return SequenceMatcher(None, title[:100], other[:100]).ratio() > 0.6


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def table_labels(
    table: str, start: int, rows: Sequence[Sequence[str]], header_rows: int, set_off: Container[int] = ()
) -> list[Label]:
    """The header and the sections of a `pipe_table` that stands at `start`. `set_off` rows follow a blank one."""
    starts = list(accumulate((len(line) + 1 for line in table.split("\n")), initial=start))
    del starts[1]  # the rule goes with the first row
    labels = [Label("header", start, starts[header_rows] - 1, starts[-1] - 1)]
    headers = _later_headers(rows, header_rows)
    sections = dict(pairwise(sorted({*section_titles(rows, header_rows, set_off), *headers, len(rows)})))
    reaches = _groups(rows, header_rows, sections) | sections | dict(pairwise([*headers, len(rows)]))
    for row, until in sorted(reaches.items()):
        if until > row + 1:
            labels.append(Label("lead-in", starts[row], starts[row + 1] - 1, starts[until] - 1))
    return labels


def _later_headers(rows: Sequence[Sequence[str]], header_rows: int) -> list[int]:
    """The rows that have different words over each of several figures, where two tables were taken for one."""
    found = []
    for at in range(header_rows, len(rows) - 1):
        if not any(map(_AMOUNT.fullmatch, rows[at])) and rows[at] not in rows[:header_rows]:
            names = [name for name, cell in zip(rows[at], rows[at + 1], strict=False) if _AMOUNT.fullmatch(cell)]
            found += [at] if len({name for name in names if any(map(str.isalpha, name))}) > 2 else []
    return found


def section_titles(rows: Sequence[Sequence[str]], header_rows: int, set_off: Container[int] = ()) -> list[int]:
    """The rows that are titles over the rows below them.

    A row whose values are missing looks the same. So a title counts only where the names under the titles recur,
    or if it is set off or written as titles are.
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
    return [at for at in titles if recurs or at in set_off or _TITLE.search(max(rows[at]))]


def _groups(rows: Sequence[Sequence[str]], header_rows: int, titles: Container[int]) -> dict[int, int]:
    """Where the rows end that belong to a row, as "Men" and "Women" do to each region: their names recur."""
    names = [row[0] for row in rows]
    counts = Counter(names[header_rows:])
    heads = [at for at in range(header_rows, len(rows)) if at in titles or (names[at] and counts[names[at]] == 1)]
    return {
        head: until
        for head, until in pairwise([*heads, len(rows)])
        if all(names[head + 1 : until]) and len(set(names[head:until])) == until - head
    }
