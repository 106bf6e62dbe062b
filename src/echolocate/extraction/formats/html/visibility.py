"""What a reader of the page would not see as text: hidden elements, icons and controls."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from operator import attrgetter

from selectolax.lexbor import LexborNode

Attributes = Mapping[str, str | None]

NEVER_TEXT = frozenset(
    """audio base canvas datalist embed head iframe link map meta meter noembed noframes object progress rp rt
    script select source style svg template textarea title track video""".split()
)

_HIDING_CLASSES = frozenset("hidden hide d-none is-hidden u-hidden invisible ng-hide ot-hide".split())
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|visible)")
_HIDING_STYLE = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SCREEN_READER = r"sr-only|(?:u-)?visually-?hidden|screen-?reader[\w-]*|show-for-sr|a-offscreen"
_FOR_SCREEN_READERS = re.compile(rf"(?:^|\s)(?:{_SCREEN_READER})(?:\s|$)", re.IGNORECASE)
_FURNITURE = re.compile(
    rf"""(?:
        {_SCREEN_READER}
        | material-(?:icons|symbols)[\w-]* | headerlink | hash-link | mw-editsection | mw-cite-backlink | hideme
        | onetrust-[\w-]* | ot-(?:sdk|pc|acc)-[\w-]+ | otPc\w+ | CybotCookiebotDialog\w* | cky-modal | cli-modal
        | jammer  # Discuz scatters invisible noise through posts to spoil copies
        | (?:code-?)?copy-?(?:code-?)?(?:button|btn) | btn-copy | hljs-button | pre-numbering
        | linenos? | linenodiv | gutter | line-numbers-(?:rows|wrapper) | blob-num | hljs-ln-numbers | crayon-nums
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_ONE_CLICK_AWAY = re.compile(
    r"accordion|collaps|tab-?(?:pane|content|item)|faq|spoiler|toggle-?content|read-?more|paywall", re.IGNORECASE
)
_NAVIGATION = re.compile(r"nav|menu", re.IGNORECASE)
_STREAMED = re.compile(r"S:[0-9a-f]+")  # React sends late parts of a page hidden, and a script moves them into place
_DIGIT = re.compile(r"\d")
_MIN_PAGE_TEXT = 100
_MIN_MENU_LINKS = 8
_MAX_MENU_TEXT = 50  # characters for each link
_MAX_UNVEILED = 8


@lru_cache(maxsize=4096)
def is_furniture(classes: str) -> bool:
    """Whether the classes mark an icon, a permalink, a copy button, line numbers, a consent dialog or the like."""
    return any(map(_is_furniture_class, classes.split()))


@lru_cache(maxsize=16384)
def _is_furniture_class(name: str) -> bool:
    return _FURNITURE.match(name) is not None


@lru_cache(maxsize=4096)
def has_hiding_class(classes: str) -> bool:
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_ON_WIDE_SCREENS.search(classes)


@lru_cache(maxsize=4096)
def is_for_screen_readers(classes: str) -> bool:
    return _FOR_SCREEN_READERS.search(classes) is not None


def speaks_for_drawing(node: LexborNode) -> bool:
    """Whether text for screen readers is a fraction's sign, or the readable twin of a number drawn in pieces."""
    if node.text(strip=True) in ("+", "/"):
        return True
    for step in (attrgetter("next"), attrgetter("prev")):
        twin = step(node)
        if twin is not None and twin.is_text_node and twin.text_content.isspace():
            twin = step(twin)
        if twin is not None and twin.is_element_node and twin.attrs.get("aria-hidden") == "true":
            return bool(_DIGIT.search(twin.text()) and _DIGIT.search(node.text()))
    return False


def is_hidden(attributes: Attributes) -> bool:
    if "hidden" in attributes or attributes.get("aria-hidden") == "true":
        return True
    if (style := attributes.get("style")) and _HIDING_STYLE.search(style):
        return True
    classes = attributes.get("class")
    return has_hiding_class(classes) if classes else False


def is_site_menu(node: LexborNode) -> bool:
    """Whether a `nav`, `header` or `footer` is little but links, as opposed to one left open around the content."""
    links = len(node.css("a"))
    if links < _MIN_MENU_LINKS or len(node.text(strip=True)) > _MAX_MENU_TEXT * links:
        return False
    return node.css_first("h1, main, article, pre") is None


class Unveiler:
    """Finds the hidden elements that a script would show: closed tabs and accordions, and the page's own body."""

    def __init__(self, body: LexborNode) -> None:
        self._body = body
        self._page_size = 0
        self._unveiled = 0

    def shows(self, node: LexborNode, attributes: Attributes) -> bool:
        if attributes.get("hidden") == "until-found" or _STREAMED.fullmatch(attributes.get("id") or ""):
            return True
        if attributes.get("role") == "region" and "aria-labelledby" in attributes:  # an accordion's panel
            return True
        names = f"{attributes.get('class')} {attributes.get('id')} {attributes.get('role')}"
        if node.tag in ("div", "section", "dd", "p") and _ONE_CLICK_AWAY.search(names):
            return not _NAVIGATION.search(names)
        return self._unveiled < _MAX_UNVEILED and self._holds_the_page(node)

    def _holds_the_page(self, node: LexborNode) -> bool:
        """WeChat hides its article until a script runs, and Discourse puts its thread in `noscript`."""
        size = len(node.text(strip=True))
        if size < _MIN_PAGE_TEXT:
            return False
        self._page_size = self._page_size or len(self._body.text(strip=True))
        # Menus and footers can outweigh the content, so a wrapper with the headline in it needs less.
        least = 0.15 if node.css_first("h1, main") else 0.4
        if size < least * self._page_size or len(node.css("p, br, section, article, h2, h3, [itemprop]")) < 2:
            return False
        self._unveiled += 1
        return True
