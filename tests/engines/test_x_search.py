"""xAI and FxTwitter, through the client and the command line."""

import json

import pytest

from echolocate import AsyncClient
from echolocate.core.errors import ReadFailed, SearchFailed
from echolocate.core.failure import Kind
from tests.support.client import cli, configure, tavily_at
from tests.support.server import Response
from tests.support.shared import outside

FIRST, SECOND, THIRD = "1991284813727474073", "1991284818928366015", "1991284822820720732"
NOT_FOUND = Response({"code": 404, "results": []}, 404)


def post(number=FIRST, text="Bats are loud.", **more):
    author = {"name": "Bat Facts", "screen_name": "bats"}
    url = f"https://x.com/bats/status/{number}"
    return {"id": number, "url": url, "text": text, "author": author, "created_timestamp": 1763594400, **more}


def answer(text, *cited, searched=True):
    notes = [{"type": "url_citation", "url": f"https://x.com/i/status/{number}"} for number in cited]
    message = {"type": "message", "content": [{"type": "output_text", "text": text, "annotations": notes}]}
    return {"status": "completed", "output": [*[{"type": "x_search_call"}] * searched, message]}


@pytest.fixture
def xai(server):
    configure({"xChain": "xai", "xai.apiKey": "xai-test-key-0123456789", "xai.baseURL": server.url})
    return server


@pytest.fixture
def fx(server):
    tavily_at(server, **{"fxtwitter.baseURL": server.url})
    server.on("/2/search", {"code": 200, "results": [post(), {"reason": "deleted"}]})
    return server


async def search_x(**options):
    async with AsyncClient() as client:
        return await client.search_x("bats", **options)


async def read(url=f"https://twitter.com/bats/status/{SECOND}?s=20"):
    async with AsyncClient() as client:
        return await client.read(url)


async def test_xai_lists_only_the_posts_that_its_search_cited(xai):
    text = (
        f"Bats are loud.[[1]](https://x.com/i/status/{SECOND})\n\n"
        f"1. https://x.com/bats/status/{SECOND} | We | are loud.\n"
        f"https://x.com/bats/status/{THIRD} | Made up."
    )
    xai.on("/v1/responses", answer(text, FIRST, SECOND))
    result = await search_x(handles=["@bats"], since="2025-11-01", until="2025-11-19")

    assert [(item.url, item.snippet, item.published_at) for item in result.items] == [
        (f"https://x.com/bats/status/{SECOND}", "We | are loud.", "2025-11-19"),
        (f"https://x.com/i/status/{FIRST}", "", "2025-11-19"),
    ]
    assert result.summary == "Bats are loud."
    assert "as a model reported" in result.uncertainty[0]
    assert "1 post(s)" in result.uncertainty[1]
    sent = xai.requests[0].json
    tool = {"type": "x_search", "allowed_x_handles": ["bats"], "from_date": "2025-11-01", "to_date": "2025-11-20"}
    assert (sent["tools"], sent["store"]) == ([tool], False)


async def test_xai_from_memory_is_unsourced(xai):
    xai.on("/v1/responses", answer(f"People like bats: https://x.com/bats/status/{FIRST}", searched=False))
    result = await search_x()
    assert result.items == ()
    assert any("Unsourced" in doubt for doubt in result.uncertainty)


@pytest.mark.parametrize("name", ["x-search-call-text-cut", "x-search-custom-tool-call"])
async def test_xai_recorded_replies(xai, name):
    xai.on("/v1/responses", json.loads(outside(f"engines/captures/xai/{name}.json").read_bytes()))
    result = await search_x()
    assert len(result.items) == 8
    assert all(item.published_at.startswith("2025-1") for item in result.items)
    assert result.summary.startswith("### ")


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (
            Response({"code": "Client specified an invalid argument", "error": "Incorrect API key provided"}, 400),
            "auth",
        ),
        (Response({"error": "Your team has used all available credits"}, 403), "quota"),
        (Response({"code": "subscription:free-usage-exhausted", "error": "No more"}, 429), "quota"),
        (Response({"error": {"message": "Slow down"}}, 429), "rate"),
        (Response({"error": "The model does not exist"}, 404), "setup"),
        (answer("NO POSTS", searched=False), "request"),
        (answer(f"https://x.com/bats/status/{FIRST} | Made up."), "request"),
    ],
)
async def test_xai_failures(xai, reply, kind):
    xai.on("/v1/responses", reply)
    with pytest.raises(SearchFailed) as caught:
        await search_x()
    assert caught.value.attempts[0].kind == kind


async def test_the_chat_key_is_spent_only_once_xai_is_named(fx, monkeypatch):
    monkeypatch.setenv("XAI_API_KEY", "xai-test-key-0123456789")
    configure({"xai.baseURL": fx.url})
    fx.on("/v1/responses", answer("Loud.", FIRST))
    assert (await search_x()).engine == "fxtwitter"
    assert not fx.seen("/v1")
    assert (await search_x(engine="xai")).engine == "xai"


async def test_fxtwitter_takes_filters_as_operators(fx):
    result = await search_x(handles=["bats", "moths"], since="2025-11-01", until="2025-11-30")
    assert [(item.title, item.snippet) for item in result.items] == [("Bat Facts (@bats)", "Bats are loud.")]
    assert result.uncertainty == ()
    [request] = fx.requests
    assert request.params["q"] == "bats (from:bats OR from:moths) since:2025-11-01 until:2025-12-01"
    assert request.headers["user-agent"]


async def test_a_404_from_a_working_search_is_a_doubtful_none(fx):
    fx.on("/2/search", lambda request: NOT_FOUND if request.params["q"] == "bats" else {"results": [post()]})
    result = await search_x(engine="fxtwitter")
    assert result.items == ()
    assert "some may exist" in result.uncertainty[0]


async def test_a_404_for_every_query_is_a_failure_and_the_web_stands_in(fx):
    fx.on("/2/search", NOT_FOUND)
    result = await search_x()
    assert (result.status, result.engine) == ("degraded", "tavily")
    assert (result.attempts[0].engine, result.attempts[0].kind) == ("fxtwitter", Kind.SERVER)


async def test_a_post_is_read_with_its_thread(fx):
    wanted = post(
        SECOND,
        "Up to 140 dB.\n#bats",
        likes=1200,
        quote=post(THIRD, "How loud?"),
        media={"all": [{"type": "photo", "url": "https://example.com/bat.jpg", "altText": "A bat"}]},
        poll={"choices": [{"label": "Loud", "percentage": 90}]},
        community_note={"text": "Not all bats."},
        article={"title": "On bats", "content": {"blocks": [{"type": "unstyled", "text": "A long read."}]}},
    )
    fx.on(f"/2/thread/{SECOND}", {"code": 200, "status": wanted, "thread": [post(), wanted, {"reason": "deleted"}]})
    page = await read()
    assert (page.engine, page.title, page.published_at) == ("fxtwitter", "On bats", "2025-11-19")
    parts = ["140 dB", "A long read.", "Loud: 90%", "A bat", "> How loud?", "Not all bats.", "1,200 likes"]
    places = [page.content.index(part) for part in (*parts, "1 of 3", "Bats are loud.", "unavailable")]
    assert places == sorted(places)


@pytest.mark.parametrize("text", ["gm", "", "404 not found", "Access denied. Please log in. Just a moment..."])
async def test_a_short_post_is_never_taken_for_a_wall(fx, text):
    fx.on("/2/thread", {"code": 200, "status": post(SECOND, text), "thread": None})
    assert text in (await read()).content


async def test_oembed_reads_when_fxtwitter_cannot(fx):
    fx.on("/2/thread", Response({"code": 500}, 500))
    fx.on("/oembed", outside("engines/captures/x-oembed/post.json").read_bytes())
    page = await read("x.com/RailsGirlsSoC/status/702136612822634496")
    assert "(@RailsGirlsSoC) · 2016-02-23" in page.content
    assert "Let’s make another amazing summer" in page.content
    assert "<" not in page.content
    assert any("no thread" in warning for warning in page.warnings)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Response({"code": 404, "status": None}, 404), Kind.MISSING),
        ({"code": 200, "status": {"reason": "deleted", "message": "Gone"}}, Kind.MISSING),
        ({"code": 401, "status": None}, Kind.LOGIN),
    ],
)
async def test_a_post_that_is_gone_or_private(fx, reply, kind):
    fx.on("/2/thread", reply)
    with pytest.raises(ReadFailed) as caught:
        await read()
    assert caught.value.kind is kind


def test_the_command_line_keeps_the_web_and_x_apart(fx):
    [on_x] = cli("-q", "bats", "-s", "x", check=0).json["results"]
    assert (on_x["engine"], on_x["items"][0]["published_at"]) == ("fxtwitter", "2025-11-19")
    both = cli("-q", "loud bats", "-s", "web,x", check=0).json["results"]
    assert [(entry["source"], entry["engine"]) for entry in both] == [("web", "tavily"), ("x", "fxtwitter")]
    fx.on("/2/thread", {"code": 200, "status": post()})
    [page] = cli("-u", f"https://x.com/bats/status/{FIRST}", check=0).json["results"]
    assert "Bats are loud." in page["content"]
