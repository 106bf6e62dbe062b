"""Word's fields that keep no text: a list to choose from, and the EQ field, which draws fractions and ticked boxes."""

from __future__ import annotations

import re

_FIELD = re.compile(r'fldCharType="begin"(?:(?!fldCharType="(?:begin|end)").)*+fldCharType="end"[^>]*/>', re.DOTALL)
_HAS_ONE = re.compile(r"<w:ddList|<w:instrText[^>]*>\s*[Ee][Qq]\b")
_FRACTION = re.compile(r"\\[Ff] ?\(([^(),\\]+),([^(),\\]+)\)")
_OVERLAID = re.compile(r"[^(]*\\[Oo] ?(?:\\[Aa]\w)? ?\((.+),([^(),\\]+)\)")
_TICKS = {"√": "☑", "✓": "☑", "×": "☒"}


def with_fields_as_text(document: str) -> str:
    if not _HAS_ONE.search(document):
        return document
    return _FIELD.sub(lambda field: f'{field[0]}<w:t xml:space="preserve">{_text(field[0])}</w:t>', document)


def _text(field: str) -> str:
    if "<w:t>" in field or "<w:t " in field:
        return ""
    if choices := re.findall(r'<w:listEntry w:val="([^"]*)"', field):
        chosen = re.search(r'<w:result w:val="(\d+)"', field) or re.search(r'<w:default w:val="(\d+)"', field)
        return "".join(choices[int(chosen[1]) if chosen else 0 :][:1])
    return equation("".join(re.findall(r"<w:instrText[^>]*>([^<]*)", field)))


def equation(code: str) -> str:
    """What an EQ field shows, or its code if that is more than a few signs. Nothing for any other field."""
    name, _, code = code.strip().partition(" ")
    if name.upper() != "EQ":
        return ""
    if fraction := _FRACTION.fullmatch(code.strip()):
        return f"({'/'.join(part if part.isalnum() else f'({part})' for part in fraction.groups())})"
    if overlaid := _OVERLAID.fullmatch(code.strip()):
        under, over = overlaid.groups()
        if under == "□" and over in _TICKS:
            return _TICKS[over]
        return over if under.startswith("\\") else f"({over})"  # a word with its pinyin, or a sign in a ring
    return f" (Formula in Word's EQ code: {code}) "
