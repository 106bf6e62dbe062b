"""What a page or an index says about where a question's answer is. These functions run in a worker."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from urllib.parse import unquote

from echolocate.calls.site.scope import CrawlScope, page_key
from echolocate.core.document import Document, Index, Reference
from echolocate.excerpt.question.chunks import Chunks
from echolocate.excerpt.question.matching import Matcher, Term
from echolocate.excerpt.question.ranking import Ranker
from echolocate.excerpt.question.site import without_signposts
from echolocate.excerpt.segments import Segments, Source
from echolocate.extraction.indexes import Catalogue, docsify_links, read_index

_IN_CONTEXT = 0.65  # what a term counts for around a link, beside 1 in the link's own words
_NAME_CHARS = 50  # a longer name or context holds a term more by chance
_CONTEXT_CHARS = 300
_PASSAGE_CHARS = 300
_BEST_PASSAGES = 10
_LISTS_EVERYTHING = re.compile(
    r"""\W*(?:
        (?:(?:complete|full|general|global|main|alphabetical|permuted|(?:web)?site|title|keyword|subject|topic|concept
             |module|class|function|command|option|api)\ )*
        (?:index|(?:table\ of\ )?contents|toc|site\ ?map)(?:\ on\ one\ page)?
      | (?:all|(?:alphabetical\ )?list(?:ing)?\ of(?:\ all)?)\ (?:doc\w*|pages|topics|articles|commands|modules)
      | 总?目录|索引|网站地图|站点地图
    )\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_LISTS_MUCH = re.compile(
    r"(?i)\b(?:doc(?:s|umentation|uments)|reference|manual|guides?|api|index|topics|how-?tos?|faqs?|commands)\b"
    r"|文档|手册|指南|参考|教程"
)

Held = dict[str, float]
"""The terms of the question that a text has, by name, each with its quality. They are weighed when more is known."""


@dataclass
class Lead:
    """What is known of a page that has not been read."""

    url: str
    title: Held = field(default_factory=dict)
    """The question's terms in its address, and in the names that it is given as a whole."""
    mentions: list[Held] = field(default_factory=list)
    """The terms of each link to it or to one of its sections."""
    body: Held = field(default_factory=dict)
    """The terms of its text, where a search index tells."""
    breadth: float = 0.0
    """From 0 to 1: how likely it is to list many other pages."""
    section_links: int = 0
    """How many links lead to its sections. A reference page with many entries has the most."""
    name: str = ""
    """What the first link to it says."""

    @property
    def is_listing(self) -> bool:
        """It is called an index or a table of contents."""
        return self.breadth == 1

    def add(self, other: Lead) -> None:
        self.name = self.name or other.name
        self.title = merged(self.title, other.title)
        self.mentions += other.mentions
        self.body = merged(self.body, other.body)
        self.breadth = max(self.breadth, other.breadth)
        self.section_links += other.section_links


@dataclass
class Evidence:
    leads: dict[str, Lead]
    """By `page_key`."""
    best: list[Held] = field(default_factory=list)
    """The terms in each of a page's best passages."""
    sitemaps: Sequence[str] = ()
    parts: Sequence[str] = ()
    is_cut: bool = False


def study_page(document: Document, scope: CrawlScope, wordings: Sequence[str]) -> Evidence:
    return Evidence(_leads(references_of(document, scope), scope, wordings), _best_passages(document, wordings))


def _best_passages(page: Document, wordings: Sequence[str]) -> list[Held]:
    ranker = Ranker(Chunks(Segments([Source(without_signposts(page))], in_sentences=False), _PASSAGE_CHARS))
    return [
        {term: 1.0 for term, chunks in ranking.holders.items() if chunk in chunks}
        for ranking in map(ranker.rank, wordings)
        for chunk in ranking.order[:_BEST_PASSAGES]
    ]


def references_of(document: Document, scope: CrawlScope) -> Sequence[Reference]:
    if scope.is_docsify:
        return docsify_links(document.content, scope.url)
    if document.navigation and document.navigation.references:
        return document.navigation.references
    return [Reference(link.url, link.text) for link in document.links]


def study_index(index: Index, text: str, scope: CrawlScope, wordings: Sequence[str]) -> Evidence | None:
    """None for a file that is no such index."""
    catalogue = Catalogue(docsify_links(text, scope.url)) if index.kind == "docsify" else read_index(index, text)
    if catalogue is None:
        return None
    leads = _leads(catalogue.references, scope, wordings)
    sizes = Counter(url for urls in catalogue.postings.values() for url in urls)
    usual_size = sizes.total() / max(1, len(sizes))
    lead_at = {url: leads.get(page_key(scope.page_at(url))) for url in sizes}
    words = list(catalogue.postings)
    for word, held in zip(words, _held_by(words, wordings), strict=True):
        for url in catalogue.postings[word] if held else ():
            if lead := lead_at[url]:
                lead.body = merged(lead.body, held, _by_chance(sizes[url], 2 * usual_size))
    return Evidence(leads, sitemaps=catalogue.sitemaps, parts=catalogue.parts, is_cut=catalogue.is_cut)


def _leads(references: Iterable[Reference], scope: CrawlScope, wordings: Sequence[str]) -> dict[str, Lead]:
    page_at = cache(scope.page_at)
    places = ((page_at(re.sub("#(?![/!]).*", "", one.url)), one) for one in references)
    kept = [(url, reference) for url, reference in places if url]
    urls = list(dict.fromkeys(url for url, _ in kept))
    paths = [unquote(url.removeprefix(scope.url)).removesuffix(".html") for url in urls]
    texts = [*paths, *(text for _, reference in kept for text in (reference.name, reference.context))]
    held = iter(_held_by(texts, wordings))

    leads: dict[str, Lead] = {}
    keys = {url: page_key(url) for url in urls}
    for url in urls:
        leads.setdefault(keys[url], Lead(url, next(held)))
    for url, reference in kept:
        lead = leads[keys[url]]
        name = merged({}, next(held), _by_chance(len(reference.name), _NAME_CHARS))
        mention = merged(name, next(held), _IN_CONTEXT * _by_chance(len(reference.context), _CONTEXT_CHARS))
        if mention and mention not in lead.mentions[-20:]:
            lead.mentions.append(mention)
        if "#" not in reference.url:
            lead.name = lead.name or reference.name
            lead.title = merged(lead.title, name)
            lead.breadth = max(lead.breadth, _breadth(url, reference.name))
        elif "#" not in url:
            lead.section_links += 1
    return leads


def term_weights(wording: str) -> dict[str, float]:
    """Every term of a wording, by name."""
    return {term.name: term.weight for term in _terms(wording, [wording])}


def _held_by(texts: Sequence[str], wordings: Sequence[str]) -> list[Held]:
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    held: list[Held] = [{} for _ in texts]
    for term in _terms("\n".join(texts), wordings):
        for place, quality in term.places.items():
            one = held[bisect_right(starts, place) - 1]
            one[term.name] = max(quality, one.get(term.name, 0.0))
    return held


def merged(held: Held, other: Held, share: float = 1.0) -> Held:
    """The better of each term, where those of `other` count for `share`."""
    return held | {term: share * quality for term, quality in other.items() if share * quality > held.get(term, 0.0)}


def _terms(text: str, wordings: Sequence[str]) -> list[Term]:
    matcher = Matcher(text)
    return [term for wording in wordings for term in matcher.find(wording).terms if term.is_own]


def _by_chance(size: float, usual: float) -> float:
    """What a match is worth in a text of this size."""
    return float((usual / max(size, usual)) ** 0.2)


def _breadth(url: str, name: str) -> float:
    if _LISTS_EVERYTHING.fullmatch(name):
        return 1.0
    is_folder = url.endswith(("/", "/index.html"))
    return 0.4 * bool(len(name) < 40 and _LISTS_MUCH.search(name)) + 0.2 * is_folder
