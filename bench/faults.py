"""What a bad first engine costs over real sockets, and what 64 searches in flight hold."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from bench.library import awaited
from bench.mcp_stdio import OUR_SERVER
from bench.support import jobs, peers
from bench.support.compare import US, Side, measure, pair, play_all
from bench.support.doors import resident
from bench.support.programs import KEY, OURS, PEERS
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


def ours_with(first):
    # Our modules load on first use and the peer's before it is timed, so another kind of call comes first.
    door = resident(OURS / "python", "import echolocate\necholocate.search_x('warm')", "echolocate.search(query)")
    return Side(US, door, {"chain": "tavily,searxng", "tavily.baseURL": first})


def bad_first_engine(web, first):
    theirs = Side("tavily-python", resident(PEERS / "python", SEQUENTIAL, f"search(query, {first!r}, {web!r})"))
    (peer,) = play_all(jobs.SEARCH, [theirs], web, 1)
    run, healthy = play_all(jobs.SEARCH, [ours_with(first), ours_with(web)], web, 300)
    known = [statistics.median(one.times[STRIKES:]) * 1000 for one in (run, healthy)]
    return (
        ", ".join(figure(seconds) for seconds in run.times[:STRIKES]),
        peer.failure or figure(peer.times[0]),
        "" if peer.failure else ratio(run.times[0], peer.times[0]),
        " / ".join(map(figure, known)),
        ratio(*known),
    )


def print_bad_engines(web):
    later = "Later calls / a healthy engine, ms"
    print_head("First engine", f"Our first {STRIKES} calls, s", "tavily-python, every call, s", "Ratio", later, "Ratio")
    with ThreadPoolExecutor() as threads:  # they mostly wait
        rows = {fault: threads.submit(bad_first_engine, web, f"{web}/{fault}") for fault in ("hang", "drip")}
    for fault, row in rows.items():
        print_row(f"{fault.capitalize()}s", *row.result())
    print(f"\nThe peer turns to a second engine after a timeout of {TIMEOUT} s.", end=" ")
    print("The targets are 3.5 s the first time, and no cost once the fault is known.\n")


def print_crowds(web):
    """The engine is slow, so that all the calls are in flight together."""
    slow = f"{web}/slow"
    doors = (
        ("Python", awaited("search(query)"), peers.scripts(slow, resident)["tavily-python, async"], 80),
        ("MCP on stdio", OUR_SERVER, peers.mcp_searxng(slow), 120),
    )
    print_head(f"{jobs.AT_ONCE} searches in flight", "Beside", "Peak MB, ours / theirs", "Ratio", "Target")
    for label, ours, theirs, target in doors:
        settings = {"chain": "searxng", "searxng.baseURL": slow}
        runs = measure(jobs.MANY_SEARCHES, [ours._replace(settings=settings), theirs], web, most_rounds=2)
        print_row(label, theirs.name, *pair(*runs, lambda run: run.peak.megabytes), target)


def main():
    with stand_in() as web:
        print_bad_engines(web)
        print_crowds(web)


if __name__ == "__main__":
    main()
