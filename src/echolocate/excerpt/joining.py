"""Several pages as one document, so that their passages are ranked against each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from echolocate.core.document import Document, Label
from echolocate.excerpt.structure import Structure


def joined(first: Document, further: Sequence[Document]) -> Document:
    """`first`, whose offsets still hold, and then each further page under a line with its address."""
    content, labels = first.content, Structure(first).labels
    for page in further:
        start = len(content) + 2
        content += f"\n\nFrom <{page.url}>:\n\n"
        shift = len(content)
        content += page.content
        labels.append(Label("page", start, shift - 2, len(content)))
        for label in Structure(page).labels:
            labels.append(label._replace(start=label.start + shift, end=label.end + shift, until=label.until + shift))
    pages = (first, *further)
    return replace(
        first,
        content=content,
        rest="\n".join(page.rest for page in pages if page.rest),
        labels=tuple(labels),
        links=tuple(link for page in pages for link in page.links),
        notes=tuple(dict.fromkeys(note for page in pages for note in page.notes)),
    )
