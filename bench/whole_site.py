"""How often one default `whole_site` reply has the answer, on manuals that Debian ships, as a Markdown table.

Run from the repository's root: python -m bench.whole_site [MANUAL ...] [--misses]

Each manual is served on loopback, and asked through the `read_page` tool at its front page with the cache off. One that
has a search index is asked again with its indexes hidden. Manuals that are not installed are left out.
"""

from __future__ import annotations

import argparse
import asyncio
import re
import tempfile
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

from echolocate import AsyncClient
from echolocate.frontends.tools.run import run_tool
from echolocate.settings.edit import update
from echolocate.text.markdown import unescaped, unlinked

MANUALS = tomllib.loads(Path(__file__).with_name("site_questions.toml").read_text(encoding="utf-8"))
SHARE = Path("/usr/share")
_INDEXES = re.compile(r"/(?:searchindex\.js|search_index\.json|sitemap\.xml|llms\.txt)$")


class Outcome(NamedTuple):
    is_answered: bool
    requests: int


@contextmanager
def serving(folder: Path, hides_indexes: bool) -> Iterator[tuple[str, list[str]]]:
    """The manual's address, and the paths that are asked for."""
    asked: list[str] = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args: Any) -> None:
            super().__init__(*args, directory=str(folder))

        def do_GET(self) -> None:
            asked.append(self.path)
            if not self.path.startswith("/manual/") or (hides_indexes and _INDEXES.search(self.path)):
                self.send_error(404)
            else:
                self.path = self.path.removeprefix("/manual")
                super().do_GET()

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/manual/", asked
        server.shutdown()


def has_answer(reply: str, pattern: str) -> bool:
    """Addresses do not count: an anchor often spells the answer."""
    words = unescaped(unlinked(re.sub(r"<http[^<>]*>", "", reply)))
    return re.search(pattern, " ".join(re.sub(r"[*`]|(?m:^ *: )", "", words).split()), re.IGNORECASE) is not None


async def ask(client: AsyncClient, manual: dict[str, Any], hides_indexes: bool, shows_misses: bool) -> list[Outcome]:
    outcomes = []
    with serving(SHARE / manual["folder"], hides_indexes) as (url, asked):
        for question, pattern in manual["questions"]:
            asked.clear()
            arguments = {"url": url + manual.get("start", ""), "query": question, "whole_site": True}
            reply = await run_tool(client, "read_page", arguments)
            outcomes.append(Outcome(has_answer(reply.text, pattern), len(asked)))
            if shows_misses and not outcomes[-1].is_answered:
                print(f"Missed: {question} {' '.join(asked)}")
    return outcomes


def row(name: str, outcomes: list[Outcome]) -> str:
    answered, requests = sum(one.is_answered for one in outcomes), [one.requests for one in outcomes]
    share = f"{answered} of {len(outcomes)} ({answered / len(outcomes):.0%})"
    return f"| {name} | {share} | {sum(requests) / len(requests):.1f} | {max(requests)} |"


async def measure(names: list[str], shows_misses: bool) -> None:
    print("| Manual | Answered | Mean requests | Most |\n| --- | --- | --- | --- |")
    totals: dict[str, list[Outcome]] = {}
    with tempfile.TemporaryDirectory() as home:
        update(Path(home), {"allowPrivateNetwork": True, "cache": False, "readChain": "local", "proxy": "off"})
        async with AsyncClient(home) as client:
            for name in names:
                manual = MANUALS[name]
                has_index = manual["generator"] in ("Sphinx", "MkDocs")
                for uses_index in (True, False) if has_index else (False,):
                    outcomes = await ask(client, manual, not uses_index, shows_misses)
                    how = "with an index" if uses_index else "by links"
                    print(row(f"{name} ({manual['generator']}), {how}", outcomes), flush=True)
                    totals.setdefault(f"{'Held out' if manual.get('held_out') else 'Tuned on'}, {how}", []).extend(
                        outcomes
                    )
    for name, outcomes in totals.items():
        print(row(f"**{name}**", outcomes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", nargs="*", metavar="MANUAL", help=f"any of: {', '.join(MANUALS)}")
    parser.add_argument("--misses", action="store_true", help="show each missed question, and what was read for it")
    arguments = parser.parse_args()
    if unknown := set(arguments.manuals) - MANUALS.keys():
        parser.error(f"there is no manual {', '.join(unknown)}")
    names = [name for name in arguments.manuals or MANUALS if (SHARE / MANUALS[name]["folder"]).is_dir()]
    asyncio.run(measure(names, arguments.misses))


if __name__ == "__main__":
    main()
