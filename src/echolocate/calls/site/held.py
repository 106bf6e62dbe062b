"""Which of a question's terms a text has. A crawl weighs them later, when it knows more of the site."""

from __future__ import annotations

import heapq
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from echolocate.core.document import Document
from echolocate.excerpt.question.matching import Matcher, Term
from echolocate.excerpt.question.site import without_signposts
from echolocate.excerpt.segments import Segments, Source

_BEST_BLOCKS = 20
_IN_LABEL = 0.9  # what a term counts for in a heading above a block

Held = dict[str, float]
"""The terms that a text has, by name, each with its quality."""


class PageMatch(NamedTuple):
    blocks: int
    counts: Counter[str]
    """How many blocks have each term."""
    best: list[Held]
    """The terms in and above each of its best blocks."""


def term_weights(wording: str) -> dict[str, float]:
    """Every term of a wording, by name."""
    return {term.name: term.weight for term in _terms(wording, [wording])}


def held_by(texts: Sequence[str], wordings: Sequence[str]) -> list[Held]:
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


def match_page(document: Document, wordings: Sequence[str]) -> PageMatch:
    segments = Segments([Source(without_signposts(document))], in_sentences=False)
    held = held_by([segments.quote(one) for one in range(len(segments))], wordings)
    counts = Counter(term for one in held for term in one)
    telling = [one for one in range(len(held)) if held[one] and segments.leaves[one].kind != "heading"]
    best = []
    for terms in map(term_weights, wordings):
        worth = {one: sum(q / counts[term] ** 0.3 for term, q in held[one].items() if term in terms) for one in telling}
        for segment in heapq.nlargest(_BEST_BLOCKS, worth, key=worth.__getitem__):
            found = held[segment]
            for scope in segments.scopes[segment].chain():
                for label in range(scope.first, scope.body):
                    found = merged(found, held[label], _IN_LABEL)
            best.append(found)
    return PageMatch(len(held), counts, best)


def _terms(text: str, wordings: Sequence[str]) -> list[Term]:
    matcher = Matcher(text)
    return [term for wording in wordings for term in matcher.find(wording).terms if term.is_own]
