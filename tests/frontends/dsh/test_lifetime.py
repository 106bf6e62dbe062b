"""The resident process: it survives noise, is replaced when it dies, and never outlives dsh."""

import json
import os
import signal
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from echolocate.frontends.dsh.wire import parse
from tests.frontends.dsh.hosts import Spy, installed, texts
from tests.support.client import tavily_at, tavily_reply
from tests.support.dsh import call
from tests.support.programs import block_until
from tests.support.scripted_model import ScriptedModel
from tests.support.server import HANG
from tests.support.shared import ROOT

KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
NOISE = """
print('null\\n{"id": 999}\\n[]\\nhalf a line', end="", flush=True)
def chatter(event, args):
    if event == "socket.connect":
        print('{"id": 3, "result": "stray"}', flush=True)
        os.write(1, b"\\xff\\xfe\\n")
sys.addaudithook(chatter)
"""


def test_a_crashed_child_is_replaced_on_the_next_call(tmp_path, server):
    def answer(request):
        if "crash" in request.json["query"]:
            os.kill(spy.alive()[0], KILL)
        return tavily_reply()

    tavily_at(server, answer)
    dsh = installed(tmp_path)
    spy = Spy(dsh)
    turn = dsh.headless([call("web_search", queries=["crash"]), call("web_search", queries=["bats"])])
    crashed, replaced = texts(turn)
    assert "Python process stopped" in crashed
    assert "via tavily" in replaced
    assert len(spy.started()) == 2
    block_until(lambda: not spy.alive(), 30)


def test_the_child_ends_when_dsh_is_killed_in_the_middle_of_a_call(tmp_path, server):
    tavily_at(server, HANG)
    dsh = installed(tmp_path)
    spy = Spy(dsh)
    with (
        ScriptedModel([call("web_search", queries=["bats"])]) as model,
        dsh.running("headless", "go", model=model) as run,
    ):
        block_until(lambda: server.requests)
        assert spy.alive()
        run.kill()
        block_until(lambda: not spy.alive(), 30)


def test_stray_prints_and_odd_characters_do_not_corrupt_the_bridge(tmp_path, server):
    reply = tavily_reply()
    reply["results"][0]["content"] = "蝙蝠 🦇 bats\u2028echolocate"
    tavily_at(server, reply)
    dsh = installed(tmp_path)
    Spy(dsh, NOISE)
    (text,) = texts(dsh.headless([call("web_search", queries=["bats\u2028蝙蝠"])]))
    assert "蝙蝠 🦇 bats" in text


def test_python_skips_lines_that_are_no_request(tmp_path):
    garbage = [b"", b"\xff\xfe", b"null", b"[" * 100_000, b'{"id": "x"}', b'{"cancel": 7}', b'{"id": 1, "op": []}']
    requests = [{"id": 2, "op": "web_search"}, {"id": 3, "op": "switchedOff"}]
    command = [sys.executable, ROOT / "src/echolocate/frontends/dsh/start.py", "own", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"\n".join([*garbage, *(json.dumps(one).encode() for one in requests), b""]))
        process.stdin.flush()
        replies = (message for message in map(parse, process.stdout) if message and "id" in message)
        assert "error" in next(replies)
        assert next(replies) == {"id": 3, "result": []}
    assert process.returncode == 0


def test_the_bridge_needs_no_package_until_it_has_installed_them():
    code = f"import sys; sys.path.insert(0, {str(ROOT / 'src')!r}); import echolocate.frontends.dsh.process"
    subprocess.run([sys.executable, "-E", "-S", "-c", code], check=True)


@given(st.binary() | st.text('{}[]":,0\\un ').map(str.encode))
def test_any_line_is_a_message_or_nothing(line):
    assert isinstance(parse(line), dict | None)
