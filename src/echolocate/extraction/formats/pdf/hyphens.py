"""Whether a hyphen at the end of a PDF's line belongs to the word, or only breaks it."""

from __future__ import annotations

import re

from echolocate.extraction.layout.lines import BREAK

_WORD = re.compile(rf"[\w{BREAK}-]+")
_BROKEN_WORD = re.compile(rf"(?<![\w{BREAK}-])[\w-]*+{BREAK}[\w{BREAK}-]*+")
_ENDING = re.compile(r"(?:[st]?ions?|ments?|t?ing|ness|i?ty|i?ties|[ai]ble|t?ives?|tures?|ly|t?ed|ers?)")
_WHOLE_WORD = 4  # letters; shorter words turn up as syllables all the time
_LONGEST_WORD = 100


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(" ".join(set(text.split()))))


class Spelling:
    """How a document spells its words, which tells what each `BREAK` stands for."""

    def __init__(self, words: set[str], *, is_typeset: bool) -> None:
        self._known = {word.lower().strip("-") for word in words if BREAK not in word}
        verdicts = [_is_compound(word, self._known) for word in words if BREAK in word and len(word) <= _LONGEST_WORD]
        split, compound = verdicts.count(False), verdicts.count(True)
        # Browsers and word processors break lines only at real hyphens. A typesetter shows itself by doing otherwise.
        self._splits_words = split * 10 >= max(compound, 1) or (is_typeset and split + compound < 3)

    def mended(self, text: str) -> str:
        """With each `BREAK` turned into a hyphen or into nothing."""
        return _BROKEN_WORD.sub(self._mend, text) if BREAK in text else text

    def _mend(self, match: re.Match[str]) -> str:
        word = match[0]
        keep = len(word) > _LONGEST_WORD or _is_compound(word, self._known)
        if keep is None:
            parts = word.lower().split(BREAK)
            keep = not self._splits_words or all(len(part) >= _WHOLE_WORD and part in self._known for part in parts)
        return word.replace(BREAK, "-" if keep else "")


def _is_compound(word: str, known: set[str]) -> bool | None:
    """None when neither the word's shape nor the rest of the document tells."""
    joined, hyphenated = (word.lower().strip("-").replace(BREAK, joint) for joint in ("", "-"))
    if hyphenated in known:
        return True
    if joined in known and "-" not in word:
        return False
    left, _, right = word.partition(BREAK)
    if _ENDING.fullmatch(right):
        return False
    edges = left[-1:] + right[:1]
    if "-" in word or BREAK in right or not edges.isalpha():
        return True
    if not edges.islower() and not word.isupper():
        return True
    return False if f"{joined}s" in known or joined.removesuffix("s") in known else None
