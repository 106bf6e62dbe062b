"""`echolocate serve` on one core, under load from the others. The engine is an instant stand-in."""

import argparse
import asyncio
import contextlib
import itertools
import json
import multiprocessing
import os
import re
import statistics
import subprocess
import tempfile
import time

from bench.support import processes
from bench.support.doors import HELLO
from bench.support.jobs import AT_ONCE, Job, our_tool
from bench.support.programs import OURS, surroundings
from bench.support.standin import read_message, stand_in
from bench.support.tables import print_head, print_row

STEADY_RATE = 150
HANDSHAKE, MODERN = HELLO["protocolVersion"], "2026-07-28"
numbers = itertools.count()


def post(job, version):
    name, arguments = our_tool(job)
    params = {"name": name, "arguments": arguments}
    headers = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
    headers += f"MCP-Protocol-Version: {version}\r\n"
    if version == MODERN:
        headers += f"Mcp-Method: tools/call\r\nMcp-Name: {name}\r\n"
        envelope = {"protocolVersion": version, "clientCapabilities": {}}
        params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in envelope.items()}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    return f"POST /mcp HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()


async def load(web, port, version, seconds, rate=None):
    """The seconds of each right answer, the count of other replies, and the seconds in all.

    With a `rate`, a call's time counts from when it was due.
    """
    started, turns, times, errors = time.perf_counter(), itertools.count(), [], []

    async def caller():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (due := started + next(turns) / rate if rate else time.perf_counter()) < started + seconds:
            await asyncio.sleep(due - time.perf_counter())
            job = Job("search", web, f"{next(numbers):07}")
            writer.write(post(job, version))
            _, reply = await read_message(reader)
            (times if job.is_answered_by(reply.decode()) else errors).append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*(caller() for _ in range(AT_ONCE)))
    return times, len(errors), time.perf_counter() - started


@contextlib.contextmanager
def server(environ):
    """Its process id and port. It has the last core to itself, where there is more than one."""
    command = [OURS / "python", "-m", "echolocate", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environ, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r":(\d+)/mcp", process.stderr.readline())[1])
            *others, core = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(process.pid, {core})
            for pid in (0, *(child.pid for child in multiprocessing.active_children())):
                os.sched_setaffinity(pid, others or {core})
            yield process.pid, port
        finally:
            process.terminate()


def report(web, pid, port, seconds):
    print_head("Measure", "Result")
    asyncio.run(load(web, port, HANDSHAKE, 1))
    for version in (HANDSHAKE, MODERN):
        times, errors, elapsed = asyncio.run(load(web, port, version, seconds))
        print_row(f"At full load, protocol {version}", f"{len(times) / elapsed:.0f} searches a second, {errors} errors")
    times, errors, _ = asyncio.run(load(web, port, HANDSHAKE, seconds, STEADY_RATE))
    cuts = statistics.quantiles((took * 1000 for took in times), n=100)
    print_row(
        f"At {STEADY_RATE} searches a second", f"median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms, {errors} errors"
    )
    print_row("Peak memory", f"{processes.megabytes(pid):.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="the length of each load")
    parser.add_argument("--redis", metavar="URL", default="", help="a scratch server to use in place of SQLite")
    flags = parser.parse_args()
    with (
        stand_in() as web,
        tempfile.TemporaryDirectory() as folder,
        server(surroundings(folder, web, {"store": flags.redis})) as (pid, port),
    ):
        report(web, pid, port, flags.seconds)


if __name__ == "__main__":
    main()
