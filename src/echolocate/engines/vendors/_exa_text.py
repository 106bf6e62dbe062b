"""The plain text in which Exa's MCP tools write search results and pages."""

from __future__ import annotations

import re

from echolocate.engines.kit import Hit, Page

NO_RESULTS = "No search results found"

# Page text is not escaped and may hold the separator, so a result starts only where its whole header follows.
_RESULT = (
    r"(?:\A|\n\n---\n\n)Title: (?P<title>.*)\nURL: (?P<url>.*)\nPublished: (?P<published>.*)"
    r"(?:\nAuthor: .*)?(?:\nHighlights:|\nText:)?"
)
_PAGE = r"# (?P<title>.*)\nURL: (?P<url>.*)(?:\nPublished: (?P<published>.*))?(?:\nAuthor: .*)?"


def parse_results(text: str) -> list[Hit] | None:
    """The hits; an empty list for Exa's own "no results"; None for a text that is neither."""
    text = text.lstrip()
    if text.startswith(NO_RESULTS):
        return []
    if not re.match(_RESULT, text):
        return None
    headers = list(re.finditer(_RESULT, text))
    ends = [header.start() for header in headers[1:]] + [len(text)]
    return [
        Hit(
            header["url"].strip(),
            _given(header["title"]),
            text[header.end() : end].strip() or None,
            _given(header["published"]),
        )
        for header, end in zip(headers, ends, strict=True)
    ]


def parse_page(text: str) -> Page | None:
    """The one page in `text`; None for a text that is no page."""
    header = re.match(_PAGE, text)
    if not header:
        return None
    return Page(
        text[header.end() :].strip(), _given(header["title"]), header["url"].strip(), published=header["published"]
    )


def _given(value: str) -> str | None:
    return None if value.strip() in ("", "N/A", "(no title)") else value.strip()
