"""Puts a loopback server far away: behind TLS, and behind a link that delays every byte.

A new connection costs one round trip, as TCP's handshake does. Bandwidth, lost packets and DNS are not modelled.
"""

import asyncio
import contextlib
import functools
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.network import certificate

ROUND_TRIP = 0.2
KEEP_ALIVE_SECONDS = 75
"""How long nginx keeps an idle connection."""


class Relay:
    """Runs on a thread of its own while it is entered."""

    def __init__(self):
        self.connections = 0
        self._loop = asyncio.new_event_loop()
        self._folder = tempfile.TemporaryDirectory()
        path, self._tls = certificate(Path(self._folder.name))
        self.trust = dict.fromkeys(("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"), str(path))
        """The variables with which a program trusts this relay."""

    def __enter__(self):
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._folder.cleanup()

    def front_of(self, url, idle_seconds=KEEP_ALIVE_SECONDS):
        """A new https address that leads to the plain server at `url`."""
        secure = self._listen(functools.partial(_join, port=urlsplit(url).port, delay=0), ssl=self._tls)
        distant = self._listen(functools.partial(self._link, port=secure, idle_seconds=idle_seconds))
        return f"https://127.0.0.1:{distant}"

    def _listen(self, serve, **options):
        starting = asyncio.start_server(serve, "127.0.0.1", 0, **options)
        return asyncio.run_coroutine_threadsafe(starting, self._loop).result().sockets[0].getsockname()[1]

    async def _link(self, reader, writer, port, idle_seconds):
        self.connections += 1
        await asyncio.sleep(ROUND_TRIP)
        await _join(reader, writer, port, ROUND_TRIP / 2, idle_seconds)


async def _join(reader, writer, port, delay, idle_seconds=None):
    """Carry bytes both ways, until either side closes or falls silent."""
    server_reader, server_writer = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(
        _carry(reader, server_writer, delay, idle_seconds), _carry(server_reader, writer, delay, idle_seconds)
    )


async def _carry(reader, writer, delay, idle_seconds):
    loop = asyncio.get_running_loop()

    def deliver(data):
        if not writer.is_closing():
            writer.write(data)

    with contextlib.suppress(OSError), contextlib.closing(writer):  # a time-out is an OSError too
        try:
            while data := await asyncio.wait_for(reader.read(2**20), idle_seconds):
                loop.call_later(delay, deliver, data)
        finally:
            await asyncio.sleep(delay + 0.001)  # what is on its way arrives before the end
