"""Every test gets an empty home, none of the developer's keys or proxies, and no network but loopback."""

import os
import re

import pytest
from hypothesis import HealthCheck, settings

from tests.support import fence, tools  # noqa: F401 (`tools` notes the environment as it is before the fence)
from tests.support.server import Server

fence.fence_this_process()

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("fuzz", max_examples=5000, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

_PERSONAL = re.compile(r"(?i).*(_API_KEY|_BASE_URL|_PROXY)|ECHOLOCATE_.*|SEARXNG_URL|GROK_HOME|DSH_HOME")


@pytest.fixture(autouse=True, scope="session")
def fenced_children(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in fence.fence_for_children(tmp_path_factory.mktemp("fence")).items():
            patch.setenv(name, value)
        for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
            patch.delenv(name)  # a proxy on loopback would be a way out
        patch.delenv("PYTHONIOENCODING", raising=False)  # a user's pipes have the system's own encoding
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """`$ECHOLOCATE_HOME`, which does not exist yet."""
    for name in filter(_PERSONAL.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("ECHOLOCATE_HOME", str(tmp_path / "echolocate-home"))
    monkeypatch.setenv("ECHOLOCATE_BROWSER_ENABLED", "off")  # only its own tests start one
    return tmp_path / "echolocate-home"


@pytest.fixture
def server():
    with Server() as running:
        yield running


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold the time, as gzip's do, and parallel workers refuse to run unless they see the same names."""
    return argname if isinstance(val, bytes) else None
