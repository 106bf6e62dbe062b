"""Shells that the `local` reader gets through with no browser."""

import pytest

from echolocate.core.failure import Failure, Kind
from tests.support.network import PUBLIC, Internet
from tests.support.reader import ARTICLE, reader
from tests.support.server import Response
from tests.support.web_apps import FACT, GUIDE, OPENAPI

SITE = "http://example.com"
REDOC = '<redoc spec-url="{}"></redoc><script src="redoc.js"></script>'


@pytest.fixture
async def read(monkeypatch, server):
    Internet(monkeypatch, server).names = {"example.com": [PUBLIC], "inside.example.com": ["10.0.0.5"]}
    server.on("/openapi.json", OPENAPI)
    async with reader() as made:
        yield made


async def test_a_stub_that_sets_location_is_followed(read, server):
    server.on("/old", '<p>Redirecting...</p><script>location.replace("/new")</script>')
    server.on("/new", ARTICLE)
    assert (await read(f"{SITE}/old")).url == f"{SITE}/new"


async def test_swagger_ui_is_read_from_the_file_that_its_script_names(read, server):
    server.on("/api/", '<div id="swagger-ui"></div><script src="js/swagger-initializer.js"></script>')
    server.on("/api/js/", b'window.onload = () => SwaggerUIBundle({url: "../openapi.json", dom_id: "#swagger-ui"})')
    document = await read(f"{SITE}/api/")
    assert FACT in document.content
    assert document.url == f"{SITE}/openapi.json"
    assert "OpenAPI file" in document.notes[-1]


async def test_docsify_is_read_from_the_markdown_of_the_page_asked_for(read, server):
    server.on("/docs/", '<div id="app"></div><script>window.$docsify = {}</script>')
    server.on("/docs/guide.md", GUIDE.encode())
    assert (await read(f"{SITE}/docs/#/guide")).content.strip() == GUIDE
    with pytest.raises(Failure) as failure:
        await read(f"{SITE}/docs/#/absent")  # the server answers with the shell
    assert failure.value.kind is Kind.SCRIPT_ONLY


@pytest.mark.parametrize("address", ["/locked.json", "/other.json", "http://inside.example.com/openapi.json"])
async def test_a_file_that_cannot_be_had_is_named(read, server, address):
    server.on("/locked.json", Response({"swagger": "2.0"}, 401))
    server.on("/other.json", {"error": "sign in"})
    server.on("/api", REDOC.format(address))
    with pytest.raises(Failure, match=address) as failure:
        await read(f"{SITE}/api")
    assert failure.value.kind is Kind.SCRIPT_ONLY
    assert not server.seen("/openapi.json")
