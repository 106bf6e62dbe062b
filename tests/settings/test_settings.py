"""Reading and changing the settings."""

import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate import SettingsError, UsageError
from echolocate.settings import edit, modsearch
from echolocate.settings.current import Loader, Settings
from tests.support.client import configure

KEY = "tvly-0123456789abcdefghij"


def load(host_keys=None, **environ):
    return Loader().load({**os.environ, **environ}, host_keys=host_keys)


def save(home, data, name="config.json"):
    home.mkdir(exist_ok=True)
    (home / name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())


@pytest.mark.parametrize(
    ("typed", "value", "key", "clean"),
    [
        ("max-results", " ５ ", "maxResults", 5),
        ("MODE", "Round_Robin", "mode", "round-robin"),
        ("cache", "OFF", "cache", False),
        ("chain", "Tavily，agy; free", "chain", ("tavily", "antigravity-cli", "free")),
        ("readChain", "direct", "readChain", ("local",)),
        ("blockedDomains", "https://www.CSDN.net/a?b, *.zhihu.com", "blockedDomains", ("csdn.net", "zhihu.com")),
        ("engines.Tavily.api_key", "'Bearer one, two'\r\n", "tavily.apiKey", ("one", "two")),
        ("tavily.baseurl", "gateway.example/tavily/", "tavily.baseURL", "https://gateway.example/tavily"),
        ("searxng.baseURL", "localhost:8080", "searxng.baseURL", "http://localhost:8080"),
        ("proxy", "127.0.0.1:7890", "proxy", "http://127.0.0.1:7890"),
        ("proxy", "SOCKS5://127.0.0.1:1080/", "proxy", "socks5://127.0.0.1:1080"),
        ("mcp.Docs.command", r'"C:\My Tools\s.exe" --x 1', "mcp.docs.command", (r"C:\My Tools\s.exe", "--x", "1")),
    ],
)
def test_values_are_taken_as_people_type_them(typed, value, key, clean):
    configure({typed: value})
    assert load()[key] == clean
    configure({typed: ""})
    assert load().stored == {}


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("maxResult", "3", "Did you mean maxResults?"),
        ("tavly.apiKey", "k", "Did you mean tavily?"),
        ("tavily.apiKy", "k", "Did you mean apiKey?"),
        ("mode", "fuze", "Did you mean fuse?"),
        ("chain", "tavily,brav", "Did you mean brave?"),
        ("chain", "local", "local cannot search the web"),
        ("maxResults", "0", "from 1 to 100"),
        ("maxResults", "2.5", "whole number"),
        ("cache", "of", "Did you mean off?"),
        ("tavily.apiKey", "密钥secret", "characters that no key has"),
        ("tavily.baseURL", "https://gateway.example/?key=secret", "A key goes in apiKey"),
        ("exa.apiKey", 'export EXA_API_KEY="secret"', "the key alone"),
        ("perplexity.model", "\udcff", "not UTF-8"),
        ("store", "postgres://me:secret@db", "redis://"),
        ("mcp.tavily.url", "https://example.com", "tavily-mcp"),
    ],
)
def test_a_mistake_is_refused_with_the_nearest_right_thing(home, key, value, said):
    with pytest.raises(UsageError) as raised:
        configure({"hedge": "off", key: value})
    assert said in str(raised.value) and "secret" not in str(raised.value)
    assert load().stored == {}


def test_precedence_is_environment_then_files_then_the_host():
    assert load({"TAVILY_API_KEY": "host"}).get("tavily.apiKey")[:2] == (("host",), "dsh")
    configure({"tavily.apiKey": "file", "maxResults": 3})
    assert load({"TAVILY_API_KEY": "host"}, TAVILY_API_KEY=" ").get("tavily.apiKey")[:2] == (("file",), "file")
    settings = load(TAVILY_API_KEY="env", ECHOLOCATE_MAX_RESULTS="4")
    assert (settings["tavily.apiKey"], settings["maxResults"]) == (("env",), 4)


def test_keys_live_in_a_private_file_of_their_own(home):
    save(home, {"engines": {"tavily": {"apiKey": "old", "monthlyLimit": 5}}})
    configure({"tavily.apiKey": KEY})
    assert json.loads((home / "config.json").read_text()) == {"version": 1, "engines": {"tavily": {"monthlyLimit": 5}}}
    assert KEY in (home / "keys.json").read_text()
    assert sys.platform == "win32" or (home / "keys.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_is_read(home, encoding):
    save(home, '{\r\n "Mode": "Fuse ",\r\n "blockedDomains": "知乎.com"\r\n}\r\n'.encode(encoding))
    assert load()["mode"] == "fuse"
    assert load()["blockedDomains"] == ("知乎.com".encode("idna").decode(),)


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b'{\n "mode": "fuse",\n oops\n}', "line 3"),
        ('{\n "engine": "百度"}'.encode("gbk"), "line 2: not UTF-8"),
        (b"[]", "one JSON object"),
        (b"[" * 10**5, "one JSON object"),
        (b'{"version": 2}', "Update echolocate"),
    ],
    ids=["syntax", "gbk", "list", "deep", "newer"],
)
def test_a_broken_file_is_reported_and_never_overwritten(home, data, said):
    save(home, data)
    for use in (load, lambda: configure({"cache": "off"})):
        with pytest.raises(SettingsError, match=said):
            use()
    assert (home / "config.json").read_bytes() == data
    edit.initialise(home, force=True)
    assert (home / "config.json.1.bak").read_bytes() == data and load().stored == {}


def test_a_senseless_value_stops_calls_but_can_be_mended_and_unknown_entries_survive(home):
    save(home, {"chain": "tavly", "chian": "searxng"})
    with pytest.raises(SettingsError, match="config unset chain"):
        load().check()
    configure({"chain": "tavily"})
    assert "Did you mean chain?" in load().check().unknown["chian"]


def test_a_server_is_added_in_one_change_and_not_removed_from_under_a_chain():
    configure({"chain": "docs", "docs.apiKey": KEY, "mcp.docs.url": "https://example.com/mcp"})
    assert load().options(load().engines["docs"]).keys == (KEY,)
    with pytest.raises(UsageError, match="chain still names"):
        configure({"mcp.docs": None})
    configure({"chain": "free", "mcp.docs": None})
    assert load().stored == {"chain": ("free",)} and not load().unknown


def test_no_shown_value_holds_a_secret():
    configure(
        {
            "tavily.apiKey": KEY,
            "proxy": "http://me:pa55word@127.0.0.1:7890",
            "store": "redis://:r3dis@localhost",
            "mcp.one.url": "https://example.com/mcp?tavilyApiKey=inquery",
            "mcp.two.url": "https://example.com/fc-0123456789abcdef01234567/mcp",
            "mcp.three.command": "server --api-key inargs sk-0123456789abcdef",
        }
    )
    settings = load()
    shown = json.dumps([settings.shown(key) for key in settings.values])
    assert not [secret for secret in ("0123456789", "pa55word", "r3dis", "inquery", "inargs") if secret in shown]


def test_the_first_format_opens_whole(home):
    engines = {"tavily": {"baseURL": "https://gateway.example", "monthlyLimit": 9}}
    save(home, {"version": 1, "chain": ["tavily", "docs"], "engines": engines, "mcp": {"docs": {"command": ["s"]}}})
    save(home, {"version": 1, "engines": {"tavily": {"apiKey": ["one", "two"]}}}, "keys.json")
    assert load().check().stored == {
        "chain": ("tavily", "docs"),
        "tavily.baseURL": "https://gateway.example",
        "tavily.monthlyLimit": 9,
        "tavily.apiKey": ("one", "two"),
        "mcp.docs.command": ("s",),
    }


NAMES = st.sampled_from(["mode", "chain", "proxy", "engines", "mcp", "tavily", "apiKey", "url", "command", "s", "a.b"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text() | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
)


@given(st.dictionaries(NAMES, ANYTHING))
def test_any_json_loads_or_is_explained(home, document):
    settings = Settings(home, {"config.json": document}, {})
    assert all(json.dumps(settings.shown(key)) for key, _ in settings.declared())


def test_modsearch_settings_are_taken_over_in_their_old_shapes(home, tmp_path):
    theirs = {
        "search": {"engine": "exa"},
        "provider": "Tavily",
        "cooldown": "off",
        "providers": {"tavily": {"apiKey": "old", "baseURL": "https://gateway.example/t"}, "agy": {"bin": "/opt/agy"}},
        "engines": {
            "tavily": {"apiKey": "k1,k2"},
            "exa": {"apiKey": "theirs", "enabled": "false"},
            "firecrawl": {"keylessFetch": False},
            "http": {"allowPrivateNetwork": "true"},
            "bing": {"apiKey": "secret"},
        },
    }
    (tmp_path / "old.json").write_text(json.dumps(theirs), encoding="utf-8-sig")
    configure({"exa.apiKey": "mine"})
    said = "\n".join(modsearch.take_over(home, tmp_path / "old.json"))
    assert load().stored == {
        "engine": "tavily",
        "cooldown": False,
        "keylessRead": False,
        "allowPrivateNetwork": True,
        "tavily.apiKey": ("k1", "k2"),
        "tavily.baseURL": "https://gateway.example/t",
        "antigravity-cli.bin": "/opt/agy",
        "exa.apiKey": ("mine",),
        "exa.enabled": False,
    }
    assert "Left out exa.apiKey" in said and "Left out bing.apiKey" in said and "secret" not in said


@pytest.mark.parametrize(
    ("own", "endpoint"), [({"tavily.apiKey": "mine"}, "https://gateway.example"), ({}, "https://gateway.example/?a=b")]
)
def test_an_import_never_parts_a_key_from_its_endpoint(home, tmp_path, own, endpoint):
    (tmp_path / "old.json").write_text(json.dumps({"engines": {"tavily": {"apiKey": "theirs", "baseURL": endpoint}}}))
    configure(own)
    modsearch.take_over(home, tmp_path / "old.json")
    assert load().stored == {key: (value,) for key, value in own.items()}


def test_a_secret_in_an_address_is_masked_in_results_and_however_it_is_typed():
    configure({"mcp.one.url": "https://example.com/?apiKey=long-secret-value", "proxy": "http://me:1/a#b@host:7890"})
    assert "secret" not in load().mask.content("Echo: long-secret-value")
    assert load().shown("proxy") == "http://me:***@host:7890"


@pytest.mark.parametrize("data", [b"", b"\0" * 90, b"\r\n"])
def test_an_empty_file_is_not_taken_for_the_defaults(home, data):
    save(home, data)
    with pytest.raises(SettingsError, match=r"config\.json is empty"):
        load()


def test_a_save_keeps_what_changed_elsewhere_and_one_bad_edit_costs_no_other(home):
    configure({"chain": "exa", "mcp.docs.url": "https://example.com/mcp"})
    changes = {"chain": "tavily", "mcp.docs.tool": "find", "exa.apiKey": ",", "cache": "off", "maxResults": 3}
    started_from = {key: edit.revision(load(), key) for key in changes}
    configure({"chain": "brave", "mcp.docs": None, "cache": "off"})
    outcome = edit.save(home, changes, started_from)
    assert outcome.conflicts == {"chain": ["brave"]} and set(outcome.refused) == {"mcp.docs.tool", "exa.apiKey"}
    assert load().stored == {"chain": ("brave",), "cache": False, "maxResults": 3}


def test_a_key_is_not_saved_without_the_endpoint_that_it_was_meant_for(home):
    outcome = edit.save(home, {"tavily.apiKey": KEY, "tavily.baseURL": "ht tp://gateway"}, {})
    assert len(outcome.refused) == 2 and load().stored == {}
