"""Tool calls to a running MCP server on stdio. Both sides search the same SearXNG stand-in."""

from bench.support import jobs, peers
from bench.support.compare import US, Side, print_comparison
from bench.support.doors import mcp
from bench.support.programs import OURS
from bench.support.standin import stand_in

OUR_SERVER = Side(US, mcp([OURS / "python", "-m", "echolocate", "mcp"], jobs.our_tool), {"chain": "searxng"})


def rows(web):
    ours, searxng, floor = OUR_SERVER, peers.mcp_searxng(web), peers.bare_server(web)
    return [
        *((case, ours, searxng, floor) for case in (jobs.SEARCH, jobs.MANY_SEARCHES, jobs.SMALL)),
        *((case, ours, searxng) for case in (jobs.ORDINARY, jobs.MANY_READS, jobs.PDF)),
    ]


def main():
    with stand_in() as web:
        print_comparison(rows(web), web)


if __name__ == "__main__":
    main()
