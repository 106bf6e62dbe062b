"""The Python API in a running program. Calls made one at a time use the blocking functions."""

from bench.support import jobs, peers
from bench.support.compare import US, Side, print_comparison
from bench.support.doors import resident
from bench.support.inputs import QUESTION
from bench.support.programs import OURS
from bench.support.standin import stand_in


def blocking(call):
    return Side(US, resident(OURS / "python", "import echolocate", f"echolocate.{call}"))


def awaited(call):
    setup = "import echolocate\nclient = echolocate.AsyncClient()"
    return Side(US, resident(OURS / "python", setup, f"await client.{call}"))


def rows(web):
    script = peers.scripts(web, resident)
    fast = script["trafilatura, fast"]
    search, read, focus = map(blocking, ("search(query)", "read(url)", f"read(url, {QUESTION!r})"))
    search_and_read = blocking(f"search(query, read={jobs.PAGES_READ})")
    return [
        (jobs.SEARCH, search, script["tavily-python"]),
        (jobs.FULL_STORE, search._replace(full_store=True), search._replace(name="ours, empty store")),
        (jobs.MANY_SEARCHES, awaited("search(query)"), script["tavily-python, async"]),
        (jobs.X_SEARCH, blocking("search_x(query)"), script["floor: bare httpx2 request"]),
        (jobs.SMALL, read, fast),
        (jobs.ORDINARY, read, fast, script["trafilatura"]),
        *((case, read, fast) for case in (jobs.CACHED, jobs.LARGE)),
        (jobs.MANY_READS, awaited("read(url)"), fast),
        (jobs.FOCUSED, focus, fast),
        (jobs.PDF, read, script["floor: httpx2 and pypdfium2"]),
        (jobs.FOCUSED_PDF, focus, script["floor: httpx2 and pypdfium2"]),
        (jobs.SEARCH_AND_READ, search_and_read, script["tavily-python and trafilatura"]),
    ]


def main():
    with stand_in() as web:
        print_comparison(rows(web), web, characters=False)


if __name__ == "__main__":
    main()
