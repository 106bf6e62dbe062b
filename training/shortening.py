"""Short items, made by cutting labelled articles short inside their own sites.

A news item of a paragraph or two is common on the web and rare in the corpus. Around it there is more text in teasers
than in the item, so some of these pages also get a list of teasers, made of the paragraphs that were cut. Each of
those has a twin in which the list is the content: it has no date, and neither a line such as "Related" nor a side bar
sets the list apart.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import NamedTuple

import numpy as np

from echolocate.extraction.formats.html.extract import parse
from echolocate.extraction.formats.html.main.posts import stamps
from echolocate.extraction.formats.html.model.features import Features
from echolocate.extraction.formats.html.model.tokens import Flags, Floats, Integers
from echolocate.extraction.formats.html.page import Box, ParsedPage

SIZES = (60, 500)  # of what is left of the article
WITH_TEASERS, ALSO_AS_LIST = 0.5, 0.9
WITH_INTRODUCTION, ANNOUNCED, ALSO_SET_APART = 0.6, 0.5, 0.6
_TITLES = (
    "<h2>{}</h2>",
    "<h3>{}</h3>",
    "<h4>{}</h4>",
    "<div class=title>{}</div>",
    "<p><b>{}</b></p>",
    "<div>{}</div>",
)
_SUMMARIES = (
    "",
    "<div>12 replies</div><div>340 views</div>",
    "<p>{}</p>",
    "<p>{}</p>",
    "<p>{}…</p>",
    "<div class=desc>{}</div>",
    "<div class=txt>{}...</div>",
)
_ITEMS = ("<li>{}</li>", "<div class=item>{}</div>", "<div class=a1><div>{}</div></div>", "<article>{}</article>", "{}")
_DATES = ("", "", "<div class=time>2021-06-14</div>", "<span>2021-06-14 08:30</span>")
_ANNOUNCEMENTS = {True: ("Related stories", "Read more", "Most popular"), False: ("相关阅读", "更多新闻", "热门推荐")}
_SET_APART = ("<aside>{}</aside>", "<aside>{}</aside>", "<footer>{}</footer>", "<div class=sidebar>{}</div>")
_LISTS = ("<div>{}</div>", "<div class=list>{}</div>", "<div class=b2><ul>{}</ul></div>", "<section>{}</section>")


class Variant(NamedTuple):
    page: ParsedPage
    labels: Floats
    is_undeclared: bool = False
    """Nothing in its head says that it is a story."""


def shortened(page: ParsedPage, features: Features, labels: Floats, random: np.random.Generator) -> Iterator[Variant]:
    """The page with less of its article; nothing if the article is short already."""
    cut = _rest_of_article(features, labels, random.uniform(*SIZES))
    if not cut.any():
        return
    paragraphs = [features.blocks[i].text for i in np.flatnonzero(cut & (labels > 0.5) & (features.size > 100))]
    after = features.boxes[features.layout.ancestors[random.integers(2), cut.argmax() - 1]]
    indices = features.layout.indices
    if len(paragraphs) < 3 or after.parent is None or random.random() > WITH_TEASERS:
        yield Variant(_without(page, indices[cut]), labels[~cut])
        return

    def with_teasers(cut: Flags, frame: str, *, is_list: bool = False, is_undeclared: bool = False) -> Variant:
        teasers = _teasers(paragraphs, frame, random)
        place = np.count_nonzero(indices[~cut] < after.end)
        all_labels = np.insert(labels[~cut], place, np.full(len(teasers.blocks), float(is_list)))
        return Variant(_with_sibling(_without(page, indices[cut]), after, teasers), all_labels, is_undeclared)

    columns = features.columns
    announcement = f"<h3>{random.choice(_ANNOUNCEMENTS[paragraphs[0][:20].isascii()])}</h3>{{}}"
    is_announced = random.random() < ANNOUNCED or not columns["lead_is_dated"]
    yield with_teasers(cut, announcement if is_announced else "{}")

    is_early = np.arange(len(cut)) < cut.argmax()
    is_article = (columns["headline_distance"] > 0) & is_early
    undated = cut | (is_article & (labels < 0.5)) | (stamps(features) & is_early)
    if random.random() < ALSO_AS_LIST:
        removed = undated if random.random() < WITH_INTRODUCTION else cut | is_article | (labels > 0.5)
        yield with_teasers(removed, "{}", is_list=True, is_undeclared=True)
    if random.random() < ALSO_SET_APART:
        frame = random.choice([announcement, *_SET_APART])
        yield with_teasers(undated, frame, is_undeclared=True)


def _without(page: ParsedPage, indices: Integers) -> ParsedPage:
    blocks = page.blocks.copy()
    for index in indices:
        blocks[index] = replace(blocks[index], text="")  # the features pass over a block that has no text
    return replace(page, blocks=blocks)


def _rest_of_article(features: Features, labels: Floats, size: float) -> Flags:
    """The blocks from where the article has reached `size` to its end."""
    is_content = labels > 0.5
    is_paragraph = is_content & (features.size > 60) & (features.columns["heading"] == 0)
    is_enough = is_paragraph & (np.cumsum(features.size * is_paragraph) >= size)
    if not is_enough.any():
        return np.zeros_like(is_content)
    order = np.arange(len(labels))
    is_inside = order <= np.flatnonzero(is_paragraph)[-1]
    cut: Flags = (order > is_enough.argmax()) & (is_inside | is_content) & ~features.columns["headline"]
    return cut


def _teasers(paragraphs: list[str], frame: str, random: np.random.Generator) -> ParsedPage:
    title, summary, item, date, wrapper = (
        random.choice(forms) for forms in (_TITLES, _SUMMARIES, _ITEMS, _DATES, _LISTS)
    )
    items = []
    for number in range(random.integers(4, 20)):
        text = paragraphs[number % len(paragraphs)]
        length = random.integers(30, 80) if text[:40].isascii() else random.integers(12, 26)
        link = f'<a href="/news/{number}">{escape(text[-length:-1])}</a>'
        start = number // len(paragraphs)  # no two summaries are the same
        items.append(item.format(title.format(link) + summary.format(escape(text[start : start + 5 * length])) + date))
    return parse(frame.format(wrapper.format("".join(items))), "", "in place")[0]


def _with_sibling(page: ParsedPage, after: Box, added: ParsedPage) -> ParsedPage:
    """The page with the whole of `added` as the next sibling of a box."""
    place, count = after.end, len(added.blocks)
    earlier = sum(box.start < place for box in page.boxes)
    around = set()
    above = after.parent
    while above:
        around.add(above)
        above = above.parent

    copies: dict[Box | None, Box] = {}
    boxes: list[Box] = []

    def copy(box: Box, start: int, end: int) -> None:
        copies[box] = replace(box, parent=copies.get(box.parent), index=len(boxes), start=start, end=end)
        boxes.append(copies[box])

    for box in page.boxes[:earlier]:
        copy(box, box.start, box.end + count * (box in around))
    copies[added.boxes[0]] = copies[after.parent]
    for box in added.boxes[1:]:
        copy(box, box.start + place, box.end + place)
    for box in page.boxes[earlier:]:
        copy(box, box.start + count, box.end + count)
    blocks = [*page.blocks[:place], *added.blocks, *page.blocks[place:]]
    return ParsedPage([replace(block, box=copies[block.box]) for block in blocks], boxes)
