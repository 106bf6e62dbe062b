"""What every engine that speaks HTTP has to do, through the real client, against a loopback server."""

import pytest

from echolocate import AsyncClient
from echolocate.core.errors import ReadFailed, SearchFailed
from echolocate.core.failure import Failure, Kind
from echolocate.engines import discover
from echolocate.engines.kit.declaration import Group, Query
from tests.engines.contract import (
    DAY,
    FILTERS,
    KEY,
    QUERY,
    SIGN_UP,
    TEXT,
    TITLE,
    call_directly,
    case_of,
    point_at,
    sent,
)
from tests.support.server import DRIP, HANG, Response

ENGINES = [engine for engine in discover().values() if engine.group not in (Group.LOCAL, Group.PROGRAM)]
READERS = [engine for engine in ENGINES if engine.read]
GARBAGE = [{}, [], b"null", b"", {"unexpected": 1}, {"results": "none"}, {"results": [1]}, "<html>Log in</html>"]

every_engine = pytest.mark.parametrize("engine", ENGINES, ids=lambda engine: engine.id)
every_reader = pytest.mark.parametrize("engine", READERS, ids=lambda engine: engine.id)


@pytest.fixture
async def client():
    async with AsyncClient() as opened:
        yield opened


@pytest.fixture
def search(client, server, engine):
    async def run(answer, **options):
        point_at(server, engine.id, answer)
        options |= {"engine": engine.id, "max_results": 5, "fresh": True}
        if engine.search:
            return await client.search(QUERY, **options)
        return await client.search_x(QUERY, stand_in=False, **options)

    return run


@pytest.fixture
def read(client, server, engine):
    async def run(answer):
        point_at(server, engine.id, answer)
        return await client.read(case_of(engine).reading.url, engine=engine.id)

    return run


async def failed(call):
    with pytest.raises((SearchFailed, ReadFailed)) as caught:
        await call
    return caught.value


@every_engine
def test_the_case_covers_all_that_the_engine_declares(engine):
    case = case_of(engine)
    assert case.filters.keys() - {"period"} == engine.filters
    assert bool(case.reading) == engine.can("read")
    kinds = {refusal[1] for refusal in case.refusals}
    assert kinds >= {Kind.AUTH, Kind.QUOTA, Kind.RATE} if engine.takes_key else Kind.RATE in kinds
    assert engine.takes_key or Kind.AUTH not in kinds


@every_engine
async def test_results(engine, search):
    case = case_of(engine)
    result = await search(case.results)
    [item], [attempt] = result.items, result.attempts
    assert (result.engine, item.url, item.snippet) == (engine.id, case.url, TEXT)
    assert item.title == TITLE if engine.search else "@bats" in item.title
    assert item.published_at == (DAY if case.dated else None)
    extras = {"summary": result.summary, "cost": attempt.cost, "credits": attempt.credits}
    assert {name: value for name, value in extras.items() if value} == case.extras


@every_engine
async def test_the_request(engine, search, server):
    case = case_of(engine)
    await search(case.results)
    [request] = server.requests
    assert request.path == case.path
    assert sent(request, *case.sends) == case.sends
    assert {name: request.headers.get(name) for name in case.headers} == case.headers
    assert KEY not in request.target + request.body.decode()
    assert engine.takes_key or "authorization" not in request.headers


@every_engine
async def test_each_filter_is_sent(engine, search, server):
    case = case_of(engine)
    for name, expected in case.filters.items():
        await search(case.results, **FILTERS[name])
        assert sent(server.requests[-1], *expected) == expected, name


@every_engine
async def test_no_results_is_an_answer(engine, search):
    result = await search(case_of(engine).none)
    assert (result.items, result.status) == ((), "ok")


@every_engine
async def test_refusals_have_their_kind(engine, search):
    for reply, kind, *_ in case_of(engine).refusals:
        error = await failed(search(reply))
        assert error.attempts[0].kind is kind, reply
        assert engine.takes_key or SIGN_UP not in str(error)


@every_engine
async def test_the_vendors_wait_is_passed_on(engine, server):
    stated = [(reply, wait[0]) for reply, _, *wait in case_of(engine).refusals if wait]
    for reply, wait in [*stated, (Response("Slow down", 429, {"Retry-After": 7}), 7)]:
        with pytest.raises(Failure) as caught:
            await call_directly(server, engine.id, reply, Query(QUERY), "search" if engine.search else "x")
        assert caught.value.wait == wait, reply


@every_engine
async def test_garbage_is_never_no_results(engine, search):
    for body in GARBAGE:
        assert (await failed(search(Response(body)))).attempts[0].kind is Kind.UNREADABLE, body


@every_engine
async def test_a_gateways_error_is_the_servers(search):
    assert (await failed(search(Response("<h1>Bad gateway</h1>", 502)))).attempts[0].kind is Kind.SERVER


@pytest.mark.parametrize("engine", [engine for engine in ENGINES if engine.takes_key], ids=lambda engine: engine.id)
async def test_an_echoed_key_is_masked(search):
    error = await failed(search(Response({"error": {"message": f"bad key {KEY}"}, "message": KEY}, 401)))
    assert KEY not in str(error) + repr(error.attempts)


@every_engine
@pytest.mark.parametrize("silence", [HANG, DRIP], ids=["hang", "drip"])
async def test_silence_times_out(search, silence):
    assert (await failed(search(silence, timeout_ms=150))).kind is Kind.TIMEOUT


@every_engine
async def test_no_redirect_is_followed(search, server):
    error = await failed(search(Response(b"", 307, {"Location": f"{server.url}/elsewhere"})))
    assert error.attempts[0].kind is Kind.SETUP
    assert not server.seen("/elsewhere")


@every_reader
async def test_reading(engine, read, server):
    case = case_of(engine)
    result = await read(case.reading.page)
    assert result.engine == engine.id and TEXT in result.content
    assert result.title == TITLE or engine.hosts
    [request] = server.requests
    assert request.path == case.reading.path
    assert sent(request, *case.reading.sends) == case.reading.sends
    assert {name: request.headers.get(name) for name in case.headers} == case.headers


@every_reader
async def test_a_pages_trouble_is_not_the_engines(engine, read):
    for reply, kind, status in case_of(engine).reading.troubles:
        error = await failed(read(reply))
        assert (error.attempts[0].kind, error.status) == (kind, status), reply
        assert kind.concerns_page


@every_reader
async def test_garbage_is_never_a_page_or_its_trouble(read):
    for body in GARBAGE:
        assert (await failed(read(Response(body)))).attempts[0].kind is Kind.UNREADABLE, body


@every_reader
async def test_a_limit_on_reading_is_the_engines(read):
    assert (await failed(read(Response({"error": "Slow down"}, 429)))).attempts[0].kind is Kind.RATE
