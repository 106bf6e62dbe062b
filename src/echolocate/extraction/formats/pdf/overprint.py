"""Text that is drawn twice in one place, to look bold or to cross the edge of a shade."""

from __future__ import annotations

import re
from dataclasses import replace

from echolocate.extraction.layout.shapes import Word

_PLAIN = re.compile(r"[-$%.,A-Za-z0-9]+")
_SLACK = 0.1  # ems
_MOST_COMPARED = 12


def printed_once(words: list[Word]) -> list[Word]:
    words = list(map(_in_printed_order, words))
    rows: list[list[Word]] = []
    for word in sorted((word for word in words if 0 < len(word.edges) < 200), key=lambda word: word.bottom):
        if rows and word.bottom - rows[-1][0].bottom < _SLACK * word.size:
            rows[-1].append(word)
        else:
            rows.append([word])
    copies: set[Word] = set()
    for row in rows:
        reaching: list[Word] = []
        for word in sorted(row, key=lambda word: word.left):
            reaching = [other for other in reaching[-_MOST_COMPARED:] if other.right > word.left + 1]
            for other in reaching:
                short, long = (word, other) if len(word.text) <= len(other.text) else (other, word)
                if long not in copies and _is_a_copy(short, long):
                    copies.add(short)
            reaching.append(word)
    return [word for word in words if word not in copies] if copies else words


def _in_printed_order(word: Word) -> Word:
    """Where only the second copy of 1.7 has its point, PDFium keeps 17 from the first and puts the point after it."""
    edges = word.edges
    if len(edges) < 2 or edges[-1] > max(edges) - _SLACK * word.size or not _PLAIN.fullmatch(word.text):
        return word
    edges, letters = zip(*sorted(zip(word.edges, word.text, strict=True)), strict=True)
    return replace(word, left=edges[0], text="".join(letters), edges=edges)


def _is_a_copy(part: Word, whole: Word) -> bool:
    places = list(zip(whole.text, whole.edges, strict=True))
    return all(
        any(letter == other and abs(x - at) < _SLACK * part.size for other, at in places)
        for letter, x in zip(part.text, part.edges, strict=True)
    )
