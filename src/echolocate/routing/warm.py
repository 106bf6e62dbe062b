"""Staying with one free engine for a few calls, because a new connection costs two more round trips."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from echolocate.engines.kit.declaration import Ability

TURN_CALLS = 6
"""The calls in a row that an engine gets on one turn. Every engine's turn is as long, so use still evens out."""
WARM_SECONDS = 45.0
"""A connection that has been idle for longer may have been closed."""


class Warm(NamedTuple):
    engine: str
    streak: int
    last_used: float


class WarmEngines:
    """A resource of the client: the free engines that answered lately and have calls left on their turn.

    A call takes one for itself and hands it back if it answers. So calls that run at once spread over the pool, and an
    engine that fails ends its turn. A process that makes one call has none, and takes the shared turn.
    """

    def __init__(self) -> None:
        self._idle: dict[tuple[Ability, str], Warm] = {}

    def take(self, ability: Ability, among: Collection[str], now: float) -> Warm | None:
        self._idle = {key: warm for key, warm in self._idle.items() if now - warm.last_used < WARM_SECONDS}
        oldest = next((key for key in self._idle if key[0] == ability and key[1] in among), None)
        return self._idle.pop(oldest) if oldest else None

    def answered(self, ability: Ability, engine: str, streak: int, now: float) -> None:
        if streak < TURN_CALLS:
            self._idle.setdefault((ability, engine), Warm(engine, streak, now))

    async def aclose(self) -> None:
        self._idle.clear()
