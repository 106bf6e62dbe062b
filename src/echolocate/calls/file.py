"""Reading a file on this machine. No tool leads here."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path

from echolocate.calls import report
from echolocate.calls.fetch import masked
from echolocate.calls.read import result_of, view_of
from echolocate.calls.workers import by_deadline
from echolocate.core.causes import CAUSES
from echolocate.core.errors import ReadFailed, UsageError
from echolocate.core.failure import Kind
from echolocate.core.note import Note
from echolocate.core.results import ReadResult
from echolocate.excerpt.view import ExcerptRequest
from echolocate.extraction import formats
from echolocate.extraction.convert import read_source
from echolocate.extraction.format import Source
from echolocate.process.workers import Workers
from echolocate.routing.call import Call

_UNUSABLE = CAUSES[Kind.UNUSABLE].what
_TOO_LATE = Note("The deadline passed before the file was converted.", "文件转换超时。")


async def read_file(call: Call, path: Path, request: ExcerptRequest, whole_page: bool) -> ReadResult:
    body = await asyncio.to_thread(bytes_of, path)
    url = path.absolute().as_uri()  # noqa: ASYNC240 (it only joins names)
    content_type = "text/html" if path.suffix.lower() in (".html", ".htm", ".xhtml") else ""
    source = Source(body, url, content_type, whole_page, call.settings.general["ocr"], may_draft=True)
    async with by_deadline(call, _TOO_LATE, _UNUSABLE, str(path)):
        document = masked(await call.resources.get(Workers).run(read_source, source), call.settings.mask)
    if not document.content.strip():
        raise report.failure(ReadFailed, _UNUSABLE, Kind.UNUSABLE, call, ["It has no text."], url=str(path))
    document, view = await view_of(call, document, request)
    return replace(result_of(document, view, request), url=url, final_url=url, duration=call.elapsed)


def bytes_of(path: Path) -> bytes:
    """One byte more than any format takes is enough for it to refuse."""
    if not path.is_file():
        raise UsageError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    try:
        with path.open("rb") as file:
            return file.read(max(format_.max_bytes for format_ in formats.discover()) + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be opened: {error.strerror}.") from None
