"""Drawing a file's pictures: an image, a PDF's pages, or the images inside a document. It runs in a worker.

Every picture is decoded and encoded again, so a model gets only pixels, at a size that it can use.
"""

from __future__ import annotations

import io
import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from echolocate.core.document import Document
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.picture import SIDE, STEP, Picture, PictureKind, PictureRequest, pieces_in
from echolocate.extraction import sniff
from echolocate.extraction.archive import Package, damage_reported
from echolocate.extraction.format import HEAD_BYTES, Source
from echolocate.extraction.formats import image

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_SIDE = 2000  # Claude refuses more in a conversation with many pictures, and dsh keeps 2,048
_LARGEST_PNG = 600_000  # bytes; what needs more is a photograph or a scan, and suits JPEG
_PREVIEW_SIDE = 560
_FIRST = Note("The file has several pages, and only the first can be shown.", "该文件有多页，只能显示第一页。")
EMPTY = Note("The file is empty.", "该文件是空的。")


def as_file(source: Source) -> Document:
    """A download that is kept as it is, to be drawn later. Of a web page, which only a browser can draw, nothing is."""
    if not source.body:
        raise Failure(Kind.UNUSABLE, EMPTY)
    is_page = sniff.is_html(replace(source, body=source.body[:HEAD_BYTES])) or source.media_type == "image/svg+xml"
    return Document("", url=source.url, file="" if is_page else b64encode(source.body).decode())


def draw_image(source: Source, request: PictureRequest) -> Document:
    picture, has_more = image.decoded(source.body)
    if picture.height <= max(_LONGEST_SIDE, image.TALL * picture.width):
        return Document("", pictures=(_encoded(picture, "image", 1, 1, source.url),), notes=(_FIRST,) * has_more)
    picture.thumbnail((SIDE, picture.height))
    total = pieces_in(picture.height)
    numbers, notes = request.take(request.pages(total) or range(1, total + 1))

    def piece(number: int) -> Picture:
        top = (number - 1) * STEP
        part = picture.crop((0, top, picture.width, min(top + SIDE, picture.height)))
        return _encoded(part, "image", number, total, f"{source.url}#page={number}")

    return Document("", pictures=tuple(map(piece, numbers)), notes=notes)


def draw_pages(source: Source, request: PictureRequest, matching: Sequence[int]) -> Document:
    from echolocate.extraction.formats.pdf.reader import opened

    def page(number: int) -> Picture:
        sheet = pdf[number - 1]
        drawn = sheet.render(scale=_scale(*sheet.get_size())).to_pil()
        return _encoded(drawn, "page", number, len(pdf), f"{source.url}#page={number}")

    with opened(source.body) as pdf:
        pdf.init_forms()  # or else what is filled in stays blank
        every_page = range(1, len(pdf) + 1)
        numbers, notes = request.take(request.pages(len(pdf)) or matching or every_page)
        return Document("", pictures=tuple(map(page, numbers)), notes=notes)


def draw_embedded(source: Source, request: PictureRequest, chosen: Sequence[str], every: Sequence[str]) -> Document:
    """`chosen` and `every` are `#part=` addresses in a ZIP package."""

    def embedded(part: str) -> Picture:
        with damage_reported():
            body = Package(source.body).open(part.removeprefix("#part="), image.FORMAT.max_bytes).read()
        return _encoded(image.decoded(body)[0], "embedded", every.index(part) + 1, len(every), source.url + part)

    parts, notes = request.take(chosen)
    return Document("", pictures=tuple(map(embedded, parts)), notes=notes)


def preview(picture: Picture) -> str:
    """A small copy for a person, as a `data:` URL."""
    small, _ = image.decoded(picture.data)
    small.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE))
    return f"data:image/jpeg;base64,{b64encode(_saved(small, 'JPEG', quality=70)).decode()}"


def save(picture: Picture, path: Path) -> None:
    """In the format that the name's ending says."""
    is_png = path.suffix.lower() == ".png"
    if is_png == (picture.media_type == "image/png"):
        path.write_bytes(picture.data)
    else:
        path.write_bytes(_saved(image.decoded(picture.data)[0], "PNG" if is_png else "JPEG", quality=88))


def _scale(width: float, height: float) -> float:
    """The factor that makes something as large as a model can use."""
    return min(SIDE / math.sqrt(width * height), _LONGEST_SIDE / max(width, height))


def _encoded(picture: Image, kind: PictureKind, number: int, total: int, url: str) -> Picture:
    if (scale := _scale(*picture.size)) < 0.99:
        picture.thumbnail((max(1, picture.width * scale), max(1, picture.height * scale)))
    media_type, data = "image/png", _saved(picture, "PNG", compress_level=2)
    if len(data) > _LARGEST_PNG:
        media_type, data = "image/jpeg", _saved(picture, "JPEG", quality=88)
    return Picture(kind, number, total, url, *picture.size, media_type, b64encode(data).decode())


def _saved(picture: Image, format_: str, **options: int) -> bytes:
    file = io.BytesIO()
    picture.save(file, format_, **options)
    return file.getvalue()
