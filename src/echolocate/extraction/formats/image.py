"""Images, whose text is recognised."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING

from echolocate.core.document import Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.extraction import ocr, pages
from echolocate.extraction.format import MB, Converted, Format, Source

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 50_000_000
_KINDS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|\0...ftypavi[fs]|BM....\0\0\0\0|II\*\0|MM\0\*", re.DOTALL
)
TALL = 2.5  # times its width; such a picture is read in strips, since shrinking it would blur its text
_CUT = Note("The image was cut: only its first part was read.", "图片已截断：只读取了开头部分。")
_NO_TEXT = Note("The file is an image, so it has no text to read.", "该文件是图片，没有可直接读取的文字。")
_NOT_RECOGNISED = Note("The file is an image in which no text was recognised.", "该文件是图片，未从中识别出文字。")
_DAMAGED = Note("The image is damaged or incomplete.", "图片已损坏或不完整。")
_TOO_LARGE = Note(
    "The image has more than {millions} million pixels, the most that is read.",
    "图片超过 {myriads} 万像素的读取上限。",
    millions=MOST_PIXELS // 10**6,
    myriads=MOST_PIXELS // 10**4,
)
_NEAR = 48  # a grey this close to white or black is hard to see on it


def _convert(source: Source) -> Converted:
    if not source.ocr:
        raise ocr.switched_off(_NO_TEXT)
    ocr.require()
    picture, is_cut = _opened(source.body)
    nodes = ocr.read(picture)
    if not nodes:
        raise Failure(Kind.UNUSABLE, _NOT_RECOGNISED)
    document = pages.document(
        nodes,
        url=source.url,
        notes=(ocr.RECOGNISED, _CUT) if is_cut else (ocr.RECOGNISED,),
        omitted=(Omission("cut"),) if is_cut else (),
    )
    return Converted(document)


def _opened(body: bytes) -> tuple[Image, bool]:
    """The picture at a size that can be recognised, and whether some of it is left out."""
    picture, has_more = decoded(body)
    is_tall = picture.height > TALL * picture.width
    picture.thumbnail((ocr.LONGEST_SIDE // 2, picture.height) if is_tall else (ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
    height = min(picture.height, ocr.MOST_STRIPS * ocr.STRIP)
    return picture.crop((0, 0, picture.width, height)), has_more or height < picture.height


def decoded(body: bytes) -> tuple[Image, bool]:
    """The picture, upright and opaque; and whether the file has further pages."""
    from PIL import Image, ImageOps

    too_large = Failure(Kind.UNUSABLE, _TOO_LARGE)
    try:
        file = Image.open(io.BytesIO(body), formats=_KINDS)
        if file.width * file.height > MOST_PIXELS:
            raise too_large
        has_more = file.format == "TIFF" and getattr(file, "is_animated", False)
        picture = ImageOps.exif_transpose(file)
        if picture.mode.startswith("I;16"):  # Pillow would make all but its darkest greys white
            picture = picture.convert("I").point(lambda grey: grey / 256)
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, RuntimeError):
        raise Failure(Kind.UNUSABLE, _DAMAGED) from None
    if picture.mode == "RGB":
        picture.info.clear()  # which saving would pass on
        return picture, has_more
    paper = Image.new("RGB", picture.size, _background(picture))
    paper.paste(picture, mask=picture)
    return paper, has_more


def _background(picture: Image) -> str:
    """White, unless more of what borders on the transparent parts would vanish on it, as in a dark theme's chart."""
    from PIL import ImageChops

    opacity = picture.getchannel("A")
    borders = ImageChops.subtract(opacity, ImageChops.offset(opacity, 1))
    greys = picture.convert("L").histogram(borders)
    return "black" if sum(greys[-_NEAR:]) > sum(greys[:_NEAR]) else "white"


FORMAT = Format("image", 15, 20 * MB, lambda source: bool(_SIGNATURE.match(source.body)), _convert)
