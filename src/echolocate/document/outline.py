"""What a reader of one part must know about the whole document. It is found once, where the whole tree is at hand."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from echolocate.core.document import Document, Heading
from echolocate.core.tree import Node
from echolocate.document.from_text import root_of, with_tree
from echolocate.document.inline import plain
from echolocate.text.clean import cut, one_line

_FEW_HEADINGS = 5
_LONGEST_HEADING = 80


def with_outline(document: Document) -> Document:
    if document.outline is not None:
        return document
    document = with_tree(document)
    root = root_of(document)
    unwritten = (node for node in root.walk() if node.start == node.end and node.kind != "image")
    others = (plain(node.text).strip() not in document.title for node in unwritten)  # the headline has its own field
    return replace(document, outline=tuple(_headings(root)), has_other_text=document.is_main_content and any(others))


def _headings(root: Node) -> list[Heading]:
    """Of every section and entry. Their levels are their depths. A file with hardly any has its pages too."""
    found: list[Heading] = []
    pages: list[Heading] = []

    def visit(node: Node, level: int) -> None:
        if node.kind == "page":
            pages.append(Heading(1, f"Page {node.page}", node.start, f"page={node.page}"))
        # A term with nothing under it is a line in a table of contents.
        if node.label and (node.kind in ("section", "post") or (node.kind == "entry" and node.children)):
            first = node.label[0]
            if first.end > first.start and (words := name_of(first)):
                level += 1
                anchor = next(iter((*first.anchors, *node.anchors)), "")
                found.append(Heading(min(level, 6), cut(words, _LONGEST_HEADING), node.start, anchor))
        for child in node.children if node.kind != "table" else ():
            if child.label or child.children or child.kind == "page":
                visit(child, level)

    visit(root, 0)
    counts = Counter(heading.text for heading in found)
    found = [
        one for one in found if not (one.text.endswith((":", "：")) and counts[one.text] > _FEW_HEADINGS)
    ]  # "Notes:"
    return (
        sorted([*found, *pages], key=lambda one: one.offset) if len(found) < min(_FEW_HEADINGS, len(pages)) else found
    )


def name_of(label: Node) -> str:
    """A label's words, on one line."""
    leaf = label if label.text else next((node for node in label.walk() if node.text or node.cells), label)
    return one_line(plain(leaf.text or next(filter(None, leaf.cells), ""))[:300]).strip("*`")
