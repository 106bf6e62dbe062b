"""The first part of each kind of input, or the answer to a question, at several sizes and through each front end."""

import tempfile
import urllib.request
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench import plugin
from bench.command_line import OUR_COMMAND
from bench.library import blocking
from bench.mcp_stdio import OUR_SERVER
from bench.support import jobs
from bench.support.compare import US, Side, chosen, play_rounds
from bench.support.inputs import QUESTION, QUOTE
from bench.support.standin import stand_in
from bench.support.tables import figure, print_head, print_row
from echolocate.logins.manage import import_cookies
from echolocate.settings.current import Loader

WECHAT = "https://mp.weixin.qq.com/s"
IN_PYTHON = {
    "read": "read(url)",
    "quote": f"read(url, {QUOTE!r})",
    "picture": "read(url, picture=True).pictures[0].caption",
    "site search": f"search(query, sites={jobs.STACK_OVERFLOW!r}, max_results=size)",
    "site": f"read(url, {QUESTION!r}, whole_site=True)",
}


class Input(NamedTuple):
    label: str
    name: str
    """The stand-in's."""
    sizes: tuple[int, ...]
    kind: str = "read"
    rounds: int = 3
    seconds_apart: float = 0
    """A crawl, or a read with a login, that follows another at once would wait for the site's turn."""


INPUTS = (
    Input("PDF, pages", "pdf", (5, 50, 500)),
    Input("Word file, pages", "word", (5, 50, 500)),
    Input("Excel file, rows", "excel", (200, 2_000, 20_000)),
    Input("EPUB, chapters", "epub", (1, 10, 100)),
    Input("Words in quotes, bytes", "article", (10_000, 100_000, 1_000_000), "quote"),
    Input("WeChat post, bytes", "wechat", (10_000, 100_000, 1_000_000)),
    Input("Page that needs the browser, bytes", "app", (10_000, 100_000, 1_000_000)),
    Input("Page with a login, bytes", "members", (10_000, 100_000, 1_000_000), seconds_apart=2.5),
    Input("Photograph as a picture, pixels a side", "photo", (500, 4_000), "picture"),
    Input("PDF as pictures, pages", "pdf", (1, 500), "picture"),
    Input("Screenshot, bytes", "article", (2_000, 100_000), "picture"),
    Input("Search of Stack Overflow, results", "questions", (3, 20), "site search"),
    Input("Whole site, pages", "manual", (20, 200, 2_000), "site", rounds=1, seconds_apart=2.5),
    Input("Scanned PDF (OCR), pages", "scan", (1, 10), rounds=1),
)


def sides_for(one, web, dsh):
    settings, variables = {}, {}
    if one.name == "wechat":  # if its reader failed, the proxy would keep the next one from the real site
        settings = {"wechat.baseURL": web, "proxy": web}
    if one.name == "scan":  # our side's environment has no extras, so it borrows this one's
        settings, variables = {"ocr": "on"}, {"PYTHONPATH": str(Path(find_spec("rapidocr").origin).parents[1])}
    if one.name == "questions":
        settings = {"chain": "stackexchange", "stackexchange.baseURL": web}
    doors = [OUR_COMMAND.door, blocking(IN_PYTHON[one.kind]).door, OUR_SERVER.door]
    doors.append(plugin.conversation(dsh, jobs.our_tool))
    return [Side(US, signed_in(door, web) if one.name == "members" else door, settings, variables) for door in doors]


def signed_in(door, web):
    def with_login(rounds, environ, peak):
        import_cookies(Loader().load(environ), web, "127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tb3nchs3ss10n0123456789")
        return door(rounds, environ, peak)

    return with_login


def medians(one, web, dsh):
    """For each front end, its milliseconds at each size. One more round at the smallest size warms it up."""
    pages = [f"{one.name}-{size}" for size in one.sizes]
    for page in pages:  # the stand-in makes a document when it is first asked for it
        url = jobs.Job(one.kind, web, "prepare", page).url
        urllib.request.urlopen(urllib.request.Request(url, headers={"Cookie": "sid=0"})).close()
    case = jobs.Case(one.label, one.kind, seconds_apart=one.seconds_apart)
    order = [pages[0], *(page for page in pages for _ in range(one.rounds))]
    site = WECHAT if one.name == "wechat" else web
    rounds = [[jobs.Job(one.kind, site, f"size{turn:03}", page)] for turn, page in enumerate(order)]
    return [
        [median(run.times[start : start + one.rounds]) * 1000 for start in range(1, len(order), one.rounds)]
        for run in play_rounds(case, sides_for(one, web, dsh), web, rounds)
    ]


def main():
    print_head("Input", "Size", "Command line, ms", "Python, ms", "MCP, ms", "dsh, ms")
    with stand_in() as web, tempfile.TemporaryDirectory() as folder:
        for one in INPUTS:
            if chosen(one.label) and (one.name != "scan" or find_spec("rapidocr")):
                columns = [
                    one.sizes,
                    *medians(one, web, plugin.host(Path(folder, one.name + one.kind), web, with_plugin=True)),
                ]
                print_row(one.label, *(" / ".join(map(figure, column)) for column in columns))


if __name__ == "__main__":
    main()
