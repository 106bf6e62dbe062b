"""Fractions and roots, which are printed with a bar. Left in pieces, a half would read as 1 and 2, or as 12."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import takewhile

from echolocate.extraction.layout.lines import lines_of
from echolocate.extraction.layout.shapes import BBox, Drawing, Rule, Word, between, bounds

_LONGEST_BAR = 250  # points
_MOST_WORDS = 60
_ONE_TERM = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+")


def with_fractions(words: list[Word], drawing: Drawing) -> list[Word]:
    """Each fraction as one word, such as `1/2` or `(a + b)/c`. Its bar is taken out of the drawing."""
    bars = [rule for rule in (*drawing.level, *drawing.dashes) if rule.end - rule.start < _LONGEST_BAR]
    by_height = sorted(range(len(words)), key=lambda index: words[index].y) if bars else []
    heights = [words[index].y for index in by_height]
    replaced: dict[Word, Word | None] = {}
    for bar in sorted(bars, key=lambda rule: rule.start - rule.end):
        level = by_height[bisect_left(heights, bar.at - 3) : bisect_left(heights, bar.at + 3)]
        beside = next((words[index] for index in level if _is_beside(words[index], bar)), None)
        if not beside:
            continue
        over = by_height[bisect_left(heights, bar.at - beside.size) : bisect_left(heights, bar.at)]
        first = next((index for index in reversed(over) if _is_within(words[index], bar, beside.size)), None)
        parts = [] if first is None else _drawn_with(words, first, bar, beside.size)
        if replaced.keys().isdisjoint(parts) and (text := _written(parts, bar, beside.size)):
            left, right = bar.start + 1.2, bar.end - 1.2  # so that a space parts it from its neighbours
            fraction = Word(left, beside.top, right, beside.bottom, text, beside.size, parts[0].order + 1)
            replaced |= dict.fromkeys(parts) | {parts[0]: fraction}
            for rules in (drawing.level, drawing.dashes):
                rules[:] = [rule for rule in rules if rule != bar]
    return [kept for word in words if (kept := replaced.get(word, word))] if replaced else words


def with_roots(words: list[Word], drawing: Drawing) -> list[Word]:
    """Brackets take the place of a root's bar, or the root of a + b would read as that of a."""
    for at, sign in enumerate(words):
        bars = between(drawing.level, sign.top - sign.size, sign.y) if sign.text.endswith("√") else ()
        if not (bar := next((rule for rule in bars if abs(rule.start - sign.right) < 1), None)):
            continue
        under = _under(bar, words[at + 1 : at + _MOST_WORDS])
        if len(lines_of(under)) != 1:  # a fraction under the bar must be read first
            continue
        drawing.level.remove(bar)
        last, main = under[-1], max(under, key=lambda word: word.size)
        sign.top, sign.bottom, sign.right, sign.edges = main.top, main.bottom, under[0].left, ()
        count = sum(edge < bar.end - 1 for edge in last.edges) or len(last.text)
        if count < len(last.text) or not _ONE_TERM.fullmatch(" ".join(word.text for word in under)):
            sign.text += "("
            rest, last.text, last.edges = last.text[count:], last.text[:count], ()
            end = replace(main, left=last.right, right=last.right, text=f"){rest}", edges=())
            end.order = last.order + count - 1  # it ends where the word did, so a space after it is still seen
            words.insert(at + 1 + len(under), end)
    return words


def _under(bar: Rule, following: list[Word]) -> list[Word]:
    return list(takewhile(lambda word: bar.start - 1 < word.left < bar.end - 1 and word.y > bar.at, following))


def _is_beside(word: Word, bar: Rule) -> bool:
    """The bar is level with the middle of the text around it, as no underline and no table's rule is."""
    reach = (2.5 if word.text == "=" else 0.8) * word.size
    return not word.turned and -0.5 < max(bar.start - word.right, word.left - bar.end) < reach


def _is_within(word: Word, bar: Rule, size: float) -> bool:
    return bar.start - 1 < word.left and word.right < bar.end + 1.5 and abs(word.y - bar.at) < 1.4 * size


def _drawn_with(words: list[Word], index: int, bar: Rule, size: float) -> list[Word]:
    before, after = (
        list(takewhile(lambda word: _is_within(word, bar, size), side))
        for side in (words[max(0, index - _MOST_WORDS) : index][::-1], words[index : index + _MOST_WORDS])
    )
    return before[::-1] + after


def _written(parts: list[Word], bar: Rule, size: float) -> str:
    """Empty unless both sides are centred on the bar, and one of them fills it."""
    sides = [word for word in parts if word.y < bar.at], [word for word in parts if word.y >= bar.at]
    if not all(sides):
        return ""
    boxes = [BBox(*bounds(side)) for side in sides]
    is_centred = all(abs(box.x - (bar.start + bar.end) / 2) < 0.25 * size for box in boxes)
    if not is_centred or max(box.width for box in boxes) < bar.end - bar.start - 0.6 * size:
        return ""
    texts = (" ".join(line.text for line in lines_of(side)) for side in sides)
    return "/".join(text if _ONE_TERM.fullmatch(text) else f"({text})" for text in texts)
