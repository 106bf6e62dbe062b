"""The numbers that describe each block to the model. `wording` and `placement` have most of them."""

from __future__ import annotations

from dataclasses import dataclass
from string import digits

import numpy as np

from echolocate.extraction.formats.html.about.metadata import Metadata, letters
from echolocate.extraction.formats.html.model import placement, wording
from echolocate.extraction.formats.html.model.arrays import Columns, Layout, lay_out
from echolocate.extraction.formats.html.model.keywords import NAME_KEYWORDS, PAGE_KEYWORDS
from echolocate.extraction.formats.html.model.tokens import Flags, Floats, Integers, Terms, cut_into_terms
from echolocate.extraction.formats.html.page import Block, Box, ParsedPage

_SAMPLE = 150  # characters of a block that stand for all of it
_TAGS = tuple("article main nav aside footer header form figcaption blockquote dl li p div".split())
_TAG_NUMBERS = {tag: number for number, tag in enumerate(_TAGS)}
_OWN_TAGS = ("li", "p", "div")  # these count only as a block's own box, and the others anywhere around it
_AROUND = _TAGS[: -len(_OWN_TAGS)]
_NAMED, _IN = ([f"{prefix}_{name}" for name in NAME_KEYWORDS.names] for prefix in ("named", "in"))
_DECLARED = [f"declared_{name}" for name in PAGE_KEYWORDS.names]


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
    is_item: Flags
    """The boxes that are items of a list."""
    reach: Integers
    """For each box: 0 if it holds a few blocks, 1 if under half of the text, 2 if more, 3 if nearly all."""


def describe(page: ParsedPage, metadata: Metadata, headline: int | None) -> Features:
    """The page must have a block with text."""
    names = _box_names(page)
    layout, blocks = lay_out(page, names)
    strings: dict[str, int] = {}
    box_names = np.array([strings.setdefault(name, len(strings)) for name in names])
    inline_names = np.array([strings.setdefault(block.names, len(strings)) for block in blocks])
    text_terms, name_terms, types = cut_into_terms(
        [block.text[:_SAMPLE] for block in blocks], list(strings), [metadata.types]
    )
    columns = wording.text_columns(blocks, text_terms) | wording.run_columns(blocks, metadata.base)
    columns.update(zip(_DECLARED, PAGE_KEYWORDS.find(types)[0].tolist(), strict=True))
    # Many sites call every page an article for social networks, but only a true one in their linked data.
    columns["declared_story"] = "Article" in metadata.types or "Posting" in metadata.types
    columns["declared_date"] = metadata.published_at is not None
    shown = "" if headline is None else letters(page.blocks[headline].text[:_SAMPLE])
    columns["headline_is_title"] = any(shown in title or title[:12] in shown for title in map(letters, metadata.titles))

    size = columns["size"]
    share = layout.total(size) / size.sum()
    reach = (layout.count > 3) * (1 + (share > 0.5) + (share > 0.95))
    reach[0] = 3
    name_keywords = NAME_KEYWORDS.find(name_terms)
    box_keywords = name_keywords[box_names]
    near, further, wide, _ = layout.within(box_keywords, reach, levels=4)
    columns.update(zip(_NAMED, near | name_keywords[inline_names].T, strict=True))
    columns.update(zip(_IN, 2 * further + wide, strict=True))
    tags = np.array([_TAG_NUMBERS.get(box.tag, -1) for box in page.boxes])[:, None] == np.arange(len(_TAGS))
    columns.update(zip(_AROUND, layout.within(tags[:, : len(_AROUND)], reach * 0, levels=1)[0], strict=True))
    columns.update(zip(_OWN_TAGS, tags[layout.own_box, len(_AROUND) :].T, strict=True))
    placement.add_columns(layout, columns, headline)

    by_group = dict(zip(NAME_KEYWORDS.names, box_keywords.T, strict=True))
    is_item = tags[:, _TAG_NUMBERS["li"]]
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
        by_group,
        is_item,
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
