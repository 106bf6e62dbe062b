"""Dates as vendors and pages write them, reduced to `YYYY-MM-DD`."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
# Patterns stay strings: `re` compiles each on first use, and most processes need only the first.
# Forms that read two ways, such as 01/02/2024, are left out: no date is better than a wrong one.
_WRITTEN = (
    r"(?<!\d)(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d{1,2}) ?[-/.月] ?(?P<day>\d{1,2})(?!\d)",
    r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:t|$)",
    rf"\b{_DAY}[ -]{_MONTH},?[ -](?P<year>\d{{4}})",
    rf"\b{_MONTH} {_DAY},? (?:[\d:]{{8}} \S+ )?(?P<year>\d{{4}})",
)
_HOURS_IN = {
    **dict.fromkeys(("sec", "min", "秒", "分"), 0),
    **dict.fromkeys(("hour", "小时", "小時"), 1),
    **dict.fromkeys(("day", "天"), 24),
    **dict.fromkeys(("week", "周", "週"), 24 * 7),
    **dict.fromkeys(("month", "个月", "個月"), 24 * 30),
    **dict.fromkeys(("year", "年"), 24 * 365),
}
_RELATIVE = rf"^(\d{{1,3}}|an?) ?({'|'.join(_HOURS_IN)})(?:[a-z]* ago|[钟鐘]?前)"


def iso_date(value: object, now: datetime | None = None) -> str | None:
    """The day that `value` names, in the writer's own time zone; None when it names none."""
    if not value:
        return None
    try:
        day = _parse(" ".join(str(value)[:100].lower().split()), now or datetime.now(UTC))
    except (ValueError, OverflowError, OSError):
        return None
    # Some vendors write the start of Unix time, or of the calendar, for "unknown".
    return day.isoformat() if day and day.year > 1000 and day != date(1970, 1, 1) else None


def _parse(text: str, now: datetime) -> date | None:
    for pattern in _WRITTEN:
        if found := re.search(pattern, text):
            month = found["month"]
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            return date(int(found["year"]), number, int(found["day"]))
    if found := re.fullmatch(r"(\d{9,10})(?:\d{3}|\.\d+)?", text):  # Unix seconds or milliseconds
        return datetime.fromtimestamp(int(found[1]), UTC).date()
    if found := re.search(_RELATIVE, text):
        count = int(found[1]) if found[1].isdigit() else 1
        return (now - timedelta(hours=count * _HOURS_IN[found[2]])).date()
    return None
