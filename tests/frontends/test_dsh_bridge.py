"""The bridge's first install with the test in dsh's place, so that it runs wherever Python does."""

import json
import os
import subprocess
from pathlib import Path

from echolocate.frontends.dsh.wire import parse
from tests.frontends.dsh.mirror import BASE_PYTHON, Mirror
from tests.support.client import tavily_at
from tests.support.shared import ROOT

ARTICLE = "<article><h1>蝙蝠</h1><p>The bulldog bat calls at 140 decibels, which is louder than a jet.</p></article>"


def ask(bridge, operation, **arguments):
    request = {"id": 1, "op": operation, "arguments": arguments, "seconds": 240, "variables": {}, "keys": {}}
    reply = {"names": []}
    while "names" in reply:
        bridge.stdin.write(json.dumps(request | {"asked": len(reply["names"])}).encode() + b"\n")
        bridge.stdin.flush()
        reply = next(message for message in map(parse, bridge.stdout) if message and "id" in message)
    return str(reply)


def test_a_bare_python_installs_searches_and_reads_under_a_chinese_path(server, tmp_path, monkeypatch):
    monkeypatch.setenv("ECHOLOCATE_HOME", str(tmp_path / "张 三" / ".echolocate"))
    tavily_at(server, allowPrivateNetwork="on")
    mirror = Mirror(server)
    environ = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "UV_"))}
    environ |= {"PIP_INDEX_URL": mirror.url, "PIP_NO_CACHE_DIR": "1", "PIP_CONFIG_FILE": os.devnull}
    command = [BASE_PYTHON, "-E", "-S", ROOT / "src/echolocate/frontends/dsh/start.py", "private", tmp_path]
    with subprocess.Popen(command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bridge:
        assert "How bats echolocate" in ask(bridge, "search", query="蝙蝠")
        assert "140 decibels" in ask(bridge, "read_page", url=server.on("/bats", ARTICLE))
    assert bridge.returncode == 0
    assert mirror.downloads()
    assert len(list(Path(os.environ["ECHOLOCATE_HOME"], "dsh", "packages").iterdir())) == 1
