"""The tests' own fence, tried in a network namespace whose one outside route is a cable that leads nowhere."""

import os
import subprocess
import sys

import pytest

from tests.support.tools import node_env, offline, program

CABLE = "ip link add v0 type veth peer name v1 && ip address add 192.0.2.1/24 dev v0 && ip link set v0 up"
WREQ = """
import datetime, wreq, asyncio
async def main():
    await wreq.Client(no_proxy=True, connect_timeout=datetime.timedelta(seconds=0.2)).get("http://192.0.2.2/")
asyncio.run(main())
"""
NODE = "net.connect({host: '192.0.2.2', port: 80, timeout: 200}).on('timeout', () => { throw 'TimedOut' })"


def last_words(command, without=()):
    if not offline([]) or subprocess.run(offline(["sh", "-c", CABLE]), capture_output=True).returncode:
        pytest.skip("needs a network namespace with a virtual cable")
    env = {name: value for name, value in (os.environ | node_env()).items() if name not in without}
    wired = offline(["sh", "-c", f'{CABLE} && ip link set v1 up && exec "$@"', "sh", *command])
    return subprocess.run(wired, env=env, capture_output=True, text=True).stderr


def test_native_sockets_in_python_are_fenced_without_the_preloaded_library():
    command = [sys.executable, "-c", WREQ]
    assert "TimedOut" in last_words(command, without=["LD_PRELOAD", "PYTHONPATH"])
    assert "InvalidInput" in last_words(command, without=["LD_PRELOAD"])


def test_other_programs_are_fenced():
    if "LD_PRELOAD" not in os.environ:
        pytest.skip("needs Linux and a C compiler")
    command = [program("node"), "-e", NODE]
    assert "ECONNREFUSED" not in last_words(command, without=["LD_PRELOAD"])
    assert "ECONNREFUSED" in last_words(command)
