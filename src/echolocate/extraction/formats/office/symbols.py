"""Signs that Word keeps as something other than text: ticked boxes, and a symbol font's ≥ and μ."""

from __future__ import annotations

import re

from echolocate.extraction.symbol_fonts import FONTS

_UNKNOWN = "(symbol)"
_TEXT = re.compile(r"(<w:t(?: [^>]*)?>)([^<]*)")
_SIGN = re.compile(r'<w:sym (?=[^<>]*font="([^"]*)")(?=[^<>]*char="([0-9A-Fa-f]{1,4})")[^<>]*/>')


def as_text(run: str) -> str:
    """A run's XML, with its signs as ordinary characters."""
    if "<w:checkBox" in run:
        state = re.search(r"<w:checked\b([^>]*)>", run) or re.search(r"<w:default\b([^>]*)>", run)
        is_ticked = state and not re.search('"(?:0|false|off)"', state[1])
        return f"<w:r><w:t>{'☒' if is_ticked else '☐'}</w:t></w:r>{run}"
    if font := re.search(r'w:ascii="(Symbol|Wingdings(?: 2)?)"', run):
        run = _TEXT.sub(lambda text: text[1] + _in_font(text[2], font[1]), run)
    run = _SIGN.sub(lambda one: f"<w:t>{sign(one[1], int(one[2], 16))}</w:t>", run)
    return re.sub(r"<w:noBreakHyphen ?/>", "<w:t>-</w:t>", run)


def _in_font(text: str, font: str) -> str:
    """XML's entities stay as they are."""
    return re.sub(r"(&#?\w+;)|[ -\xff\uf020-\uf0ff]", lambda one: one[1] or sign(font, ord(one[0])), text)


def sign(font: str, code: int) -> str:
    """A symbol font's signs stand at U+F020 to U+F0FF, or in the place of Latin letters."""
    return chr(code) if 0xFF < code < 0xD800 else FONTS.get(font, {}).get(code & 0xFF, _UNKNOWN)
