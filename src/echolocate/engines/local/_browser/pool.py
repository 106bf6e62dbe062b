"""The browser that a client's reads share: started on first need, replaced if it dies, and ended when idle.

Browsers and tabs are opened in tasks of their own, so that a read which is cancelled leaves nothing half made.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from echolocate.core.tasks import Tasks
from echolocate.engines.local._browser.process import Browser, Launch
from echolocate.engines.local._browser.tab import Tab

MAX_TABS = 8
IDLE_SECONDS = 60.0


class BrowserPool:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(MAX_TABS)
        self._users = 0
        self._browsers: dict[Launch, asyncio.Task[Browser]] = {}
        self._spare_tabs: dict[Launch, asyncio.Task[Tab]] = {}  # opening one takes as long as reading a small page
        self._closings = Tasks()
        self._idle_timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def tab(self, launch: Launch, environ: Mapping[str, str]) -> AsyncIterator[Tab]:
        """A tab that no page has used."""
        async with self._place():
            browser = await self._browser(launch, environ)
            opening = self._take_spare(launch) or asyncio.create_task(Tab.open(browser))
            try:
                with browser.memory.page():
                    yield await asyncio.shield(opening)
            finally:
                self._close(opening)
                if browser.is_alive and launch not in self._spare_tabs:
                    self._spare_tabs[launch] = asyncio.create_task(Tab.open(browser))

    async def aclose(self) -> None:
        self._end_all()
        await self._closings.wait()

    async def _browser(self, launch: Launch, environ: Mapping[str, str]) -> Browser:
        known = self._browsers.get(launch)
        is_lost = known and known.done() and (_is_dead(known) or not await known.result().answers())
        if is_lost and self._browsers.get(launch) is known:  # another read may have replaced it meanwhile
            self._end(launch)
        if launch not in self._browsers:
            self._browsers[launch] = asyncio.create_task(Browser.start(launch, environ))
        return await asyncio.shield(self._browsers[launch])

    @asynccontextmanager
    async def _place(self) -> AsyncIterator[None]:
        self._users += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            async with self._places:
                yield
        finally:
            self._users -= 1
            if not self._users:
                self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._end_all)

    def _take_spare(self, launch: Launch) -> asyncio.Task[Tab] | None:
        spare = self._spare_tabs.pop(launch, None)
        if spare and _is_dead(spare):
            self._close(spare)
            return None
        return spare

    def _end_all(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        for launch in list(self._browsers):
            self._end(launch)

    def _end(self, launch: Launch) -> None:
        starting = self._browsers.pop(launch)
        starting.cancel()
        self._close(starting)
        if spare := self._take_spare(launch):
            self._close(spare)

    def _close(self, opening: asyncio.Task[Browser] | asyncio.Task[Tab]) -> None:
        async def close() -> None:
            with suppress(Exception, asyncio.CancelledError):  # what failed to open has cleaned up after itself
                opened = await opening
                await opened.aclose()

        self._closings.start(close())


def _is_dead(opening: asyncio.Task[Browser] | asyncio.Task[Tab]) -> bool:
    return opening.done() and (opening.cancelled() or bool(opening.exception()) or not opening.result().is_alive)
