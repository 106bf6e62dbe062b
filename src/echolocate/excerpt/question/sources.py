"""A page's comments and its other text outside the main content, as sources that a question is also put to."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from echolocate.core.document import Document
from echolocate.core.tree import Node, Role
from echolocate.document.writer import write
from echolocate.excerpt.segments import Source

_COMMENTS = "[Comments, 评论]"
_OTHER_TEXT = "[Outside the main content]"
_COMMENT_WEIGHT = 0.8


def sources_of(document: Document, title: str = "") -> list[Source]:
    """The main content comes first, so its offsets hold."""
    sources = [Source(document, title)]
    blocks = document.tree.root.children if document.tree else ()
    if comments := _unwritten(blocks, ("comment",)):
        sources.append(Source(_written(comments, document), f"{_COMMENTS} {title}".strip(), _COMMENT_WEIGHT))
    if others := _unwritten(blocks, ("furniture", "dialog")):
        sources.append(Source(_written(others, document), f"{_OTHER_TEXT} {title}".strip(), is_menus=True))
    return [source for source in sources if source.document.content or source.document is document]


def _written(nodes: list[Node], page: Document) -> Document:
    return write(nodes, url=page.url, base=page.base, whole_page=True)


def _unwritten(nodes: Sequence[Node], roles: Collection[str], inherited: Role = "main") -> list[Node]:
    """Copies, since the writer notes in each node where it was written."""
    found = []
    for node in nodes:
        role = inherited if node.role == "main" else node.role
        if node.label or node.children:
            label, children = _unwritten(node.label, roles, role), _unwritten(node.children, roles, role)
            if children and not label and node.kind != "section":  # a side box is not about the heading above it
                label = [replace(one) for one in node.label if not (one.label or one.children)]
            found += [replace(node, label=label, children=children)] if label or children else []
        elif role in roles and node.start == node.end:
            found.append(replace(node))
    return found
