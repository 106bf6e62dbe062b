"""What a format declares, what it is given and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from echolocate.core.document import Document

MB = 1024**2
MAX_TEXT_BYTES = 20 * MB
HEAD_BYTES = 8192
"""A format must be recognisable from this much of a file, so that a download can be judged by its start."""


@dataclass(frozen=True)
class Source:
    """A file, and how it is to be read."""

    body: bytes
    url: str = ""
    content_type: str = ""
    whole_page: bool = False
    ocr: bool = False
    may_draft: bool = False
    """The caller chooses what to show, and may ask again. So a long file may be a draft, and a page keeps its menus."""
    pages: tuple[int, ...] = ()
    """Finish only these pages of a draft."""
    plain_pages: Mapping[int, str] | None = None
    """The plain text of a PDF's pages, where other workers have read it."""
    scripts_ran: bool = False
    """The body is what a browser has drawn."""
    with_navigation: bool = False
    """A page's links are wanted too, for a crawl."""

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @cached_property
    def text(self) -> str:
        """The same however its lines were ended."""
        text = self._decoded()
        return text.replace("\r\n", "\n").replace("\r", "\n") if b"\r" in self.body else text

    def _decoded(self) -> str:
        from w3lib.encoding import html_to_unicode

        if not (self.media_type.endswith(("json", "markdown")) and b"charset" in self.body[:4096]):
            return html_to_unicode(self.content_type, self.body, url=self.url)[1]
        # In JSON and Markdown a `<meta charset>` is only a quotation, so the decoder must not see one.
        hidden = self.body.replace(b"charset", b"char\x7fset")
        return html_to_unicode(self.content_type, hidden, url=self.url)[1].replace("char\x7fset", "charset")


class Converted(NamedTuple):
    document: Document
    html: str = ""
    """A web page's markup, as evidence of walls and shells. A file has none, and may say anything."""


class Format(NamedTuple):
    """A module or folder in `formats/` has one of these as `FORMAT`. Its library loads only in `convert`."""

    name: str
    """As in "the PDF is too large"."""
    rank: int
    """Lower is tried first."""
    max_bytes: int
    recognises: Callable[[Source], bool]
    convert: Callable[[Source], Converted]
    """Raises a `Failure` of kind `UNUSABLE` for a file that it cannot read."""
    is_document: bool = False
    """A cloud reader may be asked for a file of this format that we cannot convert."""
