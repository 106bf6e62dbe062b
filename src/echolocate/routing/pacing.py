"""Keeping to an engine's rate. Pure: the state is the list of the times of its latest requests."""

from __future__ import annotations

from collections.abc import Sequence

from echolocate.engine import Rate


def window(rate: Rate) -> float:
    """A little longer than the vendor's: a request that first opens a connection arrives late."""
    return rate.seconds + min(rate.seconds * 0.15, 0.5)


def reserve(
    slots: Sequence[float], rate: Rate, now: float, patience: float, least: float = 0
) -> tuple[list[float], float] | None:
    """The slots with one more, and the wait until it; None if that is longer than `patience`."""
    recent = [slot for slot in slots[-rate.requests :] if slot > now - window(rate)]
    start = max(now + least, recent[0] + window(rate) if len(recent) >= rate.requests else now)
    if start - now > patience:
        return None
    return sorted([*recent, start])[-rate.requests :], start - now
