"""The style bits that an element gives its text, by its tag or by its CSS."""

from __future__ import annotations

import re

from echolocate.extraction.formats.html import page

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
)


def of_css(css: str) -> int:
    """From a `style` attribute, or from utility classes that are named after one."""
    # Every class on a page comes here, and a search for plain letters is many times faster than the patterns.
    keeps_lines = "pre" in css and _KEEPS_LINES.search(css)
    is_struck = ("through" in css or "strike" in css) and _STRUCK.search(css)
    return (page.KEEP_LINES if keeps_lines else 0) | (page.STRUCK if is_struck else 0)
