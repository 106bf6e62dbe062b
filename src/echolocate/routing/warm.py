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
    ready_at: float
    """Before then its rate limit could make a call wait, which costs more than a new connection."""


class WarmEngines:
    """A resource of the client: the free engines that answered lately and have calls left on their turn.

    A call takes one for itself and hands it back if it answers. So calls that run at once spread over the pool, and an
    engine that fails ends its turn. A process that makes one call has none, and takes the shared turn.
    """

    def __init__(self) -> None:
        self._idle: dict[tuple[Ability, str], Warm] = {}

    def take(self, ability: Ability, among: Collection[str], now: float) -> Warm | None:
        self._idle = {key: warm for key, warm in self._idle.items() if now - warm.last_used < WARM_SECONDS}
        for (its_ability, engine), warm in self._idle.items():
            if its_ability == ability and engine in among and warm.ready_at <= now:
                return self._idle.pop((ability, engine))
        return None

    def hand_back(self, ability: Ability, warm: Warm) -> None:
        if warm.streak < TURN_CALLS:
            self._idle.setdefault((ability, warm.engine), warm)
