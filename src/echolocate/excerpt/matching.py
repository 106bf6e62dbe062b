"""Where a question's terms occur in a text.

The text is never tokenised. Each term is looked for directly, so the cost follows the number of occurrences.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple, Protocol

from echolocate.excerpt.exact import BLANK, Phrase, phrases_in
from echolocate.excerpt.structure import ANCHOR
from echolocate.text.markdown import LINK_TARGET
from echolocate.text.terms import fold, is_unspaced, keywords, pairs, stem

_MOST_TERMS = 64
_SHARED_START = 5  # words that begin with this many of the same letters are usually related, in any language
_PHRASE_WEIGHT = 1.0  # beside that of its words
_UNSPOKEN = re.compile(f"{LINK_TARGET}|{ANCHOR.pattern}")
_REST_OF_WORD = re.compile(r"[a-z0-9\u00df-\u0963\u0970-\u0dff]{0,40}")
_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:%[a-z]\b|--?[a-z][\w-]*|\w+(?:(?:[_./-]|::)[a-z0-9]+)+|[a-z]+(?:\+\+|#))", re.ASCII
)
_SMALL_WORD = "(?:and|or|in|is|for|if|as|with|from|of|to|on|by|do|this|then|when|where|any)"
_SMALL_NAME = re.compile(
    rf"""(?i:\b(?:the|an?|than|between|against|vs\.?|versus)\ ({_SMALL_WORD})\b)
      | (?i:\b({_SMALL_WORD})\ (?=(?:operator|keyword|loop|statement|clause|block)s?\b|vs\b|versus\b))
      | \b({_SMALL_WORD.upper()})\b
      | [`"“]({_SMALL_WORD})[`"”]
      | (?<!\S)([-+*/%^&<>=!~?:.@]{{2,3}}|[+*%^<>=!~@])(?=[,?]?(?:\s|$))""",
    re.VERBOSE,
)
"""A word such as "or", or a sign, in a place where the question uses it as a name."""
_DIGITS = re.compile(r"\d+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")

# Forms that no stemmer joins, and words that questions and pages commonly use for one another.
_KINDRED_WORDS = """
    throw thrown raise exception;
    begin began begun start; build built; buy bought purchase; choose chose chosen; die died death dead dying;
    born birth; find found discover determine; give gave given; grow grew grown; hold held; lead led;
    make made create; meet met; pay paid; run ran; say said; sell sold sale; send sent; speak spoke spoken;
    spend spent; take took taken; teach taught; think thought; win won winner; write wrote written author;
    fight fought; become became; come came; see saw seen; know knew known; use used using usage; child children;
    man men; woman women; people person population; marry wife husband spouse; name called; big large size;
    price cost fee pricing; max maximum limit; min minimum; delete remove; install setup; error exception fail;
    config configure setting; option flag parameter argument; folder directory; upgrade update; disable off;
    auth authentication login; env environment; repo repository; require need prerequisite; license licence;
    enable activate; abort cancel terminate; show display; change modify alter; get retrieve obtain;
    leave left; lose lost loss
"""
# Words that shape a question more than they name its subject.
_LIGHT = """
    make get see want way own too just since still really possible thing something everything anything anyone someone
    happen take work need mean give know turn actually exactly instead version
"""
_LIGHT_WORDS = frozenset(map(stem, _LIGHT.split()))
# A question has these words about its answer, and the answer seldom has them. Their absence says nothing.
_ABOUT_THE_ANSWER = """
    ask asked say says said mention mentions mentioned posted poster op author person people original total number
    largest smallest highest lowest best worst most least last first several among without extra keep keeps avoid rid
    long often far higher lower larger smaller better worse huge off out up down over
"""
_NOT_EXPECTED = frozenset(_ABOUT_THE_ANSWER.split())
_MONEY_WORDS = frozenset(map(stem, "price pricing cost fee salary".split()))
_CURRENCIES = "$€£¥₹"
_KINDRED = {stem(word): group.split() for group in _KINDRED_WORDS.split(";") for word in group.split()}


class Occurrence(NamedTuple):
    quality: float
    """1 for the word itself or an inflection of it, less for a relative."""
    position: int


class Term(NamedTuple):
    name: str
    weight: float
    occurrences: dict[int, Occurrence]
    """The best occurrence in each segment that has one."""

    @property
    def is_light(self) -> bool:
        return self.name in _LIGHT_WORDS


class Matches(NamedTuple):
    terms: list[Term]
    """In the question's order. Empty if the text has none that means anything."""
    phrases: dict[Phrase, list[int]]
    """For each exact phrase of the question, the segment of each occurrence."""
    coverage: float
    """The share of the question's words that the text has."""
    words: list[Term]
    """The question's words and Han characters, with those that the text lacks."""
    missing: tuple[str, ...] = ()
    """The telling words that it lacks, as the question spells them."""


class Pieces(Protocol):
    """A text in pieces, as `Segments` is."""

    text: str
    starts: list[int]
    ends: list[int]


class _Texts:
    def __init__(self, texts: Sequence[str]) -> None:
        self.text = "\n".join(texts)
        self.starts = [0, *accumulate(len(text) + 1 for text in texts)][:-1]
        self.ends = [start + len(text) for start, text in zip(self.starts, texts, strict=True)]


Held = dict[str, float]
"""The terms of a question that a text has, by name, each with its quality."""
_Judge = Callable[[str, int], float]


def held_by(texts: Sequence[str], question: str) -> list[Held]:
    held: list[Held] = [{} for _ in texts]
    for term in find_matches(_Texts(texts), question).terms:
        for number, occurrence in term.occurrences.items():
            held[number][term.name] = occurrence.quality
    return held


def term_weights(question: str) -> dict[str, float]:
    """Every term of a question, by name."""
    return {term.name: term.weight for term in find_matches(_Texts([question]), question).terms}


def merged(held: Held, other: Held, share: float = 1.0) -> Held:
    """The better of each term, where those of `other` count for `share`."""
    return held | {term: share * quality for term, quality in other.items() if share * quality > held.get(term, 0.0)}


def find_matches(segments: Pieces, question: str) -> Matches:
    # Addresses and anchors are blanked: they repeat a page's words without saying anything.
    folded = _UNSPOKEN.sub(lambda target: BLANK * len(target[0]), fold(segments.text))
    question = question[:2000]
    words = list(dict.fromkeys(keywords(question) + keywords(_HUMP.sub(" ", question))))[:_MOST_TERMS]
    runs = [word for word in words if is_unspaced(word)]
    roots = {stem(word): word for word in words if not is_unspaced(word)}

    def literal(key: str, weight: float, judge: _Judge = lambda _text, _at: 1.0) -> Term:
        return Term(key, weight, _find(segments, folded, key, judge, {}))

    found = [_word_term(segments, folded, root) for root in roots]
    spaced = found.copy()
    found += [literal(pair, 0.5) for pair in _distinct([pair for run in runs for pair in pairs(run)])]
    coverage = sum(map(_is_present, found)) / max(1, len(found))
    for name in _distinct(_IDENTIFIER.findall(fold(question))):
        is_compound = re.fullmatch("[a-z]+-[a-z]+", name)  # "command-line" is one idea, and its words count already
        found.append(literal(name, 0.3 if is_compound else 1.0, partial(_judge_name, name)))
    for name in _distinct([fold("".join(groups)) for groups in _SMALL_NAME.findall(question)]):
        found.append(literal(name, 1.0, partial(_judge_alone, name)))
    phrases = {}
    for phrase in phrases_in(question):
        positions = phrase.find(folded)
        phrases[phrase] = [max(0, bisect_right(segments.starts, at) - 1) for at in positions]
        occurrences = {segment: Occurrence(1.0, at) for segment, at in zip(phrases[phrase], positions, strict=True)}
        found.append(Term(f'"{phrase.text}"', _PHRASE_WEIGHT, occurrences))
    if not any(map(_is_present, found)):
        return Matches([], phrases, 0.0, [])
    # A Han character has a meaning of its own, which helps to rank but is too weak to count as a match.
    han = [literal(one, 0.4) for one in _distinct([one for one in "".join(runs) if "\u3400" <= one <= "\u9fff"])]
    absent = {term.name for term in spaced if term.weight == 1 and not _is_present(term)}
    asked = dict.fromkeys(word for word in keywords(question)[:_MOST_TERMS] if word not in _NOT_EXPECTED)
    missing = tuple(word for word in asked if stem(word) in absent and not _is_in_compound(word, folded))
    return Matches(
        [term for term in found + han if term.occurrences], phrases, coverage, spaced + han or found, missing
    )


def _is_present(term: Term) -> bool:
    return any(occurrence.quality >= 0.5 for occurrence in term.occurrences.values())


def _is_in_compound(word: str, folded: str) -> bool:
    """As "cron" is in "cronjob" and "ssl" in "openssl". That is a weak match, but the text does not lack the word."""
    return len(word) > 2 and word.isalpha() and re.search(rf"{word}(?:\b|(?<![^\W_]{word}))", folded) is not None


def _distinct(keys: list[str]) -> list[str]:
    return list(dict.fromkeys(keys))[:_MOST_TERMS]


def _word_term(segments: Pieces, folded: str, root: str) -> Term:
    occurrences = _find(
        segments, folded, root[:_SHARED_START] if root.isalpha() else root, partial(_judge_word, root), {}
    )
    for other in _distinct([stem(word) for word in _KINDRED.get(root, ())]):
        if other != root:
            _find(segments, folded, other, partial(_judge_kindred, other), occurrences)
    for sign in _CURRENCIES if root in _MONEY_WORDS else ():  # a shop shows "$30" without the word "price"
        _find(segments, folded, sign, _judge_amount, occurrences)
    if root[0].isalpha() and _DIGITS.search(root):  # CO2 and m2, whose digits the text may lower or raise
        for marked in (r"~\g<0>~", r"^\g<0>^"):
            _find(segments, folded, _DIGITS.sub(marked, root), _judge_start, occurrences)
    if not occurrences and len(root) >= _SHARED_START and root.isalpha():
        _find(segments, folded, root[:2], partial(_judge_misspelt, root), occurrences)
    says_little = root in _LIGHT_WORDS or (len(root) == 1 and not root.isdigit())
    return Term(root, 0.4 if says_little else 1.0, occurrences)


def _find(
    segments: Pieces, folded: str, key: str, judge: _Judge, occurrences: dict[int, Occurrence]
) -> dict[int, Occurrence]:
    at = folded.find(key)
    while at >= 0:
        resume = at + len(key)
        if quality := judge(folded, at):
            segment = bisect_right(segments.starts, at) - 1
            if segment not in occurrences or quality > occurrences[segment].quality:
                occurrences[segment] = Occurrence(quality, at)
            if quality == 1:
                resume = max(resume, segments.ends[segment])
        at = folded.find(key, resume)
    return occurrences


def _judge_word(root: str, folded: str, at: int) -> float:
    if at and _word_at(folded, at - 1):
        # The tail of a compound: readTimeout, Lieferzeit.
        return 0.5 if len(root) >= 4 and root.isalpha() and stem(_word_at(folded, at)) == root else 0.0
    word = _word_at(folded, at)
    other = stem(word)
    if other == root or word == root:
        return 1.0
    if root.isdigit():
        return 0.8 if word.startswith(root) and word[len(root) :].isalpha() else 0.0  # 1990s, 5th, 16GB
    if len(root) >= 4 and (word.startswith(root) or root.startswith(other)):
        return 0.7 if min(len(root), len(other)) >= _SHARED_START else 0.4
    return 0.4 if len(root) >= _SHARED_START else 0.0


def _judge_start(folded: str, at: int) -> float:
    return 0.0 if at and _word_at(folded, at - 1) else 1.0


def _judge_kindred(root: str, folded: str, at: int) -> float:
    return 0.6 if not (at and _word_at(folded, at - 1)) and stem(_word_at(folded, at)) == root else 0.0


def _judge_amount(folded: str, at: int) -> float:
    return 0.6 if _DIGITS.search(folded, max(at - 2, 0), at + 3) else 0.0


def _judge_misspelt(root: str, folded: str, at: int) -> float:
    """The same word but for one letter added, dropped or changed, or two swapped."""
    if at and folded[at - 1].isalnum():
        return 0.0
    other = stem(_word_at(folded, at))
    same = next((index for index, (a, b) in enumerate(zip(root, other, strict=False)) if a != b), len(other))
    ours, theirs = root[same:], other[same:]
    is_close = ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:] or ours[1::-1] + ours[2:] == theirs
    return 0.45 if is_close else 0.0


def _judge_name(name: str, folded: str, at: int) -> float:
    """`--force` is not in `--force-with-lease`, nor `max_age` in `s_max_age`."""
    before, after = folded[at - 1 : at], folded[at + len(name) : at + len(name) + 1]
    return 0.0 if any(edge.isascii() and (edge.isalnum() or edge in ("-", "_")) for edge in (before, after)) else 1.0


def _judge_alone(name: str, folded: str, at: int) -> float:
    """Only as a piece of code, or a cell, that has nothing else."""
    before, after = folded[max(at - 2, 0) : at], folded[at + len(name) : at + len(name) + 2]
    return float((before[-1:], after[:1]) == ("`", "`") or (before, after) == ("| ", " |"))


def _word_at(folded: str, at: int) -> str:
    match = _REST_OF_WORD.match(folded, at)
    return match[0] if match else ""
