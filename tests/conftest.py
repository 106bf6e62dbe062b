"""Every test gets an empty home, none of the developer's keys or proxies, and no network but loopback."""

import os
import re
import runpy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.server import Server

OFFLINE = Path(__file__).parent / "support" / "offline"
runpy.run_path(str(OFFLINE / "sitecustomize.py"))

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("fuzz", max_examples=5000, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

_PERSONAL = re.compile(r"(?i).*(_API_KEY|_BASE_URL|_PROXY)|ECHOLOCATE_.*|SEARXNG_URL|GROK_HOME|DSH_HOME")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """`$ECHOLOCATE_HOME`, which does not exist yet."""
    for name in filter(_PERSONAL.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("ECHOLOCATE_HOME", str(tmp_path / "echolocate-home"))
    monkeypatch.setenv("PYTHONPATH", str(OFFLINE))
    return tmp_path / "echolocate-home"


@pytest.fixture
def server():
    with Server() as running:
        yield running
