"""The chosen blocks as one Markdown text, with its links and the offsets of its anchors."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from echolocate.core.document import Link
from echolocate.extraction.formats.html.inline import InlineWriter, backtick_fence
from echolocate.extraction.formats.html.listings import is_toolbar_text
from echolocate.extraction.formats.html.page import Block, Box, Form, Page

_MAX_INDENTS = 12
_MAX_HEADING = 300  # characters; more is a paragraph in a heading that was left open
_ANCHOR_REACH = 6  # how many dropped blocks may lie between an anchor and the text that it names
_BLOCK_SYNTAX = re.compile(r"#{1,6}(?:\s|$)|>|~~~|[-=_*]+$")


class Markdown(NamedTuple):
    text: str
    links: tuple[Link, ...]
    anchors: dict[str, int]


def write_markdown(page: Page, chosen: Sequence[int], base: str) -> Markdown:
    writer = InlineWriter(base)
    parts: list[str] = []
    written: list[int] = []
    offsets: list[int] = []
    size = 0
    begun: set[Box] = set()
    previous: list[Box] = []
    for index in chosen:
        block = page.blocks[index]
        lines = [] if _is_toolbar(page, index) else _lines(block, writer)
        if not lines:
            continue
        holders = _holders(page, block.box)
        if parts:
            parts.append(_separator(previous, holders, begun))
            size += len(parts[-1])
        if holders:
            first = "".join(_indent(holder) if holder in begun else _marker(holder) for holder in holders)
            rest = "".join(map(_indent, holders))
            lines = [first + lines[0], *(rest + line if line else rest.rstrip() for line in lines[1:])]
            begun.update(holders)
        parts.append("\n".join(lines))
        written.append(index)
        offsets.append(size)
        size += len(parts[-1])
        previous = holders
    return Markdown("".join(parts), tuple(writer.links.values()), _anchors(page, written, offsets))


def _is_toolbar(page: Page, index: int) -> bool:
    block = page.blocks[index]
    if block.form is not Form.TEXT or block.box.tag != "div" or not is_toolbar_text(block.text):
        return False
    return any(near.form is Form.CODE for near in page.blocks[max(index - 1, 0) : index + 3])


def _lines(block: Block, writer: InlineWriter) -> list[str]:
    if block.form is Form.CODE:
        fence = backtick_fence(block.text, 3)
        return [fence + block.language, *block.text.split("\n"), fence]
    if block.rows is not None:
        rows = [["; ".join(_cell(writer.lines(runs))) if runs else "" for runs in row] for row in block.rows]
        rows.insert(1, ["---"] * len(rows[0]))
        lines = [f"| {' | '.join(row)} |" for row in rows]
        for number, listing in enumerate(block.listings, 1):
            lines += ["", f"Listing {number}:", "", *_lines(listing, writer)]
        return lines
    if block.box.heading and block.form is Form.TEXT and len(block.text) <= _MAX_HEADING:
        text = " ".join(writer.lines(block.runs, in_heading=True))
        holder = block.box.holder
        if text and holder and holder.number and holder.start == block.box.start:
            text = f"{holder.number}. {text}"
        return [f"{'#' * block.box.heading} {text}"] if text else []
    return ["\\" + line if _BLOCK_SYNTAX.match(line) else line for line in writer.lines(block.runs)]


def _cell(lines: list[str]) -> list[str]:
    return [line.replace("|", r"\|") for line in lines]


def _holders(page: Page, box: Box) -> list[Box]:
    """The list items and quotations around a box, outermost first. An item that opens with a heading is a section."""
    holders = []
    holder = box.holder
    for _ in range(_MAX_INDENTS):
        if holder is None:
            break
        if holder.tag != "li" or not page.blocks[holder.start].box.heading:
            holders.append(holder)
        holder = holder.parent.holder if holder.parent else None
    return holders[::-1]


def _marker(holder: Box) -> str:
    if holder.tag == "blockquote":
        return "> "
    return f"{holder.number}. " if holder.parent and holder.parent.tag == "ol" else "- "


def _indent(holder: Box) -> str:
    return "> " if holder.tag == "blockquote" else " " * len(_marker(holder))


def _separator(previous: list[Box], holders: list[Box], begun: set[Box]) -> str:
    """Items of one list follow each other directly; all else is set apart by an empty line."""
    if not previous or not holders:
        return "\n\n"
    shared = [holder for holder, other in zip(holders, previous, strict=False) if holder is other]
    item = holders[len(shared)] if len(shared) < len(holders) else None
    if item is not None and item.tag == "li" and item not in begun:
        is_next = len(previous) > len(shared) and previous[len(shared)].parent is item.parent
        opens_sublist = bool(shared) and shared[-1].tag == "li" and item.number <= 1
        if is_next or opens_sublist:
            return "\n"
    return f"\n{''.join(map(_indent, shared)).rstrip()}\n"


def _anchors(page: Page, written: list[int], offsets: list[int]) -> dict[str, int]:
    anchors: dict[str, int] = {}
    for name, index in page.anchors:
        place = bisect_left(written, index)
        if place < len(written) and written[place] - index <= _ANCHOR_REACH:
            # GitHub prefixes the ids of a README, and its script takes the prefix off.
            anchors.setdefault(name, offsets[place])
            anchors.setdefault(name.removeprefix("user-content-"), offsets[place])
    return anchors
