"""A page to a document: parse it, cut it into blocks, choose the main content, build the tree and write that."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from echolocate.core.document import Document, Omission
from echolocate.core.tree import Node, Role
from echolocate.document.writer import write
from echolocate.extraction.formats.html.about import omissions
from echolocate.extraction.formats.html.about.authors import shown_author
from echolocate.extraction.formats.html.about.metadata import (
    Metadata,
    choose_title,
    find_headline,
    read_metadata,
)
from echolocate.extraction.formats.html.about.published import date_by_headline
from echolocate.extraction.formats.html.blocks.walk import Menus, cut_into_blocks
from echolocate.extraction.formats.html.generators import rewrite_known_markup
from echolocate.extraction.formats.html.limits import check_markup, cut_markup
from echolocate.extraction.formats.html.main import cards
from echolocate.extraction.formats.html.main.prices import find_prices
from echolocate.extraction.formats.html.main.selection import MainContent, main_content
from echolocate.extraction.formats.html.page import ParsedPage
from echolocate.extraction.formats.html.parse import shadow_roots, tabs
from echolocate.extraction.formats.html.parse.rewrites import spell_out
from echolocate.extraction.formats.html.parse.split_tables import join_split_tables
from echolocate.extraction.formats.html.tree.nodes import build_nodes

_LEAST_PAGE = 600  # characters; with less, the text of dialogs would make a wall or a shell pass for a page


class Markup(NamedTuple):
    tree: LexborHTMLParser
    notes: list[str]
    """On what was cut from it."""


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


def html_nodes(html: str) -> list[Node]:
    """The tree of a piece of HTML that is all content, such as a post or a chapter. Its links stay relative."""
    page, _ = parse(html, "", "in place")
    return build_nodes(page, ["main"] * len(page.blocks))


def extract_html(html: str, url: str = "", *, whole_page: bool = False) -> Document:
    """The main content of a decoded page. With `whole_page`, all of its visible text is taken for main content.

    Raises a `Failure` of kind `UNUSABLE` for markup past the limits in `limits`.
    """
    return extract_page(parse_markup(html), url, "in place" if whole_page else "aside")[0]


@collector_paused()
def extract_page(markup: Markup, url: str, menus: Menus, *, whole_page: bool = False) -> tuple[Document, ParsedPage]:
    """The document, and the blocks that it was made of. Its tree has all the text; `whole_page` also writes all."""
    page, metadata = _blocks_of(markup, url, menus)
    headline = find_headline(page.blocks, metadata)
    if menus == "in place":
        selection = MainContent(list(range(len(page.blocks))), [])
    else:
        selection = main_content(page, metadata, headline)
    attachments = omissions.find_attachments(page, selection.blocks)
    chosen = selection.blocks
    prices = find_prices(page.blocks, metadata, headline)
    series = [] if selection.posts else cards.find_cards(page, chosen)
    if missing := {*attachments, *prices, *cards.facts_of_cards(page, series, chosen)}.difference(chosen):
        chosen = sorted([*chosen, *missing])
    page.posts = [*selection.posts, *selection.comments]
    nodes = build_nodes(page, _roles(page, chosen, selection), cards.to_be_titled(series), headline) + _dialogs(page)
    omitted = (
        Omission("cut") if page.is_cut else None,
        omissions.pages(page, metadata, selection.blocks, is_thread=bool(selection.posts)),
        omissions.paywall(page, metadata, selection.blocks),
        *([] if whole_page else _outside(selection)),
        Omission("comments", selection.comments_unsent, url) if selection.comments_unsent and url else None,
        *omissions.embedded(page, metadata, chosen),
        *omissions.attached(attachments, metadata.base),
    )
    byline_places = [] if selection.posts else [headline or 0, *chosen[:1], *chosen[-1:]]
    document = write(
        nodes,
        url=url,
        base=metadata.base,
        whole_page=whole_page,
        title=choose_title(page, headline, metadata),
        published_at=metadata.published_at or date_by_headline(page, headline),
        author=shown_author(metadata.authors, " ".join([metadata.site, *metadata.titles]), page.blocks, byline_places),
        language=metadata.language,
        omitted=tuple(filter(None, omitted)),
        notes=tuple(dict.fromkeys(page.notes)),
    )
    return document, page


def _outside(selection: MainContent) -> Iterator[Omission]:
    """What the whole page would add that a reader may want."""
    if selection.comments_dropped:
        yield Omission("comments", selection.comments_dropped)
    if selection.may_lack_much:
        yield Omission("rest")


def _roles(page: ParsedPage, chosen: list[int], selection: MainContent) -> list[Role]:
    roles: list[Role] = ["furniture"] * len(page.blocks)
    for index in selection.comment_blocks:
        roles[index] = "comment"
    for index in chosen:
        roles[index] = "main"
    return roles


def _dialogs(page: ParsedPage) -> list[Node]:
    """Each as the definition of a term, so that no passage of it passes for what the page shows."""
    if not page.dialogs or sum(len(block.text) for block in page.blocks) < _LEAST_PAGE:
        return []
    contents = (build_nodes(dialog, ["dialog"] * len(dialog.blocks)) for dialog in page.dialogs if dialog.blocks)
    return [
        Node("entry", label=[Node("term", "In a closed dialog", role="dialog")], children=nodes, role="dialog")
        for nodes in contents
    ]


def parse(html: str, url: str, menus: Menus = "skipped") -> tuple[ParsedPage, Metadata]:
    return _blocks_of(parse_markup(html), url, menus)


def parse_markup(html: str) -> Markup:
    html, notes = cut_markup(html)
    check_markup(html)
    return Markup(LexborHTMLParser(html.removeprefix("\ufeff"), options=LexborDocumentOptions.WO_EVENTS), notes)


def _blocks_of(markup: Markup, url: str, menus: Menus) -> tuple[ParsedPage, Metadata]:
    """The tree is changed on the way, and loses its scripts."""
    tree, notes = markup
    if tree.head and tree.body:
        shadow_roots.flatten(tree.body)
        rewrite_known_markup(tree.head, tree.body)
        spell_out(tree.body)
        tabs.label_all_panels(tree.body)
        join_split_tables(tree.tags("table"))
    metadata = read_metadata(tree, url)
    page = cut_into_blocks(tree, menus)
    page.notes += notes
    page.is_cut |= bool(notes)
    return page, metadata
