"""The `browser` engine beside crawl4ai, on the same Chromium and the same apps: `python -m bench.browser`.

Cold is from the start of a new Python process to its first page. Warm is a later page in the same process, after a
pause such as an agent's next turn gives. Neither side may reuse an answer. The sides take turns.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from bench.support.programs import CRAWL4AI
from bench.support.tables import figure, print_head, print_row, ratio
from echolocate.settings.edit import update
from tests.support.server import Server
from tests.support.tools import TOOLS, program
from tests.support.web_apps import APPS, FACT, serve_app

BYTE_CODE = TOOLS / "browser-bench-byte-code"
PAUSE_SECONDS = 1.0

_OURS = """
from echolocate import AsyncClient
session = AsyncClient()
async def read(url):
    return (await session.read(url, engine="browser", fresh=True)).content
"""
_THEIRS = """
from functools import partialmethod
from playwright.async_api import BrowserType
BrowserType.launch = partialmethod(BrowserType.launch, executable_path=chromium)
from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
session = AsyncWebCrawler(config=BrowserConfig(verbose=False))
async def read(url):
    return str((await session.arun(url, CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False))).markdown)
"""
_SCRIPT = """
import asyncio, json, sys, time
chromium, url, reads, started = sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4])
{side}
async def main(started):
    results = []
    async with session:
        for _ in range(reads):
            text = await read(url)
            results.append((time.time() - started, text))
            await asyncio.sleep({pause})
            started = time.time()
    print(json.dumps(results))
asyncio.run(main(started))
"""


def measure(python, side, chromium, url, reads):
    """For each read by one process: its seconds, and whether it has the page's text."""
    with tempfile.TemporaryDirectory() as home:
        update(Path(home), {"browser.bin": chromium, "browser.enabled": "on", "allowPrivateNetwork": "on"})
        script = _SCRIPT.format(side=side, pause=PAUSE_SECONDS)
        environ = {"PATH": os.environ["PATH"], "HOME": home, "ECHOLOCATE_HOME": home, "PYTHONPYCACHEPREFIX": BYTE_CODE}
        environ["CRAWL4AI_NO_CLOUD_NOTICE"] = "1"
        command = [python, "-c", script, chromium, url, str(reads), str(time.time())]
        output = subprocess.run(command, env=environ, stdout=subprocess.PIPE, check=True).stdout
    return [(seconds, FACT in text) for seconds, text in json.loads(output.splitlines()[-1])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default=CRAWL4AI / "python", help="a Python that has crawl4ai")
    parser.add_argument("--starts", type=int, default=2, help="new processes for each app and side")
    parser.add_argument("--warm", type=int, default=2, help="further reads in each")
    flags = parser.parse_args()
    chromium = program("chromium", "chromium-browser", "google-chrome")
    titles = [f"{state}: {column}" for state in ("Cold", "Warm") for column in ("ours, ms", "crawl4ai", "ratio")]
    print_head("App", *titles, "Reads with the text: ours", "crawl4ai")
    with Server() as server:
        programs = ((sys.executable, _OURS), (flags.peer, _THEIRS))
        for side in programs:  # this compiles their byte code, and reads their files from disk
            measure(*side, chromium, server.url + serve_app(server, "vue"), 1)
        for name in APPS:
            url = server.url + serve_app(server, name)
            sides = {side: [] for side in programs}
            for _ in range(flags.starts):
                for side, runs in sides.items():
                    runs.append(measure(*side, chromium, url, 1 + flags.warm))
            cells = []
            for reads in (slice(1), slice(1, None)):
                times = [1000 * median(seconds for run in runs for seconds, _ in run[reads]) for runs in sides.values()]
                cells += [*map(figure, times), ratio(*times)]
            answers = [[has_text for run in runs for _, has_text in run] for runs in sides.values()]
            print_row(name, *cells, *(f"{sum(found)} of {len(found)}" for found in answers))


if __name__ == "__main__":
    main()
