"""A product's price. It is too short to look like content, so it is found by its place or its declared figure."""

from __future__ import annotations

import re
from collections.abc import Sequence

from echolocate.extraction.formats.html.about.metadata import Metadata
from echolocate.extraction.formats.html.page import Block

_FIGURE = r"\d{1,9}(?:[., ]\d{3}(?!\d)){0,3}(?:[.,]\d\d?(?!\d))?"
_MONEY = re.compile(rf"(?:[$€£¥￥₹]|\b(?:EUR|USD|GBP)) ?({_FIGURE})|({_FIGURE}) ?(?:[€元円]|(?:EUR|USD|GBP)\b)")
_UNDER_HEADLINE = 5  # blocks
_REACH = 100  # blocks from the headline
_LONGEST_LINE = 120
_LONGEST_TAG = 40  # a longer line only mentions the price
_LONGEST_LINK = 25  # characters; a longer one may name another product


def is_price(block: Block) -> bool:
    return len(block.text) < _LONGEST_LINE and _MONEY.search(block.text) is not None


def find_prices(blocks: Sequence[Block], metadata: Metadata, headline: int | None) -> list[int]:
    if headline is None:
        return []
    by_place = _under_headline(blocks, headline) if "product" in metadata.types.lower() else []
    return by_place + (_showing(blocks, metadata.price, headline) if metadata.price else [])


def _under_headline(blocks: Sequence[Block], headline: int) -> list[int]:
    """The lines with a sum of money that follow a product's name, up to the name of anything else."""
    found = []
    for index, block in enumerate(blocks[headline + 1 : headline + 1 + _UNDER_HEADLINE], headline + 1):
        if (
            block.box.heading
            or sum(len(text) for text, _, link in block.runs if link and "#" not in link) > _LONGEST_LINK
        ):
            break
        if is_price(block):
            found.append(index)
    return found


def _showing(blocks: Sequence[Block], price: str, headline: int) -> list[int]:
    """The first line under the headline that shows `price`, or else the nearest one above it."""
    under, above = range(headline, min(headline + _REACH, len(blocks))), range(max(headline - _REACH, 0), headline)
    sums = ((index, found) for index in (*under, *reversed(above)) for found in _sums(blocks[index]))
    lines = [index for index, found in sums if found == _amount(price)]
    return sorted(lines, key=lambda index: len(blocks[index].text) > _LONGEST_TAG)[:1]


def _sums(block: Block) -> list[tuple[str, str]]:
    found = _MONEY.findall(block.text) if len(block.text) < _LONGEST_LINE else ()
    return [_amount(before or after) for before, after in found]


def _amount(figure: str) -> tuple[str, str]:
    """Its units and its cents, which are the same for 1299, 1,299.00 and 1 299,0."""
    units, _, cents = figure.replace(",", ".").rpartition(".")
    if not units or len(cents) == 3:
        units, cents = figure, ""
    return "".join(filter(str.isdecimal, units)), cents.rstrip("0")
