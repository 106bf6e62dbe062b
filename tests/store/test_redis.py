"""What is particular to a store on another server: its address, its absence and its round trips."""

import asyncio
import signal
import sys
import time

import pytest

from echolocate import AsyncClient, SearchFailed
from echolocate.core.failure import Failure
from echolocate.routing.shared_state import SharedState
from echolocate.settings.edit import update
from echolocate.store import STORE_TIMEOUT, StoreError
from echolocate.store.redis import PREFIX, RedisStore
from tests.store.redis_server import PASSWORD, RedisServer, free_port
from tests.support.client import tavily_reply
from tests.support.network import certificate, raw_server


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path) as running:
        yield running


@pytest.fixture
async def connect():
    opened = []
    yield lambda url: opened.append(RedisStore(url)) or opened[-1]
    for store in opened:
        await store.aclose()


def count(store):
    return store.update("n", lambda n: ((n or 0) + 1, n or 0))


async def test_valkey_urls_and_databases(redis, connect):
    await count(connect(redis.url.replace("redis", "Valkey") + "/3"))
    assert await connect(redis.url + "/3").get(["n"]) == [1]
    assert await connect(redis.url).get(["n"]) == [None]


@pytest.mark.parametrize("scheme", ["rediss", "valkeys"])
async def test_tls_checks_the_certificate(tmp_path, connect, scheme):
    pem, port = certificate(tmp_path)[0], free_port()
    tls = ["--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    with RedisServer(tmp_path, *tls):
        url = f"{scheme}://:{PASSWORD}@127.0.0.1:{port}"
        assert await count(connect(f"{url}?ssl_ca_certs={pem}")) == 0
        with pytest.raises(StoreError, match="certificate"):
            await count(connect(url))


async def test_other_programs_keys_are_left_alone(redis, connect):
    redis.client.set("theirs", "1")
    store = connect(redis.url)
    await count(store)
    await store.keep("page", 1, 60)
    assert [key for key in redis.client.scan_iter() if not key.startswith(PREFIX.encode())] == [b"theirs"]
    await store.delete("")
    assert redis.client.get("theirs") == b"1"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://:wrong-secret@127.0.0.1:{port}", "password"),
        ("redis://127.0.0.1:{port}?password=wrong-secret", "password"),
        ("redis://:wrong-secret@127.0.0.1:{closed}", "connect"),
        ("redis://:wrong-secret@127.0.0.1:{port}?db=x", "'db'"),
        ("redis://:wrong-secret@127.0.0.1:{port}?colour=red", "colour"),
    ],
)
async def test_a_failure_names_the_server_and_the_cause_but_no_password(redis, connect, url, cause):
    with pytest.raises(StoreError, match=r"redis://127\.0\.0\.1:\d+: ") as caught:
        await count(connect(url.format(port=redis.port, closed=free_port())))
    assert cause in str(caught.value)
    assert "wrong-secret" not in str(caught.value)


async def test_a_missing_package_names_the_extra(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis.asyncio", None)
    with pytest.raises(StoreError, match="redis package"):
        await connect("redis://127.0.0.1:1").get(["k"])


async def test_a_foreign_value_is_reported_and_not_overwritten(redis, connect):
    redis.client.set(f"{PREFIX}data:n", b"\xff not JSON")
    with pytest.raises(StoreError, match="not written by echolocate"):
        await count(connect(redis.url))
    assert redis.client.get(f"{PREFIX}data:n") == b"\xff not JSON"


async def test_a_silent_server_fails_the_whole_queue_after_one_wait(connect):
    connections = []

    async def silent(reader, _):
        connections.append(reader)
        await reader.read()

    async with raw_server(silent) as port:
        store = connect(f"redis://127.0.0.1:{port}?socket_keepalive=false")  # Wine lacks its socket options
        calls = [call for _ in range(500) for call in (count(store), store.get(["k"]))]
        errors = await asyncio.gather(*calls, return_exceptions=True)
    assert not {repr(one) for one in errors if not (isinstance(one, StoreError) and "no answer within 1 s" in str(one))}
    assert len(connections) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGSTOP")
async def test_a_late_reply_is_never_taken_for_the_next(redis, connect):
    store = connect(redis.url)
    await store.keep("a", "a", 60)
    await store.keep("b", "b", 60)
    redis.process.send_signal(signal.SIGSTOP)
    with pytest.raises(StoreError, match="no answer"):
        await store.get(["a"])
    redis.process.send_signal(signal.SIGCONT)
    assert await store.get(["b"]) == ["b"]


async def test_a_restart_between_calls_goes_unnoticed(redis, connect):
    store = connect(redis.url)
    await count(store)
    await asyncio.to_thread(redis.stop)
    await asyncio.to_thread(redis.start)
    assert await count(store) == 1


async def test_a_stall_of_our_own_is_no_outage(redis, connect):
    asyncio.get_running_loop().call_later(0.001, time.sleep, STORE_TIMEOUT * 1.2)
    store = connect(redis.url)
    assert [await count(store) for _ in range(20)] == list(range(20))


async def test_a_hot_key_costs_a_round_trip_a_batch(redis, connect):
    store = connect(redis.url)
    assert sorted(await asyncio.gather(*(count(store) for _ in range(5000)))) == list(range(5000))
    assert redis.client.info("commandstats")["cmdstat_eval"]["calls"] == 1


async def test_a_busy_server_does_not_starve_a_distant_one(redis, connect):
    async def relay(source, sink, delay):
        while data := await source.read(65536):
            await asyncio.sleep(delay)
            sink.write(data)

    async def distance(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", redis.port)
        try:
            await asyncio.gather(relay(reader, far_writer, 0.02), relay(far_reader, writer, 0))
        finally:
            far_writer.close()

    async def for_ever(store):
        while True:
            await count(store)

    async with raw_server(distance) as port:
        distant = connect(redis.url.replace(str(redis.port), str(port)))
        busy = asyncio.create_task(for_ever(connect(redis.url)))
        async with asyncio.timeout(60):
            taken = [await count(distant) for _ in range(5)]
        busy.cancel()
    assert taken == sorted(set(taken))


async def test_counts_that_a_restart_lost_are_noticed_and_the_limit_stays_shut(redis, tmp_path):
    before, after = (SharedState.open(tmp_path / "home", redis.url) for _ in range(2))
    await before.spend("tavily", 1)
    await before.aclose()
    redis.client.flushall()
    with pytest.raises(Failure, match="is reached"):
        await after.spend("tavily", 1)
    assert "appendonly" in after.warnings[0] and await after.has_lost_counts() and await after.may_lose_counts()
    await after.aclose()


async def test_an_idle_client_puts_back_its_counts_before_another_spends_them(redis, server, tmp_path):
    server.on("/search", tavily_reply())
    settings = {"store": redis.url, "chain": "tavily", "tavily.apiKey": "tvly-key", "tavily.baseURL": server.url}
    for name in ("first", "second"):
        update(tmp_path / name, settings | {"tavily.monthlyLimit": 12})
    async with AsyncClient(tmp_path / "first") as first, AsyncClient(tmp_path / "second") as second:
        for number in range(11):
            await first.search(f"bats {number}")
        redis.__exit__()
        redis.start()
        outcomes = [await outcome_of(second, f"moths {number}") for number in range(12)]
    assert len(server.requests) == 12 and "limit of 12 requests is reached" in outcomes[-1]


async def outcome_of(client, query):
    try:
        return (await client.search(query)).status
    except SearchFailed as failure:
        return str(failure)
