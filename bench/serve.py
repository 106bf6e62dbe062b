"""Measures the MCP doors against a loopback engine, and prints a Markdown table. Linux only: it reads /proc.

python bench/serve.py [--seconds N] [--redis URL]
"""

import argparse
import asyncio
import itertools
import json
import multiprocessing
import os
import re
import socket
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from echolocate.client import AsyncClient
from echolocate.settings.edit import update
from echolocate.tools.run import run_tool

AT_ONCE = 64
TARGET_RATE = 300
HANDSHAKE, MODERN = "2025-11-25", "2026-07-28"
SNIPPET = "Bats call at up to 200 kHz and time the echoes to place insects in the dark. " * 4
PAGE = ("<title>Bats</title>" + "".join(f"<h2>Part {n}</h2><p>{n} {SNIPPET}</p>" for n in range(150))).encode()
numbers = itertools.count()


async def read_message(reader):
    """The head and body of one HTTP message that is not chunked."""
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"(?i)content-length: *(\d+)", head)
    return head, await reader.readexactly(int(length[1]) if length else 0)


def results_for(query):
    """Tavily's reply, with eight results that differ for each query."""
    page = f"https://example.com/{query.split()[-1]}"
    results = [{"url": f"{page}/{n}", "title": f"Bats {n}", "content": f"{n} {SNIPPET}"} for n in range(8)]
    return json.dumps({"results": results}).encode()


def engine(listener):
    """Answers a POST as a search and a GET with a page. A request that says "slow" waits."""

    async def answer(reader, writer):
        try:
            while True:
                head, asked = await read_message(reader)
                if b"slow" in head + asked:
                    await asyncio.sleep(0.5)
                kind, body = (
                    (b"application/json", results_for(json.loads(asked)["query"])) if asked else (b"text/html", PAGE)
                )
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s" % (kind, len(body), body)
                )
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def main():
        await (await asyncio.start_server(answer, sock=listener, backlog=1024)).serve_forever()

    asyncio.run(main())


def call(name, **arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": next(numbers), "method": "tools/call", "params": params}


def search(words="bats"):
    return call("web_search", queries=[f"{words} {os.getpid()}-{next(numbers)}"])


def succeeded(reply):
    return "result" in reply and "8 results · via tavily\n<web>" in reply["result"]["content"][0]["text"]


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def children_of(pid):
    return [child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()]


@asynccontextmanager
async def command(*words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(sys.executable, "-m", "echolocate", *words, **pipes)
    try:
        yield process
    finally:
        process.terminate()
        await process.wait()


async def stdio(site):
    async with command("mcp") as process, AsyncClient(environ=dict(os.environ)) as client:

        async def ask(*requests):
            process.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
            return [json.loads(await process.stdout.readline()) for _ in requests]

        hello = {"protocolVersion": HANDSHAKE, "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        await ask({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": hello})
        process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        assert succeeded(*await ask(search()))
        direct, piped, before = [], [], cpu_seconds(process.pid)
        for _ in range(500):  # in turns, so that both meet the same noise
            started = time.perf_counter()
            await run_tool(client, "web_search", search()["params"]["arguments"])
            between = time.perf_counter()
            assert succeeded(*await ask(search()))
            direct.append(between - started)
            piped.append(time.perf_counter() - between)
        base, whole = statistics.median(direct) * 1000, statistics.median(piped) * 1000
        yield "stdio: added to a search, median", f"{whole - base:.1f} ms ({whole:.1f} against {base:.1f})", "5 ms"
        yield "stdio: CPU for a whole search", f"{(cpu_seconds(process.pid) - before) / len(piped) * 1000:.1f} ms", ""
        assert all(map(succeeded, await ask(*(search("slow bats") for _ in range(AT_ONCE)))))
        yield f"stdio: peak memory, {AT_ONCE} searches at once", f"{peak_megabytes(process.pid):.0f} MB", "120 MB"
        pages = await ask(*(call("read_page", url=f"{site}/slow/{n}") for n in range(AT_ONCE)))
        assert not any(page["result"]["isError"] for page in pages)
        workers = [peak_megabytes(child) for child in children_of(process.pid)]
        figure = f"{peak_megabytes(process.pid):.0f} MB, and {sum(workers):.0f} MB in {len(workers)} workers"
        yield f"stdio: peak memory, {AT_ONCE} pages of {len(PAGE) // 1000} KB at once", figure, ""


def post(version):
    message = search()
    headers = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
    headers += f"MCP-Protocol-Version: {version}\r\n"
    if version == MODERN:
        headers += "Mcp-Method: tools/call\r\nMcp-Name: web_search\r\n"
        envelope = {"protocolVersion": version, "clientCapabilities": {}}
        message["params"]["_meta"] = {f"io.modelcontextprotocol/{name}": value for name, value in envelope.items()}
    body = json.dumps(message)
    return f"POST /mcp HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()


async def load(port, version, seconds, rate=None):
    """Each call's seconds and success. With a `rate`, a call's time counts from when it was due."""
    started, turns, calls = time.perf_counter(), itertools.count(), []

    async def caller():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (due := started + next(turns) / rate if rate else time.perf_counter()) < started + seconds:
            await asyncio.sleep(due - time.perf_counter())
            writer.write(post(version))
            reply = json.loads((await read_message(reader))[1])
            calls.append((time.perf_counter() - due, succeeded(reply)))
        writer.close()

    await asyncio.gather(*(caller() for _ in range(AT_ONCE)))
    return calls, time.perf_counter() - started


async def http(seconds):
    async with command("serve", "--port", "0") as process:
        port = int(re.search(rb":(\d+)/mcp", await process.stderr.readline())[1])
        *others, core = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(process.pid, {core})
        for pid in (0, *(child.pid for child in multiprocessing.active_children())):
            os.sched_setaffinity(pid, others or {core})
        await load(port, HANDSHAKE, 1)
        for version in (HANDSHAKE, MODERN):
            before = cpu_seconds(process.pid)
            calls, elapsed = await load(port, version, seconds)
            cost = (cpu_seconds(process.pid) - before) / len(calls) * 1000
            errors = sum(not ok for _, ok in calls)
            figure = f"{len(calls) / elapsed:.0f} searches a second, {cost:.2f} ms of CPU each, {errors} errors"
            yield f"serve, one core, protocol {version}", figure, f"{TARGET_RATE} a second"
        calls, _ = await load(port, HANDSHAKE, seconds, TARGET_RATE)
        cuts = statistics.quantiles((took * 1000 for took, _ in calls), n=100)
        figure = f"median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms, {sum(not ok for _, ok in calls)} errors"
        yield f"serve, held at {TARGET_RATE} a second", figure, "no errors"
        yield "serve: peak memory", f"{peak_megabytes(process.pid):.0f} MB", ""


async def report(site, seconds):
    print("| Measure | Result | Target |\n|---|---|---|")
    for rows in (stdio(site), http(seconds)):
        async for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="the length of each load")
    parser.add_argument("--redis", metavar="URL", default="", help="a scratch server to use in place of SQLite")
    flags = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as home:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        multiprocessing.Process(target=engine, args=(listener,), daemon=True).start()
        for name in [name for name in os.environ if name.startswith(("ECHOLOCATE_", "TAVILY_"))]:
            del os.environ[name]
        os.environ["ECHOLOCATE_HOME"] = home
        site = f"http://127.0.0.1:{listener.getsockname()[1]}"
        routes = {"chain": "tavily", "readChain": "local", "allowPrivateNetwork": "on", "proxy": "off"}
        update(Path(home), {**routes, "store": flags.redis, "tavily.apiKey": "tvly-bench-key", "tavily.baseURL": site})
        asyncio.run(report(site, flags.seconds))


if __name__ == "__main__":
    main()
