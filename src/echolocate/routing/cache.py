"""One request for identical calls, in this process and across processes, and a short cache of the answer.

Within a process, identical calls share one task, a flight. It lasts while any of them waits, so the first caller's
cancel strands nobody. Across processes, flights meet at a lease in the store:

    no lease          take it and lead: make the requests, store the answer, drop the lease
    a live lease      follow: mark it, and poll for an answer that carries the leader's token
    an expired one    the leader has died, since it renews the lease as it works; the next to look leads
    a failed one      every follower asks for itself at once, rather than fail one after another

An answer that may not be cached is stored only if somebody follows, for a few seconds, and serves only the followers.
A follower stops waiting at half of its deadline. An entry or a lease that makes no sense counts as none.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from echolocate.routing.call import Call
from echolocate.routing.shared_state import STATE, SharedState, digest
from echolocate.store import StoreError
from echolocate.text.urls import host_of

T = TypeVar("T")
CACHE_SECONDS = 600.0
LEASE_SECONDS = 2.0
"""How long after a leader's death another process takes over."""
_ANSWERS = f"{STATE}cache:"
_HANDOVER_SECONDS = 5.0
_POLL_SECONDS = 0.02
_CLOCK_SKEW_SECONDS = 5.0


class Codec(NamedTuple, Generic[T]):
    """How one type of answer is stored."""

    encode: Callable[[T], Any]
    """To anything that JSON holds."""
    decode: Callable[[Any], T]
    """If it raises, the entry is a miss."""
    is_cacheable: Callable[[T], bool]


class Cached(NamedTuple, Generic[T]):
    value: T
    age: float | None = None
    """Set when it came from the cache."""
    borrowed: bool = False
    """An identical call that was in flight made the requests."""


async def cached(call: Call, key: str, produce: Callable[[], Awaitable[T]], codec: Codec[T]) -> Cached[T]:
    """`produce()`, or an identical call's answer. `key` must hold all that decides which answers the caller accepts."""
    # Callers with different deadlines meet in the store instead: here, the earlier one would decide for both.
    name = (key, call.fresh, round(call.started + call.timeout))
    return await call.resources.get(Flights).join(name, _Lookup(call, key, produce, codec).run)


def site_prefix(url: str) -> str:
    """The start of the key of whatever comes from this URL's site, so that `forget_site` finds it."""
    return f"{digest(host_of(url).removeprefix('www.'))[:12]}:"


async def forget_site(shared_state: SharedState, url: str) -> None:
    with suppress(StoreError):  # what a store holds while it is away expires by itself
        await shared_state.state.delete(_ANSWERS + site_prefix(url))


@dataclass
class _Flight:
    task: asyncio.Future[Cached[Any]]
    callers: int = 0


class Flights:
    """A resource of the client: the lookups that are under way in this process."""

    def __init__(self) -> None:
        self._flights: dict[object, _Flight] = {}

    async def join(self, name: object, start: Callable[[], Awaitable[Cached[T]]]) -> Cached[T]:
        borrowed = name in self._flights
        if not borrowed:
            self._flights[name] = _Flight(asyncio.ensure_future(start()))
        flight = self._flights[name]
        flight.callers += 1
        try:
            answer = await asyncio.shield(flight.task)
            return answer._replace(borrowed=True) if borrowed else answer
        finally:
            flight.callers -= 1
            if self._flights.get(name) is flight and (flight.task.done() or not flight.callers):
                del self._flights[name]
            if not flight.callers and flight.task.cancel():  # the last caller left
                await asyncio.gather(flight.task, return_exceptions=True)

    async def aclose(self) -> None:
        tasks = [flight.task for flight in self._flights.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class _Lease(NamedTuple):
    token: str
    followed: bool = False
    failed: bool = False

    @classmethod
    def load(cls, stored: object) -> _Lease | None:
        match stored:
            case [str(token), bool(followed), bool(failed)]:
                return cls(token, followed, failed)
        return None


class _Lookup(Generic[T]):
    """One flight's dealings with the store."""

    def __init__(self, call: Call, key: str, produce: Callable[[], Awaitable[T]], codec: Codec[T]) -> None:
        self._call, self._produce, self._codec = call, produce, codec
        self._store = call.shared_state.state
        self._answer_key, self._lease_key = _ANSWERS + key, f"{STATE}leader:{key}"
        self._token = os.urandom(8).hex()
        self._followed_tokens: set[str] = set()

    async def run(self) -> Cached[T]:
        give_up_at = self._call.now() + self._call.left / 2
        while True:
            if answer := await self._stored_answer():
                return answer
            lease = await self._store.update(self._lease_key, self._claim, LEASE_SECONDS)
            if lease.token == self._token:
                return await self._lead()
            if lease.failed or self._call.now() > give_up_at:
                return Cached(await self._produce())
            self._followed_tokens.add(lease.token)
            await asyncio.sleep(_POLL_SECONDS)

    async def _stored_answer(self) -> Cached[T] | None:
        [entry] = await self._store.get([self._answer_key])
        if entry is None:
            return None
        with suppress(Exception):  # damaged, or written by another version
            if entry["by"] in self._followed_tokens:
                return Cached(self._codec.decode(entry["value"]), borrowed=True)
            age = self._call.shared_state.clock() - entry["at"]
            may_reuse = entry["cacheable"] and self._call.settings.general["cache"] and not self._call.fresh
            if may_reuse and age > -_CLOCK_SKEW_SECONDS:  # from the future, its real age is unknown
                return Cached(self._codec.decode(entry["value"]), age=max(0.0, age))
        return None

    def _claim(self, stored: object) -> tuple[object, _Lease]:
        lease = _Lease.load(stored)
        if lease is None or (lease.failed and lease.token not in self._followed_tokens):
            lease = _Lease(self._token)
            return lease, lease
        return (stored if lease.followed else lease._replace(followed=True)), lease

    async def _lead(self) -> Cached[T]:
        failed = False
        renewal = asyncio.create_task(self._renew())
        try:
            # The last leader may have finished between our look at the cache and our claim.
            if answer := await self._stored_answer():
                return answer
            value = await self._produce()
            await self._publish(value)
            return Cached(value)
        except Exception:
            failed = True
            raise
        finally:
            renewal.cancel()
            await self._change_own_lease(lambda own: own._replace(failed=True) if failed and own.followed else None)

    async def _publish(self, value: T) -> None:
        cacheable = self._call.settings.general["cache"] and self._codec.is_cacheable(value)
        if not cacheable:
            lease = _Lease.load((await self._store.get([self._lease_key]))[0])
            if not (lease and lease.followed):
                return
        now = self._call.shared_state.clock()
        entry = {"by": self._token, "at": now, "cacheable": cacheable, "value": self._codec.encode(value)}
        await self._store.keep(self._answer_key, entry, CACHE_SECONDS if cacheable else _HANDOVER_SECONDS)

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            await self._change_own_lease(lambda own: own)

    async def _change_own_lease(self, change: Callable[[_Lease], _Lease | None]) -> None:
        """Write it anew, or drop it for None, unless it has passed to another leader."""

        def update(stored: object) -> tuple[object, None]:
            lease = _Lease.load(stored)
            return (change(lease) if lease and lease.token == self._token else stored), None

        await self._store.update(self._lease_key, update, LEASE_SECONDS)
