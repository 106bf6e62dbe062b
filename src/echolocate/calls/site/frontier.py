"""The pages that a crawl knows of, and which of them to read next. Pure."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from typing import NamedTuple

from echolocate.calls.site.editions import Editions
from echolocate.calls.site.evidence import Held, Lead, merged, term_weights
from echolocate.calls.site.scope import page_key

MOST_KNOWN = 60_000
_ANYWHERE = 0.35  # the weight of all mentions together, beside 1 for the best one
_IN_BODY = 0.8
_BREADTH_FADE = 0.8
_PER_LINK = 0.02
_MANY_LINKS = 30
_GOOD = 0.85  # of the question's weight, in one passage
_RIVAL = 0.7  # of the best page's promise: a page with as much is read even when the answer is good

_ASIDE = re.compile(
    r"(?i)(?<![a-z])(?:change(?:s|log)|release(?:s|log|[-_]?notes)?|relnotes|whats-?new|news|history|archives?|tags?"
    r"|all|print|search)(?![a-z])|\?"
)
_ABOUT_CHANGES = re.compile(
    r"(?i)\b(?:new in|changed|changes|changelog|releas\w+|version|added|removed|deprecat\w+)\b|版本|新增"
)

Weights = dict[str, float]


class NextPage(NamedTuple):
    url: str
    promise: float


class Frontier:
    def __init__(self, wordings: Sequence[str], folder: str, first: str, language: str, title: str = "") -> None:
        """`first` is the URL of the first page. Its version and language are preferred."""
        self.editions = Editions(folder, first, " ".join(wordings), language, title)
        self.leads: dict[str, Lead] = {}
        self.matches: dict[str, list[Held]] = {}
        self.has_search_index = False
        self.is_answered = False
        """As of the last choice of pages: every wording has a passage that no other page is likely to better."""
        self._terms = list(map(term_weights, wordings)) or [{}]
        self._folder, self._turns = folder, 0
        self._tried: set[str] = set()
        self._read_by_breadth: Counter[float] = Counter()
        self._is_about_changes = any(map(_ABOUT_CHANGES.search, wordings))

    def learn(self, leads: dict[str, Lead]) -> None:
        for key, lead in leads.items():
            if key in self.leads:
                self.leads[key].add(lead)
            elif len(self.leads) < MOST_KNOWN:
                self.leads[key] = lead
                self.editions.learn(lead.url)

    def mark_tried(self, url: str) -> None:
        self._tried.add(page_key(url))
        self._read_by_breadth[self.leads.setdefault(page_key(url), Lead(url)).breadth] += 1

    def mark_read(self, asked: str, landed: str, match: list[Held]) -> None:
        """After a redirect, what was said of the old address holds for the new one."""
        key = page_key(landed)
        self._tried.update((key, page_key(asked)))
        self.matches[key] = match
        lead = self.leads.setdefault(key, Lead(landed))
        self.editions.learn(lead.url)
        if page_key(asked) not in self.matches:
            lead.add(self.leads.pop(page_key(asked), Lead(asked)))

    def best(self, count: int) -> list[NextPage]:
        """The most promising pages that have not been tried, for each open wording in turn. Empty if there are none."""
        choices = [(self._best_for(weights, count), weights) for weights in self.weights()]
        still_open = [pages for pages, weights in choices if pages and not self._is_answered(weights, pages[0])]
        self.is_answered = not still_open
        ranked = still_open or [pages for pages, _ in choices]
        turn = self._turns % len(ranked)
        self._turns += count
        in_turn = (page for pages in zip_longest(*ranked[turn:], *ranked[:turn]) for page in pages if page)
        return list({page.url: page for page in in_turn}.values())[:count]

    def _best_for(self, weights: Weights, count: int) -> list[NextPage]:
        """Among equals, those that were met first."""
        choices = (
            NextPage(lead.url, (_promise(lead, weights) + self._guess(lead) + 0.01) * self._fit(lead.url))
            for key, lead in self.leads.items()
            if key not in self._tried
        )
        return heapq.nlargest(count, choices, key=lambda choice: choice.promise)

    def _is_answered(self, weights: Weights, rival: NextPage) -> bool:
        """Whether some passage has nearly all of a wording, and `rival` promises clearly less than its page."""
        return any(
            self._coverage(key, weights) >= _GOOD and rival.promise < _RIVAL * _promise(self.leads[key], weights)
            for key in self.matches
            if not self.leads[key].is_listing and self.editions.fit(self.leads[key].url) == 1
        )

    def standings(self) -> dict[str, float]:
        """For each page that was read, how much the site's own structure speaks for it. The most is 1."""
        promises = [{key: _promise(self.leads[key], weights) for key in self.matches} for weights in self.weights()]
        standings = {}
        for key in self.matches:
            lead, promise = self.leads[key], max(one[key] / (max(one.values()) or 1.0) for one in promises)
            standings[key] = (0.5 if lead.is_listing else 0.6 + 0.4 * promise) * self._fit(lead.url)
        return standings

    def coverages(self) -> dict[str, float]:
        """For each page that was read, the most that one of its passages has of any wording."""
        every = self.weights()
        return {key: max(self._coverage(key, weights) for weights in every) for key in self.matches}

    def _coverage(self, key: str, weights: Weights) -> float:
        return max((_share(held, weights) for held in self.matches[key]), default=0.0)

    def weights(self) -> list[Weights]:
        """Each term's share of its wording, by its rarity among the site's pages."""
        pages: Counter[str] = Counter()
        for lead in self.leads.values():
            pages.update({*lead.title, *lead.body, *(term for mention in lead.mentions for term in mention)})
        rarity = {term: math.log(1 + len(self.leads) / (pages[term] + 1)) for terms in self._terms for term in terms}
        every = [{term: weight * rarity[term] for term, weight in terms.items()} for terms in self._terms]
        return [{term: weight / sum(one.values()) for term, weight in one.items()} for one in every]

    def _guess(self, lead: Lead) -> float:
        """What a page is worth for its many sections and the pages that it may list, if no index tells its words."""
        if self.has_search_index:
            return 0.0
        for_sections = _PER_LINK * math.log2(1 + min(lead.section_links, _MANY_LINKS))
        as_broad = sum(count for breadth, count in self._read_by_breadth.items() if breadth >= lead.breadth)
        return for_sections + lead.breadth * _BREADTH_FADE**as_broad

    def _fit(self, url: str) -> float:
        """Less than 1 for a page that seldom has the answer, whatever its words."""
        is_aside = _ASIDE.search(url.removeprefix(self._folder)) and not self._is_about_changes
        return (0.5 if is_aside else 1.0) * self.editions.fit(url)


def _promise(lead: Lead, weights: Weights) -> float:
    best = max(_share(merged(lead.title, mention), weights) for mention in lead.mentions or [{}])
    anywhere = reduce(merged, lead.mentions, lead.title)
    return best + _ANYWHERE * _share(anywhere, weights) + _IN_BODY * _share(lead.body, weights)


def _share(held: Held, weights: Weights) -> float:
    return sum(weights.get(term, 0.0) * quality for term, quality in held.items())
