"""What a bad first engine costs over real sockets, and what 64 searches in flight hold."""

import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor

from bench.library import awaited
from bench.support import jobs, peers
from bench.support.compare import US, Run, Side, measure
from bench.support.doors import resident
from bench.support.programs import KEY, OURS, PEERS, surroundings
from bench.support.standin import stand_in
from bench.support.tables import figure, print_head, print_row, ratio
from echolocate.routing.health import STRIKES

TIMEOUT = 15
SEQUENTIAL = f"""
from tavily import TavilyClient
from tavily.errors import TimeoutError
def search(query, first, second):
    try:
        return TavilyClient({KEY!r}, api_base_url=first).search(query, timeout={TIMEOUT})
    except TimeoutError:
        return TavilyClient({KEY!r}, api_base_url=second).search(query)
"""


def calls(side, web, count):
    """The run of `count` searches in turn, by a process that starts with an empty home."""
    rounds = jobs.rounds_of(jobs.SEARCH, web, count)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(side, rounds, surroundings(folder, web, side.settings))
        for one in rounds:
            run.play(one)
        run.door.close()
    return run


def bad_first_engine(web, first):
    # The peer's imports are over before its first call is timed. Ours load on first use, so a call comes first.
    setup = "import echolocate\necholocate.search_x('warm up')"
    door = resident(OURS / "python", setup, "echolocate.search(query)")
    ours = Side(US, door, {"chain": "tavily,searxng", "tavily.baseURL": first})
    theirs = Side("", resident(PEERS / "python", SEQUENTIAL, f"search(query, {first!r}, {web!r})"))
    run, peer = calls(ours, web, 100), calls(theirs, web, 1)
    if run.failure:
        raise SystemExit(f"echolocate gave no answer: {run.failure}")
    learning = ", ".join(figure(seconds * 1000) for seconds in run.times[:STRIKES])
    known = figure(statistics.median(run.times[STRIKES:]) * 1000)
    if peer.failure:
        return learning, known, peer.failure, ""
    return learning, known, figure(peer.milliseconds), ratio(run.times[0], peer.times[0])


def print_bad_engines(web):
    theirs = f"tavily-python with a {TIMEOUT} s timeout, then a second engine: ms"
    print_head("First engine", f"First {STRIKES} calls, ms", "Later calls, ms", theirs, "Ratio, first call")
    print_row("Healthy", *bad_first_engine(web, web))
    faults = {"Hangs": f"{web}/hang", "Drips": f"{web}/drip"}
    with ThreadPoolExecutor() as threads:  # they mostly wait
        rows = {label: threads.submit(bad_first_engine, web, first) for label, first in faults.items()}
    for label, row in rows.items():
        print_row(label, *row.result())
    print("\nTargets: under 3,500 ms the first time, and no more than a healthy engine once it is known.\n")


def print_crowd(web):
    """The engine is slow, so that all the calls are in flight together."""
    ours = awaited("search(query)")._replace(settings={"tavily.baseURL": f"{web}/slow"})
    theirs = peers.scripts(f"{web}/slow", resident)["tavily-python, async"]
    run, peer = measure(jobs.MANY_SEARCHES, [ours, theirs], web, most_rounds=3)
    sizes = run.peak.megabytes, peer.peak.megabytes
    print_head("Peak MB", "echolocate", theirs.name, "Ratio", "Target")
    print_row(f"{jobs.AT_ONCE} searches in flight", *map(figure, sizes), ratio(*sizes), 80)


def main():
    with stand_in() as web:
        print_bad_engines(web)
        print_crowd(web)


if __name__ == "__main__":
    main()
