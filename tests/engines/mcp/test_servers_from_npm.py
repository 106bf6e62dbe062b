"""Third parties' real MCP servers, with loopback for their vendors."""

import os
from datetime import date, timedelta

import jsonschema
import pytest

from echolocate import AsyncClient
from echolocate.core.errors import SearchFailed
from echolocate.core.failure import Kind
from echolocate.engines.kit.declaration import Query
from echolocate.engines.mcp.arguments import arguments_for, search_tool
from echolocate.engines.mcp.connections import Servers
from echolocate.engines.mcp.endpoints import Program
from echolocate.engines.mcp.servers import PRESETS
from echolocate.process.launch import child_environment
from tests.support.client import configure
from tests.support.network import Proxy, raw_server
from tests.support.programs import dead_proxy, posix_only
from tests.support.server import Response
from tests.support.tools import node_env, npm_tool, offline

pytestmark = posix_only

SNIPPET = "How bats hear.\n2. A list inside the snippet"
PAGES = [
    {"url": "https://example.com/bats_(animal)", "title": "Bats: 蝙蝠"},
    {"url": "https://example.com/sonar", "title": "Sonar"},
]
SERVERS = {
    "perplexity": {
        "package": ("@perplexity-ai/mcp-server@1.2.1", "perplexity-mcp"),
        "address": "PERPLEXITY_BASE_URL",
        "fields": {"preset": "perplexity"},
        "reply": lambda pages: {"results": [page | {"snippet": SNIPPET, "date": "2026-01-02"} for page in pages]},
        "sends": b'"search_domain_filter":["example.com"]',
    },
    "firecrawl": {
        "package": ("firecrawl-mcp@3.26.0", "firecrawl-mcp"),
        "address": "FIRECRAWL_API_URL",
        "fields": {"auth": "env:FIRECRAWL_API_KEY"},
        "reply": lambda pages: {"success": True, "data": {"web": [page | {"description": SNIPPET} for page in pages]}},
        "sends": b"example.com",
    },
    "searxng": {
        "package": ("mcp-searxng@2.4.0", "mcp-searxng"),
        "address": "SEARXNG_URL",
        "fields": {"auth": "env:UNUSED_KEY"},
        "reply": lambda pages: {"results": [page | {"content": SNIPPET, "score": 1.0} for page in pages]},
        "sends": b"",
    },
}


@pytest.fixture
def proxy():
    with dead_proxy() as url:
        yield url


@pytest.mark.parametrize("name", SERVERS)
async def test_results_none_and_refusals(name, server, proxy, monkeypatch):
    case = SERVERS[name]
    package, program = case["package"]
    for variable, value in {case["address"]: server.url, "DO_NOT_TRACK": "1", **node_env()}.items():
        monkeypatch.setenv(variable, value)
    fields = case["fields"] | {"command": [str(npm_tool(package) / ".bin" / program)]}
    configure({f"mcp.mine.{field}": value for field, value in fields.items()})
    configure({"mine.apiKey": "fc-test-key-0123456789", "proxy": proxy, "chain": "mine", "cooldown": "off"})

    # Perplexity's server sends even loopback traffic through a proxy, so it gets one that leads to the stand-in.
    async with raw_server(Proxy(server.port)) as port, AsyncClient() as client:
        monkeypatch.setenv("PERPLEXITY_PROXY", f"http://127.0.0.1:{port}")
        server.on("/", case["reply"](PAGES))
        result = await client.search("bats", sites=["example.com"])
        assert [{"url": item.url, "title": item.title} for item in result.items] == PAGES
        assert {item.snippet for item in result.items} == {" ".join(SNIPPET.split())}
        assert case["sends"] in server.requests[-1].body

        server.on("/", case["reply"]([]))
        assert (await client.search("rate limit error")).items == ()

        for status, kind in ((401, Kind.AUTH), (429, Kind.RATE)):
            server.on("/", Response({"error": "No."}, status))
            with pytest.raises(SearchFailed) as caught:
                await client.search(f"moths {status}")
            assert caught.value.attempts[0].kind is kind, caught.value


class Listed(Exception):
    """Carries the tools out before any is called: these servers cannot be pointed at loopback."""


TODAY = date.today()
WEEK = Query("bats", 3, since=TODAY - timedelta(days=7), period="week", region="DE", language="zh", sites=("a.test",))
RANGE = Query("bats", 50, since=date(2024, 1, 1), until=date(2024, 1, 31), language="ja")


@pytest.mark.parametrize(
    ("preset", "package", "program", "for_week", "for_range"),
    [
        (
            "tavily",
            "tavily-mcp@0.2.22",
            "tavily-mcp",
            {"max_results": 5, "time_range": "week", "include_domains": ["a.test"]},
            {"max_results": 20, "start_date": "2024-01-01", "end_date": "2024-02-01"},
        ),
        (
            "brave",
            "@brave/brave-search-mcp-server@2.1.4",
            "brave-search-mcp-server",
            {"count": 3, "freshness": "pw", "country": "DE", "search_lang": "zh-hans", "text_decorations": False},
            {"count": 20, "freshness": "2024-01-01to2024-01-31", "search_lang": "jp", "text_decorations": False},
        ),
        ("duckduckgo", "duckduckgo-mcp-server@0.1.2", "duckduckgo-mcp-server", {"count": 3}, {"count": 20}),
    ],
)
async def test_arguments_fit_the_presets_real_schemas(proxy, preset, package, program, for_week, for_range):
    def stop(tools):
        raise Listed(tools)

    command = offline(["node", str(npm_tool(package) / ".bin" / program)])
    env = child_environment(os.environ | node_env(), proxy) | {"BRAVE_API_KEY": "key", "TAVILY_API_KEY": "key"}
    servers = Servers()
    with pytest.raises(Listed) as caught:
        await servers.call(preset, "", Program(command, env, None), stop)
    await servers.aclose()

    [tools] = caught.value.args
    tool = search_tool(tools, "", preset)
    assert tool == PRESETS[preset]["tool"]
    for query, wanted in ((WEEK, for_week), (RANGE, for_range)):
        arguments, _ = arguments_for(tools[tool], query)
        assert arguments == {"query": "bats", **wanted}
        jsonschema.validate(arguments, tools[tool])
