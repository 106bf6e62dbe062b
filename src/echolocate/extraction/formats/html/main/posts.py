"""What a post looks like, whether it is one of a thread or a comment under an article.

A *message* is the box with what one person says. A *post* is the message with the author, date and buttons around it.
"""

from __future__ import annotations

from collections import Counter

import numpy as np

from echolocate.extraction.formats.html.model.arrays import NO_DIGITS, group_total
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Flags, Integers

_MAX_STEPS = 12  # from a message up to its post


def stamps(features: Features) -> Flags:
    """The short blocks with a date or an author."""
    columns = features.columns
    has_sign: Flags = columns["says_when"] | columns["named_author"] | (columns["profile_link"] > 0)
    return has_sign & (features.size < 120)


def named_alike(features: Features, boxes: Flags) -> Flags:
    """The boxes that have the tag and the first two names of several of these, wherever they are."""
    examples = dict(zip(features.box_names.tolist(), features.boxes, strict=True))
    keys = {number: (box.tag, *box.names.translate(NO_DIGITS).split()[:2]) for number, box in examples.items()}
    counts = Counter(keys[number] for number in features.box_names[boxes].tolist())
    return np.isin(features.box_names, [number for number, key in keys.items() if len(key) > 1 and counts[key] > 1])


def like_posts(features: Features) -> Flags:
    """Like boxes that each have a stamp and some text."""
    layout, stamped = features.layout, stamps(features)
    unlinked = layout.total(features.size * (1 - features.columns["link_share"]) * ~stamped)
    may_be_post = (layout.total(stamped) > 0) & (unlinked > 0.5)
    others = group_total(layout.path, may_be_post)
    posts: Flags = may_be_post & (others > 1) & (others > 0.6 * group_total(layout.path, layout.count > 0))
    return posts


def unnamed_messages(features: Features, in_post: Flags) -> Flags:
    """In forum software that we do not know, the like boxes in the posts that have the most text of their own."""
    layout, columns = features.layout, features.columns
    is_said = in_post & ~stamps(features) & (columns["link_share"] < 0.5)
    is_own = is_said & (columns["repeats"] == 1)
    box_text = layout.total(features.size * is_own)
    is_pure = box_text > 0.8 * layout.total(features.size)
    text = group_total(layout.path, box_text * is_pure) * (group_total(layout.path, is_pure) > 1)
    if text.max() < 0.5 * features.size[is_own].sum() or not text.any():
        return np.zeros_like(is_pure)
    on_path = layout.path == layout.path[np.argmax(text)]
    # A few posts may say the same, but a row of buttons is in them all.
    is_said &= columns["repeats"] < max(0.7 * len(np.unique(layout.parent[on_path])), 2)
    messages: Flags = on_path & (layout.total(is_said) > 0)
    parents = np.unique(layout.parent[messages])
    if 1 < len(parents) < messages.sum():  # they are the paragraphs of messages
        messages = np.isin(np.arange(len(messages)), parents)
    return messages


def quoted_posts(features: Features, messages: Flags) -> Flags:
    """A quoted post is marked up as the others are, but lies deeper, in a box that stands just above a message."""
    layout = features.layout
    is_usual = messages & (layout.path == np.bincount(layout.path[messages], minlength=1).argmax())
    is_like = (messages | named_alike(features, is_usual)) & ~is_usual
    below = np.zeros_like(layout.start)  # for each box, where its own message starts
    below[layout.parent[is_usual]] = layout.start[is_usual]
    is_above = (layout.start > layout.start[layout.parent]) & (layout.end <= below[layout.parent])
    has_one = np.bincount(layout.parent, is_usual, len(messages))[layout.parent] == 1
    quoted: Flags = is_above & has_one & ~is_like & (layout.total(layout.inside(is_like)) > 0)
    return quoted


def post_boxes(features: Features, is_message: Flags, is_remark: Flags) -> Integers:
    """For each message, the largest box that starts with it and holds no other, but for the comments on it."""
    layout = features.layout
    messages = np.flatnonzero(is_message)
    starts = layout.start[messages]
    first, past = starts.searchsorted(layout.start), starts.searchsorted(layout.end)
    answers_before = np.concatenate([[0], np.cumsum(~is_remark[messages])])
    is_under_headline = features.columns["headline_distance"].take(layout.start, mode="clip") > 0
    is_signed = layout.total(stamps(features) & ~layout.inside(is_message)) > 0
    boxes = []
    for number, box in enumerate(messages.tolist()):
        has_peer_next = number + 1 < len(messages) and layout.path[messages[number + 1]] == layout.path[box]
        for _ in range(_MAX_STEPS):
            parent = layout.parent[box]
            if first[parent] != number or (len(messages) == 1 and is_signed[box]):
                break
            holds_more = past[parent] > number + 1
            holds_answer = answers_before[past[parent]] > answers_before[number + 1]
            if holds_more and (holds_answer or has_peer_next or not is_under_headline[parent]):
                break
            box = parent
        boxes.append(box)
    return np.array(boxes)
