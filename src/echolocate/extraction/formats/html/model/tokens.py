"""Many short texts cut into hashed words and counted by kind of character, all at once and in any script.

A word is a run of letters, known by its first six; a run of digits, known by its length; or one character of a script
that is written without spaces. A term is a word or two neighbouring words.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]

SYMBOL, LOWER, UPPER, DIGIT, UNSPACED, PUNCTUATION, COLON, CURRENCY, END = range(9)
KINDS = END + 1
_STEM = 6
_MULTIPLIERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F, 0x165667B1, 0xD3A2646D], dtype=np.uint32)
_PAIRING = np.uint32(0x01000193)


def _character_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    kinds = np.full(0x10000, LOWER, dtype=np.uint8)
    folded = np.arange(0x10000, dtype=np.uint32)
    for first, last, kind in (
        (0x0000, 0x00BF, SYMBOL),
        (0x0061, 0x007A, LOWER),
        (0x0030, 0x0039, DIGIT),
        (0x2000, 0x303F, SYMBOL),
        (0x3040, 0x9FFF, UNSPACED),
        (0xD800, 0xFFFF, SYMBOL),
    ):
        kinds[first : last + 1] = kind
    for first, last in ((0x41, 0x5A), (0xC0, 0xDE), (0x391, 0x3A9), (0x410, 0x42F)):  # Latin, Greek and Cyrillic
        kinds[first : last + 1] = UPPER
        folded[first : last + 1] += 32
    for characters, kind in (
        (".!?。！？।؟,;，、；،", PUNCTUATION),
        (":：", COLON),
        ("$€£¥￥₹", CURRENCY),
        ("\0", END),
    ):
        kinds[list(map(ord, characters))] = kind
    folded[kinds == DIGIT] = ord("0")
    return kinds, folded


_KIND, _FOLDED = _character_tables()


class Terms(NamedTuple):
    hashes: NDArray[np.uint32]
    """The words of all the texts, and then their pairs."""
    owners: Integers
    """The index of the text that each term is from."""
    kinds: Integers
    """For each text, how many characters it has of each kind."""


def cut_into_terms(*groups: Sequence[str]) -> list[Terms]:
    """The terms of each group of texts. Several groups take little longer than one."""
    # The parser lets no NUL into text, so it can end each text.
    joined = "\0".join([*chain(*groups), ""])
    codes = np.frombuffer(joined.encode("utf-16-le", "replace"), dtype=np.uint16).astype(np.intp)
    kind = _KIND.take(codes)
    bounds = np.concatenate([[0], (kind == END).nonzero()[0] + 1])
    count = len(bounds) - 1
    owner = np.arange(count).repeat(bounds[1:] - bounds[:-1])
    kinds = np.bincount(owner * KINDS + kind, minlength=count * KINDS).reshape(-1, KINDS)
    starts, words = _hash_words(codes, kind)
    owners = owner.take(starts)

    result = []
    for first, past in pairwise(accumulate(map(len, groups), initial=0)):
        start, end = owners.searchsorted((first, past))
        result.append(_with_pairs(words[start:end], owners[start:end] - first, kinds[first:past]))
    return result


def _hash_words(codes: Integers, kind: NDArray[np.uint8]) -> tuple[Integers, NDArray[np.uint32]]:
    """Where each word starts, and its hash."""
    in_word = (kind >= LOWER) & (kind <= UNSPACED)
    before, here = kind[:-1], kind[1:]
    continues = np.zeros(len(kind), dtype=bool)  # `camelCase` is two words
    continues[1:] = ((before == here) & (here != UNSPACED)) | ((before == UPPER) & (here == LOWER))
    continues &= in_word
    starts = (in_word & ~continues).nonzero()[0]
    folded = _FOLDED.take(codes)
    words = folded.take(starts) * _MULTIPLIERS[0]
    goes_on = np.ones(len(starts), dtype=bool)
    for offset in range(1, min(_STEM, len(codes))):
        goes_on &= continues[offset:].take(starts, mode="clip")
        words += folded[offset:].take(starts, mode="clip") * _MULTIPLIERS[offset] * goes_on
    return starts, words ^ (words >> 15)


def _with_pairs(words: NDArray[np.uint32], owners: Integers, kinds: Integers) -> Terms:
    paired = owners[:-1] == owners[1:]
    pairs = (words[:-1] * _PAIRING + words[1:])[paired]
    return Terms(np.concatenate([words, pairs]), np.concatenate([owners, owners[1:][paired]]), kinds)


class Vocabulary:
    """Sorted hashes of at most 65,535 terms, to look other terms up in."""

    def __init__(self, hashes: NDArray[np.uint32]) -> None:
        self.hashes = hashes
        # For each value of a hash's top 16 bits, one more than the first place that has it. It spares most searches.
        self._firsts = np.zeros(0x10000, dtype=np.uint16)
        self._firsts[hashes[::-1] >> 16] = np.arange(len(hashes), 0, -1)

    def __len__(self) -> int:
        return len(self.hashes)

    def look_up(self, hashes: NDArray[np.uint32]) -> tuple[Integers, Integers]:
        """Which of the hashes it has, and their places in it."""
        firsts = self._firsts.take(hashes >> 16)
        likely = (firsts > 0).nonzero()[0]
        candidates, places = hashes.take(likely), firsts.take(likely).astype(np.intp) - 1
        later = (self.hashes.take(places) < candidates).nonzero()[0]
        places[later] = self.hashes.searchsorted(candidates.take(later))
        found = self.hashes.take(places, mode="clip") == candidates
        return likely[found], places[found]
