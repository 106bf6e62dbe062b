"""One engine's use in one month. Pure. These records are the user's data: fields may be added, never changed."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from echolocate.core.failure import Kind
from echolocate.core.results import Attempt

_RECENT = 30


class Usage(NamedTuple):
    calls: int = 0
    successes: int = 0
    failures: int = 0
    """The rest of the calls were cancelled, or met a page's own trouble."""
    seconds: float = 0.0
    """Summed over the successes."""
    cost: float = 0.0
    credits: float = 0.0
    recent: Sequence[int] = ()
    """The latest outcomes: milliseconds for a success, -1 for a failure."""

    @classmethod
    def load(cls, stored: dict[str, Any] | None) -> Usage:
        return cls(**{name: value for name, value in (stored or {}).items() if name in cls._fields})

    @property
    def latency(self) -> float | None:
        """The mean of the successes, in seconds."""
        return self.seconds / self.successes if self.successes else None


def month_of(now: float) -> str:
    return time.strftime("%Y-%m", time.gmtime(now))


def after(usage: Usage, attempt: Attempt) -> Usage:
    """The call itself was counted before it was sent."""
    usage = usage._replace(cost=usage.cost + (attempt.cost or 0), credits=usage.credits + (attempt.credits or 0))
    earlier = usage.recent[1 - _RECENT :]
    if attempt.ok:
        recent = [*earlier, round(attempt.duration * 1000)]
        return usage._replace(successes=usage.successes + 1, seconds=usage.seconds + attempt.duration, recent=recent)
    if attempt.kind is None or attempt.kind is Kind.CANCELLED or attempt.kind.concerns_page:
        return usage
    return usage._replace(failures=usage.failures + 1, recent=[*earlier, -1])
