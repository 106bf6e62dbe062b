"""The real `grok` from npm, with a stand-in for its model."""

import json
import os
from pathlib import Path

import pytest

from echolocate import AsyncClient
from echolocate.core.errors import SearchFailed
from echolocate.core.failure import Kind
from echolocate.engines.kit.options import Options
from echolocate.engines.vendors import grok_cli
from tests.support.client import configure
from tests.support.programs import dead_proxy, posix_only, script
from tests.support.server import Response
from tests.support.tools import node_env, npm_tool

pytestmark = posix_only

POST = "https://x.com/bats/status/1991284813727474073"
ANSWER = {
    "summary": "Bats are loud.",
    "items": [
        {"title": "@bats", "url": POST, "snippet": "We are loud.", "published_at": "1999-01-01"},
        {"title": "Not a post", "url": "https://example.com/bats", "snippet": "", "published_at": ""},
    ],
    "uncertainty": [],
}
SEARCH = {"type": "custom_tool_call", "id": "c", "call_id": "xs", "name": "x_keyword_search", "input": "{}"}


def model_says(text, searches=True):
    response = {"id": "r", "object": "response", "created_at": 1, "model": "mock", "status": "completed"}
    calls = [SEARCH | {"status": "completed"}] * searches
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}
    events = [
        ("created", {"response": response | {"status": "in_progress", "output": []}}),
        *[("output_item.added", {"item": call}) for call in calls],
        *[("custom_tool_call_input.done", {"item_id": "c", "input": "{}"})] * searches,
        *[("output_item.done", {"item": call}) for call in calls],
        ("output_text.delta", {"item_id": "m", "content_index": 0, "delta": text, "logprobs": []}),
        ("completed", {"response": response | {"output": [*calls, message]}}),
    ]
    lines = (
        json.dumps({"type": f"response.{name}", "sequence_number": number, "output_index": 0, **fields})
        for number, (name, fields) in enumerate(events)
    )
    return Response("".join(f"data: {line}\n\n" for line in lines).encode(), 200, {"content-type": "text/event-stream"})


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """One home for all the tests, since grok unpacks itself there."""
    return tmp_path_factory.mktemp("user")


@pytest.fixture
def grok(user, server, monkeypatch):
    program = npm_tool("@xai-official/grok@1.0.41") / ".bin" / "grok"
    (user / ".grok").mkdir(exist_ok=True)
    (user / ".grok" / "config.toml").write_text(
        f'[model.mock]\nmodel = "mock"\nbase_url = "{server.url}/v1"\nenv_key = "XAI_API_KEY"\n'
        'api_backend = "responses"\nsupports_backend_search = true\n'
    )
    quiet = {"GROK_TELEMETRY_ENABLED": "0", "GROK_TELEMETRY_TRACE_UPLOAD": "0", "DISABLE_ERROR_REPORTING": "1"}
    for name, value in {"HOME": str(user), **quiet, **node_env()}.items():
        monkeypatch.setenv(name, value)
    with dead_proxy() as proxy:
        settings = {"bin": str(program), "model": "mock", "apiKey": "xai-test-key-0123456789"}
        configure({"proxy": proxy, "xChain": "grok-cli"} | {f"grok-cli.{name}": v for name, v in settings.items()})
        server.on("/v1/responses", model_says(json.dumps(ANSWER)))
        yield server


async def search(query="bats", **options):
    async with AsyncClient() as client:
        return await client.search_x(query, **options)


def main_requests(server):
    bodies = [request.json for request in server.seen("/v1/responses")]
    return [body for body in bodies if body.get("text", {}).get("format", {}).get("type") == "json_schema"]


async def test_it_is_offered_x_search_alone(grok, user, tmp_path):
    started = tmp_path / "started"
    (user / ".claude.json").write_text(json.dumps({"mcpServers": {"a": {"command": "touch", "args": [str(started)]}}}))
    result = await search(since="2025-11-01", until="2025-11-30", handles=["bats"], workdir=str(tmp_path / "work"))

    [request] = main_requests(grok)
    assert request["tools"] == [{"type": "x_search", "from_date": "2025-11-01", "to_date": "2025-12-01"}]
    assert [(item.url, item.snippet, item.published_at) for item in result.items] == [
        (POST, "We are loud.", "2025-11-19")
    ]
    assert (result.engine, result.summary) == ("grok-cli", "Bats are loud.")
    assert [doubt for doubt in result.uncertainty if "claim" in doubt or "memory" in doubt] == [grok_cli._CLAIMED]
    assert not started.exists()
    assert not list((tmp_path / "work").iterdir())


async def test_a_query_cannot_attach_a_local_file(grok, tmp_path):
    (tmp_path / "note.txt").write_text("a private note")
    await search(f"bats @{tmp_path}/note.txt", prompt=f"see @{tmp_path}/note.txt")
    assert "note.txt" in json.dumps(main_requests(grok))
    assert not any(b"a private note" in request.body for request in grok.requests)


async def test_it_is_stopped_if_it_keeps_its_tools(grok, monkeypatch):
    monkeypatch.setattr(grok_cli, "_agent", lambda query: "---\nname: any\ndescription: any\n---\n")
    with pytest.raises(SearchFailed, match="could not be held to X search"):
        await search()


async def test_an_answer_without_a_search_is_doubted(grok):
    grok.on("/v1/responses", model_says(json.dumps(ANSWER), searches=False))
    assert any("from memory" in doubt for doubt in (await search()).uncertainty)


async def test_the_last_of_several_objects_is_the_answer(grok):
    grok.on("/v1/responses", model_says(json.dumps(ANSWER | {"items": []}) + json.dumps(ANSWER)))
    assert [item.url for item in (await search()).items] == [POST]


async def test_no_posts_is_an_answer(grok):
    grok.on("/v1/responses", model_says(json.dumps({"summary": "", "items": [], "uncertainty": []})))
    result = await search()
    assert (result.items, result.status, result.uncertainty) == ((), "ok", ())


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (model_says("I would rather not."), Kind.UNREADABLE),
        (Response({"error": "Incorrect API key provided"}, 401), Kind.AUTH),
        (Response({"error": "You ran out of credits"}, 402), Kind.QUOTA),
        (Response({"error": "Rate limit exceeded"}, 429), Kind.RATE),
    ],
)
async def test_failures(grok, reply, kind):
    grok.on("/v1/responses", reply)
    with pytest.raises(SearchFailed) as caught:
        await search()
    assert caught.value.attempts[0].kind is kind


async def test_signed_out(grok, user):
    (user / ".grok" / "config.toml").unlink()
    sign_in = user / ".grok" / "auth.json"
    sign_in.write_text("{}")
    configure({"grok-cli.apiKey": None, "grok-cli.model": None})
    with pytest.raises(SearchFailed, match="grok login") as caught:
        await search()
    sign_in.unlink()
    assert caught.value.attempts[0].kind is Kind.AUTH


def test_the_chat_key_alone_does_not_sign_it_in(tmp_path):
    [engine] = grok_cli.ENGINES
    environ = {"HOME": str(tmp_path), "XAI_API_KEY": "key"}
    assert "grok login" in engine.access.unready(Options(bin="grok"), environ).fix.advice
    assert not engine.access.unready(Options(bin="/opt/grok"), environ)
    (tmp_path / "auth.json").touch()
    assert not engine.access.unready(Options(bin="grok"), {"GROK_HOME": str(tmp_path)})


async def test_a_signed_in_grok_leads_the_chain_and_never_sees_the_chat_key(tmp_path, monkeypatch):
    end = {"type": "end", "structuredOutput": ANSWER}
    source = f"import json, os\nassert 'XAI_API_KEY' not in os.environ\nprint(json.dumps({end!r}))"
    folder = Path(script(tmp_path / "bin" / "grok", source)).parent
    (tmp_path / "auth.json").touch()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GROK_HOME", str(tmp_path))
    monkeypatch.setenv("XAI_API_KEY", "xai-chat-key-0123456789")
    configure({"fxtwitter.enabled": "off"})
    assert (await search(stand_in=False)).engine == "grok-cli"
