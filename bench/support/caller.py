"""Times a library inside its own process, as `timeit` does: caller.py SETUP EXPRESSION.

A line of input lists the `[query, url, size]` of calls to make at once; one of output has the seconds and replies.
An expression that starts with `await` runs on an event loop. Several calls of any other run in threads.
"""

import json
import sys
import time


def main(setup, expression):
    names = {}
    exec(setup, names)
    call = eval(f"lambda query, url, size: {expression.removeprefix('await ')}", names)
    run = _on_a_loop() if expression.startswith("await ") else _blocking
    for line in sys.stdin:
        jobs = json.loads(line)
        started = time.perf_counter()
        replies = run(call, jobs)
        print(json.dumps([time.perf_counter() - started, list(map(str, replies))]), flush=True)


def _on_a_loop():
    import asyncio

    async def gather(call, jobs):
        return await asyncio.gather(*(call(*job) for job in jobs))

    loop = asyncio.new_event_loop()
    return lambda call, jobs: loop.run_until_complete(gather(call, jobs))


def _blocking(call, jobs):
    if len(jobs) == 1:
        return [call(*jobs[0])]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as threads:
        return list(threads.map(call, *zip(*jobs, strict=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
