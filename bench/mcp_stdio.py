"""Tool calls to a running MCP server on stdio. Both sides search the same SearXNG stand-in."""

from bench.library import blocking
from bench.support import jobs, peers
from bench.support.compare import US, Side, print_comparison
from bench.support.doors import mcp, resident
from bench.support.programs import OURS
from bench.support.standin import stand_in

OUR_SERVER = Side(US, mcp([OURS / "python", "-m", "echolocate", "mcp"], jobs.our_tool), {"chain": "searxng"})


def rows(web):
    ours = OUR_SERVER
    as_library = blocking("search(query)")._replace(name="ours, in Python", settings=ours.settings)
    fetch, searxng = peers.mcp_server_fetch(), peers.mcp_searxng(web)
    reads = (jobs.SMALL, jobs.ORDINARY, jobs.LARGE, jobs.MANY_READS, jobs.FOCUSED)
    return [
        (jobs.SEARCH, ours, searxng, as_library),
        (jobs.MANY_SEARCHES, ours, searxng),
        (jobs.X_SEARCH, ours, peers.scripts(web, resident)["floor: bare httpx2 request"]),
        *((case, ours, fetch, searxng) for case in reads),
        *((case, ours, searxng) for case in (jobs.CACHED, jobs.PDF, jobs.SEARCH_AND_READ)),
    ]


def main():
    with stand_in() as web:
        print_comparison(rows(web), web)


if __name__ == "__main__":
    main()
