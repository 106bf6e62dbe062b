"""MCP servers as engines: connections, keys and failures, against a server on the official SDK."""

import asyncio
import json
import logging
import os
import signal
import subprocess
import sys

import pytest

from echolocate import AsyncClient
from echolocate.core.errors import SearchFailed
from echolocate.core.failure import Kind
from echolocate.engines.kit.options import Options
from echolocate.engines.mcp.servers import PRESETS, declare
from tests.support import search_server
from tests.support.client import cli, configure
from tests.support.network import Proxy, raw_server
from tests.support.programs import dead_proxy, is_running, script, until
from tests.support.server import Response

KEY = "key/0123456789+abcdef"
STDIO = [sys.executable, search_server.__file__]


def add(**fields):
    configure({f"mcp.mine.{name}": value for name, value in fields.items()} | {"chain": "mine", "cache": "off"})


@pytest.fixture
def remote():
    with search_server.over_http() as front:
        add(url=front.url)
        yield front


@pytest.fixture
async def client():
    async with AsyncClient() as opened:
        yield opened


async def told(client, query="bats", **options):
    """What the server says of the call that it got."""
    return json.loads((await client.search(query, **options)).items[0].snippet)


async def failure(client, query="bats", **options):
    with pytest.raises(SearchFailed) as caught:
        await client.search(query, **options)
    return caught.value.attempts[-1]


@pytest.mark.parametrize(
    ("auth", "place", "sent"),
    [
        ("bearer", "authorization", f"Bearer {KEY}"),
        ("header:X-Api-Key", "x-api-key", KEY),
        ("query:apiKey", "query", "apiKey=key%2F0123456789%2Babcdef"),
    ],
)
async def test_the_key_travels_one_way_only(remote, monkeypatch, caplog, auth, place, sent):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("MY_SEARCH_KEY", KEY)
    add(auth=auth, apiKeyEnv="MY_SEARCH_KEY", maxResults=3)
    async with AsyncClient() as client:
        seen = await told(client, sites=["example.com"])
    assert (seen["count"], seen["sites"]) == (3, ["example.com"])
    for request in remote.requests:
        assert {name: value for name, value in request.items() if "0123456789" in value} == {place: sent}
    assert not [record for record in caplog.records if record.name == "httpx2"]


async def test_calls_share_a_session_until_the_server_forgets_it(remote, client):
    results = await asyncio.gather(*(client.search(f"bats {number}") for number in range(6)))
    assert [result.items[0].title for result in results] == [f"bats {number}" for number in range(6)]
    assert len(remote.sessions) == 1
    remote.forgotten = remote.sessions
    assert [attempt.ok for attempt in (await client.search("bats")).attempts] == [True]
    assert len(remote.sessions) == 2


async def test_no_results_and_filters_that_the_tool_lacks(remote, client):
    assert (await client.search("nothing")).items == ()
    assert "Filter not applied: news, region" in " ".join(
        (await client.search("bats", region="DE", news=True)).warnings
    )


@pytest.mark.parametrize("connected", [False, True])
@pytest.mark.parametrize(
    ("refusal", "kind", "said"),
    [
        ((401, {}, json.dumps({"error": f"no such key: {KEY}"})), Kind.AUTH, "no such key: ***"),
        ((429, {"retry-after": "30"}, ""), Kind.RATE, "30 s"),
        ((403, {}, '{"message": "Monthly quota exceeded"}'), Kind.QUOTA, "Monthly quota"),
        ((404, {}, "<html>"), Kind.SETUP, "no MCP server"),
        ((502, {}, "<html>"), Kind.SERVER, "502"),
        ((307, {"location": "/mcp/other"}, ""), Kind.SETUP, "redirect"),
        ((200, {"content-type": "text/html"}, "<html>"), Kind.UNREADABLE, "text/html"),
        ((200, {"content-type": "application/json"}, "{}"), Kind.UNREADABLE, "MCP"),
    ],
)
async def test_refusals(remote, client, capfd, connected, refusal, kind, said):
    configure({"mine.apiKey": KEY})
    if connected:
        await client.search("bats")
    remote.refusal = refusal
    attempt = await failure(client)
    assert (attempt.kind, said in attempt.error) == (kind, True), attempt.error
    assert capfd.readouterr().err == ""


async def test_a_redirect_gets_no_key(server, client):
    add(url=server.on("/mcp", Response("", 307, {"location": "/other"})))
    configure({"mine.apiKey": KEY})
    await failure(client)
    assert {request.path for request in server.requests} == {"/mcp"}


async def test_a_server_that_wants_a_key_says_how_to_give_one(remote, client):
    remote.refusal = (401, {}, "")
    assert "config set mine.apiKey" in (await failure(client)).fix


async def test_a_server_that_is_down(client):
    with dead_proxy() as url:
        add(url=f"{url}/mcp?token=a-secret-in-the-url")
        attempt = await failure(client)
    assert attempt.kind is Kind.NETWORK and attempt.error.endswith("refused the connection")


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_the_proxy_is_used(server, client, scheme):
    server.on("/mcp", Response("", 503))
    proxy = Proxy(server.port, login="me:pass/word")
    async with raw_server(proxy) as port:
        add(url="http://search.test/mcp")
        configure({"proxy": f"{scheme}://me:pass%2Fword@127.0.0.1:{port}"})
        assert (await failure(client)).error.startswith("HTTP 503")
    assert "search.test" in proxy.asked[0]


async def test_base_url_moves_a_preset(remote, client):
    add(url=None, preset="exa", tool="web_search")
    configure({"mine.baseURL": f"http://127.0.0.1:{remote.port}/gateway"})
    assert (await client.search("bats")).items


async def test_a_wrong_tool_lists_the_right_ones(remote, client):
    add(tool="find")
    attempt = await failure(client)
    assert (attempt.kind, "web_search, image_search" in attempt.error) == (Kind.SETUP, True)


async def test_a_hung_call_leaves_the_session_usable(remote, client):
    await client.search("bats")
    assert (await failure(client, "hang", timeout_ms=300)).kind in (Kind.TIMEOUT, Kind.CANCELLED)
    assert (await client.search("bats")).items
    assert len(remote.sessions) == 1


async def test_a_program_is_kept_and_replaced_and_ended(monkeypatch, capfd):
    monkeypatch.setenv("OTHER_API_KEY", "another-vendors-key")
    add(command=STDIO, auth="env:MINE_KEY")
    configure({"mine.apiKey": KEY})
    async with AsyncClient() as client:
        first, second = await asyncio.gather(told(client), told(client, "moths"))
        assert (first["keys"], first["pid"]) == (["MINE_KEY"], second["pid"])

        os.kill(first["pid"], getattr(signal, "SIGKILL", signal.SIGTERM))
        restarted = (await told(client))["pid"]
        assert restarted != first["pid"]

        configure({"mine.apiKey": "another-0123456789"})
        last = (await told(client))["pid"]
        await until(lambda: not is_running(restarted))
        assert is_running(last)
    assert not is_running(last)
    assert capfd.readouterr().err == ""


async def test_a_caller_that_gives_up_does_not_end_a_starting_program(client, tmp_path, monkeypatch):
    gate = tmp_path / "starts"
    monkeypatch.setenv("STAND_IN_GATE", str(gate))
    add(command=STDIO)
    call = asyncio.create_task(client.search("bats"))
    await until(lambda: gate.exists() and gate.read_text())
    call.cancel()
    await asyncio.wait([call])
    (tmp_path / "starts.open").touch()
    assert [str((await told(client))["pid"])] == gate.read_text().split()


async def test_closing_ends_a_program_that_never_started(tmp_path, monkeypatch):
    gate = tmp_path / "starts"
    monkeypatch.setenv("STAND_IN_GATE", str(gate))
    add(command=STDIO)
    async with AsyncClient() as client:
        call = asyncio.create_task(client.search("bats"))
        await until(lambda: gate.exists() and gate.read_text())
        call.cancel()
        await asyncio.wait([call])
    assert not is_running(gate.read_text().strip())


@pytest.mark.parametrize(
    ("command", "query", "kind", "said"),
    [
        (STDIO, "crash", Kind.SERVER, "the server stopped: Error: the index is corrupt"),
        ([sys.executable, "-c", "print('hello'); raise ValueError('no index')"], "bats", Kind.SERVER, "no index"),
    ],
)
async def test_a_program_that_fails_says_why(client, command, query, kind, said):
    add(command=command)
    attempt = await failure(client, query)
    assert (attempt.kind, said in attempt.error) == (kind, True), attempt.error


async def test_a_server_of_the_newest_protocol_only(remote, client, server):
    def answer(request):
        method = request.json["method"]
        if method == "initialize":
            error = {"code": -32022, "message": "Unsupported protocol version"}
            return Response({"jsonrpc": "2.0", "id": request.json["id"], "error": error}, 400)
        cached = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
        schema = {"type": "object", "properties": {"q": {"type": "string"}}}
        results = {
            "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, **cached},
            "tools/list": {"tools": [{"name": "search", "inputSchema": schema}], **cached},
            "tools/call": {"content": [{"type": "resource_link", "uri": "https://example.com/", "name": "Bats"}]},
        }
        return {"jsonrpc": "2.0", "id": request.json["id"], "result": {"resultType": "complete", **results[method]}}

    add(url=server.on("/mcp", answer))
    assert [item.title for item in (await client.search("bats")).items] == ["Bats"]


def test_from_the_command_line(remote):
    cli("config", "set", "mcp.second.url", remote.url, check=0)
    done = cli("-q", "bats", "-e", "second", check=0)
    assert (done.json["results"][0]["engine"], done.stderr) == ("second", "")
    cli("config", "set", "mcp.third.command", subprocess.list2cmdline(STDIO), check=0)
    cli("config", "set", "attemptTimeoutMs", 100_000, check=0)  # both ends load the SDK, which is slow under Wine
    done = cli("-q", "bats", "-e", "third", "--timeout", 100_000, check=0)
    assert (done.json["results"][0]["items"][0]["title"], done.stderr) == ("bats", "")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_complete(preset, tmp_path):
    script(tmp_path / "npx", "")
    engine = declare("mine", {"preset": preset})
    assert engine.access.unready(Options(keys=("key",) * len(engine.access.key_env)), {"PATH": str(tmp_path)}) is None
    assert (engine.access.needs == "apiKey") == (preset in ("tavily", "brave", "perplexity"))


@pytest.mark.parametrize(
    ("fields", "keys", "said"),
    [
        ({"tool": "search"}, (), "mcp.mine.url"),
        ({"url": "ftp://example.com"}, (), "not an http"),
        ({"url": "https://example.com", "command": ["x"]}, (), "both"),
        ({"url": "https://example.com", "auth": "env:KEY"}, (), "header:NAME"),
        ({"url": "https://example.com", "auth": "header:"}, (), "header:NAME"),
        ({"command": ["x"]}, ("key",), "env:NAME"),
        ({"command": ["no-such-program"]}, (), "no-such-program is not installed"),
        ({"command": STDIO, "apiKeyEnv": "X_KEY"}, ("key",), None),
        ({"preset": "tavily", "command": STDIO}, ("key",), None),
        ({"preset": "brave", "url": "https://example.com/mcp"}, ("key",), None),
    ],
)
def test_a_half_filled_server_names_what_is_missing(fields, keys, said):
    fault = declare("mine", fields).access.unready(Options(keys=keys), {})
    assert said in f"{fault} {fault.fix}" if said else fault is None


def test_declaring_loads_nothing_heavy():
    source = (
        "import sys; from echolocate.engines import discover; from echolocate.engines.mcp import servers;"
        "discover(); servers.declare('a', {'preset': 'exa'});"
        "print(*{'mcp', 'asyncio', 'subprocess', 'tempfile', 'shutil', 'h11'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=True).stdout == "\n"
