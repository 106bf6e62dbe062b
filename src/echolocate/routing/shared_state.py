"""The shared record of health, pace, turns and spend: the pure policies, applied to a store."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.core.results import Attempt
from echolocate.engines.kit.options import Rate
from echolocate.routing import health, hedging, pacing, usage
from echolocate.routing.health import Backoff, Health
from echolocate.routing.route import Obstacle
from echolocate.routing.usage import Usage
from echolocate.store import DAMAGED, Store, StoreError
from echolocate.store.lenient import LenientStore
from echolocate.store.sqlite import SqliteStore
from echolocate.text.urls import identity

STATE_FILE = "state.db"
USAGE_FILE = "usage.db"
STATE = "state:"
"""The prefix of everything that clearing the state may forget."""
COUNTS_LOST = Note(
    "The team's store has lost usage counts, as Redis does when it restarts without `appendonly yes`. Monthly limits "
    "go on from the highest count that this machine saw.",
    "团队存储丢失了用量计数（Redis 未开启 `appendonly yes` 时重启就会如此）。每月上限将从本机见过的最高计数继续。",
)
_HEALTH, _USAGE, _LOSS = f"{STATE}health:", "usage:", f"{STATE}counts-lost"
_COUNTING_SINCE = "counting-since"
RESTORE_SECONDS = 0.5
"""How often each running client puts back the counts that the team's store has lost."""
_RECOVERY_SECONDS = 4 * RESTORE_SECONDS
_SEEN_URLS, _SEEN_SECONDS, _SEEN_WIDTH = 500, 86400, 17
_LOSS_WARNING_SECONDS, _LOSS_RECORD_SECONDS = 60, 7 * 86400


def digest(*parts: object) -> str:
    """Names a thing in the store without putting keys or addresses there."""
    return blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=16).hexdigest()


def limit_reached(engine: str, limit: int) -> Obstacle:
    cause = Note("its monthly limit of {n:,} requests is reached", "已达到每月 {n:,} 次的上限", n=limit)
    return Obstacle("limit", cause, Fix.set(f"{engine}.monthlyLimit", "N"))


def limit_unknown(error: StoreError) -> Obstacle:
    cause = Note("its monthly limit cannot be checked ({error})", "无法核对它的每月上限（{error}）", error=str(error))
    return Obstacle("limit", cause, error.fix)


class SharedState:
    """What all of a user's processes, or a team's servers, know together.

    A record of the wrong shape counts as none and is written over, except a usage count, which is reported as damage.
    """

    def __init__(
        self, state: Store, counts: Store, clock: Callable[[], float] = time.time, backup: Store | None = None
    ) -> None:
        """`backup` keeps the highest counts that this machine saw, for a `counts` that may forget."""
        self.state = LenientStore(state)
        self.clock = clock
        self._counts = self.state if counts is state else LenientStore(counts)
        self._backup = backup and LenientStore(backup)
        self._loss_noticed: float | None = None

    @classmethod
    def open(cls, home: Path, url: str = "") -> SharedState:
        if url:
            from echolocate.store.redis import RedisStore

            shared = RedisStore(url)
            backup = SqliteStore(home / f"usage-{digest(url.rpartition('@')[2])[:8]}.db")
            return cls(shared, shared, backup=backup)
        # Two files, so that damage to the busy one never touches the user's usage counts.
        return cls(SqliteStore(home / STATE_FILE), SqliteStore(home / USAGE_FILE, durable=True))

    async def aclose(self) -> None:
        for store in filter(None, (self.state, self._counts, self._backup)):
            await store.aclose()

    # The store's own condition.

    @property
    def warnings(self) -> list[Note]:
        found = []
        if troubles := {store.trouble: None for store in (self.state, self._counts) if store.trouble}:
            found.append(
                Note(
                    "The store is not usable ({why}), so cooldowns, the cache or usage counts are not shared or saved.",
                    "存储不可用（{why}），冷却状态、缓存或用量计数无法共享或保存。",
                    why="; ".join(troubles),
                )
            )
        if self._loss_noticed is not None and self.clock() < self._loss_noticed + _LOSS_WARNING_SECONDS:
            found.append(COUNTS_LOST)
        return found

    async def troubles(self) -> list[StoreError]:
        """What stands in the way of reading and writing the store, found by trying."""
        found: dict[str, StoreError] = {}
        for store in (self.state, self._counts):
            try:
                for key, stored in (await store.real.scan(self._usage_key(""))).items():
                    _usage_in(key, stored)
                await store.real.update(f"{STATE}check", lambda _: (self.clock(), None), 1)
            except StoreError as error:
                found[str(error)] = error
        return list(found.values())

    async def has_lost_counts(self) -> bool:
        """Whether this or another machine has noticed a loss lately. Raises `StoreError`."""
        await self.usage()
        return self._loss_noticed is not None or bool((await self.state.get([_LOSS]))[0])

    async def may_lose_counts(self) -> bool:
        from echolocate.store.redis import RedisStore

        return isinstance(self._counts.real, RedisStore) and await self._counts.real.forgets_on_restart()

    async def forget(self) -> None:
        """Drop all state, and the usage records that are damaged. Sound counts stay."""
        await self.state.delete(STATE)
        if isinstance(self.state.real, SqliteStore):
            await self.state.real.erase_deleted()
        for key, stored in (await self._counts.real.scan(_USAGE)).items():
            try:
                Usage.load(stored)
            except ValueError:
                await self._counts.real.update(key, lambda _: (None, None))

    # Health.

    async def healths(self, keys: Sequence[str]) -> list[Health]:
        return [Health.load(stored) for stored in await self.state.get([_HEALTH + key for key in keys])]

    async def record_success(self, key: str, seconds: float) -> None:
        await self._change_health(key, lambda before: health.after_success(before, seconds))

    async def record_failure(self, key: str, failure: Failure, cooldown: float, backoff: Backoff) -> None:
        await self._change_health(key, lambda old: health.after_failure(old, failure, self.clock(), cooldown, backoff))

    async def cooling(self) -> dict[str, Health]:
        """By health key."""
        stored = await self.state.scan(_HEALTH)
        healths = {key.removeprefix(_HEALTH): Health.load(value) for key, value in stored.items()}
        return {key: one for key, one in healths.items() if one.cooling(self.clock())}

    async def forget_health(self, key: str) -> None:
        await self.state.delete(_HEALTH + key)

    async def take_paid_hedge(self, engine: str, health_key: str, is_late: bool) -> bool:
        """Charge a slow engine's budget for one paid hedge, if it can afford one."""
        [now], [stored_usage] = await self.healths([health_key]), await self._counts.get([self._usage_key(engine)])
        try:
            calls = Usage.load(stored_usage).calls
        except ValueError:
            calls = 0

        def change(stored: object) -> tuple[object, bool]:
            left = hedging.HedgeBudget.load(stored, calls).after_hedge(is_late, now.last_hung)
            return left or stored, left is not None

        return await self.state.update(f"{STATE}hedges:{engine}", change, health.LONGEST_PAUSE)

    async def _change_health(self, key: str, change: Callable[[Health], Health]) -> None:
        await self.state.update(_HEALTH + key, lambda stored: (change(Health.load(stored)), None), health.LONGEST_PAUSE)

    # Pace and turns.

    async def reserve(self, key: str, rate: Rate, least: float, most: float) -> float | None:
        """Take a slot from `least` to `most` seconds away and return its time, or None if there is none."""

        def change(stored: object) -> tuple[object, float | None]:
            now = self.clock()
            slots = pacing.current(_slots_in(stored), rate, now)
            return pacing.reserve(slots, rate, now + least, now + most) or (slots, None)

        return await self.state.update(f"{STATE}pace:{key}", change, pacing.window(rate) + health.HOUR)

    async def release(self, key: str, slot: float) -> None:
        """Give back a slot in which no request was sent."""

        def change(stored: object) -> tuple[object, None]:
            slots = _slots_in(stored)
            if slot not in slots:
                return stored, None
            slots.remove(slot)
            return slots, None

        await self.state.update(f"{STATE}pace:{key}", change, health.HOUR)

    async def turn(self, name: str) -> int:
        """0, 1, 2 and so on, across processes."""
        return await self.state.update(f"{STATE}turn:{name}", lambda turn: (_count_in(turn) + 1, _count_in(turn)))

    async def next_turn(self, name: str) -> int:
        """What `turn` would give, without taking it."""
        return _count_in((await self.state.get([f"{STATE}turn:{name}"]))[0])

    async def visitor(self) -> str:
        """A random id for a keyless vendor that counts its limit on one."""
        new = os.urandom(16).hex()
        return await self.state.update(f"{STATE}visitor", lambda known: (_text_in(known) or new,) * 2)

    # Usage.

    async def spend(self, engine: str, limit: int) -> None:
        """Count a request before it is sent, so that neither a crowd nor a crash gets past `limit`."""
        key, backup = self._usage_key(engine), self._backup if limit else None
        highest_seen = _count_in((await backup.get([key]))[0]) if backup else 0

        def change(stored: dict[str, object] | None) -> tuple[object, tuple[int, int]]:
            counted = _usage_in(key, stored).calls
            before = max(counted, highest_seen)
            after = before if 0 < limit <= before else before + 1
            return (stored if after == counted else {**(stored or {}), "calls": after}), (counted, after)

        try:
            if backup:
                await asyncio.sleep(await self._recovery_left())
            counted, calls = await (self._counts.real if limit else self._counts).update(key, change)
        except StoreError as error:
            raise _refusal(limit_unknown(error)) from None
        if backup:
            await backup.update(key, lambda seen: (max(_count_in(seen), calls), None), 2 * health.LONGEST_PAUSE)
        if counted < highest_seen:
            await self._note_loss()
        if 0 < limit <= max(counted, highest_seen):
            raise _refusal(limit_reached(engine, limit))

    async def restore_counts(self) -> None:
        """Put back what a team's store has lost of the counts that this machine saw, for the other machines' sake."""
        if not self._backup:
            return
        with suppress(StoreError):
            await self._recovery_left()
            for key, seen in (await self._backup.scan(self._usage_key(""))).items():
                if await self._counts.real.update(key, partial(_at_least, key, _count_in(seen))):
                    await self._note_loss()

    async def _recovery_left(self) -> float:
        """Seconds until every client has had time to `restore_counts` in a store that was found empty."""
        now = self.clock()
        since = await self._counts.real.update(_COUNTING_SINCE, lambda known: (_count_in(known) or int(now + 1),) * 2)
        return max(0.0, since + _RECOVERY_SECONDS - now) if since < now + _RECOVERY_SECONDS else 0.0

    async def account(self, attempt: Attempt, hung: bool) -> None:
        key = self._usage_key(attempt.engine)

        def change(stored: dict[str, object] | None) -> tuple[object, None]:
            return {**(stored or {}), **usage.after(_usage_in(key, stored), attempt, hung)._asdict()}, None

        await self._counts.update(key, change)

    async def usage(self, month: str = "") -> dict[str, Usage]:
        """By engine, for this month or for `YYYY-MM`. Raises `StoreError` rather than report nothing."""
        prefix = self._usage_key("", month)
        highest_seen = await self._backup.scan(prefix) if self._backup else {}
        uses = {key: _usage_in(key, stored) for key, stored in (await self._counts.real.scan(prefix)).items()}
        for key, seen in highest_seen.items():
            if (use := uses.get(key, Usage())).calls < _count_in(seen):
                uses[key] = use._replace(calls=seen)
                await self._note_loss()
        return {key.removeprefix(prefix): use for key, use in sorted(uses.items())}

    async def _note_loss(self) -> None:
        self._loss_noticed = self.clock()
        await self.state.update(_LOSS, lambda _: (True, None), _LOSS_RECORD_SECONDS)

    def _usage_key(self, engine: str, month: str = "") -> str:
        return f"{_USAGE}{month or usage.month_of(self.clock())}:{engine}"

    # Search results.

    async def remember_results(self, urls: Iterable[str]) -> None:
        """A URL that a search engine gave us is public already, so a cloud reader may see it."""
        marks = "".join(map(_mark, urls))

        def change(stored: object) -> tuple[object, None]:
            return (marks + _text_in(stored))[: _SEEN_URLS * _SEEN_WIDTH], None

        if marks:
            await self.state.update(f"{STATE}seen", change, _SEEN_SECONDS)

    async def was_result(self, url: str) -> bool:
        return _mark(url) in _text_in((await self.state.get([f"{STATE}seen"]))[0])


def _mark(url: str) -> str:
    return digest(identity(url))[: _SEEN_WIDTH - 1] + " "


def _refusal(obstacle: Obstacle) -> Failure:
    return Failure(Kind.LIMIT, obstacle.cause, fix=obstacle.fix)


def _usage_in(key: str, stored: object) -> Usage:
    try:
        return Usage.load(stored)
    except ValueError:
        raise StoreError(f"the record {key} is damaged", DAMAGED) from None


def _at_least(key: str, calls: int, stored: dict[str, object] | None) -> tuple[object, bool]:
    is_lower = _usage_in(key, stored).calls < calls
    return ({**(stored or {}), "calls": calls} if is_lower else stored), is_lower


def _slots_in(stored: object) -> list[float]:
    return [slot for slot in stored if type(slot) in (int, float)] if isinstance(stored, list) else []


def _count_in(stored: object) -> int:
    return stored if isinstance(stored, int) else 0


def _text_in(stored: object) -> str:
    return stored if isinstance(stored, str) else ""
