"""A document's blocks and labels, with what its Markdown shows added where its format gave none."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from echolocate.core.document import Document, Edit, Label
from echolocate.text import markdown
from echolocate.text.markdown import Block

ANCHOR = re.compile(r" \{#[^\s{}]{1,80}\}")
"""How a heading or a term shows the `#fragment` that leads to it."""
_INDENT_REACH = 8000  # characters
_MOST_OUTER_LINES = 4


class Structure:
    def __init__(self, document: Document) -> None:
        self.text = document.content
        self.is_source = document.is_source
        self.is_plain = document.is_source or not document.labels
        self.blocks = _blocks(document)
        # A table's header is a part of its block, which paging and focus keep anyway.
        labels = [label for label in document.labels if label.kind != "header" and label.start < label.end]
        if not any(label.kind == "heading" for label in labels):
            labels += _headings(self.blocks, labels, len(self.text))
        self.labels = sorted(labels, key=lambda label: (label.start, -label.until))

    def labels_over(self, position: int) -> list[Label]:
        """The labels that govern `position`, outermost first."""
        return [label for label in self.labels if label.end <= position < label.until]

    def outer_lines(self, block: Block, position: int) -> list[tuple[int, int]]:
        """The lines that the line at `position` is indented under, outermost first.

        In a listing or in plain text they are all the labels there are: an option of a man page, or the keys in JSON.
        """
        if not (block.kind == "code" or (block.kind == "text" and self.is_plain)):
            return []
        text = self.text
        found: list[tuple[int, int]] = []
        first = max(block.body if block.kind == "code" else 0, position - _INDENT_REACH)
        start = text.rfind("\n", 0, position) + 1
        depth = _indent(text[start : start + 200])
        while start > first and depth and len(found) < _MOST_OUTER_LINES:
            end, start = start - 1, text.rfind("\n", 0, start - 1) + 1
            line = text[start : min(end, start + 200)]
            if _indent(line) < depth and any(map(str.isalnum, line)):
                depth = _indent(line)
                found.append((start, end))
        return found[::-1]


def _indent(line: str) -> int:
    line = line.expandtabs()
    return len(line) - len(line.lstrip(" >"))


def with_anchors(document: Document) -> Document:
    """`document` with `{#anchor}` after its headings and terms, so that a reader can cite them."""
    ends = {}
    for label in document.labels:
        mark = f" {{#{label.anchor}}}"
        shown = document.content[label.start : label.end].rstrip()
        is_citable = label.kind in ("heading", "term") and not label.anchor.startswith("page=")
        if is_citable and ANCHOR.fullmatch(mark) and not shown.endswith(("```", "|")):
            ends[label.start + len(shown)] = mark
    return document.edited([Edit(end, end, ends[end]) for end in sorted(ends)]) if ends else document


def _blocks(document: Document) -> list[Block]:
    text = document.content
    if not document.is_source:
        # Markdown has one header row; a table's further ones come after its rule.
        header_ends = {label.start: label.end for label in document.labels if label.kind == "header"}
        return [
            block._replace(body=header_ends[block.start] + 1)
            if block.kind == "table" and block.body < header_ends.get(block.start, 0) < block.end
            else block
            for block in markdown.blocks(text)
        ]
    if header := next((label for label in document.labels if label.kind == "header"), None):
        end = len(text.rstrip())
        return [Block("table", header.start, end, min(header.end + 1, end), end)]
    return [block._replace(level=0) for block in markdown.blocks(text)]


def _headings(blocks: Sequence[Block], labels: Sequence[Label], size: int) -> Iterator[Label]:
    """Markdown's own headings. One within a post governs no further than that post."""
    posts = [label for label in labels if label.kind == "post"]
    section_ends = [size] * 7  # by level, for the heading that is met next on the way back
    for block in reversed(blocks):
        if not block.level:
            continue
        while posts and posts[-1].start >= block.start:
            posts.pop()
        if posts and block.start < posts[-1].until:
            yield Label("heading", block.start, block.end, min(section_ends[block.level], posts[-1].until), block.level)
        else:
            yield Label("heading", block.start, block.end, section_ends[block.level], block.level)
        section_ends[block.level :] = [block.start] * (7 - block.level)
