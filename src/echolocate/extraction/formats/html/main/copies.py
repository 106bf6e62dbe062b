"""Text that a page shows twice. Text that it says again in another place, and means again, is no copy."""

from __future__ import annotations

import numpy as np

from echolocate.extraction.formats.html.model.arrays import group_total
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Flags

_MAX_COPIES = 12  # text said more often is a refrain or a record
_MAX_LABEL = 80  # the size of a line that may name what follows it
_LEAST_SECTION = 600
_LEAST_TWINNED = 0.08  # of the kept text


def in_thread(features: Features, kept: Flags) -> Flags:
    """A post that a reply quotes. "Ann said:" with nothing under it would give her the words of the reply."""
    columns, size = features.columns, features.size
    is_quoted = columns["blockquote"] | columns["named_quotation"] | (columns["in_quotation"] > 0)
    is_attribution = np.array([block.text.endswith((":", "：")) for block in features.blocks])
    opens_quotation = np.roll((is_attribution | (columns["strong_share"] > 0)) & kept & (size < _MAX_LABEL), 1)
    copies: Flags = _said_before(features, kept) & is_quoted & (size > 40) & ~opens_quotation
    return copies


def in_page(features: Features, kept: Flags) -> Flags:
    """A slide or teaser shown again, or a second layout for small screens."""
    columns, size = features.columns, features.size
    again = _said_before(features, kept)
    if not again.any():
        return again
    is_heading = columns["heading"] > 0
    copies = _said_in_the_same_place(features, kept)
    if not (columns["declared_manual"] or columns["code"].any()):  # whose entries may have whole sections in common
        run = np.cumsum(kept & ~again, dtype=np.intp)
        is_long = group_total(run, size * again) > _LEAST_SECTION
        copies |= again & is_long & (group_total(run, again & is_heading) > 1)
        copies |= again & is_heading & (columns["outward_share"] > 0.8)
    if size[copies].sum() < _LEAST_TWINNED * size[kept].sum() or copies.sum() < 2:
        return np.zeros_like(kept)
    copies &= (size > 25) | is_heading
    return copies


def _may_be_copy(features: Features, kept: Flags) -> Flags:
    columns = features.columns
    is_repeated: Flags = (columns["repeats"] > 1) & (columns["repeats"] <= _MAX_COPIES) & (columns["code"] == 0)
    return kept & is_repeated


def _said_before(features: Features, kept: Flags) -> Flags:
    again = np.zeros_like(kept)
    seen: set[str] = set()
    for i in np.flatnonzero(_may_be_copy(features, kept)).tolist():
        text = features.blocks[i].text
        again[i] = text in seen
        seen.add(text)
    return again


def _said_in_the_same_place(features: Features, kept: Flags) -> Flags:
    """Said before under the same headings, with no new label since."""
    columns = features.columns
    may_be_copy = _may_be_copy(features, kept)
    is_heading = columns["heading"] > 0
    labels_before = np.cumsum(kept & ~is_heading & (columns["repeats"] == 1) & (features.size < _MAX_LABEL))
    again = np.zeros_like(kept)
    headings: dict[int, str] = {}
    seen: set[tuple[object, ...]] = set()
    for i in np.flatnonzero(may_be_copy | is_heading).tolist():
        block = features.blocks[i]
        if level := block.box.heading:
            headings = {above: text for above, text in headings.items() if above < level} | {level: block.text}
        if may_be_copy[i]:
            place = (*headings.values(), labels_before[i], block.text)
            again[i] = place in seen
            seen.add(place)
    return again
