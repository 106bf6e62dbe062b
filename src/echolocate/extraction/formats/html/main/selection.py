"""Which blocks are the page's main content.

The model gives each block a chance, and the page is cut where its expected F1 is highest. That is right on average,
but a reader needs some things to be right always. Each rule here gives one such guarantee, and its docstring names it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from echolocate.extraction.formats.html.about.metadata import Metadata
from echolocate.extraction.formats.html.main import bylines, comments, copies, siblings, threads
from echolocate.extraction.formats.html.model.arrays import beside, group_total, latest, soonest
from echolocate.extraction.formats.html.model.features import Features, describe
from echolocate.extraction.formats.html.model.network import load_model
from echolocate.extraction.formats.html.model.tokens import Flags, Floats
from echolocate.extraction.formats.html.page import LANDMARKS, ParsedPage, Post

_MAX_JUDGED = 20_000  # blocks; a longer page is a book or a dump, and nearly all of it is content
_FURNITURE = ("comment", "related", "share", "caption", "promotion", "navigation", "footer", "overlay", "meta")
_FURNITURE_WORDS = ("rights", "subscribe", "advert", "byline", "share", "related", "navigation")
_MAX_LABEL = 60
_MAX_SUMMARY = 250
_MOST_TRIMMED = 0.3  # of the kept text; more is the content of a gallery or a list of links
_SIMPLE_PAGE = 40  # blocks
_SIMPLE_MARKUP = 30  # different tags and classes
_BARE_PAGE = 0.9  # of its text is neither link nor furniture


class MainContent(NamedTuple):
    blocks: list[int]
    """Indices into the page's blocks."""
    posts: list[Post]
    """Those of a thread."""
    comments: Sequence[Post] = ()
    """Those under an article, which are left out."""
    comment_blocks: Sequence[int] = ()
    comments_dropped: int = 0
    comments_unsent: int = 0
    """Those that the page has only a count of."""
    may_lack_much: bool = False
    """Much of the text that is left out may be content too."""


def main_content(page: ParsedPage, metadata: Metadata, headline: int | None) -> MainContent:
    if len(page.blocks) > _MAX_JUDGED or not any(block.text for block in page.blocks):
        outside = [index for index, block in enumerate(page.blocks) if not block.box.is_in_landmark]
        return MainContent(outside or list(range(len(page.blocks))), [])
    features = describe(page, metadata, headline)
    chances = load_model().chances(features)
    chosen, posts, is_comment = choose(features, chances)
    dropped = comments.count_comments(features, is_comment, chosen)
    shown = dropped or max(len(posts) - 1, 0)
    has_comments_elsewhere = metadata.pager.following and posts
    unsent = 0 if has_comments_elsewhere else comments.count_unsent(features, metadata.comment_count, shown)
    if unsent * 4 < dropped:  # a site's own count includes pingbacks and deleted comments
        unsent = 0

    kept, has_text = np.zeros((2, len(page.blocks)), dtype=bool)
    kept[features.layout.indices] = chosen
    has_text[features.layout.indices] = True
    # An image goes with the text on both sides of it.
    indices = np.flatnonzero(kept[latest(has_text)] & kept[soonest(has_text)]).tolist()
    is_comment &= ~chosen
    signed = bylines.posts_of_comments(features, is_comment) if dropped else []
    is_missing = ~chosen & ~is_comment & (features.size > _MAX_SUMMARY * bool(posts))  # bylines stand for short lines
    is_doubtful = siblings.may_lack_much(features, is_missing, chosen, chances)
    comment_blocks = features.layout.indices[is_comment].tolist()
    return MainContent(indices, posts, signed, comment_blocks, dropped, unsent, is_doubtful)


def choose(features: Features, chances: Floats) -> tuple[Flags, list[Post], Flags]:
    """Which blocks with text to keep, the posts among them, and which blocks are comments."""
    posts: list[Post] = []
    is_comment = np.zeros(len(chances), dtype=bool)
    if thread := threads.find_thread(features, chances):
        kept, posts = bylines.complete(features, thread, chances, _best_cut(features, chances))
    else:
        is_comment = comments.find_comments(features, chances)
        kept = _text_of_page(features, chances, is_comment)
    return kept, posts, is_comment


def _text_of_page(features: Features, chances: Floats, is_comment: Flags) -> Flags:
    """Of any page but a thread."""
    columns = features.columns
    if not columns["declared_thread"]:
        chances = chances * np.where(is_comment, 0.0 if columns["declared_article"] else 0.6, 1)
    is_plain = ~(_is_furniture(features) | is_comment)

    kept = siblings.together(features, _best_cut(features, chances) | _simple_content(features, is_plain), is_plain)
    kept &= ~_other_pages(features, chances)
    kept &= ~_trimmings(features, kept)
    kept |= siblings.the_pages_list(features, kept, is_plain) & ~is_comment
    kept |= _holes(features, chances, is_plain, kept) & ~is_comment
    kept |= _labels(features, chances, is_plain, kept) & ~is_comment
    return kept & ~copies.in_page(features, kept)


def _best_cut(features: Features, chances: Floats) -> Flags:
    """The likeliest blocks, as many as give the page its highest expected F1."""
    columns, size = features.columns, features.size
    order = np.argsort(-chances, kind="stable")
    expected_f1 = np.cumsum((size * chances)[order]) / (np.cumsum(size[order]) + size @ chances)
    # Pages of small print would otherwise pass on their length alone.
    floor = min(0.3, 0.6 * float(chances.max()))
    kept: Flags = chances >= max(float(chances[order[np.argmax(expected_f1)]]), floor)
    # A shell that scripts have yet to fill has only its menus, and the least bad of those is still no content.
    is_menu = columns["nav"] | columns["footer"] | ((columns["link_share"] > 0.9) & (columns["headline_distance"] < 0))
    kept &= ~is_menu | ((chances > 0.6) & (kept[~is_menu].any() | (size > 100)))
    return kept


def _is_furniture(features: Features) -> Flags:
    """The blocks that the page itself marks as something other than content."""
    columns = features.columns
    marks = [columns[name] for name in (*LANDMARKS, "figcaption")]
    marks += [columns[f"named_{name}"] for name in _FURNITURE]
    marks.append(columns["section_says_related"] & (columns["since_title"] < 5))
    regions = np.array([columns[f"in_{name}"] for name in _FURNITURE])
    is_furniture: Flags = np.array(marks).any(axis=0) | (regions.max(axis=0) > 1)
    return is_furniture


def _simple_content(features: Features, is_plain: Flags) -> Flags:
    """A small or bare page gives the model too little to compare, and has little to be rid of: its plain text stays."""
    columns = features.columns
    is_bare = features.size @ (is_plain * (1 - columns["link_share"])) > _BARE_PAGE * features.size.sum()
    if len(features.name_terms.kinds) > _SIMPLE_MARKUP or (len(is_plain) > _SIMPLE_PAGE and not is_bare):
        return np.zeros_like(is_plain)
    says = sum(columns[f"says_{name}"] for name in _FURNITURE_WORDS)
    is_said: Flags = (says == 0) | (columns["ending"] > 0) | (columns["heading"] > 0) | columns["code"]
    is_plain = is_plain & is_said & ~columns["header"]
    for landmark in ("article", "main"):
        if (is_plain & columns[landmark]).any():
            return np.asarray(is_plain & columns[landmark])
    is_text: Flags = is_plain & (columns["link_share"] < 0.45)
    return is_text if (is_text & (columns["heading"] == 0)).any() else is_plain


def _other_pages(features: Features, chances: Floats) -> Flags:
    """Beside a product or a dated story, teasers go: their prices and dates would pass for its own."""
    columns = features.columns
    is_product = columns["declared_product"] and not columns["declared_collection"]
    is_story = columns["lead_is_dated"] and chances[columns["lead_distance"] == 0][0] > 0.7
    # The entries of a list article are set as its lead is, or link to other sites.
    is_entry = columns["lead_path"] | (columns["path_titled_elsewhere"] >= 0.3)
    teasers: Flags = columns["in_teaser"] & (chances < 0.9) & (is_product | (is_story & ~is_entry))
    return teasers


def _trimmings(features: Features, kept: Flags) -> Flags:
    """In a page of prose, the lines that point to other pages or credit a photograph are no part of it."""
    columns, size = features.columns, features.size
    points_away = columns["says_related"] | columns["says_subscribe"] | columns["says_navigation"]
    trimmings: Flags = points_away & (columns["link_share"] > 0.3) & (columns["ending"] < 1)
    trimmings |= columns["says_credit"] & (columns["figcaption"] | columns["named_caption"])
    trimmings &= kept & (columns["heading"] == 0) & ~(columns["code"] | columns["table"] | columns["li"])
    return trimmings & bool(size @ trimmings < _MOST_TRIMMED * (size @ kept))


def _holes(features: Features, chances: Floats, is_plain: Flags, kept: Flags) -> Flags:
    """Amid kept text, no listing, table, definition, footnote or caption is lost, nor a plain line in doubt."""
    layout, columns, size = features.layout, features.columns, features.size
    is_unlinked = columns["link_share"] < 0.5
    is_data = columns["code"] | ((columns["table"] | columns["dl"]) & is_unlinked)
    is_wanted = is_data & (is_plain | (chances > 0.1))
    is_wanted |= layout.inside(features.box_keywords["reference"] & (features.reach < 2))
    is_credit = columns["says_credit"] & (columns["digits"] == 0) & (layout.total(is_data)[layout.ancestors[0]] == 0)
    is_caption = columns["figcaption"] | (columns["named_caption"] & (chances > 0.05))
    is_wanted |= is_caption & is_unlinked & ~is_credit & ~columns["in_teaser"] & (columns["repeats"] < 3)
    is_usual = group_total(layout.own_path, size * kept) > 0.5 * group_total(layout.own_path, size)
    is_wanted |= is_usual & is_unlinked & (columns["ending"] > 0) & (chances > 0.05)
    # The data of a book or a product, in lines of "name: value", look like a byline.
    is_wanted |= (columns["colons"] > 4) & (columns["headline_distance"] > 0) & (columns["headline_distance"] <= 3)
    before, after = latest(kept), soonest(kept)
    is_amid = kept[before] & kept[after]
    is_told = (is_unlinked & (columns["repeats"] == 1)) | (columns["declared_manual"] or columns["code"].any())
    is_wanted |= is_amid & is_plain & is_told & (chances > 0.15)
    # A figure may open or close the text.
    is_after, is_before = kept[before] & (layout.order - before <= 3), kept[after] & (after - layout.order <= 3)
    # A page that is nearly all content has nothing for its notes to stand apart from.
    is_near = is_amid | is_after | is_before | (size @ kept > _BARE_PAGE * size.sum())
    box_share = layout.total(size * (kept | is_wanted)) / (layout.total(size) + 1)
    holes: Flags = is_wanted & is_near & (box_share[layout.ancestors[:3]].max(axis=0) > 0.6)
    holes &= ~(columns["nav"] | columns["footer"])
    return holes


def _labels(features: Features, chances: Floats, is_plain: Flags, kept: Flags) -> Flags:
    """Kept text keeps the heading or the line that names it, or it would seem to stand under the one before."""
    layout, columns, size = features.layout, features.columns, features.size
    is_heading = columns["heading"] > 0
    is_unlinked = columns["outward_share"] < 0.5
    ends_with_colon = np.array([block.text.endswith((":", "：")) for block in features.blocks])
    is_line = (size < _MAX_LABEL) & (ends_with_colon | (columns["strong_share"] > 0.9))
    is_label = (is_heading | is_line) & is_unlinked & ~columns["headline"]
    # Over a plain list, even a word that often heads teasers is a label.
    is_over_list = beside(columns["li"] & is_unlinked)[1] > 0
    has_begun = kept[latest(kept)] | (is_heading & (chances > 0.1))
    is_over_text = np.where(is_heading, kept[soonest(~is_heading)], beside(kept & ~is_heading)[1] > 0)
    # A section may be named for its subject, such as "related". Its heading is then as good as its text.
    is_as_its_text = is_heading & ~is_plain[soonest(~is_heading)]
    labels: Flags = is_label & is_over_text & (is_plain | is_as_its_text | (is_over_list & ~is_heading)) & has_begun

    # In a list of stories each has a linked heading, and they stay or go together.
    has_kept_text = group_total(latest(is_heading), kept & ~is_heading) > 0
    labels |= is_heading & has_kept_text & (group_total(layout.own_path, kept & is_heading) > 0)
    # So do the names of a list's entries.
    name = features.box_names[layout.own_box]
    is_name = (size < _MAX_LABEL) & (columns["repeats"] == 1) & is_unlinked & is_plain & is_over_text & has_begun
    labels |= is_name & (chances > 0.1) & (group_total(name, is_name & kept) > 0.3 * group_total(name, size > 0))
    # The title has a field of its own. But it may be only the site's name, and a manual's has an anchor to cite.
    is_title = (columns["heading"] == 1) & is_unlinked & ~columns["nav"] & ~columns["aside"]
    is_title &= ~columns["headline"] | (columns["declared_manual"] or not columns["headline_is_title"])
    following = soonest(kept)
    labels |= is_title & kept[following] & (following - layout.order <= 3)
    # A name and its value that have a box to themselves stay together. Either alone would join the wrong partner.
    is_pair = (layout.count == 2) & (layout.total(kept) == 1) & (layout.total(size) < _MAX_SUMMARY)
    labels |= layout.inside(is_pair & (is_line & ends_with_colon).take(layout.start, mode="clip"))
    return labels
