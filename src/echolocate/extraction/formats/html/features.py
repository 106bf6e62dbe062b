"""The numbers that describe each block to the model. Lengths and punctuation count alike in every script."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from string import digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echolocate.extraction.formats.html import tokens
from echolocate.extraction.formats.html.keywords import NAME_KEYWORDS, PAGE_KEYWORDS, TEXT_KEYWORDS
from echolocate.extraction.formats.html.layout import Layout, around, group_total, latest, lay_out, shifted, soonest
from echolocate.extraction.formats.html.metadata import Metadata, letters
from echolocate.extraction.formats.html.page import EMPHASIS, IMAGE, STRONG, Block, Box, Form, ParsedPage
from echolocate.extraction.formats.html.tokens import Flags, Floats, Integers, Terms, Vocabulary, cut_into_terms

Columns = dict[str, NDArray[Any]]
"""Each feature by name: flags or numbers, one for each block."""

_SAMPLE = 240  # characters of a block that stand for all of it
_TAGS = tuple("article main nav aside footer header form figure figcaption blockquote li td dl".split())
_TAG_NUMBERS = {tag: number for number, tag in enumerate((*_TAGS, "p", "div"))}
PROFILE_ADDRESS = re.compile(
    r"(?:^|/)(?:u|users?|members?|memberlist|people|profile|space|home/main)\b|\buid[=-]|user\?id="
)
_ELLIPSES = ("...", "…", "…]")
_STOPS = tuple(':：.!?。！？।؟"”」»)')


@dataclass(frozen=True, slots=True)
class Features:
    layout: Layout
    columns: Columns
    blocks: list[Block]
    boxes: list[Box]
    size: Floats
    """Each block's length, with a Chinese character counted as three letters."""
    text_terms: Terms
    name_terms: Terms
    """Of each distinct string of names on the page."""
    box_names: Integers
    inline_names: Integers
    """For each box, and for each block's inline elements, the index of its string of names."""
    box_keywords: dict[str, Flags]
    """For each group of names, the boxes that have one."""
    posts: Flags
    """The boxes that look like one of several posts."""
    reach: Integers
    """For each box: 0 if it holds a few blocks, 1 if under half of the text, 2 if more, 3 if nearly all."""


def describe(page: ParsedPage, metadata: Metadata, headline: int | None) -> Features:
    """The page must have a block with text."""
    names = _box_names(page)
    layout, blocks = lay_out(page, names)
    text_terms = cut_into_terms([block.text[:_SAMPLE] for block in blocks])
    columns = _text_columns(blocks, text_terms) | _run_columns(blocks, metadata.base)
    size = columns["size"].astype(float)
    linked = size * columns["link_share"]
    prose = (size - linked) * (size > 60) * np.where(columns["stops"] + columns["commas"] > 0, 1.0, 0.3)

    strings: dict[str, int] = {}
    box_names = np.array([strings.setdefault(name, len(strings)) for name in names])
    inline_names = np.array([strings.setdefault(block.names, len(strings)) for block in blocks])
    name_terms = cut_into_terms(list(strings))
    share = layout.total(size) / size.sum()
    reach = np.where(layout.end - layout.start <= 3, 0, 1 + (share > 0.5) + (share > 0.95))
    reach[0] = 3

    name_keywords = NAME_KEYWORDS.find(name_terms)
    near = layout.within(name_keywords[box_names] & (reach == 0)[:, None]) | name_keywords[inline_names].T
    further = layout.within(name_keywords[box_names] & (reach == 1)[:, None])
    wide = layout.within(name_keywords[box_names] & (reach == 2)[:, None])
    for i, name in enumerate(NAME_KEYWORDS.names):
        columns[f"named_{name}"] = near[i]
        columns[f"in_{name}"] = 2 * further[i] + wide[i]
    tags = np.array([_TAG_NUMBERS.get(box.tag, -1) for box in page.boxes])
    columns |= {f"is_{tag}": tags[layout.own_box] == _TAG_NUMBERS[tag] for tag in ("p", "div", "li")}
    columns |= dict(zip(_TAGS, layout.within(tags[:, None] == np.arange(len(_TAGS))), strict=True))

    columns |= _place_columns(layout, size, linked, prose)
    columns |= _neighbour_columns(columns, size, linked, prose)
    columns |= _topic_columns(text_terms, metadata, prose)
    columns |= _headline_columns(layout, headline, prose)
    columns |= _teaser_columns(layout, columns, size, prose)
    columns |= _lead_columns(layout, columns, size, prose)
    columns["stamp"] = (size < 120) & (columns["says_when"] + columns["named_author"] + columns["profile_link"] > 0)
    posts = _find_posts(layout, columns, size)
    columns |= _page_columns(layout, columns, posts, size, prose)
    box_keywords = dict(zip(NAME_KEYWORDS.names, name_keywords[box_names].T, strict=True))
    return Features(
        layout,
        columns,
        blocks,
        page.boxes,
        size,
        text_terms,
        name_terms,
        box_names,
        inline_names,
        box_keywords,
        posts,
        reach,
    )


def _box_names(page: ParsedPage) -> list[str]:
    """Each box's tag and names, less an id that was made from its heading.

    A manual's section on comments has the id `comments`, which says what it is about and not what it is. One such id
    alone proves nothing, since a real comment section may be headed "Comments".
    """
    names = [f"{box.tag} {box.names}" for box in page.boxes]
    slugs = []
    for box in page.boxes:
        if (name := box.attributes.get("id")) and (first := page.blocks[box.start]).box.heading:
            slug = letters(name).strip(digits)
            if slug and letters(first.text[:200]).strip(digits) == slug:
                slugs.append((box, name))
    is_generated = len(slugs) > 2
    for box, name in slugs:
        if is_generated or box.heading:
            names[box.index] = names[box.index].replace(f" {name}", "")
    return names


def _text_columns(blocks: list[Block], terms: Terms) -> Columns:
    texts = [block.text for block in blocks]
    repeats = Counter(texts)
    kinds = terms.kinds.T
    sampled = kinds.sum(axis=0) + 2 * kinds[tokens.UNSPACED]
    size = np.array(list(map(len, texts))) * sampled / kinds.sum(axis=0)
    keywords = TEXT_KEYWORDS.find(terms).T & (size < 300)
    openings = cut_into_terms([text[: 8 if text[1:2] > "\u2e80" else 18] for text in texts])
    return {
        "size": size,
        "size_share": 100 * size / size.sum(),
        "ending": np.array([-1 if text.endswith(_ELLIPSES) else text.endswith(_STOPS) for text in texts], dtype=float),
        "repeats": np.array([repeats[text] for text in texts]),
        "bracketed": np.array([text[0] in "([（【©*" for text in texts]),
        "heading": np.array([block.box.heading for block in blocks]),
        "code": np.array([block.form is Form.CODE for block in blocks], dtype=float),
        "table": np.array([block.form is Form.TABLE for block in blocks], dtype=float),
        "after_image": np.array([block.after_image for block in blocks]),
        "stops": kinds[tokens.STOP] / sampled,
        "commas": kinds[tokens.COMMA] / sampled,
        "colons": kinds[tokens.COLON] / sampled,
        "quotes": kinds[tokens.QUOTE] > 0,
        "price": kinds[tokens.CURRENCY] > 0,
        "digits": kinds[tokens.DIGIT] / sampled,
        "symbols": kinds[tokens.SYMBOL] / sampled,
        **{f"says_{name}": flags for name, flags in zip(TEXT_KEYWORDS.names, keywords, strict=True)},
        **{
            f"opens_{name}": flags
            for name, flags in zip(TEXT_KEYWORDS.names, TEXT_KEYWORDS.find(openings).T, strict=True)
        },
        "has_label": openings.kinds[:, tokens.COLON] > 0,
    }


def _run_columns(blocks: list[Block], base: str) -> Columns:
    """How much of each block is linked or stressed."""
    site = "".join(base.split("/")[2:3]).removeprefix("www.")
    rows = []
    for block in blocks:
        whole = linked = local = strong = slanted = 0
        first_link = ""
        starts_with_link = False
        for text, style, link in block.runs:
            if style != IMAGE and (length := len(text.strip())):
                if link:
                    linked += length
                    local += length * (link[0] == "#")
                    if not first_link:
                        first_link, starts_with_link = link, whole < 8
                if style & STRONG:
                    strong += length
                if style & EMPHASIS:
                    slanted += length
                whole += length
        is_profile = bool(first_link and whole < 120 and PROFILE_ADDRESS.search(first_link))
        leaves_site = first_link.startswith("http") and site not in first_link
        rows.append((whole or 1, linked, local, strong, slanted, starts_with_link, is_profile, leaves_site))
    lengths, links, local_links, strongs, slants, link_starts, profiles, exits = np.array(rows, dtype=float).T
    return {
        "link_share": links / lengths,
        "local_link_share": local_links / lengths,
        "strong_share": strongs / lengths,
        "slanted_share": slants / lengths,
        "starts_with_link": link_starts,
        "profile_link": profiles,
        "leaves_site": exits,
        "ends_in_link": np.array([bool(block.runs[-1][2]) for block in blocks]),
        "runs": np.array([len(block.runs) for block in blocks]),
    }


def _place_columns(layout: Layout, size: Floats, linked: Floats, prose: Floats) -> Columns:
    """Where the block is: in which boxes, among which like blocks, and how far from the page's densest prose."""
    count = len(size)
    order = np.arange(count)
    all_prose = prose.sum() + 1
    box_size, box_linked, box_prose = layout.total(size) + 1, layout.total(linked), layout.total(prose)
    box_count = layout.end - layout.start
    twins = group_total(layout.path, box_count > 0)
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
        found, _ = Vocabulary(np.sort(declared.hashes[declared.owners == i])).look_up(pairs)
        columns[f"like_{name}"] = np.bincount(owners[found], minlength=count) / totals
    buckets = (pairs >> 16).astype(np.intp)
    in_prose = (prose > 0)[owners]
    elsewhere = np.bincount(buckets[in_prose], minlength=0x10000)[buckets] > in_prose
    columns["like_prose"] = np.bincount(owners, elsewhere, count) / totals
    for name, flag in zip(PAGE_KEYWORDS.names, PAGE_KEYWORDS.find(declared)[2], strict=True):
        columns[f"declared_{name}"] = np.full(count, flag)
    return columns


def _headline_columns(layout: Layout, headline: int | None, prose: Floats) -> Columns:
    count = len(prose)
    place = 0 if headline is None else int(np.searchsorted(layout.indices, headline))
    distance = np.arange(count) - place
    running = np.cumsum(prose) - prose
    common = layout.common_box(place)
    is_headline = (distance == 0) & (headline is not None)
    return {
        "has_headline": np.full(count, headline is not None),
        "headline": is_headline,
        "headline_distance": distance,
        "headline_prose_between": (running - running[place]) / (prose.sum() + 1),
        "headline_common_prose": layout.total(prose)[common] / (prose.sum() + 1),
        "headline_steps_up": layout.depth[common].max() - layout.depth[common],
    }


def _teaser_columns(layout: Layout, own: Columns, size: Floats, prose: Floats) -> Columns:
    """A teaser is a linked title and perhaps a summary. It comes in lists, so like blocks each have such a title."""
    order = np.arange(len(size))
    paths = layout.path[layout.own_box]
    like_blocks = own["path_blocks"]
    is_title = (size * (own["link_share"] - own["local_link_share"]) > 20) & (own["starts_with_link"] > 0)
    since_title = np.where(is_title[latest(is_title)], order - latest(is_title), 20)
    titled = group_total(paths, since_title <= 2) / like_blocks
    in_teaser = (titled > 0.75) & (like_blocks > 2)
    # An article's paragraphs follow one another, but summaries and comments each stand alone.
    follows_its_like = paths == np.roll(paths, 1)
    return {
        "is_title": is_title,
        "since_title": np.minimum(since_title, 20),
        "in_teaser": in_teaser,
        "path_titled": titled,
        "path_titled_elsewhere": group_total(paths, (since_title <= 2) * own["leaves_site"][latest(is_title)])
        / like_blocks,
        "path_cut_off": group_total(paths, own["ending"] < 0) / like_blocks,
        "path_unbroken": group_total(paths, follows_its_like) / like_blocks,
        "page_teaser_prose": np.full(len(size), prose @ in_teaser / (prose.sum() + 1)),
    }


def _lead_columns(layout: Layout, own: Columns, size: Floats, prose: Floats) -> Columns:
    """Where the block is from the lead: the first prose under the headline.

    The densest prose marks a long article. Around a short one it is teasers or comments, so the lead is a better guide.
    """
    count = len(size)
    order = np.arange(count)
    is_aside = own["in_teaser"] | own["figcaption"] | own["named_caption"] | own["aside"] | own["nav"]
    may_lead = (prose > 60) & (own["ending"] > 0) & (own["heading"] == 0) & (own["headline_distance"] >= 0) & ~is_aside
    lead = int(may_lead.argmax())
    common = layout.common_box(lead)
    paths = layout.path[layout.own_box]

    def between(values: Floats | Integers | Flags) -> Floats:
        running = values.cumsum(dtype=float)
        difference: Floats = running - running[lead]
        return difference

    is_short = size < 60
    is_dated = (own["says_when"] & (size < 120) & (own["headline_distance"] > -3) & (order < lead)).any()
    is_dated &= own["headline_distance"][lead] < 15
    return {
        "has_lead": np.full(count, may_lead[lead]),
        "lead_from_headline": np.full(count, own["headline_distance"][lead]),
        "lead_is_dated": np.full(count, is_dated),
        "lead_like_description": np.full(count, own["like_description"][lead]),
        "lead_distance": order - lead,
        "lead_path": paths == paths[lead],
        "lead_steps_up": layout.depth[common].max() - layout.depth[common],
        "lead_steps_down": layout.depth[layout.own_box] - layout.depth[common],
        "lead_common_titles": layout.total(own["is_title"])[common],
        "lead_titles_between": between(own["is_title"]),
        "lead_dates_between": between(is_short * own["says_when"]),
        "lead_replies_between": between(is_short * own["says_reply"]),
        "lead_pointers_between": between(is_short * (own["says_related"] | own["says_share"] | own["says_rights"])),
    }


def _find_posts(layout: Layout, own: Columns, size: Floats) -> Flags:
    """Posts are like boxes that each have a date or an author. Under an article they are its comments."""
    stamped = own["stamp"] > 0
    unlinked = layout.total(size * (1 - own["link_share"]) * ~stamped)
    may_be_post = (layout.total(stamped) > 0) & (unlinked > 0.5)
    like_posts = group_total(layout.path, may_be_post)
    posts: Flags = (
        may_be_post & (like_posts > 1) & (like_posts > 0.6 * group_total(layout.path, layout.end > layout.start))
    )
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
