"""The trimmings that publishers set in and around an article's text, too like it for the model to be sure of."""

from __future__ import annotations

import re

import numpy as np

from echolocate.extraction.formats.html.features import Description
from echolocate.extraction.formats.html.tokens import Flags, Floats

_ADVERT_LABEL = re.compile(
    r"\W{0,3}(?:ad(?:vert(?:isement)?)?|sponsored|anzeige|werbung|publicit[ée]|publicidade?|pubblicità|reklama?|реклама"
    r"|[广廣広]告|(?:advertisement\W{1,3})?(?:story |article )?continues? (?:reading )?below[\w ]{0,20})\W{0,3}",
    re.IGNORECASE,
)
_LEAST_PROSE = 300
_MOST_TRIMMED = 0.3  # of the kept text; more than that is the content of a gallery or a list of links


def find_trimmings(description: Description, chances: Floats, kept: Flags) -> Flags:
    """Captions, breadcrumbs, pointers to other articles, and credits at the end."""
    layout, columns, size = description.layout, description.columns, description.size
    is_prose = kept & (size > 100) & (columns["link_share"] < 0.5)
    paragraphs = np.bincount(layout.path[layout.own_box], size * is_prose)
    if paragraphs.max() < max(_LEAST_PROSE, 0.5 * float(size[kept].sum())):
        return np.zeros_like(kept)

    def has(*names: str) -> Flags:
        flags: Flags = np.any([columns[name] > 0 for name in names], axis=0)
        return flags

    is_text = ~has("code", "table", "headline")
    is_link = columns["link_share"] > 0.85
    is_short = size < 160
    is_unfinished = columns["ending"] < 1
    trimmings = has("is_figcaption", "named_caption") & ~has("blockquote") & (size < 500) & (chances < 0.985)
    trimmings |= has("opens_credit") & is_short & (has("has_label") | (has("after_image") & is_unfinished))
    trimmings |= has("opens_related") & (size < 300) & (columns["link_share"] > 0.4) & ~has("li")
    trimmings |= has("says_subscribe", "says_share") & is_link & ~has("li", "heading", "blockquote")
    trimmings |= [_ADVERT_LABEL.fullmatch(block.text) is not None for block in description.blocks]
    trimmings |= is_link & (chances < 0.8) & ~has("li", "heading", "blockquote")

    trimmings |= (
        (columns["headline_distance"] < 0) & is_short & (has("says_navigation") | (columns["link_share"] > 0.3))
    )

    is_credit = has("opens_byline", "opens_related", "opens_share") & (
        has("has_label", "bracketed") | (is_unfinished & (size < 40))
    )
    is_credit |= has("says_rights", "opens_subscribe") & (is_unfinished | (chances < 0.95))
    is_credit |= has("says_subscribe") & (columns["link_share"] > 0)
    may_end = trimmings | is_credit | (is_link & ~has("li") & (chances < 0.95)) | has("heading")
    trimmings[np.flatnonzero(kept & ~(may_end & is_text)).max(initial=0) + 1 :] = True

    trimmings &= kept & is_text
    return trimmings if size[trimmings].sum() < _MOST_TRIMMED * size[kept].sum() else np.zeros_like(kept)


def find_strays(description: Description, chances: Floats, kept: Flags) -> Flags:
    """Doubtful text outside the box that holds the text which the model is sure of: teasers and small print."""
    layout, columns = description.layout, description.columns
    # A long table or listing would pass for the whole article, and the text around it for strays.
    sure = description.size * kept * (chances > 0.9) * (columns["table"] + columns["code"] == 0)
    paragraphs = np.bincount(layout.path[layout.own_box], sure * (description.size > 100))
    if paragraphs.max() < max(_LEAST_PROSE, 0.65 * float(sure.sum())):
        return np.zeros_like(kept)
    # On a shop's or a section's front page, the prose is a blurb far below the items that the page is for.
    is_declared = columns["declared_article"][0]
    first = np.argmax((sure > 0) & (description.size > 100))
    is_far_down = columns["has_headline"][0] and columns["headline_distance"][first] > 30
    if columns["declared_thread"][0] or is_far_down or (columns["page_prices"][0] > 2 and not is_declared):
        return np.zeros_like(kept)
    box_sure = layout.total(sure)
    holds_article = box_sure >= 0.85 * box_sure[0]
    is_outside = layout.spread(holds_article) < holds_article.sum() - 0.5
    may_be_reply = (columns["in_post"] > 0) & (columns["link_share"] < 0.2) & (not is_declared)
    strays: Flags = is_outside & (chances < 0.85) & ~may_be_reply & (columns["headline"] + columns["code"] == 0)
    return strays
