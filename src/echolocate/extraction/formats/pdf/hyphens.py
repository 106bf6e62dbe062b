"""Whether a hyphen at the end of a PDF's line belongs to the word, or only breaks it."""

from __future__ import annotations

import re

BREAK = "\ufffe"
"""What PDFium leaves in place of such a hyphen and the line end after it."""

_WORD = re.compile(rf"[\w{BREAK}-]+")
_BROKEN_WORD = re.compile(rf"(?<![\w{BREAK}-])[\w-]*+{BREAK}[\w{BREAK}-]*+")
_ENDING = re.compile(r"(?:[st]?ions?|ments?|t?ing|ness|i?ty|i?ties|[ai]ble|t?ives?|tures?|ly|t?ed|ers?)")
_WHOLE_WORD = 4  # letters; shorter words turn up as syllables all the time
_LONGEST_WORD = 100


def mended(pages: list[str]) -> list[str]:
    """The pages with each `BREAK` turned into a hyphen or into nothing."""
    if not any(BREAK in page for page in pages):
        return pages
    words = set(_WORD.findall(" ".join({token for page in pages for token in page.split()})))
    known = {word.lower().strip("-") for word in words if BREAK not in word}
    broken = [word for word in words if BREAK in word and len(word) <= _LONGEST_WORD]
    verdicts = {word: _is_compound(word, known) for word in broken}
    certain = [verdict for verdict in verdicts.values() if verdict is not None]
    # Browsers and word processors break lines only at real hyphens. A typesetter shows itself by doing otherwise.
    splits_words = certain.count(False) * 10 >= certain.count(True) or len(certain) < 3

    def mend(match: re.Match[str]) -> str:
        word = match[0]
        keep = verdicts.get(word, True)
        if keep is None:
            parts = word.lower().split(BREAK)
            keep = not splits_words or all(len(part) >= _WHOLE_WORD and part in known for part in parts)
        return word.replace(BREAK, "-" if keep else "")

    return [_BROKEN_WORD.sub(mend, page) if BREAK in page else page for page in pages]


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
