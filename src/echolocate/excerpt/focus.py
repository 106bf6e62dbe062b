"""The passages of a text that answer a question, within a budget of characters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from echolocate.core.document import Document
from echolocate.excerpt.exact import Phrase
from echolocate.excerpt.matching import Matches, find_matches
from echolocate.excerpt.ranking import PLAIN, WEAK, Standing, rank, share_held
from echolocate.excerpt.segments import Scope, Segments
from echolocate.excerpt.selection import GAP, Selection
from echolocate.excerpt.structure import Structure
from echolocate.excerpt.wide_tables import WideTable
from echolocate.text.markdown import last_break, unlinked
from echolocate.text.terms import fold

_MOST_NEAR_MISSES = 5
_MOST_MENTIONS = 500
_IN_NAMED_ENTRY = 1.5
_LEADERS = 5
_NAME = re.compile(r"[a-z0-9]+[+#]*|[^\W_]")


class Focus(NamedTuple):
    passages: str | None
    """None when nothing in the text matches the question."""
    counts: dict[Phrase, int]
    """How often each exact phrase of the question occurs."""
    coverage: float
    """The share of the question's words that the text has."""
    missing: tuple[str, ...] = ()
    """The words that it lacks, unless a passage has nearly all of the question without them."""
    strength: float = 1.0
    """The share of the question that the best passage has, with its labels and the text next to it."""
    places: tuple[int, ...] = ()
    """Where the best passages start, if they plainly answer the question."""
    narrowed: tuple[int, ...] = ()
    """Where the rows start that are quoted without some of their columns."""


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
    counts = {phrase: len(found) for phrase, found in matches.phrases.items()}
    if not matches.terms or len(structure.text) <= max_chars:
        return Focus(structure.text if matches.terms else None, counts, matches.coverage)
    named = _named_entries(segments, matches)
    favoured = {*named, *_named_tabs(segments, question)}

    def standing(segment: int) -> float:
        return _IN_NAMED_ENTRY if favoured and not favoured.isdisjoint(segments.scopes(segment)) else 1.0

    ranked = best_first(segments, matches, question, max_chars, standing)
    entry = next((scope for scope in segments.scopes(ranked[0]) if scope in named), None)
    strength = max(share_held(segments, matches.words, segment) for segment in ranked[:_LEADERS])
    is_plain = strength > WEAK if entry else strength >= PLAIN and not matches.missing
    if entry and is_plain:
        ranked = _about(segments, matches, ranked, named)
    places = tuple(segments.starts[one] for one in ranked[:_LEADERS]) if is_plain else ()
    selection = Selection(segments, max_chars, question)
    passages = _best_passages(selection, segments, matches, ranked, entry)
    missing = matches.missing if strength < PLAIN else ()
    return Focus(passages, counts, matches.coverage, missing, strength, places, (*selection.narrowed_rows(),))


def _named_entries(segments: Segments, matches: Matches) -> dict[Scope, Phrase]:
    """The headings and terms that have an identifier of the question in their name, and not only as a parameter."""
    named = {}
    for phrase, found in matches.phrases.items():
        for segment in found[:_MOST_MENTIONS]:
            scope = segments.opens(segment)
            if not scope or scope.label.kind not in ("heading", "term") or scope.label.level == 1:
                continue
            if phrase.find(fold(unlinked(segments.quote(segment)).partition("(")[0])):
                named[scope] = phrase
    return named


def _named_tabs(segments: Segments, question: str) -> Iterator[Scope]:
    """The tabs and boxes whose whole title is in the question. Their neighbours say much the same in the same words."""
    asked = _spelled(question)
    for label in segments.structure.labels:
        is_named = label.kind == "title" and (title := _spelled(segments.text[label.start : label.end])).strip()
        if is_named and title in asked and (scope := segments.opens(segments.at(label.start))):
            yield scope


def _spelled(text: str) -> str:
    return f" {' '.join(_NAME.findall(fold(text)))} "


def _about(segments: Segments, matches: Matches, ranked: list[int], named: dict[Scope, Phrase]) -> list[int]:
    """The leaders, and what is in the named entries or speaks of them. The rest is about other entries."""

    def is_inside(segment: int) -> bool:
        return not named.keys().isdisjoint(segments.scopes(segment))

    mentions = {
        segments.block_of[segment]
        for phrase, found in matches.phrases.items()
        if phrase in named.values() or not any(map(is_inside, found))
        for segment in found
    }
    return [
        segment
        for place, segment in enumerate(ranked)
        if place < _LEADERS or is_inside(segment) or segments.block_of[segment] in mentions
    ]


def best_first(
    segments: Segments, matches: Matches, question: str, max_chars: int, standing: Standing, *, is_site: bool = False
) -> list[int]:
    """The segments worth quoting within `max_chars`. Quoted phrases narrow them."""
    ranked = rank(segments, matches, question, 20 + max_chars // 60, standing, is_site=is_site)
    if quoted := [one for phrase, found in matches.phrases.items() if phrase.is_quoted for one in found]:
        return _holding(segments, ranked, quoted)
    if not all(found for phrase, found in matches.phrases.items() if phrase.is_quoted):
        return ranked[:_MOST_NEAR_MISSES]
    return ranked


def _best_passages(
    selection: Selection, segments: Segments, matches: Matches, ranked: list[int], entry: Scope | None
) -> str:
    best = ranked[0]
    if not selection.take(best, place=0):
        rarest_first = sorted(matches.terms, key=lambda term: len(term.occurrences) / term.weight)
        positions = (term.occurrences[best].position for term in rarest_first if best in term.occurrences)
        return _around(segments, best, next(positions, segments.starts[best]), selection.room)
    if entry:
        selection.take_whole(range(entry.own.stop, entry.stop))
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
    if segments.is_row(segment):
        name, cell = WideTable(segments.structure, segments.block(segment)).name_at(position)
        return _start(f"{name}: {unlinked(cell.value)}", max_chars)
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
