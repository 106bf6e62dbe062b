"""The small file system that an old Office file is."""

from __future__ import annotations

import struct

_SMALL_STREAM, _SMALL_SECTOR = 4096, 64


class Streams:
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
