"""What slow, unreachable and spent engines cost in money and time, on a simulated clock."""

import asyncio
import random
from collections import Counter

import pytest

from echolocate import Kind, SearchFailed, status
from echolocate.core.failure import Failure
from echolocate.engines.kit.options import Rate
from echolocate.routing import ordering, routes
from echolocate.routing.shared_state import SharedState
from echolocate.routing.warm import TURN_CALLS
from tests.routing.test_race import DOWN, HANG, engines_of, free, simulated, trail
from tests.support.simulation import Fake, Simulated, hits, now

KEYS = {"a.apiKey": ("one",), "b.apiKey": ("two",)}
SPENT = Failure(Kind.QUOTA, "spent", wait=3 * 3600)


@pytest.mark.parametrize("cooldown", [True, False])
@pytest.mark.parametrize("seconds", [3.3, 9])
@simulated
async def test_two_slow_paid_engines_bill_twice_only_at_first(seconds, cooldown):
    fakes = [Fake("a", seconds), Fake("b", seconds)]
    await engines_of(Simulated(fakes, KEYS | {"cooldown": cooldown}), 20)
    assert [len(fake.asked) for fake in fakes] == [20, 1]


@simulated
async def test_an_often_slow_engine_is_hedged_on_about_one_call_in_ten():
    chance = random.Random(1)

    async def often_slow(context):
        await asyncio.sleep(8 if chance.random() < 0.3 else 0)
        return hits("a")

    fakes = [Fake("a", 0.5, often_slow), Fake("b")]
    await engines_of(Simulated(fakes, KEYS), 300)
    assert sum(len(fake.asked) for fake in fakes) <= 300 * 1.12


@pytest.mark.parametrize("pause", [1, 100, 5000])
@simulated
async def test_a_hung_paid_engine_always_costs_little(pause):
    client = Simulated([Fake("a", HANG), Fake("b")], KEYS)
    results = await asyncio.gather(*(client.search(f"crowd {n}") for n in range(20)))
    for n in range(20):
        await asyncio.sleep(pause)
        results.append(await client.search(f"bats {n}"))
    assert max(result.duration for result in results) < 3.5


@simulated
async def test_hangs_count_against_the_success_rate():
    client = Simulated([engine := Fake("a"), Fake("b")])
    await engines_of(client, 1)
    engine.seconds = HANG
    await engines_of(client, 3)
    [use, _] = await status.usage(client.settings(), client.shared_state())
    assert (use["calls"], use["hangs"], use["successRate"]) == (4, 3, 0.25)


@simulated
async def test_unreachable_free_engines_are_soon_left_alone_and_come_back():
    fakes = [free(name, seconds=HANG if name in "abce" else 0.5) for name in "abcdefg"]
    first, results = Simulated(fakes), []
    for n in range(240):
        results.append(await Simulated(fakes, beside=first).search(f"bats {n}"))
        await asyncio.sleep(60)
    assert sum(result.duration > 1 for result in results[120:]) <= 4 and not results[-1].warnings
    fakes[0].seconds = 0.5
    await asyncio.sleep(6 * 3600)
    assert "a" in await engines_of(first, 50)


@simulated
async def test_a_resident_process_stays_with_a_free_engine_and_use_evens_out():
    fakes = [free(name) for name in "abc"]
    client = Simulated(fakes)
    assert await engines_of(client, 3 * TURN_CALLS) == sorted("abc" * TURN_CALLS)
    crowd = await asyncio.gather(*(client.search(f"crowd {n}") for n in range(9)))
    assert Counter(result.engine for result in crowd) == dict.fromkeys("abc", 3)
    assert sum(len(fake.asked) for fake in fakes) == 3 * TURN_CALLS + 9


@pytest.mark.parametrize("mode", ["fallback", "round-robin", "fuse"])
@simulated
async def test_a_last_resort_answers_only_when_free_cannot(mode):
    fakes = [free("f"), free("g"), Fake("a", rank=80, needs="apiKey")]
    client = Simulated(fakes, {"a.apiKey": ("key",), "mode": mode})
    assert "a" not in "".join(await engines_of(client, 4))
    fakes[0].outcome = fakes[1].outcome = SPENT
    assert trail(await client.search("owls"))[-1] == ("a", None)


@simulated
async def test_spent_free_engines_tell_when_they_return_and_the_one_step():
    client = Simulated([free("f", outcome=SPENT), free("g", outcome=SPENT), Fake("a", rank=80, needs="apiKey")])
    route = routes.search_route(client.settings())
    assert await ordering.free_outlook(client._call({}), route) is None
    with pytest.raises(SearchFailed):
        await client.search("bats")
    note, fix = await ordering.free_outlook(client._call({}), route)
    assert note.endswith("comes back in 3 hours.") and note.is_ours and fix.setting == "a.enabled"


@pytest.mark.parametrize("trouble", [{"seconds": HANG}, {"outcome": Failure(Kind.NETWORK, "not found in DNS")}])
@simulated
async def test_when_no_free_engine_is_reached_the_first_advice_is_a_proxy(trouble):
    client = Simulated([free("f", **trouble), free("g", **trouble), Fake("a", rank=80, needs="apiKey")])
    with pytest.raises(SearchFailed, match="No free engine could be reached") as failed:
        await client.search("bats")
    assert [fix.setting for fix in failed.value.fixes] == ["proxy", "a.enabled"]


@simulated
async def test_a_clock_that_was_fast_costs_one_turn_and_no_old_answer():
    client, error = Simulated([Fake("a", 0.1, rate=Rate(1, 1))]), [8 * 3600]
    client._shared_state = SharedState(client.store, client.store, clock=lambda: now() + error[0])
    await client.search("bats")
    error[0] = 0
    result = await client.search("bats")
    assert result.cache_age is None and result.duration < 1.5


@pytest.mark.parametrize("junk", [7, "text", [], [[]], [1, "x", 2], {"value": 1}, [1, 9e9, "odd", "", [], 0]])
@simulated
async def test_state_of_the_wrong_shape_counts_as_none(junk):
    client = Simulated([free("a", rate=Rate(9, 1)), free("b", outcome=DOWN)])
    await asyncio.gather(client.search("bats"), client.search("owls"))
    for key in await client.store.scan("state:"):
        for damaged in (key, key.replace("cache:", "leader:")):
            await client.store.update(damaged, lambda _: (junk, None))
    assert (await client.search("bats")).engine == "a"
    assert await status.cooling(client.settings(), client.shared_state()) == []


@pytest.mark.parametrize("junk", [7, [], {}, {"calls": "many"}, {"calls": 1, "recent": 5}])
@simulated
async def test_a_count_of_the_wrong_shape_is_damage(junk):
    client = Simulated([Fake("a")], {"a.monthlyLimit": 5})
    await client.store.update("usage:1970-01:a", lambda _: (junk, None))
    with pytest.raises(SearchFailed, match="cannot be checked"):
        await client.search("bats")
    await client.shared_state().forget()
    assert (await client.search("bats")).items


@simulated
async def test_staying_with_a_free_engine_never_means_waiting_for_its_rate():
    client = Simulated([free(name, seconds=0.5, rate=Rate(1, 1)) for name in "abc"])
    assert max([(await client.search(f"bats {n}")).duration for n in range(20)]) == pytest.approx(0.5)
