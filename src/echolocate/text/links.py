"""The links in a model's answer, written in Markdown or bare in running text."""

from __future__ import annotations

import re

from echolocate.text.urls import host_of

_MARKDOWN = (
    r"(?P<image>!)?\[(?P<title>(?:[^\[\]\n]|\[[^\[\]\n]*+\]){0,300}+)\]"
    r"\( ?<?(?P<target>(?i:https?)://(?:[^\s()<>]|\([^\s()]*+\))++)>?(?: \"[^\"\n]{0,300}\")? ?\)"
)
# Chinese puts no space after a link. So ideographs belong to it only where they start a part of the path, as in
# /item/北京, and full-width punctuation never does. Latin, Greek and Cyrillic letters belong anywhere.
_PATH_PART = (
    r"(?![,;](?i:https?)://)[A-Za-z0-9._~:/?#@!$&*+,;=%'\u00c0-\u052f-]"
    r"|(?<=[/=#_+-])\w[\w·]*+"
    r"|(?<=_)\([^\s()]*+\)|\([A-Za-z0-9._=,%-]*+\)"
)
_BARE = rf"(?P<bare>(?i:https?)://[A-Za-z0-9.:-]++(?:(?=[/?#])(?:{_PATH_PART})++)?)"
_SENTENCE_MARKS = ".,;:!?'*~"


def links_in(text: str) -> list[tuple[str, str]]:
    """Each http(s) link as (title, URL), once and in order. The title is "" where the text gives none."""
    titles: dict[str, str] = {}
    for link in re.finditer(f"{_MARKDOWN}|{_BARE}", text):
        url = link["target"] or link["bare"].rstrip(_SENTENCE_MARKS)
        if host_of(url) and not link["image"] and not titles.get(url):
            title = (link["title"] or "").strip(" *`")
            titles[url] = "" if title == url or is_citation_mark(title) else title
    return [(title, url) for url, title in titles.items()]


def is_citation_mark(title: str) -> bool:
    """Whether a link's title is only its number, such as `1`, `[2]` or `【3】`."""
    number = title.strip("[]【】^ ")
    return number.isdecimal() and len(number) <= 3
