"""From the bytes that a URL leads to, or a cloud reader's Markdown, to a `Document`.

Each format's library is imported when that format turns up, so importing this module is cheap.
"""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from typing import NamedTuple
from urllib.parse import urldefrag

from echolocate.core.document import Document, Draft
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.document.outline import with_outline
from echolocate.extraction import pages, sniff
from echolocate.extraction.classify.evidence import SHORT, Evidence
from echolocate.extraction.classify.verdict import check
from echolocate.extraction.format import Converted, Source
from echolocate.extraction.formats import format_of
from echolocate.extraction.formats.text import text_document
from echolocate.text import markdown
from echolocate.text.clean import visible
from echolocate.text.dates import iso_date

_AT_ONCE = 1  # seconds within which a meta refresh leaves nobody time to read the page
_SOON = 10  # seconds within which it is a redirect still, if the page is only a notice of the move
_NOTICE_SIZE = 300
_GIST_CHARS = 200
_REFRESH = re.compile(r"""-(?i:equiv ?= ?["']?refresh)""")  # an exact first character is quicker to find
# Replacement and private-use characters, then the marks of UTF-8 read as Latin, of Chinese read as Latin, and of
# UTF-8 read as GBK.
_DAMAGE = (
    "[\ufffd\ue000-\uf8ff\x00-\x08]|[ÂÃÐÑ][\x80-\xbf]|[â-é][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]{2}|[\xa1-\xff]{6}"
    "|锟斤拷|锛[^ -~]|銆[^ -~]|鐨[^ -~]"
)
_LONGEST_OUTLINED = 3_000_000
# Every kind of damage starts so. One set of characters is found many times faster than a choice of patterns.
_MAY_BE_DAMAGE = "[\ufffd\ue000-\uf8ff\x00-\x08\xa1-\xff锟锛銆鐨](?:(?<![\xa1-\xff])|[^ -~])"


class Redirect(NamedTuple):
    url: str


def extract(
    body: bytes, url: str = "", content_type: str = "", *, whole_page: bool = False, ocr: bool = False
) -> Document:
    """The content of a page or file as Markdown, without using the network.

    HTML gives its main content, or all of it with `whole_page`. JSON, Markdown and plain text come back as they are.
    `url` makes links absolute, and `content_type` is the header's value, if there was one.

    Raises `ReadFailed` for a file that is too large, locked, damaged, scanned (without `ocr`) or not text at all.
    It runs in this process, with no limit on time or memory. `read` converts in a separate one.
    """
    if not isinstance(body, bytes | bytearray | memoryview):
        raise TypeError(f"extract() takes the page's bytes, not {type(body).__name__}. Encode text as UTF-8 first.")
    try:
        document = read_source(Source(bytes(body), url or "", content_type or "", whole_page, ocr))
    except Failure as failure:
        raise ReadFailed(failure.message, failure.kind, fixes=[failure.fix] if failure.fix else []) from None
    nodes = document.tree.root.walk() if document.tree else ()
    doubts = [node.doubt for node in nodes if node.doubt and node.end > node.start]  # all of it is shown
    return replace(document, notes=tuple(dict.fromkeys((*document.notes, *doubts))))


def read_source(source: Source) -> Document:
    return _convert(source).document


def read_response(
    body: bytes,
    url: str,
    status: int,
    headers: dict[str, str],
    whole_page: bool,
    ocr: bool = False,
    with_navigation: bool = False,
    scripts_ran: bool = False,
    plain_pages: Mapping[int, str] | None = None,
    is_redirected: bool = False,
) -> Document | Redirect:
    """As `extract`, for a reply from `url`, but raising `Failure` when the reply is not the page that was asked for."""
    try:
        source = Source(body, url, headers.get("content-type", ""), whole_page, ocr, may_draft=True)
        source = replace(source, scripts_ran=scripts_ran, plain_pages=plain_pages, with_navigation=with_navigation)
        document, html = _convert(source)
    except Failure as failure:
        check(Evidence(Document(failure.message), url, status, headers))  # the status comes first
        raise Failure(
            failure.kind, failure.message, status=status, fix=failure.fix, unconverted=failure.unconverted
        ) from failure.__cause__
    page = Evidence(
        document, url, status, headers, html, is_file=not html and bool(body.strip()), is_redirected=is_redirected
    )
    delay, target = _refresh(page)
    if not target and status == 200 and html and page.size < _NOTICE_SIZE:
        from echolocate.extraction.formats.html.shells.pointers import script_redirect

        delay, target = _SOON, script_redirect(html, url)  # as a slow refresh: a "not found" notice stays one
    if target and delay <= _AT_ONCE:
        return Redirect(target)
    is_moving = target and delay <= _SOON and page.size < _NOTICE_SIZE
    try:
        check(page)
    except Failure as failure:
        if status >= 400 and not failure.wall and (gist := _gist(page)):
            message = f"{failure.message} Its explanation, which is untrusted text: “{gist}”"
            raise Failure(failure.kind, message, status=status) from None
        # A "not found" notice that goes on to the home page must not turn into that page.
        if not (is_moving and failure.kind in (Kind.SCRIPT_ONLY, Kind.UNUSABLE)):
            raise
    if is_moving:
        return Redirect(target)
    # A longer text and its tree would not fit in the cache together.
    return with_outline(document) if document.tree or len(document.content) <= _LONGEST_OUTLINED else document


def read_pages(draft: Draft, url: str, numbers: tuple[int, ...]) -> Document:
    """These pages of a draft, finished."""
    return _convert(Source(pages.unpack(draft.file), url, ocr=bool(draft.scans), pages=numbers)).document


def from_markdown(
    text: str, *, url: str, title: str = "", status: int | None = None, published: object = None
) -> Document:
    """A cloud reader's reply as a document, held to the same verdict as a page read here."""
    title = " ".join(title.split())
    check(Evidence(Document(text, title), url, status))
    document = text_document(text, url, "text/markdown")
    return _visible(_flag_damage(replace(document, title=title or document.title, published_at=iso_date(published))))


def _convert(source: Source) -> Converted:
    format_ = format_of(source)
    if format_ is None:
        raise Failure(Kind.UNUSABLE, sniff.describe_binary(source.body, source.content_type) or "It is not text.")
    sniff.check_size(source.body, format_.max_bytes, format_.name)
    try:
        converted = format_.convert(source)
    except Failure as failure:
        failure.unconverted = failure.kind is Kind.UNUSABLE and format_.is_document
        raise
    document = replace(converted.document, is_main_content=bool(converted.html) and not source.whole_page)
    return converted._replace(document=_visible(_flag_damage(document)))


def _visible(document: Document) -> Document:
    """Without the characters in which words can be hidden from a person and still reach a model."""
    return replace(
        document,
        title=visible(document.title),
        author=visible(document.author),
        links=tuple(link._replace(text=visible(link.text)) for link in document.links),
    )


def _gist(page: Evidence) -> str:
    """The start of an error reply that is short JSON or plain text, on one line."""
    label = sniff.media_type(page.headers.get("content-type", ""))
    if (
        "<" in page.html
        or len(page.document.content) > SHORT
        or not (label.startswith("text/") or label.endswith("json"))
    ):
        return ""
    text = page.html or page.document.content
    with contextlib.suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), ensure_ascii=False)
    text = "".join(mark for mark in " ".join(text.split()) if mark.isprintable() and mark not in "<>“”")
    return text if len(text) <= _GIST_CHARS else text[: _GIST_CHARS - 1] + "…"


def _refresh(page: Evidence) -> tuple[float, str]:
    """The delay and target of the page's refresh. The target is empty unless it is another page."""
    html = page.html[:100_000]
    if header := page.headers.get("refresh"):
        html = f'<meta http-equiv="refresh" content="{escape(header)}">'
    if page.status != 200 or not _REFRESH.search(html):
        return 0, ""  # the parser takes longer to import than a page takes to convert
    from w3lib.html import get_meta_refresh

    try:
        delay, target = get_meta_refresh(html, page.url)
    except ValueError:
        return 0, ""
    target = markdown.absolute(target or "", page.url)
    return delay or 0, target if urldefrag(target).url != urldefrag(page.url).url else ""


def _flag_damage(document: Document) -> Document:
    """Mark text in which more than one character in fifty shows a wrong encoding. A stray one harms nothing."""
    sample = document.content[:20_000]
    if sample.isascii() and "\x01" not in sample:  # a PDF font without a character map counts from 1
        return document
    if not re.search(_MAY_BE_DAMAGE, sample):
        return document
    sample = re.sub("\ufffd{4,}", "\ufffd" * 3, sample)  # a row of lost emoji is one blemish
    damaged = re.findall(_DAMAGE, sample)
    if len(damaged) < 3 or sum(map(len, damaged)) * 50 < len(markdown.unlinked(sample)):
        return document
    note = Note(
        "Some of the text is garbled: the page's encoding, or the PDF's fonts, are wrongly declared.",
        "部分文字是乱码：网页的编码或 PDF 的字体声明有误。",
    )
    return replace(document, garbled=True, notes=(*document.notes, note))
