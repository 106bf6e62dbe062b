"""Each message of a thread is kept, however short it is, under one line with its author and date."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from echolocate.core.tree import IMAGE, STRONG
from echolocate.extraction.formats.html.main import copies, post_details
from echolocate.extraction.formats.html.main.posts import post_boxes, quoted_posts, unnamed_messages
from echolocate.extraction.formats.html.main.threads import Thread
from echolocate.extraction.formats.html.model.arrays import group_total
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Flags, Floats, Integers
from echolocate.extraction.formats.html.model.wording import is_profile_address
from echolocate.extraction.formats.html.page import VOTES_LABEL, Block, Box, Post

_NEARLY_ALL = 0.8
_MAX_NAME = 80
_MAX_HEADER = 25  # blocks of a post before its message
_BESIDE_NAME = re.compile(
    r"(?:^|\s)(?!has|no-|with)[\w-]{0,40}(?:rank|status|user-?title|membergroup|avatar)", re.IGNORECASE
)
_ACCEPTED = re.compile(
    r"(?:^|\s)(?:accepted-?answer|is-accepted|best-?answer|best-text|wgt-best|(?:\w+--|is-?)solution)(?:\s|$)", re.I
)


def posts_of_comments(features: Features, is_comment: Flags) -> list[Post]:
    """The comments under an article, each with its byline. What nobody signs may be no comment at all."""
    layout, named = features.layout, features.box_keywords
    messages = layout.innermost((named["remark"] | named["message"]) & (layout.total(~is_comment) == 0))
    if not messages.any():
        messages = unnamed_messages(features, is_comment)
    if not messages.any():
        return []
    thread = Thread(messages, messages, post_boxes(features, messages, np.zeros_like(messages)))
    posts = [post for post, _ in _posts(features, thread, is_comment)]
    is_signed = any(post.byline[0][0] != f"Post {number}" for number, post in enumerate(posts, 1))
    if not is_signed:
        return []
    for index in np.flatnonzero(quoted_posts(features, messages)):
        features.boxes[index].tag = "blockquote"
    return posts


def complete(features: Features, thread: Thread, chances: Floats, kept: Flags) -> tuple[Flags, list[Post]]:
    """Add every message under a byline, and take out the user cards, counters and buttons that each post has."""
    layout, columns, messages = features.layout, features.columns, thread.messages
    is_furniture = (columns["repeats"] > 2) | columns["named_signature"] | columns["named_share"]
    in_post = layout.inside(np.bincount(thread.boxes, minlength=len(messages)) > 0)
    # Above the thread's title is the site's banner. Past the last post, and among the links, are other threads.
    is_early = ~np.maximum.accumulate(in_post)
    is_question = is_early & (columns["headline_distance"] >= 0)
    is_past = (layout.order >= layout.end[thread.boxes].max()) & (chances < 0.9)
    is_elsewhere = is_past | columns["in_teaser"] | columns["is_title"] | (is_early & is_question.any())
    around = kept & ~is_furniture & (in_post | is_question | ~is_elsewhere)
    # Short lines that the template gives nearly every post, such as a rank, a counter or a motto. Dates are spared.
    is_regular = group_total(layout.own_path, in_post) >= max(_NEARLY_ALL * len(thread.boxes), 3)
    around &= ~(is_regular & (features.size < _MAX_NAME) & ~columns["says_when"] & (columns["heading"] == 0))

    # Inside a message, only a button or a signature goes. However often others said the same, something stays.
    is_button = (columns["repeats"] == messages.sum()) & (columns["repeats"] > 2) & (features.size < 25)
    is_button &= (columns["heading"] == 0) & ~columns["code"]
    is_signature = np.isin(layout.order + 1, layout.end[messages]) & features.box_keywords["signature"][layout.own_box]
    is_said = ~(is_button | is_signature | (is_furniture & (chances < 0.3)))
    whole = np.where(layout.inside(messages), is_said, around)
    whole &= ~copies.in_thread(features, whole)
    whole |= layout.inside(messages & (layout.total(whole) == 0))

    posts = []
    for post, in_byline in _posts(features, thread, around):
        posts.append(post)
        whole[in_byline] = False
    return whole, posts


def _posts(features: Features, thread: Thread, kept: Flags) -> Iterator[tuple[Post, list[int]]]:
    """Each post, and the blocks that its byline stands for.

    The byline has the author, and the date if it is marked as one or the model kept it.
    An answer is weighed by its score and its age too.
    """
    layout, columns, blocks = features.layout, features.columns, features.blocks
    messages = np.flatnonzero(thread.messages)
    is_beside = ~columns["headline"] & ~layout.inside(thread.messages | quoted_posts(features, thread.messages))
    is_outside = is_beside & (features.size < _MAX_NAME)
    is_outside &= np.array(["label" not in block.names.split() for block in blocks])  # "Your name", in a form
    is_date = is_outside & columns["says_when"]
    is_score = is_outside & np.array([block.text.startswith(VOTES_LABEL) for block in blocks])
    # The day on which a member joined looks like a post's date, but is seldom in a `time` element.
    is_marked_date = is_date & np.array(["time" in block.names.split() for block in blocks])
    is_post_date = is_marked_date if is_marked_date.sum() >= len(messages) else is_date & kept
    signs_of_author = _signs_of_author(features, thread, is_outside)
    has_answers = len(messages) - thread.remarks.sum() > 1 or is_score.any()
    header_lines = _header_lines(features, messages)

    # A box that has no like may start with the page's own header.
    has_like = group_total(layout.path[thread.boxes], thread.boxes >= 0) > 1
    starts = np.maximum(layout.start[thread.boxes], (layout.start[messages] - _MAX_HEADER) * ~has_like)
    ends = np.minimum(layout.end[thread.boxes], [*starts[1:], len(blocks)])
    spans = [np.arange(start, end) for start, end in zip(starts, ends, strict=True)]
    all_names = _names(features, spans, signs_of_author, is_outside)
    for number, (message, box, span, names) in enumerate(zip(messages, thread.boxes, spans, all_names, strict=True), 1):
        if is_score[span].any():  # an answer's editor signs it first, and then its author
            dates = span[(is_date & columns["named_meta"])[span]]
            author, details = names[-1:], [*dates[-1:], *span[is_score[span]][:1]]
            used = [*names, *dates, *details]
        else:
            author, details = names[:1], list(span[(is_post_date if names.size else is_date)[span]][:1])
            used = [*author, *details]

        wrappers = list(_up_to(features.boxes[message], features.boxes[box]))
        declared = _declared_author(wrappers if len(messages) > 1 else _up_to(wrappers[0], features.boxes[0]))
        name = declared or "".join(_name_in(blocks[index]) for index in author)
        if not name and (line := header_lines.get(int(message))) is not None:
            name, details, used = blocks[line].text, [], [line]
        parts = [blocks[index].text.replace(name, "", 1).strip(" ·•|") for index in details]
        lines = [blocks[index] for index in span[is_beside[span]]]
        if not is_score[span].any():
            date = post_details.date_in(lines)
            parts = [date] if date and date not in name else parts
            parts.append(post_details.score_in(lines, wrappers))
        if thread.remarks[message] and has_answers:
            parts.append("Comment")
        if any(_ACCEPTED.search(wrapper.names) for wrapper in wrappers):
            parts.append("Accepted answer")
        byline = [(name or f"Post {number}", STRONG, ""), *((f" · {part}", 0, "") for part in parts if part)]
        anchor = next(filter(None, (wrapper.attributes.get("id") for wrapper in reversed(wrappers))), "")
        # What stands above a later post's message would read as the end of the post before.
        header = span[span < layout.start[message]] if number > 1 else span[:0]
        start = int(layout.indices[header[0]]) if header.size else wrappers[0].start
        if name:  # such as a rank, or a preview of the post that it answers
            subjects = (index for index in header if columns["heading"][index] and blocks[index].text != name)
            used += set(header) - {index for index in subjects if not _BESIDE_NAME.search(blocks[index].box.names)}
        yield Post(start, wrappers[0].end, byline, anchor if any(map(str.isdecimal, anchor)) else ""), used


def _names(features: Features, spans: list[Integers], signs: list[Flags], is_outside: Flags) -> list[Integers]:
    """For each post, the blocks that may name its author, the likeliest first.

    A post may also name the person whom it answers, but the author is in the same kind of box in most posts.
    """
    found = [next((span[sign[span]] for sign in signs if sign[span].any()), span[:0]) for span in spans]
    kinds = [(block.box.tag, block.box.first_class, *block.names.split()[:1]) for block in features.blocks]
    counts = Counter(kind for names in found for kind in {kinds[index] for index in names[is_outside[names]]})
    least = max(_NEARLY_ALL * max(counts.values(), default=0), len(spans) / 2, 2)
    is_usual = is_outside & np.array([counts[kind] >= least for kind in kinds])
    for number, (span, names) in enumerate(zip(spans, found, strict=True)):
        if is_usual[names].any():
            found[number] = names[is_usual[names]]
        elif is_usual[span].sum() == 1:
            found[number] = span[is_usual[span]]
    return found


def _header_lines(features: Features, messages: Integers) -> dict[int, int]:
    """By message, the one line with its author and date, which either opens it or stands just above it."""
    layout, columns = features.layout, features.columns
    has_name = (columns["profile_link"] > 0) | columns["named_author"]
    is_header = has_name & columns["says_when"] & (features.size < 2 * _MAX_NAME)
    starts, ends = layout.start[messages], layout.end[messages]
    # A line after the last message shows that this site signs below, and so the line above is the last post's.
    above = is_header[starts - 1] & (starts > [0, *ends[:-1]]) & ~is_header[ends[-1] : ends[-1] + 1].any()
    # A name alone may be a mention, unless it opens every message.
    opening = (is_header[starts] | columns["profile_link"][starts].all()) & (ends - starts > 1)
    lines, found = (starts - 1, above) if above.sum() >= opening.sum() else (starts, opening)
    return dict(zip(messages[found].tolist(), lines[found].tolist(), strict=True))


def _signs_of_author(features: Features, thread: Thread, is_outside: Flags) -> list[Flags]:
    """The blocks that may name a post's author, the surest kind first."""
    layout, columns, size = features.layout, features.columns, features.size
    is_profile = (columns["profile_link"] > 0) & (size > 1)  # one letter stands in for a portrait
    is_outside = is_outside & np.array([not _BESIDE_NAME.search(block.box.names) for block in features.blocks])
    is_word = is_outside & (size > 1) & (columns["digits"] < 0.75)
    is_counter = columns["says_reply"] & (columns["digits"] + columns["colons"] > 0) & ~columns["says_when"]
    is_label = (columns["repeats"] > _NEARLY_ALL * len(thread.boxes)) | columns["says_when"] | columns["says_reply"]
    return [
        is_outside & is_profile,
        is_word & columns["named_author"] & ~is_counter,
        # Some sites sign a comment inside its own box.
        layout.inside(thread.remarks) & (size < _MAX_NAME) & (is_profile | columns["named_author"]),
        is_word & (size < 25) & (columns["strong_share"] > 0.9) & ~is_label,
    ]


def _up_to(box: Box, last: Box) -> Iterator[Box]:
    yield box
    while box is not last and box.parent:
        box = box.parent
        yield box


def _declared_author(wrappers: Iterable[Box]) -> str:
    names = (box.attributes.get(key) or "" for box in wrappers for key in ("data-author", "data-username", "author"))
    return next((name for name in names if 0 < len(name) < _MAX_NAME and not name.isdecimal()), "")


def _name_in(block: Block) -> str:
    """The text of its link to a profile, or of the link that opens it, or else all of it."""
    runs = [(text, link) for text, style, link in block.runs if style != IMAGE and len(text.strip()) > 1]
    linked = [text for text, link in runs if is_profile_address(link)] or [text for text, link in runs[:1] if link]
    return " ".join((linked[0] if linked else block.text).split())
