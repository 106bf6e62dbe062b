"""Finding the messages of a thread, or of a question with its answers."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from echolocate.extraction.formats.html.main.posts import (
    like_posts,
    named_alike,
    post_boxes,
    quoted_posts,
    stamps,
    unnamed_messages,
)
from echolocate.extraction.formats.html.model.arrays import group_total
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Flags, Floats, Integers
from echolocate.extraction.formats.html.page import Box

_ARTICLE = 400  # the least prose that makes the posts under it comments
_STRAY = 0.1  # of the messages' text; no more than that beside them is no article
_LEAST_POSTS = 3
_MESSAGE_NAMES = ("postmsg", "postText", "Message userContent")  # these mean a message only in a forum


class Thread(NamedTuple):
    messages: Flags
    """Among the boxes."""
    remarks: Flags
    """The messages that are marked up as comments, such as those on an answer."""
    boxes: Integers
    """For each message, the box of its post."""


def find_thread(features: Features, chances: Floats) -> Thread | None:
    """The page's posts, if they are what it is for, and not the comments under an article."""
    found = filter(None, (_marked_thread(features, chances), _undeclared_thread(features, chances)))
    return max(found, key=lambda thread: len(thread.boxes), default=None)


def _marked_thread(features: Features, chances: Floats) -> Thread | None:
    layout, columns, named = features.layout, features.columns, features.box_keywords
    liked = features.size * (chances > 0.5) * (features.size > 60)
    # A link aggregator's page is comments and nothing else.
    is_all_comments = named["remark"].sum() > 2 and not liked[layout.spread(named["comment"]) < 0.5].any()
    says_thread = columns["declared_thread"] and not columns["declared_manual"]  # or that is its subject
    is_declared = bool(says_thread or named["forum"].any() or is_all_comments)
    if not is_declared and named["message"].sum() < 2:
        return None
    messages, remarks = _find_messages(features, chances, is_declared=is_declared)
    if not messages.any():
        return None
    messages = _with_their_like(features, messages)
    messages &= layout.total(layout.inside(quoted_posts(features, messages & ~remarks))) == 0

    # Forums call their threads articles too, but then the markup of the posts says what they are.
    are_marked = sum(_is_text_of_post(features.boxes[index]) for index in np.flatnonzero(messages)) > 1
    boxes = post_boxes(features, messages, remarks)
    signed = (layout.total(stamps(features))[boxes] > 0).sum()
    if is_declared and (are_marked or not columns["declared_article"]):
        is_thread = len(boxes) > 1 or signed
    else:
        # The sections of an article may be named as messages are, but nobody signs them. A short item has comments too.
        inside = layout.inside(messages)
        are_comments = (columns["in_comment"] + columns["named_comment"])[inside].all()
        most_outside = max(_ARTICLE, liked[inside].sum() * (1 if is_declared else _STRAY))
        if are_comments and not is_declared:
            most_outside = 1
        is_thread = signed > max(1, len(boxes) / 2) and liked[~inside].sum() < most_outside
    return Thread(messages, remarks, boxes) if is_thread else None


def _undeclared_thread(features: Features, chances: Floats) -> Thread | None:
    """Signed and dated posts of one shape are a thread if the model wants some of them, so that it gets them all."""
    layout, columns = features.layout, features.columns
    is_signed = stamps(features) & columns["says_when"] & (columns["named_author"] + columns["profile_link"] > 0)
    if is_signed.sum() < _LEAST_POSTS or columns["declared_product"]:
        return None
    is_teaser = layout.total(columns["is_title"] | (columns["heading"] > 0) | columns["named_comment"]) > 0
    posts = like_posts(features) & (layout.total(is_signed) > 0) & ~is_teaser
    messages = unnamed_messages(features, layout.inside(posts) & (columns["in_comment"] == 0))
    if messages.sum() < _LEAST_POSTS or (layout.total(chances > 0.4)[messages] > 0).mean() < 0.15:
        return None
    is_later = layout.order >= layout.end[posts].max()
    if features.size @ (is_later & (chances > 0.5)) > _ARTICLE:  # they are testimonials amid a page
        return None
    remarks = np.zeros_like(messages)
    return Thread(messages, remarks, post_boxes(features, messages, remarks))


def _find_messages(features: Features, chances: Floats, *, is_declared: bool) -> tuple[Flags, Flags]:
    """The boxes of the messages, and those of the remarks among them. On a declared thread, weaker signs will do."""
    layout, columns, named = features.layout, features.columns, features.box_keywords
    # A sidebar or a signature may be marked up as a post is.
    is_aside = (columns["in_navigation"] + columns["aside"] > 0) & ((chances < 0.2) | columns["named_signature"])
    is_central = (layout.total(is_aside) < 0.5 * layout.count) & (features.reach < 3)
    # Only six letters of a name count, so the figure on a member's card is named as a message is.
    is_counter = np.array(["postcount" in box.names.lower() for box in features.boxes])
    is_named = np.array([is_declared and box.names.strip() in _MESSAGE_NAMES for box in features.boxes])
    messages = layout.innermost((is_named | named["message"]) & ~is_counter & is_central)
    none = np.zeros_like(messages)
    if not is_declared:
        return messages, none

    is_text = np.array([_is_text_of_post(box) for box in features.boxes])
    is_slotted = np.array([box.attributes.get("slot") == "comment" for box in features.boxes])
    is_free = layout.total(layout.spread(messages)) == 0
    others = layout.innermost((named["remark"] | is_text) & is_central & is_free)
    if (messages | others).sum() > 1:
        return messages | others, others & (named["remark"] | is_slotted | messages.any())

    unnamed = unnamed_messages(features, layout.inside(like_posts(features)))
    # A community's blog is declared like its forum, and the cards under an article look like posts.
    in_posts = layout.inside(unnamed)
    if features.size @ (chances * ~in_posts) > 4 * _ARTICLE and not (chances[in_posts] > 0.4).any():
        unnamed = none
    return (unnamed if unnamed.any() else messages | others), none


def _with_their_like(features: Features, messages: Flags) -> Flags:
    """A message that was missed would read as the end of the one before. It is marked up as the others are."""
    layout = features.layout
    is_free = (layout.total(layout.spread(messages)) == 0)[layout.parent]
    missed = group_total(layout.path, messages) > 1
    # A reply to a reply lies deeper, so only its names are the same.
    is_signed = layout.total(features.columns["profile_link"])[layout.parent] > 0
    missed |= named_alike(features, messages) & is_signed
    return messages | layout.innermost(missed & is_free)


def _is_text_of_post(box: Box) -> bool:
    return box.attributes.get("itemprop") == "text" or box.attributes.get("slot") in ("comment", "text-body")
