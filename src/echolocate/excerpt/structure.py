"""A document's blocks and labels, with what its Markdown shows added where its format gave none."""

from __future__ import annotations

import re

from echolocate.core.document import Document, Edit, Label
from echolocate.excerpt.headings import ended_at_releases, find_headings
from echolocate.excerpt.indentation import Indentation, Span
from echolocate.text import markdown
from echolocate.text.markdown import Block

ANCHOR = re.compile(r" \{#[^\s{}]{1,80}\}")
"""How a heading or a term shows the `#fragment` that leads to it."""
_LINES_TOGETHER = re.compile(r"(?:^[^\S\n]*+\S.*+)(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)


class Structure:
    def __init__(self, document: Document) -> None:
        self.text = document.content
        self.is_source = document.is_source
        self.is_plain = document.is_source or not document.labels
        self.blocks = _blocks(document)
        # A table's header is a part of its block, which paging and focus keep anyway.
        labels = [label for label in document.labels if label.kind != "header" and label.start < label.end]
        if not self.is_source and not any(label.kind == "heading" for label in labels):
            labels += list(find_headings(self.text, self.blocks, labels))
        self.labels = ended_at_releases(self.text, sorted(labels, key=lambda label: (label.start, -label.until)))
        self._indentation: dict[Span, Indentation] = {}

    def labels_over(self, position: int) -> list[Label]:
        """The labels that govern `position`, outermost first."""
        return [label for label in self.labels if label.end <= position < label.until]

    def setting(self, block: Block, position: int) -> list[Span]:
        """In a listing or in plain text, the lines that the line at `position` stands under or needs."""
        if block.kind == "code":
            span = block.body, block.body_end
        elif self.is_plain and block.kind != "table":
            span = 0, len(self.text)
        else:
            return []
        is_code = self.is_source or block.kind == "code"
        line = self.text.rfind("\n", 0, position) + 1
        if not (is_code or self.text.startswith((" ", "\t", "- ", ">", "\n", "\r"), line)):
            return []
        if span not in self._indentation:
            self._indentation[span] = Indentation(self.text, *span, is_code=is_code)
        return self._indentation[span].setting(position)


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
    return [Block("text", *lines.span(), *lines.span()) for lines in _LINES_TOGETHER.finditer(text)]
