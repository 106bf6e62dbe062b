"""Which blocks are the page's main content: the model's guesses, cut and then made whole."""

from __future__ import annotations

import numpy as np

from echolocate.extraction.formats.html import articles, copies, tabs, threads
from echolocate.extraction.formats.html.features import Description, describe
from echolocate.extraction.formats.html.layout import group_total, latest, soonest
from echolocate.extraction.formats.html.metadata import Metadata
from echolocate.extraction.formats.html.model import load_model
from echolocate.extraction.formats.html.page import Page
from echolocate.extraction.formats.html.tokens import Flags, Floats

_MAX_JUDGED = 20_000  # blocks; a longer page is a book or a dump, and nearly all of it is content
_LANDMARKS = ("nav", "footer", "aside")
_FURNITURE = ("comment", "related", "share", "caption", "promotion", "navigation", "footer", "overlay", "meta")
_FURNITURE_WORDS = ("rights", "subscribe", "advert", "byline", "share", "related", "navigation")
_SIMPLE_PAGE = 40  # blocks
_SIMPLE_MARKUP = 30  # different tags and classes
_BARE_PAGE = 0.9  # of its text is neither link nor furniture


def main_content(page: Page, metadata: Metadata, headline: int | None) -> list[int]:
    """The indices of the blocks to keep."""
    if len(page.blocks) > _MAX_JUDGED or not any(block.text for block in page.blocks):
        return _outside_landmarks(page)
    description = describe(page, metadata, headline)
    kept = np.zeros(len(page.blocks), dtype=bool)
    kept[description.layout.indices] = choose(description, load_model().chances(description))
    # An image goes with the text on both sides of it.
    has_text = np.zeros_like(kept)
    has_text[description.layout.indices] = True
    indices: list[int] = np.flatnonzero(kept[latest(has_text)] & kept[soonest(has_text)]).tolist()
    return indices


def _outside_landmarks(page: Page) -> list[int]:
    excluded: set[int] = set()
    for box in page.boxes:
        if box.tag in _LANDMARKS or (box.parent and box.parent.index in excluded):
            excluded.add(box.index)
    everything = range(len(page.blocks))
    return [i for i in everything if page.blocks[i].box.index not in excluded] or list(everything)


def choose(description: Description, chances: Floats) -> Flags:
    messages = threads.find_messages(description, chances)
    is_thread = bool(messages.any())
    if not is_thread and not description.columns["declared_thread"][0]:
        doubt = 0.0 if description.columns["declared_article"][0] else 0.6
        chances = chances * np.where(threads.find_comments(description, chances), doubt, 1)
    kept = _best_cut(description.size, chances)
    # A shell that scripts have yet to fill has only its menus, and the least bad of those is still no content.
    is_menu = description.columns["nav"] + description.columns["footer"] > 0
    kept &= ~is_menu | ((chances > 0.6) & (kept[~is_menu].any() | (description.size > 100)))
    if is_thread:
        kept = threads.complete_posts(description, messages, chances, kept)
        kept &= ~copies.in_thread(description, messages, kept)
    else:
        is_plain = ~_is_furniture(description)
        kept |= _simple_content(description, is_plain)
        if _is_manual(description):
            is_wanted = (chances > 0.15) | (description.columns["is_figcaption"] > 0)
            kept |= _amid_content(description, kept) & is_wanted & (description.columns["nav"] == 0)
        else:
            kept &= ~articles.find_strays(description, chances, kept)
            kept &= ~articles.find_trimmings(description, chances, kept)
        kept = _with_structure(description, chances, is_plain, kept)
        kept &= ~copies.in_page(description, kept, is_manual=_is_manual(description))
    is_tab_label = np.array([block.box.names == tabs.LABEL for block in description.blocks])
    return np.where(is_tab_label, kept[soonest(~is_tab_label)], kept)


def _best_cut(size: Floats, chances: Floats) -> Flags:
    """The likeliest blocks, as many as give the page its highest expected F1."""
    order = np.argsort(-chances, kind="stable")
    expected_f1 = np.cumsum((size * chances)[order]) / (np.cumsum(size[order]) + size @ chances)
    # Pages of small print would otherwise pass on their length alone.
    floor = min(0.4, 0.6 * float(chances.max()))
    kept: Flags = chances >= max(float(chances[order[np.argmax(expected_f1)]]), floor)
    return kept


def _is_manual(description: Description) -> bool:
    columns = description.columns
    return bool(columns["declared_manual"][0] or columns["page_code"][0] > (5 if columns["declared_article"][0] else 0))


def _amid_content(description: Description, kept: Flags) -> Flags:
    """The blocks that have kept text before and after them, and are in a box that is mostly kept."""
    layout = description.layout
    box_share = layout.total(description.size * kept) / (layout.total(description.size) + 1)
    amid: Flags = kept[latest(kept)] & kept[soonest(kept)] & (box_share[layout.ancestors[:3]].max(axis=0) > 0.6)
    return amid


def _is_furniture(description: Description) -> Flags:
    """The blocks that the page itself marks as something other than content."""
    columns = description.columns
    marks = [columns[tag] > 0 for tag in (*_LANDMARKS, "is_figcaption")]
    marks += [(columns[f"named_{name}"] > 0) | (columns[f"in_{name}"] > 1) for name in _FURNITURE]
    marks += [columns[f"section_says_{name}"] > 0 for name in ("related", "subscribe")]
    is_furniture: Flags = np.any(marks, axis=0)
    return is_furniture


def _simple_content(description: Description, is_plain: Flags) -> Flags:
    """A small or bare page gives the model too little to compare, and has little to be rid of: its plain text stays."""
    columns = description.columns
    is_bare = description.size @ (is_plain * (1 - columns["link_share"])) > _BARE_PAGE * description.size.sum()
    if len(description.name_terms.kinds) > _SIMPLE_MARKUP or (len(is_plain) > _SIMPLE_PAGE and not is_bare):
        return np.zeros_like(is_plain)
    says = sum(columns[f"says_{name}"] for name in _FURNITURE_WORDS)
    is_plain = is_plain & ((says == 0) | (columns["ending"] > 0) | (columns["heading"] + columns["code"] > 0))
    is_plain &= columns["header"] == 0
    for landmark in ("article", "main"):
        if (marked := is_plain & (columns[landmark] > 0)).any():
            return marked
    is_text = is_plain & (columns["link_share"] < 0.45)
    return is_text if (is_text & (columns["heading"] == 0)).any() else is_plain


def _with_structure(description: Description, chances: Floats, is_plain: Flags, kept: Flags) -> Flags:
    """Add the listings, tables, fact boxes and list items amid kept text, and the headings over it."""
    layout, columns = description.layout, description.columns
    is_data = (columns["code"] > 0) | ((columns["table"] > 0) & (columns["link_share"] < 0.5))
    is_next = np.concatenate([[False], kept[:-1]]) & (columns["code"] > 0)
    kept = kept.copy()
    kept |= is_data & (is_plain | (chances > 0.1)) & (_amid_content(description, kept) | is_next)

    is_fact = (columns["dl"] > 0) & (columns["up1_link_share"] < 0.5) & (columns["nav"] + columns["aside"] == 0)
    kept |= is_fact & _amid_content(description, kept | is_fact) & kept[latest(kept)] & kept[soonest(kept)]

    lists = layout.parent[layout.own_box]
    is_item = columns["is_li"] > 0
    kept |= is_item & is_plain & (group_total(lists, kept & is_item) >= 0.5 * group_total(lists, is_item))

    is_heading = columns["heading"] > 0
    is_subheading = (
        is_heading & (columns["headline"] == 0) & (columns["link_share"] - columns["local_link_share"] < 0.5)
    )
    over_kept = kept[soonest(~is_heading)]
    has_begun = kept[latest(kept)] | (chances > 0.1)
    whole: Flags = kept | (is_subheading & is_plain & over_kept & has_begun)
    return whole
