"""A tab's only way to the network: an HTTP proxy on loopback, which opens each connection through our guard.

The browser resolves no name and dials no address itself, so frames, workers, WebSockets and redirects need no rule of
their own. The proxy listens for one read, and serves only a client that has its password.
"""

from __future__ import annotations

import asyncio
import re
import secrets
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from urllib.parse import urlsplit

from echolocate.core.failure import Failure, Kind
from echolocate.net.errors import NoTunnel, ProxyFailure
from echolocate.net.listener import Listener
from echolocate.net.network import until_first

OpenStream = Callable[[str, bytes], Awaitable[tuple[asyncio.StreamReader, asyncio.StreamWriter]]]

USER = "echolocate"
MAX_BYTES = 100 << 20
_CHUNK = 64 << 10
_TLS_HANDSHAKE = b"\x16"
_CHALLENGE = b'HTTP/1.1 407 \r\nProxy-Authenticate: Basic realm=""\r\nContent-Length: 0\r\nConnection: close\r\n\r\n'
_TO_HTTPS = b"HTTP/1.1 307 \r\nLocation: https://%s/%s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
_CLOSE = b"Connection: close\r\n"


class Gateway(Listener):
    def __init__(self) -> None:
        super().__init__(self._answer)
        self.open_stream: OpenStream | None = None  # connects to an origin, or raises a `Failure`
        self.password = secrets.token_hex(16)
        self.failures: dict[str, Failure] = {}  # the last for each host
        self._login = b"Basic " + b64encode(f"{USER}:{self.password}".encode())
        self._bytes = 0

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            head = await reader.readuntil(b"\r\n\r\n")
            if not secrets.compare_digest(_field(head, b"proxy-authorization"), self._login):
                writer.write(_CHALLENGE)
                return
            method, target, _ = head.decode("latin-1").split(" ", 2)
            url = f"//{target}" if method == "CONNECT" else target
            try:
                await (
                    self._tunnel(target, reader, writer) if method == "CONNECT" else self._relay(head, reader, writer)
                )
            except Failure as failure:
                self.failures[urlsplit(url).hostname or ""] = failure

    async def _open_stream(self, origin: str, head: bytes = b"") -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self.open_stream is None:
            raise ConnectionRefusedError
        return await self.open_stream(origin, head)

    async def _tunnel(self, authority: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """The guard asks less of a host that must show a certificate, and a plain WebSocket is tunnelled too."""
        writer.write(b"HTTP/1.1 200 \r\n\r\n")
        first = await reader.readexactly(1)
        scheme = "https" if first == _TLS_HANDSHAKE else "http"
        site_reader, site_writer = await self._open_stream(f"{scheme}://{authority}")
        with closing(site_writer):
            site_writer.write(first)
            await until_first(self._copy(reader, site_writer), self._copy(site_reader, writer))

    async def _relay(self, head: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Pass on one plain request. The next may be for another host, so it must come on a new connection."""
        request_line, *fields = head.splitlines(keepends=True)[:-1]
        method, url, version = request_line.split(b" ")
        authority, _, path = url.removeprefix(b"http://").partition(b"/")
        kept = [field for field in fields if not field.lower().startswith((b"proxy-", b"connection:"))]
        request = b"".join([method, b" /", path, b" ", version, *kept, _CLOSE, b"\r\n"])
        try:
            site_reader, site_writer = await self._open_stream(f"http://{authority.decode()}", request)
        except NoTunnel:
            if b":" in authority:
                raise
            writer.write(_TO_HTTPS % (authority, path))
            return

        async def ask() -> None:
            await self._copy(reader, site_writer, int(_field(head, b"content-length") or 0))
            await reader.read(1)  # the browser has left

        async def answer() -> None:
            status = await site_reader.readuntil(b"\n")
            if status.split()[1:2] == [b"407"]:  # the browser would take it for ours
                raise ProxyFailure(
                    Kind.NETWORK, "the proxy wants a user name and password, or refused those in its URL"
                )
            writer.write(status + _CLOSE)
            await self._copy(site_reader, writer)

        with closing(site_writer):
            await until_first(ask(), answer())

    async def _copy(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, most: int = MAX_BYTES + 1
    ) -> None:
        while data := await reader.read(min(most, _CHUNK)):
            most -= len(data)
            self._bytes += len(data)
            if self._bytes > MAX_BYTES:
                raise Failure(Kind.UNUSABLE, f"The page loads more than {MAX_BYTES >> 20} MB, the most that is read.")
            writer.write(data)
            await writer.drain()


def _field(head: bytes, name: bytes) -> bytes:
    found = re.search(rb"\r\n" + name + rb": *([^\r]*)", head, re.IGNORECASE)
    return found[1] if found else b""
