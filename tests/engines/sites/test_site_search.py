"""Searching a site through its own API. Every reply is synthetic."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate import AsyncClient, SearchFailed, UsageError
from echolocate.core.failure import Failure, Kind
from echolocate.engines.sites._github import _words
from echolocate.frontends.tools.run import run_tool
from tests.support.client import cli, configure, tavily_reply
from tests.support.server import HANG, Response

REPO = "github.com/bats/sonar"
MARCH = 1709251200
KEY = "test-key-0123456789abcdef"
USUAL = [f"https://{REPO}/wiki", "https://stackoverflow.com/questions/99/x", "https://example.com/bats"]


def issue(number, **more):
    fields = {"title": f"Crash {number}", "body": "It crashes.", "state": "open", "comments": 0, "number": number}
    return {"html_url": f"https://{REPO}/issues/{number}", "created_at": "2024-03-15T10:00:00Z", **fields, **more}


def question(number, **more):
    link = f"https://stackoverflow.com/questions/{number}/x"
    fields = {"title": "What is &lt;div&gt;?", "body": "<p>It <code>crashes</code>.</p>", "creation_date": MARCH}
    return {"link": link, "answer_count": 0, "score": 1, **fields, **more}


ISSUES = [
    issue(1, state="closed", state_reason="not_planned", comments=3, reactions={"+1": 12}),
    issue(2, state="closed", pull_request={"merged_at": "2024-04-01T00:00:00Z"}),
    issue(3, text_matches=[{"property": "title", "fragment": "Crash"}, {"property": "body", "fragment": "Use v2."}]),
]
QUESTIONS = [
    question(1, answer_count=2, accepted_answer_id=5, score=1200),
    question(2, answer_count=1, is_answered=True, score=-2),
    question(3, closed_date=MARCH, closed_reason="Duplicate"),
]
STORY = {"title": "Bats", "url": "https://example.com/", "points": 90, "num_comments": 4, "created_at_i": MARCH}
COMMENT = {"story_title": "Bats", "comment_text": "It&#x27;s <i>so</i>.", "author": "a_b", "created_at_i": MARCH}
ANSWER = {"Title": "蝙蝠", "ContentText": "回声", "VoteUpCount": 7, "CommentCount": 1, "EditTime": MARCH}
APIS = {
    "github": (REPO, "/github/search/issues", lambda items: {"items": items}, ISSUES),
    "stackexchange": ("stackoverflow.com", "/stackexchange/2.3/search", lambda items: {"items": items}, QUESTIONS),
    "hackernews": (
        "news.ycombinator.com",
        "/hackernews/api/v1/search",
        lambda items: {"hits": items},
        [{"objectID": str(n), **one} for n, one in enumerate((STORY, COMMENT, STORY))],
    ),
    "zhihu": (
        "zhihu.com",
        "/zhihu/api/v1/content/zhihu_search",
        lambda items: {"Code": 0, "Data": {"Items": items}},
        [{"Url": f"https://www.zhihu.com/answer/{n}?utm_source=1", **ANSWER} for n in range(3)],
    ),
}
every_site = pytest.mark.parametrize("engine", APIS)


@pytest.fixture
async def client(server):
    configure({f"{name}.baseURL": f"{server.url}/{name}" for name in (*APIS, "tavily")})
    configure({"tavily.apiKey": KEY, "zhihu.apiKey": KEY, "free.enabled": False, "cache": False})
    server.on("/tavily/search", tavily_reply(*USUAL))
    server.on("/zhihu/api/v1/content/global_search", {"Code": 0, "Data": {"Items": []}})
    for _, path, reply, items in APIS.values():
        server.on(path, reply(items))
    async with AsyncClient() as client:
        yield client


def asked(server):
    return [request.path.split("/")[1] for request in server.requests]


STATES = {
    "github": ["closed issue (not planned), 3 comments, 12 upvotes", "merged pull request, 0 comments"],
    "stackexchange": [
        "2 answers, one accepted, 1,200 votes",
        "1 answer, none accepted, -2 votes",
        "0 answers, 1 vote, closed (Duplicate)",
    ],
    "hackernews": ["90 points, 4 comments", "comment by a_b"],
    "zhihu": ["7 votes, 1 comment"],
}


@every_site
async def test_the_named_site_is_asked_alone_and_tells_the_state(client, server, engine):
    result = await client.search(f"crash site:{APIS[engine][0]}")
    assert (result.engine, asked(server)) == (engine, [engine])
    assert [item.state for item in result.items][: len(STATES[engine])] == STATES[engine]
    assert all(item.published_at.startswith("2024-03") and "utm_" not in item.url for item in result.items)


async def test_titles_and_snippets_are_plain_text(client):
    found = [(await client.search("crash", sites=APIS[engine][0])).items for engine in APIS]
    assert [item.snippet for item in found[0]] == ["It crashes.", "It crashes.", "Use v2."]
    assert (found[1][0].title, found[1][0].snippet) == ("What is <div>?", "It crashes.")
    assert [item.snippet for item in found[2][:2]] == ["Link: https://example.com/", "It's so."]


@pytest.mark.parametrize(
    ("engine", "sent"),
    [
        ("github", {"q": "is:public repo:bats/sonar created:2024-03-01..2024-03-31 crash", "per_page": "5"}),
        ("stackexchange", {"q": "crash", "site": "stackoverflow", "fromdate": f"{MARCH}", "todate": "1711929599"}),
        ("hackernews", {"query": "crash", "numericFilters": f"created_at_i>={MARCH},created_at_i<=1711929599"}),
        ("zhihu", {"Query": "crash", "Count": "10"}),
    ],
)
async def test_the_request(client, server, engine, sent):
    await client.search("crash", sites=APIS[engine][0], since="2024-03-01", until="2024-03-31", max_results=5)
    assert sent.items() <= server.requests[0].params.items()
    assert engine != "zhihu" or abs(int(server.requests[0].headers["x-request-timestamp"]) - time.time()) < 60


@every_site
@pytest.mark.parametrize("count", [0, 1])
async def test_little_found_also_asks_the_usual_route(client, server, engine, count):
    site, path, reply, items = APIS[engine]
    server.on(path, reply(items[:count]))
    server.on("/tavily/search", tavily_reply(f"https://{site}/other"))
    result = await client.search("crash", sites=site)
    assert [item.found_by for item in result.items] == [(engine,)] * count + [("tavily",)]
    assert any(f"({engine}) found {count}" in warning for warning in result.warnings)


@every_site
@pytest.mark.parametrize(
    ("trouble", "kind"),
    [(Response("", 502), Kind.SERVER), ({"odd": 1}, Kind.UNREADABLE), (Response("", 429), Kind.RATE)],
)
async def test_a_failure_is_named_and_the_usual_route_answers(client, server, engine, trouble, kind):
    server.on(APIS[engine][1], trouble)
    result = await client.search("crash", sites=APIS[engine][0])
    assert (result.engine, result.attempts[0].kind) == ("tavily", kind)
    assert result.warnings[0].startswith(f"{engine} did not answer")


async def test_an_api_that_hangs_is_overtaken(client, server):
    server.on("/github/search/issues", HANG)
    result = await client.search("crash", sites=REPO)
    assert (result.engine, result.attempts[0].kind) == ("tavily", Kind.CANCELLED)


async def test_a_spent_quota_stops_searching_and_reading(client, server):
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 600}
    server.on("/github/search/issues", Response({"message": "API rate limit exceeded"}, 403, spent))
    await client.search("crash", sites=REPO)
    assert "github is cooling" in (await client.search("crash", sites=REPO)).warnings[0]
    assert "github is cooling" in cli("-u", f"{REPO}/issues/1", "-e", "github").stderr
    assert asked(server).count("github") == 1


async def test_a_backoff_holds_even_for_a_chosen_engine(client, server):
    server.on("/stackexchange/2.3/search", {"items": QUESTIONS, "backoff": 30})
    runs = [cli("-q", "crash", "-e", "stackexchange") for _ in range(2)]
    assert (runs[0].returncode, asked(server)) == (0, ["stackexchange"]) and "asked for a pause" in runs[1].stderr


@pytest.mark.parametrize(
    ("settings", "options", "expected"),
    [
        ({"chain": "tavily"}, {}, ["tavily"]),
        ({"chain": "tavily,github"}, {}, ["github"]),
        ({"chain": "github,tavily"}, {"sites": None}, ["tavily"]),
        ({"mode": "single"}, {}, ["tavily"]),
        ({"mode": "single", "engine": "github"}, {}, ["github"]),
        ({"mode": "round-robin"}, {}, ["github"]),
        ({"github.enabled": False}, {}, ["tavily"]),
        ({}, {"engine": "tavily"}, ["tavily"]),
        ({}, {"sites": "docs.github.com"}, ["tavily"]),
        ({"zhihu.enabled": False}, {"sites": f"{REPO}/blob/main"}, ["tavily"]),
        ({}, {"sites": "stackexchange.com"}, ["tavily"]),
        ({}, {"sites": [REPO, "stackoverflow.com"]}, ["github", "stackexchange"]),
        ({}, {"sites": [REPO, "example.com"]}, ["github", "tavily"]),
    ],
)
async def test_who_receives_the_query(client, server, settings, options, expected):
    configure({"zhihu.enabled": False} | settings)
    result = await client.search("crash", **{"sites": REPO} | options)
    assert sorted(asked(server)) == expected and "skipped" not in " ".join(result.warnings)


async def test_two_sites_that_find_little_cost_one_usual_search(client, server):
    for _, path, reply, _ in APIS.values():
        server.on(path, reply([]))
    await client.search("crash", sites=[REPO, "stackoverflow.com"])
    assert sorted(asked(server)) == ["github", "stackexchange", "tavily"]


async def test_a_chosen_engine_is_binding(client, server):
    server.on("/github/search/issues", Response({"message": "Validation Failed"}, 422))
    with pytest.raises(SearchFailed, match="no such public repository"):
        await client.search("crash", sites=REPO, engine="github")
    with pytest.raises(UsageError, match="searches only"):
        await client.search("crash", sites="example.com", engine="github")
    result = await client.search("crash", sites=["stackoverflow.com", "superuser.com"], engine="stackexchange")
    assert "Not searched: superuser.com." in result.warnings and "tavily" not in asked(server)


async def test_zhihu_leads_for_a_chinese_query_on_the_whole_web(client, server):
    await client.search("蝙蝠如何回声定位")
    assert server.requests[0].path.endswith("/global_search")


@pytest.mark.parametrize("token", [{"github.apiKey": KEY}, {}])
async def test_issues_and_pull_requests_are_asked_for_apart_when_github_insists(client, server, token):
    def answer(request):
        if "is:issue" in request.params["q"] or "is:pull-request" in request.params["q"]:
            return {"items": ISSUES[::2] if "is:issue" in request.params["q"] else ISSUES[1:2]}
        return Response({"message": "Query must include 'is:issue' or 'is:pull-request'"}, 422)

    configure(token)
    server.on("/github/search/issues", answer)
    result = await client.search("crash is:private", sites=REPO)
    assert [item.title for item in result.items] == ["Crash 1", "Crash 2", "Crash 3"]
    assert len(server.requests) == (2 if token else 3)
    assert all(one.params["q"].endswith('is:public repo:bats/sonar crash "is:private"') for one in server.requests)


async def test_all_of_github_also_has_its_public_repositories(client, server):
    repository = {"html_url": f"https://{REPO}", "full_name": "bats/sonar", "stargazers_count": 1500, "archived": True}
    secret = {"html_url": "https://github.com/bats/secret", "full_name": "bats/secret", "private": True}
    server.on("/github/search/repositories", {"items": [repository, secret], "incomplete_results": True})
    result = await client.search("sonar", sites="github.com")
    assert (len(result.items), result.items[1].state) == (4, "archived repository, 1,500 stars")
    assert any("ran out of time" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ('crash label:"good first issue"', 'crash label:"good first issue"'),
        ("crash -label:bug label:type:docs", "crash -label:bug label:type:docs"),
        ("crash Is:Open updated:>2024-01-01", "crash is:open updated:>2024-01-01"),
        ('KeyError:"user id" -is:public', '"KeyError: user id" "-is:public"'),
    ],
)
async def test_qualifiers_work_as_people_type_them_on_github(client, server, typed, sent):
    await client.search(typed, sites=REPO)
    assert server.seen("/github/search/issues")[0].params["q"] == f"is:public repo:bats/sonar {sent}"


@given(st.lists(st.sampled_from(['"', " ", "\\", "OR", "NOT", "(", ")", "-", "is:private", "is:public", "a"])))
def test_no_query_can_undo_is_public(pieces):
    try:
        bare = re.sub(r'"[^"\\]*"', " ", " ".join(_words("".join(pieces))))
    except Failure:
        return
    assert not re.search(r'["\\():]|(?<!\S)(?:OR|NOT)(?!\S)', bare)


async def test_a_model_sees_who_gave_what_and_the_thread(client, server):
    server.on("/github/search/issues", {"items": [ISSUES[0]]})
    server.on("/github/repos/bats/sonar/issues/1", issue(1, body="The crash is fixed in 2.1.", user={"login": "ann"}))
    reply = await run_tool(client, "web_search", {"queries": ["crash"], "sites": [REPO], "read": 1})
    assert "(2024-03-15; closed issue (not planned), 3 comments, 12 upvotes; via github)" in reply.text
    assert "/wiki) (via tavily)" in reply.text and "The crash is fixed in 2.1." in reply.text


@pytest.mark.parametrize(
    ("typed", "sent"),
    [("python", "python"), ("c%2b%2b11", "c++11"), ("Python+c%23", "python;c#"), ("c%2b%2b+qt", "c++;qt")],
)
async def test_a_tags_page_is_searched_as_that_tag(client, server, typed, sent):
    server.on(APIS["stackexchange"][1], {"items": [question(n, tags=sent.split(";")) for n in range(3)]})
    result = await client.search(f"crash site:stackoverflow.com/questions/tagged/{typed}")
    [request] = server.requests
    assert (request.params["tagged"], request.params["q"], len(result.items)) == (sent, "crash", 3)


async def test_another_engine_keeps_the_sites_questions_and_says_that_it_has_no_tags(client, server):
    server.on(APIS["stackexchange"][1], {"items": [question(1, tags=["python"])]})
    result = await client.search("crash", sites=["stackoverflow.com/questions/tagged/python+qt"])
    assert [item.url for item in result.items] == [USUAL[1]]
    assert any("Filter not applied: the tag" in warning for warning in result.warnings)
