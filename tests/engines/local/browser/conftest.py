"""The real Chromium on a made-up internet: whatever our guard lets it reach, a loopback server answers."""

import os

import pytest
import pytest_asyncio

from echolocate.core.resources import Resources
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Target
from echolocate.engines.kit.options import Options
from echolocate.engines.local import browser
from tests.support.network import PUBLIC, Internet
from tests.support.tools import program


@pytest.fixture
def internet(monkeypatch, server):
    made = Internet(monkeypatch, server)
    made.names = {"example.com": [PUBLIC], "example.org": [PUBLIC], "inside.example.com": ["10.0.0.5"]}
    return made


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def resources():
    """One browser serves a whole module."""
    made = Resources()
    yield made
    await made.aclose()


@pytest.fixture
def read(resources, internet):
    chromium = program("chromium", "chromium-browser", "google-chrome")

    async def read(url, *, timeout=60, proxy="off", resources=resources, bin=chromium, opted_in=True, **target):
        options = Options(bin=bin, opted_in=opted_in)
        context = EngineContext("", options, resources, proxy=proxy, environ=dict(os.environ), timeout=timeout)
        return await browser.read(context, Target(f"http://example.com{url}" if url[0] == "/" else url, **target))

    return read
