"""Tool calls to a running MCP server on stdio. Both sides search the same SearXNG stand-in."""

from bench.support import jobs, peers
from bench.support.compare import US, Side, print_comparison
from bench.support.doors import mcp, resident
from bench.support.programs import OURS
from bench.support.standin import stand_in


def rows(web):
    ours = Side(US, mcp([OURS / "python", "-m", "echolocate", "mcp"], jobs.our_tool), {"chain": "searxng"})
    fetch, searxng = peers.mcp_server_fetch(), peers.mcp_searxng(web)
    reads = (jobs.SMALL, jobs.ORDINARY, jobs.LARGE, jobs.MANY_READS, jobs.FOCUSED)
    return [
        (jobs.SEARCH, ours, searxng),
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
