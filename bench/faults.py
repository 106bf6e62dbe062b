"""What a bad first engine costs, over real sockets."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from bench.support import jobs
from bench.support.compare import US, Side, play_all
from bench.support.doors import resident
from bench.support.programs import KEY, OURS, PEERS
from bench.support.standin import stand_in
from bench.support.tables import figure, print_head, print_row
from echolocate.routing.health import STRIKES

FAULTS = {"hang": "Never answers", "drip": "Answers very slowly"}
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
    # Our modules load on first use and the peer's before it is timed, so a call to the second engine comes first.
    setup = "import echolocate\necholocate.search('lighthouse k999x99', engine='searxng')"
    door = resident(OURS / "python", setup, "echolocate.search(query)")
    return Side(US, door, {"chain": "tavily,searxng", "tavily.baseURL": first})


def bad_first_engine(web, first):
    theirs = Side("tavily-python", resident(PEERS / "python", SEQUENTIAL, f"search(query, {first!r}, {web!r})"))
    (ours,) = play_all(jobs.SEARCH, [ours_with(first)], web, 100)
    (peer,) = play_all(jobs.SEARCH, [theirs], web, 1)
    return (
        f"{figure(statistics.median(ours.times[:STRIKES]))} s",
        f"{figure(statistics.median(ours.times[STRIKES:]) * 1000)} ms",
        peer.failure or f"{figure(peer.times[0])} s",
    )


def main():
    print_head("The first engine", f"Our first {STRIKES} calls", "Our later calls", "tavily-python, every call")
    with stand_in() as web, ThreadPoolExecutor() as threads:  # they mostly wait
        rows = {label: threads.submit(bad_first_engine, web, f"{web}/{fault}") for fault, label in FAULTS.items()}
        for label, row in rows.items():
            print_row(label, *row.result())
    print(f"\ntavily-python asks a second engine after a timeout of {TIMEOUT} s.")


if __name__ == "__main__":
    main()
