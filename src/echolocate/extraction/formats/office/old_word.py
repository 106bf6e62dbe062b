"""What the converter misses in an old Word file: tracked deletions, raised digits, signs, headers and text boxes.

The streams of such a file point into each other by offset. So nothing in it may move.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from echolocate.extraction.formats.office import fields, margins, symbols
from echolocate.extraction.formats.office.compound import Streams

_SIGNATURE = b"\xec\xa5"
_PAGE = 512
_DELETED, _POSITION, _SYMBOL = 0x0800, 0x2A48, 0x6A09
_STRUCK_TWICE, _STRUCK = b"\x53\x2a\x01", b"\x37\x08\x01"
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_SOFT_HYPHEN = "\x1f"  # which the converter drops
_POSITIONED = {1: str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"), 2: str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")}
_IN_ONE_BYTE = str.maketrans("\u03bc\u2212", "\xb5-")
_BARE_FIELD = re.compile("\x13([^\x13\x14\x15]+)\x14?\x15")
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")


class OldWordFile(NamedTuple):
    body: bytes
    margins: list[str]
    """The lines of its page headers and footers."""
    boxes: list[str]
    """The lines of its text boxes."""


class _Piece(NamedTuple):
    """A stretch of the main stream that holds text."""

    start: int
    end: int
    encoding: str


def mended(body: bytes) -> OldWordFile:
    """Any other file, and one that is damaged, comes back as it was."""
    try:
        return _mended(body)
    except (struct.error, LookupError, ValueError):
        return OldWordFile(body, [], [])


def _mended(body: bytes) -> OldWordFile:
    streams = Streams(body)
    main = bytearray(streams.read("WordDocument"))
    version, flags = struct.unpack_from("<H6xH", main, 2)
    if not main.startswith(_SIGNATURE) or version < 0xC1 or flags & 0x100:  # before Word 97, or locked
        raise ValueError
    table = streams.read("1Table" if flags & 0x200 else "0Table")

    def listed(field: int) -> bytes:
        start, size = struct.unpack_from("<II", main, field)
        return table[start : start + size]

    pieces = list(_pieces(listed(0x1A2)))
    if sum(abs(piece.end - piece.start) for piece in pieces) > len(main):
        raise ValueError
    runs: list[tuple[int, int, dict[int, int]]] = []
    for page in _format_pages(listed(0xFA)):
        main[page] = main[page].replace(_STRUCK_TWICE, _STRUCK)
        runs += _runs(main[page])
    fonts = list(_fonts(listed(0x112)))
    for start, end, properties in runs:
        for piece in pieces:
            if piece.start < end and start < piece.end:
                _mend(main, _Piece(max(start, piece.start), min(end, piece.end), piece.encoding), properties, fonts)
    for piece in pieces:
        _rewrite(main, piece, _BARE_FIELD.sub(_equation, _text(main, piece)))
    # The parts of the text follow each other, and are counted in UTF-16 units.
    text = b"".join(_text(main, piece).encode("utf-16-le", "surrogatepass") for piece in pieces)
    edges = accumulate(struct.unpack_from("<8I", main, 0x4C), initial=0)
    parts = [_lines(text[2 * start : 2 * end].decode("utf-16-le", "replace")) for start, end in pairwise(edges)]
    _, _, headers, _, _, _, boxes, header_boxes = parts
    return OldWordFile(streams.with_stream("WordDocument", main), margins.telling(headers + header_boxes), boxes)


def _pieces(listing: bytes) -> Iterator[_Piece]:
    at = 0
    while listing[at] == 1:
        at += 3 + struct.unpack_from("<H", listing, at + 1)[0]
    count = (len(listing) - at - 9) // 12
    edges = struct.unpack_from(f"<{count + 1}I", listing, at + 5)
    for index, (first, last) in enumerate(pairwise(edges)):
        (place,) = struct.unpack_from("<I", listing, at + 11 + 4 * count + 8 * index)
        if place & 1 << 30:
            start = (place ^ 1 << 30) // 2
            yield _Piece(start, start + last - first, "cp1252")
        else:
            yield _Piece(place, place + 2 * (last - first), "utf-16-le")


def _fonts(listing: bytes) -> Iterator[str]:
    at = 4
    while at < len(listing):
        record, at = listing[at + 1 :][: listing[at]], at + 1 + listing[at]
        yield record[39:].decode("utf-16-le", "replace").partition("\0")[0]


def _format_pages(listing: bytes) -> list[slice]:
    """The pages of the main stream that say how each run of text is set."""
    count = (len(listing) - 4) // 8
    numbers = set(struct.unpack_from(f"<{count}I", listing, 4 * count + 4))
    return [slice(number * _PAGE, (number + 1) * _PAGE) for number in numbers]


def _runs(page: bytearray) -> Iterator[tuple[int, int, dict[int, int]]]:
    """Where each run that needs mending starts and ends in the main stream, and its properties."""
    edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
    for (start, end), half in zip(pairwise(edges), page[4 * len(edges) :], strict=False):
        properties = _properties(page[2 * half + 1 :][: page[2 * half]]) if half else {}
        if properties.keys() & {_DELETED, _POSITION, _SYMBOL}:
            yield start, end, properties


def _properties(data: bytearray) -> dict[int, int]:
    found, at = {}, 0
    while at + 3 <= len(data):
        name, first = struct.unpack_from("<HB", data, at)
        start, at = at + 2, at + 2 + (_OPERAND_SIZES[name >> 13] or 1 + first)
        found[name] = int.from_bytes(data[start:at], "little")
    return found


def _mend(main: bytearray, run: _Piece, properties: dict[int, int], fonts: list[str]) -> None:
    text = _text(main, run)
    if properties.get(_DELETED, 0) & 1:
        _rewrite(main, run, re.sub("[^\0-\x1f]", _SOFT_HYPHEN, text))  # the ends of cells and paragraphs stay
    elif _SYMBOL in properties:  # the text has only a bracket in its place
        code, font = divmod(properties[_SYMBOL], 1 << 16)
        sign = symbols.sign("".join(fonts[font : font + 1]), code)
        if run.encoding == "cp1252":
            sign = sign.translate(_IN_ONE_BYTE).encode("cp1252", "replace").decode("cp1252")
        _rewrite(main, run, text.replace("(", sign if len(sign) == 1 else "?"))
    else:
        _rewrite(main, run, text.translate(_POSITIONED.get(properties.get(_POSITION, 0), {})))


def _equation(field: re.Match[str]) -> str:
    text = fields.equation(field[1])
    return text.ljust(len(field[0]), _SOFT_HYPHEN) if 0 < len(text) <= len(field[0]) else field[0]


def _rewrite(main: bytearray, piece: _Piece, text: str) -> None:
    """Only if the piece's encoding has all of the text's characters."""
    data = text.encode(piece.encoding, "ignore")
    if len(data) == piece.end - piece.start:
        main[piece.start : piece.end] = data


def _text(main: bytearray, piece: _Piece) -> str:
    return main[piece.start : piece.end].decode(piece.encoding, "replace")


def _lines(text: str) -> list[str]:
    text = _FIELD_CODE.sub("", text).replace("\x1e", "-")
    lines = (re.sub("[\0-\x08\x0e-\x1f]", "", line).strip() for line in re.split("[\r\x07]", text))
    return list(filter(None, lines))
