"""The chosen blocks as one Markdown text, with its links, its labels and the offsets of its anchors."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from echolocate.core.document import Document, Edit, Label, Link
from echolocate.extraction.formats.html.entries import SIGNATURE, titled_boxes, with_labels
from echolocate.extraction.formats.html.inline import InlineWriter, backtick_fence
from echolocate.extraction.formats.html.labels import Written, find_labels
from echolocate.extraction.formats.html.listings import is_toolbar_text
from echolocate.extraction.formats.html.page import (
    CODE,
    IMAGE,
    LITERAL,
    STRONG,
    Block,
    Box,
    Form,
    ParsedPage,
    Post,
    Run,
)
from echolocate.extraction.formats.html.quotations import mark_notes, mark_quotations

_MAX_INDENTS = 12
_MAX_HEADING = 300  # characters; more is a paragraph in a heading that was left open
_MAX_TERM = 1500
_ANCHOR_REACH = 6  # how many dropped blocks may lie between an anchor and the text that it names
_BLOCK_SYNTAX = re.compile(r"#{1,6}(?:\s|$)|>|~~~|: |[-=_*]+$")
_LINE_OF_CODE = re.compile(r"[;{\\]`?$|^`?(?:[{}]|#define |#include |template ?\\?<)")
_RUN = re.compile(r"(?:Run|Try)\b.{0,25}")


class Markdown(NamedTuple):
    text: str
    links: tuple[Link, ...]
    anchors: dict[str, int]
    labels: tuple[Label, ...]


def write_markdown(page: ParsedPage, chosen: Sequence[int], base: str, url: str = "") -> Markdown:
    """`chosen` need not be in order. `base` makes links absolute, and `url` tells those within the page."""
    if page.posts:
        mark_quotations(page)
        _unnumber_posts(page)
    else:
        mark_notes(page)
    writer = _Writer(page, InlineWriter(base, url))
    waiting = page.posts[::-1]
    titled = titled_boxes(page)
    for index in with_labels(page, chosen, titled):
        if _is_toolbar(page, index) or _is_another_view(page, index):
            continue
        # The thread's title may be in its first post, and stands above all of them.
        is_title = page.blocks[index].box.heading == 1 and len(waiting) == len(page.posts)
        while waiting and waiting[-1].start <= index and not is_title:
            post = waiting.pop()
            if index < post.end:
                writer.add_byline(index, post)
        writer.add_block(index)
    anchors = _anchors(page, writer.written)
    labels, after_boxes = find_labels(page, writer.written, titled)
    document = Document("".join(writer.parts), anchors=anchors, labels=labels)
    if after_boxes:
        document = document.edited(list(map(_rule_before, after_boxes)))
    return Markdown(document.content, tuple(writer.inline.links.values()), dict(document.anchors), document.labels)


def _unnumber_posts(page: ParsedPage) -> None:
    """A post's place in a list would pass for its number, but the list starts anew on each page and holds more."""
    for post in page.posts:
        holder = page.blocks[post.end - 1].box.holder
        for _ in range(_MAX_INDENTS):
            if holder is None:
                break
            if holder.start <= post.start:
                holder.marker = ""
            holder = holder.parent.holder if holder.parent else None


def _rule_before(piece: Written) -> Edit:
    """Nothing else would show that the tab or the box above has ended."""
    margin = "".join(map(_indent, piece.holders))
    return Edit(piece.start, piece.start, f"{margin}---\n{margin.rstrip()}\n")


class _Writer:
    def __init__(self, page: ParsedPage, inline: InlineWriter) -> None:
        self.page = page
        self.inline = inline
        self.parts: list[str] = []
        self.written: list[Written] = []
        self.begun: set[Box] = set()  # the holders whose marker has been written
        self.terms: set[Box | None] = set()  # those that have been written

    def add_byline(self, index: int, post: Post) -> None:
        if line := " ".join(self.inline.lines(post.byline)):
            box = self.page.blocks[index].box
            holders = [one for one in self.holders(box) if one.tag != "blockquote"]
            holders = [one for one in holders if one.start <= post.start and post.end <= one.end]
            self.add(index, "post", [line], holders, post)

    def add_block(self, index: int) -> None:
        block = self.page.blocks[index]
        holders = self.holders(block.box) if block.box.holder else []
        is_text = block.form is Form.TEXT
        is_term = bool(holders) and holders[-1].tag == "dt" and len(block.text) <= _MAX_TERM
        if block.form is Form.CODE and is_term:
            self.terms.add(holders[-1].term)
            self.add(index, "term", _listing(block), holders)
        elif block.form is Form.CODE:
            self.add(index, "listing", _listing(block), holders)
        elif block.rows is not None:
            self.add(index, "table", self.table(block, block.rows), holders)
        elif is_text and block.box.heading and len(block.text) <= _MAX_HEADING:
            self.add(index, "heading", self.heading(block), holders)
        elif is_text and is_term:
            if lines := self.term(block):
                self.terms.add(holders[-1].term)
                self.add(index, "term", lines, holders)
        elif is_text and block.box.names and SIGNATURE.search(block.box.names):
            self.add(index, "signature", self.term(block), holders)
        else:
            lines = ["\\" + line if _BLOCK_SYNTAX.match(line) else line for line in self.inline.lines(block.runs)]
            self.add(index, "text" if is_text else "image", lines, holders)

    def add(self, index: int, kind: str, lines: list[str], holders: list[Box], post: Post | None = None) -> None:
        if not lines:
            return
        start = 0
        if self.written:
            previous = self.written[-1]
            self.parts.append(self.separator(previous.holders, holders))
            start = previous.end + len(self.parts[-1])
        if holders:
            first = "".join([_indent(holder) if holder in self.begun else _marker(holder) for holder in holders])
            rest = "".join(map(_indent, holders)) if len(lines) > 1 else ""
            lines = [first + lines[0], *[rest + line if line else rest.rstrip() for line in lines[1:]]]
            self.begun.update(holders)
        text = "\n".join(lines)
        self.parts.append(text)
        self.written.append(Written(index, kind, lines, start, start + len(text), holders, post))

    def heading(self, block: Block) -> list[str]:
        text = " ".join(self.inline.lines([(text, style & ~STRONG, link) for text, style, link in block.runs]))
        holder = block.box.holder
        if text and holder and holder.marker and holder.start == block.box.start:
            text = f"{holder.marker} {text}"
        return [f"{'#' * block.box.heading} {text}"] if text else []

    def term(self, block: Block) -> list[str]:
        runs = block.runs
        if "sig" in block.box.names.split():  # Sphinx sets each word of a signature in a style of its own
            runs = [(text, CODE, "") for text, _, link in runs if not (link and text in ("¶", "#", "[source]"))]
        return self.inline.lines(_bold(runs))

    def table(self, block: Block, cells: list[list[list[Run]]]) -> list[str]:
        rows = [[_in_one_line(self.inline.lines(runs)).replace("|", r"\|") for runs in row] for row in cells]
        rows.insert(1, ["---"] * len(rows[0]))
        lines = [f"| {' | '.join(row)} |" for row in rows]
        for number, listing in enumerate(block.listings, 1):
            lines += ["", f"Listing {number}:", "", *_listing(listing)]
        return lines

    def holders(self, box: Box) -> list[Box]:
        """The list items, quotations, terms and definitions around a box, outermost first."""
        holders = []
        holder = box.holder
        for _ in range(_MAX_INDENTS):
            if holder is None:
                break
            is_section = holder.tag == "li" and self.page.blocks[holder.start].box.heading
            defines_nothing = holder.tag == "dd" and holder.term not in self.terms
            if not (is_section or defines_nothing):
                holders.append(holder)
            holder = holder.parent.holder if holder.parent else None
        return holders[::-1]

    def separator(self, previous: list[Box], holders: list[Box]) -> str:
        """Items of one list, and a term and its definition, follow directly; all else comes after an empty line."""
        if not previous or not holders:
            return "\n\n"
        shared = [holder for holder, other in zip(holders, previous, strict=False) if holder is other]
        item = holders[len(shared)] if len(shared) < len(holders) else None
        before = previous[len(shared)] if len(shared) < len(previous) else None
        if item is not None and item not in self.begun:
            if item.tag == "li":
                is_next = before is not None and before.parent is item.parent
                opens_sublist = bool(shared) and shared[-1].tag == "li" and item.marker in ("", "1.")
                if is_next or opens_sublist:
                    return "\n"
            elif item.term and before is not None and before.term is item.term:
                return "\n"
        return f"\n{''.join(map(_indent, shared)).rstrip()}\n"


def _in_one_line(lines: list[str]) -> str:
    """The lines of a cell. A semicolon between them would alter code."""
    if len(lines) < 2:
        return "".join(lines)
    joint = "<br>" if any(map(_LINE_OF_CODE.search, lines)) else "; "
    return "".join(line + (" " if line.rstrip("`*").endswith((",", "(")) else joint) for line in lines[:-1]) + lines[-1]


def _is_toolbar(page: ParsedPage, index: int) -> bool:
    block = page.blocks[index]
    if block.form is not Form.TEXT or block.box.tag != "div":
        return False
    if not (is_toolbar_text(block.text) or _opens_playground(block)):
        return False
    return any(near.form is Form.CODE for near in page.blocks[max(index - 1, 0) : index + 3])


def _opens_playground(block: Block) -> bool:
    """Such a link has the whole listing again in its address."""
    return bool(_RUN.fullmatch(block.text)) and any("code=" in link or "#code/" in link for _, _, link in block.runs)


def _is_another_view(page: ParsedPage, index: int) -> bool:
    """Each picture of a gallery has the same description. So has each tick in a row, but those are one picture."""
    block, before = page.blocks[index], page.blocks[index - 1]
    if not (index and block.form is before.form is Form.IMAGE):
        return False
    (description, _, address), (earlier_description, _, earlier_address) = block.runs[0], before.runs[0]
    return description == earlier_description and address != earlier_address


def _listing(block: Block) -> list[str]:
    fence = backtick_fence(block.text, 3)
    return [fence + block.language, *block.text.split("\n"), fence]


def _bold(runs: list[Run]) -> list[Run]:
    return [(text, style if style & (IMAGE | LITERAL) else style | STRONG, link) for text, style, link in runs]


def _marker(holder: Box) -> str:
    if holder.tag != "li":
        return {"blockquote": "> ", "dd": ": ", "dt": ""}[holder.tag]
    if holder.marker[:-1].isdecimal():
        return f"{holder.marker} "
    return f"- {holder.marker} " if holder.marker else "- "  # Markdown counts only in digits


def _indent(holder: Box) -> str:
    marker = _marker(holder)
    return marker if holder.tag == "blockquote" else "  " if marker.startswith("-") else " " * len(marker)


def _anchors(page: ParsedPage, written: list[Written]) -> dict[str, int]:
    written = sorted(written, key=lambda piece: piece.block)
    indices = [piece.block for piece in written]
    anchors: dict[str, int] = {}
    for name, index in page.anchors:
        place = bisect_left(indices, index)
        if place < len(indices) and indices[place] - index <= _ANCHOR_REACH:
            # GitHub prefixes the ids of a README, and its script takes the prefix off.
            anchors.setdefault(name, written[place].start)
            anchors.setdefault(name.removeprefix("user-content-"), written[place].start)
    return anchors
