"""The shared record of health, pace, turns and spend: the pure policies, applied to a store."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

from echolocate.core.failure import Failure, Kind
from echolocate.core.results import Attempt
from echolocate.engines.kit.options import Rate
from echolocate.routing import health, pacing, usage
from echolocate.routing.health import Health
from echolocate.routing.usage import Usage
from echolocate.store import Store, StoreError
from echolocate.store.lenient import LenientStore
from echolocate.store.sqlite import SqliteStore
from echolocate.text.urls import identity

STATE_FILE = "state.db"
USAGE_FILE = "usage.db"
STATE = "state:"
"""The prefix of everything that `state clear` may forget."""
_USAGE = "usage:"
_SEEN_URLS, _SEEN_SECONDS, _SEEN_WIDTH = 500, 86400, 17


def digest(*parts: object) -> str:
    """Names a thing in the store without putting keys or addresses there."""
    return blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=16).hexdigest()


class SharedState:
    def __init__(self, state: Store, spend: Store, clock: Callable[[], float] = time.time) -> None:
        self.state = LenientStore(state)
        self._spend = self.state if spend is state else LenientStore(spend)
        self.clock = clock

    @classmethod
    def open(cls, home: Path, url: str = "") -> SharedState:
        if url:
            from echolocate.store.redis import RedisStore

            shared = RedisStore(url)
            return cls(shared, shared)
        # Two files, so that damage to the busy one never touches the user's usage counts.
        return cls(SqliteStore(home / STATE_FILE), SqliteStore(home / USAGE_FILE, durable=True))

    async def aclose(self) -> None:
        await self.state.aclose()
        await self._spend.aclose()

    @property
    def warnings(self) -> list[str]:
        troubles = {store.trouble: None for store in (self.state, self._spend) if store.trouble}
        if not troubles:
            return []
        return [
            f"The store is not usable ({'; '.join(troubles)}), so cooldowns, the cache or usage counts are not "
            "shared or saved. Run: echolocate doctor"
        ]

    async def troubles(self) -> list[str]:
        """What stands in the way of reading and writing the store, found by trying."""
        found: dict[str, None] = {}
        for store in (self.state, self._spend):
            try:
                await store.real.scan(_USAGE)
                await store.real.update(f"{STATE}check", lambda _: (self.clock(), None), 1)
            except StoreError as error:
                found[str(error)] = None
        return list(found)

    async def healths(self, keys: Sequence[str]) -> list[Health]:
        return [Health(*stored or ()) for stored in await self.state.get([f"{STATE}health:{key}" for key in keys])]

    async def note(self, key: str, outcome: float | Failure, cooldown: float) -> None:
        """Record a success by its seconds, or a failure."""

        def change(stored: Any) -> tuple[Health, None]:
            before = Health(*stored or ())
            if isinstance(outcome, Failure):
                return health.after_failure(before, outcome, self.clock(), cooldown), None
            return health.after_success(before, outcome), None

        await self.state.update(f"{STATE}health:{key}", change, health.LONGEST_PAUSE)

    async def resting(self) -> dict[str, Health]:
        """By the key that `note` was given."""
        stored = await self.state.scan(f"{STATE}health:")
        healths = {key.removeprefix(f"{STATE}health:"): Health(*value) for key, value in stored.items()}
        return {key: one for key, one in healths.items() if one.resting(self.clock())}

    async def reserve(self, key: str, rate: Rate, least: float, most: float) -> float | None:
        """Take a slot from `least` to `most` seconds away and return its time, or None if there is none."""

        def change(slots: Any) -> tuple[Any, float | None]:
            now = self.clock()
            return pacing.reserve(pacing.current(slots or (), rate, now), rate, now + least, now + most) or (
                slots,
                None,
            )

        return await self.state.update(f"{STATE}pace:{key}", change, pacing.window(rate) + health.HOUR)

    async def release(self, key: str, slot: float) -> None:
        """Give back a slot in which no request was sent."""

        def change(slots: Any) -> tuple[Any, None]:
            if not slots or slot not in slots:
                return slots, None
            return slots[: slots.index(slot)] + slots[slots.index(slot) + 1 :], None

        await self.state.update(f"{STATE}pace:{key}", change, health.HOUR)

    async def turn(self, name: str) -> int:
        """0, 1, 2 and so on, across processes."""
        return await self.state.update(f"{STATE}turn:{name}", lambda turn: ((turn or 0) + 1, turn or 0))

    async def visitor(self) -> str:
        """A random id for a keyless vendor that counts its limit on one."""
        new = os.urandom(16).hex()
        return await self.state.update(f"{STATE}visitor", lambda known: (known or new, known or new))

    async def spend(self, engine: str, limit: int) -> None:
        """Count a request before it is sent, so that neither a crowd nor a crash gets past `limit`."""

        def change(stored: Any) -> tuple[Any, bool]:
            calls = Usage.load(stored).calls
            return (stored, False) if 0 < limit <= calls else ({**(stored or {}), "calls": calls + 1}, True)

        fix = f"echolocate config set {engine}.monthlyLimit N"
        try:
            allowed = await (self._spend.real if limit else self._spend).update(self._usage_key(engine), change)
        except StoreError as error:
            raise Failure(
                Kind.LIMIT, f"its monthly limit cannot be checked ({error})", fix="echolocate doctor"
            ) from None
        if not allowed:
            raise Failure(Kind.LIMIT, f"its monthly limit of {limit:,} requests is reached", fix=fix)

    async def account(self, attempt: Attempt) -> None:
        def change(stored: Any) -> tuple[Any, None]:
            return {**(stored or {}), **usage.after(Usage.load(stored), attempt)._asdict()}, None

        await self._spend.update(self._usage_key(attempt.engine), change)

    async def usage(self, month: str = "") -> dict[str, Usage]:
        """By engine, for this month or for `YYYY-MM`. Raises `StoreError` rather than report nothing."""
        prefix = self._usage_key("", month)
        stored = await self._spend.real.scan(prefix)
        return {key.removeprefix(prefix): Usage.load(value) for key, value in sorted(stored.items())}

    async def remember_results(self, urls: Iterable[str]) -> None:
        """A URL that a search engine gave us is public already, so a cloud reader may see it."""
        marks = [_mark(url) for url in urls]

        def change(seen: Any) -> tuple[Any, None]:
            new = "".join(mark for mark in marks if mark not in (seen or ""))
            return ((new + (seen or ""))[: _SEEN_URLS * _SEEN_WIDTH] if new else seen), None

        await self.state.update(f"{STATE}seen", change, _SEEN_SECONDS)

    async def was_result(self, url: str) -> bool:
        return _mark(url) in ((await self.state.get([f"{STATE}seen"]))[0] or "")

    async def forget(self, engine: str = "") -> None:
        """Drop one engine's health, or all state. Usage stays."""
        await self.state.delete(f"{STATE}health:{engine}:" if engine else STATE)

    def _usage_key(self, engine: str, month: str = "") -> str:
        return f"{_USAGE}{month or usage.month_of(self.clock())}:{engine}"


def _mark(url: str) -> str:
    return digest(identity(url))[: _SEEN_WIDTH - 1] + " "
