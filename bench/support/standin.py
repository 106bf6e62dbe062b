"""The web on loopback, in a process of its own: search engines, a site, and a proxy that leads only here.

A path may start with a fault, as in /hang/search. /faulty/ picks one at random for a tenth of its requests.
"""

import asyncio
import contextlib
import functools
import json
import multiprocessing
import random
import re
import socket
from urllib.parse import parse_qsl, urlsplit

from bench.support import inputs
from bench.support.jobs import RESULTS, Job

SLOW_SECONDS = 0.5
_HTML, _JSON, _BYTES = "text/html; charset=utf-8", "application/json", "application/octet-stream"
_DOCUMENTS = {
    "small": lambda: (_HTML, inputs.page(3_000, share=0.5)),
    "ordinary": lambda: (_HTML, inputs.page(97_000, share=0.2)),
    "large": lambda: (_HTML, inputs.page(4_990_000, share=0.98)),  # dsh refuses more than 5,000,000
    # These take a size, as in pdf-500.
    "pdf": lambda pages: ("application/pdf", inputs.pdf(pages)),
    "word": lambda pages: (_BYTES, inputs.word_file(pages)),
    "excel": lambda rows: (_BYTES, inputs.excel_file(rows)),
    "epub": lambda chapters: (_BYTES, inputs.epub(chapters)),
    "scan": lambda pages: ("application/pdf", inputs.scan(pages)),
    "wechat": lambda size: (_HTML, inputs.wechat_post(size)),
    "app": lambda size: (_HTML, inputs.app(size)),
    "article": lambda size: (_HTML, inputs.article(size)),
    "members": lambda size: (_HTML, inputs.article(size)),  # only with a cookie
    "photo": lambda side: ("image/jpeg", inputs.photo(side)),
    "questions": lambda count: (_JSON, inputs.questions(count)),
    "manual": lambda pages, name="": (_HTML, inputs.manual(pages, name)),
}
_FAULTS = ("hang", "drip", "reset", "cut", "error")
_prose = inputs.Prose(0)
_RESULTS = [(f"Halvorsen lighthouse: {_prose.title()}", _prose.paragraph(5)) for _ in range(RESULTS)]


@contextlib.contextmanager
def stand_in(site=""):
    """Yields its URL. Search results lead to `site`, or to that URL."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = multiprocessing.Process(target=_main, args=(listener, site or url), daemon=True)
        process.start()
        try:
            yield url
        finally:
            process.kill()
            process.join()


async def read_message(reader):
    """The head and body of one HTTP message that is not chunked."""
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"(?i)content-length: *(\d+)", head)
    return head, await reader.readexactly(int(length[1]) if length else 0)


def _main(listener, site):
    chance = random.Random(0)

    async def converse(reader, writer):
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError), contextlib.closing(writer):
            while await _answer(reader, writer, site, chance):
                await writer.drain()

    async def serve():
        await (await asyncio.start_server(converse, sock=listener, backlog=1024)).serve_forever()

    asyncio.run(serve())


async def _answer(reader, writer, site, chance):
    """Answer one request, and say whether the connection goes on."""
    head, body = await read_message(reader)
    method, target, _ = head.decode().split(" ", 2)
    if method == "CONNECT":
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return True
    url = urlsplit(target)
    fault, path = re.fullmatch(r"(?:/(hang|drip|slow|faulty))?(.*)", url.path).groups()
    if fault == "faulty":
        faults = _FAULTS if path.startswith("/page/") else (*_FAULTS, "garbage")  # a site may serve any bytes
        fault = chance.choice(faults) if chance.random() < 0.1 else None
    if fault == "hang":
        await reader.read()
    if fault == "drip":
        writer.write(_head(200, _JSON, 10**6))
        while not reader.at_eof():
            writer.write(b" ")
            await writer.drain()
            await asyncio.sleep(0.1)
    if fault in ("hang", "drip", "reset"):
        return False
    if fault == "slow":
        await asyncio.sleep(SLOW_SECONDS)
    if fault in ("error", "garbage"):
        status, kind, reply = 500 if fault == "error" else 200, _BYTES, chance.randbytes(300)
    elif path.startswith("/page/members") and b"cookie: sid=" not in head.lower():
        status, kind, reply = 401, _HTML, b"Sign in"
    else:
        status, kind, reply = _route(path, json.loads(body) if body else dict(parse_qsl(url.query)), site)
    sent = b"" if method == "HEAD" else reply[: len(reply) // 4] if fault == "cut" else reply
    writer.write(_head(status, kind, len(reply)) + sent)
    return fault != "cut"


def _route(path, fields, site):
    query = fields.get("query") or fields.get("q")
    if path == "/2.3/search/advanced":
        path = f"/page/questions-{fields['pagesize']}/{query.split()[-1]}0"
    if found := re.fullmatch(r"(?:/s)?/page/([a-z]+)(?:-(\d+))?/(\w{8})/?(\d+)?", path):  # /s is WeChat's
        name, size, mark, chapter = found.groups()
        kind, document = _document(name, *filter(None, (size and int(size), chapter)))
        return 200, kind, document.replace(inputs.MARK.encode(), mark.encode())
    if path != "/search":
        return 404, "text/plain", b"Not found"
    pages = Job("search", site, query.split()[-1]).results()
    results = [_result(page, *words) for page, words in zip(pages, _RESULTS, strict=True)]
    return 200, _JSON, json.dumps({"query": query, "results": results}).encode()


def _result(page, title, snippet):
    """Tavily and SearXNG agree on these fields."""
    return {"url": page.url, "title": title, "content": snippet, "score": 1 - page.rank / 10}


@functools.cache
def _document(name, *arguments):
    return _DOCUMENTS[name](*arguments)


def _head(status, kind, length):
    return f"HTTP/1.1 {status} Status\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n\r\n".encode()
