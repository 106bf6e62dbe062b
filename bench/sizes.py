"""The first part of each kind of input, or a site's answer, at three sizes and through each front end."""

from bench.command_line import OUR_COMMAND
from bench.library import blocking
from bench.mcp_stdio import OUR_SERVER
from bench.support.compare import chosen, play_all
from bench.support.inputs import QUESTION
from bench.support.jobs import Case
from bench.support.standin import stand_in
from bench.support.tables import figure, print_head, print_row

ROUNDS = 3
STEPS = (1, 10, 100)
INPUTS = (  # a label, the stand-in's name for it, and its smallest size
    ("PDF, pages", "pdf", 5),
    ("Word file, pages", "word", 5),
    ("Excel file, rows", "excel", 200),
    ("Page that needs the browser, bytes", "app", 10_000),
    ("Whole site, pages", "manual", 20),
)
SITE_PACE_SECONDS = 2.5
"""A crawl that follows another at once would wait for the site's rate limit."""


def medians(label, name, size, web):
    """Milliseconds by the command line, Python and MCP."""
    if name == "manual":
        case = Case(label, "site", f"{name}-{size}", seconds_apart=SITE_PACE_SECONDS)
        library = blocking(f"read(url, {QUESTION!r}, whole_site=True)")
    else:
        case, library = Case(label, "read", f"{name}-{size}"), blocking("read(url)")
    runs = play_all(case, [OUR_COMMAND, library, OUR_SERVER], web, ROUNDS, warm_up=1)
    return [run.milliseconds for run in runs]


def main():
    print_head("Input", "Size", "Command line, ms", "Python, ms", "MCP, ms")
    with stand_in() as web:
        for label, name, smallest in INPUTS:
            if chosen(label):
                sizes = [smallest * step for step in STEPS]
                columns = [sizes, *zip(*(medians(label, name, size, web) for size in sizes), strict=True)]
                print_row(label, *(" / ".join(map(figure, column)) for column in columns))


if __name__ == "__main__":
    main()
