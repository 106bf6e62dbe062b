"""What an element's class names say about it. The style sheet that would show this is seldom in the page."""

from __future__ import annotations

from functools import lru_cache
from typing import Final

from echolocate.extraction.formats.html.visible import styles

SPOKEN: Final = 1  # only for screen readers
FURNITURE: Final = 2  # an icon, a permalink, a copy button, line numbers or a consent dialog
LISTING: Final = 4  # code in tables or `div`s, with no `pre` around the whole
FORMULA: Final = 8
MENU: Final = 16
STYLED: Final = 32  # it may hide, raise or strike its text

_COMMON = {
    SPOKEN: "sr-only visually-hidden visuallyhidden u-visually-hidden screenreader* screen-reader*",
    FURNITURE: """headerlink hideme lineno linenos gutter copy-button copy-btn btn-copy copybutton copybtn
        copy-code-button copy-code-btn code-copy-button code-copy-btn""",
    LISTING: "code-block-lines",
    FORMULA: "latex tex",
}
"""Names that many programs use. A star stands for any ending."""

_OF_PROGRAMS = {
    "Amazon": {SPOKEN: "a-offscreen"},
    "CodeMirror": {LISTING: "codemirror-code cm-content"},
    "Cookiebot": {FURNITURE: "cybotcookiebotdialog*"},
    "CookieYes": {FURNITURE: "cky-modal cli-modal"},
    "Crayon": {LISTING: "crayon-pre", FURNITURE: "crayon-nums"},
    "CSDN": {FURNITURE: "pre-numbering hljs-button"},
    "Discuz": {LISTING: "blockcode"},
    "Docusaurus": {FURNITURE: "hash-link"},
    "Foundation": {SPOKEN: "show-for-sr"},
    "GitHub": {LISTING: "js-file-line-container", FURNITURE: "blob-num"},
    "highlight.js": {FURNITURE: "hljs-ln-numbers"},
    "KaTeX": {FORMULA: "katex katex-display"},
    "Material": {FURNITURE: "material-icons* material-symbols*"},
    "MathJax": {FORMULA: "mathjax*"},
    "MediaWiki": {FURNITURE: "mw-editsection mw-cite-backlink", FORMULA: "mwe-math-element"},
    "Monaco": {LISTING: "view-lines"},
    "OneTrust": {FURNITURE: "onetrust-* ot-sdk-* ot-pc-* ot-acc-* otpc*"},
    "Prism": {FURNITURE: "line-numbers-rows line-numbers-wrapper"},
    "Pygments": {FURNITURE: "linenodiv"},
    "Stack Exchange": {SPOKEN: "v-visible-sr"},
    "SyntaxHighlighter": {LISTING: "syntaxhighlighter"},
    "W3Schools": {LISTING: "w3-code"},
    "XenForo": {FURNITURE: "bbcodeblock-expandlink bbcodeblock-shrinklink"},
    "Zhihu": {FORMULA: "ztext-math ee_img"},
}
"""Names that only one program uses, so that the name is itself the sign of that program."""

_HINTS = {
    name: hint for one in (_COMMON, *_OF_PROGRAMS.values()) for hint, names in one.items() for name in names.split()
}
_STARTS = tuple(name[:-1] for name in _HINTS if name.endswith("*"))
_MENU_ENDINGS = tuple(
    word + ending
    for word in ("menu", "nav", "navbar", "navigation", "footer")
    for ending in ("", "-container", "-wrapper", "-list", "-links")
)


@lru_cache(maxsize=8192)
def hints(classes: str | None) -> int:
    """The bits that hold for an element with this `class` attribute."""
    found = 0
    for name in (classes or "").split():
        found |= _hints_of(name)
    return found & ~SPOKEN if found and ":not-sr-only" in (classes or "") else found


@lru_cache(maxsize=16384)
def _hints_of(name: str) -> int:
    if styles.is_telling_class(name):
        return STYLED
    name = name.lower()
    if name.startswith(_STARTS):
        name = next(start for start in _STARTS if name.startswith(start)) + "*"
    return _HINTS.get(name) or MENU * name.endswith(_MENU_ENDINGS)
