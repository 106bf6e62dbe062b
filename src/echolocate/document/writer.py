"""The one writer: a tree as Markdown. It notes in each node where that node was written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from echolocate.core.document import Document
from echolocate.core.tree import IMAGE, KEEP_LINES, LITERAL, STRONG, Node, Run, Text, Tree
from echolocate.document.inline import InlineWriter, backtick_fence, without_hiding

DEEPEST_HEADING = 6
_WIDEST_MARGIN = 40
_BLOCK_SYNTAX = re.compile(r"#{1,6}(?:\s|$)|>|~~~|: |[-=_*]+$")
_NEEDS_NO_CARE = re.compile(r"(?:[-+.,:/%$()0-9A-Za-z\u4e00-\u9fff]++|\b \b)*+")
_LINE_OF_CODE = re.compile(r"[;{\\]`?$|^`?(?:[{}]|#define |#include |template ?\\?<)")


def write(nodes: Sequence[Node], *, url: str = "", base: str = "", whole_page: bool = False, **fields: Any) -> Document:
    """The document of these blocks: their main content, or with `whole_page` all of them.

    `base` makes links absolute, if `url` does not. `fields` are the document's others, such as `title`.
    """
    root = Node("section", children=nodes)
    writer = _Writer(InlineWriter(base or url, url), whole_page)
    writer.add(root)
    links = tuple(writer.inline.links.values())
    fields |= {"tree": Tree(root), "addresses": writer.addresses}
    return Document("".join(writer.parts), links=links, url=url, base=base or url, **fields)


def rewrite(document: Document, nodes: Sequence[Node], *, whole_page: bool = False) -> Document:
    """The document with the text of these blocks in place of its own."""
    new = write(nodes, url=document.url, base=document.base, whole_page=whole_page)
    return replace(document, content=new.content, links=new.links, tree=new.tree, addresses=new.addresses, outline=None)


def page_marker(number: int) -> str:
    return f"## Page {number}"


class _Writer:
    def __init__(self, inline: InlineWriter, whole_page: bool) -> None:
        self.inline, self.whole_page = inline, whole_page
        self.parts: list[str] = []
        self.addresses: list[tuple[int, int]] = []
        self.size = 0
        self.margin = ""  # of the lines in the open containers
        self.opening = ""  # of the next line, which has the markers of those that have no line yet
        self.shared = ""  # the margin that the last block and the next have in common
        self.is_tight = False  # the next block follows with no empty line
        self.has_ended: str | None = None  # the margin of a titled container that has just ended

    def add(self, node: Node, *, is_label: bool = False) -> None:
        node.start = node.end = self.size
        if node.role != "main" and not self.whole_page:
            for one in node.walk():
                one.start = one.end = self.size
        elif node.kind == "table":
            self.table(node)
        elif node.label or node.children:
            self.container(node)
        elif node.kind == "page":
            margins = self.margin, self.opening, self.has_ended
            self.margin = self.opening = self.shared = ""
            self.is_tight = False
            self.put(node, [page_marker(node.page)], is_label=True)
            self.margin, self.opening, self.has_ended = margins
        else:
            self.put(node, self.lines(node), is_label=is_label or node.kind in ("heading", "term"))

    def container(self, node: Node) -> None:
        before, margin, opening = self.size, self.margin, self.opening
        if node.kind == "quote":
            self.indent("> ", "> ")
        elif node.kind == "item":
            self.indent(*_item_margins(node.marker))
        for one in node.label:
            self.add(one, is_label=node.kind not in ("item", "quote"))
            self.is_tight |= node.kind == "entry" and one.end > one.start
        label_end = self.size
        has_label = label_end > before
        if node.kind == "entry" and has_label:
            self.indent(": ", "  ")
        for one in node.children:
            if node.kind == "item" and one.kind == "list" and self.size > before:  # Markdown lets few lists break in
                self.is_tight |= bool(one.children) and one.children[0].marker in ("", "1.")
            self.add(one)
            self.is_tight |= node.kind == "list" and self.size > before
        if self.size == before:
            self.margin, self.opening = margin, opening
            return
        self.margin = self.opening = self.shared = margin
        self.is_tight = False
        if has_label and self.size > label_end and node.kind in ("section", "box"):
            self.has_ended = margin
        node.start = next(one.start for one in (*node.label, *node.children) if one.end > one.start)
        node.end = self.size

    def indent(self, marker: str, margin: str) -> None:
        if len(self.margin) < _WIDEST_MARGIN:
            self.opening += marker
            self.margin += margin

    def put(self, node: Node, lines: list[str], *, is_label: bool = False) -> None:
        if not lines:
            return
        if self.parts:
            empty_line = f"\n{self.shared.rstrip()}\n"
            gap = "\n" if self.is_tight else empty_line
            if self.has_ended == self.shared and not is_label:  # nothing else would show that its label ends here
                gap = f"{empty_line}{self.shared}---{empty_line}"
            self.parts.append(gap)
            self.size += len(gap)
        if self.margin:
            lines = [self.opening + lines[0], *[(self.margin + line).rstrip() for line in lines[1:]]]
        text = "\n".join(lines)
        self.parts.append(text)
        node.start, node.end = self.size, self.size + len(text)
        self.size = node.end
        self.opening = self.shared = self.margin
        self.is_tight, self.has_ended = False, None
        if self.inline.addresses:
            self.place_addresses(text, node.start)

    def place_addresses(self, text: str, offset: int) -> None:
        end = 0
        for address in self.inline.addresses:
            if (start := text.find(address, end)) < 0:  # hidden characters were taken out of it
                break
            end = start + len(address)
            self.addresses.append((offset + start, offset + end))
        self.inline.addresses.clear()

    def lines(self, node: Node) -> list[str]:
        text = node.text
        if node.kind == "code":
            assert isinstance(text, str)
            fence = backtick_fence(text, 3)
            return [fence + node.language, *without_hiding(text).split("\n"), fence]
        if node.kind == "image":
            return self.inline.lines([(text, IMAGE, node.url)]) if isinstance(text, str) and text.strip() else []
        if node.kind == "term":
            return self.inline.lines([(one, _bold(style), link) for one, style, link in _runs(text)])
        if node.kind == "heading" and node.level <= DEEPEST_HEADING:
            words = " ".join(self.inline.lines([(one, style & ~STRONG, link) for one, style, link in _runs(text)]))
            return [f"{'#' * node.level} {words}"] if words else []
        lines = self.inline.lines(text)
        if lines and not isinstance(text, str) and text[0][1] == LITERAL | KEEP_LINES:
            return lines
        return ["\\" + line if _BLOCK_SYNTAX.match(line) else line for line in lines]

    def table(self, table: Node) -> None:
        """Markdown's header is one row, so further rows of it come after the rule. No row of values may pass for it."""
        parts = list(table.walk())
        rows = [one for one in parts if one.kind == "row"]
        if not rows:
            return
        lines = [self.row(row.cells) for row in rows]
        width = len(rows[0].cells)
        rule = "|" + " --- |" * width
        self.put(table, [lines[0], rule, *lines[1:]] if table.label else ["|" + "  |" * width, rule, *lines])
        position = table.end
        for row, line in zip(reversed(rows), reversed(lines), strict=True):
            row.start, row.end = position - len(line) - len(self.margin), position
            position = row.start - 1
        if table.label:
            rows[0].start = table.start
        for group in reversed(parts):
            if group.kind == "group":
                group.start, group.end = group.label[0].start, (group.children or group.label)[-1].end

    def row(self, cells: Sequence[Any]) -> str:
        if list not in map(type, cells) and _NEEDS_NO_CARE.fullmatch(",".join(cells)):  # most rows of a large sheet
            return f"| {' | '.join(cells)} |"
        return f"| {' | '.join(map(self.cell, cells))} |"

    def cell(self, text: Text) -> str:
        return _in_one_line(self.inline.lines(text)).replace("|", r"\|")


def _runs(text: Text) -> list[Run]:
    return [(text, 0, "")] if isinstance(text, str) else text


def _bold(style: int) -> int:
    return style if style & (IMAGE | LITERAL) else style | STRONG


def _item_margins(marker: str) -> tuple[str, str]:
    """Of an item's first line, and of its others. Markdown counts only in digits."""
    if marker[:-1].isdecimal() and marker[-1] in ".)":
        return f"{marker} ", " " * (len(marker) + 1)
    return f"- {marker} " if marker else "- ", "  "


def _in_one_line(lines: list[str]) -> str:
    """The lines of a cell. A semicolon between them would alter code."""
    if len(lines) < 2:
        return "".join(lines)
    joint = "<br>" if any(map(_LINE_OF_CODE.search, lines)) else "; "
    return "".join(line + (" " if line.rstrip("`*").endswith((",", "(")) else joint) for line in lines[:-1]) + lines[-1]
