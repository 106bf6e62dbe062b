"""The style bits that an element gives its text, by its tag or by its CSS."""

from __future__ import annotations

import re

from echolocate.reading.html import page

OF_TAGS = {
    **dict.fromkeys(("b", "strong"), page.STRONG),
    **dict.fromkeys(("i", "em"), page.EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), page.STRUCK),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), page.CODE),
    "sup": page.SUPERSCRIPT,
    "sub": page.SUBSCRIPT,
}
_KEEPS_LINES = re.compile(r"white-?space(?:\s*:\s*|-)pre")
# A class with a prefix, such as `hover:line-through`, holds only in some state.
_STRUCK = re.compile(
    r"text-decoration(?:-line)?\s*:[\w\s]{0,30}line-through"
    r"|(?:^|\s)(?:(?:text-(?:decoration-)?)?line-through|strike-?through|a-text-strike)(?:\s|$)",
    re.IGNORECASE,
)


def of_css(css: str) -> int:
    """From a `style` attribute, or from utility classes that are named after one."""
    return (page.KEEP_LINES if _KEEPS_LINES.search(css) else 0) | (page.STRUCK if _STRUCK.search(css) else 0)
