"""Threads and comments. A thread keeps every post with its author, however short; an article loses its comments."""

from __future__ import annotations

import numpy as np

from echolocate.extraction.formats.html.features import Description
from echolocate.extraction.formats.html.layout import group_total
from echolocate.extraction.formats.html.page import VOTES_LABEL
from echolocate.extraction.formats.html.tokens import Flags, Floats, Integers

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
    on_path = layout.path == layout.path[np.argmax(text)]
    # A few posts may say the same, but a row of buttons is in them all.
    is_said = (columns["in_post"] > 0) & ~is_stamp & (columns["link_share"] < 0.5)
    is_said &= columns["repeats"] < max(0.7 * len(np.unique(layout.parent[on_path])), 2)
    messages: Flags = on_path & (layout.total(is_said) > 0)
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
    """Add every message and its author, and take out the user cards, counters and buttons that each post has."""
    layout, columns = description.layout, description.columns
    inside = layout.spread(messages) > 0.5
    posts = _posts_around(description, messages)
    is_repeated = columns["repeats"] > 2
    is_furniture = is_repeated | (columns["named_signature"] + columns["named_share"] > 0)
    is_counter = (description.size < _MAX_NAME) & (columns["says_reply"] > columns["headline"])
    is_counter |= (description.size < 7) & (columns["digits"] > 0.45)
    kept = kept & ~(is_furniture | is_counter | _in_every_post(description, posts))

    is_in_all = is_repeated & (columns["repeats"] == messages.sum()) & (description.size < 25)
    is_in_all &= columns["code"] + columns["heading"] == 0
    is_alone = layout.spread(messages & (layout.end - layout.start == 1)) > 0.5
    is_signature = description.box_cues["signature"][layout.own_box] & ~is_alone
    is_signature &= np.isin(np.arange(1, len(kept) + 1), layout.end[messages])
    is_said = ~(is_in_all | is_signature | (is_furniture & (chances < 0.3))) | (is_alone & is_repeated)
    return np.where(inside, is_said, kept | _credentials(description, messages, posts))


def _posts_around(description: Description, messages: Flags) -> Integers:
    """For each message, the largest box that holds no other."""
    layout = description.layout
    messages_in = layout.total(np.bincount(layout.start[messages], minlength=len(description.size)))
    posts = []
    for post in np.flatnonzero(messages).tolist():
        while post and messages_in[layout.parent[post]] == 1:
            post = layout.parent[post]
        posts.append(post)
    return np.array(posts)


def _in_every_post(description: Description, posts: Integers) -> Flags:
    """Short lines that the template gives nearly every post once, such as a rank or a motto. Dates are spared."""
    layout, columns = description.layout, description.columns
    in_post = layout.spread(np.bincount(posts, minlength=len(layout.start))) > 0.5
    paths = layout.path[layout.own_box]
    lines = group_total(paths, in_post)
    is_regular = (lines >= max(0.8 * len(posts), 3)) & (lines <= len(posts))
    is_brief = group_total(paths, description.size * in_post) < _MAX_NAME * lines
    flags: Flags = in_post & is_regular & is_brief & (columns["says_when"] + columns["heading"] + columns["code"] == 0)
    return flags


def _credentials(description: Description, messages: Flags, posts: Integers) -> Flags:
    """Each post's author. An answer is also weighed by its score and its age, and is signed by its editor too."""
    layout, columns = description.layout, description.columns
    is_short = (description.size < _MAX_NAME) & (layout.spread(messages) < 0.5)
    is_linked_name = is_short & (columns["profile_link"] > 0)
    is_name = is_short & (columns["named_author"] > 0)
    is_score = np.array([block.text.startswith(VOTES_LABEL) for block in description.blocks])
    is_date = is_short & (columns["says_when"] > 0) & (columns["named_comment"] + columns["in_comment"] == 0)
    is_date &= (columns["named_meta"] > 0) & ~np.roll(is_linked_name, 1)  # the figures under a name are badges
    of_answer = is_score | is_date | (is_linked_name & np.roll(is_date, 1))
    credentials = np.zeros_like(is_short)
    for message, post in zip(np.flatnonzero(messages), posts, strict=True):
        start, end = max(layout.start[post], layout.start[message] - 25), layout.end[post]
        for names in (is_linked_name, is_name):
            if (found := np.flatnonzero(names[start:end])).size:
                credentials[start + found[0]] = True
                break
        if is_score[start:end].any():
            credentials[start:end] |= of_answer[start:end]
    return credentials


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
