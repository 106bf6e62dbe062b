"""A chat model's endpoint gets the chat model's key, and no other."""

import os

import pytest

from echolocate import AsyncClient, CallFailed
from echolocate.engines import discover
from echolocate.settings.current import Loader
from tests.support.client import configure
from tests.support.programs import dead_proxy

GATEWAY, SAVED = "https://gateway.example", "https://saved.example"
CHAT_VARIABLES = [
    ("deepseek", "DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY"),
    ("xai", "XAI_BASE_URL", "XAI_API_KEY"),
    ("zhipu", "ZHIPU_BASE_URL", "ZAI_API_KEY"),
    ("doubao", "DOUBAO_BASE_URL", "DOUBAO_API_KEY"),
    ("baidu", "BAIDU_BASE_URL", "QIANFAN_API_KEY"),
]
each_engine = pytest.mark.parametrize(("engine", "url_variable", "key_variable"), CHAT_VARIABLES)


def pair(engine, environ, host_keys=None):
    options = Loader().load({**os.environ, **environ}, host_keys=host_keys).options(discover()[engine])
    return options.base_url, *options.keys


@each_engine
def test_the_two_are_borrowed_together(engine, url_variable, key_variable):
    assert pair(engine, {url_variable: GATEWAY, key_variable: "chat"}) == (GATEWAY, "chat")
    assert pair(engine, {url_variable: GATEWAY}, {key_variable: "chat"}) == (GATEWAY, "chat")
    assert pair(engine, {url_variable: GATEWAY}) == ("",)


@each_engine
def test_a_saved_key_goes_to_the_vendor_or_to_a_saved_endpoint(engine, url_variable, key_variable):
    chat = {url_variable: GATEWAY, key_variable: "chat"}
    configure({f"{engine}.apiKey": "saved"})
    assert pair(engine, chat) == pair(engine, {}, chat) == pair(engine, {url_variable: GATEWAY}) == ("", "saved")
    configure({f"{engine}.baseURL": SAVED})
    assert pair(engine, chat) == (SAVED, "saved")


def test_a_key_that_is_only_for_searching_stays_away_from_the_chat_endpoint():
    variables = {"DOUBAO_BASE_URL": GATEWAY, "DOUBAO_API_KEY": "chat", "DOUBAO_SEARCH_API_KEY": "search"}
    assert pair("doubao", variables) == ("", "search")


@pytest.mark.parametrize(("engine", "variable"), [("tavily", "TAVILY_BASE_URL"), ("doubao-ark", "DOUBAO_ARK_BASE_URL")])
def test_a_variable_that_no_chat_client_reads_gets_a_saved_key(engine, variable):
    configure({f"{engine}.apiKey": "saved"})
    assert pair(engine, {variable: GATEWAY}) == (GATEWAY, "saved")


async def test_a_search_with_a_saved_key_passes_the_chat_gateway_by(server, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_BASE_URL", server.on("/gateway", {"results": []}))
    with dead_proxy() as proxy:  # the vendor is behind it, and the gateway is not
        configure({"deepseek.apiKey": "saved", "proxy": proxy})
        async with AsyncClient() as client:
            with pytest.raises(CallFailed):
                await client.search("bats", engine="deepseek")
    assert not server.seen("/gateway")
