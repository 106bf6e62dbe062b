"""A chart's data as a plain bar chart, from which the converter makes a table.

The converter pairs values with names by their order. So a gap in a series would move each later value up a row.
"""

from __future__ import annotations

import re
from collections import Counter
from datetime import date, timedelta

_POINT = re.compile(r'<c:pt [^>]*?idx="(\d+)"[^>]*>\s*<c:v>([^<]*)')
_SERIES = re.compile(r"<c:ser>.*?</c:ser>", re.DOTALL)
_LITERAL = re.compile(r'&quot;.*?&quot;|"[^"]*"|\[[^\]]*\]|\\.')
_DAY_ZERO = date(1899, 12, 30)
_MOST_CELLS = 100_000

_Row = tuple[str, int]
"""A name, and how many rows before it have the same name."""


def with_plain_series(chart: str) -> str:
    columns = [_values(series) for series in _SERIES.findall(chart)]
    rows = list(dict.fromkeys(row for column in columns for row in column))
    if len(rows) * len(columns) > _MOST_CELLS:
        rows, columns = [("(This chart has too many values to show.)", 0)], [{}] * len(columns)
    names = _data("cat", [name for name, _ in rows])
    waiting = iter(columns)

    def plain(series: re.Match[str]) -> str:
        column = next(waiting)
        title = _inside(series[0].split("<c:dLbls>")[0], "tx")
        return f"<c:ser><c:tx>{title}</c:tx>{names}{_data('val', [column.get(row, '') for row in rows])}</c:ser>"

    return re.sub(r"(</?c:)(?:scatter|bubble)Chart>", r"\1barChart>", _SERIES.sub(plain, chart))


def _values(series: str) -> dict[_Row, str]:
    names = _inside(series, "cat") or _inside(series, "xVal")
    values = _points(_inside(series, "val") or _inside(series, "yVal"))
    own, *groups = [_points(level) for level in names.split("</c:lvl>")]
    column, seen = {}, Counter[str]()
    over = [""] * len(groups)
    for index in sorted({*own, *values}):
        over = [group.get(index, last) for group, last in zip(groups, over, strict=True)]
        name = " / ".join(filter(None, [*reversed(over), own.get(index, "" if own else str(index + 1))]))
        column[name, seen[name]] = values.get(index, "")
        seen[name] += 1
    return column


def _points(xml: str) -> dict[int, str]:
    code = _inside(xml, "formatCode")
    return {int(index): _shown(text, code) if code else text for index, text in _POINT.findall(xml)}


def _shown(text: str, code: str) -> str:
    code = _LITERAL.sub("", code).lower()
    try:
        if "%" in code:
            return f"{float(text) * 100:.12g}%"
        if re.search("yy|d|mmm", code) or code == "m":
            return str(_DAY_ZERO + timedelta(int(float(text))))
        return f"{float(text):.15g}"
    except (ValueError, OverflowError):
        return text


def _inside(xml: str, tag: str) -> str:
    return xml.partition(f"<c:{tag}>")[2].partition(f"</c:{tag}>")[0]


def _data(tag: str, texts: list[str]) -> str:
    points = "".join(f'<c:pt idx="{at}"><c:v>{text or " "}</c:v></c:pt>' for at, text in enumerate(texts))
    return f"<c:{tag}><c:strRef><c:strCache>{points}</c:strCache></c:strRef></c:{tag}>"
