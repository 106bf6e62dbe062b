"""Reading an address or a file as pictures.

The download is an ordinary fetch that keeps the file's bytes, so it has the guard, the logins and the cache of any
other. A web page goes on to the browser. No cloud reader is ever asked.
"""

from __future__ import annotations

import asyncio
from base64 import b64decode
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from echolocate.calls import report
from echolocate.calls.fetch import Fetched, fetch
from echolocate.calls.file import bytes_of
from echolocate.calls.workers import by_deadline
from echolocate.core.document import Document, Omission
from echolocate.core.errors import ReadFailed, UsageError
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.picture import AS_TEXT, NOT_DRAWN, PictureRequest
from echolocate.core.results import ReadResult
from echolocate.engines.kit.declaration import Target
from echolocate.excerpt.pictures import NO_MATCH, embedded, matching_embedded, matching_pages
from echolocate.excerpt.view import ExcerptRequest
from echolocate.extraction import pictures, sniff
from echolocate.extraction.convert import read_source
from echolocate.extraction.format import Source
from echolocate.extraction.formats import format_of, image
from echolocate.process.workers import Workers
from echolocate.routing.call import Call
from echolocate.text.secrets import without_password

_NOTHING_TO_DRAW = Note(
    "Only an image, a PDF, a document's images or a page on the web can be shown as a picture.",
    "只有图片、PDF、文档中的图片或网络上的网页才能以图片形式显示。",
)
_NO_IMAGE = Note(
    "The file, or the part that the #fragment names, has no image that can be shown. Slides, native charts, "
    "pictures inside a sheet's cells and the images of old Office files are not drawn.",
    "该文件（或 #片段 所指的部分）没有可显示的图片；"
    "幻灯片、原生图表、单元格内的图片和旧版 Office 文件中的图片不会被绘制。",
)
_NO_PAGE = Note(
    "The #fragment was not used: a PDF's pages are chosen as in #page=3.",
    "未使用 #片段：PDF 的页面须按 #page=3 的形式指定。",
)
_SCANS = Note("Scanned pages have no text, so they were not searched.", "扫描页没有文字，因此未被搜索。")


async def read_pictures(call: Call, target: Target, asked: ExcerptRequest) -> ReadResult:
    request = PictureRequest(unquote(target.url.partition("#")[2]), asked.wordings, asked.more)
    if call.engine not in ("", "local", "browser"):
        raise UsageError(f"{call.engine} gives no pictures. Only local and browser do.")
    fetched = await _fetch(call, target._replace(whole_page=True), request)
    drawn = fetched.copy.value.document
    url = drawn.url or without_password(target.url)
    if drawn.file:
        drawn = await _drawn(call, Source(b64decode(drawn.file), url.partition("#")[0]), request)
    return replace(
        _result_of(call, drawn, url, request),
        url=without_password(target.url),
        engine=fetched.copy.value.engine,
        warnings=report.warnings_of(call, fetched.route, fetched.copy, drawn.notes),
        attempts=report.attempts_of(call),
        cache_age=fetched.copy.age,
    )


async def read_file_pictures(call: Call, path: Path, asked: ExcerptRequest) -> ReadResult:
    """The path may end in a fragment, as in `report.pdf#page=3`."""
    name, _, fragment = str(path).partition("#")
    if await asyncio.to_thread(path.exists):
        name, fragment = str(path), ""
    file = await asyncio.to_thread(Path(name).absolute)
    source = Source(await asyncio.to_thread(bytes_of, file), file.as_uri())
    request = PictureRequest(unquote(fragment), asked.wordings, asked.more)
    return _result_of(call, await _drawn(call, source, request), source.url, request)


def _result_of(call: Call, drawn: Document, url: str, request: PictureRequest) -> ReadResult:
    return ReadResult(
        url=url,
        final_url=url,
        engine="local",
        title=drawn.title,
        content="",
        links=(),
        total_chars=0,
        queries=request.wordings,
        pictures=tuple(one._replace(url=call.settings.mask.content(one.url)) for one in drawn.pictures),
        warnings=drawn.notes,
        duration=call.elapsed,
    )


async def _fetch(call: Call, target: Target, request: PictureRequest) -> Fetched:
    try:
        if call.engine != "browser":
            fetched = await fetch(call, target._replace(as_file=True))
            if fetched.copy.value.document.file:
                return fetched
    except ReadFailed as failure:
        if failure.kind not in (Kind.BLOCKED, Kind.SCRIPT_ONLY) or call.engine:
            raise
    return await fetch(call, target._replace(screenshot=request))


async def _drawn(call: Call, source: Source, request: PictureRequest) -> Document:
    async with by_deadline(call, NOT_DRAWN, NOT_DRAWN, source.url):
        return await _draw(call, source, request)


async def _draw(call: Call, source: Source, request: PictureRequest) -> Document:
    workers, format_ = call.resources.get(Workers), format_of(source)
    if not source.body:
        raise Failure(Kind.UNUSABLE, pictures.EMPTY)
    if not format_ or not (format_.is_document or format_ is image.FORMAT):
        raise Failure(Kind.UNUSABLE, _NOTHING_TO_DRAW, fix=AS_TEXT)
    sniff.check_size(source.body, format_.max_bytes, format_.name)
    if format_ is image.FORMAT:
        return await workers.run(pictures.draw_image, source, request)

    is_pdf = sniff.is_pdf(source.body)
    # A fragment comes first: a model that asks for a page tends to repeat its question.
    is_chosen = request.names_pages if is_pdf else bool(request.fragment)
    wordings = () if is_chosen else request.wordings
    text = await _text_of(call, source) if wordings or not is_pdf else Document("")
    if is_pdf:
        numbers = await workers.run(matching_pages, text, wordings) if wordings else []
        drawn = await workers.run(pictures.draw_pages, source, request, numbers)
        has_match = bool(numbers)
    else:
        parts = await workers.run(matching_embedded, text, wordings) if wordings else []
        if not (chosen := parts or embedded(text, request.fragment)):
            raise Failure(Kind.UNUSABLE, _NO_IMAGE, fix=AS_TEXT)
        drawn = await workers.run(pictures.draw_embedded, source, request, chosen, embedded(text))
        has_match = bool(parts)
    notes = [NO_MATCH] if wordings and not has_match else []
    notes += [_NO_PAGE] if request.fragment and not is_chosen else []
    notes += [_SCANS] if any(one.kind == "scan" for one in text.omitted) else []
    return replace(drawn, notes=(*notes, *drawn.notes))


async def _text_of(call: Call, source: Source) -> Document:
    """It only serves to choose pictures, so a long PDF stays a draft."""
    try:
        document = await call.resources.get(Workers).run(read_source, replace(source, may_draft=True))
    except Failure as failure:
        if failure.kind is not Kind.UNUSABLE or not sniff.is_pdf(source.body):
            raise
        return Document("", omitted=(Omission("scan"),))  # if it is damaged instead, drawing it will say so
    return replace(document, draft=None)
