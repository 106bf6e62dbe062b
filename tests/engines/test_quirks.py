"""What is particular to one vendor and does not fit its case file."""

import time
from datetime import UTC, date, datetime, timedelta

import pytest

from echolocate.core.failure import Failure
from echolocate.engines import discover
from echolocate.engines.kit.declaration import Filter, Query, Target
from tests.engines.contract import QUERY, TEXT, URL, call_directly, case_of, model_reply, sent
from tests.support.client import cli, configure
from tests.support.server import Response

MANY = tuple(f"site{n}.example" for n in range(1500))


@pytest.fixture
def ask(server):
    async def run(engine, answer=None, text=QUERY, model=None, **fields):
        answer = answer or case_of(discover()[engine]).results
        return await call_directly(server, engine, answer, Query(text, **fields), **({"model": model} if model else {}))

    return run


@pytest.mark.parametrize(
    "engine", [e.id for e in discover().values() if e.origin and Filter.EXCLUDE_SITES in e.filters]
)
async def test_more_exclusions_than_fit_are_named(ask, server, engine):
    assert Filter.EXCLUDE_SITES in (await ask(engine, exclude_sites=MANY)).unapplied
    assert MANY[-1] not in server.requests[0].target + server.requests[0].body.decode()


@pytest.mark.parametrize("engine", ["firecrawl", "parallel", "perplexity"])
async def test_vendors_that_take_one_list_get_the_wanted_sites(ask, server, engine):
    assert (await ask(engine, sites=("a.example",), exclude_sites=("b.example",))).unapplied == {Filter.EXCLUDE_SITES}
    assert b"a.example" in server.requests[0].body and b"b.example" not in server.requests[0].body


@pytest.mark.parametrize("engine", ["keenable", "zhipu"])
async def test_one_site_of_two_would_hide_the_other(ask, server, engine):
    assert (await ask(engine, sites=("a.example", "b.example"))).unapplied == {Filter.SITES}
    assert b".example" not in server.requests[0].body


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        ("serper", {"tbs": "qdr:m"}),
        ("searxng", {"time_range": "month"}),
        ("zhipu", {"search_recency_filter": "oneMonth"}),
    ],
)
async def test_a_date_becomes_the_period_that_covers_it(ask, server, engine, expected):
    assert (await ask(engine, since=date.today() - timedelta(days=10))).unapplied == {Filter.SINCE}
    assert sent(server.requests[0], *expected) == expected


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        ("brave", {"search_lang": "zh-hans", "country": "CN"}),
        ("serper", {"hl": "zh-cn", "gl": "cn"}),
        ("tavily", {"language": "zh-cn", "country": "china"}),
        ("firecrawl", {"country": "CN"}),
        ("searxng", {"language": "zh-CN"}),
        ("perplexity", {"search_language_filter": None}),
    ],
)
async def test_a_chinese_query_chooses_its_market_but_no_strict_filter(ask, server, engine, expected):
    await ask(engine, text="蝙蝠如何回声定位", language="zh", language_is_guess=True)
    assert sent(server.requests[0], *expected) == expected


@pytest.mark.parametrize(
    ("engine", "spell"),
    [
        ("exa", int),
        ("exa-free", lambda at: int(at * 1000)),
        ("keenable-free", lambda at: datetime.fromtimestamp(at, UTC)),
    ],
)
async def test_a_reset_time_is_a_wait(ask, engine, spell):
    with pytest.raises(Failure) as caught:
        await ask(engine, Response({"error": "Too fast"}, 429, {"X-RateLimit-Reset": spell(time.time() + 3600)}))
    assert caught.value.wait == pytest.approx(3600, abs=300)


async def test_brave_is_sent_nothing_outside_its_limits(ask, server):
    found = await ask("brave", text="a " * 60, region="IS", language="sw", sites=("example.com",))
    assert found.unapplied == {Filter.REGION, Filter.LANGUAGE, Filter.SITES} and found.warnings
    assert sent(server.requests[0], "q", "country") == {"q": " ".join("a" * 50), "country": None}


async def test_serpers_free_plan_is_asked_again_without_operators(ask, server):
    refused = Response({"message": "Query pattern not allowed for free accounts."}, 400)
    found = await ask(
        "serper",
        lambda r: {"organic": []} if r.json["q"] == "fruit bats" else refused,
        '"fruit bats"',
        sites=("a.example",),
    )
    assert (len(server.requests), found.unapplied, len(found.warnings)) == (2, {Filter.SITES}, 1)


async def test_jina_is_asked_again_without_a_locale_it_refuses(ask):
    found = await ask("jina", lambda r: Response({"code": 400}, 400) if "gl" in r.params else {"data": []}, region="XK")
    assert found.unapplied == {Filter.REGION}


async def test_jina_reads_an_address_in_chinese(server):
    await call_directly(server, "jina", {"data": {"content": TEXT}}, Target(f"{URL}/蝠?a=1#top"), "read")
    assert server.requests[0].target == f"/{URL}/%E8%9D%A0?a=1"


async def test_searxng_takes_no_commands_from_the_query(ask, server):
    await ask("searxng", text="!! css !important a:hover :root")
    assert server.requests[0].params["q"] == '"!!" css "!important" a:hover ":root"'


def test_parallel_keeps_its_session_id_across_processes(server):
    server.on("/", case_of(discover()["parallel-free"]).results)
    configure({"parallel-free.baseURL": server.url})
    for query in ("bats", "owls"):
        cli("-q", query, "-e", "parallel-free", check=0)
    first, second = (request.json["params"]["arguments"]["session_id"] for request in server.requests)
    assert first == second != ""


@pytest.mark.parametrize(("model", "field"), [("fast", "effort"), ("openai/gpt-5", "model"), ("sonar", "effort")])
async def test_perplexitys_agent_answers_and_stands_in_for_sonar(ask, server, model, field):
    reply = model_reply("By echo.") | {"usage": {"cost": {"total_cost": 0.01}}}
    reply["output"].append({"type": "search_results", "results": [{"url": URL, "snippet": TEXT}]})
    server.on("/chat/completions", Response(b"", 410))
    found = await ask("perplexity", reply, model=model, sites=("example.com",))
    assert (found.summary, found.hits[0].url, found.cost) == ("By echo.", URL, 0.01)
    [request] = server.seen("/v1/agent")
    assert field in request.json and request.json["tools"][0]["filters"] == {"search_domain_filter": ["example.com"]}


async def test_baidus_last_day_is_a_range_with_both_ends(ask, server):
    await ask("baidu", since=date.today(), period="day")
    assert server.requests[0].json["search_filter"]["range"]["page_time"].keys() == {"gte", "lte"}


async def test_baidus_daily_quota_returns_at_midnight_in_beijing(ask):
    with pytest.raises(Failure) as caught:
        await ask("baidu", Response({"code": "QUOTA_USER_DAILY_FREE"}, 429))
    assert datetime.fromtimestamp(time.time() + caught.value.wait, UTC).hour == 16


async def test_baidu_says_when_it_reads_only_part_of_a_query(ask):
    assert (await ask("baidu", text="蝠" * 37)).warnings and not (await ask("baidu", text="蝠" * 36)).warnings


async def test_links_are_recovered_from_an_answer_without_references(ask):
    text = f"详见{URL}。"
    for engine, reply in (
        ("baidu-answer", {"choices": [{"message": {"content": text}}]}),
        ("doubao-ark", model_reply(text)),
    ):
        found = await ask(engine, reply)
        assert [hit.url for hit in found.hits] == [URL] and found.uncertainty


async def test_links_from_a_models_memory_are_no_sources(ask):
    found = await ask("doubao-ark", model_reply(f"详见{URL}。", call="reasoning"))
    assert not found.hits and found.summary and found.uncertainty


async def test_arks_errors_lose_the_account_number(ask):
    with pytest.raises(Failure, match="ToolNotOpen") as caught:
        await ask("doubao-ark", Response({"error": {"code": "ToolNotOpen", "message": "Account 2100123456"}}, 404))
    assert "2100123456" not in str(caught.value)
