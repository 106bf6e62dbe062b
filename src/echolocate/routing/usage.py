"""One engine's use in one month. Pure. These records are the user's data: fields may be added, never changed."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from echolocate.core.failure import Kind
from echolocate.core.results import Attempt

_RECENT = 30


class Usage(NamedTuple):
    calls: int = 0
    successes: int = 0
    failures: int = 0
    """Hangs included. The rest of the calls were cut short, or met a page's own trouble."""
    seconds: float = 0.0
    """Summed over the successes."""
    cost: float = 0.0
    credits: float = 0.0
    recent: Sequence[int] = ()
    """The latest outcomes: milliseconds for a success, -1 for a failure."""
    hangs: int = 0

    @classmethod
    def load(cls, stored: object) -> Usage:
        """Raises `ValueError` for a damaged record, which must not pass for an unspent month."""
        if stored is None:
            return cls()
        if isinstance(stored, dict) and "calls" in stored:
            usage = cls(**{name: value for name, value in stored.items() if name in cls._fields})
            counts = (usage.calls, usage.successes, usage.failures, usage.hangs)
            if (
                all(type(count) is int and count >= 0 for count in counts)
                and all(type(amount) in (int, float) for amount in (usage.seconds, usage.cost, usage.credits))
                and isinstance(usage.recent, list | tuple)
            ):
                return usage
        raise ValueError("not a usage record")

    @property
    def success_rate(self) -> float | None:
        judged = self.successes + self.failures
        return self.successes / judged if judged else None

    @property
    def latency(self) -> float | None:
        """The mean of the successes, in seconds."""
        return self.seconds / self.successes if self.successes else None


def month_of(now: float) -> str:
    return time.strftime("%Y-%m", time.gmtime(now))


def after(usage: Usage, attempt: Attempt, hung: bool = False) -> Usage:
    """The call itself was counted before it was sent."""
    usage = usage._replace(cost=usage.cost + (attempt.cost or 0), credits=usage.credits + (attempt.credits or 0))
    earlier = usage.recent[1 - _RECENT :]
    if attempt.ok:
        recent = [*earlier, round(attempt.duration * 1000)]
        return usage._replace(successes=usage.successes + 1, seconds=usage.seconds + attempt.duration, recent=recent)
    if not hung and (attempt.kind is None or attempt.kind in (Kind.CANCELLED, Kind.BUSY) or attempt.kind.concerns_page):
        return usage
    return usage._replace(failures=usage.failures + 1, hangs=usage.hangs + hung, recent=[*earlier, -1])
