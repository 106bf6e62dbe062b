"""Round trips a search, when a running MCP server searches the free engines every ten seconds from far away."""

import contextlib
import statistics

from bench.mcp_stdio import OUR_SERVER
from bench.support.compare import play_all
from bench.support.jobs import Case
from bench.support.relay import ROUND_TRIP, Relay
from bench.support.tables import print_head, print_row
from echolocate.engines import discover
from echolocate.engines.kit import Group
from echolocate.routing.warm import TURN_CALLS
from tests.engines.contract import case_of
from tests.support.server import Server

CASE = Case("Search", "vendor's sample", seconds_apart=10)


def main():
    pool = [engine for engine in discover().values() if engine.group is Group.FREE]
    searches = len(pool) * TURN_CALLS
    with Relay() as relay, contextlib.ExitStack() as stack:
        servers, settings = [], {"chain": "free"}
        for engine in pool:
            servers.append(server := stack.enter_context(Server()))
            server.on("/", case_of(engine).results)
            settings[f"{engine.id}.baseURL"] = relay.front_of(server.url)
        side = OUR_SERVER._replace(settings=settings, variables=relay.trust)
        (run,) = play_all(CASE, [side], servers[0].url, searches)
    trips, uses = [seconds / ROUND_TRIP for seconds in run.times], [len(server.requests) for server in servers]
    print_head("Searches", "Round trips, median", "Mean", "New connections", "Requests", "Fewest and most to an engine")
    averages = (f"{average(trips):.2f}" for average in (statistics.median, statistics.mean))
    print_row(searches, *averages, relay.connections, sum(uses), f"{min(uses)} and {max(uses)}")


if __name__ == "__main__":
    main()
