"""Who can be reached under which settings, with the real engines."""

from pathlib import Path

import pytest

from echolocate.routing.routes import read_route, search_route, x_route
from echolocate.settings.current import Settings

FREE = ["exa-free", "parallel-free", "firecrawl-free", "keenable-free", "tavily-free", "you-free", "anysearch-free"]
PAGE = "https://example.com/"
POST = "https://x.com/NASA/status/1800000000000000000"


def settings(stored=None, **environ):
    return Settings(
        Path(), {"config.json": stored or {}}, {"PATH": "", "ECHOLOCATE_BROWSER_ENABLED": "off", **environ}
    ).check()


def ids(route):
    return [step.engine.id for step in route.steps]


def test_as_installed_everything_has_a_keyless_route():
    assert ids(search_route(settings())) == FREE
    assert ids(x_route(settings())) == ["fxtwitter"]
    assert ids(read_route(settings(), PAGE)) == [
        "local",
        *(name for name in FREE if settings().engines[name].read),
        "jina",
    ]
    assert ids(read_route(settings(), POST))[:2] == ["fxtwitter", "local"]


def test_keys_join_ahead_of_free_and_read_first():
    keyed = settings({"engine": "exa"}, TAVILY_API_KEY="t", EXA_API_KEY="e", BOCHA_API_KEY="b")
    assert ids(search_route(keyed)) == ["exa", "tavily", "bocha", *FREE]
    assert ids(search_route(keyed, chinese=True))[:3] == ["exa", "bocha", "tavily"]
    assert ids(read_route(keyed, PAGE))[:3] == ["local", "exa", "tavily"]


def test_a_chat_models_key_joins_only_when_named():
    environ = {"ZHIPU_API_KEY": "z", "XAI_API_KEY": "x"}
    assert ids(search_route(settings(**environ))) == FREE
    assert ids(x_route(settings(**environ))) == ["fxtwitter"]
    assert ids(search_route(settings({"chain": "zhipu"}, **environ))) == ["zhipu"]
    assert ids(x_route(settings({"xai.enabled": True}, **environ))) == ["xai", "fxtwitter"]


@pytest.mark.parametrize("stored", [{"chain": "searxng"}, {"mode": "single", "engine": "searxng"}, {"mode": "single"}])
def test_a_chain_or_single_confines_reading_and_x_too(stored):
    private = settings(stored, SEARXNG_URL="localhost:8080")
    assert ids(search_route(private)) == ["searxng"]
    assert ids(read_route(private, PAGE)) == ids(read_route(private, POST)) == ["local"]
    assert ids(x_route(private)) == []


def test_a_chain_allows_the_readers_that_it_names():
    assert ids(read_route(settings({"chain": "tavily"}, TAVILY_API_KEY="t"), PAGE)) == ["local", "tavily"]


def test_the_engine_of_a_search_binds_the_reading_of_its_results():
    assert ids(read_route(settings(), PAGE, searched_with="exa-free")) == ["local", "exa-free"]
    assert ids(read_route(settings({"readChain": "local"}), PAGE, searched_with="free")) == ["local"]
    assert ids(read_route(settings({"readChain": "free"}), PAGE, searched_with="exa-free")) == ["exa-free"]


@pytest.mark.parametrize("stored", [{"cloudRead": "never"}, {"keylessRead": False}])
def test_cloud_readers_can_be_switched_off(stored):
    assert ids(read_route(settings(stored), POST)) == ["local"]


def test_a_disabled_engine_is_reached_only_by_name():
    off = settings({"exa.enabled": False, "exa-free.enabled": "off"}, EXA_API_KEY="e")
    assert ids(search_route(off)) == FREE[1:]
    assert ids(search_route(off, "exa")) == ["exa"]


def test_firecrawl_without_a_key_answers_keyless_or_self_hosted():
    assert ids(search_route(settings(), "firecrawl")) == ["firecrawl-free"]
    assert ids(search_route(settings(FIRECRAWL_BASE_URL="localhost:3002"), "firecrawl")) == ["firecrawl"]


def test_a_mistyped_endpoint_never_falls_back_to_the_vendor():
    for engine in ("tavily", "firecrawl"):
        broken = settings({f"{engine}.baseURL": "ht tp://gateway"}, TAVILY_API_KEY="t")
        route = search_route(broken, engine)
        assert ids(route) == [] and "baseURL must be an address" in route.skipped[0]


def test_a_server_with_an_unknown_preset_is_skipped_with_the_cause():
    route = search_route(settings({"chain": "mine", "mcp": {"mine": {"preset": "nope", "url": PAGE}}}))
    assert ids(route) == []
    assert "mcp.mine.preset cannot be 'nope'" in route.skipped[0]
