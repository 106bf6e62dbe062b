"""What a page says itself, apart from the lines that only point to other pages."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import urlsplit

from echolocate.core.document import Document, Edit
from echolocate.text import markdown

_MOSTLY = 0.6  # of a page's lines are links, in a table of contents or an index
_TARGET = re.compile(markdown.LINK_TARGET)
_LINK_WORDS = re.compile(r"\[([^\[\]]*+)\]\(")
_LINE = re.compile(r"[^\n]+")


def is_listing(text: str) -> bool:
    """Whether a page is a table of contents or an index: it points to answers, and has none."""
    lines = _LINE.findall(text)
    return len(lines) >= 10 and sum(map(_only_points, lines)) > _MOSTLY * len(lines)


def prose(document: Document) -> Document:
    """Without the lines that only point elsewhere, and with the links within the site reduced to their words."""
    if is_listing(document.content):
        return replace(document, content="", labels=(), anchors={})
    text, host = document.content, urlsplit(document.url).netloc
    titles = {label.start for label in document.labels if label.kind in ("heading", "term")}
    edits = []
    for block in markdown.blocks(text):
        for line in _LINE.finditer(text, block.start, block.end) if block.kind != "code" else ():
            targets = _TARGET.findall(line[0])
            if targets and all(f"//{host}/" in target or "//" not in target for target in targets):
                is_dropped = block.kind == "text" and line.start() not in titles and _only_points(line[0])
                edits.append(Edit(line.start(), line.end(), "" if is_dropped else markdown.unlinked(line[0])))
    return document.edited(edits)


def _only_points(line: str) -> bool:
    """Whether a line is links, with no more than a few words to name them."""
    if "](" not in line or len(line) > 2000:
        return False
    words = markdown.unlinked(line)
    linked = sum(map(len, _LINK_WORDS.findall(line)))
    is_entry = line.rstrip().endswith(")") and len(words) - linked < 50 and line.lstrip().startswith(("-", "*", "+"))
    return is_entry or len(words.strip(" \t*+->:.0123456789")) <= linked + 3
