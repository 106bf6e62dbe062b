"""What Python tells the settings page and does for it, and that the page's one file is made from its pieces."""

import json
import os
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate import AsyncClient
from echolocate.core.errors import SettingsError, UsageError
from echolocate.core.fix import Fix
from echolocate.frontends.dsh import explain
from echolocate.frontends.dsh.page import typed
from echolocate.frontends.dsh.page.requests import Page
from echolocate.settings.edit import Refused
from echolocate.settings.schema import GENERAL
from scripts import generate_dsh_client
from tests.frontends.dsh.hosts import ARTICLE
from tests.support.client import configure, tavily_at, tavily_reply
from tests.support.server import Response
from tests.support.tools import node_env, npm_tool, program

KEY = "tvly-Zq7pW2xK9mB4vN6cR1tY8uJ3"
EXA = {"en": "Exa", "zh": "Exa"}
SERVER = {"mcp.mine.url": "http://127.0.0.1:9/mcp"}


@pytest.fixture
async def client():
    async with AsyncClient() as running:
        yield running


@pytest.fixture
def ask(client):
    page = Page(client)

    async def through_json(op, **request):
        return json.loads(json.dumps(await page.handle({"op": op, **request})))

    return through_json


@pytest.fixture
def do(ask):
    async def agreeing(op, **request):
        """Make a change, agreeing to whatever is asked. Returns the new view."""
        answer = await ask(op, **request)
        if "question" in answer:
            answer = await ask(op, **request, agreed=english(answer["question"]))
        assert "done" in answer, answer
        return await ask("describe")

    return agreeing


def english(sentences):
    return [sentence["en"] for sentence in sentences]


def switch(engine, on, ability="search"):
    return {"op": "switch", "ability": ability, "engine": engine, "on": on}


def walk(value):
    """Every object in a reply."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from walk(inner)


def fields_of(view):
    return {one["key"]: one for one in walk(view) if "control" in one and "source" in one}


def route_of(view, ability):
    return next(route for route in view["routes"] if route["ability"] == ability)


def rows_of(view, ability):
    return {row["engine"]: row for row in route_of(view, ability)["rows"]}


def marks_of(view, ability):
    return {name: row["tag"]["en"] for name, row in rows_of(view, ability).items()}


def now_of(view, ability):
    return route_of(view, ability)["next"]


def page_source():
    return "".join(path.read_text("utf-8") for path in generate_dsh_client.PAGE.glob("*.js"))


def test_the_client_file_is_fresh():
    esbuild = [program("node"), npm_tool(generate_dsh_client.ESBUILD) / "esbuild" / "bin" / "esbuild"]
    fresh = generate_dsh_client.generate(esbuild, os.environ | node_env())
    assert generate_dsh_client.CLIENT.read_text("utf-8") == fresh, "run: python scripts/generate_dsh_client.py"


def test_both_languages_have_every_word_that_the_page_uses():
    en, zh = (json.loads((generate_dsh_client.PAGE / f"{name}.json").read_text("utf-8")) for name in ("en", "zh"))
    assert list(en) == list(zh)
    assert all(sorted(re.findall(r"\{\w+\}", en[key])) == sorted(re.findall(r"\{\w+\}", zh[key])) for key in en)
    code = page_source()
    assert set(re.findall(r"\bt\('([\w.]+)'", code)) <= en.keys()
    assert {f"{key}.one" for key in re.findall(r"\bcounted\('(\w+)'", code)} <= en.keys()


def test_the_browser_code_names_no_engine():
    code = page_source()
    assert not [name for name in ("free", *AsyncClient().settings().engines) if f"'{name}'" in code]


def test_every_setting_has_a_place_that_a_fix_can_lead_to():
    configure(SERVER)
    settings = AsyncClient().settings()
    assert not [key for key, _ in settings.declared() if not explain.place(settings, Fix.set(key))]


async def test_every_setting_has_a_field_in_both_languages(ask, client):
    configure(SERVER)
    view = await ask("describe")
    in_the_lists = {"engine", "chain", "readChain", "xChain", "mine.baseURL"}
    declared = {key for key, _ in client.settings().declared() if not key.endswith(".enabled")}
    assert declared - fields_of(view).keys() == in_the_lists
    assert all(one["en"] and one["zh"] for one in walk(view) if "zh" in one)


async def test_a_new_setting_is_drawn_without_being_placed(ask, monkeypatch):
    monkeypatch.setitem(GENERAL, "novelty", GENERAL["cloudRead"]._replace(name="novelty"))
    assert (await ask("describe"))["sections"][-1]["fields"][-1]["key"] == "novelty"


async def test_no_secret_is_described(ask, client, monkeypatch, home):
    secrets = [f"{letter * 3}9{letter.upper() * 3}7" * 4 for letter in "bcdfghjkq"]
    one = iter(secrets)
    monkeypatch.setenv("EXA_API_KEY", next(one))
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:{next(one)}@127.0.0.1:9")
    client.host_keys = {"SERPER_API_KEY": next(one)}
    configure({"exa.apiKey": f"{next(one)},{next(one)}", "brave.baseURL": f"http://me:{next(one)}@127.0.0.1:9"})
    configure({"mcp.a.url": f"http://127.0.0.1:9/mcp?apiKey={next(one)}", "mcp.b.command": f"run --token {next(one)}"})
    document = json.loads((home / "config.json").read_text())
    (home / "config.json").write_text(json.dumps(document | {"store": f"mysql://me:{next(one)}@127.0.0.1"}))

    view = await ask("describe")
    assert not [secret for secret in secrets if secret[:3] in json.dumps(view, ensure_ascii=False)]
    facts = {key: [one.get(name) for name in ("count", "stored", "source")] for key, one in fields_of(view).items()}
    assert (facts["exa.apiKey"], facts["serper.apiKey"]) == ([1, 2, "env"], [1, 0, "dsh"])


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("command", f"sh -y brave-search-mcp-server {KEY}", "sh -y brave-search-mcp-server '***'"),
        ("url", "http://127.0.0.1:9/mcp?k=Ab12Cd34Ef56Gh78", "http://127.0.0.1:9/mcp?k=***"),
    ],
)
async def test_a_key_with_no_name_is_hidden_in_a_servers_command_or_url(do, name, value, shown):
    view = await do("add", values={"+.name": "mine", f"+.{name}": value})
    assert fields_of(view)[f"mcp.mine.{name}"]["value"] == shown


# The lists


async def test_a_switch_is_on_only_for_an_engine_that_is_asked(ask):
    configure({"mode": "single", "chain": "brave,exa,tavily", "exa.apiKey": KEY, "tavily.apiKey": KEY})
    view = await ask("describe")
    assert [name for name, row in rows_of(view, "search").items() if row["on"]] == ["exa"]
    now = now_of(view, "search")
    assert (now["path"], now["recipients"]) == (["exa"], [EXA])
    assert {one["engine"]: one["cause"]["en"] for one in now["passedOver"]} == {"brave": "Needs a key"}
    assert [marks_of(view, "search")[name] for name in ("exa", "free", "searxng")] == [
        "Key set", "Free", "Needs an address",
    ]  # fmt: skip
    assert (marks_of(view, "search")["jina"], marks_of(view, "read")["jina"]) == ("Needs a key", "Free")


async def test_a_click_is_applied_to_the_settings_as_they_are_now(ask, do):
    configure({"tavily.apiKey": KEY, "exa.apiKey": KEY})
    await ask("describe")
    configure({"chain": "tavily,exa", "engine": "tavily"})
    assert now_of(await do(**switch("tavily", False)), "search")["path"] == ["exa"]


async def test_in_single_mode_the_list_is_a_choice_of_one(do):
    configure({"tavily.apiKey": KEY, "searxng.baseURL": "http://127.0.0.1:9"})
    assert now_of(await do("save", values={"mode": "single"}), "search")["path"] == ["tavily"]
    assert now_of(await do(**switch("searxng", True)), "search")["path"] == ["searxng"]


@pytest.mark.parametrize("chain", [None, "local,browser,jina"])
async def test_the_browser_can_be_switched_on_and_returns_to_its_place(do, monkeypatch, chain):
    monkeypatch.delenv("ECHOLOCATE_BROWSER_ENABLED")
    monkeypatch.setattr("echolocate.engines.local.browser.is_root", lambda: True)
    view = await do("save", values={"browser.bin": sys.executable, "readChain": chain})
    row = rows_of(view, "read")["browser"]
    assert (row["on"], row["note"]["zh"]) == (False, "以 root 运行时浏览器没有沙箱。")
    for on in (True, False, True):
        path = now_of(await do(**switch("browser", on, "read")), "read")["path"]
        assert path[:2] == ["local", "browser"] if on else "browser" not in path


async def test_the_browser_that_was_found_is_shown(ask, client):
    found = client.settings().engines["browser"].access.find(os.environ)
    assert fields_of(await ask("describe"))["browser.bin"]["placeholder"] == (found or "")


async def test_the_first_row_is_the_first_engine_and_the_route_stays_automatic(do, client):
    configure({"tavily.apiKey": KEY})
    view = await do("move", ability="search", engine="free", past="tavily")
    assert (now_of(view, "search")["path"], now_of(view, "x")["path"]) == (["free", "tavily"], ["fxtwitter"])
    assert not route_of(view, "search")["automatic"]
    assert now_of(await do("automatic", ability="search"), "search")["path"] == ["tavily", "free"]
    assert list(client.settings().stored) == ["tavily.apiKey"]


async def test_switching_a_free_reader_off_leaves_search_alone(ask):
    answer = await ask(**switch("exa-free", False, "read"))
    assert [text for text in english(answer["done"]) if not text.startswith("Reading")] == []
    assert rows_of(await ask("describe"), "search")["exa-free"]["on"]


@pytest.mark.parametrize("chain", [None, "local,jina"])
async def test_a_sites_reader_has_its_own_switch(do, client, chain):
    configure({"readChain": chain})
    row = rows_of(await do(**switch("arxiv", False, "read")), "read")["arxiv"]
    assert (row["part"], row["on"], client.settings()["arxiv.enabled"]) == ("site", False, False)


async def test_the_reading_list_never_offers_more_free_engines_than_it_uses(do):
    view = await do("save", values={"chain": ["exa-free"]})
    assert [name for name, row in rows_of(view, "read").items() if row["on"] and "free" in name] == ["free", "exa-free"]


@pytest.mark.parametrize(
    ("stored", "request_", "why", "key"),
    [
        ({}, switch("brave", True), "Brave Search is not set up yet", "brave.apiKey"),
        ({"cloudRead": "never"}, switch("jina", True, "read"), "set to never", "cloudRead"),
        ({"chain": "free"}, switch("free", False), "one engine at least", None),
    ],
)
async def test_a_switch_that_cannot_be_thrown_says_why(ask, client, stored, request_, why, key):
    configure(stored)
    before = client.settings().stored
    with pytest.raises(SettingsError, match=why) as refusal:
        await ask(**request_)
    assert ([fix.setting for fix in refusal.value.fixes], client.settings().stored) == ([key] if key else [], before)


# Asking first, and undoing


async def test_only_a_new_party_or_a_loss_is_asked_about(ask, client):
    assert "Search: starts using Tavily." in english((await ask("save", values={"tavily.apiKey": KEY}))["done"])
    assert "done" in await ask(**switch("tavily", False))
    before = client.settings().stored
    new_party = await ask("save", values={"serper.apiKey": KEY})
    assert english(new_party["question"])[0] == "Queries can also go to Serper."
    loss = await ask("save", values={"mode": "single"})
    assert "X: no engine is left." in english(loss["question"])
    assert client.settings().stored == before


async def test_an_agreement_covers_only_what_was_shown(ask):
    configure({"chain": "exa", "exa.apiKey": KEY})
    agreed = english((await ask("automatic", ability="search"))["question"])
    configure({"serper.apiKey": KEY})
    assert "Serper" in str((await ask("automatic", ability="search", agreed=agreed))["question"])


async def test_undo_brings_a_key_back_but_never_overwrites_a_later_change(ask, client):
    configure({"tavily.apiKey": KEY})
    cleared = await ask("save", values={"tavily.apiKey": None})
    assert KEY not in str(cleared) + str(await ask("undo", change=cleared["undo"]))
    assert client.settings()["tavily.apiKey"] == (KEY,)
    changed = await ask("save", values={"cache": False})
    configure({"hedge": "off"})
    with pytest.raises(SettingsError, match="cannot be undone"):
        await ask("undo", change=changed["undo"])


# Who receives what


async def test_whoever_stands_in_for_x_is_among_its_recipients_even_while_it_cools(ask, server):
    tavily_at(server, Response({}, 401))
    await ask("try", ability="search", text="bats")
    assert english(now_of(await ask("describe"), "x")["recipients"]) == ["127.0.0.1"]


async def test_a_chat_key_is_spent_only_once_its_engine_is_switched_on(ask, do, monkeypatch):
    monkeypatch.setenv("XAI_API_KEY", KEY)
    row = rows_of(await ask("describe"), "x")["xai"]
    assert (row["on"], row["tag"]["en"]) == (False, "Uses your chat key")
    assert "xai" in now_of(await do(**switch("xai", True, "x")), "x")["path"]


async def test_a_chat_models_endpoint_does_not_switch_on_its_search_engine(ask, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_BASE_URL", "http://127.0.0.1:9")
    view = await ask("describe")
    assert not rows_of(view, "search")["deepseek"]["on"]
    assert now_of(view, "search")["passedOver"] == []


async def test_an_engine_that_could_use_a_chat_key_does_not_claim_to_have_one(ask):
    assert marks_of(await ask("describe"), "search")["zhipu"] == "Needs a key"


async def test_a_chat_endpoint_that_does_not_search_is_named_and_can_be_replaced(ask, do, server, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_BASE_URL", f"{server.url}/chat")
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    server.on("/v1/tools/search", {"results": [{"url": "https://example.com/a", "title": "Echolocation"}]})
    (fix,) = (await ask("test", engine="deepseek", ability="search"))["failure"]["fixes"]
    assert fix["place"]["key"] == "deepseek.baseURL"
    assert not fields_of(await ask("describe"))["deepseek.baseURL"]["overrides"]
    await do("save", values={"deepseek.baseURL": server.url})
    assert (await ask("test", engine="deepseek", ability="search"))["ok"]


async def test_a_chat_endpoint_is_shown_as_a_hint_until_a_key_is_saved(ask, do, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_BASE_URL", "https://gateway.example")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "chat-key")
    before = fields_of(await ask("describe"))["deepseek.baseURL"]
    assert (before["value"], before["placeholder"]) == ("", "https://gateway.example")
    assert "only your chat key" in before["help"]["en"]
    after = fields_of(await do("save", values={"deepseek.apiKey": KEY}))["deepseek.baseURL"]
    assert (after["value"], after["placeholder"]) == ("", "https://api.deepseek.com")


async def test_a_recipient_in_china_has_its_chinese_name(do):
    view = await do("save", values={"chain": ["zhipu"], "zhipu.apiKey": KEY})
    assert now_of(view, "search")["recipients"] == [{"en": "Zhipu", "zh": "智谱"}]


async def test_a_cooling_engine_that_is_asked_after_all_is_not_called_passed_over(ask, server):
    tavily_at(server, Response({}, 401))
    await ask("try", ability="search", text="bats")
    assert "tries them anyway" in now_of(await ask("describe"), "search")["idle"]["en"]
    again = await ask("try", ability="search", text="bats")
    assert (len(again["attempts"]), again["passedOver"]) == (1, [])


async def test_a_blocked_page_is_called_so_once(ask, server):
    configure({"allowPrivateNetwork": "on", "readChain": "local"})
    tried = await ask("try", ability="read", text=server.on("/wall", Response("No", 403)))
    assert json.dumps(tried).count("The page is blocked") == 1 and "HTTP 403" in tried["attempts"][0]["notes"][0]["en"]


async def test_an_engine_that_refused_twice_is_said_to_be_left_alone_until_it_is_cleared(ask, server):
    tavily_at(server, Response({}, 402))
    for _ in range(3):
        last = await ask("try", ability="search", text="bats")
    assert (len(server.requests), "press Clear" in str(last["failure"]["fixes"])) == (2, True)
    assert "None is tried" in now_of(await ask("describe"), "search")["idle"]["en"]
    await ask("clearCooldown", engine="tavily", keyIndex=None)
    assert now_of(await ask("describe"), "search")["path"] == ["tavily"]


async def test_a_check_has_a_row_for_each_engine_of_a_route_and_says_a_shared_fix_once(ask, server):
    server.on("/", Response({}, 500))
    fields = (("apiKey", KEY), ("baseURL", server.url))
    keyed = {f"{name}.{field}": value for name in ("exa", "tavily", "serper") for field, value in fields}
    configure({"chain": "exa,tavily,brave", "readChain": "exa", "cloudRead": "always", **keyed})
    checkup = await ask("check")
    assert [f"{one['engine']} {one['ability']}" for one in checkup["probes"]] == [
        "exa search", "tavily search", "brave search", "exa read",
    ]  # fmt: skip
    assert [fix["place"]["key"] for fix in checkup["fixes"]] == ["chain"]
    own = [fix["place"]["key"] for one in checkup["probes"] for fix in one["failure"]["fixes"]]
    assert own == ["brave.apiKey", "readChain"]


async def test_the_usage_figures_add_up(ask, server):
    configure({"readChain": "local", "allowPrivateNetwork": "on"})
    for url in (server.on("/open", ARTICLE), *[server.on("/shut", Response("Forbidden", 403))] * 2):
        await ask("try", ability="read", text=url)
    (use,) = (await ask("describe"))["usage"]
    assert [use[name] for name in ("calls", "successes", "failures", "others")] == [3, 1, 0, 2]


# Typed values


@pytest.mark.parametrize("blank", ["", "  ", " , ", '""'])
async def test_a_blank_key_keeps_the_stored_one_and_only_null_clears_it(ask, client, blank):
    configure({"tavily.apiKey": KEY})
    await ask("save", values={"tavily.apiKey": blank})
    assert client.settings()["tavily.apiKey"] == (KEY,)
    await ask("save", values={"tavily.apiKey": None})
    assert not client.settings().stored


@pytest.mark.parametrize(
    ("key", "value", "english", "chinese"),
    [
        ("maxResults", "many", "Result count must be a number", "1 到 100 之间的数字"),
        ("tavily.apiKey", f"{KEY}钥", "API key has characters", "重新完整复制"),
        ("proxy", "http://me:***@127.0.0.1:8", "hidden secret", "已隐藏"),
        ("mcp.mine.command", "run --token '***' --more", "hidden secret", "已隐藏"),
        ("mcp.mine.command", "run", "both a URL and a command", "同时设置了"),
        ("tavily.baseURL", KEY, "looks like an API key", "像 API 密钥"),
        ("mcp.mine.url", "", "Choose a preset", "请选择预设"),
    ],
)
async def test_a_bad_value_is_explained_at_its_field_and_nothing_is_saved(ask, client, key, value, english, chinese):
    configure(SERVER)
    errors = (await ask("save", values={"cache": False, key: value}))["errors"]
    assert list(errors) == [key]
    assert english in errors[key]["en"] and chinese in errors[key]["zh"]
    assert KEY not in str(errors)
    assert client.settings().stored == SERVER


async def test_filling_in_what_an_engine_lacks_puts_it_on_the_route(do, client):
    configure({"chain": "free"})
    values, use = {"tavily.apiKey": KEY, "tavily.monthlyLimit": "1,000"}, {"ability": "search", "engine": "tavily"}
    assert now_of(await do("save", values=values, use=use), "search")["path"] == ["tavily", "free"]
    assert client.settings()["tavily.monthlyLimit"] == 1000


@pytest.mark.parametrize("op", ["save", "test"])
async def test_a_servers_key_does_not_follow_it_to_another_vendor(ask, server, op):
    configure({"mcp.mine.preset": "tavily", "mine.apiKey": KEY})
    moved = {"mcp.mine.preset": "exa", "mcp.mine.url": server.url}
    errors = (await ask(op, values=moved, typed=moved, engine="mine", ability="search"))["errors"]
    assert "属于 tavily (mcp.tavily.com)" in errors["mine.apiKey"]["zh"]
    assert not server.requests


async def test_servers_with_like_names_each_get_their_own_key(do, client):
    for name in ("my-search", "my_search"):
        await do("add", values={"+.name": name, "+.url": f"https://{name}.example/mcp", "+.apiKey": f"key-of-{name}"})
    assert [client.settings()[f"{name}.apiKey"] for name in ("my-search", "my_search")] == [
        ("key-of-my-search",), ("key-of-my_search",),
    ]  # fmt: skip


async def test_every_shown_value_can_be_saved_back_unchanged(ask, client):
    command = [r"C:\Program Files\node.exe", "it's", 'say "hi"']
    configure({"mcp.mine.command": command, "blockedDomains": "a.com,b.org", "exa.rateLimit": 0.123456789})
    before = client.settings().stored
    shown = fields_of(await ask("describe"))
    await ask("save", values={key: shown[key]["value"] for key in before})
    assert client.settings().stored == before


@given(st.data())
def test_any_change_is_taken_or_refused_by_field(data):
    settings = AsyncClient(environ={"ECHOLOCATE_HOME": os.environ["ECHOLOCATE_HOME"]}).settings()
    keys = st.sampled_from([*dict(settings.declared()), "mcp.a.url", "mcp.a.auth", "mcp.a.command", "a.apiKey"])
    values = st.none() | st.booleans() | st.text(max_size=12) | st.lists(st.text(max_size=6), max_size=2)
    chosen = data.draw(st.dictionaries(keys, values, max_size=3))
    try:
        assert not typed.with_values(settings, chosen).problems
    except Refused as refusal:
        assert refusal.key and str(refusal)


async def test_a_test_goes_through_the_proxy_that_is_typed(ask, server):
    configure({"tavily.apiKey": KEY, "tavily.baseURL": "http://tavily.example"})
    await ask("test", engine="tavily", ability="search", typed={"proxy": server.url, "exa.monthlyLimit": "bad"})
    assert [request.headers["host"] for request in server.requests] == ["tavily.example"]


async def test_a_test_uses_the_typed_key_even_over_a_variable_and_saves_nothing(ask, client, server, monkeypatch):
    tavily_at(server)
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-from-the-environment")
    before = client.settings().stored
    outcome = await ask("test", engine="tavily", ability="search", typed={"tavily.apiKey": KEY})
    assert (outcome["ok"], outcome["count"]) == (True, 1)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert client.settings().stored == before
    assert (await ask("describe"))["usage"][0]["calls"] == 1


async def test_a_refused_key_is_not_repeated(ask, server):
    tavily_at(server, Response({"detail": {"error": f"Invalid API key {KEY}"}}, 401))
    outcome = await ask("test", engine="tavily", ability="search", typed={"tavily.apiKey": KEY})
    assert outcome["failure"]["cause"]["zh"] == "密钥或登录被拒绝。"
    assert KEY not in str(outcome) + str(await ask("describe"))


async def test_an_engine_with_no_key_does_not_pass_through_its_keyless_twin(ask, server):
    configure({"tavily-free.baseURL": server.on("/", tavily_reply())})
    assert (await ask("test", engine="tavily", ability="search"))["failure"]["fixes"][0]["place"][
        "key"
    ] == "tavily.apiKey"
    assert not server.requests


async def test_the_try_box_is_never_cached_and_a_cooldown_can_be_cleared(ask, server):
    tavily_at(server)
    for _ in range(2):
        assert (await ask("try", ability="search", text="bats"))["attempts"][0]["tone"] == "good"
    server.on("/tavily/search", Response({}, 401))
    outcome = await ask("try", ability="search", text="bats")
    assert (outcome["ok"], outcome["attempts"][0]["tone"]) == (False, "bad")
    assert [one["engine"] for one in now_of(await ask("describe"), "search")["passedOver"]] == ["tavily"]
    await ask("clearCooldown", engine="tavily", keyIndex=None)
    assert now_of(await ask("describe"), "search")["passedOver"] == []


async def test_the_try_box_keeps_the_address_guard(ask, client, server):
    configure({"readChain": "local"})
    outcome = await ask("try", ability="search", text=f" {server.url}/ ")
    assert outcome["failure"]["fixes"][0]["place"]["key"] == "privateHosts"
    assert not server.requests
    with pytest.raises(UsageError) as refusal:
        await ask("try", ability="read", text="ftp://127.0.0.1/a")
    assert "只能读取" in explain.of_error(client.settings(), refusal.value)["cause"]["zh"]


@pytest.mark.parametrize(
    ("name", "fields", "at_fault"),
    [
        ("tavily", {"preset": "tavily"}, "name"),
        ("MINE", {"preset": "tavily"}, "name"),
        ("a.b", {"preset": "tavily"}, "name"),
        ("new", {}, "url"),
        ("new", {"url": "ftp://127.0.0.1", "apiKey": KEY}, "url"),
        ("new", {"command": "run", "apiKey": KEY}, "auth"),
        ("new", {"command": "no-such-program"}, "command"),
    ],
)
async def test_a_server_that_could_not_work_is_not_added(ask, client, name, fields, at_fault):
    configure(SERVER)
    values = {f"+.{field}": value for field, value in {"name": name, **fields}.items()}
    assert list((await ask("add", values=values))["errors"]) == [f"+.{at_fault}"]
    assert client.settings().stored == SERVER


async def test_a_server_from_a_preset_goes_with_its_key_and_its_places(do, client):
    view = await do("add", values={"+.name": "t", "+.preset": "tavily", "+.apiKey": KEY})
    assert (view["servers"], marks_of(view, "search")["t"]) == (["t"], "Key set")
    configure({"chain": "t,free", "engine": "t"})
    await do("remove", engine="t")
    assert client.settings().stored == {"chain": ("free",)}


async def test_removing_a_server_never_opens_the_route_to_others_unasked(ask, client):
    configure(SERVER | {"chain": "mine"})
    with pytest.raises(UsageError, match="only engine"):
        await ask("remove", engine="mine")
    configure({"chain": None, "mode": "single", "engine": "mine"})
    assert "can also go to" in str((await ask("remove", engine="mine"))["question"])
    assert "mine" in client.settings().servers


async def test_each_problem_in_a_file_can_be_reset(ask, do, home, monkeypatch):
    home.mkdir()
    (home / "config.json").write_text('{"mode": "fastest", "colour": 1, "engines": {"exa": {"monthlyLimit": "x"}}}')
    monkeypatch.setenv("ECHOLOCATE_CACHE", "perhaps")
    resets = [problem["reset"] for problem in (await ask("describe"))["problems"]]
    assert resets == ["mode", "exa.monthlyLimit", None, "colour"]
    for key in filter(None, resets):
        view = await do("save", values={key: None})
    assert [problem["reset"] for problem in view["problems"]] == [None]


async def test_a_broken_file_is_reported_and_left_alone(ask, home):
    home.mkdir()
    (home / "config.json").write_text("{,")
    with pytest.raises(SettingsError, match="line 1, column 2"):
        await ask("save", values={"cache": False})
    assert (home / "config.json").read_text() == "{,"


@pytest.mark.parametrize("request_", [{}, {"op": "switch"}, {"op": "save", "values": []}, {"op": "clearCooldown"}])
async def test_an_unknown_request_is_refused(client, request_):
    with pytest.raises(UsageError, match="Reload the page"):
        await Page(client).handle(request_)
