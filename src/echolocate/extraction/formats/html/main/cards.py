"""Cards: like boxes that each present one product, story or offer. A price or a date must stay with its own card."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from echolocate.core.tree import IMAGE
from echolocate.extraction.formats.html.main.prices import is_price
from echolocate.extraction.formats.html.page import Block, Box, Form, ParsedPage

_TAGS = frozenset({"div", "li", "article", "section", "figure", "form", "tr", "td"})
_LEAST_CARDS = 3
_MAX_BLOCKS = 30
_MAX_CHARS = 1000
_MAX_FACT = 80
_MAX_BADGE = 50
_LEAST_NAME = 12  # characters of a link that names a product; "Buy now" is shorter
_MAX_NAME = 200
_DATED = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\bago\b")


class Card(NamedTuple):
    box: Box
    name: int
    """The index of the block that names it."""


def find_cards(page: ParsedPage, chosen: Sequence[int]) -> list[list[Card]]:
    """Each series of cards that has a chosen block. A card is the largest box that has only one name."""
    alike: dict[object, list[Box]] = defaultdict(list)
    for box in page.boxes:
        if 1 < box.end - box.start <= _MAX_BLOCKS and box.tag in _TAGS and box.parent and not box.heading:
            # A grid may put its cards in several rows.
            alike[box.tag, _kind(box), _kind(box.parent) or box.parent].append(box)
    found = []
    taken: set[int] = set()
    for boxes in alike.values():
        if len(boxes) < _LEAST_CARDS or not any(_has_any(box, chosen) for box in boxes):
            continue
        free = (box for box in boxes if box.start not in taken)
        cards = [Card(box, name) for box in free if (name := _name(page.blocks, box)) is not None]
        names = {page.blocks[name].text for _, name in cards}  # "Examples" in box after box names none of them
        if len(cards) >= max(_LEAST_CARDS, len(boxes) / 2) and len(names) * 2 > len(cards):
            found.append(cards)
            taken.update(index for box, _ in cards for index in range(box.start, box.end))
    return found


def _has_any(box: Box, chosen: Sequence[int]) -> bool:
    return bisect_left(chosen, box.start) < bisect_left(chosen, box.end)


def _kind(box: Box) -> str:
    return box.first_class.rstrip("0123456789")


def _name(blocks: Sequence[Block], box: Box) -> int | None:
    """Its only heading, or else the only thing that it links to beside a price."""
    lines = [index for index in range(box.start, box.end) if blocks[index].text]
    if len(lines) < 2 or sum(len(blocks[index].text) for index in lines) > _MAX_CHARS:
        return None
    headings = [index for index in lines if blocks[index].box.heading and not is_price(blocks[index])]
    if headings:
        above = blocks[box.start : headings[0]]
        is_near = sum(len(block.text) for block in above) <= _MAX_NAME and not any(map(_is_body, above))
        return headings[0] if is_near and len({blocks[index].text for index in headings}) == 1 else None
    others = [index for index in lines if not is_price(blocks[index])]
    if len(others) == len(lines):
        return None
    names = [(index, link) for index in others if (link := _named_link(blocks[index]))]
    targets = {link.partition("?")[0].partition("#")[0] for _, link in names}
    return max(names, key=lambda name: len(blocks[name[0]].text))[0] if len(targets) == 1 else None


def _is_body(block: Block) -> bool:
    """A heading after a sentence, a listing or a table opens a further section, and does not name the whole box."""
    is_sentence = len(block.text) > _MAX_BADGE or block.text.endswith((".", "!", "?", "。", "！", "？"))
    return block.form in (Form.CODE, Form.TABLE) or (is_sentence and not _is_fact(block))


def _named_link(block: Block) -> str:
    links = (link for _, style, link in block.runs if style != IMAGE and link[:1] not in ("", "#"))
    return next(links, "") if _LEAST_NAME <= len(block.text) <= _MAX_NAME and not block.table else ""


def facts_of_cards(page: ParsedPage, series: list[list[Card]], chosen: Sequence[int]) -> list[int]:
    """The name, prices and dates of each card that is kept in part. A series that is mostly kept loses no card."""
    kept = set(chosen)
    facts = []
    for cards in series:
        shown = [card for card in cards if _has_any(card.box, chosen)]
        for box, name in cards if len(shown) * 2 > len(cards) else shown:
            lines = {page.blocks[index].text: index for index in range(box.start, box.end) if index in kept}
            for index in range(box.start, box.end):
                if _is_fact(page.blocks[index]):
                    lines.setdefault(page.blocks[index].text, index)
            facts += [name, *lines.values()]
    return facts


def _is_fact(block: Block) -> bool:
    return is_price(block) or (len(block.text) < _MAX_FACT and _DATED.search(block.text) is not None)


def to_be_titled(series: list[list[Card]]) -> list[Card]:
    """The cards that become sections under their names. Those of a numbered list stay its items."""
    return [card for cards in series if not cards[0].box.marker for card in cards]
