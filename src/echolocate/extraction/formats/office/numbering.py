"""The numbers of clauses in a Word file, as Word shows them. Other text refers to 第三条, never to 第3条.

The converter counts, but writes only digits and Latin letters. So a mark that names the numeral goes before each number
in the file's templates, and `spelled` reads it back.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial


def _in_series(series: str, number: int) -> str:
    return series[number - 1] if 0 < number <= len(series) else str(number)


def _counted(digits: str, units: str, number: int) -> str:
    """A number below 10,000 in words: 十二, 一百〇五."""
    places = zip(f"{number:04}", [*reversed(units), ""], strict=True)
    words = "".join(digits[int(digit)] + (unit if digit != "0" else "") for digit, unit in places)
    words = re.sub(f"{digits[0]}+", digits[0], words.strip(digits[0]))
    return re.sub("^一十", "十", words) or digits[0]


_NUMERALS: dict[str, Callable[[int], str]] = {
    "(?:chinese|taiwanese|japanese)Counting.*": partial(_counted, "零一二三四五六七八九", "十百千"),
    "chineseLegalSimplified": partial(_counted, "零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
    "ideographLegalTraditional": partial(_counted, "零壹貳參肆伍陸柒捌玖", "拾佰仟"),
    "ideographTraditional": partial(_in_series, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": partial(_in_series, "子丑寅卯辰巳午未申酉戌亥"),
    "ideographEnclosedCircle": partial(_in_series, "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩"),
    "decimalEnclosedCircle.*": partial(_in_series, "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "decimalEnclosedParen": "({})".format,
    "decimalEnclosedFullstop": "{}.".format,
    "decimalZero": "{:02}".format,
}
_MARKS = {chr(0x10FFD0 + at): name for at, name in enumerate(_NUMERALS)}  # private-use characters
_MARKED = re.compile(rf"([{''.join(_MARKS)}])(\d{{0,4}})")


def spelled(text: str) -> str:
    return _MARKED.sub(lambda one: _NUMERALS[_MARKS[one[1]]](int(one[2])) if one[2] else "", text)


def mark_numerals(numbering: str) -> str:
    lists = re.split("(?<=</w:abstractNum>)|(?<=</w:num>)", numbering)
    return "".join(map(_marked_list, lists))


def _marked_list(xml: str) -> str:
    """A level's template, such as `%1.%2`, may show the numbers of the levels above it too."""
    marks: dict[int, str] = {}

    def marked(number: re.Match[str]) -> str:
        return marks.get(int(number[1]) - 1, "") + number[0]

    levels = xml.split("</w:lvl>")
    for at, level in enumerate(levels):
        depth = re.search(r'<w:lvl [^>]*?w:ilvl="(\d)"', level)
        numeral = re.search(r'<w:numFmt w:val="(\w+)"', level)
        if depth and numeral:
            marks[int(depth[1])] = next((mark for mark, name in _MARKS.items() if re.fullmatch(name, numeral[1])), "")
        if "<w:isLgl" not in level:  # which asks for digits throughout
            levels[at] = re.sub(r"%(\d)", marked, level)
    return "</w:lvl>".join(levels)


def with_levels(document: str, styles: str, numbering: str) -> str:
    """Each paragraph with its style's level written out, where no list names the style. The converter takes level 1."""
    linked = set(re.findall(r'<w:pStyle w:val="([^"]+)"', numbering))
    levels = {}
    for style in styles.split("</w:style>"):
        name = re.search(r'w:styleId="([^"]+)"', style)
        level = re.search(r"<w:numPr>\s*<w:ilvl [^>]*>\s*<w:numId [^>]*>\s*</w:numPr>", style)
        if name and level and name[1] not in linked:
            levels[name[1]] = level[0]
    if not levels:
        return document
    pieces = document.split("</w:pPr>")
    for at, piece in enumerate(pieces[:-1]):
        name = re.search(r'<w:pStyle w:val="([^"]+)"', piece)
        if name and "<w:numPr" not in piece:
            pieces[at] += levels.get(name[1], "")
    return "</w:pPr>".join(pieces)
