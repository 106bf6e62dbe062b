"""Words gathered into lines and phrases, and written out with their marks."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from echolocate.core.tree import STRUCK, SUBSCRIPT, SUPERSCRIPT, Run
from echolocate.extraction.layout.shapes import BBox, Rule, Word, between, bounds
from echolocate.extraction.layout.styled import Styled, joined, merged_runs, runs_of

BREAK = "\ufffe"
"""What PDFium leaves in place of a hyphen at the end of a line."""
BOXES = "■□☐☑☒✓✔"
"""They open the items of a list, but may also say which one was chosen."""
BULLETS = f"{BOXES}•●○◦▪◆◇►▶‣⁃∙·➢➤§\uf0a7\uf0a8\uf0b7\uf0d8\uf06c\uf06e\uf076\uf0fc"
UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
"""Chinese and Japanese, with their punctuation."""
MARKER = re.compile(r"[^\w$€£¥%#]|[o①-⑳]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)]|\[\d{1,3}\]")
"""What opens an item of a list, or a note."""
CAPTION = re.compile(
    r"(?i:table|tab\.|tableau|tabelle|exhibit|figure|fig\.|chart) ?[A-Z]{0,3}[-.]?[\dIVX]|[附续]?[表图] ?[A-Z]?\.?\d"
)
UNIT = re.compile(
    r"(?i)[单單]位 ?[:：]|\bunits?:|\bin (?:thousands|millions|billions|lakhs|crores|per ?cent|'?000s?)\b"
    r"|\bamounts (?:are )?in \w"
    r"|^\([^()]{0,12}(?:thousand|[mb]illion|lakh|crore|per ?cent|[千万亿]元)s?\)$"
)

_NUMBER = re.compile(r"[-–−+±<>≤≥~(\[$€£¥* ]{0,4}\.?\d[\d.,:/%‰ ()\[\]–−±*†‡$+-]*(?:\^.{1,4})?")
_BROKEN = re.compile(rf"{BREAK}$|[^\W\d]-|\w[–—@]|[a-z/]/")
_FIGURES_START = re.compile(r"[\d,.]*\d")
_GROUPED = re.compile(r"\d{1,3}(?:(?:,\d{3}){2,}|(?:,\d{3})+\.\d+)")  # 2,5 over 10 may have a decimal comma
_WHOLE = re.compile(r"(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?")
_LEADER = re.compile(r"[.…·]{4,}$|…{3,}$")
_PHRASE_GAP = 0.85  # all gaps are in ems
_FIGURES_GAP = 0.42
_NO_GAP = 0.1


@dataclass(slots=True, eq=False)
class PlacedPhrase(BBox):
    """Words side by side: a whole line, or the part of one between wide gaps."""

    words: list[Word]
    size: float
    base: float
    """The bottom of its main text, which raised and lowered words do not move."""
    text: str

    @classmethod
    def of(cls, words: list[Word]) -> PlacedPhrase:
        main = _main_word(words)
        left, right = min([word.left for word in words]), max([word.right for word in words])
        return cls(left, main.top, right, main.bottom, words, main.size, main.bottom, _written(words, main))

    @property
    def bold(self) -> bool:
        return all(word.bold or not any(map(str.isalnum, word.text)) for word in self.words) and any(
            word.bold for word in self.words
        )

    @property
    def monospace(self) -> bool:
        return all(word.monospace for word in self.words)

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.text))

    @property
    def order(self) -> int:
        return self.words[0].order

    def was_wrapped(self, margin: float, following: PlacedPhrase) -> bool:
        """Whether the first word of the next line would not have fitted before the margin."""
        first = following.words[0]
        needed = 2 * first.size if UNSPACED.search(first.text) else first.width + 0.6 * first.size
        return self.text.endswith(BREAK) or self.right + needed > margin


@dataclass(slots=True, eq=False)
class Line(BBox):
    phrases: list[PlacedPhrase]
    size: float

    @classmethod
    def of(cls, phrases: list[PlacedPhrase]) -> Line:
        main = max(phrases, key=lambda phrase: phrase.width)
        left, _, right, _ = bounds(phrases)
        return cls(left, main.top, right, main.bottom, phrases, main.size)

    def parted_at(self, words: list[Word]) -> Line:
        """With a cell starting at each of these words."""
        for word in (*words, *(phrase.words[0] for phrase in self.phrases[1:])):
            word.opens_a_cell = True
        return Line.of(_phrases(self.words, ()))

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    @property
    def bold(self) -> bool:
        return all(phrase.bold for phrase in self.phrases)

    @property
    def monospace(self) -> bool:
        """A listing may have Chinese in its comments and strings, and small numbers before its lines."""
        words = self.words
        if len(words) > 1 and words[0].text.isdecimal() and words[0].size < 0.8 * words[1].size:
            words = words[1:] if words[1].left - words[0].right > 0.15 * words[1].size else words
        return words[0].monospace and all(word.monospace or UNSPACED.search(word.text) for word in words)

    @property
    def text(self) -> str:
        return self.phrases[0].text if len(self.phrases) == 1 else joined((one.text for one in self.phrases), " ")


def lines_of(words: Iterable[Word], upright: Sequence[Rule] = ()) -> list[Line]:
    """From top to bottom. An upright rule parts phrases as a gap does."""
    rows: list[list[Word]] = []
    first: Word | None = None
    for main, run in sorted(_runs(words), key=lambda pair: pair[0].bottom):
        if first and main.bottom - first.bottom <= 0.33 * min(main.size, first.size) + 0.5:
            rows[-1] += run
        else:
            rows.append(run)
            first = main
    phrases = (_phrases(sorted(row, key=lambda word: word.left), upright) for row in rows)
    return [Line.of(found) for found in phrases if found]


def levels(lines: Sequence[Line]) -> list[tuple[Line, list[Line]]]:
    """Lines that overlap in height, as cells do that are centred in their row, with one line that stands for them."""
    groups: list[list[Line]] = []
    for line in lines:
        above = groups[-1][-1] if groups else None
        is_beside = above and all(a.shared_width(b) < 0 for a in above.phrases for b in line.phrases)
        if above and is_beside and line.top < above.bottom - 0.15 * line.size and len(groups[-1]) < 30:
            groups[-1].append(line)
        else:
            groups.append([line])
    return [(_outline(group), group) for group in groups]


def _outline(lines: list[Line]) -> Line:
    if len(lines) == 1:
        return lines[0]
    widest: list[PlacedPhrase] = []
    for phrase in sorted((phrase for line in lines for phrase in line.phrases), key=lambda phrase: -phrase.width):
        if all(phrase.shared_width(other) < 0 for other in widest):
            widest.append(phrase)
    return Line(*bounds(lines), sorted(widest, key=lambda phrase: phrase.left), lines[0].size)


def unwrapped(texts: Iterable[str]) -> Styled:
    """Lines of one paragraph or cell as one."""
    runs: list[Run] = []
    for before, text in pairwise(["", *filter(None, texts)]):
        following = runs_of(text)
        is_unspaced = UNSPACED.match(before[-1:]) or (UNSPACED.match(text) and not before[-1:].isalnum())
        if before and not (is_unspaced or _BROKEN.search(before[-2:]) or cuts_a_figure(before, text)):
            runs.append((" ", *runs[-1][1:]) if runs[-1][1:] == following[0][1:] else (" ", 0, ""))
        runs += following
    return Styled(runs)


def cuts_a_figure(line: str, following: str) -> bool:
    """Whether the line's end cuts a figure such as 1,234,567.89, so that one of its pieces is no figure."""
    if not (head := _FIGURES_START.match(following)):
        return False
    tail = line[len(line.rstrip("0123456789,.")) :]
    if (tail.endswith((",", ".")) or head[0][0] == ".") and not UNSPACED.search(line + following):
        return False  # in English a clause may end so, and .05 is a figure
    are_two = _WHOLE.fullmatch(tail) and head[0][0].isdigit()
    return bool(tail and not are_two and _GROUPED.fullmatch(tail + head[0]))


def _main_word(words: Sequence[Word]) -> Word:
    """The word whose size and baseline stand for the rest: a long one in the usual size, and no raised mark."""
    if len(words) == 1:
        return words[0]
    widths: dict[float, float] = defaultdict(float)
    for word in words:
        widths[word.size] += word.right - word.left
    usual = max(widths, key=widths.__getitem__)
    largest = max(words, key=lambda word: word.size) if len(words) <= 3 else None
    if largest and largest.text[-1].isalnum() and usual * 1.15 < largest.size < usual * 2:
        return largest
    return max((word for word in words if word.size == usual), key=lambda word: word.right - word.left)


def _runs(words: Iterable[Word]) -> list[tuple[Word, list[Word]]]:
    """Words drawn one after another along a line, each run with its main word. They keep raised marks in place."""
    runs: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.order):
        last = runs[-1][-1] if runs else None
        if last and -0.6 * last.size < word.left - last.right < 0.6 * last.size and _is_beside(last, word):
            runs[-1].append(word)
        else:
            runs.append([word])
    placed = sorted(((_main_word(run), run) for run in runs), key=lambda pair: pair[0].bottom)
    bottoms = [main.bottom for main, _ in placed]
    kept = []
    for index, (main, run) in enumerate(placed):
        is_short = len(run) == 1 and len(main.text) <= 4
        lower = placed[index + 1 : bisect_left(bottoms, main.bottom + main.size)][:50] if is_short else []
        host = next((other for head, other in lower if main.size < 0.9 * head.size and _touches(main, other)), None)
        if host:
            host += run  # a raised mark that was drawn apart from its line
        else:
            kept.append((main, run))
    return kept


def _is_beside(one: Word, other: Word) -> bool:
    small, large = sorted((one.size, other.size))
    return one.shared_height(other) > 0.3 * small and large < 2.2 * small


def _touches(mark: Word, run: list[Word]) -> bool:
    return any(abs(mark.shared_width(word)) < 0.3 * word.size and _is_beside(mark, word) for word in run)


def _phrases(words: list[Word], upright: Sequence[Rule]) -> list[PlacedPhrase]:
    groups: list[list[Word]] = []
    for word in _without_leaders(words):
        if groups and not _are_apart(groups[-1], word, upright):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [PlacedPhrase.of(group) for group in groups]


def _are_apart(before: list[Word], word: Word, upright: Sequence[Rule]) -> bool:
    last = before[-1]
    gap = (word.left - last.right) / max(last.size, word.size)
    if (
        gap > 0
        and upright
        and any(rule.start < word.y < rule.end for rule in between(upright, last.right - 1, word.left + 1))
    ):
        return True
    if word.opens_a_cell:
        return True
    if gap < _FIGURES_GAP or (word.text in ("%", ")", ")%") and gap < 2 and not last.text[-1].isalpha()):
        return False
    if len(before) == 1 and (last.text in "$€£¥" or (last.text in BULLETS and gap < 4)):
        return False
    if last.monospace and word.monospace:
        gap -= 0.3
    if gap >= _FIGURES_GAP and _NUMBER.fullmatch(last.text) and _NUMBER.fullmatch(word.text) and last.text[-1] != ",":
        return True
    is_spread = len(last.text) == len(word.text) == 1 and UNSPACED.match(last.text) and UNSPACED.match(word.text)
    return gap > (1.3 if is_spread else _PHRASE_GAP)


def _without_leaders(words: list[Word]) -> list[Word]:
    """Dots that lead the eye to the next column are a gap. In code they may be values."""
    kept: list[Word] = []
    for are_dots, group in groupby(words, lambda word: not (word.monospace or word.text.strip(".…"))):
        run = list(group)
        if not are_dots or sum(len(word.text) for word in run) < 4:
            kept += run
        elif kept and kept[-1].text[-2:-1].isalpha():
            kept[-1].text = kept[-1].text.removesuffix(".")
    for word in kept:
        if word.text[-1] in ".…·" and (leader := _LEADER.search(word.text[-300:])) and leader.start():
            word.text = word.text[: -len(leader[0])]
            word.right = word.edges[len(word.text)] if word.edges else word.right
    return kept


def _written(words: list[Word], main: Word) -> str:
    if len(words) == 1 and not (main.url or main.struck):
        return main.text
    runs: list[Run] = []
    for before, word in zip([None, *words], words, strict=False):
        style = _height(word, before, main) | (STRUCK if word.struck else 0)
        if before and _is_spaced(before, word):
            are_two_cells = word.left - before.right > word.size and _NUMBER.fullmatch(word.text)
            space = "  " if are_two_cells and _NUMBER.fullmatch(before.text) else " "
            runs.append((space, style & runs[-1][1], word.url if word.url == before.url else ""))
        runs.append((word.text, style, word.url))
    return Styled(merged_runs(runs))


def _height(word: Word, before: Word | None, main: Word) -> int:
    if word.bottom == main.bottom or word.turned:
        return 0
    if before and before.bottom == main.bottom and word.text.isalpha() and word.left < before.right - 0.3 * main.size:
        return 0  # it is tucked into the letter before it, as in a logo
    rise = (main.bottom - 0.2 * main.size) - (word.bottom - 0.2 * word.size)
    is_small = word.size < 0.92 * main.size
    if rise > (0.15 if is_small else 0.28) * main.size:
        return SUPERSCRIPT
    # CO2 reads right as it is, but a lowered digit must not join a number.
    is_lowered = is_small and rise < -0.08 * main.size
    return SUBSCRIPT if is_lowered and before and (before.text[-1] + word.text[0]).isdigit() else 0


def _is_spaced(before: Word, word: Word) -> bool:
    gap = (word.left - before.right) / max(before.size, word.size)
    is_alike = abs(before.size - word.size) < 0.5 and abs(before.bottom - word.bottom) < 0.5
    if word.order == before.order + len(before.text):  # drawn with nothing between
        are_words = is_alike and word.text[0].isalpha() and len(before.text) + len(word.text) > 2
        return gap > (0.18 if are_words else 0.6) and not UNSPACED.match(word.text)
    if UNSPACED.match(before.text[-1]) and UNSPACED.match(word.text):
        return gap > 0.45 and len(before.text) + len(word.text) > 2
    follows_a_ligature = before.text.endswith(("fi", "fl", "ﬁ", "ﬂ"))  # some programs put a space under it
    return gap > _NO_GAP or (is_alike and not follows_a_ligature and (before.text[-1] + word.text[0]).isalnum())
