"""What a client keeps between calls."""

from __future__ import annotations

from typing import Protocol, TypeVar, cast


class Resource(Protocol):
    async def aclose(self) -> None: ...


R = TypeVar("R", bound=Resource)


class Resources:
    """What outlives a call (connections, worker processes): one of each class, made on first use."""

    def __init__(self) -> None:
        self._made: dict[type, Resource] = {}

    def get(self, kind: type[R]) -> R:
        if kind not in self._made:
            self._made[kind] = kind()
        return cast(R, self._made[kind])

    async def aclose(self) -> None:
        while self._made:
            await self._made.popitem()[1].aclose()
