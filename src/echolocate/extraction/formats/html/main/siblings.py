"""Siblings of one shape, such as replies, price cards or the entries of a list, are kept or dropped together."""

from __future__ import annotations

import numpy as np

from echolocate.extraction.formats.html.model.arrays import group_total
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Flags, Floats

_LEAST = 3
_FEW = 6
_MAX_BLOCKS = 30  # of one sibling; larger boxes are the parts of a page, which are alike only in their markup
_LEAST_LOST = 100  # characters
_MUCH_LOST = 0.1  # of the kept text
_HOPELESS = 0.02  # the chance of a menu or a footer
_ENOUGH = 0.25  # of the siblings are kept, so all are


def together(features: Features, kept: Flags, is_plain: Flags) -> Flags:
    """`kept`, with each series that it has a fair part of, and without the few links that it has of a menu."""
    layout, columns = features.layout, features.columns
    blocks = layout.count
    series = np.unique(layout.parent * len(blocks) + layout.path, return_inverse=True)[1]
    members = group_total(series, blocks > 0)
    is_entry = ((blocks > 1) | features.is_item) & (blocks <= _MAX_BLOCKS)
    is_kept = layout.total(kept) > 0
    share = group_total(series, is_kept) / np.maximum(members, 1)
    is_partial = (share > 0) & (share < 1) & (members >= _LEAST) & (group_total(series, is_entry) >= 0.8 * members)
    if not is_partial.any():
        return kept
    is_link = columns["link_share"] > 0.9
    is_menu = group_total(series, layout.total(~is_link)) == 0
    strays = layout.inside(is_partial & is_menu & (share < 2 * _ENOUGH))
    is_partial &= share >= _ENOUGH * (1 + is_menu)
    is_like_kept = group_total(layout.own_path, kept) > 0
    missing = (layout.inside(is_partial & ~is_kept)) & is_like_kept & (columns["repeats"] < 2)
    # Of a few cards, the one that is kept may itself be cut short.
    missing |= (layout.inside(is_partial & (members <= _FEW))) & (columns["link_share"] < 0.5)
    completed: Flags = (kept & ~strays) | (missing & is_plain)
    return completed


def the_pages_list(features: Features, kept: Flags, is_plain: Flags) -> Flags:
    """A list or a table that outweighs the rest is what the page is for, unless the rest is a story or a product."""
    columns, size = features.columns, features.size
    if columns["lead_is_dated"] or columns["declared_story"]:
        return np.zeros_like(kept)
    is_product = columns["declared_product"] and not columns["declared_collection"]
    is_other = is_product or columns["list_is_announced"]
    listed: Flags = (columns["in_list"] & (not is_other)) | ((columns["table"] > 0) & is_plain)
    is_missed = size @ listed > size @ (kept & ~listed) and size @ (listed & kept) < 0.6 * (size @ listed)
    return listed & is_missed


def may_lack_much(features: Features, dropped: Flags, kept: Flags, chances: Floats) -> bool:
    """Whether much content is expected among the dropped blocks. One that is set like kept text has even odds.

    The model is too sure of what it drops, so the root of its chance stands for the true one.
    """
    size, kept_size = features.size, features.size @ kept
    is_like_kept = group_total(features.layout.own_path, size * kept) > 0.1 * kept_size
    odds = np.maximum(np.sqrt(chances) * (chances > _HOPELESS), 0.5 * is_like_kept)
    expected = size @ (odds * dropped * (features.columns["repeats"] == 1))
    return bool(expected > max(_LEAST_LOST, _MUCH_LOST * kept_size))
