"""The numbers that describe each block to the model. Lengths and punctuation count alike in every script."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from echolocate.extraction.formats.html import tokens
from echolocate.extraction.formats.html.keywords import NAME_CUES, PAGE_CUES, TEXT_CUES
from echolocate.extraction.formats.html.layout import Layout, around, group_total, latest, lay_out, shifted, soonest
from echolocate.extraction.formats.html.metadata import Metadata
from echolocate.extraction.formats.html.page import EMPHASIS, IMAGE, STRONG, Block, Form, Page
from echolocate.extraction.formats.html.tokens import Flags, Floats, Integers, Terms, cut_into_terms, look_up

Columns = dict[str, Floats | Integers | Flags]

_SAMPLE = 240  # characters of a block that stand for all of it
_TAGS = ("article", "main", "nav", "aside", "footer", "header", "form", "figure", "blockquote", "li", "td", "dl")
_TAG_NUMBERS = {tag: number for number, tag in enumerate((*_TAGS, "p", "div", "figcaption"))}
_PROFILE = re.compile(r"(?:^|/)(?:u|users?|members?|memberlist|people|profile|space|home/main)\b|uid=")
_STOPS = tuple(':：.!?。！？।؟"”」»)')


@dataclass(frozen=True, slots=True)
class Description:
    layout: Layout
    columns: Columns
    blocks: list[Block]
    size: Floats
    """Each block's length, with a Chinese character counted as three letters."""
    text_terms: Terms
    name_terms: Terms
    """Of each distinct string of names on the page."""
    box_names: Integers
    inline_names: Integers
    """For each box, and for each block's inline elements, the index of its string of names."""
    box_cues: dict[str, Flags]
    """For each group of names, the boxes that have one."""
    posts: Flags
    """The boxes that look like one of several posts."""
    reach: Integers
    """For each box: 0 if it holds a few blocks, 1 if under half of the text, 2 if more, 3 if nearly all."""


def describe(page: Page, metadata: Metadata, headline: int | None) -> Description:
    """The page must have a block with text."""
    layout, blocks = lay_out(page)
    text_terms = cut_into_terms([block.text[:_SAMPLE] for block in blocks])
    columns = _text_columns(blocks, text_terms)
    size = columns["size"].astype(float)
    linked = size * columns["link_share"]
    prose = (size - linked) * (size > 60) * np.where(columns["stops"] + columns["commas"] > 0, 1.0, 0.3)

    strings: dict[str, int] = {}
    box_names = np.array([strings.setdefault(f"{box.tag} {box.names}", len(strings)) for box in page.boxes])
    inline_names = np.array([strings.setdefault(block.names, len(strings)) for block in blocks])
    name_terms = cut_into_terms(list(strings))
    share = layout.total(size) / size.sum()
    reach = np.where(layout.end - layout.start <= 3, 0, 1 + (share > 0.5) + (share > 0.95))
    reach[0] = 3

    name_cues = NAME_CUES.find(name_terms)
    near = layout.within(name_cues[box_names] & (reach == 0)[:, None]) | name_cues[inline_names].T
    further = layout.within(name_cues[box_names] & (reach == 1)[:, None])
    wide = layout.within(name_cues[box_names] & (reach == 2)[:, None])
    for i, name in enumerate(NAME_CUES.names):
        columns[f"named_{name}"] = near[i]
        columns[f"in_{name}"] = 2 * further[i] + wide[i]
    tags = np.array([_TAG_NUMBERS.get(box.tag, -1) for box in page.boxes])
    columns |= {f"is_{tag}": tags[layout.own_box] == _TAG_NUMBERS[tag] for tag in ("p", "div", "li", "figcaption")}
    columns |= dict(zip(_TAGS, layout.within(tags[:, None] == np.arange(len(_TAGS))), strict=True))

    columns |= _place_columns(layout, size, linked, prose)
    columns |= _neighbour_columns(columns, size, linked, prose)
    columns |= _topic_columns(text_terms, metadata, prose)
    columns |= _headline_columns(layout, headline, text_terms, prose)
    posts = _find_posts(layout, columns, size)
    columns |= _page_columns(layout, columns, posts, size, prose)
    box_cues = dict(zip(NAME_CUES.names, name_cues[box_names].T, strict=True))
    return Description(
        layout, columns, blocks, size, text_terms, name_terms, box_names, inline_names, box_cues, posts, reach
    )


def _text_columns(blocks: list[Block], terms: Terms) -> Columns:
    repeats = Counter([block.text for block in blocks])
    rows = []
    for block in blocks:
        whole = linked = local = strong = slanted = 0
        first_link = ""
        for run, style, link in block.runs:
            if style != IMAGE and (length := len(run.strip())):
                whole += length
                if link:
                    linked += length
                    first_link = first_link or link
                    local += length * (link[0] == "#")
                if style:
                    strong += length * bool(style & STRONG)
                    slanted += length * bool(style & EMPHASIS)
        text = block.text
        ending = -1 if text.endswith(("...", "…", "…]")) else text.endswith(_STOPS)
        rows.append(
            (len(text), whole or 1, linked, local, strong, slanted, len(block.runs), ending, repeats[text])  # noqa: RUF005
            + (block.box.heading, block.form is Form.CODE, block.form is Form.TABLE, block.after_image)
            + (bool(block.runs[-1][2]), text[0] in "([（【©*")
            + (bool(first_link and len(text) < 120 and _PROFILE.search(first_link)),)
        )
    length, whole_, linked_, local_, strong_, slanted_, *plain = np.array(rows, dtype=float).T
    names = (
        "runs",
        "ending",
        "repeats",
        "heading",
        "code",
        "table",
        "after_image",
        "ends_in_link",
        "bracketed",
        "profile_link",
    )
    kinds = terms.kinds.T
    sampled = kinds.sum(axis=0) + 2 * kinds[tokens.UNSPACED]
    size = length * sampled / kinds.sum(axis=0)
    cues = TEXT_CUES.find(terms).T & (size < 300)
    openings = cut_into_terms([block.text[: 8 if block.text[1:2] > "\u2e80" else 18] for block in blocks])
    return {
        "size": size,
        "size_share": 100 * size / size.sum(),
        "link_share": linked_ / whole_,
        "local_link_share": local_ / whole_,
        "strong_share": strong_ / whole_,
        "slanted_share": slanted_ / whole_,
        "stops": kinds[tokens.STOP] / sampled,
        "commas": kinds[tokens.COMMA] / sampled,
        "colons": kinds[tokens.COLON] / sampled,
        "quotes": kinds[tokens.QUOTE] > 0,
        "price": kinds[tokens.CURRENCY] > 0,
        "digits": kinds[tokens.DIGIT] / sampled,
        "symbols": kinds[tokens.SYMBOL] / sampled,
        **dict(zip(names, plain, strict=True)),
        **{f"says_{name}": flags for name, flags in zip(TEXT_CUES.names, cues, strict=True)},
        **{f"opens_{name}": flags for name, flags in zip(TEXT_CUES.names, TEXT_CUES.find(openings).T, strict=True)},
        "has_label": openings.kinds[:, tokens.COLON] > 0,
    }


def _place_columns(layout: Layout, size: Floats, linked: Floats, prose: Floats) -> Columns:
    """Where the block is: in which boxes, among which like blocks, and how far from the page's densest prose."""
    count = len(size)
    order = np.arange(count)
    all_prose = prose.sum() + 1
    box_size, box_linked, box_prose = layout.total(size) + 1, layout.total(linked), layout.total(prose)
    box_count = layout.end - layout.start
    twins = np.bincount(layout.path)[layout.path]
    columns: Columns = {
        "position": order / count,
        "prose_before": (np.cumsum(prose) - prose) / all_prose,
        "prose_after": 1 - np.cumsum(prose) / all_prose,
        "page_prose": np.full(count, all_prose),
        "page_prose_share": np.full(count, all_prose / size.sum()),
    }
    for level, box in enumerate(layout.ancestors):
        columns |= {
            f"up{level}_prose_share": box_prose[box] / all_prose,
            f"up{level}_link_share": box_linked[box] / box_size[box],
            f"up{level}_block_size": box_size[box] / box_count[box],
            f"up{level}_blocks": box_count[box],
            f"up{level}_twins": twins[box],
        }
    parent = layout.ancestors[0]
    columns["from_first"] = order - layout.start[parent]
    columns["from_last"] = layout.end[parent] - 1 - order
    for name, groups in (("path", layout.path[layout.own_box]), ("kin", layout.path[parent]), ("sibling", parent)):
        group_size, group_prose, members = (
            group_total(groups, size),
            group_total(groups, prose),
            np.bincount(groups)[groups],
        )
        columns |= {
            f"{name}_prose": group_prose / (group_prose.max() + 1),
            f"{name}_link_share": group_total(groups, linked) / group_size,
            f"{name}_block_size": group_size / members,
            f"{name}_blocks": members,
        }
    on_best_path = columns["path_prose"] == columns["path_prose"].max()
    in_core = np.flatnonzero(on_best_path & (prose >= min(float(prose.max()), 1)))
    first, last = in_core[0], in_core[-1]
    common = layout.common_box(int(in_core[len(in_core) // 2]))
    depth = layout.depth[layout.own_box]
    return columns | {
        "before_core": np.maximum(first - order, 0),
        "after_core": np.maximum(order - last, 0),
        "core_common_prose": box_prose[common] / all_prose,
        "core_common_link_share": box_linked[common] / box_size[common],
        "core_steps_up": layout.depth[common].max() - layout.depth[common],
        "core_steps_down": depth - layout.depth[common],
    }


def _neighbour_columns(own: Columns, size: Floats, linked: Floats, prose: Floats) -> Columns:
    columns: Columns = {}
    for name in ("size", "link_share", "heading", "ending"):
        columns[f"previous_{name}"] = shifted(own[name].astype(float), -1)
        columns[f"next_{name}"] = shifted(own[name].astype(float), 1)
    for side, near_size, near_linked, near_prose in zip(
        ("before", "after"), around(size, 5), around(linked, 5), around(prose, 5), strict=True
    ):
        columns[f"link_share_{side}"] = near_linked / (near_size + 1)
        columns[f"near_prose_{side}"] = near_prose
    order = np.arange(len(size))
    columns["since_prose"] = order - latest(prose > 100)
    columns["until_prose"] = soonest(prose > 100) - order
    section = latest((own["heading"] > 0) | ((own["strong_share"] > 0.9) & (size < 60)))
    columns["since_heading"] = order - section
    for name in ("related", "reply", "subscribe"):
        columns[f"section_says_{name}"] = own[f"says_{name}"][section] * (size[section] < 50)
    return columns


def _topic_columns(terms: Terms, metadata: Metadata, prose: Floats) -> Columns:
    """How much of the block's wording is in the page's title, its summary and the rest of its prose."""
    count = len(prose)
    pairs, owners = terms.hashes[terms.words :], terms.owners[terms.words :]
    totals = np.bincount(owners, minlength=count) + 1
    declared = cut_into_terms([" ".join(metadata.titles), metadata.description, metadata.types])
    columns: Columns = {}
    for i, name in enumerate(("title", "description")):
        found, _ = look_up(np.sort(declared.hashes[declared.owners == i]), pairs)
        columns[f"like_{name}"] = np.bincount(owners[found], minlength=count) / totals
    buckets = (pairs >> 16).astype(np.intp)
    in_prose = (prose > 0)[owners]
    elsewhere = np.bincount(buckets[in_prose], minlength=0x10000)[buckets] > in_prose
    columns["like_prose"] = np.bincount(owners, elsewhere, count) / totals
    for name, flag in zip(PAGE_CUES.names, PAGE_CUES.find(declared)[2], strict=True):
        columns[f"declared_{name}"] = np.full(count, flag)
    return columns


def _headline_columns(layout: Layout, headline: int | None, terms: Terms, prose: Floats) -> Columns:
    count = len(prose)
    place = 0 if headline is None else int(np.searchsorted(layout.indices, headline))
    distance = np.arange(count) - place
    running = np.cumsum(prose) - prose
    common = layout.common_box(place)
    is_headline = (distance == 0) & (headline is not None)
    return {
        "has_headline": np.full(count, headline is not None),
        "headline": is_headline,
        # The Chinese training pages count the headline as content, and the English ones mostly do not.
        "chinese_headline": is_headline & (terms.kinds[place, tokens.UNSPACED] > 0),
        "headline_distance": distance,
        "headline_prose_between": (running - running[place]) / (prose.sum() + 1),
        "headline_common_prose": layout.total(prose)[common] / (prose.sum() + 1),
        "headline_steps_up": layout.depth[common].max() - layout.depth[common],
    }


def _find_posts(layout: Layout, own: Columns, size: Floats) -> Flags:
    """Posts are like boxes that each have a date or an author. Under an article they are its comments."""
    stamped = (size < 120) & (own["says_when"] + own["named_author"] + own["profile_link"] > 0)
    unlinked = layout.total(size * (1 - own["link_share"]) * ~stamped)
    may_be_post = (layout.total(stamped) > 0) & (unlinked > 0.5)
    like_posts = group_total(layout.path, may_be_post)
    posts: Flags = may_be_post & (like_posts > 1) & (like_posts > 0.6 * np.bincount(layout.path)[layout.path])
    return posts


def _page_columns(layout: Layout, own: Columns, posts: Flags, size: Floats, prose: Floats) -> Columns:
    """What kind of page it is: a thread, an article with comments, a product or a list of them."""
    in_post = layout.spread(posts) > 0.5
    first = int(np.argmax(in_post & (prose > 0)))
    prices = own["price"] * (size < 40)
    figures = {
        "posts_prose_share": prose[in_post].sum() / (prose.sum() + 1),
        "prose_before_posts": prose[:first].sum(),
        "page_prices": prices.sum(),
        "page_code": own["code"].sum(),
        "page_linked_headings": ((own["heading"] > 0) & (own["link_share"] > 0.8)).sum(),
        "page_core_prose": group_total(layout.path[layout.own_box], prose).max() / (prose.sum() + 1),
        **{
            f"page_{name}_share": size[own[f"named_{name}"] + own[f"in_{name}"] > 0].sum() / size.sum()
            for name in ("message", "body", "product", "card")
        },
    }
    count = layout.end - layout.start
    return {
        "in_post": in_post,
        "up1_prices": layout.total(prices)[layout.ancestors[1]] / count[layout.ancestors[1]],
        "up1_images": layout.total(own["after_image"])[layout.ancestors[1]] / count[layout.ancestors[1]],
        **{name: np.full(len(size), figure) for name, figure in figures.items()},
    }
