"""The life of the resident process: it proves itself, serves until its input closes, and leaves nothing running."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import sys
from pathlib import Path

from echolocate.frontends.dsh.bootstrap.packages import Packages
from echolocate.frontends.dsh.bridge import Bridge
from echolocate.frontends.dsh.wire import Wire
from echolocate.settings.files import home_folder


def main(mode: str, folder: str) -> None:
    # A relative home means the same here as in the user's terminal, unless that folder has since been deleted.
    with contextlib.chdir(folder if Path(folder).is_dir() else "."):
        home = home_folder(os.environ)
    os.environ["ECHOLOCATE_HOME"] = str(home)
    if not os.access(Path(__file__).parent, os.W_OK):
        sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = str(home / "dsh" / "bytecode")
    packages = Packages(None if mode == "own" else home / "dsh")
    if reason := packages.why_unsuitable(retry=mode == "retry"):
        sys.exit(reason)
    asyncio.run(_serve(packages))


async def _serve(packages: Packages) -> None:
    wire = Wire()
    # Ctrl-C reaches the whole process group, and what it means is for dsh to decide.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: wire.close())
    await Bridge(wire, packages).serve()
    os._exit(0)  # an ordinary exit would wait for a thread that is stuck in a name look-up
