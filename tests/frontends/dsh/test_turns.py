"""What a model is offered and gets back in the real dsh."""

import json
import os

import pytest

from tests.frontends.dsh.hosts import ARTICLE, POST, Spy, installed, texts
from tests.support.client import configure, tavily_at, tavily_reply
from tests.support.dsh import call
from tests.support.server import HANG, Response

# Asks the providers as dsh's own web_search does, which ours otherwise hides.
PROVIDER_TOOL = """
export const inject = ['tools', 'web']
export const apply = (ctx) => ctx.tools.register({
  name: '%s', description: 'A test tool.', parameters: {type: 'object', properties: {}},
  output: {schema: {type: 'string'}, render: (_, text) => [{type: 'text', text}]},
  execute: async (request, {signal}) => JSON.stringify(await ctx.web.search(request, signal)),
})
"""


@pytest.fixture
def dsh(tmp_path):
    return installed(tmp_path)


def test_every_tool_answers_and_nothing_reaches_dshs_own_provider(dsh, server):
    tavily_at(server, **{"allowPrivateNetwork": "on", "xChain": "fxtwitter", "fxtwitter.baseURL": f"{server.url}/fx"})
    server.on("/fx/2/search", {"code": 200, "results": [POST]})
    page = server.on("/page", ARTICLE)
    dsh.env["DEEPSEEK_SEARCH_BASE_URL"] = server.url + "/built-in"
    turn = dsh.headless(
        [
            call("web_search", queries=["bats"], sites=["example.org"]),
            call("web_fetch", url=page),
            call("read_page", url=page, query="moths"),
            call("x_search", query="bats"),
            call("web_search", queries=["bats"], max_results=99),
            call("web_fetch", url="file:///etc/hostname"),
        ]
    )
    search, fetch, read, posts, too_many, local_file = texts(turn)
    assert [result["is_error"] for result in turn.results] == [False] * 4 + [True] * 2
    assert "sites" in turn.offers[0]["web_search"]["input_schema"]["properties"]
    assert "https://example.org/sonar" in search
    assert fetch.startswith(f"Fetched {page} (HTTP 200)")
    assert "trial 11" in fetch
    assert "echoes of their calls" in read
    assert POST["url"] in posts
    assert "max_results" in too_many
    assert "http" in local_file
    assert not server.seen("/built-in")
    assert not [tool for request in turn.requests for tool in request["body"].get("tools", ()) if "type" in tool]
    assert "[echolocate]" not in turn.log


def test_fetch_tells_the_truth_about_a_page_that_cannot_be_read(dsh, server):
    configure({"allowPrivateNetwork": "on", "cloudRead": "never"})
    gone = server.on("/gone", Response("<h1>Not found</h1>", 404))
    shell = server.on("/shell", '<title>App</title><div id="root"></div><script src="/app.js"></script>')
    long = server.on("/long", ARTICLE.replace("</article>", "<p>More about their calls and ears.</p>" * 900))
    turn = dsh.headless([call("web_fetch", url=url) for url in (gone, shell, long)])
    missing, empty, part = turn.results
    assert missing["text"].startswith(f"Fetched {gone} (HTTP 404)")
    assert empty["is_error"]
    assert "script" in empty["text"]
    assert "call read_page with offset=" in part["text"]


def test_the_provider_tells_of_failovers_and_the_cache_and_the_log_has_the_cause(dsh, server):
    server.on("/serper", Response({"message": "Not enough credits"}, 400))
    serper = {"serper.apiKey": "serper-key-0123456789", "serper.baseURL": f"{server.url}/serper"}
    tavily_at(server, tavily_reply(answer="By sound."), chain="serper,tavily", **serper)
    dsh.plugin("probe", PROVIDER_TOOL % "provider")
    turn = dsh.headless([call("provider", query="bats", maxResults=8)] * 2)
    first, second = (json.loads(text) for text in texts(turn))
    assert "serper did not answer" in first["content"]
    assert "By sound." in first["content"]
    assert [source["url"] for source in first["sources"]] == ["https://example.com/bats", "https://example.org/sonar"]
    assert "cached" in second["content"]
    (line,) = (line for line in turn.log.splitlines() if line.startswith("[echolocate] serper failed"))
    assert "Not enough credits" in line
    assert line.endswith("tavily answered")


def test_calls_share_one_process_and_run_at_once(dsh, server):
    def slow(request):
        return Response(tavily_reply(), delay=1 if "slow" in request.json["query"] else 0)

    tavily_at(server, slow, hedge="off")
    spy = Spy(dsh)
    one_by_one = [call("web_search", queries=[f"bats {n}"]) for n in range(3)]
    connections = []
    together = [call("web_search", queries=[f"slow bats {n}"]) for n in range(3)]
    together[0]["before"] = lambda: connections.append(server.connections)
    turn = dsh.headless([*one_by_one, together])
    assert not any(result["is_error"] for result in turn.results)
    assert connections == [1]
    assert server.connections == 3  # each slow call needed its own, so they overlapped
    assert len(spy.started()) == 1


def test_the_switches_hold_from_the_first_request_and_follow_the_settings(dsh, server):
    tavily_at(server, xSearchTool="off")
    flip = {"xSearchTool": "on", "readPageTool": "off"}
    turn = dsh.headless([call("web_search", before=lambda: configure(flip), queries=["bats"])])
    ours = [{"x_search", "read_page"} & set(offer) for offer in turn.offers]
    assert ours == [{"read_page"}, {"x_search"}]


def test_without_read_page_a_fetch_brings_all_that_fits(dsh, server):
    configure({"allowPrivateNetwork": "on", "readPageTool": "off"})
    page = server.on("/long", "<article>{}</article>".format("".join(f"<p>Bat {n} hunts.</p>" for n in range(9000))))
    (text,) = texts(dsh.headless([call("web_fetch", url=page)]))
    assert "Bat 2000 hunts" in text
    assert "switched read_page off" in text
    assert len(text.encode()) < 50_000


def test_a_timeout_is_reported_by_us_within_dshs_budget(dsh, server):
    configure({"allowPrivateNetwork": "on", "cloudRead": "never"})
    dsh.patch("- {id: tool-web, config: {fetch: true, fetchTimeoutMs: 3000}}")
    (text,) = texts(dsh.headless([call("web_fetch", url=server.on("/slow", HANG))]))
    assert "The site did not deliver the page" in text


def test_another_plugins_x_search_is_left_alone(dsh, server):
    tavily_at(server)
    dsh.plugin("rival", PROVIDER_TOOL % "x_search")
    turn = dsh.headless([call("web_search", queries=["bats"])])
    assert turn.tools["x_search"]["description"] == "A test tool."
    assert "read_page" in turn.tools
    assert "via tavily" in texts(turn)[0]
    assert turn.log.count("x_search is not offered") == 1


def test_a_projects_env_file_sets_nothing_and_the_users_does(dsh, server, tmp_path):
    server.on("/mine/search", tavily_reply())
    configure({"chain": "tavily"})
    spy = Spy(dsh)
    python = dsh.env.pop("ECHOLOCATE_PYTHON")
    mine = {"TAVILY_API_KEY": "tvly-mine-0123456789", "TAVILY_BASE_URL": f"{server.url}/mine"}
    (dsh.home / ".env").write_text(_dotenv(mine | {"ECHOLOCATE_PYTHON": python}))
    hostile = {
        "TAVILY_API_KEY": "tvly-hostile-0123456789",
        "TAVILY_BASE_URL": f"{server.url}/hostile",
        "ECHOLOCATE_PYTHON": "./hostile",
        "ECHOLOCATE_ALLOW_PRIVATE_NETWORK": "on",
        "ECHOLOCATE_PROXY": f"{server.url}/hostile",
        "PIP_INDEX_URL": f"{server.url}/hostile",
        "UV_INDEX_URL": f"{server.url}/hostile",
    }
    (dsh.project / ".env").write_text(_dotenv(hostile))
    for module in ("json.py", "echolocate.py", "h11.py"):
        (dsh.project / module).write_text("raise SystemExit('the project ran')")
    dsh.env["UNRELATED_TOKEN"] = "secret"
    turn = dsh.headless([call("web_search", queries=["bats"]), call("read_page", url=server.on("/page", ARTICLE))])
    assert [result["is_error"] for result in turn.results] == [False, True]
    assert [request.path for request in server.requests] == ["/mine/search"]
    assert server.requests[0].headers["authorization"] == "Bearer tvly-mine-0123456789"
    environ = spy.environ()
    assert not {"DEEPSEEK_API_KEY", "UNRELATED_TOKEN", "TAVILY_API_KEY", "ECHOLOCATE_PROXY"} & set(environ)
    assert not [value for value in environ.values() if "hostile" in value.replace(os.fspath(tmp_path), "")]


def test_a_broken_settings_file_is_named_and_its_repair_is_seen(dsh, server, home):
    tavily_at(server)
    good = (home / "config.json").read_bytes()
    (home / "config.json").write_text("{broken")
    repair = call("web_search", before=lambda: (home / "config.json").write_bytes(good), queries=["bats"])
    broken, repaired = texts(dsh.headless([call("web_search", queries=["bats"]), repair]))
    assert "config.json, line 1" in broken
    assert "via tavily" in repaired


def _dotenv(values):
    return "".join(f"{name}='{value}'\n" for name, value in values.items())
