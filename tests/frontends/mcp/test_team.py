"""Two real servers with a home each, which have only a real Redis in common."""

import asyncio
import json
import threading
import time

import pytest

from echolocate.settings.edit import update
from tests.frontends.mcp.doors import serve
from tests.store.redis_server import PASSWORD, RedisServer
from tests.support.client import tavily_reply
from tests.support.programs import until
from tests.support.server import Response


class Team:
    def __init__(self, redis, homes, servers):
        self.redis, self._homes, self.servers = redis, homes, servers

    def configure(self, settings):
        for home in self._homes:
            update(home, settings)

    def search(self, count):
        return asyncio.gather(*(self.servers[n % 2].search(f"bats {n}") for n in range(count)))


@pytest.fixture
async def team(tmp_path, server):
    server.on("/tavily", tavily_reply())
    server.on("/searxng", {"results": [{"url": "https://example.net/bats", "title": "Bats", "content": "Bats, owls."}]})
    homes = [tmp_path / "first", tmp_path / "second"]
    with RedisServer(tmp_path) as redis:
        engines = {f"{name}.baseURL": f"{server.url}/{name}" for name in ("tavily", "searxng")}
        for home in homes:
            update(
                home, {"store": redis.url, "chain": "tavily", "tavily.apiKey": "tvly-team", "hedge": "off", **engines}
            )
        async with serve(ECHOLOCATE_HOME=str(homes[0])) as first, serve(ECHOLOCATE_HOME=str(homes[1])) as second:
            yield Team(redis, homes, (first, second))


async def test_they_keep_to_one_rate_and_one_monthly_limit(team, server):
    await team.search(2)
    server.requests.clear()
    team.configure({"tavily.rateLimit": 4, "tavily.monthlyLimit": 14, "cache": "off"})
    started = time.monotonic()
    texts = await team.search(20)
    assert sum("via tavily" in text for text in texts) == 12
    assert sum("monthly limit of 14" in text for text in texts) == 8
    times = sorted(request.at for request in server.requests)
    assert len(times) == 12
    # On a busy computer any request may be late, but none may be early.
    assert all(at - started >= number // 4 for number, at in enumerate(times))


async def test_they_share_the_cache_and_a_call_in_flight(team, server):
    first, second = team.servers
    await first.search("bats")
    assert "cached" in await second.search("bats")

    team.configure({"cache": "off"})
    gate = threading.Event()
    server.on("/tavily", lambda _: (gate.wait(60), tavily_reply())[1])
    calls = asyncio.gather(first.search("owls"), second.search("owls"))
    stored = team.redis.client

    def is_followed():
        leases = (json.loads(stored.get(key) or "null") for key in stored.keys("*data:*leader:*"))
        return any(lease and lease[1] for lease in leases)

    await until(is_followed)
    gate.set()
    assert all("2 results" in text for text in await calls)
    assert [request.json["query"] for request in server.requests] == ["bats", "owls"]


async def test_an_engine_that_fails_one_is_spared_by_the_other(team, server):
    team.configure({"chain": "tavily,searxng"})
    server.on("/tavily", Response({}, 401))
    assert "via searxng" in await team.servers[0].search("bats")
    assert "via searxng" in await team.servers[1].search("owls")
    assert len(server.seen("/tavily")) == 1


async def test_without_redis_they_go_on_except_where_a_limit_cannot_be_checked(team, server):
    team.configure({"chain": "tavily,searxng", "tavily.monthlyLimit": 3, "cache": "off"})
    assert all("via tavily" in text for text in await team.search(2))

    team.redis.stop()
    for text in await team.search(4):
        assert "via searxng" in text
        assert "monthly limit cannot be checked" in text
        assert PASSWORD not in text
    health = await team.servers[0].http.get("/healthz")
    assert (health.status_code, health.json()["status"]) == (200, "degraded")

    team.redis.start()
    assert sum("via tavily" in text for text in await team.search(4)) == 1
    assert len(server.seen("/tavily")) == 3
