"""Vendors' text without markup or characters that a terminal or a model would act on."""

from __future__ import annotations

import re

_SELECTORS = "\ufe00-\ufe0f"
_OF_EMOJI = f"{_SELECTORS}\u200c\u200d"
# A pattern that starts with one set of characters is searched for many times faster than one that starts with a choice.
HIDING = (
    f"[\u180e\u200b\u202a-\u202e\u2060-\u2069\u3164\ufeff\uffa0\U000e0000-\U000e0fff{_OF_EMOJI}]"
    f"(?:(?<![{_OF_EMOJI}])|[{_OF_EMOJI}]{{2,}}|(?<=[{_SELECTORS}])[{_SELECTORS}])"
)
"""What reorders text or hides words in it. An emoji keeps its selector and its joiner."""
INVISIBLE = f"\x1b\\[[0-9;]{{0,20}}m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]|{HIDING}"
"""That, and a terminal's colours, controls and lone surrogates."""
_BARE_CR = "\r(?!\n)"  # a terminal would write what follows over the line before
_HIGHLIGHT = r"(?i)</?(?:b|strong|em|mark|span|font|hl)(?:\s[^<>]{0,300})?>"
_INLINE = r"(?i)</?(?:a|i|u|s|sub|sup|small|code|img)(?:\s[^<>]{0,2000})?/?>"
_BLOCK = r"(?i)</?(?:p|br|hr|div|li|ul|ol|tr|td|th|table|tbody|thead|h[1-6])(?:\s[^<>]{0,300})?/?>"
_MARKDOWN = (
    ("](", r"!\[[^\[\]]{0,300}\]\([^()]{0,2000}\)", ""),
    ("](", r"(?<![\w\]])\[([^\[\]]{0,300})\]\((?:https?:|/|#)(?:[^()]|\([^()]{0,100}\)){0,2000}\)", r"\1"),
    ("**", r"(?<![A-Za-z0-9*/])\*\*(?=[^\s*/])([^*\n]{1,300})(?<=\S)\*\*(?![A-Za-z0-9])", r"\1"),
    ("# ", r"(?m)^#{1,6} +", ""),
)


def is_plain_ascii(text: str) -> bool:
    """Lines of printable ASCII, which can hide nothing. Telling so is much quicker than a search."""
    return text.isascii() and text.replace("\n", "").isprintable()


def visible(text: str) -> str:
    if is_plain_ascii(text):
        return text
    return re.sub(_BARE_CR, "\n", re.sub(INVISIBLE, "", text))


def one_line(text: str) -> str:
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(visible(" ".join(text.split())).split())


def without_html(text: str, is_html: bool = False) -> str:
    """`vector<int>` stays, and so does a tag that the text is about."""
    if "<" in text and (is_html or re.search(r"(?i)</[a-z1-6]{1,6}>|<br ?/?>", text)):
        text = re.sub(_BLOCK, "\n", re.sub(_INLINE, "", re.sub(_HIGHLIGHT, "", text)))
    if "&" in text and ";" in text:
        from html import unescape

        # Only whole references: the library would also read the `&copy=1` of a URL as ©.
        text = re.sub(r"&#?\w{1,10};", lambda reference: unescape(reference[0]), text)
    return text


def plain(text: str, is_html: bool = False) -> str:
    """`text` without HTML or Markdown."""
    text = without_html(text, is_html)
    for sign, pattern, replacement in _MARKDOWN:
        if sign in text:
            text = re.sub(pattern, replacement, text)
    return text


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(0, limit - 1)].rstrip() + "…"
