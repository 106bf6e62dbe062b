"""Keeping to an engine's rate. Pure: the state is the sorted times of its latest and its planned requests."""

from __future__ import annotations

from collections.abc import Sequence

from echolocate.engines.kit.options import Rate

_LONGEST_GAP = 120.0
"""Planned requests follow each other closely, so a slot this far beyond the rest was taken under a wrong clock."""


def window(rate: Rate) -> float:
    """A little longer than the vendor's: a request that first opens a connection arrives late."""
    return rate.seconds + min(rate.seconds * 0.15, 0.5)


def reserve(slots: Sequence[float], rate: Rate, earliest: float, latest: float) -> tuple[list[float], float] | None:
    """The slots with one more, and its time; None if there is none before `latest`."""
    start = max(earliest, slots[-rate.requests] + window(rate)) if len(slots) >= rate.requests else earliest
    return None if start > latest else (sorted([*slots, start]), start)


def current(slots: Sequence[float], rate: Rate, now: float) -> list[float]:
    """Those that can still hold a request back. One from a clock that was fast counts as just taken."""
    kept: list[float] = []
    latest = now
    for slot in slots:
        if slot > latest + window(rate) + _LONGEST_GAP:
            kept.append(now)
        elif slot > now - window(rate):
            kept.append(slot)
            latest = max(latest, slot)
    return sorted(kept)
