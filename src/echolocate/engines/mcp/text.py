"""Results that an MCP server wrote out as text: under labels, numbers, headings or bullets."""

from __future__ import annotations

import re

from echolocate.engines.kit import Found, Hit, host_of, links_in
from echolocate.engines.vendors._exa_text import parse_results

_TITLED = re.compile(r"Title: ?(.*)")
_OPENINGS = (_TITLED, re.compile(r"(?:\d{1,3}[.)]|\[\d{1,3}\]) (.*)"), re.compile(r"#{1,6} (.*)"))
_BULLET = re.compile(r"[-*] (.*)")
_LABELLED = re.compile(r"[\s*-]{0,8}([A-Za-z][A-Za-z ]{1,16})\*{0,2}:\*{0,2}(?: (.*))?")
_URL_LABELS = ("url", "link")
_DATE_LABELS = ("date", "published", "published date")
_TEXT_LABELS = ("content", "description", "summary", "snippet", "text", "highlights")
_OTHER_LABELS = ("id", "author", "relevance score", "score", "engines", "category", "favicon", "thumbnail")
_LINK_ALONE = re.compile(r"\W{0,8}(?:\[[^\]]*\]\(\S+\)|https?://\S+)\s*")
_TITLE_LINK = re.compile(r"\**\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\(\S+\)\**[\s:–—-]*")
_TAVILY_HEADING = re.compile(r"^Detailed Results:$", re.MULTILINE)


def listed_in(text: str) -> Found:
    """No hits if `text` is not a list of results."""
    text = text.replace("\r\n", "\n")
    if hits := parse_results(text):
        return Found(hits)
    answer = None
    if text.startswith("Answer: ") and (heading := _TAVILY_HEADING.search(text)):
        answer, text = text[len("Answer: ") : heading.start()].strip(), text[heading.end() :]
    lines = text.split("\n")
    first = next((number for number, line in enumerate(lines) if _url_in(line)), None)
    opening = None if first is None else _style(lines[: first + 1])
    if first is None or not opening:
        return Found([])
    # Snippets are page text and can imitate any of this. So every result must look like the first one.
    labelled = _label_of(lines[first])[0] in _URL_LABELS
    return Found([_hit(record, opening, labelled) for record in _records(lines, opening, labelled)], answer)


def _style(lines: list[str]) -> re.Pattern[str] | None:
    """How the result opens whose URL is on the last of `lines`."""
    if any(map(_TITLED.match, lines)):
        return _TITLED
    # Right at the URL, or else at the start of a paragraph: what lies between may be a snippet's own list.
    paragraphs = [line for before, line in zip(["", *lines], lines, strict=False) if not before.strip()]
    nearest_first = reversed([*lines, *paragraphs, *lines[-2:]])
    styles = (style for line in nearest_first for style in _OPENINGS if style.match(line))
    return next(styles, _BULLET if _BULLET.match(lines[-1]) else None)


def _records(lines: list[str], opening: re.Pattern[str], labelled: bool) -> list[list[str]]:
    pieces: list[list[str]] = []
    for line in lines:
        if opening.match(line):
            pieces.append([line])
        elif pieces:
            pieces[-1].append(line)
    records: list[list[str]] = []
    for piece in pieces:
        if _url_line(piece, labelled) is not None:
            records.append(piece)
        elif records:
            records[-1] += piece  # a list or a heading inside a snippet
    return records


def _hit(record: list[str], opening: re.Pattern[str], labelled: bool) -> Hit:
    place = _url_line(record, labelled) or 0
    title = opening.sub(r"\1", record[0], count=1)
    text, date = [], None
    if place == 0:
        link = _TITLE_LINK.match(title)
        text.append(title[link.end() :] if link else "")
        title = next((words for words, _ in links_in(title)), "")
    for line in record[1:place] + record[place + 1 :]:
        label, value = _label_of(line)
        if label in _DATE_LABELS:
            date = value
        elif label not in _OTHER_LABELS and line.strip() != "---":
            text.append(value if label in _TEXT_LABELS else line.strip())
    return Hit(_url_in(record[place]), title.strip(" *") or None, "\n".join(text).strip() or None, date)


def _url_line(piece: list[str], labelled: bool) -> int | None:
    wanted = (number for number, line in enumerate(piece) if (_label_of(line)[0] in _URL_LABELS) == labelled)
    return next((number for number in wanted if _url_in(piece[number])), None)


def _url_in(line: str) -> str:
    """The URL that this line gives as a result's own: under a label, as its title's link, or standing alone."""
    label, value = _label_of(line)
    if label in _URL_LABELS and host_of(value):
        return value
    opened = next((found[1] for style in (*_OPENINGS, _BULLET) if (found := style.match(line))), "")
    is_own = label in _URL_LABELS or _LINK_ALONE.fullmatch(line) or _TITLE_LINK.match(opened)
    return links[0][1] if is_own and (links := links_in(line)) else ""


def _label_of(line: str) -> tuple[str, str]:
    found = _LABELLED.fullmatch(line)
    return (found[1].lower(), (found[2] or "").strip()) if found else ("", "")
