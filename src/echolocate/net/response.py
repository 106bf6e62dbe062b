"""A response whose body is still arriving. It is inflated only as far as it is asked for, so a bomb stays small."""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import AsyncGenerator

import h11

from echolocate.core.failure import Failure, Kind

_COMPRESSED = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd"})
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_STEP = 1 << 20


class Response:
    def __init__(self, response: h11.Response, wire: AsyncGenerator[bytes]) -> None:
        self.status = response.status_code
        self.fields = [(name.decode(), value.decode("latin-1")) for name, value in response.headers]
        self.headers = dict(self.fields)
        """Names in lower case. `fields` also has those that repeat."""
        self._encoding = self.headers.get("content-encoding", "").lower()
        self._wire = wire
        self._chunks = self._inflated() if self._encoding in _COMPRESSED else self._wire
        self._received: list[bytes] = []
        self._size = 0

    @property
    def length(self) -> int | None:
        """The size that the server announces, which for a compressed body is less than the real one."""
        announced = self.headers.get("content-length", "")
        return int(announced) if announced.isdecimal() else None

    async def first(self, size: int) -> bytes:
        """The first `size` bytes of the body, or all of a shorter one. A later call may ask for more."""
        await self._receive(size)
        return b"".join(self._received)[:size]

    async def whole(self, limit: int) -> bytes | None:
        """The body, or None as soon as it is known to be larger than `limit`."""
        if (self.length or 0) > limit:
            return None
        await self._receive(limit + 1)
        return None if self._size > limit else b"".join(self._received)

    async def aclose(self) -> None:
        await self._chunks.aclose()
        await self._wire.aclose()

    async def _receive(self, size: int) -> None:
        while self._size < size and (chunk := await anext(self._chunks, None)) is not None:
            self._received.append(chunk)
            self._size += len(chunk)

    async def _inflated(self) -> AsyncGenerator[bytes]:
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        started = False
        async for chunk in self._wire:
            started = True
            while not inflater.eof:
                try:
                    piece = inflater.decompress(chunk, _STEP)
                except zlib.error:
                    raise self._damaged() from None
                yield piece
                if len(piece) < _STEP:
                    break
                chunk = inflater.unconsumed_tail
                await asyncio.sleep(0)  # one chunk can hold 64 MB, and other calls share this loop
        if started and not inflater.eof:
            raise self._damaged()

    def _damaged(self) -> Failure:
        message = f"the reply's {self._encoding} compression cannot be undone"
        return Failure(Kind.NETWORK, message, fix="Try again: the server, or a proxy on the way, is at fault.")
