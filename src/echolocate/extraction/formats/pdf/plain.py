"""A PDF page's text in the order of drawing, which is quick to get, and the spelling that all our text of it has."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

from echolocate.extraction.layout.lines import BREAK
from echolocate.extraction.layout.writing import escaped

# Fonts often map a Han character to the radical that looks the same, Latin pairs to ligatures, and a formula's
# letters to italic ones. None matches a search. Unicode gives no equivalent for these simplified radicals.
_LOOKALIKE = re.compile("[\u2e80-\u2fdf\uf900-\ufb06\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]")
_SIMPLIFIED_RADICALS = dict(
    zip(
        "⺠⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
        strict=True,
    )
)
_TEX_SIGNS = dict(zip("\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f", "“”–—ﬀﬁﬂﬃﬄ", strict=True))
_LIGATURES = {unicodedata.normalize("NFKC", ligature): ligature for ligature in "ﬀﬁﬂﬃﬄ"}
_CONTROL = re.compile("[\x10-\x1f]")
# Fonts of formulas have other signs in those places, so each counts only where text would have it.
_TEX_SIGN = re.compile(
    r"[\x1b-\x1f](?=[a-z]{2}|[tx]\b)|(?<=[a-z]{2})[\x1b-\x1f]"
    r"|\x10(?=[A-Za-z\x1c]{2})|(?<=[a-z.,]{2})\x11|(?<=[a-z \x1c][\w)])\x11(?=[ ,.])"
    r"|(?<=\d)\x15(?=[\d.])|(?<=[a-z]{2})[\x15\x16](?=[A-Za-z]{2})|(?<=[a-z]{2} )\x16(?= [a-z]{2})"
)
_WRAPPED_CHINESE = re.compile("\n(?<=[\u3041-\u9fff]\n)(?=[\u3041-\u9fff])")


def respelled(text: str) -> str:
    if text.isascii():
        return text
    text = text.replace("\xad", "")
    return _LOOKALIKE.sub(lambda m: _SIMPLIFIED_RADICALS.get(m[0]) or unicodedata.normalize("NFKC", m[0]), text)


def with_tex_signs(drawn: str, is_tex: Callable[[int], bool]) -> str:
    """TeX's bitmap fonts name no characters, so a dash or a ligature comes as its place in the font.

    Other fonts use those places as they like. A ligature of theirs is known only if the page also spells the word out.
    """

    def sign(found: re.Match[str]) -> str:
        at = found.start()
        if is_tex(at):
            return _TEX_SIGNS[found[0]]
        before = re.split("[^A-Za-z]", drawn[max(0, at - 30) : at])[-1]
        after = re.split("[^A-Za-z]", drawn[at + 1 : at + 30])[0]
        spelled = set(re.findall(rf"(?i)\b{before}(ff[il]?|f[il]){after}\b", drawn))
        return _LIGATURES.get(spelled.pop(), found[0]) if len(spelled) == 1 else found[0]

    return _TEX_SIGN.sub(sign, drawn) if _CONTROL.search(drawn) else drawn


def in_lines(drawn: str, is_tex: Callable[[int], bool]) -> str:
    """PDFium's text, with `BREAK` for each hyphen at a line's end."""
    drawn = with_tex_signs(drawn, is_tex)
    return respelled(drawn.replace("\r", "").replace("\0", "").replace("\x02", BREAK)).strip()


def for_ranking(text: str) -> str:
    """With words whole that a line's end broke, so that a question finds them."""
    if not text.isascii():
        text = _WRAPPED_CHINESE.sub("", text.replace(BREAK, ""))
    return escaped(text) if any(mark in text for mark in ("#", "```", "~~~", "---", "===")) else text
