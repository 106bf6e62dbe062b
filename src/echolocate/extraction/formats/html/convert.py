"""A page's main content or, where it has little, what else can be had of it."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser

from echolocate.extraction import classify
from echolocate.extraction.classify import Page
from echolocate.extraction.format import Converted
from echolocate.extraction.formats.html.embedded import embedded_text
from echolocate.extraction.formats.html.extract import extract_html
from echolocate.text import markdown

_URL_MARKS = "%/:?#[]@!$&'()*+,;="


def convert_html(html: str, url: str, whole_page: bool) -> Converted:
    document = extract_html(html, url, whole_page=whole_page)
    if classify.text_size(document.content) >= classify.SHORT:
        return Converted(document, html)

    if frames := _frames(html, url):
        note = "The page is a set of frames, and its text is in them. Read the ones that you need."
        return Converted(
            replace(document, content=frames, links=tuple(markdown.links(frames)), labels=(), notes=(note,))
        )

    # On a wall or a shell, the telling words are often the ones that do not look like content.
    whole = document if whole_page else extract_html(html, url, whole_page=True)
    is_mostly_links = len(markdown.unlinked(whole.content)) * 2 < len(whole.content)
    if classify.is_shell(Page(document.content or ("" if is_mostly_links else whole.content), html=html)):
        text = embedded_text(html, url)
        if not text:
            return Converted(document, html, whole.content)
        note = "The page is drawn by scripts. This text comes from the data in it, and may be incomplete."
        links = tuple(markdown.links(text, url))
        return Converted(replace(document, content=text, links=links, anchors={}, labels=(), notes=(note,)))
    return Converted(document if document.content else whole, html, whole.content)


def _frames(html: str, url: str) -> str:
    """The addresses of a frameset's frames, as a list."""
    if not re.search("<frameset", html, re.IGNORECASE):
        return ""
    sources = (frame.attributes["src"] or "" for frame in LexborHTMLParser(html[:100_000]).css("frame[src]"))
    addresses = (markdown.absolute(source.strip(), url) for source in sources)
    return "\n".join(f"- <{quote(address, safe=_URL_MARKS)}>" for address in dict.fromkeys(addresses) if address)
