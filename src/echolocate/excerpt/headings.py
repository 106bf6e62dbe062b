"""The headings of a text whose format marked none, and the reach of those that name a release."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from echolocate.core.document import Label
from echolocate.text.markdown import Block, unlinked

_LEAST_IN_SERIES = 3
_LONGEST_LINE = 300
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
_GOES_ON = re.compile(r"\r?\n[^\W\d]")
_SECTION_NUMBER = r"(?:Appendix [A-Z]|\d{1,2}|[A-Z](?=\.))(?P<depth>(?:\.\d{1,2}){0,5})\.?"
_SECTION = re.compile(
    rf"\n\r?\n(?:(?P<line> {{0,2}}{_SECTION_NUMBER} {{1,3}}(?:[A-Z\"]|(?<=\.  )[a-z])"
    r"[^\n]{0,75}+(?:\n {3,12}\S[^\n]{0,40}+)?)"
    r"(?<![:,;])(?=\n\r?\n)|(?P<name>[A-Z][A-Za-z' -]{2,40})\r?(?=\n\r?\n {3}\S))"
)
_SHORTEST_SECTION = 200  # characters, in the median; shorter ones are the items of a list


class _Line(NamedTuple):
    start: int
    end: int
    level: int


class _Release(NamedTuple):
    wording: str
    """The words before the version, which are the same in a series."""
    version: str
    is_prose: bool
    """Whether the line may only speak of the release."""


def find_headings(text: str, blocks: Sequence[Block], labels: Sequence[Label]) -> Iterator[Label]:
    """Markdown's own headings, and in plain text the lines that act as such. None governs beyond its post."""
    lines = [_Line(block.start, block.end, block.level) for block in blocks if block.level]
    if not labels:
        lines = _with_plain_headings(text, blocks, lines)
    posts = [label for label in labels if label.kind == "post"]
    section_ends = [len(text)] * 7  # by level, for the heading that is met next on the way back
    for start, end, level in reversed(_under_releases(text, lines)):
        while posts and posts[-1].start >= start:
            posts.pop()
        limit = posts[-1].until if posts and start < posts[-1].until else len(text)
        yield Label("heading", start, end, min(section_ends[level], limit), level)
        section_ends[level:] = [start] * (7 - level)


def ended_at_releases(text: str, labels: list[Label]) -> list[Label]:
    """`labels`, which are in order, with no release over another. Many changelogs set 1.7.0 larger than 1.6.8."""
    labels, above = labels.copy(), list[tuple[int, _Release]]()
    for place, label in enumerate(labels):
        if label.kind != "heading" or not (release := _release(text, label.start, label.end)):
            continue
        above = [(outer, other) for outer, other in above if labels[outer].until > label.start]
        for outer, other in above:
            if other.wording == release.wording and not f"{release.version}.".startswith(f"{other.version}."):
                labels[outer:place] = [one._replace(until=min(one.until, label.start)) for one in labels[outer:place]]
        above.append((place, release))
    return labels


def _mention(text: str, start: int, end: int) -> _Release | None:
    line = text[start : min(end, start + _LONGEST_LINE)].partition("\n")[0].partition(" {#")[0]
    if not (_VERSION.search(line.strip()) and (version := _VERSION.search(line := unlinked(line).strip()))):
        return None
    before, after = _CALENDAR.sub("", line[: version.start()]), _CALENDAR.sub("0", line[version.end() :])
    wording = " ".join(word for word in re.findall(r"[^\W\d_]+", before.lower()) if word != "v")
    is_section = not wording and version[0].count(".") < 2 and re.match(r"\.? *[^\W\d]{2}", after)
    only_mentions = wording.count(" ") > 5 or _ONLY_MENTIONS.search(wording)
    if is_section or (only_mentions and not _NAMES_RELEASE.fullmatch(wording)):
        return None
    return _Release(wording, version[0], bool(_PROSE.search(after.partition("(")[0])))


def _release(text: str, start: int, end: int) -> _Release | None:
    """The release that a line names."""
    release = _mention(text, start, end)
    return release if release and not release.is_prose else None


def _with_plain_headings(text: str, blocks: Sequence[Block], marked: list[_Line]) -> list[_Line]:
    if sum(text.startswith("#", line.start) for line in marked) >= _LEAST_IN_SERIES:
        return marked  # Markdown
    starts = [block.start for block in blocks]

    def kind_of(line: _Line) -> str:
        return blocks[bisect_right(starts, line.start) - 1].kind

    releases = [line for line in _release_lines(text) if kind_of(line) != "heading"]
    levels = [line.level for line in marked if _release(text, line.start, line.end)]
    if len(levels) >= max(len(releases), _LEAST_IN_SERIES):
        return marked  # its releases are underlined
    if sum(kind_of(line) == "text" for line in releases) >= _LEAST_IN_SERIES:
        lowered = marked if levels else [line._replace(level=min(line.level + 1, 6)) for line in marked]
        return sorted([*lowered, *(line._replace(level=min(levels, default=1)) for line in releases)])
    return sorted([*marked, *(line for line in _section_lines(text) if kind_of(line) == "text")])


def _release_lines(text: str) -> list[_Line]:
    """The lines that open the releases of a changelog: a series in the same words, and others in much the same."""
    found = list(_possible_releases(text))
    sizes = Counter(release.wording for release in {release for _, release in found if not release.is_prose})
    series = {wording for wording, size in sizes.items() if size >= _LEAST_IN_SERIES}
    names = {wording.rpartition(" ")[2] for wording in series}

    def opens(line: _Line, release: _Release) -> bool:
        if release.is_prose:
            return bool(release.wording) and release.wording in series and not _GOES_ON.match(text, line.end)
        return release.wording.rpartition(" ")[2] in names or bool(_NAMES_RELEASE.fullmatch(release.wording))

    return [line for line, release in found if opens(line, release)] if series else []


def _possible_releases(text: str) -> Iterator[tuple[_Line, _Release]]:
    for match in _NUMBERED_LINE.finditer(f"\n{text}"):
        start, end = match.start(), match.end() - 1
        if release := _mention(text, start, end):
            is_apart = not any(map(str.isalnum, text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]))
            is_item = re.match(r" ?(?:[-*+o•]|\*\*|\w{1,2}\.) ", match[1])
            if _NAMES_RELEASE.fullmatch(release.wording) and (
                release.wording or not is_item or _DATED.search(match[1])
            ):
                is_likely = is_apart or not match[1].startswith((" ", "-"))
            else:
                is_likely = is_apart and not is_item
            if is_likely:
                yield _Line(start, end, 1), release


def _section_lines(text: str) -> list[_Line]:
    """The numbered sections of an RFC or a licence, and among them those with only a name, such as "Abstract"."""
    found = list(_SECTION.finditer(text))
    sizes = [after - start for start, after in pairwise(match.start() for match in found if match["line"])]
    if len(sizes) < _LEAST_IN_SERIES or sorted(sizes)[len(sizes) // 2] < _SHORTEST_SECTION:
        return []
    return [
        _Line(*match.span("line" if match["line"] else "name"), (match["depth"] or "").count(".") + 1)
        for match in found
    ]


def _under_releases(text: str, lines: list[_Line]) -> list[_Line]:
    """A heading that many releases have, such as "Bug fixes", is under its release even if it is set as large."""
    releases = [line for line in lines if _release(text, line.start, line.end)]
    if len(releases) < _LEAST_IN_SERIES:
        return lines
    counts = Counter(text[line.start : line.end] for line in lines)
    nested = []
    for line in lines:
        place = bisect_left(releases, line)
        if place and releases[place : place + 1] != [line] and counts[text[line.start : line.end]] > 1:
            line = line._replace(level=min(max(line.level, releases[place - 1].level + 1), 6))
        nested.append(line)
    return nested
