"""One request for identical calls, in this process and across processes, and a short cache of the answer."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from echolocate.routing.call import Call
from echolocate.routing.shared_state import STATE

CACHE_SECONDS = 600.0
LEASE_SECONDS = 2.0
"""How long after a leader's death another process takes over."""
_HANDOVER_SECONDS = 5.0
_POLL_SECONDS = 0.02


class Product(NamedTuple):
    value: Any
    """Anything that JSON holds."""
    cacheable: bool


class Shared(NamedTuple):
    value: Any
    age: float | None = None
    """Set when it came from the cache."""
    borrowed: bool = False
    """An identical call that was in flight made the requests."""


Produce = Callable[[], Awaitable[Product]]


class _Flight:
    def __init__(self, task: asyncio.Task[Shared]) -> None:
        self.task = task
        self.callers = 0


class Cache:
    """A resource of the client. `key` must hold everything that decides which answers the caller would accept."""

    def __init__(self) -> None:
        self._flights: dict[tuple[str, bool, int], _Flight] = {}

    async def get(self, call: Call, key: str, produce: Produce) -> Shared:
        # Callers with different deadlines meet in the store instead: here, the earlier one would decide for both.
        name = (key, call.fresh, round(call.started + call.timeout))
        borrowed = name in self._flights
        if not borrowed:
            self._flights[name] = _Flight(asyncio.create_task(_across_processes(call, key, produce)))
        flight = self._flights[name]
        flight.callers += 1
        try:
            shared = await asyncio.shield(flight.task)
            return shared._replace(borrowed=True) if borrowed else shared
        finally:
            flight.callers -= 1
            if self._flights.get(name) is flight and (flight.task.done() or not flight.callers):
                del self._flights[name]
            if not flight.callers and flight.task.cancel():  # the last caller left
                await asyncio.wait([flight.task])
                if not flight.task.cancelled():
                    flight.task.exception()

    async def aclose(self) -> None:
        tasks = [flight.task for flight in self._flights.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _across_processes(call: Call, key: str, produce: Produce) -> Shared:
    store, clock = call.shared_state.state, call.shared_state.clock
    answer_key, lease_key = f"{STATE}answer:{key}", f"{STATE}lease:{key}"
    token, awaited = os.urandom(8).hex(), set[str]()

    def usable(entry: Any) -> Shared | None:
        if entry and entry["by"] in awaited:
            return Shared(entry["value"], borrowed=True)
        if entry and entry["cacheable"] and call.settings.general["cache"] and not call.fresh:
            return Shared(entry["value"], age=max(0.0, clock() - entry["at"]))
        return None

    def claim(lease: Any) -> tuple[Any, Any]:
        if lease is None or (lease["failed"] and lease["token"] not in awaited):
            lease = {"token": token, "followed": False, "failed": False}
        elif not lease["followed"]:
            lease = {**lease, "followed": True}
        return lease, lease

    # Waiting for another process stops in time to ask for ourselves.
    give_up = call.now() + call.left / 2
    while True:
        if shared := usable((await store.get([answer_key]))[0]):
            return shared
        lease = await store.update(lease_key, claim, LEASE_SECONDS)
        if lease["token"] == token:
            break
        if lease["failed"] or call.now() > give_up:
            return Shared((await produce()).value)
        awaited.add(lease["token"])
        await asyncio.sleep(_POLL_SECONDS)

    failed = False
    renewal = asyncio.create_task(_renew(call, lease_key, token))
    try:
        # The last leader may have finished between our look at the cache and our claim.
        if shared := usable((await store.get([answer_key]))[0]):
            return shared
        product = await produce()
        cacheable = product.cacheable and call.settings.general["cache"]
        if cacheable or ((await store.get([lease_key]))[0] or {}).get("followed"):
            entry = {"by": token, "at": clock(), "cacheable": cacheable, "value": product.value}
            await store.keep(answer_key, entry, CACHE_SECONDS if cacheable else _HANDOVER_SECONDS)
        return Shared(product.value)
    except Exception:
        failed = True
        raise
    finally:
        renewal.cancel()

        def release(lease: Any) -> tuple[Any, None]:
            if not lease or lease["token"] != token:
                return lease, None
            # After a failure the followers go their own ways at once, rather than fail one after another.
            return ({**lease, "failed": True} if failed and lease["followed"] else None), None

        await store.update(lease_key, release, LEASE_SECONDS)


async def _renew(call: Call, lease_key: str, token: str) -> None:
    def renewed(lease: Any) -> tuple[Any, None]:
        return (dict(lease) if lease and lease["token"] == token else lease), None

    while True:
        await asyncio.sleep(LEASE_SECONDS / 4)
        await call.shared_state.state.update(lease_key, renewed, LEASE_SECONDS)
