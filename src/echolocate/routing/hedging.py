"""When to start a second engine beside a slow one, and how often that may cost money. Pure."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

_FEWEST_SAMPLES = 5

PAID_SHARE = 0.1
"""Each request to an engine earns this much of a hedge onto a paid engine."""
LATE = 1.2
"""An attempt that has taken this many times its hedge delay is more likely hung than slow."""
_FIRST_HEDGES, _MOST_SAVED, _MOST_OWED = 2.0, 20.0, 10.0
_LOAN_FOR_HANGS, _RESERVE_FOR_HANGS = 2.0, 10.0


class Scale(NamedTuple):
    """For one kind of work: hedge delays in seconds, and how many attempt timeouts it may take."""

    least: float
    unknown: float
    most: float
    """For an engine of ordinary speed."""
    timeouts: int


SEARCHING = Scale(1, 2, 3, 1)
READING = Scale(3, 6, 10, 2)
RUNNING_A_MODEL = Scale(10, 25, 35, 4)


def delay(latencies: Sequence[int], scale: Scale) -> float:
    """The p95 of recent successes, in seconds. The upper bound gives way to an engine that is usually slow."""
    if not latencies:
        return scale.unknown
    ordered = sorted(latencies)
    most = max(scale.most, 2 * ordered[len(ordered) // 2] / 1000)
    if len(ordered) < _FEWEST_SAMPLES:
        return min(max(1.25 * ordered[-1] / 1000, scale.unknown), most)
    p95 = (ordered[math.ceil(len(ordered) * 0.95) - 1] + 1) / 1000
    return min(max(p95, scale.least), most)


class HedgeBudget(NamedTuple):
    """The paid hedges that one engine may still cause: a token bucket that its own requests fill."""

    balance: float = _FIRST_HEDGES
    calls: int = 0
    """The engine's count of requests this month, when the balance was written."""

    @classmethod
    def load(cls, stored: object, calls: int) -> HedgeBudget:
        match stored:
            case [int(balance) | float(balance), int(counted)]:
                return cls(min(_MOST_SAVED, balance + max(0, calls - counted) * PAID_SHARE), calls)
        return cls(calls=calls)

    def after_hedge(self, is_late: bool, last_hung: bool) -> HedgeBudget | None:
        """What is left after one more paid hedge, or None if it cannot be afforded.

        Hangs come in clusters, so half of what the engine earns goes into a reserve, until that is full. Only a late
        hedge may use the reserve, and borrow a little. An engine whose last attempt hung is always relieved, because it
        is about to cool; the debt is paid before it causes any other hedge.
        """
        reserve = min(_RESERVE_FOR_HANGS, self.calls * PAID_SHARE / 2)
        needed = 1 - _LOAN_FOR_HANGS if is_late else 1 + int(reserve)
        if self.balance < needed and not last_hung:
            return None
        return self._replace(balance=max(self.balance - 1, -_MOST_OWED))
