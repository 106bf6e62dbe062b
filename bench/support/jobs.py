"""What each side is asked, and what a right answer holds."""

from typing import NamedTuple

from bench.support.inputs import FOLLOW_UP, MARK, QUESTION, QUOTE

RESULTS = 8
PAGES_READ = 3
AT_ONCE = 64
STACK_OVERFLOW = "stackoverflow.com"
_CAPTIONS = {"photo": "The image", "pdf": "Page 1 of"}


class Case(NamedTuple):
    label: str
    kind: str
    page: str = "ordinary"
    at_once: int = 1
    seconds_apart: float = 0
    """From the start of one round to the start of the next."""


SEARCH = Case("Search", "search")
MANY_SEARCHES = Case(f"{AT_ONCE} searches at once", "search", at_once=AT_ONCE)
SMALL = Case("Read 5 KB", "read", "small")
ORDINARY = Case("Read 100 KB", "read")
MANY_READS = Case(f"{AT_ONCE} reads at once", "read", at_once=AT_ONCE)
LARGE = Case("Read 5 MB", "read", "large")
PDF = Case("Read a 500-page PDF", "read", "pdf-500")
SEARCH_AND_READ = Case(f"Search and read {PAGES_READ}", "search and read")
TURN = Case(f"Search, read {PAGES_READ}, ask again", "turn", seconds_apart=10)


class Job(NamedTuple):
    kind: str
    site: str
    stem: str
    """Seven characters that no other job has, so that no cache can help."""
    page: str = "ordinary"
    rank: int = 0

    @property
    def query(self):
        return f"{QUESTION} {self.stem}"

    @property
    def mark(self):
        return f"{self.stem}{self.rank}"

    @property
    def url(self):
        return f"{self.site}/page/{self.page}/{self.mark}{'/' * (self.kind == 'site')}"

    @property
    def size(self):
        return int(self.page.partition("-")[2] or 0)

    def results(self, count=RESULTS):
        """The reading of each of this search's top results."""
        return [self._replace(kind="read", rank=rank) for rank in range(count)]

    def is_answered_by(self, reply):
        is_fixed = self.page.startswith(("word", "excel", "epub", "scan"))  # the stand-in cannot edit a zip or an image
        mark = MARK if is_fixed else self.mark
        facts = [f"permit {result.mark}" for result in self.results(PAGES_READ)]
        wanted = {
            "search": [result.url for result in self.results()],
            "vendor's sample": [": 1 result"],
            "site search": [f"{STACK_OVERFLOW}/questions/{self.size}/{mark}"],
            "picture": [_CAPTIONS.get(self.page.partition("-")[0], "Screenshot")],
            "read": [f"Bulletin {mark}"],
            "focus": [f"permit {mark}"],
            "quote": [f"permit {mark}"],
            "site": [f"permit {mark}"],
            "search and read": facts,
            "turn": [*facts, f"Bulletin {mark}"],
        }
        return all(words in reply for words in wanted[self.kind])


def rounds_of(case, site, count):
    """For each round, the jobs that are asked at once."""
    return [
        [Job(case.kind, site, f"k{turn:03}x{n:02}", case.page) for n in range(case.at_once)] for turn in range(count)
    ]


def our_tool(job):
    """The name and arguments of the tool call that does `job`, in MCP and in dsh."""
    return {
        "search": ("web_search", {"queries": [job.query]}),
        "vendor's sample": ("web_search", {"queries": [f"how bats echolocate {job.stem}"]}),
        "site search": ("web_search", {"queries": [job.query], "sites": [STACK_OVERFLOW], "max_results": job.size}),
        "picture": ("read_page", {"url": job.url, "picture": True}),
        "read": ("read_page", {"url": job.url}),
        "focus": ("read_page", {"url": job.url, "query": QUESTION}),
        "quote": ("read_page", {"url": job.url, "query": QUOTE}),
        "follow-up": ("read_page", {"url": job.url, "query": FOLLOW_UP}),
        "site": ("read_page", {"url": job.url, "query": QUESTION, "whole_site": True}),
        "search and read": ("web_search", {"queries": [job.query], "read": PAGES_READ}),
    }[job.kind]
