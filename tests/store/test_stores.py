"""What every store promises, and the policies on top of it, checked against SQLite and a real Redis alike."""

import asyncio
import json
import subprocess
import sys

import pytest

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.options import Rate
from echolocate.routing import health
from echolocate.routing.shared_state import SharedState
from echolocate.store import CACHE_BYTES
from echolocate.store.redis import RedisStore
from echolocate.store.sqlite import SqliteStore
from tests.store.redis_server import RedisServer

COUNTER = """
import asyncio, json, pathlib, sys
from echolocate.store.redis import RedisStore
from echolocate.store.sqlite import SqliteStore

async def main(place):
    store = RedisStore(place) if "://" in place else SqliteStore(pathlib.Path(place))
    async def count():
        return [await store.update("n", lambda n: ((n or 0) + 1, n or 0)) for _ in range(10)]
    print(json.dumps(sum(await asyncio.gather(*(count() for _ in range(64))), [])))
    await store.aclose()

asyncio.run(main(sys.argv[1]))
"""


@pytest.fixture(params=["sqlite", "redis"])
def place(request, tmp_path):
    if request.param == "sqlite":
        yield tmp_path / "state.db"
    else:
        with RedisServer(tmp_path) as running:
            yield running.url


@pytest.fixture
async def stores(place):
    """Two views of one store, as two processes would have."""
    pair = [RedisStore(place) if isinstance(place, str) else SqliteStore(place) for _ in range(2)]
    yield pair
    for store in pair:
        await store.aclose()


def put(store, key, value, ttl=None):
    return store.update(key, lambda _: (value, None), ttl)


def count(store):
    return store.update("n", lambda n: ((n or 0) + 1, n or 0))


@pytest.mark.parametrize("value", [0, False, "", [], {}, 1.5, 2**60, "蝙蝠 🦇\0", {"a": [1, None]}])
async def test_values_come_back_as_they_were(stores, value):
    await put(stores[0], "键", value)
    await stores[0].keep("kept", value, 60)
    found = await stores[1].get(["键", "missing", "kept"])
    assert json.dumps(found) == json.dumps([value, None, value])
    assert await stores[1].get([]) == []


async def test_a_change_sees_what_another_process_wrote_last(stores):
    assert [await count(stores[turn]) for turn in (0, 0, 1, 0, 1, 1)] == [0, 1, 2, 3, 4, 5]
    assert await stores[0].update("n", lambda n: (n, n)) == 6
    await stores[1].update("n", lambda _: (None, None))
    assert await stores[0].update("n", lambda n: (n, n)) is None


async def test_a_change_is_given_plain_json_even_straight_after_another(stores):
    _, seen = await asyncio.gather(put(stores[0], "k", (1, 2)), stores[0].update("k", lambda old: (old, old)))
    assert seen == [1, 2]


async def test_only_a_new_value_moves_the_expiry(stores):
    store = stores[0]
    for key in ("untouched", "renewed", "for ever"):
        await put(store, key, [1], 1)
    await store.keep("kept", 1, 0.2)
    await store.update("untouched", lambda old: (old, None), 600)
    await store.update("renewed", lambda _: ([1], None), 600)
    await put(store, "for ever", [1])
    await asyncio.sleep(1.1)
    assert await store.get(["untouched", "kept"]) == [None, None]
    assert await store.scan("") == {"renewed": [1], "for ever": [1]}


@pytest.mark.parametrize("prefix", ["a:", "a*", "a?", "a[b]", "a\\", "a%", "蝙"])
async def test_a_prefix_is_taken_literally(stores, prefix):
    await asyncio.gather(*(put(stores[0], key, 1) for key in (f"{prefix}1", f"{prefix}蝠", "ab1", "b")))
    assert set(await stores[1].scan(prefix)) == {f"{prefix}1", f"{prefix}蝠"}
    await stores[1].delete(prefix)
    assert set(await stores[0].scan("")) == {"ab1", "b"}


async def test_scan_and_delete_reach_every_key(stores):
    await asyncio.gather(*(put(stores[0], f"k:{n}", n) for n in range(3000)))
    assert sorted((await stores[1].scan("k:")).values()) == list(range(3000))
    await stores[1].delete("k:")
    assert await stores[0].scan("") == {}


async def test_a_change_that_raises_fails_alone(stores):
    broken = stores[0].update("n", lambda _: 1 / 0)
    first, error, second = await asyncio.gather(count(stores[0]), broken, count(stores[0]), return_exceptions=True)
    assert (first, type(error), second) == (0, ZeroDivisionError, 1)


def test_updates_are_atomic_across_processes(place):
    counters = [subprocess.Popen([sys.executable, "-c", COUNTER, place], stdout=subprocess.PIPE) for _ in range(3)]
    taken = [number for counter in counters for number in json.loads(counter.communicate()[0])]
    assert sorted(taken) == list(range(3 * 64 * 10))


async def test_cancelled_calls_never_get_another_the_wrong_reply(stores):
    store = stores[0]
    await asyncio.gather(*(put(store, f"k:{n}", n) for n in range(40)))
    counted = []
    for steps in range(40):
        doomed = [asyncio.create_task(call) for call in (store.get(["k:0"]), count(store), store.keep("c", 1, 9))]
        survivor = asyncio.create_task(count(store))
        for _ in range(steps):
            await asyncio.sleep(0)
        for task in doomed:
            task.cancel()
        assert await store.get([f"k:{steps}"]) == [steps]
        counted.append(await survivor)
    assert counted == sorted(set(counted))


async def test_the_cache_is_bounded_and_pushes_out_nothing_else(stores):
    await put(stores[0], "usage", 7)
    megabyte, keys = "x" * 2**20, [f"page:{n}" for n in range(80)]
    for key in keys:
        await stores[0].keep(key, megabyte, 600)
    await stores[0].keep("huge", "x" * CACHE_BYTES, 600)
    kept = [key for key in keys if (await stores[1].get([key]))[0]]
    assert kept == keys[-len(kept) :]
    assert CACHE_BYTES * 0.9 < len(kept) * 2**20 <= CACHE_BYTES
    assert await stores[1].get(["usage", "huge"]) == [7, None]


async def test_a_replaced_entry_is_counted_once(stores):
    await stores[0].keep("old", 1, 600)
    for _ in range(70):
        await stores[0].keep("page", "x" * 2**20, 600)
    assert await stores[0].get(["old"]) == [1]


async def test_a_crowd_stops_at_the_monthly_limit_and_clearing_keeps_the_count(stores):
    ledgers = [SharedState(store, store) for store in stores]
    spends = [shared_state.spend("tavily", 25) for shared_state in ledgers for _ in range(64)]
    outcomes = await asyncio.gather(*spends, return_exceptions=True)
    assert outcomes.count(None) == 25
    assert all("is reached" in outcome.message for outcome in outcomes if outcome)
    await ledgers[0].forget()
    assert (await ledgers[1].usage())["tavily"].calls == 25


async def test_a_crowd_shares_one_pace(stores):
    ledgers = [SharedState(store, store, clock=lambda: 1000.0) for store in stores]
    slots = await asyncio.gather(*(one.reserve("tavily", Rate(2, 1), 0, 60) for one in ledgers for _ in range(20)))
    slots.sort()
    assert slots[:2] == [1000, 1000]
    assert all(later - earlier >= 1 for earlier, later in zip(slots, slots[2:], strict=False))


async def test_health_is_shared(stores):
    first, second = (SharedState(store, store) for store in stores)
    await first.record_failure("tavily:key", Failure(Kind.QUOTA, "spent"), 60, health.ALONE)
    assert (await second.cooling())["tavily:key"].cause == "spent"
    await second.forget_health("tavily:key")
    assert await first.cooling() == {}
