"""A SOCKS5 proxy on loopback, for wreq alone. wreq would give a host's name to the user's proxy, and not its address.

The user name that wreq sends is a secret token for one route. The host that it then asks for is ignored.
"""

from __future__ import annotations

import asyncio
import secrets
from contextlib import closing, suppress
from weakref import WeakValueDictionary

import wreq

from echolocate.core.failure import Failure
from echolocate.net import network, tunnel
from echolocate.net.listener import Listener
from echolocate.net.policy import Route

_WANTS_PASSWORD, _PASSWORD_OK, _CONNECTED = b"\x05\x02", b"\x01\x00", b"\x05\x00\x00\x01" + bytes(6)


class Ticket:
    """The route stays open while somebody holds this."""

    def __init__(self, route: Route, proxy: wreq.Proxy) -> None:
        self.route, self.proxy = route, proxy


class Relay:
    def __init__(self) -> None:
        self._tickets: WeakValueDictionary[bytes, Ticket] = WeakValueDictionary()
        self._listener = Listener(self._serve)

    async def ticket(self, route: Route) -> Ticket:
        token, port = secrets.token_hex(16), await self._listener.port()
        ticket = Ticket(route, wreq.Proxy.all(f"socks5h://127.0.0.1:{port}", username=token, password="-"))
        self._tickets[token.encode()] = ticket
        return ticket

    async def aclose(self) -> None:
        await self._listener.aclose()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def field(after: int) -> bytes:
            """One that starts with its length, `after` bytes from here."""
            return await reader.readexactly((await reader.readexactly(after + 1))[-1])

        with suppress(OSError, EOFError, KeyError, Failure):  # `tunnel.diagnose` will tell the cause
            await field(after=1)  # the ways to log in
            writer.write(_WANTS_PASSWORD)
            route = self._tickets[await field(after=1)].route
            await field(after=0)  # the password
            writer.write(_PASSWORD_OK)
            await field(after=4)  # the host's name
            await reader.readexactly(2)  # its port
            with closing(await tunnel.open_stream(route)) as site:
                writer.write(_CONNECTED)
                await network.until_first(_copy(reader, site.writer), _copy(site.reader, writer))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(64 * 1024):
        writer.write(data)
        await writer.drain()
