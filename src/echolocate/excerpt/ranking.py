"""How likely each segment of a text is to answer a question.

A segment earns credit for each of the question's terms, weighted by its rarity in this text: full credit for holding
the term, and part of it for standing near a segment that does, or under a heading that does.
"""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, takewhile

from echolocate.excerpt.matching import Matches, Term
from echolocate.excerpt.segments import LONG_RUN, Scope, Segments
from echolocate.excerpt.structure import ANCHOR
from echolocate.text.markdown import unlinked

# The share of a term's weight that a segment earns when the term is...
_JUST_BEFORE = 0.55
_JUST_AFTER = 0.4
_IN_PARAGRAPH = 0.3
_IN_HEADING = 0.7
_IN_TERM = 1.1
# ...and what is left of that share for each further segment away, and across a paragraph's edge.
_FADE = 0.8
_ACROSS_BLOCKS = 0.4

_REACH = 6  # segments on either side that count as a segment's surroundings
_SECTION_REACH = 24  # segments after a heading that its match makes worth a look
_PHRASE_SPAN = 24  # characters within which two terms that follow each other in the question read as a phrase
_PHRASE_BONUS = 0.3
_REPEAT_BONUS = 0.15  # for a term that is both in a segment and around it
_IN_CONTENTS = 0.3  # what is left to a book's line that gives only a section's title and page
_TYPICAL_SIZE = 150
_VERY_COMMON = 50  # segments that hold a term
_RARE = 6
_LEADERS = 5
_MOST_COPIES = 2
_MOST_LIKE_ROWS = 6
_SHORT_SECTION = 5  # segments
_FLOOR = 0.25  # of the best score; weaker matches would spend the budget and add nothing
_PLAIN_FLOOR = 0.4
PLAIN, WEAK = 0.75, 0.5
"""With this share of the question's words a passage most likely answers it, and with no more than this it may not."""

_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|large|big|often)\b|\b(?:when|year|date|percent|percentage|price|cost|version)\b"
    r"|多少|多久|几|幾|哪一?年|何时|何時|何年|时候|時候|时间|時間|价格|價格|版本"
)
_CONTENTS_LINE = re.compile(r"\d+(?:\.\d+)* +[^\W\d][^\n]{1,100}?(?:  |(?: ?\.){4,200} ?)\d{1,4}$", re.MULTILINE)
_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|half|hundred|thousand|million)\b"
    r"|[两兩三四五六七八九十百千]"
)


Standing = Callable[[int], float]
"""What a segment's score is multiplied by, for what is known of it from outside the text."""


def rank(
    segments: Segments, matches: Matches, question: str, most: int, standing: Standing, *, is_site: bool = False
) -> list[int]:
    """The segments worth quoting, best first, from around the `most` strongest matches.

    In a whole site, some passage has all the words by chance, so it does not rule out the weaker ones.
    """
    terms = matches.terms
    weights = [term.weight * _rarity(segments, term) for term in terms]
    own = _own_scores(terms, weights)

    def worth(segment: int) -> float:
        is_contents = _CONTENTS_LINE.match(segments.text, segments.starts[segment])
        return standing(segment) * (_IN_CONTENTS if is_contents else 1.0)

    candidates: set[int] = set()
    for segment in heapq.nlargest(most, _telling(segments, terms), key=lambda one: own[one] * worth(one)):
        after = _SECTION_REACH if segments.is_entry(segment) else 3
        candidates.update(range(max(0, segment - 2), min(len(segments), segment + after + 1)))

    rare = [term for term in terms if term.weight >= 1 and len(term.occurrences) <= _RARE]
    for segment in {segment for term in rare for segment in term.occurrences}:
        candidates.update([segment], _indented_under(segments, segment))

    held: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for index, term in enumerate(terms):
        for segment, occurrence in term.occurrences.items():
            held[segment].append((index, occurrence.quality))

    wants_number = bool(_WANTS_NUMBER.search(question.lower()))
    light = {index for index, term in enumerate(terms) if term.is_light}
    beside_the_point = set()
    scores: dict[int, float] = {}
    for segment in sorted(candidates):
        nearby: dict[int, float] = defaultdict(float)
        for source, share in _surroundings(segments, segment):
            for index, quality in held.get(source, ()):
                nearby[index] = max(nearby[index], share * quality)
        score, qualities = own.get(segment, 0.0), dict(held.get(segment, ()))
        for index, credit in nearby.items():
            repeated = min(credit, qualities.get(index, 0.0))
            score += weights[index] * (credit - repeated + _REPEAT_BONUS * repeated)
        scores[segment] = score and score * _promise(segments, segment, wants_number) * worth(segment)
        if qualities and light.issuperset([*qualities, *(one for one in nearby if nearby[one] >= _IN_PARAGRAPH)]):
            beside_the_point.add(segment)
    floor = _FLOOR * max(scores.values())
    ranked = sorted((segment for segment in scores if scores[segment] > floor), key=scores.__getitem__, reverse=True)
    ranked = [segment for segment in ranked if not segments.is_setting(segment)] or ranked
    ranked = [segment for segment in ranked if segment not in beside_the_point] or ranked
    if not is_site and share_held(segments, matches.words, ranked[0]) >= PLAIN:
        ranked = _without_weak(segments, matches.words, ranked, scores)
    ranked = _with_rare_terms(segments, _copies_last(segments, ranked, held), rare, scores)
    return list(dict.fromkeys([ranked[0], *_named_sections(segments, matches.words), *ranked]))


def _indented_under(segments: Segments, segment: int) -> Iterable[int]:
    below = range(segment + 1, min(len(segments), segment + _SECTION_REACH)) if segments.structure.is_plain else ()
    return takewhile(lambda one: segment in segments.setting(one), below)


def _copies_last(segments: Segments, ranked: list[int], held: dict[int, list[tuple[int, float]]]) -> list[int]:
    """A sentence in dozens of entries, or a value in dozens of rows, would leave no room for anything else."""
    counts: Counter[object] = Counter()

    def is_copy(segment: int) -> bool:
        if segments.block(segment).kind == "table":
            match = (segments.block_of[segment], *held.get(segment, ()))
            counts[match] += 1
            if counts[match] > _MOST_LIKE_ROWS:
                return True
        counts[segments.quote(segment)] += 1
        return counts[segments.quote(segment)] > _MOST_COPIES

    return sorted(ranked, key=is_copy)


def _named_sections(segments: Segments, words: list[Term]) -> Iterator[int]:
    """A short section such as "Return value" answers a question that has its title, whatever its own words are."""
    for word in words:
        scopes = ((segments.opens(one), found.quality) for one, found in word.occurrences.items())
        titled = {scope: quality for scope, quality in scopes if scope and scope.label.kind == "heading"}
        best = max([0.5, *titled.values()])  # "limit" names its own section, and not that of "backoffLimit"
        sections = [scope for scope, quality in titled.items() if quality == best]
        if word.weight >= 1 and len(sections) == 1:
            title, body = sections[0].own[0], range(sections[0].own.stop, sections[0].stop)
            text = [one for one in body[: 3 * _SHORT_SECTION] if not segments.is_setting(one)]
            if len(text) <= _SHORT_SECTION and len(ANCHOR.sub("", segments.quote(title)).split()) <= 3:
                yield from text


def share_held(segments: Segments, words: list[Term], segment: int) -> float:
    """The share of the question's words that `segment` has, with its labels and the text next to it."""
    lacked = _lacked(segments, words, segment)
    return 1 - sum(word.weight for word in lacked) / (sum(word.weight for word in words) or 1)


def _lacked(segments: Segments, words: list[Term], segment: int) -> list[Term]:
    near = {segment, *(source for source, share in _surroundings(segments, segment) if share >= _IN_PARAGRAPH)}
    return [
        word for word in words if all(word.occurrences[one].quality < 0.5 for one in near & word.occurrences.keys())
    ]


def _without_weak(segments: Segments, words: list[Term], ranked: list[int], scores: dict[int, float]) -> list[int]:
    """Beside a plain answer, a weak match is worth its room only if it is in the same term or adds a word."""
    floor, term = _PLAIN_FLOOR * scores[ranked[0]], _entry_of(segments, ranked[0])
    lacked = _lacked(segments, words, ranked[0])
    return [
        segment
        for segment in ranked
        if scores[segment] >= floor
        or (term and _entry_of(segments, segment) is term)
        or any(segment in word.occurrences for word in lacked)
    ]


def _with_rare_terms(segments: Segments, ranked: list[int], rare: list[Term], scores: dict[int, float]) -> list[int]:
    """A name that is all over the text can crowd out the one line with the word that the question turns on."""
    leaders = ranked[:_LEADERS]
    for term in rare:
        holders = [one for one, found in term.occurrences.items() if found.quality == 1 and scores[one]]
        if holders and not any(one in leaders or segments.is_setting(one) for one in holders):
            leaders += heapq.nlargest(2, holders, key=scores.__getitem__)
    return list(dict.fromkeys([*leaders, *ranked]))


def _telling(segments: Segments, terms: list[Term]) -> list[int]:
    """The segments that match, without the lines of data that hold only a very common term, such as a key."""
    rarest = min(
        len(term.occurrences)
        for term in terms
        if any(occurrence.quality >= 0.5 for occurrence in term.occurrences.values())
    )
    common = max(_VERY_COMMON, 10 * rarest)
    counts = Counter(segment for term in terms for segment in term.occurrences)
    rare = {segment for term in terms if len(term.occurrences) < common for segment in term.occurrences}
    return [
        segment
        for segment, count in counts.items()
        if count > 1 or segment in rare or len(segments.siblings(segment)) <= LONG_RUN
    ]


def _rarity(segments: Segments, term: Term) -> float:
    """Mostly by blocks, so that a paragraph which dwells on a term does not make it look common."""
    blocks = {segments.block_of[segment] for segment in term.occurrences}
    by_blocks = math.log(1 + (len(segments.blocks) + 0.5) / (len(blocks) + 0.5))
    by_segments = math.log(1 + (len(segments) + 0.5) / (len(term.occurrences) + 0.5))
    if len(segments) > LONG_RUN * len(segments.blocks):  # JSON or a log, which has no paragraphs to go by
        by_blocks = by_segments
    return math.pow(0.7 * by_blocks + 0.3 * by_segments, 0.8)


def _own_scores(terms: list[Term], weights: list[float]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for term, weight in zip(terms, weights, strict=True):
        for segment, occurrence in term.occurrences.items():
            scores[segment] += weight * occurrence.quality
    for (first, second), pair in zip(pairwise(terms), pairwise(weights), strict=True):
        for segment in first.occurrences.keys() & second.occurrences.keys():
            if 0 < second.occurrences[segment].position - first.occurrences[segment].position <= _PHRASE_SPAN:
                scores[segment] += _PHRASE_BONUS * min(pair)
    return scores


def _surroundings(segments: Segments, segment: int) -> Iterator[tuple[int, float]]:
    """The other segments whose terms count for `segment`, each with the share that they count for."""
    siblings, kind = segments.siblings(segment), segments.block(segment).kind
    for depth, scope in enumerate(reversed(segments.scopes(segment))):
        nearness = 0.7 + 0.3 * _FADE ** (segment - scope.own.stop)
        # A term's definition is the answer to a question about it, ahead of any sentence that only mentions it.
        share = _IN_TERM if scope.label.kind == "term" else _IN_HEADING
        for source in scope.own[:_REACH]:
            yield source, share * nearness * 0.7**depth
    if segments.structure.is_plain and kind == "text":
        for depth, source in enumerate(reversed(segments.setting(segment))):
            yield source, _IN_HEADING * _FADE**depth
    if segments.leads_in(siblings[0] - 1):
        yield siblings[0] - 1, _IN_HEADING
    if kind == "table":  # a row is explained by the header, and not by the rows around it
        yield siblings[0], _IN_HEADING
        return
    entry = _entry_of(segments, segment)
    before = range(segment - 1, max(segment - _REACH, 0) - 1, -1)
    after = range(segment + 1, min(segment + _REACH + 1, len(segments)))
    for sources, share in ((before, _JUST_BEFORE), (after, _JUST_AFTER)):
        for source in sources:
            if segments.is_entry(source) or _entry_of(segments, source) is not entry:
                break
            yield source, max(share, _IN_PARAGRAPH) if source in siblings else share * _ACROSS_BLOCKS
            share *= _FADE


def _entry_of(segments: Segments, segment: int) -> Scope | None:
    """The term or post that `segment` belongs to."""
    return next((scope for scope in reversed(segments.scopes(segment)) if scope.label.kind in ("term", "post")), None)


def _promise(segments: Segments, segment: int, wants_number: bool) -> float:
    """What a segment's form and place say about its worth, whatever its words."""
    quote = segments.quote(segment)
    shown = unlinked(quote)
    promise = math.pow(_TYPICAL_SIZE / max(len(quote), _TYPICAL_SIZE / 2), 0.15)
    if len(shown) < len(quote) and quote.lstrip(" \t-*+.0123456789").startswith("[") and quote.endswith(")"):
        promise *= 0.5  # an entry in a table of contents points to the answer, and is not it
    elif segment == segments.siblings(segment)[0]:
        promise *= 1.08  # a paragraph states its subject first
    if segment < min(_REACH, len(segments) // 10):
        promise *= 1.2  # and so does a long text
    if wants_number and _NUMBER.search(shown):
        promise *= 1.2
    return promise
