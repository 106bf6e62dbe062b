"""A number as Excel shows it in a format such as `#,##0.00;(#,##0.00)`. Dates are always written like 2026-03-04."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial

_TOKEN = re.compile(
    r'(?is)"[^"]*"?|[\\_*].|\[[^\]]*\]|general|g/通用格式|g/標準|am/pm|a/p|上午/下午|e[-+]|([a-z])\1*|.'
)
_AS_SHOWN = re.compile(r"[1-9][0-9]*(?:\.[0-9]*[1-9])?")
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<>": operator.ne, "<": operator.lt, ">": operator.gt}
_COMPARISONS |= {"=": operator.eq}
_GENERAL = ("general", "g/通用格式", "g/標準", "@")
_DIGITS = ("0", "#", "?")
_EXACT = Context(400, ROUND_HALF_UP)
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0;(#,##0)"),  # with the reader's own currency, which is not known
    **dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00;(#,##0.00)"),
    **dict.fromkeys([14, 15, 16, *range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-m-d"),
    **dict.fromkeys([18, 20, 32, 34, 55], "h:mm"),
    **dict.fromkeys([19, 21, 33, 35, 56], "h:mm:ss"),
    17: "yyyy-m",
    22: "yyyy-m-d h:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}


class NumberFormat:
    """Its sections are for positive numbers, negative ones and zero, unless they have conditions."""

    def __init__(self, code: str, is_1904: bool) -> None:
        sections: list[list[str]] = [[]]
        for token in _TOKEN.finditer(code[:255]):
            sections += [[]] if token[0] == ";" else []
            sections[-1] += [] if token[0] == ";" else [token[0]]
        sections = [one for one in sections[:3] if "@" not in one] or [["general"]]
        self._conditions = list(map(_condition, sections))
        self._is_unconditional = not any(self._conditions)
        self._writers = [_writer(section, is_1904) for section in sections]
        self._is_general = code.lower() in _GENERAL
        # A loss that only its colour tells from a gain keeps its minus.
        self._has_sign = any(shows_sign("".join(map(_literal, section))) for section in sections[1:2])

    def __call__(self, value: float) -> str:
        if self._is_unconditional and 0 < value < math.inf:
            return self._writers[0](value)
        if not math.isfinite(value):
            return str(value)
        if self._is_unconditional:
            at, has_sign = 1 if value < 0 else 2, self._has_sign
        else:
            at = next((at for at, test in enumerate(self._conditions) if not test or test(value)), 0)
            has_sign = self._has_sign and at == 1
        text = self._writers[at if at < len(self._writers) else 0](abs(value))
        return f"-{text}" if value < 0 and not has_sign and any(digit in text for digit in "123456789") else text

    def of_stored(self, text: str) -> str:
        """Of a number as XML has it."""
        if self._is_general and len(text) < 16 and _AS_SHOWN.fullmatch(text):
            return text
        try:
            return self(float(text))
        except ValueError:
            return text


@lru_cache(maxsize=1024)
def number_format(code: str, is_1904: bool = False) -> NumberFormat:
    return NumberFormat(code or "General", is_1904)


def shows_sign(text: str) -> bool:
    return any(sign in text for sign in "-−(（<▲△▼↓")


def _condition(section: list[str]) -> Callable[[float], bool] | None:
    for token in section:
        for sign, compare in _COMPARISONS.items():
            if token.startswith(f"[{sign}"):
                return partial(
                    lambda limit, value, test=compare: bool(test(value, limit)), float(token[len(sign) + 1 : -1])
                )
    return None


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and then a language
        return token[2:-1].partition("-")[0]
    return {'"': token[1:].removesuffix('"'), "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _writer(tokens: list[str], is_1904: bool) -> Callable[[float], str]:
    lower = [token.lower() for token in tokens]
    if any(token in _GENERAL for token in lower):
        pieces = [None if token.lower() in _GENERAL else _literal(token) for token in tokens]
        return lambda value: "".join([f"{value:.15g}".upper() if one is None else one for one in pieces]).strip()
    units = [one for one in lower if len(set(one.strip("[]"))) == 1 and one.strip("[]")[0] in "ymdhseagb"]
    has_digits = any(token in _DIGITS for token in tokens)
    if any(one.strip("[")[0] in "hs" or not has_digits for one in units):
        return partial(_moment, units, tokens.count("0"), is_1904)
    if "/" in tokens and has_digits:
        return partial(_fraction, tokens)
    return _decimal(tokens)


def _moment(units: list[str], decimals: int, is_1904: bool, value: float) -> str:
    letters = "".join(unit.strip("[")[0] for unit in units).replace("hm", "hn").replace("ms", "ns")  # minutes
    seconds = round(value * 86400, decimals if "s" in letters else 0)
    fraction = f"{seconds % 1:.{decimals}f}"[1:] if "s" in letters else ""
    minutes, second = divmod(int(seconds), 60)
    if span := next((unit[1] for unit in units if unit.startswith("[")), ""):  # of time, which may be over a day
        spans = {"h": f"{minutes // 60}:{minutes % 60:02}", "m": str(minutes)}
        return (
            f"{spans[span]}{f':{second:02}' * ('s' in letters)}{fraction}"
            if span in spans
            else f"{seconds:.{decimals}f}"
        )
    if value > 2_958_465:
        return f"{value:.15g}"
    # Excel takes 1900 for a leap year.
    moment = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 31 if value < 60 else 30)
    moment += timedelta(seconds=int(seconds))
    if value > 366 and value % 1 == 0 and not {*"ymdeab"} & {*letters}:  # a time in Chinese is a date in Japanese
        letters = "d"
    size = 10 if {*"da"} & {*letters} else 7 if "m" in letters else 4 if {*"yeb"} & {*letters} else 0
    clock = f"{moment:%H:%M:%S}"[0 if "h" in letters else 3 : 8 if "s" in letters else 5] + fraction
    return f"{moment.isoformat()[:size]} {clock if {*'hs'} & {*letters} else ''}".strip()


def _fraction(tokens: list[str], value: float) -> str:
    places = [at for at, token in enumerate(tokens) if token in _DIGITS or token.isdecimal()]
    upper, _, lower = "".join(tokens[places[0] : places[-1] + 1]).partition("/")
    whole = int(value) if " " in upper else 0
    if lower.isdecimal() and int(lower):
        top, bottom = int((value - whole) * int(lower) + 0.5), int(lower)
    else:
        top, bottom = Fraction(value - whole).limit_denominator(10 ** min(len(lower), 7) - 1 or 1).as_integer_ratio()
    text = str(whole + top // bottom) if " " in upper and top % bottom == 0 else f"{whole or ''} {top}/{bottom}".strip()
    return "".join([*map(_literal, tokens[: places[0]]), text, *map(_literal, tokens[places[-1] + 1 :])]).strip()


def _decimal(tokens: list[str]) -> Callable[[float], str]:
    power_at = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
    places = [at for at, token in enumerate(tokens[:power_at]) if token in _DIGITS]
    if not places:
        return lambda _: "".join(map(_literal, tokens)).strip()
    point = tokens.index(".") if "." in tokens[:power_at] else places[-1] + 1
    whole, decimals = [at for at in places if at < point], [at for at in places if at > point]
    commas = [at for at, token in enumerate(tokens) if token == "," and at > places[0]]
    is_grouped = any(at < max(whole, default=0) for at in commas)
    scale = 100 ** tokens.count("%") / 1000 ** sum(at > max(whole, default=0) for at in commas)
    texts = [
        "" if at in commas or at in places or (at == point < len(tokens) and token == ".") else _literal(token)
        for at, token in enumerate(tokens)
    ]
    least_whole = max((count for count, at in enumerate(reversed(whole), 1) if tokens[at] == "0"), default=0)
    least_decimals = max((count for count, at in enumerate(decimals, 1) if tokens[at] == "0"), default=0)
    is_plain = power_at == len(tokens) and least_whole == 1 and least_decimals == len(decimals)
    is_plain = is_plain and not any(texts[places[0] : places[-1]])
    before, after = "".join(texts[: places[0]]).lstrip(), "".join(texts[places[-1] :]).rstrip()
    spec, exact_below = f"{',' * is_grouped}.{len(decimals)}f", 10.0 ** (12 - len(decimals))

    def write(value: float) -> str:
        value *= scale
        if is_plain and value < exact_below:  # most are. A half must round up, though it is stored as a little less
            return f"{before}{value * 1.000000000000004:{spec}}{after}"
        number, shown = Decimal(f"{value:.15g}"), list(texts)
        if power_at < len(tokens):
            step = len(whole) or 1
            power = Context(step + len(decimals), ROUND_HALF_UP).plus(number).adjusted() // step * step if value else 0
            number = number.scaleb(-power)
            zeros = tokens[power_at:].count("0")
            shown[power_at:] = [
                f"E{power:+0{zeros + 1}}",
                *(one for one in shown[power_at + 1 :] if one not in _DIGITS),
            ]
        left, _, right = f"{number.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT):f}".partition(".")
        left = left.lstrip("0").zfill(max(least_whole, bool(decimals)))
        right = right.rstrip("0").ljust(least_decimals, "0")
        left = f"{int(left):0{len(left) + (len(left) - 1) // 3},}" if is_grouped and left else left
        for at in reversed(whole[1:] if not is_grouped else []):  # as in a telephone number, text may stand between
            shown[at], left = left[-1:], left[:-1]
        for at, digit in zip(decimals, right, strict=False):
            shown[at] = "." * (at == decimals[0]) + digit
        first = min([*whole, point])
        shown[first] = left + shown[first]
        return "".join(shown).strip()

    return write
