"""JSON lines on standard input and output, out of reach of any stray `print`."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import threading
import time
from typing import Any

Message = dict[str, Any]
_LINGER_SECONDS = 5.0


class Wire:
    """Takes over both streams: from here on, this process and its children read nothing and print to stderr."""

    def __init__(self) -> None:
        self.is_closed = False
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        self._loop = asyncio.get_running_loop()
        self._messages: asyncio.Queue[Message | None] = asyncio.Queue()
        # A thread, because Windows' event loop cannot watch an inherited pipe.
        threading.Thread(target=self._read, daemon=True).start()

    async def receive(self) -> Message | None:
        """None once dsh has gone."""
        return await self._messages.get()

    def send(self, message: Message) -> None:
        # The first newline ends whatever a start-up script may have printed before we began.
        data = memoryview(f"\n{json.dumps(message, ensure_ascii=False, allow_nan=False)}\n".encode(errors="replace"))
        with contextlib.suppress(OSError):  # dsh has gone, which the reader is about to see
            while data:
                data = data[os.write(self._output, data) :]

    def log(self, text: str) -> None:
        self.send({"event": "log", "text": text})

    def close(self) -> None:
        self.is_closed = True
        self._loop.call_soon_threadsafe(self._messages.put_nowait, None)

    def _read(self) -> None:
        with contextlib.suppress(OSError):
            for line in self._input:
                if (message := parse(line)) is not None:
                    self._loop.call_soon_threadsafe(self._messages.put_nowait, message)
        self.close()
        time.sleep(_LINGER_SECONDS)
        os._exit(1)  # the orderly way out is stuck, and nobody is left to end this process


def parse(line: bytes) -> Message | None:
    """None for a line that is no message."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None
