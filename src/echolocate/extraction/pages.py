"""Documents that come in pages: pages as one tree, and the file that a draft keeps."""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from echolocate.core.document import Document, Omission
from echolocate.core.tree import Node
from echolocate.document.nesting import sections
from echolocate.document.writer import write


def pack(file: bytes, *, compress: bool) -> str:
    """A file as text that a cached draft can hold."""
    return b64encode(zlib.compress(file, 1 if compress else 0)).decode()


def unpack(packed: str) -> bytes:
    return zlib.decompress(b64decode(packed))


def start_of(number: int) -> Node:
    return Node("page", page=number, anchors=[f"page={number}"])


def document(nodes: Iterable[Node], **fields: Any) -> Document:
    """Of pages that each open with `start_of`. No section runs across missing pages, which may hold its end."""
    unbroken: list[list[Node]] = [[]]
    last = 0
    for node in nodes:
        if node.kind == "page":
            unbroken += [[]] if node.page != last + 1 else []
            last = node.page
        unbroken[-1].append(node)
    return write([node for run in unbroken for node in sections(run)], **fields)


def joined(parts: Sequence[Document], *, whole_page: bool = False) -> Document:
    """The pages of these parts as one document, in the order of their numbers. It takes over their nodes."""
    pages: list[list[Node]] = []
    for node in (node for part in parts if part.tree for node in _flat(part.tree.root)):
        pages += [[]] if node.kind == "page" else []
        pages[-1].append(node)
    nodes = [node for page in sorted(pages, key=lambda page: page[0].page) for node in page]
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    pictures = sum(one.count or 0 for part in parts for one in part.omitted if one.kind == "images")
    omitted = (Omission("images", pictures),) if pictures else ()
    return document(nodes, url=parts[0].url if parts else "", whole_page=whole_page, notes=notes, omitted=omitted)


def _flat(section: Node) -> Iterator[Node]:
    for node in (*section.label, *section.children):
        yield from _flat(node) if node.kind == "section" else (node,)
