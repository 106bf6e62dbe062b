"""PDFium's characters as placed words."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.extraction.formats.pdf.frame import Frame, turns_of
from echolocate.extraction.formats.pdf.signs import font_name
from echolocate.extraction.layout.lines import BREAK, UNSPACED
from echolocate.extraction.layout.shapes import Word, bounds

_TOKEN = re.compile(rf"[^\s\x00{BREAK}]+{BREAK}?|{BREAK}")
_BOLD = re.compile(r"(?i:bold|black|heavy|demi|simhei|heiti)|-Medi|-Bd|(?:CM|SF)(?:SS)?BX|CMB\d|黑体")
_MONOSPACE = re.compile(
    r"(?i:courier|mono(?!type)|consol|menlo|monaco|typewriter|code)|(?:CM|SF)TT|NimbusMon|[pt]xtt|t1xtt"
)
_FORCE_BOLD = 1 << 18
_NARROW, _WIDE = set("iljtfr.,()"), set("abcdeghmnopsuw")
_HANGING = "√∑∏∫⋃⋂"
_ACCENTS = dict(
    zip("¨´`ˆ˜¸ˇ˘˚˝¯˙˛", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u0306\u030a\u030b\u0304\u0307\u0328", strict=True)
)
ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_ABSORBED = "\x7f"
"""Stands where an accent was, so that every character keeps its place."""


def _address_of(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def _unchecked(function: Any, result: Any, *more: Any) -> Any:
    """For what runs for each character or word. Plain addresses cost less than pypdfium2's checked types."""
    return ctypes.CFUNCTYPE(result, ctypes.c_void_p, *more)(_address_of(function))


_loose_box = _unchecked(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
_text_object = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p, ctypes.c_int)
_font_of = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
_render_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int)


class _Setting(NamedTuple):
    """How a run of text is set."""

    size: float
    baseline: float
    """For turned text, it is measured across the text's own direction."""
    bold: bool
    monospace: bool
    turned: bool
    font: int | None


def size_at(text: pdfium.PdfTextPage, index: int, matrix: raw.FS_MATRIX) -> float:
    """A character's size as it is shown. Its matrix is left in `matrix`."""
    raw.FPDFText_GetMatrix(text.raw, index, matrix)
    height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return float(abs(raw.FPDFText_GetFontSize(text.raw, index)) * height)


def _have_one_pitch(words: list[Word]) -> bool:
    """Whether narrow and wide letters take the same room. Many fonts for code have no name that tells."""
    letters: set[str] = set()
    least, most = math.inf, 0.0
    for word in words[:60]:
        for letter, (start, end) in zip(word.text, pairwise(word.edges), strict=False):
            letters.add(letter)
            least, most = min(least, (end - start) / word.size), max(most, (end - start) / word.size)
        if most > 1.15 * least:
            return False
    is_chinese = 0.49 < most < 0.51  # the Latin letters of a Chinese font are all half an em wide
    return bool(letters & _NARROW and letters & _WIDE) and not is_chinese


class Characters:
    def __init__(self, text: pdfium.PdfTextPage, characters: str, frame: Frame) -> None:
        self._page, self._frame = text, frame
        self._address = _address_of(text.raw)
        self._settings: dict[int | None, _Setting] = {}
        self._fonts: dict[int | None, tuple[bool, bool]] = {}
        self._in_font: dict[int | None, list[Word]] = defaultdict(list)
        count = text.count_chars()
        boxes = (ctypes.c_float * (4 * count))()
        address, first = self._address, ctypes.addressof(boxes)
        for index in range(count):
            _loose_box(address, index, first + 16 * index)
        sides = memoryview(boxes).cast("B").cast("f").tolist()
        lefts, tops, rights, bottoms = (sides[side::4] for side in range(4))
        if frame.turns % 2:
            lefts, tops, rights, bottoms = bottoms, rights, tops, lefts
        origin = (frame.left, frame.bottom, frame.right, frame.top)[frame.turns]
        if frame.turns < 2:
            self._starts, self._ends = [x - origin for x in lefts], [x - origin for x in rights]
        else:
            self._starts, self._ends = [origin - x for x in rights], [origin - x for x in lefts]
        self._tops, self._bottoms, self._sides = tops, bottoms, sides
        self._text = self._with_accents(characters)

    def words(self) -> list[Word]:
        words: list[Word] = []
        starts, ends, tops, bottoms = self._starts, self._ends, self._tops, self._bottoms
        for token in _TOKEN.finditer(self._text):
            start, stop = token.span()
            for index in range(start + 1, stop):
                height = tops[index] - bottoms[index]
                is_level = abs(tops[index] - tops[index - 1]) < 0.1 and abs(bottoms[index] - bottoms[index - 1]) < 0.1
                gap = starts[index] - ends[index - 1]
                is_near = gap < 0.3 * height and starts[index] > starts[index - 1] - height
                if gap > 0.19 * height and self._is_space(index, start, stop):
                    is_near = False
                if not (is_near and (is_level or self._is_alike(start, index))) and self._text[index] != _ABSORBED:
                    self._add(words, start, index)
                    start = index
            self._add(words, start, stop)
        for alike in filter(_have_one_pitch, self._in_font.values()):
            for word in alike:
                word.monospace = True
        return words

    def _is_space(self, index: int, start: int, stop: int) -> bool:
        """Whether a narrow gap stands among letters that touch. Ghostscript may draw a space as such a gap."""
        others = [self._starts[at] - self._ends[at - 1] for at in (index - 1, index + 1) if start < at < stop]
        gap = self._starts[index] - self._ends[index - 1]
        is_latin = self._text[index].isascii() and self._text[index].isalpha()
        return is_latin and bool(others) and max(others) < gap / 3

    def _is_alike(self, one: int, other: int) -> bool:
        first, second = self._setting(one), self._setting(other)
        return abs(first.size - second.size) < 0.1 and abs(first.baseline - second.baseline) < 0.3

    def _add(self, words: list[Word], start: int, stop: int) -> None:
        text, edges = self._text[start:stop], self._starts[start:stop]
        if not text.isascii() or _ABSORBED in text:
            text = text.replace(_ABSORBED, "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            edges = edges if len(text) == len(edges) else []
        if text == BREAK and self._text[start - 1].isspace():
            text = "-"  # it breaks no word
        left, right = self._starts[start], max(self._ends[start:stop])
        if not text or not math.isfinite(left + right):
            return
        size, baseline, bold, monospace, turned, font = self._setting(start)
        if not turned:
            top, bottom = baseline - 0.8 * size, baseline + 0.2 * size
            words.append(Word(left, top, right, bottom, text, size, start, bold, monospace, edges=edges))
            self._in_font[font].append(words[-1])
            return
        sides = (self._sides[4 * index : 4 * index + 4] for index in range(start, stop))
        box = bounds(self._frame.box(left, bottom, right, top) for left, top, right, bottom in sides)
        word = Word(*box, text, size, start, bold, turned=True)
        last = words[-1] if words else None
        is_in_line = last and last.turned and abs(self._setting(last.order).baseline - baseline) < size / 2
        if last and is_in_line and max(-last.shared_width(word), -last.shared_height(word)) < size:
            last.text += f" {text}" if self._text[start - 1].isspace() else text
            last.left, last.top, last.right, last.bottom = bounds((last, word))
        else:
            words.append(word)

    def _setting(self, index: int) -> _Setting:
        address = _text_object(self._address, index)
        if address not in self._settings:
            self._settings[address] = self._read_setting(index, address)
        return self._settings[address]

    def _read_setting(self, index: int, address: int | None) -> _Setting:
        matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        size = size_at(self._page, index, matrix)
        raw.FPDFText_GetCharOrigin(self._page.raw, index, x, y)
        turned = abs((turns_of(matrix) - self._frame.turns + 2) % 4 - 2) > 0.1
        if self._frame.is_vertical and UNSPACED.match(self._text, index):
            turned = False
        width, height = self._ends[index] - self._starts[index], self._tops[index] - self._bottoms[index]
        if not max(width, height) / 4 < size < 12 * max(width, height, 1):  # a drawn font has units of its own
            size = max(height, 1.8 * width, 1)
        bold, monospace = self._font(font := _font_of(address))
        bold = bold or _render_mode(address) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        if turned:
            baseline = (x.value * matrix.b - y.value * matrix.a) / (math.hypot(matrix.a, matrix.b) or 1)
        else:
            baseline = self._frame.point(x.value, y.value)[1]
            if self._text[index] in _HANGING:  # TeX draws these from their top, so they would join the line above
                baseline = max(baseline, self._frame.box(*self._page.get_charbox(index)).y + 0.25 * size)
        return _Setting(size, baseline, bold, monospace, turned, font)

    def _font(self, address: int | None) -> tuple[bool, bool]:
        """Whether it is bold, and whether it is named as a monospace font."""
        if address not in self._fonts:
            font = ctypes.cast(address or 0, raw.FPDF_FONT)
            name, flags = font_name(font), max(raw.FPDFFont_GetFlags(font), 0)
            bold = bool(_BOLD.search(name) or flags & _FORCE_BOLD)
            self._fonts[address] = bold, bool(_MONOSPACE.search(name.replace("nicode", "")))
        return self._fonts[address]

    def _with_accents(self, text: str) -> str:
        """TeX draws an accent apart from its letter."""
        if not ACCENT.search(text):
            return text
        letters = list(text)
        for accent in ACCENT.finditer(text):
            at = accent.start()
            middle = (self._starts[at] + self._ends[at]) / 2
            for other in (at + 1, at - 1, at + 2, at - 2, at + 3):
                if 0 <= other < len(text) and self._starts[other] < middle < self._ends[other]:
                    letter = unicodedata.normalize("NFC", letters[other].replace("ı", "i") + _ACCENTS[accent[0]])
                    if len(letter) == 1 and letter.isalpha():
                        letters[at], letters[other] = _ABSORBED, letter
                        self._tops[at], self._bottoms[at] = self._tops[other], self._bottoms[other]
                        self._starts[at], self._ends[at] = self._starts[other], self._ends[other]
                        break
        return "".join(letters)
