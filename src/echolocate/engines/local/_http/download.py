"""Taking a response's body, or as little of it as tells that it is too large or that no format reads it."""

from __future__ import annotations

import re
from typing import NamedTuple

from echolocate.core.failure import Failure, Kind
from echolocate.extraction.format import HEAD_BYTES, MB, Source
from echolocate.extraction.formats import format_of
from echolocate.net.response import Response

SMALL_BYTES = 2 * MB
"""A body up to this size needs no share of the memory budget."""
_UNSEEN_BYTES = 256 * 1024  # up to this size a file is simply downloaded, and the converter says what it is
_PAGE_START = re.compile(rb"<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)


class Download(NamedTuple):
    url: str
    status: int
    headers: dict[str, str]
    body: bytes = b""
    fault: str = ""
    """Why `body` is only a part of the file, as the rest of a sentence that starts with the host."""


class Size(NamedTuple):
    limit: int
    """The most that is read of such a file."""
    expected: int
    """The most that this one can come to."""
    format_name: str = "file"


async def measure(response: Response, url: str, ocr: bool) -> Size:
    """Judges a successful response by its start. Raises a `Failure` for a file that is not worth its download."""
    announced = response.length or 0
    if announced <= _UNSEEN_BYTES and not await response.exceeds(_UNSEEN_BYTES):
        return Size(_UNSEEN_BYTES, _UNSEEN_BYTES)
    head = Source(await response.first(HEAD_BYTES), url, response.headers.get("content-type", ""), ocr=ocr)
    format_ = format_of(head)
    if format_ is None:
        size = f"{announced / MB:,.1f} MB" if announced else "size not given"
        message = f"This is a binary file ({head.media_type[:100] or 'type not given'}, {size}), which cannot be read."
        raise Failure(Kind.UNUSABLE, message, status=response.status)
    if announced > format_.max_bytes:
        raise _too_large(response, format_.name, format_.max_bytes)
    if announced and not response.is_compressed:
        expected = announced
    else:
        expected = format_.max_bytes if await response.exceeds(SMALL_BYTES) else SMALL_BYTES
    return Size(format_.max_bytes, expected, format_.name)


async def take(response: Response, url: str, size: Size) -> Download:
    body = await response.whole(size.limit)
    if body is None:
        raise _too_large(response, size.format_name, size.limit)
    fault = response.fault or _why_partial(response, body)
    return Download(url, 200 if response.status == 206 else response.status, response.headers, body, fault)


async def take_error(response: Response, url: str) -> Download:
    """Enough to tell a wall from an error."""
    return Download(url, response.status, response.headers, await response.first(MB))


def _why_partial(response: Response, body: bytes) -> str:
    if response.status == 206:
        span = re.fullmatch(r"bytes 0-(\d{1,15})/(\d{1,15})", response.headers.get("content-range", "").strip())
        is_everything = span and int(span[1]) + 1 == int(span[2])
        return "" if is_everything else "sent only a part of the file (HTTP 206)"
    is_page = "html" in response.headers.get("content-type", "") and _PAGE_START.search(body, 0, HEAD_BYTES)
    if is_page and not response.is_delimited and not _PAGE_END.search(body):
        return "closed the connection before the end of the page"
    return ""


def _too_large(response: Response, name: str, limit: int) -> Failure:
    message = f"The {name} is larger than {limit // MB} MB, the most that is read."
    return Failure(Kind.UNUSABLE, message, status=response.status)
