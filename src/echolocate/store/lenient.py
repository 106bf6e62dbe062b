"""A store whose failure stops nothing: this process's memory stands in until it is back."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from echolocate.store import Store, StoreError, T
from echolocate.store.sqlite import SqliteStore

_RETRY_SECONDS = 5.0


class LenientStore:
    def __init__(self, real: Store) -> None:
        self.real = real
        self.trouble = ""  # why the real store is not in use, or ""
        self._stand_in = SqliteStore(None)
        self._retry_at = 0.0

    async def get(self, keys: Sequence[str]) -> list[Any]:
        return await self._either(lambda store: store.get(keys))

    async def update(self, key: str, change: Callable[[Any], tuple[Any, T]], ttl: float | None = None) -> T:
        return await self._either(lambda store: store.update(key, change, ttl))

    async def keep(self, key: str, value: Any, ttl: float) -> None:
        await self._either(lambda store: store.keep(key, value, ttl))

    async def scan(self, prefix: str) -> dict[str, Any]:
        return await self._either(lambda store: store.scan(prefix))

    async def delete(self, prefix: str) -> None:
        await self._stand_in.delete(prefix)
        await self.real.delete(prefix)

    async def aclose(self) -> None:
        await self._stand_in.aclose()
        await self.real.aclose()

    async def _either(self, use: Callable[[Store], Awaitable[T]]) -> T:
        if time.monotonic() >= self._retry_at:
            try:
                result = await use(self.real)
            except StoreError as error:
                self.trouble, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
            else:
                if time.monotonic() >= self._retry_at:
                    self.trouble = ""
                return result
        return await use(self._stand_in)
