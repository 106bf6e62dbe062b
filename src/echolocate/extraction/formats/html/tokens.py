"""Many short texts cut into hashed words and counted by kind of character, all at once and in any script.

A word is a run of letters, known by its first six; a run of digits, known by its length; or one character of a script
that is written without spaces. A term is a word or two neighbouring words.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]

SPACE, LOWER, UPPER, DIGIT, UNSPACED, STOP, COMMA, COLON, QUOTE, CURRENCY, SYMBOL, END = range(12)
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
        (" \n\t", SPACE),
        (".!?。！？।؟", STOP),
        (",;，、；،", COMMA),
        (":：", COLON),
        ('"“”«»„「」', QUOTE),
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
    words: int
    """How many of the terms are single words."""
    kinds: Integers
    """For each text, how many characters it has of each kind."""


def cut_into_terms(texts: Sequence[str]) -> Terms:
    # The parser lets no NUL into text, so it can end each text.
    joined = "\0".join([*texts, ""])
    codes = np.frombuffer(joined.encode("utf-16-le", "replace"), dtype=np.uint16).astype(np.intp)
    kind = _KIND.take(codes)
    is_end = kind == END
    owner = is_end.cumsum() - is_end
    kinds = np.bincount(owner * KINDS + kind, minlength=len(texts) * KINDS).reshape(-1, KINDS)

    in_word = (kind >= LOWER) & (kind <= UNSPACED)
    before, here = kind[:-1], kind[1:]
    continues = np.zeros(len(kind), dtype=bool)  # `camelCase` is two words
    continues[1:] = ((before == here) & (here != UNSPACED)) | ((before == UPPER) & (here == LOWER))
    continues &= in_word
    starts = (in_word & ~continues).nonzero()[0]
    folded = _FOLDED.take(codes)
    words = folded.take(starts) * _MULTIPLIERS[0]
    goes_on = np.ones(len(starts), dtype=bool)
    for offset in range(1, _STEM):
        places = starts + offset
        goes_on &= continues.take(places, mode="clip")
        words += folded.take(places, mode="clip") * _MULTIPLIERS[offset] * goes_on
    words ^= words >> 15
    owners = owner[starts]
    paired = owners[:-1] == owners[1:]
    pairs = (words[:-1] * _PAIRING + words[1:])[paired]
    return Terms(np.concatenate([words, pairs]), np.concatenate([owners, owners[1:][paired]]), len(words), kinds)


class Vocabulary:
    """Sorted hashes of terms, to look other terms up in."""

    def __init__(self, hashes: NDArray[np.uint32]) -> None:
        self.hashes = hashes
        self._sieve = np.zeros(0x10000, dtype=bool)  # spares most of the binary searches
        self._sieve[hashes & 0xFFFF] = True

    def __len__(self) -> int:
        return len(self.hashes)

    def look_up(self, hashes: NDArray[np.uint32]) -> tuple[Integers, Integers]:
        """Which of the hashes it has, and their places in it."""
        likely = self._sieve.take(hashes & 0xFFFF).nonzero()[0]
        candidates = hashes[likely]
        places = self.hashes.searchsorted(candidates)
        found = self.hashes.take(places, mode="clip") == candidates
        return likely[found], places[found]
