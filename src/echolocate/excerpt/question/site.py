"""The passages of several pages of a site, each page's under its address."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote, unquote, urljoin, urlsplit

from echolocate.core.document import Document, Link
from echolocate.core.tree import KEEP_LINES, LITERAL, Node, Text
from echolocate.document.from_text import PLAIN, root_of
from echolocate.document.inline import plain
from echolocate.document.writer import write
from echolocate.excerpt.question.notes import with_counts
from echolocate.excerpt.question.passages import Passages
from echolocate.excerpt.segments import Segments, Source
from echolocate.excerpt.view import ExcerptRequest, View
from echolocate.text import markdown

_NAMING = 50  # characters beside the links of an entry in a table of contents


def excerpt_across(pages: Sequence[Document], standings: Sequence[float], request: ExcerptRequest) -> View:
    """`standings` scale the scores of each page's passages. The view's links are the passages' addresses."""
    sources = [
        Source(without_signposts(page), f"From <{_readable(page.url)}>: {page.title[:100]}".rstrip(), standing)
        for page, standing in zip(pages, standings, strict=True)
    ]
    found = Passages(sources, request)
    view = with_counts(found.view(request.more), found.rankings, pages[0], is_site=True)
    links = {link.url: link for link in reversed([_address(found.segments, one) for one in found.picker.best])}
    return replace(view, links=tuple(reversed(links.values())), outline=())


def without_signposts(page: Document) -> Document:
    """Without the lines that only point to other pages of the site, and with its other links there reduced to words."""
    root = root_of(page)
    if root.language == PLAIN:
        return page
    nodes = list(_said(root.children, page.base or page.url))
    return write(nodes, url=page.url, base=page.base, title=page.title, language=page.language)


def _said(nodes: Sequence[Node], base: str, *, in_item: bool = False) -> Iterator[Node]:
    for node in nodes:
        if node.end == node.start:
            continue
        if node.label or node.children:
            label = list(_said(node.label, base, in_item=node.kind == "item"))
            yield replace(node, label=label, children=list(_said(node.children, base)), role="main")
            continue
        text, linked = _unlinked(node.text, base)
        beside = len(plain(text).strip(" \n.:0123456789")) - linked
        if not (node.kind == "paragraph" and linked and beside <= (_NAMING if in_item and beside < linked else 3)):
            yield replace(node, text=text, cells=[_unlinked(cell, base)[0] for cell in node.cells], role="main")


def _unlinked(text: Text, base: str) -> tuple[Text, int]:
    """Without the links within the site, and how many characters those had."""
    if isinstance(text, str):
        return text, 0
    if text and text[0][1] == LITERAL | KEEP_LINES:
        links = list(markdown.links(text[0][0], base))
        if not links or not all(_is_within(link.url, base) for link in links):
            return text, 0
        return [(markdown.unlinked(text[0][0]), LITERAL | KEEP_LINES, "")], sum(len(link.text) for link in links)
    runs = [(words, style, "" if link and _is_within(link, base) else link) for words, style, link in text]
    return runs, sum(len(new[0]) for new, old in zip(runs, text, strict=True) if new[2] != old[2])


def _is_within(link: str, base: str) -> bool:
    try:
        return "//" not in link or urlsplit(urljoin(base, link)).netloc == urlsplit(base).netloc
    except ValueError:
        return False


def _readable(url: str) -> str:
    """Chinese in an address takes nine characters for each of its own."""
    return re.sub(r"(?:%[89A-Fa-f][0-9A-Fa-f])+", lambda run: _letters(run[0]), url)


def _letters(escaped: str) -> str:
    return unquote(escaped) if unquote(escaped).isalnum() else escaped


def _address(segments: Segments, segment: int) -> Link:
    """With the nearest anchor above it. A Markdown file's headings get those that renderers give them."""
    page = segments.scopes[segment].source.document
    for scope in segments.scopes[segment].chain() if "#" not in page.url else ():
        if scope.is_titled and scope.parent:
            label, name = segments.leaves[scope.first], segments.name(scope)
            is_markdown = not isinstance(label.text, str) and label.text[:1] and label.text[0][1] & LITERAL
            slug = re.sub(r"[^\w -]", "", name).lower().replace(" ", "-") if is_markdown else ""
            if anchor := next(iter((*label.anchors, *scope.node.anchors)), slug):
                return Link(name[:200], f"{page.url}#{quote(anchor, safe='/:@!$&*+,;=%')}")
    return Link(page.title, page.url)
