"""What the converter misses in an old Word file: tracked deletions, raised digits, page headers and text boxes.

Such a file is a small file system, whose streams point into each other by offset. So nothing in it may move.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from echolocate.extraction.formats.office import fields, margins

_SIGNATURE = b"\xec\xa5"
_SMALL_STREAM, _SMALL_SECTOR, _PAGE = 4096, 64, 512
_DELETED, _POSITION = 0x0800, 0x2A48
_STRUCK_TWICE, _STRUCK = b"\x53\x2a\x01", b"\x37\x08\x01"
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_SOFT_HYPHEN = "\x1f"  # which the converter drops
_POSITIONED = {1: str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"), 2: str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")}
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
    streams = _Streams(body)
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
    for start, end, properties in runs:
        for piece in pieces:
            if piece.start < end and start < piece.end:
                _mend(main, _Piece(max(start, piece.start), min(end, piece.end), piece.encoding), properties)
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
        if properties.keys() & {_DELETED, _POSITION}:
            yield start, end, properties


def _properties(data: bytearray) -> dict[int, int]:
    """The first byte of each property's value."""
    found, at = {}, 0
    while at + 3 <= len(data):
        name, value = struct.unpack_from("<HB", data, at)
        found[name] = value
        at += 2 + (_OPERAND_SIZES[name >> 13] or 1 + value)
    return found


def _mend(main: bytearray, run: _Piece, properties: dict[int, int]) -> None:
    text = _text(main, run)
    if properties.get(_DELETED, 0) & 1:
        _rewrite(main, run, re.sub("[^\0-\x1f]", _SOFT_HYPHEN, text))  # the ends of cells and paragraphs stay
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


class _Streams:
    """The streams at the top of a compound file."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        power, directory, small_chains, listing = struct.unpack_from("<H16xI8xI4xI", body, 0x1E)
        self._size = 1 << min(power, 12)
        sectors = _numbers(body[0x4C:0x200])
        while listing < len(body) // self._size and len(sectors) < len(body) // self._size:
            *more, listing = _numbers(self._joined([(listing + 1) * self._size]))
            sectors += more
        self._chains = _numbers(self._joined([(sector + 1) * self._size for sector in sectors]))
        self._small_chains = _numbers(self._joined(self._places(small_chains)))
        listed = self._joined(self._places(directory))
        entries = list(struct.iter_unpack("<64sH2xIII36xII4x", listed))
        self._small_places = [
            place + at for place in self._places(entries[0][5]) for at in range(0, self._size, _SMALL_SECTOR)
        ]
        self._streams: dict[str, tuple[int, int]] = {}
        waiting, seen = [entries[0][4]], set()
        while waiting:  # an embedded file has streams of the same names, further down
            if (index := waiting.pop()) < len(entries) and index not in seen:
                seen.add(index)
                name, length, left, right, _, start, size = entries[index]
                self._streams[name[: length - 2].decode("utf-16-le", "replace")] = start, size
                waiting += left, right

    def read(self, name: str) -> bytes:
        places, size = self._sectors(name)
        return b"".join(self._body[place : place + size] for place in places)

    def with_stream(self, name: str, data: bytearray) -> bytes:
        """The file, with new data of the same length in a stream."""
        body = bytearray(self._body)
        places, size = self._sectors(name)
        for index, place in enumerate(places):
            body[place : place + size] = data[index * size : (index + 1) * size]
        return bytes(body)

    def _sectors(self, name: str) -> tuple[list[int], int]:
        """Where a stream's sectors start in the file, and their size."""
        start, size = self._streams[name]
        if size < _SMALL_STREAM:
            return [self._small_places[sector] for sector in _chain(self._small_chains, start)], _SMALL_SECTOR
        return self._places(start), self._size

    def _places(self, start: int) -> list[int]:
        return [(sector + 1) * self._size for sector in _chain(self._chains, start)]

    def _joined(self, places: list[int]) -> bytes:
        return b"".join(self._body[place : place + self._size] for place in places)


def _numbers(data: bytes) -> list[int]:
    return list(struct.unpack_from(f"<{len(data) // 4}I", data))


def _chain(following: list[int], sector: int) -> list[int]:
    sectors: dict[int, None] = {}
    while sector < len(following) and sector not in sectors:
        sectors[sector] = None
        sector = following[sector]
    return list(sectors)
