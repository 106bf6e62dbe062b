"""What an engine's recent outcomes mean: how long it rests, and how long to wait before hedging. Pure."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from echolocate.core.failure import Failure, Kind

HOUR = 3600.0
STRIKES = 3
LONGEST_PAUSE = 32 * 24 * HOUR
_KNOCK_SECONDS = 60.0
_SAMPLES, _FEWEST_SAMPLES = 100, 5

# Seconds of rest after one failure, unless the vendor names its own wait. None rests only after
# `STRIKES` in a row. A kind that is not here says nothing about the engine.
PAUSES: dict[Kind, float | None] = {
    Kind.AUTH: 6 * HOUR,
    Kind.QUOTA: 6 * HOUR,
    Kind.DENIED: 1 * HOUR,
    Kind.RATE: 2.0,
    Kind.SETUP: None,
    Kind.SERVER: None,
    Kind.NETWORK: None,
    Kind.TIMEOUT: None,
    Kind.UNREADABLE: None,
    Kind.JUNK: None,
    Kind.CANCELLED: None,  # a lost hedge
}
KEY_KINDS = frozenset({Kind.AUTH, Kind.QUOTA, Kind.RATE})
"""Failures that the engine's next key may not have."""


class Scale(NamedTuple):
    """The bounds of a hedge's delay in seconds, and how many attempt timeouts the work may take."""

    least: float
    unknown: float
    most: float
    timeouts: int


SEARCHING = Scale(1, 2, 3, 1)
READING = Scale(3, 6, 10, 2)
RUNNING_A_MODEL = Scale(10, 25, 35, 4)


class Health(NamedTuple):
    """Of one engine, key and ability."""

    strikes: int = 0
    until: float = 0.0
    kind: str = ""
    cause: str = ""
    latencies: Sequence[int] = ()
    """Of recent successes, in milliseconds."""
    closed_until: float = 0.0
    """It refused again while it was resting, so until then it is not even a last resort."""

    def resting(self, now: float) -> bool:
        return self.until > now


def after_success(health: Health, seconds: float) -> Health:
    return Health(latencies=[*health.latencies[1 - _SAMPLES :], round(seconds * 1000)])


def after_failure(health: Health, failure: Failure, now: float, cooldown: float) -> Health:
    if failure.kind not in PAUSES:
        return health
    strikes = health.strikes + 1
    pause = PAUSES[failure.kind] or 0.0
    if failure.wait is not None and failure.wait > 0:
        pause = min(failure.wait, LONGEST_PAUSE)
    elif strikes >= STRIKES:
        pause = max(pause, cooldown)
    if health.resting(now) and (failure.wait or failure.kind is Kind.QUOTA) and pause > 0:
        health = health._replace(closed_until=now + min(pause, _KNOCK_SECONDS))
    if now + pause < health.until:  # a call that was already in flight must not shorten the rest
        return health._replace(strikes=strikes)
    return Health(strikes, now + pause, failure.kind, failure.message, health.latencies, health.closed_until)


def hedge_delay(health: Health, scale: Scale) -> float:
    """The p95 of recent successes, within the scale's bounds."""
    count = len(health.latencies)
    if count < _FEWEST_SAMPLES:
        return scale.unknown
    p95 = sorted(health.latencies)[math.ceil(count * 0.95) - 1] / 1000
    return min(max(p95, scale.least), scale.most)
