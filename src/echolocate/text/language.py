"""The language of a text, as far as its script tells."""

from __future__ import annotations

import unicodedata
from collections import Counter

_BY_SCRIPT = {
    "CJK": "zh",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "CYRILLIC": "ru",
    "ARABIC": "ar",
    "HEBREW": "he",
    "THAI": "th",
    "DEVANAGARI": "hi",
}
_TELLING_LETTERS = {
    "ru": {"kk": "әғқңөұүһ", "be": "ў", "uk": "іїєґ", "mk": "ѓќѕ", "sr": "ђћџјљњ"},
    "ar": {"ur": "ٹڈڑںے", "fa": "پچژگکی"},
}
_SAMPLE = 2000


def language_of(text: str) -> str:
    """A two-letter code, or "" for Latin script, which many languages share."""
    if text.isascii():
        return ""
    letters = Counter(
        _BY_SCRIPT.get(unicodedata.name(letter, "").partition(" ")[0], "")
        for letter in text[:_SAMPLE]
        if letter.isalpha()
    )
    latin = letters.pop("", 0)
    if not letters:
        return ""
    if letters["ja"] * 10 > letters["zh"]:  # Japanese is written in Han characters too
        letters["ja"] += letters.pop("zh", 0)
    language, count = letters.most_common(1)[0]
    # "kubernetes ingress 配置" is a Chinese query; an English page that quotes a name is not Chinese.
    return _within_script(language, text[:_SAMPLE]) if count * 20 >= latin and (count > 1 or not latin) else ""


def _within_script(language: str, text: str) -> str:
    """The script's main language, unless the text has letters that only another one uses."""
    if language == "zh":
        han = {letter for letter in text if "\u4e00" <= letter <= "\u9fff"}
        foreign = [one for one in han if not (one.encode("gb2312", "ignore") or one.encode("big5", "ignore"))]
        japanese = sum(bool(one.encode("shift_jis", "ignore")) for one in foreign)
        return "ja" if japanese * 10 > len(han) else "zh"
    others = _TELLING_LETTERS.get(language, {})
    return next((other for other, letters in others.items() if not set(letters).isdisjoint(text.lower())), language)
