"""How likely each unit of a text is to answer a question.

A unit earns credit for each of the question's terms, weighted by its rarity in this text: full credit for holding
the term, and part of it for standing near a unit that does, or under a heading that does.
"""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from echolocate.excerpt.matching import Term
from echolocate.excerpt.segments import LONG_RUN, Units
from echolocate.text.markdown import unlinked

# The share of a term's weight that a unit earns when the term is...
_JUST_BEFORE = 0.55
_JUST_AFTER = 0.4
_IN_PARAGRAPH = 0.3
_IN_HEADING = 0.7
# ...and what is left of that share for each further unit away, and across a paragraph's edge.
_FADE = 0.8
_ACROSS_BLOCKS = 0.4

_REACH = 6  # units on either side that count as a unit's surroundings
_SECTION_REACH = 24  # units after a heading that its match makes worth a look
_PHRASE_SPAN = 24  # characters within which two terms that follow each other in the question read as a phrase
_PHRASE_BONUS = 0.3
_REPEAT_BONUS = 0.15  # for a term that is both in a unit and around it
_TYPICAL_SIZE = 150
_VERY_COMMON = 50  # units that hold a term
_FLOOR = 0.25  # of the best score; weaker matches would spend the budget and add nothing

_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|large|big|often)\b|\b(?:when|year|date|percent|percentage|price|cost|version)\b"
    r"|多少|多久|几|幾|哪一?年|何时|何時|何年|时候|時候|时间|時間|价格|價格|版本"
)
_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|half|hundred|thousand|million)\b"
    r"|[两兩三四五六七八九十百千]"
)


def rank(units: Units, terms: list[Term], question: str, most: int) -> list[int]:
    """The units worth quoting, best first, from around the `most` strongest matches."""
    weights = [term.weight * _rarity(units, term) for term in terms]
    own = _own_scores(terms, weights)
    candidates: set[int] = set()
    for unit in heapq.nlargest(most, _telling(units, terms), key=own.__getitem__):
        after = _SECTION_REACH if units.block(unit).level else 3
        candidates.update(range(max(0, unit - 2), min(len(units), unit + after + 1)))

    held: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for index, term in enumerate(terms):
        for unit, hit in term.hits.items():
            held[unit].append((index, hit.quality))

    wants_number = bool(_WANTS_NUMBER.search(question.lower()))
    scores: dict[int, float] = {}
    for unit in sorted(candidates):
        nearby: dict[int, float] = defaultdict(float)
        for source, share in _surroundings(units, unit):
            for index, quality in held.get(source, ()):
                nearby[index] = max(nearby[index], share * quality)
        score, qualities = own.get(unit, 0.0), dict(held.get(unit, ()))
        for index, credit in nearby.items():
            repeated = min(credit, qualities.get(index, 0.0))
            score += weights[index] * (credit - repeated + _REPEAT_BONUS * repeated)
        scores[unit] = score and score * _promise(units, unit, wants_number)
    floor = _FLOOR * max(scores.values())
    ranked = sorted((unit for unit in scores if scores[unit] > floor), key=scores.__getitem__, reverse=True)
    return [unit for unit in ranked if not units.is_setting(unit)] or ranked


def _telling(units: Units, terms: list[Term]) -> list[int]:
    """The units that match, without the lines of data that hold only a very common term, such as a key."""
    rarest = min(len(term.hits) for term in terms if any(hit.quality >= 0.5 for hit in term.hits.values()))
    common = max(_VERY_COMMON, 10 * rarest)
    counts = Counter(unit for term in terms for unit in term.hits)
    rare = {unit for term in terms if len(term.hits) < common for unit in term.hits}
    return [
        unit for unit, count in counts.items() if count > 1 or unit in rare or len(units.siblings(unit)) <= LONG_RUN
    ]


def _rarity(units: Units, term: Term) -> float:
    """Mostly by blocks, so that a paragraph which dwells on a term does not make it look common."""
    blocks = {units.block_of[unit] for unit in term.hits}
    by_blocks = math.log(1 + (len(units.blocks) + 0.5) / (len(blocks) + 0.5))
    by_units = math.log(1 + (len(units) + 0.5) / (len(term.hits) + 0.5))
    if len(units) > LONG_RUN * len(units.blocks):  # JSON or a log, which has no paragraphs to go by
        by_blocks = by_units
    return math.pow(0.7 * by_blocks + 0.3 * by_units, 0.8)


def _own_scores(terms: list[Term], weights: list[float]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for term, weight in zip(terms, weights, strict=True):
        for unit, hit in term.hits.items():
            scores[unit] += weight * hit.quality
    for (first, second), pair in zip(pairwise(terms), pairwise(weights), strict=True):
        for unit in first.hits.keys() & second.hits.keys():
            if 0 < second.hits[unit].position - first.hits[unit].position <= _PHRASE_SPAN:
                scores[unit] += _PHRASE_BONUS * min(pair)
    return scores


def _surroundings(units: Units, unit: int) -> Iterator[tuple[int, float]]:
    """The other units whose terms count for `unit`, each with the share that they count for."""
    siblings, kind = units.siblings(unit), units.block(unit).kind
    for depth, heading in enumerate(units.headings(unit)):
        nearness = 0.7 + 0.3 * _FADE ** (unit - heading - 1)
        yield heading, _IN_HEADING * nearness * 0.7**depth
    if units.leads_in(siblings[0] - 1):
        yield siblings[0] - 1, _IN_HEADING
    if kind == "table":  # a row is explained by the header, and not by the rows around it
        yield siblings[0], _IN_HEADING
        return
    before = range(unit - 1, max(unit - _REACH, 0) - 1, -1)
    after = range(unit + 1, min(unit + _REACH + 1, len(units)))
    for sources, share in ((before, _JUST_BEFORE), (after, _JUST_AFTER)):
        for source in sources:
            if units.block(source).level:
                break
            yield source, max(share, _IN_PARAGRAPH) if source in siblings else share * _ACROSS_BLOCKS
            share *= _FADE


def _promise(units: Units, unit: int, wants_number: bool) -> float:
    """What a unit's form and place say about its worth, whatever its words."""
    quote = units.quote(unit)
    shown = unlinked(quote)
    promise = math.pow(_TYPICAL_SIZE / max(len(quote), _TYPICAL_SIZE / 2), 0.15)
    if len(shown) < len(quote) and quote.lstrip(" \t-*+.0123456789").startswith("[") and quote.endswith(")"):
        promise *= 0.5  # an entry in a table of contents points to the answer, and is not it
    elif unit == units.siblings(unit)[0]:
        promise *= 1.08  # a paragraph states its subject first
    if unit < min(_REACH, len(units) // 10):
        promise *= 1.2  # and so does a long text
    if wants_number and _NUMBER.search(shown):
        promise *= 1.2
    return promise
