"""Taking a response's body, or as little of it as tells that it is too large or not text."""

from __future__ import annotations

from typing import NamedTuple

from echolocate.core.failure import Failure, Kind
from echolocate.extraction.sniff import MAX_PDF_BYTES, MAX_TEXT_BYTES, describe_binary, media_type
from echolocate.net.response import Response

_MB = 1024**2
_SMALL = 256 * 1024  # up to this size a file is simply downloaded, and its bytes say what it is
_HEAD = 2048
_MAYBE_TYPESCRIPT = "video/mp2t"  # what servers call any file that ends in .ts
_NEVER_TEXT = (
    *("video/", "audio/", "application/zip", "application/x-zip", "application/gzip", "application/x-gzip"),
    *("application/x-tar", "application/x-7z", "application/x-xz", "application/x-iso9660", "application/vnd.rar"),
)


class Download(NamedTuple):
    url: str
    status: int
    headers: dict[str, str]
    body: bytes = b""
    description: str = ""
    """Stands for a large binary file, which was not downloaded."""


async def take(incoming: Response, url: str) -> Download:
    download = Download(url, incoming.status, incoming.headers)
    if not 200 <= incoming.status < 300:
        return download._replace(body=await incoming.first(_MB))  # enough to tell a wall from an error
    label, length = media_type(incoming.headers.get("content-type", "")), incoming.length
    announced = length or 0
    if announced > _SMALL and label.startswith(_NEVER_TEXT) and label != _MAYBE_TYPESCRIPT:
        return download._replace(description=_describe(label, length))
    if announced > MAX_PDF_BYTES and label == "application/pdf":
        raise _too_large(incoming, is_pdf=True)
    if announced > MAX_TEXT_BYTES and (label.startswith("text/") or label.endswith(("json", "xml"))):
        raise _too_large(incoming, is_pdf=False)

    head = await incoming.first(_HEAD if length else _SMALL + 1)
    is_pdf = b"%PDF-" in head[:1024]
    if (
        not is_pdf
        and max(announced, len(head)) > _SMALL
        and describe_binary(head, incoming.headers.get("content-type", ""))
    ):
        return download._replace(description=_describe(label, length))
    body = await incoming.whole(MAX_PDF_BYTES if is_pdf else MAX_TEXT_BYTES)
    if body is None:
        raise _too_large(incoming, is_pdf=is_pdf)
    return download._replace(body=body)


def _describe(label: str, length: int | None) -> str:
    size = f"{length / _MB:,.1f} MB" if length else "size not given"
    return f"This is a binary file ({label[:100] or 'type not given'}, {size}), which cannot be read as text."


def _too_large(incoming: Response, *, is_pdf: bool) -> Failure:
    what, limit = ("PDF", MAX_PDF_BYTES) if is_pdf else ("page", MAX_TEXT_BYTES)
    message = f"The {what} is larger than {limit // _MB} MB, the most that is read."
    return Failure(Kind.UNUSABLE, message, status=incoming.status)
