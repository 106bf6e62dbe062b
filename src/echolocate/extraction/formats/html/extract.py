"""HTML to Markdown: parse, cut into blocks, choose the main content, write it."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from echolocate.core.document import Document, Omission
from echolocate.extraction.formats.html import cards, omissions, scripted
from echolocate.extraction.formats.html.authors import shown_author
from echolocate.extraction.formats.html.limits import check_markup, cut_markup
from echolocate.extraction.formats.html.markdown import write_markdown
from echolocate.extraction.formats.html.metadata import (
    Metadata,
    choose_title,
    find_headline,
    read_metadata,
)
from echolocate.extraction.formats.html.page import ParsedPage
from echolocate.extraction.formats.html.prices import find_price, prices_under_headline
from echolocate.extraction.formats.html.published import date_by_headline
from echolocate.extraction.formats.html.selection import MainContent, all_posts, main_content
from echolocate.extraction.formats.html.walk import cut_into_blocks


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large page makes millions of objects and no garbage, and collecting would scan them over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def extract_html(html: str, url: str = "", *, whole_page: bool = False) -> Document:
    """The main content of a decoded page, or with `whole_page` all of its visible text.

    Raises a `Failure` of kind `UNUSABLE` for markup past the limits in `limits`.
    """
    return extract_page(html, url, whole_page=whole_page)[0]


@collector_paused()
def extract_page(html: str, url: str, *, whole_page: bool, in_full: bool = False) -> tuple[Document, ParsedPage]:
    """As `extract_html`, with the blocks that the document was chosen from.

    `in_full` adds to a whole page its closed dialogs, and a byline over each post.
    """
    page, metadata = parse(html, url, with_menus=whole_page, with_dialogs=in_full)
    headline = find_headline(page.blocks, metadata)
    if whole_page:
        selection = MainContent(list(range(len(page.blocks))), all_posts(page, metadata, headline) if in_full else [])
    else:
        selection = main_content(page, metadata, headline)
    attachments = omissions.find_attachments(page, selection.blocks)
    chosen = selection.blocks
    prices = find_price(page.blocks, metadata.price, headline)
    if "product" in metadata.types.lower():
        prices += prices_under_headline(page.blocks, headline)
    series = [] if selection.posts else cards.find_cards(page, chosen)
    if missing := {*attachments, *prices, *cards.facts_of_cards(page, series, chosen)}.difference(chosen):
        chosen = sorted([*chosen, *missing])
    page.posts = selection.posts
    title = choose_title(page, headline, metadata)
    markdown = write_markdown(page, cards.put_names_first(page, series, chosen), metadata.base, url)
    omitted = (
        Omission("cut") if page.is_cut else None,
        omissions.pages(page, metadata, selection.blocks),
        omissions.paywall(page, metadata, selection.blocks),
        Omission("comments", selection.comments_dropped) if selection.comments_dropped else None,
        Omission("comments", selection.comments_unsent, url) if selection.comments_unsent and url else None,
        None if selection.comments_dropped or selection.posts else omissions.rest(page, chosen),
        *omissions.embedded(page, metadata, chosen),
        *omissions.attached(attachments, metadata.base),
    )
    byline_places = [] if selection.posts and not whole_page else [headline or 0, *chosen[:1], *chosen[-1:]]
    document = Document(
        content=markdown.text,
        title=title,
        links=markdown.links,
        published_at=metadata.published_at or date_by_headline(page, headline),
        author=shown_author(metadata.authors, " ".join([metadata.site, *metadata.titles]), page.blocks, byline_places),
        language=metadata.language,
        anchors=markdown.anchors,
        labels=markdown.labels,
        omitted=tuple(filter(None, omitted)),
        notes=tuple(dict.fromkeys(page.notes)),
        url=url,
        rest="" if whole_page else omissions.text_outside(page, chosen),
    )
    return document, page


def parse(html: str, url: str, *, with_menus: bool = False, with_dialogs: bool = False) -> tuple[ParsedPage, Metadata]:
    html, notes = cut_markup(html)
    check_markup(html)
    tree = LexborHTMLParser(html.removeprefix("\ufeff"), options=LexborDocumentOptions.WO_EVENTS)
    scripted.write_out(tree, html)
    metadata = read_metadata(tree, url)
    page = cut_into_blocks(tree, with_menus=with_menus, with_dialogs=with_dialogs)
    page.notes += notes
    page.is_cut |= bool(notes)
    return page, metadata
