"""What reads our output is not always a UTF-8 terminal: it may close the pipe, or decode it by a legacy code page."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.client import configure, tavily_at, tavily_reply

COMMAND = [sys.executable, "-m", "echolocate"]
CHINESE = "蝙蝠用回声定位"
# Windows needs no telling: its pipes have a code page anyway.
LEGACY = {} if os.name == "nt" else {"PYTHONIOENCODING": "cp936"}


def captured(*words):
    """The JSON as PowerShell would capture it on a Chinese Windows."""
    output = subprocess.check_output([*COMMAND, *words], env=os.environ | LEGACY, stdin=subprocess.DEVNULL)
    assert json.loads(output.decode("cp936")) == json.loads(output.decode("utf-8"))
    return json.loads(output.decode("cp936"))


def test_a_search_survives_any_code_page(server):
    tavily_at(server, tavily_reply(answer=f"{CHINESE} 🦇"))
    report = captured("-q", CHINESE)
    assert (report["query"], report["results"][0]["summary"]) == (CHINESE, f"{CHINESE} 🦇")


@pytest.mark.parametrize("words", [("doctor", "--json"), ("config", "show", "--json")], ids=" ".join)
def test_other_json_survives_any_code_page(words, tmp_path, monkeypatch):
    monkeypatch.setenv("ECHOLOCATE_HOME", str(tmp_path / CHINESE))
    configure({"browser.bin": CHINESE})
    assert CHINESE in str(captured(*words))


@pytest.mark.parametrize("words", [("-q", "bats"), ("config", "show"), ("doctor",), ("--help",)], ids=" ".join)
def test_a_closed_pipe_ends_the_command_quietly(words, server):
    tavily_at(server)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *words], stdin=subprocess.DEVNULL, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
