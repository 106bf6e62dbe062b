"""Documents that come in pages: the marker over each page, and pages joined into one text."""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence

from echolocate.core.document import Document, Label

GAP = "\n\n"


def pack(file: bytes, *, compress: bool) -> str:
    """A file as text that a cached draft can hold."""
    return b64encode(zlib.compress(file, 1 if compress else 0)).decode()


def unpack(packed: str) -> bytes:
    return zlib.decompress(b64decode(packed))


def marker(number: int) -> str:
    return f"## Page {number}"


def page(number: int, text: str, labels: Iterable[Label] = ()) -> Document:
    """One page under its marker. `labels` count from the start of `text`."""
    head = marker(number)
    content = head + GAP + text
    whole = Label("page", 0, len(head), len(content), anchor=f"page={number}")
    return Document(content, labels=(whole, *(_moved(label, len(head + GAP)) for label in labels)))


def number_of(label: Label) -> int:
    return int(label.anchor.removeprefix("page="))


def joined(parts: Sequence[Document]) -> Document:
    """Pages, or runs of them, as one document."""
    labels: list[Label] = []
    offset = 0
    for part in parts:
        labels += (_moved(label, offset) for label in part.labels)
        offset += len(part.content) + len(GAP)
    return Document(
        GAP.join(part.content for part in parts),
        links=tuple({link.url: link for part in parts for link in part.links}.values()),
        anchors={label.anchor: label.start for label in reversed(labels) if label.anchor},
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        labels=with_sections(labels, offset - len(GAP)),
    )


def _moved(label: Label, by: int) -> Label:
    return label._replace(start=label.start + by, end=label.end + by, until=label.until + by)


def with_sections(labels: list[Label], end: int) -> tuple[Label, ...]:
    """A heading governs up to the next of its rank, but never across pages that are missing: they may hold that one."""
    unclosed: list[int] = []
    previous: Label | None = None

    def close(level: int, at: int) -> None:
        while unclosed and labels[unclosed[-1]].level >= level:
            index = unclosed.pop()
            labels[index] = labels[index]._replace(until=at)

    for index, label in enumerate(labels):
        if label.kind == "page":
            if previous and number_of(label) != number_of(previous) + 1:
                close(0, previous.until)
            previous = label
        elif label.kind == "heading":
            close(label.level, label.start)
            unclosed.append(index)
    close(0, end)
    return tuple(labels)
