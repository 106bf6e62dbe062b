"""Running a command's async work with a client."""

from __future__ import annotations

import asyncio
import gc
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

from echolocate.client import AsyncClient

T = TypeVar("T")


def with_client(work: Callable[[AsyncClient], Awaitable[T]]) -> T:
    """Ctrl-C and SIGTERM cancel the work, so that no child process is left behind."""

    async def main() -> T:
        if sys.platform != "win32" and (task := asyncio.current_task()):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with AsyncClient() as client:
            return await work(client)

    gc.freeze()
    gc.enable()
    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
