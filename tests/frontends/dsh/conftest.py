"""Chromium, and one `dsh web` that the browser tests share, since starting it costs more than most of them."""

import contextlib
import json
import os
import shlex
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from echolocate.engines.mcp.servers import PRESETS
from tests.frontends.dsh.hosts import KEY, OTHER_KEY, serper_and_tavily_at
from tests.support import search_server
from tests.support.dsh import Dsh
from tests.support.page_ui import PATIENCE_MS, Ui
from tests.support.scripted_model import ScriptedModel
from tests.support.tools import program


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        yield playwright.chromium.launch(executable_path=path, args=flags)


class Stage:
    """A dsh that starts at first use, with a browser window for each language."""

    def __init__(self, folder, browser):
        self.home = folder / "echolocate-home"
        self.dsh = Dsh(folder)
        self.dsh.patch(
            json.dumps([{"id": "workspace-controller", "config": {"documentsDirectory": str(self.dsh.project)}}])
        )
        self.windows = {}
        self.stack = contextlib.ExitStack()
        self._browser = browser
        self._web = self._model = None

    def window(self, locale="en-US", **options):
        if not self._web:
            self.dsh.add("web")
            self._model = self.stack.enter_context(ScriptedModel([]))
            self._web = self.stack.enter_context(self.dsh.web(self._model))
        if locale not in self.windows:
            context = self.stack.enter_context(self._browser.new_context(locale=locale, **options))
            self.windows[locale] = Ui(context, self._web, self._model)
        return self.windows[locale]

    def check_clean(self):
        """No key may have reached the browser, and none of our code may have thrown."""
        for ui in self.windows.values():
            ui.check_clean(KEY, OTHER_KEY)


@pytest.fixture(scope="module")
def shared_stage(tmp_path_factory, browser):
    folder = tmp_path_factory.mktemp("stage")
    stage = Stage(folder, browser)
    # Two of the MCP presets start their server with npx.
    npx = folder / "bin" / "npx"
    npx.parent.mkdir()
    command = [sys.executable, search_server.__file__, *(preset["tool"] for preset in PRESETS.values())]
    npx.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
    npx.chmod(0o755)
    stage.dsh.env["PATH"] = os.pathsep.join([str(npx.parent), os.environ["PATH"]])
    with stage.stack:
        yield stage


@pytest.fixture
def stage(shared_stage, server, monkeypatch):
    """The shared dsh, with new settings: Serper has a key and is the whole route; Tavily takes `KEY` and has none."""
    monkeypatch.setenv("ECHOLOCATE_HOME", str(shared_stage.home))
    for name in ("config.json", "keys.json"):
        (shared_stage.home / name).unlink(missing_ok=True)
    serper_and_tavily_at(server)
    yield shared_stage
    try:
        shared_stage.check_clean()
    finally:
        for ui in shared_stage.windows.values():
            ui.reset()


@pytest.fixture
def own_stage(tmp_path, browser, server):
    """The same, for a test that changes dsh itself."""
    serper_and_tavily_at(server)
    stage = Stage(tmp_path, browser)
    with stage.stack:
        yield stage
        stage.check_clean()
