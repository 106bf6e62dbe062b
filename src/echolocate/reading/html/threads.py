"""Threads and comments. A thread keeps every post with its author, however short; an article loses its comments."""

from __future__ import annotations

import numpy as np

from echolocate.reading.html.features import Description
from echolocate.reading.html.layout import group_total
from echolocate.reading.html.tokens import Flags, Floats

_ARTICLE = 400  # the least prose that makes the posts under it comments
_MAX_NAME = 80


def find_messages(description: Description, chances: Floats) -> Flags:
    """The boxes that hold what each post says, or none if the page is not a thread."""
    layout, columns = description.layout, description.columns
    is_declared = bool(columns["declared_thread"][0])
    # A sidebar may be marked up as a post is.
    is_aside = (columns["in_navigation"] + columns["aside"] > 0) & (chances < 0.2)
    is_central = layout.total(is_aside) < 0.5 * (layout.end - layout.start)
    messages = _innermost(description, description.box_cues["message"] & (description.reach < 3) & is_central)
    if is_declared and messages.sum() < 2:
        messages = _unnamed_messages(description)
        # A community's blog is declared like its forum, and the cards under an article look like posts.
        in_posts = layout.spread(messages) > 0.5
        if description.size @ (chances * ~in_posts) > 4 * _ARTICLE and not (chances[in_posts] > 0.4).any():
            return np.zeros_like(messages)
    if messages.sum() < 2:
        return np.zeros_like(messages)
    inside = layout.spread(messages) > 0.5
    liked = description.size * (chances > 0.5) * (description.size > 60)
    outside = liked[~inside].sum()
    if outside < _ARTICLE or (is_declared and (not columns["declared_article"][0] or outside < liked[inside].sum())):
        return messages
    return np.zeros_like(messages)


def _unnamed_messages(description: Description) -> Flags:
    """In forum software that we do not know, the like boxes in the posts that have the most text of their own."""
    layout, columns = description.layout, description.columns
    is_stamp = (description.size < 120) & (columns["says_when"] + columns["profile_link"] + columns["named_author"] > 0)
    is_own = (columns["in_post"] > 0) & ~is_stamp & (columns["repeats"] == 1) & (columns["link_share"] < 0.5)
    box_text = layout.total(description.size * is_own)
    is_pure = box_text > 0.8 * layout.total(description.size)
    text = group_total(layout.path, box_text * is_pure) * (group_total(layout.path, is_pure) > 1)
    if text.max() < 0.5 * description.size[is_own].sum() or not text.any():
        return np.zeros_like(is_pure)
    messages: Flags = (layout.path == layout.path[np.argmax(text)]) & (box_text > 0)
    return messages


def _innermost(description: Description, boxes: Flags) -> Flags:
    """Boxes are in document order, so one holds another only if it holds the next."""
    layout = description.layout
    found = np.flatnonzero(boxes & (layout.end > layout.start))
    innermost = np.zeros_like(boxes)
    innermost[found] = True
    innermost[found[:-1][layout.start[found[1:]] < layout.end[found[:-1]]]] = False
    return innermost


def complete_posts(description: Description, messages: Flags, chances: Floats, kept: Flags) -> Flags:
    """Add every message and its author, and take out the counters and buttons that each post repeats."""
    layout, columns = description.layout, description.columns
    inside = layout.spread(messages) > 0.5
    is_furniture = (columns["repeats"] > 2) | (columns["named_signature"] + columns["named_share"] > 0)
    is_counter = (description.size < _MAX_NAME) & (columns["says_reply"] > columns["headline"])
    is_counter |= (description.size < 7) & (columns["digits"] > 0.45)
    kept = (kept & (inside | ~(is_furniture | is_counter))) | (inside & ~(is_furniture & (chances < 0.3)))

    is_short = (description.size < _MAX_NAME) & ~inside
    is_linked_name = is_short & (columns["profile_link"] > 0)
    is_name = is_short & (columns["named_author"] > 0)
    first_blocks = np.zeros(len(kept))
    first_blocks[layout.start[messages]] = 1
    messages_in = layout.total(first_blocks)
    for message in np.flatnonzero(messages):
        post = message
        while post and messages_in[layout.parent[post]] == 1:
            post = layout.parent[post]
        start = max(layout.start[post], layout.start[message] - 25)
        for names in (is_linked_name, is_name):
            if (found := np.flatnonzero(names[start : layout.end[post]])).size:
                kept[start + found[0]] = True
                break
    return kept


def find_comments(description: Description, chances: Floats) -> Flags:
    """The blocks in a comment section that follows an article."""
    layout = description.layout
    in_small_section = layout.spread(description.box_cues["comment"] & (description.reach < 2)) > 0.5
    liked = description.size * (chances > 0.5) * ~in_small_section
    liked_before = np.concatenate([[0], np.cumsum(liked)])[layout.start]
    # A class such as `has-comments` may be on the article itself, which starts with nothing before it.
    sections = description.box_cues["comment"] & (liked_before > _ARTICLE)
    is_article = layout.total(description.columns["named_body"] + description.columns["in_body"] > 0) > 0
    comments: Flags = (layout.spread(sections & ~is_article) > 0.5) & (description.columns["code"] == 0)
    return comments
