"""The memory that large pages may hold at once, from the start of their download to the end of their conversion."""

from __future__ import annotations

import asyncio

BUDGET_BYTES = 56 * 1024**2
"""Of bodies, and more than any one file. Each is copied again on its way to a converter."""


class MemoryBudget:
    """One for all of a client's calls. Small pages take no part in it, so they never wait."""

    def __init__(self) -> None:
        self._held: dict[object, int] = {}
        self._freed = asyncio.Event()

    def try_take(self, holder: object, size: int) -> bool:
        """There is room unless the others hold it all. So the total may pass the budget by one file."""
        held = self._held.get(holder, 0)
        if size > held and sum(self._held.values()) - held >= BUDGET_BYTES:
            return False
        self._held[holder] = max(size, held)
        return True

    async def take(self, holder: object, size: int) -> None:
        """Those that wait are served in order. They hold nothing meanwhile, or two could wait for each other."""
        self.shrink(holder, 0)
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
