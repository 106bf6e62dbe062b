"""The plugin in a stand-in for dsh 0.3 and 0.4. Its Python process is the real one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.frontends.dsh.hosts import ARTICLE
from tests.support.client import tavily_at
from tests.support.dsh import call
from tests.support.shared import ROOT
from tests.support.tools import program


@pytest.fixture
def play(server):
    """A search in the first step, then a fetch. Returns the two steps and the log."""
    tavily_at(server, allowPrivateNetwork="on", xSearchTool="off")
    steps = [call("web_search", queries=["bats"]), call("web_fetch", url=server.on("/page", ARTICLE))]

    def run(*quirks):
        host, plugin = Path(__file__).with_name("newer_host.mjs"), (ROOT / "plugin/index.js").as_uri()
        command = [program("node"), host, plugin, json.dumps(quirks), json.dumps(steps)]
        env = os.environ | {"ECHOLOCATE_PYTHON": sys.executable}
        done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=120)
        assert done.returncode == 0, done.stderr
        search, fetch = json.loads(done.stdout)
        assert "https://example.com/bats" in search["text"]
        assert "trial 11" in fetch["text"]
        return search, done.stderr

    return run


def test_the_first_step_has_our_search_although_tools_are_fixed_early_and_dshs_come_late(play):
    search, _ = play("registry-late", "no-options")
    assert search["ours"]
    assert sorted(search["offered"]) == ["read_page", "web_fetch", "web_search"]


def test_when_tools_cannot_be_looked_up_the_providers_serve_and_the_log_says_why_once(play):
    search, log = play("get-throws")
    assert not search["ours"]
    assert log.count("searches through echolocate without filters: no tool registry is active") == 1


def test_with_no_event_at_all_the_providers_still_serve(play):
    search, log = play("no-events")
    assert not search["ours"]
    assert "agent/created hook cannot be used: unknown event" in log
