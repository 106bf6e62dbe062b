"""`echolocate serve`: who may call, what they cannot reach, its limits and its end."""

import asyncio
import json
import sys
import threading
from contextlib import closing

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from echolocate.client import AsyncClient
from echolocate.frontends.mcp.access import AccessRules
from echolocate.frontends.mcp.app import MAX_BODY, App
from tests.frontends.mcp.doors import HEADERS, request, serve
from tests.support.client import cli, configure, tavily_at, tavily_reply
from tests.support.programs import until
from tests.support.server import Response

TOKEN = "a-long-random-token"
BEARER = f"Bearer {TOKEN}"
TEAM = AccessRules(TOKEN, frozenset({"search.example.com"}), frozenset({"https://chat.example.com"}))


def held(gate):
    return lambda _: (gate.wait(60), tavily_reply())[1]


async def metrics(served):
    families = text_string_to_metric_families((await served.http.get("/metrics")).text)
    return {(one.name, *sorted(one.labels.values())): one.value for family in families for one in family.samples}


@pytest.mark.parametrize(
    ("access", "headers", "status"),
    [
        (AccessRules(), {"host": "LOCALHOST:8765"}, None),
        (AccessRules(), {"host": "[::1]:8765"}, None),
        (AccessRules(), {"host": "127.0.0.1:8765", "origin": "http://127.0.0.1:8765"}, None),
        (AccessRules(), {}, 421),
        (AccessRules(), {"host": "0.0.0.0:8765"}, 421),
        (AccessRules(), {"host": "localhost.example.com"}, 421),
        (AccessRules(), {"host": "localhost:1@example.com"}, 421),
        (AccessRules(), {"host": "example.com:8765", "origin": "http://example.com:8765"}, 421),
        (AccessRules(), {"host": "localhost:8765", "origin": "http://localhost:3000"}, 403),
        (AccessRules(), {"host": "localhost:8765", "origin": "null"}, 403),
        (TEAM, {"host": "Search.Example.com.", "authorization": f"bearer  {TOKEN}"}, None),
        (TEAM, {"host": "10.0.0.7:8765", "authorization": BEARER, "origin": "https://chat.example.com"}, None),
        (TEAM, {"host": "other.example.com", "authorization": BEARER}, 421),
        (TEAM, {"host": "localhost", "authorization": BEARER, "origin": "http://chat.example.com"}, 403),
        (TEAM, {"host": "localhost"}, 401),
        (TEAM, {"host": "localhost", "authorization": BEARER[:-1]}, 401),
        (TEAM, {"host": "localhost", "authorization": f"Basic {TOKEN}"}, 401),
    ],
)
def test_access(access, headers, status):
    refusal = access.refusal(headers)
    assert (refusal and refusal.status) == status


@given(st.dictionaries(st.sampled_from(["host", "origin", "authorization"]), st.text() | st.just("localhost")))
def test_no_headers_get_in_without_the_token(headers):
    assert TEAM.refusal(headers)


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", "::"], "needs a token"),
        (["--allow-host", "search.example.com"], "needs a token"),
        (["--host", ""], "one name or address"),
        (["--host", "localhost:80"], "--port"),
        (["--token", " "], "the token alone"),
        (["--token-file", "missing.txt"], "cannot be read"),
        (["--port", "70000"], "65,535"),
        (["--allow-origin", "*"], "one site"),
    ],
)
def test_it_will_not_start_on_a_wrong_call(flags, advice):
    assert advice in cli("serve", *flags, check=2).stderr


def test_a_port_in_use_is_named(server):
    assert f"port {server.port}" in cli("serve", "--port", server.port, check=1).stderr


async def test_the_token_guards_all_but_the_health_check(tmp_path):
    (tmp_path / "token").write_bytes(f"\ufeff{TOKEN}\r\n".encode())
    flags = ["--token-file", tmp_path / "token", "--allow-host", "https://Search.example.com/mcp"]
    async with serve(*flags, "--allow-origin", "chat.example.com/") as served:
        assert (await served.http.get("/healthz", headers={"host": "any"})).json()["status"] == "ok"
        assert (await served.http.get("/metrics")).status_code == 401
        assert (await served.post()).headers["www-authenticate"] == "Bearer"
        served.http.headers["authorization"] = BEARER
        assert (await served.post(host="search.example.com")).status_code == 200
        assert (await served.post(host="other.example.com")).status_code == 421
        assert (await served.post(origin="https://other.example.com")).status_code == 403
        page = await served.post(origin="https://chat.example.com")
        assert (page.status_code, page.headers["access-control-allow-origin"]) == (200, "https://chat.example.com")
        assert (await metrics(served))["echolocate_refusals_total", "token"] == 2
        assert TOKEN not in served.log


async def test_the_token_can_come_from_the_environment():
    async with serve(ECHOLOCATE_SERVE_TOKEN=TOKEN) as served:
        assert [(await served.post(authorization=given)).status_code for given in ("", BEARER)] == [401, 200]


async def test_the_owners_private_network_stays_closed(server):
    page = server.on("/wiki", Response(b"The staff wiki. " * 40, headers={"content-type": "text/plain"}))
    tavily_at(server, tavily_reply(page), allowPrivateNetwork="on", readChain="local")
    assert "staff wiki" in cli("-u", page, check=0).stdout  # which also puts it in the cache that they share
    async with serve(ECHOLOCATE_ALLOW_PRIVATE_NETWORK="on") as served:
        assert "only public web pages" in await served.call("read_page", url=page)
        text = await served.call("web_search", queries=["wiki"], read=1)
        assert "1 result" in text
        assert "staff wiki" not in text
    assert len(server.seen("/wiki")) == 1


async def test_callers_see_neither_keys_nor_the_settings(server, home):
    tavily_at(server, lambda asked: Response({"detail": {"error": f"bad {asked.headers['authorization']}"}}, 401))
    async with serve() as served:
        text = await served.search("bats")
        assert text.startswith("ERROR ")
        assert "tvly-test" not in text + (await served.http.get("/metrics")).text + served.log
        (home / "config.json").write_text("{,")
        assert str(home) not in (text := await served.search("bats"))
        assert "Ask its owner" in text
        assert "config.json, line 1" in served.log
        assert (await served.http.get("/healthz")).status_code == 503


async def test_requests_that_are_not_mcp_get_a_clear_refusal():
    async def endless():
        for _ in range(MAX_BODY // 1024 + 1):
            yield b" " * 1024

    async with serve() as served:
        post, as_json = served.http.post, {"content-type": "application/json"}
        assert (await served.http.get("/mcp")).status_code == 405
        assert (await served.http.get("/")).status_code == 404
        assert (await post("/mcp", content=b" " * (MAX_BODY + 1), headers=as_json)).status_code == 413
        assert (await post("/mcp", content=endless(), headers=as_json)).status_code == 413
        for body in (b"", b"{", b"[]", b"[" * 100_000, b"\xff"):
            assert (await post("/mcp", content=body, headers=as_json)).status_code == 400
        call = request("web_search", {"queries": ["bats"]})
        assert (await post("/mcp", content=json.dumps(call), headers={"content-type": "text/plain"})).is_client_error
        assert (await served.post(request("web_search", "bats"))).json()["error"]["code"] == -32602
        assert (await served.post({**call, "method": "config/set"})).json()["error"]["code"] == -32601
        assert "mcp-session-id" not in (await served.post()).headers


async def test_a_caller_that_stalls_is_dropped_and_an_idle_one_is_not():
    head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n"

    async def answer_to(sent):
        reader, writer = await asyncio.open_connection("127.0.0.1", served.port)
        writer.write(sent)
        with closing(writer):
            return await reader.read()

    async with serve() as served, asyncio.timeout(60):
        reader, writer = await asyncio.open_connection("127.0.0.1", served.port)
        writer.write(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        silent, half_a_head, half_a_body = await asyncio.gather(*map(answer_to, [b"", head, head + b"\r\n{"]))
        writer.write(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        with closing(writer):
            assert (await reader.read()).count(b"200 OK") == 2
    assert silent == half_a_head == b""
    assert half_a_body.startswith(b"HTTP/1.1 408")


async def test_no_task_outlives_a_request_whenever_its_caller_hangs_up():
    headers = {**HEADERS, "host": "localhost", "content-type": "application/json"}
    scope = {"type": "http", "method": "POST", "path": "/mcp"}
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
    app, replies = App(AsyncClient(), AccessRules(), max_calls=1), asyncio.Queue()
    async with app.transport.run():
        before = asyncio.all_tasks()
        for steps in range(100):
            messages = asyncio.Queue()
            messages.put_nowait({"type": "http.request", "body": json.dumps(request("web_search", {})).encode()})
            serving = asyncio.create_task(app(scope, messages.get, replies.put))
            for _ in range(steps):
                await asyncio.sleep(0)
            messages.put_nowait({"type": "http.disconnect"})
            await serving
        await until(lambda: asyncio.all_tasks() == before)
    assert 0 < replies.qsize() < 200


async def test_overload_is_refused_at_once_and_passes(server):
    tavily_at(server, held(gate := threading.Event()))
    async with serve("--max-calls", 2) as served:
        calls = asyncio.gather(served.search("one"), served.search("two"))
        await until(lambda: len(server.requests) == 2)
        refused = await served.post()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert (await served.http.get("/healthz")).status_code == 200
        assert (await metrics(served))["echolocate_requests_in_flight",] == 2
        gate.set()
        assert all("2 results" in text for text in await calls)
        assert (await served.post()).status_code == 200


async def test_one_caller_cannot_take_every_place(server):
    tavily_at(server, held(gate := threading.Event()))
    async with serve("--max-calls", 8) as served:
        calls = asyncio.gather(*(served.search(f"bats {n}") for n in range(6)))
        await until(lambda: len(server.requests) == 6)
        assert (await served.post()).status_code == 503
        for other in ({"user-agent": "another program"}, {"x-forwarded-for": "192.0.2.7"}):
            assert (await served.post(**other)).status_code == 200
        gate.set()
        await calls


async def test_metrics_count_calls_attempts_and_the_cache(server):
    tavily_at(server)
    async with serve() as served:
        await served.search("bats")
        await served.search("bats")
        await served.call("made-up")
        server.on("/tavily/search", Response({}, 401))
        await served.search("owls")
        counted = await metrics(served)
    expected = {
        ("echolocate_tool_calls_total", "ok", "web_search"): 2,
        ("echolocate_tool_calls_total", "failed", "web_search"): 1,
        ("echolocate_tool_calls_total", "invalid", "unknown"): 1,
        ("echolocate_tool_seconds_count", "web_search"): 3,
        ("echolocate_engine_attempts_total", "ok", "tavily"): 1,
        ("echolocate_engine_attempts_total", "auth", "tavily"): 1,
        ("echolocate_cache_hits_total",): 1,
        ("echolocate_store_up",): 1,
    }
    assert {name: counted[name] for name in expected} == expected


async def test_a_change_of_settings_needs_no_restart(server):
    tavily_at(server)
    async with serve() as served:
        configure({"blockedDomains": "example.org"})
        assert "1 result" in await served.search("bats")


@pytest.mark.skipif(sys.platform == "win32", reason="SIGTERM cannot be caught there")
async def test_sigterm_finishes_the_calls_in_flight(server):
    tavily_at(server, held(gate := threading.Event()))
    async with serve() as served:
        call = asyncio.create_task(served.search("bats"))
        await until(lambda: server.requests)
        served.process.terminate()
        with pytest.raises(httpx2.TransportError):
            while True:
                await served.post()
        gate.set()
        assert "2 results" in await call
        assert await asyncio.to_thread(served.process.wait) == 0
