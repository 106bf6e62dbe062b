"""The Python API in a running program. Calls made one at a time use the blocking functions."""

from bench.support import jobs, peers
from bench.support.compare import US, Side, print_comparison
from bench.support.doors import resident
from bench.support.programs import OURS
from bench.support.standin import stand_in


def blocking(call):
    return Side(US, resident(OURS / "python", "import echolocate", f"echolocate.{call}"))


def awaited(call):
    setup = "import echolocate\nclient = echolocate.AsyncClient()"
    return Side(US, resident(OURS / "python", setup, f"await client.{call}"))


def rows(web):
    script = peers.scripts(web, resident)
    trafilatura = script["trafilatura, fast"]
    return [
        (jobs.SEARCH, blocking("search(query)"), script["tavily-python"]),
        (jobs.MANY_SEARCHES, awaited("search(query)"), script["tavily-python, async"]),
        (jobs.ORDINARY, blocking("read(url)"), trafilatura),
        (jobs.LARGE, blocking("read(url)"), trafilatura),
        (jobs.MANY_READS, awaited("read(url)"), trafilatura),
    ]


def main():
    with stand_in() as web:
        print_comparison(rows(web), web)


if __name__ == "__main__":
    main()
