"""What one client holds after 1,000 and after 10,000 calls, while requests fail and callers cancel at random."""

import asyncio
import collections
import os
import random
import sys
import tempfile

from bench.support import processes
from bench.support.inputs import QUESTION
from bench.support.jobs import Job
from bench.support.tables import figure, print_head, print_row
from echolocate import AsyncClient, CallFailed

STOPS = (1_000, 10_000)
CALLERS = 32
CANCELS = 0.1
MIX = (  # a job's kind, its page and its share of the calls
    ("search", "ordinary", 0.93),
    ("read", "ordinary", 0.04),
    ("read", "pdf-5", 0.01),
    ("read", "word-5", 0.005),
    ("read", "excel-100", 0.005),
    ("read", "app-5000", 0.005),
    ("site", "manual-10", 0.005),
)
OUTCOMES = ("answered", "marked as partial", "cancelled", "failed", "wrong")


def call_for(client, job):
    if job.kind == "search":
        return client.search(job.query)
    return client.read(job.url, QUESTION, whole_site=True) if job.kind == "site" else client.read(job.url)


async def one_call(client, web, number):
    """How the call ended."""
    chance = random.Random(number)
    [(kind, page, _)] = chance.choices(MIX, [share for *_, share in MIX])
    job = Job(kind, web if kind == "search" else f"{web}/faulty", f"{number:07}", page)
    task = asyncio.create_task(call_for(client, job))
    if chance.random() < CANCELS:
        usual_seconds = 1 if page.startswith(("app", "manual")) else 0.02
        asyncio.get_running_loop().call_later(chance.expovariate(1 / usual_seconds), task.cancel)
    try:
        result = await task
    except CallFailed:
        return "failed"
    except asyncio.CancelledError:
        return "cancelled"
    if kind != "search" and (result.omitted or (kind == "site" and result.warnings)):
        return "marked as partial"
    if job.is_answered_by(str(result)):
        return "answered"
    print(f"A wrong answer to {job}: {result}", file=sys.stderr)
    return "wrong"


async def holdings():
    await asyncio.sleep(0.5)  # what ended last is still closing
    pid = os.getpid()
    return {
        "MB, without child processes": processes.own_megabytes(pid, peak=False),
        "MB, with them": processes.megabytes(pid, peak=False),
        "Open files and sockets": len(processes.open_files(pid)),
        "Processes": len(processes.tree(pid)),
    }


async def soak(web):
    outcomes, stops = collections.Counter(), []

    async def caller(numbers):
        for number in numbers:
            outcome = await one_call(client, web, number)
            outcomes[outcome] += 1

    async with AsyncClient() as client:
        for stop in STOPS:
            numbers = iter(range(outcomes.total(), stop))
            await asyncio.gather(*(caller(numbers) for _ in range(CALLERS)))
            stops.append(await holdings())
    stops.append(await holdings())

    print_head("Held", *(f"After {stop:,} calls" for stop in STOPS), "Once closed")
    for name in stops[0]:
        print_row(name, *(figure(stop[name]) for stop in stops))
    print(f"\nCalls: {', '.join(f'{outcomes[name]:,} {name}' for name in OUTCOMES)}.")
    return int(outcomes["wrong"] > 0 or len(asyncio.all_tasks()) > 1)


def main():
    """The client runs in a process of its own, so that nothing of the harness is counted."""
    import subprocess

    from bench.support.programs import OURS, ROOT, surroundings
    from bench.support.standin import stand_in

    with stand_in() as web, tempfile.TemporaryDirectory() as folder:
        engines = {f"{name}.baseURL": f"{web}/faulty" for name in ("tavily", "searxng")}
        # Short limits bring the time-outs, and an engine's return from its rest, into a short run.
        settings = {"chain": "tavily,searxng", "attemptTimeoutMs": "1200", "cooldownSeconds": "1", **engines}
        command = [OURS / "python", "-m", "bench.soak", web]
        return subprocess.call(command, env=surroundings(folder, web, settings), cwd=ROOT)


if __name__ == "__main__":
    sys.exit(asyncio.run(soak(sys.argv[1])) if sys.argv[1:] else main())
