"""Lines to and from the program that started us, out of reach of any stray `print`."""

from __future__ import annotations

import asyncio
import contextlib
import os
import threading
import time

_LINGER_SECONDS = 5.0


class Pipes:
    """Takes over standard input and output: from here on, we and our children read nothing and print to stderr."""

    def __init__(self) -> None:
        self.is_closed = False
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        # A thread, because Windows' event loop cannot watch an inherited pipe.
        threading.Thread(target=self._read, daemon=True).start()

    async def read_line(self) -> bytes:
        """Empty once the other program has gone."""
        return await self._lines.get()

    def write(self, text: str) -> None:
        data = memoryview(text.encode(errors="replace"))
        try:
            while data:
                data = data[os.write(self._output, data) :]
        except OSError:  # nobody reads it any more
            self.close()

    def close(self) -> None:
        self.is_closed = True
        self._loop.call_soon_threadsafe(self._lines.put_nowait, b"")

    def _read(self) -> None:
        with contextlib.suppress(OSError):
            for line in self._input:
                self._loop.call_soon_threadsafe(self._lines.put_nowait, line)
        self.close()
        time.sleep(_LINGER_SECONDS)
        os._exit(1)  # the orderly way out is stuck, and nobody is left to end this process
