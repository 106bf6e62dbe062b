"""The Python API, and the manual's examples of it."""

import asyncio
import inspect
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import echolocate
from tests.support.client import tavily_at, tavily_reply
from tests.support.server import HANG
from tests.support.shared import ROOT

EXAMPLES = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"))
PAGE = "<title>Bats</title><article>" + "<p>The call of a bat is loud, and its echo is very faint indeed.</p>" * 300


def test_the_exports():
    assert " ".join(echolocate.__all__) == (
        "AsyncClient Attempt CallFailed Document EcholocateError Item Kind Link Picture ReadFailed ReadResult "
        "SearchFailed SearchResult SettingsError UsageError extract focus read search search_x"
    )
    assert not any(inspect.ismodule(getattr(echolocate, name)) for name in echolocate.__all__)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_example_runs(server, capsys, example):
    tavily_at(server, tavily_reply(server.on("/bats", PAGE)), allowPrivateNetwork=True)
    exec(example, {"__name__": "example"})
    assert bool(capsys.readouterr().out) == ("print(" in example)


def test_a_failed_read_has_its_kind_and_the_pages_status(server):
    with pytest.raises(echolocate.ReadFailed) as caught:
        echolocate.read(f"{server.url}/gone", allow_private_network=True)
    assert (caught.value.kind, caught.value.status) == (echolocate.Kind.MISSING, 404)


async def test_blocking_calls_work_inside_a_running_loop_and_from_threads(server):
    tavily_at(server)
    assert echolocate.search("bats").engine == "tavily"
    with ThreadPoolExecutor(8) as pool:
        assert all(result.items for result in pool.map(echolocate.search, map(str, range(16))))


def test_calls_reuse_a_connection_and_see_a_change_of_settings(server):
    tavily_at(server)
    assert len(echolocate.search("one").items) == 2
    tavily_at(server, maxResults=1)
    assert len(echolocate.search("two").items) == 1 and server.connections == 1


def test_a_misspelt_option_is_refused():
    with pytest.raises(ValueError, match="Did you mean max_results"):
        echolocate.search("bats", max_result=3)


def test_extract_fails_with_a_public_error():
    with pytest.raises(echolocate.ReadFailed) as raised:
        echolocate.extract(b"%PDF-1.7 and nothing more")
    assert raised.value.kind is echolocate.Kind.UNUSABLE


async def test_cancelling_closes_the_socket_and_counts_against_nobody(server):
    tavily_at(server, HANG)
    async with echolocate.AsyncClient() as client:
        call = asyncio.create_task(client.search("bats"))
        while not server.requests:  # noqa: ASYNC110 (the server is a thread)
            await asyncio.sleep(0.01)
        call.cancel()
        await asyncio.wait([call])
        assert await asyncio.to_thread(server.requests[0].hung_up.wait, 10)
        use = (await client.shared_state(client.settings()).usage())["tavily"]
    assert (use.calls, use.failures) == (1, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_search(server):
    import multiprocessing

    tavily_at(server)
    echolocate.search("parent")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(echolocate.search, ["child"]).get(60).items
