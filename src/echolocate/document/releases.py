"""The releases of a changelog: which lines name one, and which headings belong under which."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_LEAST_IN_SERIES = 3
_VERSION = re.compile(r"(?<![\d.])\d{1,4}(?:\.\d{1,4})++|(?<= )\d{2,3}(?=:$)")
_NUMBERED_LINE = re.compile(r"\n( ?[^\s\d][^\n\d]{0,60}+\d[^\n]{0,100}+| ?\d[^\n]{0,100}+)$", re.MULTILINE)
_CALENDAR = re.compile(
    r"\b(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
    r"|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b"
)
_NAMES_RELEASE = re.compile(
    r"(?:noteworthy |major |overview of |what s )?(?:changes|news|new) (?:in|for|with|from|until|between)(?: \w+){0,4}"
    r"|version|release|版本|"
)
_ONLY_MENTIONS = re.compile(r"(?:^| )(?:since|to|than|a|the|is|on)(?: |$)")
_PROSE = re.compile(r"\b[a-z]+ [a-z]+ [a-z]+\b|[a-z][.,;]$|^;|^\.(?:[ )]|$)|^,? (?:is|was|has|and|requires)\b")
_DATED = re.compile(r"\d \([^)]{0,20}\d{4}[^)]{0,8}\)\s*$")
_ITEM = re.compile(r" ?(?:[-*+o•]|\*\*|\w{1,2}\.) ")


class Release(NamedTuple):
    wording: str
    """The words before the version, which are the same in a series."""
    version: str
    is_prose: bool
    """Whether the line may only speak of the release."""


def release_in(line: str) -> Release | None:
    """The release that a line names or speaks of."""
    line = line[:300].strip()
    if not (version := _VERSION.search(line)):
        return None
    before, after = _CALENDAR.sub("", line[: version.start()]), _CALENDAR.sub("0", line[version.end() :])
    wording = " ".join(word for word in re.findall(r"[^\W\d_]+", before.lower()) if word != "v")
    is_section = not wording and version[0].count(".") < 2 and re.match(r"\.? *[^\W\d]{2}", after)
    only_mentions = wording.count(" ") > 5 or _ONLY_MENTIONS.search(wording)
    if is_section or (only_mentions and not _NAMES_RELEASE.fullmatch(wording)):
        return None
    return Release(wording, version[0], bool(_PROSE.search(after.partition("(")[0])))


def depths(titles: Sequence[str], levels: Sequence[int]) -> list[float]:
    """How deep each heading is. In a changelog its size misleads: many set 1.7.0 larger than 1.6.8.

    So no release is under another, unless that is its series. A heading among the releases, such as "Bug fixes", is
    under its release even if it is set as large.
    """
    releases = [one if one and not one.is_prose else None for one in map(release_in, titles)]
    series = Counter(one.wording for one in releases if one)
    if max(series.values(), default=0) < _LEAST_IN_SERIES:
        return list(levels)
    counts = Counter(titles)
    found: list[float] = []
    above: list[tuple[float, Release | None]] = []
    places = [place for place, one in enumerate(releases) if one]
    # After the last release may come "Licence". That is no part of it, unless the others have such parts too.
    has_parts = any(not releases[at] and levels[at] == levels[places[0]] for at in range(places[0], places[-1]))
    for title, depth, release in zip(titles, map(float, levels), releases, strict=True):
        for outer_depth, outer in above:
            if outer and release and outer.wording == release.wording:
                is_in_series = f"{release.version}.".startswith(f"{outer.version}.")
                depth = depth if is_in_series else min(depth, outer_depth)
            elif outer and not release and series[outer.wording] >= _LEAST_IN_SERIES:
                is_under = counts[title] > 1 or (depth == outer_depth and has_parts)
                depth = max(depth, outer_depth + 0.5) if is_under else depth
        above = [*(one for one in above if one[0] < depth), (depth, release)]
        found.append(depth)
    return found


def release_lines(text: str) -> list[tuple[int, int]]:
    """Where the lines of plain text are that open releases: a series in the same words, and others in much the same."""
    found = list(_possible_releases(text))
    # A line that reads as prose may open a release too, if it stands alone and ends as no sentence does.
    titles = {release for _, end, release in found if not release.is_prose or text.startswith(":\n\n", end - 1)}
    sizes = Counter(release.wording for release in titles)
    series = {wording for wording, size in sizes.items() if size >= _LEAST_IN_SERIES}
    names = {wording.rpartition(" ")[2] for wording in series}

    def opens(end: int, release: Release) -> bool:
        if release.is_prose:
            return bool(release.wording) and release.wording in series and not text[end + 1 : end + 2].isalpha()
        return release.wording.rpartition(" ")[2] in names or bool(_NAMES_RELEASE.fullmatch(release.wording))

    return [(start, end) for start, end, release in found if opens(end, release)] if series else []


def _possible_releases(text: str) -> Iterator[tuple[int, int, Release]]:
    for match in _NUMBERED_LINE.finditer(f"\n{text}"):
        start, line = match.start(), match[1]
        if release := release_in(line):
            is_apart = not any(map(str.isalnum, text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]))
            is_item = _ITEM.match(line)
            if _NAMES_RELEASE.fullmatch(release.wording) and (release.wording or not is_item or _DATED.search(line)):
                is_likely = is_apart or not line.startswith((" ", "-"))
            else:
                is_likely = is_apart and not is_item
            if is_likely and not line.startswith("("):
                yield start, match.end() - 1, release
