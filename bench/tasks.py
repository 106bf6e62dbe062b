"""Real questions on real pages, through MCP, beside mcp-server-fetch and mcp-searxng: `python -m bench.tasks`.

We are asked the question, and if that misses, asked again with `whole_page`. A peer takes no question, so it hands
over the whole page, which is counted in parts up to the one that completes the answer.
"""

import contextlib
import functools
import re
import sys
import tempfile
import tomllib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.support.compare import US, NoAnswer, Side
from bench.support.doors import mcp
from bench.support.peers import mcp_searxng, mcp_server_fetch
from bench.support.processes import Peak
from bench.support.programs import surroundings
from bench.support.small_web import SmallWeb, saved_pages
from bench.support.tables import figure, print_head, print_row
from echolocate.frontends.tools.text import DEFAULT
from tests.support.server import Server

_LINK_ADDRESS = re.compile(r'\]\([^)\s]*(?: "[^"]*")?\)')
_MARKUP = re.compile(r"[\s*_`\\|\[\]#<>^~]")


class Task(NamedTuple):
    page: str
    ask: str
    answer: list[str]
    site: bool = False
    """The answer is on some page under this one."""

    @property
    def group(self):
        if self.site or self.page.startswith("app/"):
            return "Apps and whole sites"
        if self.page.endswith((".pdf", ".xls", ".xlsx", ".ods", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".epub")):
            return "PDF and Office files"
        return "Saved pages" if self.page.startswith(("corpus/", "samples/")) else "Manuals"

    def is_answered_by(self, reply):
        rest = _plain(reply)
        for piece in self.answer:
            _, found, rest = rest.partition(_plain(piece))
            if not found:
                return False
        return True


class Call(NamedTuple):
    url: str
    arguments: dict
    kind: str = "focus"
    """The kind of job for which a peer hands over the whole page."""


class Outcome(NamedTuple):
    calls: int
    characters: int


def _plain(text):
    return _MARKUP.sub("", _LINK_ADDRESS.sub("", text)).lower()


class Session:
    """One side's server. A failed call ends a door, so the next call opens another."""

    def __init__(self, side, environ):
        self._side, self._environ = side, environ
        self._next = self._door = None

    def ask(self, call):
        self._next = [call]
        self._door = self._door or self._side.door(iter(lambda: self._next, None), self._environ, Peak())
        try:
            return next(self._door)[1][0]
        except NoAnswer as error:
            print(f"{self._side.name} failed on {call.url}: {str(error)[:100]!r}", file=sys.stderr)
            self._door = None
            return str(error)

    def close(self):
        if self._door:
            self._door.close()


def with_question(session, task, url):
    characters = 0
    for calls, more in enumerate(({}, {"whole_page": True}), 1):
        reply = session.ask(Call(url, {"query": task.ask, "whole_site": task.site, **more}))
        characters += len(reply)
        if task.is_answered_by(reply):
            return Outcome(calls, characters)
    return None


@functools.cache
def whole_page(session, url):
    return session.ask(Call(url, {}))


def by_parts(session, task, url):
    page = whole_page(session, url)
    if not task.is_answered_by(page):
        return None
    calls = 1
    while not task.is_answered_by(page[: calls * DEFAULT.chars]):
        calls += 1
    return Outcome(calls, min(len(page), calls * DEFAULT.chars))


def run_all(side, attempt, tasks, environ):
    with contextlib.closing(Session(side, environ)) as session:
        return [attempt(session, task, url) for task, url in tasks]


def print_table(outcomes):
    print_head("Tasks", "Tool", "Answered in 1 call", "In 2 calls", "In any number", "Calls", "Characters")
    for (group, name), all_outcomes in sorted(outcomes.items(), key=lambda item: (item[0][0] == "All", item[0][0])):
        found = list(filter(None, all_outcomes))
        within = [sum(outcome.calls <= most for outcome in found) for most in (1, 2)]
        costs = [figure(round(median(cost))) for cost in zip(*found, strict=True)] or ["", ""]
        print_row(f"{group} ({len(all_outcomes)})" if name == US else "", name, *within, len(found), *costs)


def main():
    tasks = [Task(**task) for task in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["tasks"]]
    outcomes = defaultdict(list)
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        web = SmallWeb(server, saved_pages(task.page for task in tasks))
        present = [(task, url) for task in tasks if (url := web.address(task.page))]
        print(f"{len(tasks) - len(present)} tasks are skipped, because their pages are absent.", file=sys.stderr)
        door = mcp(
            [sys.executable, "-m", "echolocate", "mcp"],
            lambda call: ("read_page", {"url": call.url, **call.arguments}),
        )
        sides = [(Side(US, door), with_question), (mcp_server_fetch(), by_parts), (mcp_searxng(server.url), by_parts)]
        with ThreadPoolExecutor(2) as pool:
            runs = [pool.submit(run_all, *one, present, surroundings(folder, server.url)) for one in sides]
    for (side, _), run in zip(sides, runs, strict=True):
        for (task, _), outcome in zip(present, run.result(), strict=True):
            if side.name == US and not outcome:
                print(f"Missed: {task.page}: {task.ask}", file=sys.stderr)
            for group in (task.group, "All"):
                outcomes[group, side.name].append(outcome)
    print_table(outcomes)


if __name__ == "__main__":
    main()
