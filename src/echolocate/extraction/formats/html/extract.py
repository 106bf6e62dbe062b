"""HTML to Markdown: parse, cut into blocks, choose the main content, write it."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from echolocate.core.document import Document
from echolocate.extraction.formats.html.limits import check_markup, cut_markup
from echolocate.extraction.formats.html.markdown import write_markdown
from echolocate.extraction.formats.html.metadata import (
    Metadata,
    choose_title,
    date_by_headline,
    find_headline,
    read_metadata,
)
from echolocate.extraction.formats.html.page import Page
from echolocate.extraction.formats.html.selection import main_content
from echolocate.extraction.formats.html.walk import cut_into_blocks

__all__ = ["extract_html"]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large page makes millions of objects and no garbage, and collecting would scan them over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def extract_html(html: str, url: str = "", *, whole_page: bool = False) -> Document:
    """The main content of a decoded page, or with `whole_page` all of its visible text.

    Raises a `Failure` of kind `UNUSABLE` for markup past the limits in `limits`.
    """
    page, metadata = parse(html, url, with_menus=whole_page)
    headline = find_headline(page.blocks, metadata)
    chosen = range(len(page.blocks)) if whole_page else main_content(page, metadata, headline)
    markdown = write_markdown(page, chosen, metadata.base, url)
    return Document(
        content=markdown.text,
        title=choose_title(page, headline, metadata),
        links=markdown.links,
        published_at=metadata.published_at or date_by_headline(page, headline),
        language=metadata.language,
        anchors=markdown.anchors,
        labels=markdown.labels,
        notes=tuple(dict.fromkeys(page.notes)),
        url=url,
    )


def parse(html: str, url: str, *, with_menus: bool = False) -> tuple[Page, Metadata]:
    html, notes = cut_markup(html)
    check_markup(html)
    tree = LexborHTMLParser(html.removeprefix("\ufeff"), options=LexborDocumentOptions.WO_EVENTS)
    metadata = read_metadata(tree, url)
    page = cut_into_blocks(tree, with_menus=with_menus)
    page.notes += notes
    return page, metadata
