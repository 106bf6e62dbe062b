"""Running a command's async work with a client."""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from echolocate.core.resources import Resources

if TYPE_CHECKING:
    from echolocate.client import AsyncClient

T = TypeVar("T")


def with_client(work: Callable[[AsyncClient], Awaitable[T]], converts: bool = False) -> T:
    """Ctrl-C and SIGTERM cancel the work, so that no child process is left behind.

    With `converts`, a page converter starts first of all, and loads on another core while this process does.
    """

    async def main() -> T:
        if sys.platform != "win32" and (task := asyncio.current_task()):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        resources = Resources()
        if converts:
            from echolocate.extraction.warm_up import warm_up
            from echolocate.process.workers import Workers

            await resources.get(Workers).launch(warm_up)
        from echolocate.client import AsyncClient

        async with AsyncClient(environ=dict(os.environ)) as client:
            client.resources = resources
            gc.freeze()
            gc.enable()
            return await work(client)

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
