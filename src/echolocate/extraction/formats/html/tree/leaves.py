"""Each block as a leaf of the document's tree."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from string import digits

from echolocate.core.tree import Node, Role
from echolocate.extraction.formats.html.blocks.listings import is_toolbar_text
from echolocate.extraction.formats.html.page import Block, Form, ParsedPage

_MAX_HEADING = 300  # characters; more is a paragraph in a heading that was left open
_LONGEST_NUMBERED = 20  # characters of a description, such as "Figure 2", in which a number tells pictures apart
_ANCHOR_REACH = 6  # how many dropped blocks may lie between an anchor and the text that it names
_MADE_UP_ID = re.compile(r"id-?[\d.]+$|index-\d+$")


def leaves_of(page: ParsedPage, roles: Sequence[Role], anchors: dict[int, list[str]]) -> list[Node | None]:
    """None for a block that only repeats its neighbour."""
    leaves: list[Node | None] = []
    listings = (index for index, block in enumerate(page.blocks) if block.form is Form.CODE)
    near_listing = {index + step for index in listings for step in (-2, -1, 1)}
    for index, block in enumerate(page.blocks):
        leaf = None if index in near_listing and _is_toolbar(block) else _leaf(block)
        if not block.text and _is_another_view(page, index):
            leaf = Node("image", url=block.runs[0][2]) if block.form is Form.PICTURE else None
        if leaf:
            leaf.role, leaf.anchors = roles[index], anchors.get(index, ())
        leaves.append(leaf)
    return leaves


def _leaf(block: Block) -> Node:
    if block.table:
        return block.table
    if block.form is Form.CODE:
        return Node("code", block.text, language=block.language)
    words, style, link = block.runs[0]
    if block.form is Form.PICTURE:
        return Node("image", words, url=link)
    is_plain = len(block.runs) == 1 and not (style or link) and words.isascii()
    text = block.text if is_plain else block.runs
    if block.box.heading and 0 < len(block.text) <= _MAX_HEADING:
        return Node("heading", text, level=block.box.heading)
    return Node("paragraph", text)


def anchors_by_block(page: ParsedPage, main: Sequence[int]) -> dict[int, list[str]]:
    """The fragments that lead to each block, the one to cite first. One just before the main content leads to that."""
    anchors: dict[int, list[str]] = {}
    for name, index in page.anchors:
        place = bisect_left(main, index)
        is_near = place < len(main) and main[place] - index <= _ANCHOR_REACH
        names = anchors.setdefault(main[place] if is_near else index, [])
        at = len(names) if _MADE_UP_ID.match(name) else 0  # the last is the nearest
        # GitHub prefixes the ids of a README, and its script takes the prefix off.
        names[at:at] = dict.fromkeys((name.removeprefix("user-content-"), name))
    return anchors


def _is_toolbar(block: Block) -> bool:
    """A listing's language and buttons, or a link to a playground, which has the whole listing in its address."""
    if len(block.text) > 30 or block.form is not Form.TEXT or block.box.tag != "div":
        return False
    link = block.runs[-1][2]
    return is_toolbar_text(block.text) or "code=" in link or "#code/" in link


def _is_another_view(page: ParsedPage, index: int) -> bool:
    """Each picture of a gallery has the same description. So has each tick in a row, but those are one picture."""
    block, before = page.blocks[index], page.blocks[index - 1]
    if before.text or not index:
        return False
    (description, _, address), (earlier_description, _, earlier_address) = block.runs[0], before.runs[0]
    if len(description) > _LONGEST_NUMBERED:
        description, earlier_description = description.rstrip(digits), earlier_description.rstrip(digits)
    return description == earlier_description and address != earlier_address
