"""Where both sides are installed, and the clean surroundings that each run gets."""

import asyncio
import compileall
import os
import tempfile
from pathlib import Path

from echolocate.routing.shared_state import STATE, STATE_FILE, digest
from echolocate.settings.edit import update
from echolocate.store import CACHE_BYTES
from echolocate.store.sqlite import SqliteStore
from scripts.environment import ROOT, prepare
from tests.support.dsh import Dsh
from tests.support.tools import TOOLS, npm_tool

OURS = TOOLS / "runtime" / "bin"
PEERS = TOOLS / "peers" / "bin"
MCP_SEARXNG = "mcp-searxng@2.4.0"
KEY = "tvly-bench-key-0123456789"


def install():
    """pip compiles the byte code of what it installs, and ours is compiled here."""
    prepare(OURS.parent, ROOT / "requirements" / "runtime.txt")
    prepare(PEERS.parent, ROOT / "requirements" / "bench.txt")
    compileall.compile_dir(ROOT / "src", quiet=1)
    npm_tool(MCP_SEARXNG)
    with tempfile.TemporaryDirectory() as folder:
        Dsh(Path(folder)).add("headless")  # this fetches the pnpm that dsh needs, while there is still a network


def both_sides():
    """An interpreter, and the variables with which it imports our dependencies as well as the peers."""
    return PEERS / "python", {**os.environ, "PYTHONPATH": str(next(OURS.parent.glob("lib/*/site-packages")))}


def surroundings(folder, web, settings=None, full_store=False):
    """The variables of a user with no keys or proxy of their own, whose echolocate knows only the stand-in at `web`."""
    home = Path(folder, "echolocate")
    engines = {"tavily.apiKey": KEY, **{f"{name}.baseURL": web for name in ("tavily", "searxng", "fxtwitter")}}
    routes = {"chain": "tavily", "xChain": "fxtwitter", "cloudRead": "never", "allowPrivateNetwork": "on"}
    update(home, engines | routes | (settings or {}))
    if full_store:
        asyncio.run(_fill(SqliteStore(home / STATE_FILE)))
    return {"PATH": os.defpath, "LANG": "C.UTF-8", "HOME": str(folder), "ECHOLOCATE_HOME": str(home)}


async def _fill(store):
    """As many answers, each the size of a search's, as the cache holds."""
    for number in range(CACHE_BYTES // 5000):
        await store.keep(f"{STATE}answer:{digest(number)}", "x" * 5000, 600)
    await store.aclose()
