"""How well each unit of a text matches a wording: BM25, in which a unit's labels and neighbours count too."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import pairwise

from echolocate.document.releases import release_in
from echolocate.excerpt.exact import Phrase
from echolocate.excerpt.matching import Searched, Term
from echolocate.excerpt.segments import Scope
from echolocate.excerpt.units import Units
from echolocate.text.terms import terms

_K1, _B = 1.2, 0.5
# How many occurrences a word counts for if it is not in the unit, but near it.
_IN_LABEL = 2.0
_IN_OUTER_LABEL = 0.8
_IN_LEAD = 1.0
_IN_SAME_BLOCK = 0.3
_IN_NEIGHBOUR = 0.12
_NEIGHBOURS = 2  # units on each side, under the same label

_APT_LABEL = 0.6  # what a unit gains at most if its label is the wording and no more
_APT_LINE = 0.8  # of that, if a short line of it is
_SHORT_LINE = 100
_RERANKED = 100
_OTHER_RELEASE = 0.4
_IN_CONTENTS = 0.1
_CONTENTS_REACH = 60_000  # characters from the start
_NUMBERED_LINES = re.compile(r"(?:^[^\n]{3,200}[ .]\d{1,3}\n+){5,}", re.MULTILINE)


@dataclass(slots=True, eq=False)
class Ranking:
    wording: str
    weights: dict[str, float]
    """Of its terms, by their rarity."""
    phrases: dict[Phrase, list[int]]
    """The segment of each occurrence."""
    absent: list[str]
    """Its words that are nowhere in the text."""
    places: Collection[int]
    """Where its rarest word occurs."""
    scores: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    """By unit."""
    cover: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    """By unit, the share of the wording's words that it has or stands under."""
    hits: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    """By segment, the weight of the terms that it has itself."""
    holders: dict[str, set[int]] = field(default_factory=dict)
    """By term, the units that have it or stand under it."""
    aptness: dict[Scope, float] = field(default_factory=dict)
    """From 0 to 1, how nearly a container's label and the wording say the same."""
    releases: list[Scope] = field(default_factory=list)
    """The sections of the releases whose numbers it has."""


class Ranker:
    def __init__(self, units: Units) -> None:
        self._units, self._segments = units, units.segments
        self._searched = Searched(units.segments.text, units.segments.addresses)
        self._usual_size = max(1.0, len(units.segments.text) / max(1, len(units)))
        self._labelled: dict[int, list[Scope]] = defaultdict(list)  # by each segment of a label or a lead
        for scope in units.segments.containers:
            for segment in (*scope.lead, *range(scope.first, scope.body)) if scope.stop > scope.body else ():
                self._labelled[segment].append(scope)
        self._contents = self._table_of_contents()

    def rank(self, wording: str, weights: Mapping[str, float] = {}) -> Ranking:
        """`weights` replace those from this text, if it is only some pages of a longer one."""
        matches = self._searched.find(wording)
        words = [term for term in matches.terms if term.word]
        ranking = Ranking(
            wording,
            dict(weights),
            {phrase: list(map(self._segments.at, places)) for phrase, places in matches.phrases.items()},
            absent=[term.word for term in words if not term.places],
            places=min((term.places for term in words if term.places), key=len, default=()),
        )
        found: dict[int, set[str]] = defaultdict(set)  # the words of each segment
        for term in matches.terms:
            counts = self._counts(term)
            self._score(ranking, term, counts, len(words))
            for segment in [segment for segment, count in counts.items() if count >= 1] if term.word else ():
                found[segment].add(term.name)
        in_labels: dict[Scope, set[str]] = defaultdict(set)
        for segment in found.keys() & self._labelled.keys():
            for scope in self._labelled[segment]:
                in_labels[scope] |= found[segment] if scope.title is scope else set()
        ranking.releases = [scope for scope, names in in_labels.items() if self._is_release(scope, names)]
        self._narrow(ranking)
        self._favour_titles(ranking, found, in_labels, len(words))
        return ranking

    def _score(self, ranking: Ranking, term: Term, counts: dict[int, float], words: int) -> None:
        own, above = self._own(counts), self._above(counts)
        rarity = math.log(1 + (len(self._units) - len(own) + 0.5) / (len(own) + 0.5))
        weight = ranking.weights.setdefault(term.name, term.weight * rarity)
        for unit, count in self._frequencies(own, above).items():
            ranking.scores[unit] += weight * count * (_K1 + 1) / (count + _K1)
        for segment, count in counts.items():
            ranking.hits[segment] += weight * min(count, 1)
        if own and (term.word or term.name.startswith("`")):
            ranking.holders[term.name] = {*own, *above}
        for unit in {*own, *above} if term.word else ():
            ranking.cover[unit] += 1 / words

    def _narrow(self, ranking: Ranking) -> None:
        """Quoted words must occur. What other releases say is no answer about one, whatever their words."""
        units, scores = self._units, ranking.scores
        if quoted := {segment for phrase, found in ranking.phrases.items() if phrase.is_quoted for segment in found}:
            allowed = {*map(units.of, quoted), *self._above(dict.fromkeys(quoted, 1.0))}
            scores = ranking.scores = {unit: score for unit, score in scores.items() if unit in allowed}
        in_releases = {unit for scope in ranking.releases for unit in units.within(scope.first, scope.stop)}
        for unit in scores:
            scores[unit] *= units.scope(unit).source.weight
            scores[unit] *= _OTHER_RELEASE if in_releases and unit not in in_releases else 1

    def _favour_titles(
        self, ranking: Ranking, found: dict[int, set[str]], in_labels: dict[Scope, set[str]], words: int
    ) -> None:
        """Among the best units, those whose label says what the wording says. A short line may be an unmarked one."""
        segments, aptness = self._segments, ranking.aptness
        aptness.update(dict.fromkeys(ranking.releases, 1.0))
        for unit in nlargest(_RERANKED, ranking.scores, key=ranking.scores.__getitem__):
            members, best = self._units[unit], 0.0
            for scope in filter(in_labels.get, segments.scopes[members[-1]].chain()):
                if scope not in aptness:
                    aptness[scope] = _aptness(segments.name(scope), in_labels[scope], words)
                best = max(best, aptness[scope])
            for line in [one for one in members if one in found and segments.size(one, one + 1) < _SHORT_LINE]:
                best = max(best, _APT_LINE * _aptness(segments.quote(line), found[line], words))
            ranking.scores[unit] *= 1 + _APT_LABEL * best

    def _is_release(self, scope: Scope, found: set[str]) -> bool:
        if not any("." in term for term in found):
            return False
        release = release_in(self._segments.name(scope))
        is_title = release and (self._segments.leaves[scope.first].is_inferred or not release.is_prose)
        return bool(release and is_title and release.version in found)

    def _counts(self, term: Term) -> dict[int, float]:
        """By segment."""
        counts: dict[int, float] = defaultdict(float)
        starts = self._segments.starts
        for place, quality in term.places.items():
            counts[max(0, bisect_right(starts, place) - 1)] += quality
        for segment in self._contents.intersection(counts):
            counts[segment] *= _IN_CONTENTS
        return counts

    def _own(self, counts: dict[int, float]) -> dict[int, float]:
        """By unit, for its size."""
        own: dict[int, float] = defaultdict(float)
        for segment, count in counts.items():
            own[self._units.of(segment)] += count
        for unit in own:
            size = max(self._units.size(unit), self._usual_size / 3)
            own[unit] /= 1 - _B + _B * size / self._usual_size
        return own

    def _above(self, counts: dict[int, float]) -> dict[int, float]:
        """By unit, what the term counts for in the labels that it stands under."""
        above: dict[int, float] = {}
        scopes = self._segments.scopes
        labelled = {scope: one for one in counts if one in self._labelled for scope in self._labelled[one]}
        for scope, segment in labelled.items():
            first, last = self._units.of(scope.first), self._units.of(scope.stop - 1)
            if last - first > max(len(self._units) * 0.8, 20):  # the page's own title is true of all of it
                continue
            for unit in range(first, last + 1):
                if scope.title is scope:
                    own = scopes[self._units.firsts[unit]].title
                    worth = _IN_LABEL if own and own.first <= scope.body else _IN_OUTER_LABEL
                elif scope.node.kind == "table" and segment < scope.first:  # its title
                    worth = _IN_LABEL if self._segments.size(segment, segment + 1) < _SHORT_LINE else _IN_LEAD
                else:
                    worth = 0.0 if unit == self._units.of(segment) else _IN_LEAD
                above[unit] = max(above.get(unit, 0.0), worth * min(counts[segment], 1))
        return above

    def _frequencies(self, own: dict[int, float], above: dict[int, float]) -> dict[int, float]:
        found = defaultdict(float, above)
        scopes, firsts = self._segments.scopes, self._units.firsts
        nearby = set()
        for unit, count in own.items():
            found[unit] += count
            near = range(max(0, unit - _NEIGHBOURS), min(len(firsts), unit + _NEIGHBOURS + 1))
            title = scopes[firsts[unit]].title
            nearby.update([other for other in near if other not in own and scopes[firsts[other]].title is title])
        for unit in nearby:
            found[unit] += _IN_NEIGHBOUR
        for pieces in {self._units.pieces[unit] for unit in own if unit in self._units.pieces}:
            for unit in pieces:
                found[unit] += 0 if unit in own else _IN_SAME_BLOCK
        return found

    def _table_of_contents(self) -> set[int]:
        """The items that only repeat a heading, and runs of lines that end in rising page numbers."""
        segments = self._segments
        names = {segments.name(scope) for scope in segments.containers if scope.title is scope}
        items = (scope for scope in segments.containers if scope.node.kind == "item" and scope.body > scope.first)
        found = {scope.first for scope in items if segments.name(scope) in names}
        for lines in _NUMBERED_LINES.finditer(segments.text, 0, _CONTENTS_REACH):
            numbers = list(map(int, re.findall(r"(\d{1,3})\n", lines[0])))
            if sum(before <= after for before, after in pairwise(numbers)) >= 0.8 * len(numbers) - 1:
                found.update(range(segments.at(lines.start()), segments.at(lines.end())))
        return found


def _aptness(label: str, found: set[str], asked: int) -> float:
    """From 0 to 1, how nearly a label that has `found` of a wording's `asked` words says the same as that wording.

    A signature's name is what comes before its arguments. Numbers count only if they are asked for.
    """
    parts = {part for term in found for part in (term, *term.split("."))}
    words = {word for word in terms(label.partition("(")[0] or label) if word in parts or not word.isdigit()}
    return math.sqrt(len(found) / asked) * len(words & parts) / max(1, len(words))
