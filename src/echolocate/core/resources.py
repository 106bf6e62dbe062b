"""What a client keeps between calls."""

from __future__ import annotations

from typing import Any, TypeVar, cast

R = TypeVar("R")


class Resources:
    """What outlives a call (connections, worker processes): one of each class, made on first use."""

    def __init__(self) -> None:
        self._made: dict[type, Any] = {}

    def get(self, kind: type[R]) -> R:
        if kind not in self._made:
            self._made[kind] = kind()
        return cast(R, self._made[kind])

    async def aclose(self) -> None:
        """Closes those that have an `aclose`."""
        while self._made:
            if hasattr(resource := self._made.popitem()[1], "aclose"):
                await resource.aclose()
