"""The DevTools protocol over a pair of pipes: JSON messages, each ended by a NUL.

Threads do the reading and writing, because no event loop can wait on an anonymous pipe on Windows.
"""

from __future__ import annotations

import asyncio
import itertools
import json
import queue
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

Json = dict[str, Any]
Listener = Callable[[str, Json], None]

MAX_MESSAGE = 64 << 20
_CHUNK = 1 << 20
_REPLY_ID = re.compile(rb'\{"id":(\d+)')


class CommandError(Exception):
    """The browser refused a command, as it does while a page is being replaced."""


class TooLarge(Exception):
    """A reply was longer than `MAX_MESSAGE`."""


class Disconnected(Exception):
    """The browser has ended."""


class DevTools:
    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        """It owns both pipes, which are unbuffered."""
        self.listeners: dict[str, Listener] = {}  # by session
        self.is_open = True
        self._loop = asyncio.get_running_loop()
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        for work, pipe in ((self._write, commands), (self._read, replies)):
            threading.Thread(target=work, args=(pipe,), name="echolocate-browser", daemon=True).start()

    async def call(self, method: str, session: str = "", /, **params: object) -> Json:
        if not self.is_open:
            raise Disconnected
        number = self.send(method, session, **params)
        reply: asyncio.Future[Json] = self._loop.create_future()
        self._waiting[number] = reply
        try:
            return await reply
        finally:
            del self._waiting[number]

    def send(self, method: str, session: str = "", /, **params: object) -> int:
        """Send a command whose outcome does not matter. A session carries out its commands in order."""
        number = next(self._ids)
        message = {"id": number, "method": method, "params": params} | ({"sessionId": session} if session else {})
        self._outbox.put(json.dumps(message).encode() + b"\0")
        return number

    def close(self) -> None:
        """A browser quits when its pipe closes."""
        self.is_open = False
        self._outbox.put(b"")
        for reply in self._waiting.values():
            if not reply.done():
                reply.set_exception(Disconnected())

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while data := self._outbox.get():
                while data:
                    data = data[pipe.write(data) :]

    def _read(self, pipe: IO[bytes]) -> None:
        with suppress(RuntimeError):  # the event loop has closed
            try:
                with suppress(OSError, ValueError), pipe:
                    for message in _messages(pipe):
                        self._loop.call_soon_threadsafe(self._receive, message)
            finally:
                self._loop.call_soon_threadsafe(self.close)

    def _receive(self, message: Json) -> None:
        if "method" in message:
            if listener := self.listeners.get(message.get("sessionId", "")):
                listener(message["method"], message.get("params", {}))
            return
        reply = self._waiting.get(message.get("id", 0))
        if reply is None or reply.done():
            return
        if "result" in message:
            reply.set_result(message["result"])
        else:
            reply.set_exception(CommandError(message["error"]["message"]) if "error" in message else TooLarge())


def _messages(pipe: IO[bytes]) -> Iterator[Json]:
    """Of a message that is too large, only the id is left."""
    pending = bytearray()
    while chunk := pipe.read(_CHUNK):
        for index, piece in enumerate(chunk.split(b"\0")):
            if index > 0:
                yield _parsed(pending)
                pending = bytearray()
            if len(pending) <= MAX_MESSAGE:
                pending += piece


def _parsed(data: bytearray) -> Json:
    if len(data) <= MAX_MESSAGE:
        message: Json = json.loads(data.decode("utf-8", "replace"), strict=False)
        return message
    return {"id": int(found[1])} if (found := _REPLY_ID.match(data)) else {}
