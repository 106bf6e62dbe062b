"""A page once it has been read: the whole of its text, and what is known about it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Link(NamedTuple):
    text: str
    url: str


@dataclass(frozen=True, slots=True)
class Document:
    content: str
    """Markdown, or the file's own text for JSON, Markdown and plain text."""
    title: str = ""
    links: tuple[Link, ...] = ()
    """The absolute http(s) links of `content`, in order, each once."""
    published_at: str | None = None
    """`YYYY-MM-DD`."""
    language: str = ""
    """The language that the page declares, such as `zh-CN`."""
    anchors: Mapping[str, int] = field(default_factory=dict)
    """Where in `content` each `#fragment` starts."""
    notes: tuple[str, ...] = ()
    """What the reader should be told about how the text came to be, such as a cut."""
    garbled: bool = False
    """The text is still damaged after decoding, so it must not be cached."""
    url: str = ""
    """The address after redirects."""
    is_source: bool = False
    """`content` is code or data, in which a `#` starts no heading."""
