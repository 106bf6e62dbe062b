"""Failover, hedging, second opinions and modes, through the real client on a simulated clock."""

import asyncio
import functools

import pytest

from echolocate import Kind, SearchFailed
from echolocate.core.failure import Failure
from echolocate.engines.kit.declaration import Filter, Found, Group, Hit
from echolocate.engines.kit.options import Rate
from tests.support.simulation import Fake, Simulated, hits, now, simulate

HANG = 10**6
DOWN = Failure(Kind.SERVER, "down")


def simulated(test):
    @functools.wraps(test, assigned=("__name__", "__module__"))
    def run(**arguments):
        simulate(test(**arguments))

    return run


def trail(result):
    return [(attempt.engine, attempt.kind) for attempt in result.attempts]


def free(name, **more):
    return Fake(name, group=Group.FREE, **more)


async def engines_of(client, count, **options):
    return [(await client.search(f"bats {now()} {n}", **options)).engine for n in range(count)]


@simulated
async def test_an_error_fails_over_at_once_and_is_told():
    result = await Simulated([Fake("a", 0.1, DOWN), Fake("b")]).search("bats")
    assert (result.engine, result.duration) == ("b", pytest.approx(0.6))
    assert trail(result) == [("a", Kind.SERVER), ("b", None)]
    assert "a did not answer: down" in result.warnings


@simulated
async def test_a_hung_engine_costs_two_seconds_until_it_is_known_and_then_nothing():
    hung = Fake("a", HANG)
    client = Simulated([hung, Fake("b")])
    results = [await client.search(f"bats {n}") for n in range(5)]
    assert [result.duration for result in results] == pytest.approx([2.5, 2.5, 2.5, 0.5, 0.5])
    assert trail(results[0]) == [("a", Kind.CANCELLED), ("b", None)]
    assert any("a is cooling" in warning for warning in results[-1].warnings)
    await asyncio.sleep(61)
    hung.seconds = 0.2
    assert await engines_of(client, 2) == ["a", "a"]


@pytest.mark.parametrize(("usual", "delay"), [(0.1, 1), (1.5, 1.5), (1.9, 1.9)])
@simulated
async def test_the_hedge_starts_at_the_engines_own_p95(usual, delay):
    first, second = Fake("a", usual), Fake("b")
    client = Simulated([first, second])
    await engines_of(client, 10)
    first.seconds, began = HANG, now()
    await client.search("bats")
    assert second.asked[-1] == pytest.approx(began + delay, abs=0.01)


@simulated
async def test_a_slow_first_answer_still_wins_and_the_hedge_is_not_blamed():
    client = Simulated([Fake("a", 2.2), Fake("b", 5)])
    assert trail(await client.search("bats")) == [("a", None), ("b", Kind.CANCELLED)]
    assert trail(await client.search("owls")) == [("a", None)]
    assert await client.shared_state().cooling() == {}


@simulated
async def test_without_hedging_a_hung_engine_still_leaves_time_for_the_next():
    client = Simulated([Fake("a", HANG), Fake("b")], {"hedge": False})
    assert (await client.search("bats")).duration == pytest.approx(15.5)
    assert (await client.search("owls", timeout_ms=4000)).duration == pytest.approx(2.5)


@simulated
async def test_one_deadline_ends_the_call():
    with pytest.raises(SearchFailed, match="timed out") as raised:
        await Simulated([Fake("a", HANG), Fake("b", HANG)]).search("bats", timeout_ms=3000)
    assert (now(), raised.value.kind, len(raised.value.attempts)) == (pytest.approx(3), Kind.TIMEOUT, 2)


@simulated
async def test_a_cooling_engine_is_not_hedged_into_but_is_the_last_resort():
    spent, other = Fake("a", 0.1, Failure(Kind.QUOTA, "spent", wait=86400)), Fake("b")
    client = Simulated([spent, other])
    await client.search("one")
    other.seconds = 10
    assert trail(await client.search("two")) == [("b", None)]
    other.outcome, spent.outcome = DOWN, hits("a")
    assert trail(await client.search("three")) == [("b", Kind.SERVER), ("a", None)]
    assert await client.shared_state().cooling() == {}


@simulated
async def test_keys_rotate_on_their_own_failures_and_a_new_key_starts_afresh():
    engine = Fake(
        "a", 0.1, lambda context: hits("a") if context.key == "good" else Failure(Kind.AUTH, "refused"), needs="apiKey"
    )
    client = Simulated([engine, Fake("b")], {"a.apiKey": ("bad", "good")})
    result = await client.search("one")
    assert [(attempt.key_index, attempt.ok) for attempt in result.attempts] == [(0, False), (1, True)]
    await client.search("two")
    client.change({"a.apiKey": ("new", "good")})
    await client.search("three")
    assert engine.keys == ["bad", "good", "good", "new", "good"]


@simulated
async def test_a_server_error_does_not_try_the_other_keys():
    engine = Fake("a", 0.1, DOWN, needs="apiKey")
    client = Simulated([engine, Fake("b")], {"a.apiKey": ("one", "two")})
    await engines_of(client, 6)
    assert engine.keys == ["one"] * 3


@simulated
async def test_cooldown_off_keeps_no_health():
    client = Simulated([Fake("a", 0.1, Failure(Kind.QUOTA, "spent")), Fake("b")], {"cooldown": False})
    assert [len((await client.search(query)).attempts) for query in "xy"] == [2, 2]
    assert await client.shared_state().cooling() == {}


@simulated
async def test_a_short_wait_is_sat_out_only_when_nobody_else_is_left():
    answers = iter([Failure(Kind.RATE, "slow down", wait=2), hits("a")])
    engine = Fake("a", 0.1, lambda context: next(answers))
    assert trail(await Simulated([engine]).search("bats")) == [("a", Kind.RATE), ("a", None)]
    assert engine.asked == pytest.approx([0, 2.1])


@simulated
async def test_an_only_engine_that_keeps_refusing_is_asked_once_a_minute():
    client = Simulated([engine := Fake("a", 0.1, Failure(Kind.QUOTA, "spent", wait=3600))])
    for _ in range(100):
        with pytest.raises(SearchFailed, match="spent") as raised:
            await client.search("bats")
        await asyncio.sleep(1)
    assert (len(engine.asked), raised.value.kind) == (3, Kind.QUOTA)
    engine.outcome = hits("a")
    assert (await client.search("bats", engine="a")).items


@simulated
async def test_cancelled_calls_give_their_turns_back():
    client = Simulated([Fake("a", 0.1, rate=Rate(1, 1))])
    calls = [asyncio.create_task(client.search(f"bats {n}")) for n in range(12)]
    await asyncio.sleep(0.5)
    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    assert (await client.search("owls")).duration < 1


@simulated
async def test_a_later_identical_call_has_its_own_deadline():
    client = Simulated([engine := Fake("a", HANG)])
    first = asyncio.create_task(client.search("bats", timeout_ms=3000))
    await asyncio.sleep(2.7)
    engine.seconds = 0.1
    assert (await client.search("bats", timeout_ms=3000)).items
    assert isinstance(first.exception(), SearchFailed)


@simulated
async def test_an_empty_list_gets_one_second_opinion():
    assert (await Simulated([Fake("a", outcome=[]), Fake("b")]).search("bats")).engine == "b"
    third = Fake("c")
    result = await Simulated([Fake("a", outcome=[]), Fake("b", outcome=[]), third]).search("bats")
    assert (result.status, result.items, third.asked) == ("ok", (), [])


@simulated
async def test_a_second_opinion_comes_from_another_vendor_and_is_not_awaited_for_long():
    twin = Fake("a-free", vendor="a")
    result = await Simulated([Fake("a", outcome=[]), twin, Fake("b", HANG)]).search("bats")
    assert (result.engine, result.duration, twin.asked) == ("a", pytest.approx(4.5), [])


@pytest.mark.parametrize(
    ("query", "title", "junk"),
    [
        ("bat echolocation", "Cheap flights to Rome", True),
        ("蝙蝠如何回声定位", "今日股市行情分析", True),
        ("蝙蝠如何回声定位", "回声定位的原理", False),
        ("蝙蝠如何回声定位", "How bats echolocate", False),
        ("weather in Beijing", "北京天气预报", False),
        ("echolocating bats", "A bat's sonar", False),
    ],
)
@simulated
async def test_a_scrapers_junk_gets_a_second_opinion(query, title, junk):
    scraper = Fake("a", outcome=[Hit("https://a.example/", title, title)], scrapes=True)
    assert (await Simulated([scraper, Fake("b")]).search(query)).engine == ("b" if junk else "a")
    alone = await Simulated([scraper]).search(query)
    assert (bool(alone.uncertainty), alone.attempts[0].ok) == (junk, not junk)


@simulated
async def test_an_unsourced_answer_yields_to_sources_and_is_otherwise_marked():
    oracle = Fake("a", outcome=Found([], summary="Bats sing."))
    assert (await Simulated([oracle, Fake("b")]).search("bats")).engine == "b"
    alone = await Simulated([oracle]).search("bats")
    assert alone.summary == "Bats sing." and alone.uncertainty[0].startswith("Unsourced")


@pytest.mark.parametrize(("values", "options"), [({"mode": "single", "engine": "a"}, {}), ({}, {"engine": "A"})])
@simulated
async def test_an_explicit_choice_reaches_nobody_else(values, options):
    other = Fake("b")
    with pytest.raises(SearchFailed, match="a: down"):
        await Simulated([other, Fake("a", outcome=DOWN)], values).search("bats", **options)
    assert other.asked == []


@simulated
async def test_free_takes_turns_across_processes_and_shares_out_a_cooling_engines_turn():
    fakes = [free("a"), free("b"), free("c")]
    first = Simulated(fakes)

    async def one_shots(count):
        return [(await engines_of(Simulated(fakes, beside=first), 1))[0] for _ in range(count)]

    assert await one_shots(4) == list("abca")
    fakes[1].outcome = Failure(Kind.QUOTA, "spent")
    await one_shots(1)
    assert sorted(await one_shots(6)) == list("aaaccc")


@simulated
async def test_round_robin_counts_free_as_one_member():
    client = Simulated([Fake("k"), free("a"), free("b")], {"mode": "round-robin"})
    assert await engines_of(client, 8) == list("kakbkakb")


@simulated
async def test_fuse_merges_by_rank_and_leaves_a_straggler():
    fakes = [Fake("a", 0.3, hits("one", "both")), Fake("b", 0.9, hits("two", "both")), Fake("c", HANG), Fake("d")]
    result = await Simulated(fakes, {"mode": "fuse"}).search("bats")
    assert [(item.source, item.found_by) for item in result.items] == [
        ("both.example", ("a", "b")),
        ("one.example", ("a",)),
        ("two.example", ("b",)),
    ]
    assert (result.engine, result.duration, fakes[3].asked) == ("a+b", pytest.approx(2), [])


@simulated
async def test_fuse_replaces_a_failed_member_and_asks_free_once():
    fakes = [Fake("k", 0.1, DOWN), Fake("l"), Fake("m"), free("a"), free("b")]
    assert (await Simulated(fakes, {"mode": "fuse"}).search("bats")).engine == "l+m+a"


@simulated
async def test_the_automatic_chain_prefers_who_can_filter_and_a_set_chain_keeps_its_order():
    fakes = [Fake("a"), Fake("b", filters=frozenset({Filter.NEWS}))]
    assert (await Simulated(fakes).search("bats", news=True)).engine == "b"
    result = await Simulated(fakes, {"chain": ("a", "b")}).search("bats", news=True)
    assert result.engine == "a" and "Filter not applied: news" in result.warnings[0]


@simulated
async def test_a_chinese_query_goes_to_chinese_engines_first():
    fakes = [Fake("a"), Fake("b", group=Group.CHINA)]
    assert [(await Simulated(fakes).search(query)).engine for query in ("bats", "蝙蝠 sonar")] == ["a", "b"]
    assert fakes[1].queries[0].language == "zh"


@simulated
async def test_an_engine_without_its_key_is_named_and_not_cooled():
    client = Simulated([Fake("a", needs="apiKey"), Fake("b")], {"chain": ("a", "b")})
    result = await client.search("bats")
    assert trail(result) == [("b", None)] and "a.apiKey is not set" in result.warnings[0]
    assert await client.shared_state().cooling() == {}


@simulated
async def test_pacing_allows_the_burst_then_waits_when_there_is_nobody_else():
    engine = Fake("a", 0.1, rate=Rate(2, 1))
    one = Simulated([engine])
    clients = [one, Simulated([engine], beside=one)] * 3
    await asyncio.gather(*(client.search(f"bats {n}") for n, client in enumerate(clients)))
    assert sorted(engine.asked) == pytest.approx([0, 0, 1.15, 1.15, 2.3, 2.3])


@simulated
async def test_pacing_waits_a_moment_or_moves_on():
    client = Simulated([Fake("a", 0.1, rate=Rate(1, 1)), Fake("b", 0.1)])
    results = await asyncio.gather(*(client.search(f"bats {n}") for n in range(5)))
    assert sorted(result.engine for result in results) == list("aabbb")
    assert all(len(result.attempts) == 1 for result in results)


@simulated
async def test_a_monthly_limit_is_a_hard_stop_in_a_crowd():
    engine = Fake("a")
    client = Simulated([engine, Fake("b")], {"a.monthlyLimit": 3})
    results = await asyncio.gather(*(client.search(f"bats {n}") for n in range(20)))
    assert len(engine.asked) == 3 and "monthly limit of 3" in results[-1].warnings[0]
    await client.shared_state().forget()
    with pytest.raises(SearchFailed, match="monthly limit") as raised:
        await client.search("more", engine="a")
    assert raised.value.kind is Kind.LIMIT
    await asyncio.sleep(32 * 86400)
    assert (await client.search("bats")).engine == "a"


@simulated
async def test_identical_calls_make_one_request_even_with_the_cache_off():
    engine = Fake("a", 5)
    first = Simulated([engine], {"cache": False})
    clients = [first, *(Simulated([engine], {"cache": False}, beside=first) for _ in range(3))] * 5
    results = await asyncio.gather(*(client.search("bats") for client in clients))
    assert len(engine.asked) == sum(len(result.attempts) for result in results) == 1
    assert all(result.items and result.cache_age is None for result in results)
    await first.search("bats")
    assert len(engine.asked) == 2


@pytest.mark.parametrize("same_process", [True, False])
@simulated
async def test_the_first_callers_cancel_strands_nobody(same_process):
    engine = Fake("a", 1)
    first = Simulated([engine])
    leader = asyncio.create_task(first.search("bats"))
    await asyncio.sleep(0.1)
    follower = asyncio.create_task((first if same_process else Simulated([engine], beside=first)).search("bats"))
    await asyncio.sleep(0.1)
    leader.cancel()
    assert (await follower).items and now() < 1.3
    assert await first.shared_state().cooling() == {}


@simulated
async def test_followers_of_a_failure_do_not_fail_one_after_another():
    first = Simulated([engine := Fake("a", 3, DOWN)])
    clients = [first, *(Simulated([engine], beside=first) for _ in range(5))]
    outcomes = await asyncio.gather(*(client.search("bats") for client in clients), return_exceptions=True)
    assert all(isinstance(outcome, SearchFailed) for outcome in outcomes) and now() < 6.5


@simulated
async def test_the_cache_tells_its_age_and_serves_only_the_same_call():
    client = Simulated([Fake("a"), Fake("b")])
    await client.search("bats")
    await asyncio.sleep(30)
    cached = await client.search("  bats ")
    assert (cached.cache_age, cached.attempts, len(cached.items)) == (pytest.approx(30), (), 1)
    for options in ({"fresh": True}, {"engine": "b"}, {"news": True}, {"max_results": 3}, {"language": "de"}):
        assert (await client.search("bats", **options)).cache_age is None
    client.change({"blockedDomains": ("a.example",)})
    assert [item.source for item in (await client.search("bats")).items] == ["b.example"]
    await asyncio.sleep(601)
    assert (await client.search("bats")).cache_age is None


@pytest.mark.parametrize("outcome", [DOWN, []])
@simulated
async def test_the_cache_holds_no_failure_and_no_empty_list(outcome):
    client = Simulated([engine := Fake("a", outcome=outcome)])
    await asyncio.gather(client.search("bats"), return_exceptions=True)
    engine.outcome = hits("a")
    assert (await client.search("bats")).items


@simulated
async def test_a_bug_in_one_engine_is_only_a_failed_attempt():
    fakes = [Fake("a", outcome=RuntimeError("oops")), Fake("b", outcome=KeyError("results")), Fake("c")]
    assert trail(await Simulated(fakes).search("bats")) == [("a", Kind.SERVER), ("b", Kind.UNREADABLE), ("c", None)]


POST = Hit("https://twitter.com/NASA/status/1800000000000000000?s=20", "NASA", "Bats in space")


@simulated
async def test_only_posts_are_evidence_from_x():
    engine = Fake("x", outcome=[POST, *hits("blog"), Hit("https://x.com/NASA", "NASA")], ability="x")
    result = await Simulated([engine]).search_x("bats")
    assert [(item.url, item.published_at) for item in result.items] == [
        ("https://x.com/NASA/status/1800000000000000000", "2024-06-10")
    ]
    assert (await Simulated([engine]).search_x("bats", handles="@esa")).items == ()


@simulated
async def test_the_web_stands_in_for_x_unless_the_route_was_chosen():
    fakes = [Fake("x", outcome=DOWN, ability="x"), Fake("web")]
    result = await Simulated(fakes).search_x("bats")
    assert (result.status, result.source, result.requested_source) == ("degraded", "web", "x")
    assert trail(result) == [("x", Kind.SERVER), ("web", None)] and "not a search of X" in result.uncertainty[0]
    for values, options in (({"xChain": ("x",)}, {}), ({}, {"engine": "x"})):
        with pytest.raises(SearchFailed):
            await Simulated(fakes, values).search_x("bats", **options)
    assert len(fakes[1].asked) == 1
