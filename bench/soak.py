"""What one client holds after 1,000 and after 10,000 calls, while requests fail and callers cancel at random."""

import asyncio
import collections
import os
import random
import sys
import tempfile

from bench.support import processes
from bench.support.jobs import Job
from bench.support.tables import figure, print_head, print_row, ratio
from echolocate import AsyncClient, CallFailed

STOPS = (1_000, 10_000)
CALLERS = 32
READS, CANCELS = 0.05, 0.1


async def one_call(client, web, number):
    chance = random.Random(number)
    reads = chance.random() < READS
    job = Job("read", f"{web}/faulty", f"{number:07}") if reads else Job("search", web, f"{number:07}")
    task = asyncio.create_task(client.read(job.url) if reads else client.search(job.query))
    if chance.random() < CANCELS:
        asyncio.get_running_loop().call_later(chance.expovariate(1 / 0.02), task.cancel)
    try:
        result = await task
        if reads and any(omission.kind == "cut" for omission in result.omitted):
            return "marked as partial"
        return "answered" if job.is_answered_by(str(result)) else "wrong"
    except CallFailed:
        return "failed"
    except asyncio.CancelledError:
        return "cancelled"


async def holdings():
    await asyncio.sleep(0.5)  # what ended last is still closing
    pid = os.getpid()
    files = processes.open_files(pid)
    sockets = sum(target.startswith("socket:") for target in files)
    return {
        "MB, with child processes": processes.megabytes(pid, peak=False),
        "MB, without": processes.own_megabytes(pid, peak=False),
        "Sockets": sockets,
        "Other open files": len(files) - sockets,
        "Processes": len(processes.tree(pid)),
        "Tasks": len(asyncio.all_tasks()),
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

    print_head("Held", *(f"After {stop:,} calls" for stop in STOPS), "Ratio", "Once closed")
    for name in stops[0]:
        early, late, closed = (stop[name] for stop in stops)
        print_row(name, figure(early), figure(late), ratio(late, early), figure(closed))
    tally = ", ".join(
        f"{outcomes[name]:,} {name}" for name in ("answered", "marked as partial", "cancelled", "failed", "wrong")
    )
    print(f"\n{CALLERS} callers; {READS:.0%} of calls read a page. A tenth of all requests hang, drip, break off,")
    print(f"or get an error or garbage. Calls: {tally}.")
    return int(outcomes["wrong"] > 0)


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
