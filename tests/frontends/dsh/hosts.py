"""What the host tests share: stand-in pages, and a view of the plugin's Python processes from inside."""

import contextlib
import json
import os
import subprocess

from filelock import FileLock, Timeout

from echolocate import AsyncClient
from tests.support.client import configure, tavily_reply
from tests.support.dsh import Dsh
from tests.support.server import Response
from tests.support.tools import program

KEY = "tvly-Zq7pW2xK9mB4vN6cR1tY8uJ3"
OTHER_KEY = "Hs5dF0gL2kQ8wE4rT7yU1iO9pA6zX3cV"
HOSTILE = '"><img src=x onerror="window.hacked=1"> & <script>window.hacked=1</script>'
ARTICLE = "<title>Bats</title><article><h1>Bats</h1>{}</article>".format(
    "".join(f"<p>Bats find moths by the echoes of their calls, as trial {n} showed.</p>" for n in range(12))
)
POST = {
    "url": "https://x.com/batlab/status/2006000000000000001",
    "text": "Our bats are out tonight.",
    "author": {"name": "Bat Lab", "screen_name": "batlab"},
    "created_timestamp": 1767225600,
}

_SPY = """
import json, os, runpy, sys
runpy.run_path({offline!r})
if any(word.endswith("start.py") for word in sys.orig_argv):
    from filelock import FileLock
    record = os.path.join({folder!r}, str(os.getpid()))
    sys.held = FileLock(record + ".lock")
    sys.held.acquire()
    with open(record + ".json", "w") as file:
        json.dump(dict(os.environ), file)
{extra}
"""


def installed(folder, profile="headless", **options):
    dsh = Dsh(folder, **options)
    dsh.add(profile)
    return dsh


def serper_and_tavily_at(server):
    def tavily(request):
        welcome = request.headers.get("authorization") == f"Bearer {KEY}"
        return tavily_reply() if welcome else Response({"detail": {"error": "Unauthorized: invalid API key"}}, 401)

    server.on("/tavily/search", tavily)
    moths = {"link": "https://example.net/moths", "title": "Moths", "snippet": "Moths jam the sonar of bats."}
    server.on("/serper/search", {"organic": [moths]})
    endpoints = {f"{name}.baseURL": f"{server.url}/{name}" for name in ("tavily", "serper", "fxtwitter")}
    configure({"chain": "serper", "cloudRead": "never", "cache": "off", "serper.apiKey": OTHER_KEY, **endpoints})


def saved():
    return AsyncClient().settings().stored


def processes_under(pid, script):
    """The processes that run `script` and descend from `pid`."""
    listing = subprocess.check_output([program("ps"), "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(None, 2) for line in listing.splitlines()]
    family = [str(pid)]
    for parent in family:
        family += [child for child, its_parent, _ in rows if its_parent == parent]
    return [command for child, _, command in rows if child in family and script in command]


def texts(turn):
    return [result["text"] for result in turn.results]


class Spy:
    """Each resident process records its environment, holds a lock for as long as it lives, and then runs `extra`."""

    def __init__(self, dsh, extra=""):
        self.folder = dsh.home / "spy"
        self.folder.mkdir()
        offline = os.path.join(os.environ["PYTHONPATH"], "sitecustomize.py")  # noqa: PTH118
        indented = "".join(f"    {line}\n" for line in extra.splitlines())
        source = _SPY.format(offline=offline, folder=str(self.folder), extra=indented)
        (self.folder / "sitecustomize.py").write_text(source, "utf-8")
        dsh.env["PYTHONPATH"] = str(self.folder)

    def started(self):
        return [int(path.stem) for path in self.folder.glob("*.json")]

    def alive(self):
        return [pid for pid in self.started() if self._holds_lock(pid)]

    def environ(self):
        return json.loads(next(self.folder.glob("*.json")).read_bytes())

    def _holds_lock(self, pid):
        with contextlib.suppress(Timeout), FileLock(self.folder / f"{pid}.lock", timeout=0):
            return False
        return True
