"""Whether the text outside a page's main content has something for a question that the reply lacks."""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple

from echolocate.core.document import Document
from echolocate.core.note import Note, own
from echolocate.excerpt.exact import phrases_in
from echolocate.excerpt.matching import held_by, term_weights
from echolocate.text.terms import fold, is_unspaced, keywords, pairs, stem

_SAME_WORD = 0.8  # the least quality of a match; a menu has a relative of almost any word
_LEAST_WEIGHT = 0.5
# Shares of the question.
_MUCH = 0.25
_MOST = 0.6
_MOST_NAMED = 4


class Match(NamedTuple):
    """How much of a question a text has, as shares of the question."""

    anywhere: float
    together: float
    """In one line."""


class Rest(NamedTuple):
    phrases: frozenset[str] = frozenset()
    """The exact phrases of the question that it has."""
    notes: tuple[Note, ...] = ()
    """Set if it has words of the question that the reply lacks, or as many of them in one line."""
    is_promising: bool = False
    """It adds enough to be worth reading the whole page."""


def search_rest(document: Document, question: str, shown: str) -> Rest:
    # A table of contents repeats the headings.
    lines = [line for line in document.rest.split("\n") if line not in shown and line not in document.title]
    in_rest = _lines(lines, question) if lines else []
    asked = phrases_in(question)
    folded = fold(document.rest) if asked else ""
    phrases = frozenset(phrase.text for phrase in asked if phrase.find(folded))
    if not in_rest:
        return Rest(phrases)
    weights, in_reply = _weights(question), _lines([document.title, *shown.split("\n")], question)
    added = set(weights).intersection(set().union(*in_rest)).difference(*in_reply)
    reply, together = _match(in_reply, weights), _match(in_rest, weights).together
    is_closer = together > max(reply.together, _MOST)
    is_as_close = together >= reply.together > _MOST
    if not (added or is_closer or is_as_close):
        return Rest(phrases)
    gain = sum(weights[term] for term in added)
    # In Chinese, many of a question's pairs of characters span two words, and no text has them.
    asked_for = 1.0 if question.isascii() else reply.anywhere + gain
    is_promising = is_closer or (gain > 0 and (not reply.anywhere or gain >= _MUCH * asked_for))
    words = _as_written(added or set().union(*in_rest), question, fold("\n".join(lines)))
    return Rest(phrases, (_note(words),), is_promising)


def match_of(text: str, question: str) -> Match:
    return _match(_lines(text.split("\n"), question), _weights(question))


def _lines(lines: list[str], question: str) -> list[set[str]]:
    """The question's terms in each line that has any."""
    held = held_by(lines, question)
    return [{term for term, quality in line.items() if quality >= _SAME_WORD} for line in held if line]


def _weights(question: str) -> dict[str, float]:
    """Each term's share. One Han character, or a word such as "get", is too weak to count."""
    weights = {term: weight for term, weight in term_weights(question).items() if weight >= _LEAST_WEIGHT}
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def _match(lines: list[set[str]], weights: dict[str, float]) -> Match:
    def share(terms: set[str]) -> float:
        return sum(weight for term, weight in weights.items() if term in terms)

    return Match(share(set().union(*lines)), max(map(share, lines), default=0.0))


def _as_written(terms: set[str], question: str, text: str) -> list[str]:
    """The words of the folded `text` that match `terms`."""
    words: list[str] = []
    for word in keywords(question):
        if is_unspaced(word):
            words += _stretches(word, terms, text)
        elif (root := stem(word)) in terms:
            forms = (found[0] for found in re.finditer(rf"{re.escape(root)}[^\W_\u3041-\ud7a3]*", text))
            words += islice((form for form in forms if stem(form) == root), 1)
    return list(dict.fromkeys(words)) or sorted(term.strip('"') for term in terms)


def _stretches(run: str, terms: set[str], text: str) -> list[str]:
    """The pairs of `run` that are among `terms`. They are joined only where `text` has them joined."""
    found: list[str] = []
    for at, pair in enumerate(pairs(run)):
        if pair not in terms:
            continue
        if found and run[: at + 1].endswith(found[-1]) and found[-1] + pair[1:] in text:
            found[-1] += pair[1:]
        else:
            found.append(pair)
    return found


def _note(words: list[str]) -> Note:
    return Note(
        "Text outside the main content also matches: {words}. Set whole_page to search it.",
        "正文之外的文字也有匹配：{words}。设置 whole_page 可在其中查找。",
        words=own(", ".join(words[:_MOST_NAMED])[:100]),  # the caller's words
    )
