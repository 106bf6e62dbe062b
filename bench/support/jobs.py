"""What each side is asked, and what a right answer holds."""

from typing import NamedTuple

from bench.support.inputs import QUESTION

RESULTS = 8
PAGES_READ = 3
AT_ONCE = 64


class Case(NamedTuple):
    label: str
    kind: str
    page: str = "ordinary"
    at_once: int = 1
    repeated: bool = False
    """Otherwise no query or URL comes twice, and no cache can help."""


SEARCH = Case("Search", "search")
MANY_SEARCHES = Case(f"{AT_ONCE} searches at once", "search", at_once=AT_ONCE)
FULL_STORE = Case("Search, full store", "search")
X_SEARCH = Case("X search", "x")
SMALL = Case("Read 5 KB", "read", "small")
ORDINARY = Case("Read 100 KB", "read")
CACHED = Case("Read 100 KB again", "read", repeated=True)
MANY_READS = Case(f"{AT_ONCE} reads at once", "read", at_once=AT_ONCE)
LARGE = Case("Read 5 MB", "read", "large")
PDF = Case("Read a 500-page PDF", "read", "pdf")
FOCUSED = Case("Focused read, 100 KB", "focus")
FOCUSED_LARGE = Case("Focused read, 5 MB", "focus", "large")
FOCUSED_PDF = Case("Focused read, PDF", "focus", "pdf")
SEARCH_AND_READ = Case(f"Search and read {PAGES_READ}", "search and read")


class Job(NamedTuple):
    kind: str
    site: str
    stem: str
    """Seven characters that no other job has."""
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
        return f"{self.site}/page/{self.page}/{self.mark}"

    def results(self, count=RESULTS):
        """The reading of each of this search's top results."""
        return [self._replace(kind="read", rank=rank) for rank in range(count)]

    def is_answered_by(self, reply):
        if self.kind == "search":
            wanted = [result.url for result in self.results()]
        elif self.kind == "x":
            wanted = [f"Post {result.mark}" for result in self.results()]
        elif self.kind == "search and read":
            wanted = [f"permit {result.mark}" for result in self.results(PAGES_READ)]
        else:
            wanted = [f"{'permit' if self.kind == 'focus' else 'Bulletin'} {self.mark}"]
        return all(words in reply for words in wanted)


def rounds_of(case, site, count):
    """For each round, the jobs that are asked at once."""
    return [
        [Job(case.kind, site, f"k{turn * (not case.repeated):03}x{n:02}", case.page) for n in range(case.at_once)]
        for turn in range(count)
    ]


def our_tool(job):
    """The name and arguments of the tool call that does `job`, in MCP and in dsh."""
    return {
        "search": ("web_search", {"queries": [job.query]}),
        "x": ("x_search", {"query": job.query}),
        "read": ("read_page", {"url": job.url}),
        "focus": ("read_page", {"url": job.url, "query": QUESTION}),
        "search and read": ("web_search", {"queries": [job.query], "read": PAGES_READ}),
    }[job.kind]
