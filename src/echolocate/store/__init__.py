"""What processes share: a small key-value interface, over which every policy is written once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

from echolocate.core.fix import Fix

T = TypeVar("T")
CACHE_BYTES = 64 * 2**20
STORE_TIMEOUT = 1.0
"""Seconds that a store may take to answer before it counts as away."""
patience = ContextVar("patience", default=STORE_TIMEOUT)
"""What the present call can spare for another process's lock."""
DAMAGED = Fix(action="clear-state")


class StoreError(Exception):
    """The store is damaged, locked, read-only or away. The text names it and the cause, with no password."""

    def __init__(self, message: str, fix: Fix) -> None:
        super().__init__(message, fix)
        self.fix = fix

    def __str__(self) -> str:
        return str(self.args[0])


class Store(Protocol):
    """Values are anything that JSON holds but null; None is a missing or expired key. Failures are `StoreError`."""

    async def get(self, keys: Sequence[str]) -> list[Any]: ...

    async def update(self, key: str, change: Callable[[Any], tuple[Any, T]], ttl: float | None = None) -> T:
        """Atomically replace a value by `change(value)[0]` and return `change(value)[1]`.

        `change` is pure and may run more than once. None deletes the key; the very object that
        it was given leaves the key and its expiry untouched.
        """
        ...

    async def keep(self, key: str, value: Any, ttl: float) -> None:
        """Set a cache entry. Together these stay under `CACHE_BYTES`, the oldest leaving first."""
        ...

    async def scan(self, prefix: str) -> dict[str, Any]: ...

    async def delete(self, prefix: str) -> None: ...

    async def aclose(self) -> None: ...
