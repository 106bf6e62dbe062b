"""The features of where a block stands: in which boxes, beside what, and how far from the headline and the lead."""

from __future__ import annotations

import numpy as np

from echolocate.extraction.formats.html.model.arrays import Columns, Layout, around, beside, group_total, latest
from echolocate.extraction.formats.html.model.tokens import Floats


def add_columns(layout: Layout, columns: Columns, headline: int | None) -> None:
    """Each group is made from the columns before it."""
    size = columns["size"]
    linked = size * columns["link_share"]
    prose = (size - linked) * (size > 60) * np.where(columns["punctuation"], 1.0, 0.3)
    place = 0 if headline is None else int(layout.indices.searchsorted(headline))
    columns["has_headline"] = headline is not None
    columns["headline_distance"] = layout.order - place
    columns["headline"] = layout.order == (-1 if headline is None else place)
    columns |= _surroundings(layout, columns, linked, prose)
    columns |= _teasers(layout, columns, prose)
    columns |= _largest_list(layout, columns)
    columns |= _lead(layout, columns, prose)


def _surroundings(layout: Layout, own: Columns, linked: Floats, prose: Floats) -> Columns:
    """Its boxes, the blocks that are set as it is, its neighbours and its section."""
    size, paths, near, far = own["size"], layout.own_path, layout.ancestors[0], layout.ancestors[-1]
    all_prose = float(prose.sum()) + 1
    box_link_share = layout.total(linked) / (layout.total(size) + 1)
    path_prose, kin = group_total(paths, prose), layout.path[near]
    section = latest((own["heading"] > 0) | ((own["strong_share"] > 0.9) & (size < 60)))
    is_short = size[section] < 50
    (size_before, size_after), (linked_before, linked_after) = around(size, 5), around(linked, 5)
    previous_ending, next_ending = beside(own["ending"])
    return {
        "page_prose": all_prose,
        "page_prose_share": all_prose / size.sum(),
        "prose_before": (prose.cumsum() - prose) / all_prose,
        "near_prose_share": layout.total(prose)[near] / all_prose,
        "near_link_share": box_link_share[near],
        "far_link_share": box_link_share[far],
        "path_prose": path_prose / (path_prose.max() + 1),
        "path_link_share": group_total(paths, linked) / group_total(paths, size),
        "path_blocks": np.bincount(paths)[paths],
        "kin_link_share": group_total(kin, linked) / group_total(kin, size),
        "kin_blocks": np.bincount(kin)[kin],
        "previous_link_share": beside(own["link_share"])[0],
        "previous_ending": previous_ending,
        "next_ending": next_ending,
        "link_share_before": linked_before / (size_before + 1),
        "link_share_after": linked_after / (size_after + 1),
        "section_says_related": own["says_related"][section] & is_short,
        "section_says_reply": own["says_reply"][section] & is_short,
    }


def _teasers(layout: Layout, own: Columns, prose: Floats) -> Columns:
    """A teaser is a linked title and perhaps a summary. It comes in lists, so like blocks each have such a title."""
    paths, like_blocks = layout.own_path, own["path_blocks"]
    is_title = (own["size"] * own["outward_share"] > 20) & (own["starts_with_link"] > 0)
    title = latest(is_title)
    since_title = np.where(is_title[title], np.minimum(layout.order - title, 20), 20)
    titled = group_total(paths, since_title <= 2) / like_blocks
    in_teaser = (titled > 0.75) & (like_blocks > 2)
    return {
        "is_title": is_title,
        "since_title": since_title,
        "in_teaser": in_teaser,
        "path_titled": titled,
        "path_titled_elsewhere": group_total(paths, (since_title <= 2) * own["leaves_site"][title]) / like_blocks,
        # An article's paragraphs follow one another, but summaries and comments each stand alone.
        "path_unbroken": group_total(paths, paths == paths[layout.order - 1]) / like_blocks,
        "page_teaser_prose": prose @ in_teaser / own["page_prose"],
    }


def _largest_list(layout: Layout, own: Columns) -> Columns:
    """Of like boxes that each have a link. On an index, it is what the page is for."""
    is_free = ~(own["nav"] | own["footer"] | own["aside"]) & (own["headline_distance"] >= 0)
    free_size = own["size"] * is_free
    members = group_total(layout.path, layout.total(own["outward_share"] * is_free > 0) > 0)
    is_entry = (members > 3) & (members > 0.7 * group_total(layout.path, layout.count > 0))
    sizes = group_total(layout.path, layout.total(free_size)) * is_entry
    largest = sizes.argmax()
    inside = layout.inside(is_entry & (layout.path == layout.path[largest]))
    first = int(inside.argmax())
    return {
        "in_list": inside,
        "list_share": sizes[largest] / (free_size.sum() + 1),
        "list_to_text_before": sizes[largest] / (free_size[:first].sum() + 50),
        "list_is_announced": own["section_says_related"][max(first - 1, 0)],
    }


def _lead(layout: Layout, own: Columns, prose: Floats) -> Columns:
    """Where the block is from the lead: the first prose under the headline.

    Around a short article the densest prose is teasers or comments, so the lead is a better guide than that.
    """
    size, distance = own["size"], own["headline_distance"]
    is_aside = own["in_teaser"] | own["figcaption"] | own["named_caption"] | own["aside"] | own["nav"]
    lead = int(((prose > 60) & (own["ending"] > 0) & (own["heading"] == 0) & (distance >= 0) & ~is_aside).argmax())
    is_short = size < 60
    pointers = own["says_related"] | own["says_share"] | own["says_rights"]
    running = np.array([own["is_title"], is_short & own["says_when"], is_short & pointers]).cumsum(axis=1)
    titles_between, dates_between, pointers_between = running - running[:, lead, None]
    shared_boxes = layout.spread((layout.start <= lead) & (lead < layout.end))
    is_dated = distance[lead] < 15 and (own["says_when"] & (size < 120) & (distance > -3))[:lead].any()
    return {
        "lead_is_dated": is_dated,
        "lead_distance": layout.order - lead,
        "lead_path": layout.own_path == layout.own_path[lead],
        "lead_steps_up": shared_boxes[lead] - shared_boxes,
        "lead_titles_between": titles_between,
        "lead_dates_between": dates_between,
        "lead_pointers_between": pointers_between,
    }
