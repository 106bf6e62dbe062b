"""Readers' comments under an article. They are left out and counted."""

from __future__ import annotations

import re

import numpy as np

from echolocate.extraction.formats.html.main.posts import like_posts, stamps
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Flags, Floats

_ARTICLE = 400  # the least prose before a section that only its name marks as comments
_MAX_TRIED = 50
_ONE_COMMENT = re.compile(r"(?:^|\s)(?:comment|(?:comment|cmt|reply)[-_]?(?:item|entry|\d+))(?:\s|$)", re.IGNORECASE)
_HEADING = re.compile(
    r"\W?(?:\d+ ?[条條则則]?|all |reader'?s?'? |网友|網友|读者|全部|最新|热门|精选)?"
    r"(?:comments?|responses|replies|thoughts on .*|评论|評論|留言|跟帖)(?: to .*)?[\W\d条]*",
    re.IGNORECASE,
)
_FOLDED = re.compile(
    r"(?<!\d)(\d{1,5}) more (?:comments?|repl(?:y|ies))|(?:展开|查看)(?:其他|更多|剩余) ?(\d{1,5}) ?条(?:回复|评论)"
)


def find_comments(features: Features, chances: Floats) -> Flags:
    """The blocks in a comment section that follows an article."""
    layout, columns, size = features.layout, features.columns, features.size
    is_named = features.box_keywords["comment"]
    lines = np.flatnonzero(columns["says_reply"] & (size < 60) & (columns["lead_distance"] > 0))[:_MAX_TRIED]
    headings = [index for index in lines.tolist() if _HEADING.fullmatch(features.blocks[index].text)]
    if not (headings or is_named.any()):
        return np.zeros(len(size), dtype=bool)
    in_post = layout.inside(like_posts(features))
    liked = size * (chances > 0.5) * ~layout.inside(is_named & (features.reach < 2))
    liked_before = np.concatenate([[0], liked.cumsum()])[layout.start]
    # A class such as `has-comments` may be on the article itself, which starts with nothing before it.
    follows_article = (liked_before > _ARTICLE) & (layout.total(columns["named_body"] + columns["in_body"]) == 0)
    is_under_lead = (columns["lead_distance"].take(layout.start, mode="clip") > 0) & (liked_before > 0)
    has_posts = layout.total(size * in_post) > 0.5 * layout.total(size)
    comments = layout.inside(is_named & (follows_article | (has_posts & is_under_lead)))

    # Where class names mean nothing, they are the posts that follow a line such as "12 comments".
    for index in headings:
        later = in_post & (layout.order > index)
        # An article that is itself laid out like a post goes on after a link to its comments.
        if later[: index + 8].any() and not in_post[index] and not (later & columns["lead_path"]).any():
            comments |= later
    return comments


def count_comments(features: Features, comments: Flags, kept: Flags) -> int:
    """Each has a box for its text, a box of its own, or at least a date. A form for writing one has none of these."""
    if features.size @ (comments & ~kept) <= features.size @ (comments & kept):
        return 0
    layout, columns, named = features.layout, features.columns, features.box_keywords
    is_said = comments & ~stamps(features) & ~columns["form"] & (columns["link_share"] < 0.5)
    is_inside = (layout.total(~comments) == 0) & (layout.total(is_said) > 0)
    if texts := layout.innermost(is_inside & (named["remark"] | named["message"])).sum():
        return int(texts)
    is_signed = is_inside & (layout.total(stamps(features)) > 0)
    items = [index for index in np.flatnonzero(is_signed) if _ONE_COMMENT.search(features.boxes[index].names)]
    if items:
        return len(set(layout.start[items]))  # a comment's box may be wrapped in another
    posts = is_inside & like_posts(features)
    return int(np.bincount(layout.path[posts]).max(initial=0))


def count_unsent(features: Features, declared: int, shown: int) -> int:
    """How many comments the page speaks of but leaves to a script."""
    for box in features.boxes if features.box_keywords["forum"].any() else ():
        count = box.attributes.get("comment-count") or ""
        if count.isdecimal() and len(count) < 7:
            declared = int(count)
            break
    candidates = np.flatnonzero((features.size < 60) & (features.columns["digits"] > 0) & (shown > 0))
    folded = (_FOLDED.search(features.blocks[index].text) for index in candidates)
    return max(declared - shown, sum(int(match[1] or match[2]) for match in folded if match))
