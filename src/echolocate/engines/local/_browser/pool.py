"""The browser that a client's reads share: started on first need, replaced if it dies, and ended when idle."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from echolocate.core.failure import Failure
from echolocate.engines.local._browser.process import Browser, Launch

MAX_TABS = 4
IDLE_SECONDS = 60.0


class BrowserPool:
    def __init__(self) -> None:
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._users = 0
        # A start is a task of its own, so that a read which is cancelled does not spoil it for the others.
        self._starts: dict[Launch, asyncio.Task[Browser]] = {}
        self._endings: set[asyncio.Task[None]] = set()
        self._idle_timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def browser(self, launch: Launch, environ: Mapping[str, str]) -> AsyncIterator[Browser]:
        """A browser in which the caller may open one tab."""
        self._users += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            async with self._tabs:
                if launch in self._starts and _is_dead(self._starts[launch]):
                    self._end(launch)
                if launch not in self._starts:
                    self._starts[launch] = asyncio.create_task(Browser.start(launch, environ))
                yield await asyncio.shield(self._starts[launch])
        finally:
            self._users -= 1
            if not self._users:
                self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._end_all)

    async def aclose(self) -> None:
        self._end_all()
        await asyncio.gather(*self._endings)

    def _end_all(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        for launch in list(self._starts):
            self._end(launch)

    def _end(self, launch: Launch) -> None:
        ending = asyncio.create_task(_close(self._starts.pop(launch)))
        self._endings.add(ending)
        ending.add_done_callback(self._endings.discard)


def _is_dead(start: asyncio.Task[Browser]) -> bool:
    return start.done() and (start.cancelled() or bool(start.exception()) or not start.result().devtools.is_open)


async def _close(start: asyncio.Task[Browser]) -> None:
    start.cancel()
    with suppress(Failure, asyncio.CancelledError):
        browser = await start
        await browser.aclose()
