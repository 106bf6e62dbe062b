"""Signs that a PDF's font names wrongly, or not at all. Without its minus, 10⁻⁸ would read as 10⁸."""

from __future__ import annotations

import ctypes
import re
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.extraction.symbol_fonts import FONTS

UNKNOWN = "\ufffd"
MATTERS = re.compile(rf"{UNKNOWN}[ ^]{{0,2}}\d|\d[ ^]{{0,2}}{UNKNOWN}|{UNKNOWN}{{2}}")
"""Beside a figure, or in a run."""

_SUSPECT = re.compile("[\0-\t\v\f\x0e-\x1f\uf021-\uf0ff]")
# A font with no names gives the numbers of its glyphs, which look like a jumble of scripts.
_RARE_SCRIPT = re.compile("[\u0100-\u1fff\ua000-\ud7ff]")
_TEX_FONT = re.compile(r"(?:[A-Z]{6}\+)?(?:|[FT]\d+|Type3\w*|(?i:ec|sf)[A-Za-z]{2}\d{4})")
_JOURNAL_FONT = re.compile(r"(?:[A-Z]{6}\+)?Adv")
# The program that sets many journals puts signs in the places of letters and digits.
_JOURNAL_SIGNS = {
    "AdvP4C4E74|AdvMacMthSy|AdvMT_SY": dict(zip("¼þðÞ½", "=+()[", strict=True)),
    "AdvP4C4E51": dict(zip(":;=", ".,/", strict=True)),
    "AdvPi1$": {"m": "μ"},
}
_JOURNAL_SIGN_FONT = re.compile(r"Adv(?:Pi\d|Els-ent|MacMthSy|MT_SY|P4C4E74|PS?SMP|PSSym|Sym|Greek)")


def font_name(font: raw.FPDF_FONT) -> str:
    buffer = ctypes.create_string_buffer(200)
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    return buffer.value.decode("gb18030", "replace")


def with_signs(text: str, page: pdfium.PdfTextPage) -> str:
    """`text` has one character for each of the page's, and so has the result."""
    if any(_JOURNAL_FONT.match(_font_at(page, len(text) * fifth // 5)) for fifth in (1, 2, 4)):
        text = "".join(_journal_sign(letter, _font_at(page, index)) for index, letter in enumerate(text))
    if any(_is_unnamed(page, found.start()) for found in islice(_RARE_SCRIPT.finditer(text), 50)):
        text = re.sub("[^\0-\xff]", lambda found: UNKNOWN if _is_unnamed(page, found.start()) else found[0], text)
    return _SUSPECT.sub(lambda found: _sign(found[0], page, found.start()), text)


def is_tex(page: pdfium.PdfTextPage, index: int) -> bool:
    """Whether a character is in a bitmap font, which has no name, or in another of TeX's fonts for text."""
    return bool(_TEX_FONT.fullmatch(_font_at(page, index)))


def _is_unnamed(page: pdfium.PdfTextPage, index: int) -> bool:
    return bool(raw.FPDFText_HasUnicodeMapError(page.raw, index) == 1)


def _font_at(page: pdfium.PdfTextPage, index: int) -> str:
    return font_name(raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(page.raw, index)))


def _journal_sign(letter: str, font: str) -> str:
    for name, signs in _JOURNAL_SIGNS.items():
        if letter in signs and re.search(name, font):
            return signs[letter]
    return UNKNOWN if letter.isascii() and letter.isalnum() and _JOURNAL_SIGN_FONT.search(font) else letter


def _sign(code: str, page: pdfium.PdfTextPage, index: int) -> str:
    """A symbol font's sign comes as a private-use character, and one without a name as a control character."""
    if code > " ":
        name = re.search(r"(Symbol|Wingdings) ?(\d?)", _font_at(page, index))
        signs = FONTS.get(" ".join(name.groups()).strip(), {}) if name else {}
        return signs.get(ord(code) & 0xFF, code)
    left, bottom, right, top = page.get_charbox(index)
    if not (code == "\0" or _is_unnamed(page, index)) or right <= left or top - bottom < 0.05:
        return code
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    width = right - left
    return "−" if top - bottom < width / 5 and 0.2 * width < bottom - y.value < 0.65 * width else UNKNOWN
