"""The memory that large pages may hold at once, from the start of their download to the end of their conversion."""

from __future__ import annotations

import asyncio

BUDGET_BYTES = 64 * 1024**2
"""Of bodies. Each is copied once more on its way to a converter, and its text comes back."""


class MemoryBudget:
    """One for all of a client's calls. Small pages take no part in it, so they never wait."""

    def __init__(self) -> None:
        self._held: dict[object, int] = {}
        self._freed = asyncio.Event()

    def try_take(self, holder: object, size: int) -> bool:
        """A holder that has a share already is never kept waiting: two such could wait for each other."""
        fits = not self._held or sum(self._held.values()) + size <= BUDGET_BYTES
        if fits or holder in self._held:
            self._held[holder] = max(size, self._held.get(holder, 0))
        return holder in self._held

    async def take(self, holder: object, size: int) -> None:
        """Those that wait are served in order, but one that fits passes one that does not."""
        while not self.try_take(holder, size):
            await self._freed.wait()

    def shrink(self, holder: object, size: int) -> None:
        """Give back all but `size`."""
        if holder not in self._held:
            return
        self._held[holder] = min(size, self._held[holder])
        if not size:
            del self._held[holder]
        self._freed.set()
        self._freed.clear()

    async def aclose(self) -> None:
        pass
