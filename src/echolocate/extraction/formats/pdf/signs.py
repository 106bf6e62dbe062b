"""Signs that a PDF's font names wrongly, or not at all. Without its minus, 10⁻⁸ would read as 10⁸."""

from __future__ import annotations

import ctypes
import re
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from echolocate.extraction.layout.lines import BREAK
from echolocate.extraction.symbol_fonts import FONTS

UNKNOWN = "\ufffd"
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# Control characters, soft hyphens, the letters of Latin-1, and private signs.
_SUSPECT = re.compile("[\0-\t\v\f\x0e-\x1f\xa1-\xab\xad\xb6\xc0-\xd6\xd8-\xf6\xf8-\xff\uf021-\uf0ff]")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
# A font with no names gives the numbers of its glyphs, which look like a jumble of scripts.
_RARE_SCRIPT = re.compile("[\u0100-\u1fff\ua000-\ud7ff]")
_TEX_FONT = re.compile(r"(?:[A-Z]{6}\+)?(?:|[FT]\d+|Type3\w*|(?i:ec|sf)[A-Za-z]{2}\d{4})")
_TEX_SIGNS = dict(zip("\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f", "“”–—ﬀﬁﬂﬃﬄ", strict=True))
# Fonts of formulas have other signs in those places, so each counts only where text would have it.
_TEX_SIGN = re.compile(
    r"[\x1b-\x1f](?=[a-z]{2}|[tx]\b)|(?<=[a-z]{2})[\x1b-\x1f]"
    r"|\x10(?=[A-Za-z\x1c]{2})|(?<=[a-z.,]{2})\x11|(?<=[a-z \x1c][\w)])\x11(?=[ ,.])"
    r"|(?<=\d)\x15(?=[\d.])|(?<=[a-z]{2})[\x15\x16](?=[A-Za-z]{2})|(?<=[a-z]{2} )\x16(?= [a-z]{2})"
)
# Its bitmap fonts call the glyph in place N `aN`. Dingbats have those names, and Ghostscript takes them for that.
_DINGBATS = (
    "✏✑✒✓✔✕✖✗✘✙✚✛✜✢✣✤✥✦✧★✩✪✫✬✭✮✯✰✱✲✳✴✵✶✷✸✹✺✻✼✽✾✿❀❁❂❃❄❅❆❇❈❉❊❋●❍■❏❑▲▼◆❖ ◗❘❙❚❯❱❲❳❨❩❬❭❪❫❴❵❛❜❝❞❡❢❣❤✐❥❦❧♠♥♦♣    ✉✈✇①②③④⑤⑥⑦"
)
_FROM_DINGBAT = {sign: chr(place) for place, sign in enumerate(_DINGBATS, 16) if sign != " "}
_DINGBAT = re.compile(f"[{''.join(_FROM_DINGBAT)}]")
_LEAST_DINGBATS = 8  # different ones on a page; fewer may be true ticks and stars
_FORMULA_FONT = re.compile(r"LMMath|CM(?:MI|SY|EX)|MS[AB]M")
# TeX's font of large signs has them in the places of letters.
_LARGE_SIGNS = dict(zip("PXQYRZSTpqrsbcdefg", "∑∑∏∏∫∫⋃⋂√√√√ˆˆˆ˜˜˜", strict=True))
_LONE_LETTER = re.compile(r"[P-TX-Zb-gp-s](?<![a-z]{2})(?![a-z]{3})(?<![A-Z][a-z])")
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


def characters_of(page: pdfium.PdfTextPage) -> str:
    """One for each of PDFium's, with `BREAK` for each hyphen at a line's end."""
    text: str = page.get_text_range()
    if len(text) != (count := page.count_chars()):
        text = "".join([chr(min(raw.FPDFText_GetUnicode(page.raw, index), 0x10FFFF)) for index in range(count)])
    text = text if text.isascii() else _without_false_dingbats(text, page)
    if any(_JOURNAL_FONT.match(_font_at(page, len(text) * fifth // 5)) for fifth in (1, 2, 4)):
        text = "".join(_journal_sign(letter, _font_at(page, index)) for index, letter in enumerate(text))
    if any(_is_unnamed(page, found.start()) for found in islice(_RARE_SCRIPT.finditer(text), 50)):
        text = re.sub("[^\0-\xff]", lambda found: UNKNOWN if _is_unnamed(page, found.start()) else found[0], text)
    if "6=" in text:  # TeX strikes a sign through with the glyph in the place of the 6
        text = re.sub("6(?==)", lambda six: "!" if _FORMULA_FONT.search(_font_at(page, six.start())) else "6", text)
    text = _LONE_LETTER.sub(lambda found: _large_sign(found[0], page, found.start()), text)
    if "\u0644" in text:
        text = _ALEF_LAM.sub(lambda found: _in_written_order(found, page), text)
    return _SUSPECT.sub(lambda found: _sign(text, page, found.start()), text).replace("\x02", BREAK)


def _without_false_dingbats(text: str, page: pdfium.PdfTextPage) -> str:
    places = {found.start() for found in _DINGBAT.finditer(text) if _TEX_FONT.fullmatch(_font_at(page, found.start()))}
    if len({text[place] for place in places}) < _LEAST_DINGBATS:
        return text
    return "".join(_FROM_DINGBAT[sign] if place in places else sign for place, sign in enumerate(text))


def _in_written_order(pair: re.Match[str], page: pdfium.PdfTextPage) -> str:
    """PDFium reverses a line that runs from right to left, and with it the letters that one glyph stands for."""
    return pair[0][::-1] if page.get_charbox(pair.start()) == page.get_charbox(pair.start() + 1) else pair[0]


def _is_unnamed(page: pdfium.PdfTextPage, index: int) -> bool:
    return bool(raw.FPDFText_HasUnicodeMapError(page.raw, index) == 1)


def _font_at(page: pdfium.PdfTextPage, index: int) -> str:
    return font_name(raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(page.raw, index)))


def _large_sign(letter: str, page: pdfium.PdfTextPage, index: int) -> str:
    font = _font_at(page, index).lower()
    return _LARGE_SIGNS[letter] if "cmex" in font or "mathextension" in font else letter


def _journal_sign(letter: str, font: str) -> str:
    for name, signs in _JOURNAL_SIGNS.items():
        if letter in signs and re.search(name, font):
            return signs[letter]
    return UNKNOWN if letter.isascii() and letter.isalnum() and _JOURNAL_SIGN_FONT.search(font) else letter


def _sign(text: str, page: pdfium.PdfTextPage, index: int) -> str:
    """A symbol font's sign comes as a private-use character, and one without a name as a control character."""
    code, font = text[index], _font_at(page, index)
    left, bottom, right, top = page.get_charbox(index)
    is_drawn = right > left and top - bottom > 0.05
    if code == "\xad":
        return "-" if is_drawn else code
    if code > "\xff":
        name = re.search(r"(Symbol|Wingdings) ?(\d?)", font)
        signs = FONTS.get(" ".join(name.groups()).strip(), {}) if name else {}
        return signs.get(ord(code) & 0xFF, code)
    if code > " ":
        return UNKNOWN if _FORMULA_FONT.search(font) else code  # such a font has no accented letters
    if _TEX_SIGN.match(text, index) and _TEX_FONT.fullmatch(font):
        return _TEX_SIGNS[code]  # TeX's bitmap fonts name no characters, so it comes as its place in the font
    if not (is_drawn and (code == "\0" or _is_unnamed(page, index))):
        return code
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    width = right - left
    return "−" if top - bottom < width / 5 and 0.2 * width < bottom - y.value < 0.65 * width else UNKNOWN
