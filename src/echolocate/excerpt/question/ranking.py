"""How well each chunk of a text matches a wording: BM25, in which the words of a chunk's labels count too."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import islice, pairwise

from echolocate.document.releases import release_in
from echolocate.excerpt.question.chunks import Chunks
from echolocate.excerpt.question.matching import Matcher, Term
from echolocate.excerpt.question.phrases import Phrase
from echolocate.excerpt.segments import Scope
from echolocate.text.terms import terms

_K1, _B = 1.2, 0.5
_IN_LABEL = 2.0  # how many occurrences a word counts for in a label above the chunk
_GOOD = 0.4  # of the best match's score, or of the rarest word's weight
_GOOD_IN_PART = 0.5  # for a match with fewer of the words than the best
_AS_GOOD = 0.85  # of the weight of the best row or item
_MOST_THINGS = 3
_FEW_PLACES = 5
_MOST_MATCHES = 60  # for one wording in one reply
_APT_LABEL = 0.6  # what a chunk gains at most if its label is the wording and no more
_APT_LINE = 0.8  # of that, if a short line of it is
_NAMED = 0.4  # the aptness at which a wording asks for a container by its label
_LARGEST_NAMED = 40_000  # characters; a larger one is a chapter, in which the wording looks for something
_SHORT_LINE = 100
_LONGEST_PARAGRAPH = 3000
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
    """By chunk."""
    cover: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    """By chunk, the share of the wording's words that it has or stands under."""
    holders: dict[str, set[int]] = field(default_factory=dict)
    """By term, the chunks that have it or stand under it. Its relatives count only if it does not occur itself."""
    order: list[int] = field(default_factory=list)
    """The chunks that may be shown, best first."""
    hits: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    """By segment, the weight of the terms that it has itself."""
    counts: dict[str, dict[int, float]] = field(default_factory=dict)
    """By term and segment."""
    named: dict[int, Scope] = field(default_factory=dict)
    """By chunk, the nearest container around it that the wording asks for by its label."""
    releases: list[Scope] = field(default_factory=list)
    """The sections of the releases whose numbers it has."""

    def hit(self, segment: int) -> float:
        return self.hits.get(segment, 0.0)

    def best_of(self, segments: Sequence[int], under: Iterable[int], like: Sequence[int]) -> list[int]:
        """Those that have about as much of the wording as the best of `like`, if that has any.

        A term of the labels that they are `under` is true of them all, and so chooses none.
        """
        under = set(under)
        common = {term for term, counts in self.counts.items() if any(counts.get(one, 0) >= 1 for one in under)}
        telling = [
            (self.weights[term], one) for term, one in self.counts.items() if common.isdisjoint([term, *term.split()])
        ]
        hits = {
            one: sum(weight * min(counts.get(one, 0), 1) for weight, counts in telling)
            for one in segments
            if one in self.hits
        }
        best = max((hits.get(one, 0.0) for one in like), default=0.0)
        return [one for one, hit in hits.items() if best and hit >= _AS_GOOD * best]

    def matches(self, is_new: Callable[[int], bool] = lambda _: True) -> list[int]:
        """The chunks that are worth showing next, best first."""
        scores, weights, holders = self.scores, self.weights, self.holders
        order = list(islice(filter(is_new, self.order), _MOST_MATCHES))
        # A wording may ask for several things. So a rare word that the best match lacks gets a match of its own.
        first, rarest = order[:1], max(map(weights.__getitem__, holders), default=0.0)
        for place, word in enumerate(sorted(holders, key=lambda word: len(holders[word]))):
            is_rare = not place or weights[word] >= _GOOD * rarest
            if len(first) < _MOST_THINGS and is_rare and holders[word].isdisjoint(first):
                own = [chunk for chunk in self.order if chunk in holders[word]]
                first += filter(is_new, own[:1] or nlargest(1, holders[word] & scores.keys(), key=scores.__getitem__))
        top, covered = (scores[order[0]], self.cover[order[0]] - 1e-6) if order else (0, 0)
        good = (one for one in order if scores[one] >= top * (_GOOD if self.cover[one] >= covered else _GOOD_IN_PART))
        return list(dict.fromkeys([*first, *good]))

    def with_rare_words(self) -> list[int]:
        """The chunks that have a word which few others have, best first. Each may change the answer."""
        rare = set[int]().union(*(chunks for chunks in self.holders.values() if len(chunks) <= _FEW_PLACES))
        return [chunk for chunk in self.order if chunk in rare]

    def rivals(self, matches: list[int]) -> list[int]:
        """The best match, and the next few that are not in the container that it brings. Any may be the answer."""
        named = self.named.get(matches[0])
        others = (one for one in matches[1:] if not named or self.named.get(one) is not named)
        return [matches[0], *islice(others, _MOST_THINGS - 1)]


class Ranker:
    def __init__(self, chunks: Chunks) -> None:
        self._chunks, self._segments = chunks, chunks.segments
        self._matcher = Matcher(chunks.segments.text, chunks.segments.addresses)
        self._usual_size = max(1.0, len(chunks.segments.text) / max(1, len(chunks)))
        self._labelled: dict[int, list[Scope]] = defaultdict(list)  # by each segment of a label or a lead
        for scope in chunks.segments.containers:
            for segment in (*scope.lead, *range(scope.first, scope.body)) if scope.stop > scope.body else ():
                self._labelled[segment].append(scope)
        self._contents = set(self._table_of_contents())

    def rank(self, wording: str, weights: Mapping[str, float] = {}) -> Ranking:
        """`weights` replace those from this text, if it is only some pages of a longer one."""
        matches = self._matcher.find(wording)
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
            counts = ranking.counts[term.name] = self._counts(term)
            self._score(ranking, term, counts, len(words))
            for segment in [segment for segment, count in counts.items() if count >= 1] if term.word else ():
                found[segment].add(term.name)
        in_labels: dict[Scope, set[str]] = defaultdict(set)
        for segment in found.keys() & self._labelled.keys():
            for scope in self._labelled[segment]:
                in_labels[scope] |= found[segment] if scope.is_titled else set()
        ranking.releases = [scope for scope, names in in_labels.items() if self._is_release(scope, names)]
        self._favour_paragraphs(ranking)
        self._narrow(ranking)
        self._favour_titles(ranking, found, in_labels, len(words))
        ranking.order = sorted(self._eligible(ranking), key=lambda chunk: (-ranking.scores[chunk], chunk))
        return ranking

    def _score(self, ranking: Ranking, term: Term, counts: dict[int, float], words: int) -> None:
        own, above = self._own(counts), self._above(counts)
        rarity = math.log(1 + (len(self._chunks) - len(own) + 0.5) / (len(own) + 0.5))
        weight = ranking.weights.setdefault(term.name, term.weight * rarity)
        for chunk in {**above, **own}:
            count = own.get(chunk, 0.0) + above.get(chunk, 0.0)
            ranking.scores[chunk] += weight * count * (_K1 + 1) / (count + _K1)
            ranking.cover[chunk] += 1 / words if term.word else 0
        if own and term.is_own:
            itself = {self._segments.at(place): 1.0 for place, quality in term.places.items() if quality == 1} or counts
            ranking.holders[term.name] = {*map(self._chunks.of, itself), *self._above(itself)}
        for segment, count in counts.items():
            ranking.hits[segment] += weight * min(count, 1)

    def _favour_paragraphs(self, ranking: Ranking) -> None:
        """A sentence is about what the rest of its paragraph says. The lines of a log or a listing are not."""
        scores, leaves = ranking.scores, self._segments.leaves
        blocks = {chunk: leaves[self._chunks[chunk][-1]] for chunk in sorted(scores, key=scores.__getitem__)}
        best = {
            block: scores[chunk] for chunk, block in blocks.items() if block.end - block.start <= _LONGEST_PARAGRAPH
        }
        for chunk, block in blocks.items():
            scores[chunk] += best.get(block, scores[chunk])

    def _narrow(self, ranking: Ranking) -> None:
        """Quoted words must occur. What other releases say is no answer about one, whatever their words."""
        chunks, scores = self._chunks, ranking.scores
        if quoted := {segment for phrase, found in ranking.phrases.items() if phrase.is_quoted for segment in found}:
            allowed = {*map(chunks.of, quoted), *self._above(dict.fromkeys(quoted, 1.0))}
            scores = ranking.scores = {chunk: score for chunk, score in scores.items() if chunk in allowed}
        in_releases = {chunk for scope in ranking.releases for chunk in chunks.within(scope.first, scope.stop)}
        for chunk in scores:
            scores[chunk] *= chunks.source(chunk).weight
            scores[chunk] *= _OTHER_RELEASE if in_releases and chunk not in in_releases else 1

    def _favour_titles(
        self, ranking: Ranking, found: dict[int, set[str]], in_labels: dict[Scope, set[str]], words: int
    ) -> None:
        """Among the best chunks, those whose label says what the wording says. A short line may be an unmarked one."""
        segments, aptness = self._segments, dict.fromkeys(ranking.releases, 1.0)
        for chunk in nlargest(_RERANKED, ranking.scores, key=ranking.scores.__getitem__):
            members, best = self._chunks[chunk], 0.0
            for scope in filter(in_labels.get, segments.scopes[members[-1]].chain()):
                if scope not in aptness:
                    aptness[scope] = _aptness(segments.name(scope), in_labels[scope], words)
                best = max(best, aptness[scope])
                if aptness[scope] >= _NAMED and segments.size(scope.first, scope.stop) <= _LARGEST_NAMED:
                    ranking.named.setdefault(chunk, scope)
            for line in [one for one in members if one in found and segments.size(one, one + 1) < _SHORT_LINE]:
                best = max(best, _APT_LINE * _aptness(segments.quote(line), found[line], words))
            ranking.scores[chunk] *= 1 + _APT_LABEL * best

    def _eligible(self, ranking: Ranking) -> list[int]:
        """Menus answer only with more of the wording than the rest has, or with a phrase that the rest lacks."""
        scopes, cover = self._segments.scopes, ranking.cover
        menus = {chunk for chunk in ranking.scores if self._chunks.source(chunk).is_menus}
        covered = max((cover[chunk] for chunk in ranking.scores if chunk not in menus), default=0.0)
        only_there = (found for found in ranking.phrases.values() if all(scopes[one].source.is_menus for one in found))
        menus -= {self._chunks.of(one) for found in only_there for one in found}
        return [chunk for chunk in ranking.scores if chunk not in menus or cover[chunk] > covered]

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
        """By chunk, for its size."""
        own: dict[int, float] = defaultdict(float)
        for segment, count in counts.items():
            own[self._chunks.of(segment)] += count
        for chunk in own:
            size = max(self._chunks.size(chunk), self._usual_size / 3)
            own[chunk] /= 1 - _B + _B * size / self._usual_size
        return own

    def _above(self, counts: dict[int, float]) -> dict[int, float]:
        """By chunk, what the term counts for in the labels that it stands under."""
        above: dict[int, float] = {}
        labelled = {scope: one for one in counts if one in self._labelled for scope in self._labelled[one]}
        for scope, segment in labelled.items():
            under = self._chunks.within(scope.first, scope.stop)
            if len(under) <= max(len(self._chunks) * 0.8, 20):  # the page's own title is true of all of it
                for chunk in under:
                    if scope.is_titled or segment not in self._chunks[chunk]:
                        above[chunk] = max(above.get(chunk, 0.0), _IN_LABEL * min(counts[segment], 1))
        return above

    def _table_of_contents(self) -> Iterator[int]:
        """Runs of lines that end in rising page numbers."""
        for lines in _NUMBERED_LINES.finditer(self._segments.text, 0, _CONTENTS_REACH):
            numbers = list(map(int, re.findall(r"(\d{1,3})\n", lines[0])))
            if sum(before <= after for before, after in pairwise(numbers)) >= 0.8 * len(numbers) - 1:
                yield from range(self._segments.at(lines.start()), self._segments.at(lines.end()))


def _aptness(label: str, found: set[str], asked: int) -> float:
    """From 0 to 1, how nearly a label that has `found` of a wording's `asked` words says the same as that wording.

    A signature's name is what comes before its arguments. Numbers count only if they are asked for.
    """
    parts = {part for term in found for part in (term, *term.split("."))}
    words = {word for word in terms(label.partition("(")[0] or label) if word in parts or not word.isdigit()}
    return math.sqrt(len(found) / asked) * len(words & parts) / max(1, len(words))
