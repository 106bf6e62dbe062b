"""Where the terms of a wording occur in a text.

The text is never tokenised. Each term is looked for directly, so the cost follows the number of occurrences.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from echolocate.excerpt.question.phrases import BLANK, Phrase, phrases_in
from echolocate.text.terms import fold, is_stop_word, is_unspaced, keywords, pairs, stem

_MOST_TERMS = 64
_SHARED_START = 5  # words that begin with this many of the same letters are usually related, in any language
_MOST_OF_STEM = 0.65  # but "interview" has too little of "interpreter"
_RELATIVE = 0.5  # what "configuration" counts for as "config", and "readTimeout" as "timeout"
_PAIR_REACH = 12  # characters between two words that are neighbours, such as " of the "
_LETTER = "a-z0-9\u00df-\u0963\u0970-\u0dff"
_IS_LETTER = re.compile(f"[{_LETTER}]").match
_SYMBOL = re.compile(r"(?<![\w-])(?:[%-][a-z]\b|[a-z]+(?:\+\+|#))", re.ASCII)  # %f, -v, c++
_VERSION = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)+)(?![\w])")
_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d{4})")  # maxRetries, FY2019
_DIGITS = re.compile(r"(?<=[a-z])\d+")

Places = dict[int, float]
"""Where a term occurs, each with its quality: 1 for the word or an inflection of it, less for a relative."""


class Term(NamedTuple):
    name: str
    weight: float
    places: Places
    word: str = ""
    """As the wording has it, if it is one of its words."""
    is_own: bool = True
    """False if it only helps to rank, as a pair of words or one Han character does."""


class Matches(NamedTuple):
    terms: list[Term]
    """With those that the text lacks."""
    phrases: dict[Phrase, list[int]]
    """Where each exact phrase of the wording occurs."""


class Matcher:
    def __init__(self, text: str, addresses: Iterable[tuple[int, int]] = ()) -> None:
        """The addresses behind links are blanked: they repeat a page's words without saying anything."""
        pieces, after = [], 0
        for start, end in addresses:
            if text[start] == "]":
                pieces += [text[after:start], BLANK * (end - start)]
                after = end
        self._text = fold("".join([*pieces, text[after:]]))
        self._words: dict[str, Places] = {}

    def find(self, wording: str) -> Matches:
        wording = wording[:2000]
        versions = _VERSION.findall(fold(wording))
        rest = _VERSION.sub(" ", wording)  # the numbers of a version mean nothing apart
        words = list(dict.fromkeys(keywords(rest) + keywords(_JOINT.sub(" ", rest))))[:_MOST_TERMS]
        spaced = [Term(stem(word), 1.0, self._word(word), word) for word in words if not is_unspaced(word)]
        runs = list(filter(is_unspaced, words))
        terms = [*spaced, *(_pair(*two) for two in pairwise(spaced))]
        terms += [
            Term(one, 1.5, self._pattern(rf"{re.escape(one)}(?![\d]|-\w)", "0123456789."), one) for one in versions
        ]
        terms += [Term(pair, 0.5, self._pattern(pair), pair) for run in runs for pair in pairs(run)][:_MOST_TERMS]
        phrases = {phrase: phrase.find(self._text) for phrase in phrases_in(wording)}
        terms += [Term(name, 1.0, self._symbol(name)) for name in _SYMBOL.findall(fold(rest))[:_MOST_TERMS]]
        terms += [Term(f"`{name}`", 0.5, places) for name in _small_names(rest) if (places := self._alone(name))]
        terms += [Term(f'"{one.text}"', 1.0, dict.fromkeys(places, 1.0)) for one, places in phrases.items()]
        if any(term.places for term in terms):  # one Han character helps to rank, but is too weak to be a match
            han = [one for run in runs for one in run if "\u3400" <= one <= "\u9fff"][:_MOST_TERMS]
            terms += [Term(one, 0.3, self._pattern(one), is_own=False) for one in han]
        return Matches(list({term.name: term for term in reversed(terms)}.values())[::-1], phrases)

    def _word(self, word: str) -> Places:
        if word not in self._words:
            self._words[word] = dict(self._forms(word))
        return self._words[word]

    def _forms(self, word: str) -> Iterator[tuple[int, float]]:
        text, root = self._text, stem(word)
        # Not every form starts with the whole stem: "study" has `studi`, and "making" has `make`.
        start = root[:-1] if len(root) > 3 and root[-1] in "ie" else root if word.startswith(root) else word
        # The text may lower or raise the digits of CO2 and m2.
        pattern = start[:_SHARED_START] if word.isalpha() else _DIGITS.sub(r"[~^]?\g<0>", re.escape(word))
        qualities: dict[str, float] = {}
        for found in re.finditer(f"{pattern}[{_LETTER}]{{0,40}}", text):
            form, at = found[0], found.start()
            if form not in qualities:
                qualities[form] = _quality(word, root, form)
            if not (at and _IS_LETTER(text[at - 1])):
                yield from [(at, qualities[form])] if qualities[form] else ()
            elif qualities[form] == 1 and len(root) >= 4 and word.isalpha():
                yield at, _RELATIVE

    def _pattern(self, pattern: str, never_after: str = "") -> Places:
        starts = (found.start() for found in re.finditer(pattern, self._text))
        return {at: 1.0 for at in starts if not at or self._text[at - 1] not in never_after}

    def _symbol(self, name: str) -> Places:
        """`-f` is not in `--force`, nor in `top-f`."""
        return self._pattern(rf"{re.escape(name)}(?![a-z0-9_-])", "abcdefghijklmnopqrstuvwxyz0123456789_-")

    def _alone(self, name: str) -> Places:
        """Only as a piece of code, or a cell, that has nothing else."""
        return self._pattern(rf"`{re.escape(name)}`") | self._pattern(rf"\| {re.escape(name)} \|")


def _quality(word: str, root: str, form: str) -> float:
    other = stem(form)
    if other == root or form.replace("~", "").replace("^", "") == word:
        return 1.0
    if word.isdigit():
        return 0.8 if form[len(word) :].isalpha() else 0.0  # 1990s, 5th, 16GB
    is_related = len(root) >= _SHARED_START or (len(root) == 4 and form.startswith(word))
    is_related = is_related and other.startswith(root[: round(_MOST_OF_STEM * min(len(root), len(other)))])
    return _RELATIVE if is_related and word.isalpha() else 0.0


def _pair(first: Term, second: Term) -> Term:
    """Two words of the wording that the text has side by side too."""
    places, following = {}, iter(second.places)
    after = -1
    for at in first.places:
        while after <= at:
            after = next(following, 1 << 62)
        if after - at <= len(first.word) + _PAIR_REACH:
            places[at] = first.places[at] * second.places[after]
    return Term(f"{first.name} {second.name}", 0.5, places, is_own=False)


def _small_names(wording: str) -> list[str]:
    """Words such as "or", and signs, which are no terms but may be the names of operators."""
    words = (word.strip(",?") for word in fold(wording).split()[:_MOST_TERMS])
    return [word for word in words if word and (is_stop_word(word) or not any(map(str.isalnum, word)))]
