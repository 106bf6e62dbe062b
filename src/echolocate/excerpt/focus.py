"""The passages of a text that answer a question, within a budget of characters."""

from __future__ import annotations

from typing import NamedTuple

from echolocate.core.document import Document
from echolocate.excerpt.exact import Phrase
from echolocate.excerpt.matching import Matches, find_matches
from echolocate.excerpt.ranking import Standing, rank
from echolocate.excerpt.segments import Segments
from echolocate.excerpt.selection import GAP, Selection
from echolocate.excerpt.structure import Structure
from echolocate.text.markdown import last_break, unlinked

_MOST_NEAR_MISSES = 5


class Focus(NamedTuple):
    passages: str | None
    """None when nothing in the text matches the question."""
    counts: dict[Phrase, int]
    """How often each exact phrase of the question occurs."""
    coverage: float
    """The share of the question's words that the text has."""


def focus(text: str, question: str, max_chars: int) -> str:
    """The passages of `text` that best answer `question`, or its start if none does. At most `max_chars` long.

    Passages come in the text's order, under their headings, with `[…]` wherever something was left out between
    them. Code blocks and tables are whole where they fit. A text that fits is returned as it is.
    """
    if len(text) <= max_chars:
        return text
    return passages(text, question, max_chars) or _start(text, max_chars)


def passages(text: str, question: str, max_chars: int) -> str | None:
    """As `focus`, but None when nothing in the text matches the question."""
    return find_passages(Structure(Document(text)), question, max_chars).passages


def find_passages(structure: Structure, question: str, max_chars: int) -> Focus:
    if not question.strip():
        return Focus(None, {}, 0.0)
    segments = Segments(structure)
    matches = find_matches(segments, question)
    if not matches.terms:
        passages = None
    elif len(structure.text) <= max_chars:
        passages = structure.text
    else:
        passages = _best_passages(segments, matches, question, max_chars)
    return Focus(passages, {phrase: len(found) for phrase, found in matches.phrases.items()}, matches.coverage)


def best_first(
    segments: Segments, matches: Matches, question: str, max_chars: int, standing: Standing | None = None
) -> list[int]:
    """The segments worth quoting within `max_chars`. Quoted phrases narrow them."""
    ranked = rank(segments, matches.terms, question, 20 + max_chars // 60, standing)
    if quoted := [one for phrase, found in matches.phrases.items() if phrase.is_quoted for one in found]:
        return _holding(segments, ranked, quoted)
    if not all(found for phrase, found in matches.phrases.items() if phrase.is_quoted):
        return ranked[:_MOST_NEAR_MISSES]
    return ranked


def _best_passages(segments: Segments, matches: Matches, question: str, max_chars: int) -> str:
    ranked = best_first(segments, matches, question, max_chars)
    selection = Selection(segments, max_chars)
    best = ranked[0]
    if not selection.take(best, place=0):
        rarest_first = sorted(matches.terms, key=lambda term: len(term.occurrences) / term.weight)
        positions = (term.occurrences[best].position for term in rarest_first if best in term.occurrences)
        return _around(segments, best, next(positions, segments.starts[best]), max_chars)
    for place, segment in enumerate(ranked[1:], start=1):
        selection.take(segment, place=place)
    selection.complete_paragraphs(ranked)
    return str(selection)


def _holding(segments: Segments, ranked: list[int], quoted: list[int]) -> list[int]:
    """The segments that hold a quoted phrase or stand under a label that does, best first. The rest are near misses."""
    holders = set(quoted)

    def holds(segment: int) -> bool:
        return segment in holders or any(one in holders for scope in segments.scopes(segment) for one in scope.own)

    unranked = [segment for segment in quoted[: len(ranked) + 20] if not segments.is_entry(segment)]
    return list(dict.fromkeys([*filter(holds, ranked), *unranked])) or quoted[:1]


def _around(segments: Segments, segment: int, position: int, max_chars: int) -> str:
    """The part around `position` of a segment that is too long for the budget."""
    head = unlinked(segments.text[segments.starts[segment] : position])
    tail = unlinked(segments.text[position : segments.ends[segment]])
    room = max_chars - len(GAP) - 1
    lead = max(room // 2, room - len(tail))
    if len(head) + len(tail) <= max_chars or len(head) <= lead:
        return _start(head + tail, max_chars)
    if room < 20:
        return _start(tail, max_chars)
    head = head[-lead:]
    return f"{GAP} " + _start(head[head.find(" ", 0, 20) + 1 :] + tail, room)


def _start(text: str, max_chars: int) -> str:
    room = max_chars - len(GAP) - 1
    if len(text) <= max_chars or room < 20:
        return text[: max(0, max_chars)]
    return f"{text[: last_break(text, room // 2, room)].rstrip()} {GAP}"
