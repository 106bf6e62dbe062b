"""`agy` is closed, so a script plays it, with the envelopes that its documentation and its users describe."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echolocate import AsyncClient
from echolocate.core.errors import ReadFailed, SearchFailed
from echolocate.core.failure import Kind
from echolocate.engines.kit.error_text import wait_in
from echolocate.engines.kit.prompts import objects_in, quoted
from tests.support.client import configure
from tests.support.programs import is_running, script

ITEM = {"title": "Bats", "url": "https://example.com/bats", "snippet": "They echolocate.", "published_at": ""}
ANSWER = {"summary": "Bats use sound.", "items": [ITEM], "uncertainty": ["One source only."]}
QUOTA = "Individual quota reached. Please upgrade your subscription to increase your limits. Resets in 94h19m9s."
AGY = """
import json, os, pathlib, sys, time
files = {{path.as_posix(): path.read_text("utf-8") for path in pathlib.Path().rglob("*") if path.is_file()}}
seen = {{"words": sys.argv[1:], "files": files, "env": list(os.environ), "pid": os.getpid()}}
pathlib.Path({log!r}).write_text(json.dumps(seen))
print({stderr!r}, file=sys.stderr, flush=True)
print({stdout!r}, flush=True)
time.sleep({stays})
sys.exit({status})
"""


def success(answer=None, **more):
    return {"status": "SUCCESS", "response": "", "structured_output": answer, **more}


@pytest.fixture
def agy(tmp_path):
    """Installs a program that prints this, and returns a function that tells how it was run."""

    def install(stdout="", stderr="", status=0, stays=0):
        log, text = tmp_path / "log.json", stdout if isinstance(stdout, str) else json.dumps(stdout)
        source = AGY.format(log=str(log), stdout=text, stderr=stderr, status=status, stays=stays)
        configure({"antigravity-cli.bin": script(tmp_path / "agy", source)})
        return lambda: json.loads(log.read_text())

    return install


async def search(query="bats", **options):
    async with AsyncClient() as client:
        return await client.search(query, engine="agy", **options)


async def read():
    async with AsyncClient() as client:
        return await client.read("https://example.com/@bats", engine="agy")


async def test_it_searches_with_nothing_approved_and_is_ended_afterwards(agy, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-test-key-0123456789")
    seen = agy("Checking for updates {\n" + json.dumps(success(ANSWER)), stays=600)
    result = await search("/logout @notes.txt", sites=["example.com"])

    assert [(item.url, item.snippet) for item in result.items] == [(ITEM["url"], ITEM["snippet"])]
    assert result.summary == "Bats use sound."
    assert "claim" in result.uncertainty[0]
    assert result.uncertainty[1] == "One source only."
    flags = dict(zip(seen()["words"][::2], seen()["words"][1::2], strict=True))
    assert set(flags) == {"-p", "--output-format", "--json-schema", "--print-timeout", "--agent", "--add-dir"}
    assert flags["-p"].startswith("Search the web")
    assert "@" not in flags["-p"]
    assert "example.com" in flags["-p"]
    [(path, agent)] = seen()["files"].items()
    assert path == f".agents/agents/{flags['--agent']}/agent.md"
    assert "tools: [search_web, finish]" in agent
    assert "TAVILY_API_KEY" not in seen()["env"]
    assert not is_running(seen()["pid"])


async def test_no_results_is_an_answer_and_a_model_can_be_chosen(agy):
    seen = agy(json.dumps(success({"summary": "", "items": [], "uncertainty": []}), indent=2))
    assert (await search(model="some-model")).items == ()
    assert seen()["words"][-2:] == ["--model", "some-model"]


@pytest.mark.parametrize(
    ("printed", "kind", "said"),
    [
        ({"stdout": {"status": "ERROR", "error": QUOTA}, "status": 1}, Kind.QUOTA, "asked to wait"),
        ({"stderr": 'AGY_ERROR: {"status":"RESOURCE_EXHAUSTED"}', "status": 3}, Kind.QUOTA, "RESOURCE_EXHAUSTED"),
        ({"stderr": "authentication required", "status": 1}, Kind.AUTH, "sign in"),
        ({"stdout": {"status": "ERROR", "error": "authentication failed or timed out"}}, Kind.AUTH, "sign in"),
        ({"stdout": success(denied_actions=[{"action": "search_web"}])}, Kind.SETUP, "allow search_web"),
        ({"stdout": success(ANSWER | {"items": []}, denied_actions=[{"action": "x"}])}, Kind.SETUP, "not allowed"),
        ({"stderr": "a tool was auto-denied"}, Kind.SETUP, "not allowed"),
        ({"stdout": success(response="So far"), "stderr": "print timeout after 15s"}, Kind.TIMEOUT, "out of time"),
        ({"stderr": "Error: invalid model selection", "status": 1}, Kind.SETUP, "agy models"),
        ({"stdout": {"status": "CANCELED"}}, Kind.SERVER, "CANCELED"),
        ({"stdout": success()}, Kind.UNREADABLE, "no answer"),
        ({"stdout": success({"other": 1})}, Kind.UNREADABLE, "shape"),
        ({"stdout": "<html>"}, Kind.UNREADABLE, "no answer"),
    ],
)
async def test_failures(agy, printed, kind, said):
    agy(**printed)
    with pytest.raises(SearchFailed, match=said) as caught:
        await search()
    assert caught.value.attempts[0].kind is kind


async def test_a_page_is_labelled_as_retold(agy):
    seen = agy(success({"title": "Bats", "content": "Bats find moths by their echoes.", "uncertainty": []}))
    page = await read()
    assert "Bats find moths" in page.content
    assert "retold" in page.uncertainty[0]
    assert "tools: [read_url_content, finish]" in "".join(seen()["files"].values())


async def test_a_page_that_it_could_not_read_is_a_failure(agy):
    agy(success({"title": "", "content": "", "uncertainty": ["The site refused."]}))
    with pytest.raises(ReadFailed, match="The site refused"):
        await read()


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        (QUOTA, 339549),
        ("Resets in 38m2s", 2282),
        ("resets in 1h 2m 3s.", 3723),
        ("Resets in 1d 4h", 100800),
        ("Retry after: 30s", 30),
        ("Try again in 2 minutes", 120),
        ("Resets in a while", None),
    ],
)
def test_waits(text, seconds):
    assert wait_in(text) == seconds


@given(st.text())
def test_quoting_loses_nothing_and_leaves_no_mention(text):
    assert json.loads(quoted(text)) == text
    assert not {"@", "\n", "\0"} & set(quoted(text))


@given(st.lists(st.dictionaries(st.text(), st.text(), min_size=1)), st.text("abc }\n"))
def test_objects_are_found_among_other_text(objects, filler):
    assert list(objects_in(filler + filler.join(map(json.dumps, objects)) + '{"cut": {"a": 1}, "off')) == objects
