"""How likely each unit of a text is to answer a question.

A unit earns credit for each of the question's terms, weighted by its rarity in this text: full credit for holding
the term, and part of it for standing near a unit that does, in the same paragraph or under a heading that does.
"""

from __future__ import annotations

import heapq
import math
import re
from collections import defaultdict
from itertools import pairwise

from echolocate.reading.markdown import unlinked
from echolocate.reading.matching import Term
from echolocate.reading.units import Units

P = dict(
    prev=0.55,
    next=0.4,
    fade=0.8,
    block=0.35,
    cross=0.5,
    head=0.7,
    phrase=0.25,
    length=0.1,
    num=1.2,
    floor=0.12,
    own=0.0,
    idf=1.0,
    rep=0.1,
)
_REACH = 6  # units on either side that count as a unit's surroundings
_SECTION_REACH = 24  # units after a heading that its match makes worth a look
_PHRASE_SPAN = 24  # characters within which two terms that follow each other in the question read as a phrase
_TYPICAL_SIZE = 150

_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|large|big|often)\b|\bwhen\b|\b(?:year|date|percent|percentage|price|cost|version)\b"
    r"|多少|多久|[几幾]|哪一?年|何[时時年]|[时時][候间間]|[价價]格|版本",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|half|hundred|thousand|million)\b|[两兩三四五六七八九十百千]"
)


def rank(units: Units, terms: list[Term], question: str, most: int) -> list[int]:
    """The units worth quoting, best first, from around the `most` strongest matches."""
    weights = [term.weight * math.log(1 + (len(units) + 0.5) / (len(term.hits) + 0.5)) ** P["idf"] for term in terms]
    own = _own_scores(terms, weights)
    candidates: set[int] = set()
    for unit in heapq.nlargest(most, own, key=own.__getitem__):
        after = _SECTION_REACH if units.block(unit).level else 3
        candidates.update(range(max(0, unit - 2), min(len(units), unit + after + 1)))

    scores = {unit: own.get(unit, 0.0) for unit in sorted(candidates)}
    for term, weight in zip(terms, weights, strict=True):
        for unit, credit in _context(units, term, candidates).items():
            hit = term.hits.get(unit)
            held = hit.quality if hit else 0.0
            scores[unit] += weight * (max(0.0, credit - held) + P["rep"] * min(credit, held))

    wants_number = bool(_WANTS_NUMBER.search(question))
    for unit in scores:
        if scores[unit]:
            scores[unit] *= _promise(units, unit, wants_number)
    floor = P["floor"] * max(scores.values())
    return sorted((unit for unit in scores if scores[unit] > floor), key=scores.__getitem__, reverse=True)


def _own_scores(terms: list[Term], weights: list[float]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for term, weight in zip(terms, weights, strict=True):
        for unit, hit in term.hits.items():
            scores[unit] += weight * hit.quality
    for (first, second), pair in zip(pairwise(terms), pairwise(weights), strict=True):
        for unit in first.hits.keys() & second.hits.keys():
            if 0 < second.hits[unit].position - first.hits[unit].position <= _PHRASE_SPAN:
                scores[unit] += P["phrase"] * min(pair)
    return scores


def _context(units: Units, term: Term, candidates: set[int]) -> dict[int, float]:
    """The share of a term's weight that each candidate earns from its surroundings."""
    credits: dict[int, float] = {}
    hits, block_of = term.hits, units.block_of
    for unit in candidates:
        best = 0.0
        for source in range(unit - _REACH, unit + _REACH + 1):
            if source in hits and source != unit:
                share = (P["prev"] if source < unit else P["next"]) * P["fade"] ** (abs(unit - source) - 1)
                if block_of[source] == block_of[unit]:
                    share = max(share, P["block"])
                elif not (source < unit and _introduces(units, source, unit)):
                    same_section = next(units.headings(source), None) == next(units.headings(unit), None)
                    share *= P["cross"] * same_section
                best = max(best, share * hits[source].quality)
        for depth, heading in enumerate(units.headings(unit)):
            if heading in hits:
                nearness = 0.7 + 0.3 * 0.8 ** (unit - heading - 1)
                best = max(best, P["head"] * nearness * 0.7**depth * hits[heading].quality)
        if units.block(unit).kind == "table" and (header := hits.get(units.siblings(unit)[0])):
            best = max(best, P["head"] * header.quality)
        if best:
            credits[unit] = best
    return credits


def _introduces(units: Units, source: int, unit: int) -> bool:
    """Whether `source` leads into the code, table or list that `unit` is part of."""
    if source + 1 != units.siblings(unit)[0]:
        return False
    return units.block(unit).kind in ("code", "table") or units.text[units.ends[source] - 1] in ":：?？"


def _promise(units: Units, unit: int, wants_number: bool) -> float:
    """What a unit's form says about its worth, whatever its words."""
    quote = units.quote(unit)
    shown = unlinked(quote)
    promise = (_TYPICAL_SIZE / max(len(quote), _TYPICAL_SIZE / 2)) ** P["length"]
    if units.block(unit).level:
        promise *= 0.5  # a heading comes anyway with the text under it
    elif len(shown) < len(quote) and quote.lstrip(" \t-*+.0123456789").startswith("[") and quote.endswith(")"):
        promise *= 0.5  # an entry in a table of contents points to the answer, and is not it
    if wants_number and _NUMBER.search(shown):
        promise *= P["num"]
    return promise
