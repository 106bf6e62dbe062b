"""What a caller waits for when every server is 200 ms away and speaks TLS."""

from bench.command_line import OUR_COMMAND
from bench.mcp_stdio import OUR_SERVER
from bench.support import jobs, peers
from bench.support.compare import pair, play_all, print_failures
from bench.support.doors import one_shot, resident
from bench.support.relay import ROUND_TRIP, Relay
from bench.support.standin import stand_in
from bench.support.tables import print_head, print_row

ROUNDS = 4
NEW_CONNECTION = 3
"""The round trips of TCP, of TLS 1.3 and of one request."""
SITE_IDLE_SECONDS = 3
"""Less than the pause between two turns: each turn's results are on sites that no side is connected to."""


def rows(engine):
    """A label, the job, the fewest round trips that can do it, our side and the peers."""
    script, running = peers.scripts(engine, one_shot), peers.scripts(engine, resident)
    agents = (OUR_SERVER, peers.mcp_searxng(engine), running["tavily-python and trafilatura"])
    return [
        ("An agent's turn", jobs.TURN, 1 + NEW_CONNECTION, *agents),
        ("A search command", jobs.SEARCH, NEW_CONNECTION, OUR_COMMAND, script["tavily-python"]),
        ("A read command", jobs.ORDINARY, NEW_CONNECTION, OUR_COMMAND, script["trafilatura, fast"]),
    ]


def main():
    print_head("Job", "Beside", "Round trips, ours / theirs", "Ratio", "Floor", "Characters", "Ratio")
    failures = []
    with stand_in() as pages, Relay() as relay:
        site = relay.front_of(pages, SITE_IDLE_SECONDS)
        with stand_in(site) as web:
            engine = relay.front_of(web)
            for label, case, floor, *sides in rows(engine):
                sides = [side._replace(variables=relay.trust) for side in sides]
                ours, *others = play_all(case, sides, engine, ROUNDS, site, warm_up=1)
                for peer in others:
                    trips = pair(ours, peer, lambda run: run.milliseconds / 1000 / ROUND_TRIP)
                    sizes = pair(ours, peer, lambda run: run.characters)
                    print_row(label if peer is others[0] else "", peer.side.name, *trips, floor, *sizes)
                failures += [(label, peer) for peer in others if peer.failure]
    print_failures(failures)


if __name__ == "__main__":
    main()
