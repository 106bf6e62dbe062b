"""The language of a text, as far as its script tells."""

from __future__ import annotations

import math
import re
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
# The small words that hold a sentence together tell its language better than its nouns, which may be borrowed.
_LATIN_GRAMMAR = frozenset(
    """an and are can did do does english for from how in is mean meaning means of on should the to translate was what
    when where which who why with
    como das der des die est ist les los para por pour que und une wie""".split()
)
_CHINESE_GRAMMAR = "怎|如何|[什甚][么麼]|[为為]何|是否|[吗嗎呢的哪]|[报報][错錯]|解[决決]|原因|[区區][别別]|教程|用法"
_QUOTED = '"[^"]*"|“[^“”]*”|「[^「」]*」|《[^《》]*》'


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


def query_language(query: str) -> str:
    """As `language_of`, but a question in Latin script about a foreign word is not in that word's language."""
    language = language_of(query)
    if not language:
        return ""
    unquoted = re.sub(_QUOTED, " ", query[:_SAMPLE])
    latin = re.findall("[a-z\u00c0-\u024f]+", unquoted.lower())
    foreign = re.findall(r"[^\W\d_a-zA-Z\u00c0-\u024f]+", unquoted)
    if latin and not foreign:
        return ""
    # An error message in English with a few words of the asker's own around it is in the asker's language.
    has_own_grammar = re.search(f"{_CHINESE_GRAMMAR}|[\u3041-\u3096]", unquoted)
    foreign_words = sum(math.ceil(len(run) / 4) if language in ("zh", "ja") else 1 for run in foreign)
    is_latin_sentence = len(latin) > foreign_words and not _LATIN_GRAMMAR.isdisjoint(latin)
    return "" if is_latin_sentence and not has_own_grammar else language


def _within_script(language: str, text: str) -> str:
    """The script's main language, unless the text has letters that only another one uses."""
    if language == "zh":
        han = {letter for letter in text if "\u4e00" <= letter <= "\u9fff"}
        foreign = [one for one in han if not (one.encode("gb2312", "ignore") or one.encode("big5", "ignore"))]
        japanese = sum(bool(one.encode("shift_jis", "ignore")) for one in foreign)
        return "ja" if japanese * 10 > len(han) else "zh"
    others = _TELLING_LETTERS.get(language, {})
    return next((other for other, letters in others.items() if not set(letters).isdisjoint(text.lower())), language)
