"""What a reader of the page would not see as text: hidden elements, icons and controls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from operator import attrgetter

from selectolax.lexbor import LexborNode

from echolocate.extraction.formats.html.page import BLENDED, INVISIBLE, TINY
from echolocate.extraction.formats.html.visible import styles
from echolocate.extraction.formats.html.visible.cascade import Cascade
from echolocate.extraction.formats.html.visible.classes import SPOKEN, hints
from echolocate.extraction.formats.html.visible.styles import Attributes, Declared

NEVER_TEXT = frozenset(
    """audio base canvas datalist embed head iframe link map meta noembed noframes object rp rt
    script source style svg template title track video""".split()
)

_ONE_CLICK_AWAY = re.compile(
    r"accordion|collaps|tab-?(?:pane|content|item)|faq|spoiler|toggle-?content|read-?more|paywall", re.IGNORECASE
)
_READ_MORE = re.compile(r"(?:(?:read|show|see) more|展开(?:全文|全部)?|查看全文)\W{0,3}$", re.IGNORECASE)
_FADES_IN = re.compile(r"animat|fade|reveal|elementor-invisible|\b(?:wow|aos)\b", re.IGNORECASE)
_NOT_CONTENT = re.compile(r"nav|menu|modal|dialog|pop-?(?:up|over)|tooltip|cookie|search|cart", re.IGNORECASE)
_DIALOG = re.compile(r"(?:^|[\s_-])(?:modal|dialog|drawer|pop-?up)(?:$|[\s_-])", re.IGNORECASE)
_CONSENT = re.compile(r"cookie|consent|gdpr|onetrust", re.IGNORECASE)
_SLIDE = re.compile(r"slide\b|carousel", re.IGNORECASE)
_PANEL_TAGS = frozenset("article dd div dl li ol p pre section table tbody tr ul".split())
_TARGETS = ("aria-controls", "data-target", "data-bs-target")
_STREAMED = re.compile(r"S:[0-9a-f]+")  # React sends late parts of a page hidden, and a script moves them into place
_DIGIT = re.compile(r"\d")
_MIN_PAGE_TEXT = 100
_MIN_MENU_LINKS = 8
_MAX_MENU_TEXT = 50  # characters for each link
_MAX_UNVEILED = 8
_MAX_BEHIND = 40
_PAINTED = frozenset({"background-image", "background-clip", "text-shadow"})


def speaks_for_drawing(node: LexborNode) -> bool:
    """Whether text for screen readers is a fraction's sign, or the readable twin of a number drawn in pieces."""
    if node.text(strip=True) in ("+", "/"):
        return True
    return any(twin.attrs.get("aria-hidden") == "true" for twin in _numeric_twins(node))


def is_decoration(node: LexborNode, *, follows_text: bool) -> bool:
    """Whether an inline element that is hidden from screen readers says nothing, or has a twin that says it better."""
    if any(_is_spoken(twin) for twin in _numeric_twins(node)):
        return True
    if "icon" in node.attrs.sget("class") or node.tag == "i":
        return True
    if any(map(str.isalnum, node.text())):
        return False
    following = node.next
    if following is not None and following.is_element_node and _is_spoken(following):
        following = following.next
    return not follows_text or following is None  # between two words, a dash or a dot keeps them apart


def _is_spoken(node: LexborNode) -> bool:
    return bool(hints(node.attrs.get("class")) & SPOKEN)


def _numeric_twins(node: LexborNode) -> Iterator[LexborNode]:
    """The elements on either side, where both they and this one hold a digit."""
    for step in (attrgetter("next"), attrgetter("prev")):
        twin = step(node)
        if twin is not None and twin.is_text_node and twin.text_content.isspace():
            twin = step(twin)
        if twin is not None and twin.is_element_node and _DIGIT.search(twin.text()) and _DIGIT.search(node.text()):
            yield twin


def is_site_menu(node: LexborNode, *, is_landmark: bool) -> bool:
    """Whether what is named a menu or a footer is little but links, as opposed to one left open around the content."""
    links = len(node.css("a"))
    most = _MAX_MENU_TEXT if is_landmark else _MAX_MENU_TEXT // 2
    if links < _MIN_MENU_LINKS or len(node.text(strip=True)) > most * links:
        return False
    is_surely_menu = is_landmark or "navbar" in node.attrs.sget("class")  # a restaurant's menu may be a table
    return node.css_first("h1, main, article, pre" if is_surely_menu else "h1, main, article, pre, table") is None


def is_dialog(tag: str, attributes: Attributes) -> bool:
    """Whether a hidden element opens over the page, as a size guide does. A request for consent says nothing."""
    names = f"{tag} {attributes.get('role')} {attributes.get('class')} {attributes.get('id')}"
    return _DIALOG.search(names) is not None and _CONSENT.search(names) is None


def is_slide(attributes: Attributes) -> bool:
    return _SLIDE.search(f"{attributes.get('class')} {attributes.get('aria-roledescription')}") is not None


class Sight:
    """Tells what a reader sees, counting what a script or a click would show: closed tabs, and the page's own body."""

    def __init__(self, body: LexborNode, cascade: Cascade) -> None:
        self._body = body
        self._cascade = cascade
        self._page_size = 0
        self._unveiled = 0

    def removes(self, node: LexborNode, attributes: Attributes, declared: Declared) -> bool:
        """Whether the element is hidden with all that is in it."""
        if declared.get("display") == "none":
            slides_open = "height" in declared.get("transition", "") and not _is_mostly_links(node)
            return not (slides_open or self.unveils(node, attributes))
        is_collapsed = styles.is_collapsed(declared)
        if is_collapsed and node.css_first("h1") and self._holds_the_page(node):
            return False  # its size must come from a script, or from a sheet that we lack
        if is_collapsed and declared.get("position") != "absolute":
            return not (styles.is_animated(declared) or self._is_one_click_away(node, attributes))
        if is_collapsed or styles.is_out_of_sight(declared):
            return not (node.tag in ("thead", "tr", "th", "td") or speaks_for_drawing(node))
        return False

    def hides(self, node: LexborNode, attributes: Attributes) -> bool:
        """For a part of a listing or of an icon, which the walk does not enter and no click unfolds."""
        cascade = self._cascade
        if cascade.has_rules:
            cascade.meet(attributes.get("class"), attributes.get("id"))
        if not (node.mem_id in cascade.suspects or styles.may_tell(attributes, cascade.is_complete)):
            return False
        declared = cascade.declared(node)
        is_absent = declared.get("display") == "none" or declared.get("visibility") == "hidden"
        is_tiny = styles.is_tiny(declared.get("font-size", "medium"), was_tiny=False)
        return is_absent or is_tiny or styles.is_collapsed(declared) or styles.is_out_of_sight(declared)

    def inherit(self, node: LexborNode, attributes: Attributes, declared: Declared, style: int) -> int:
        """The style with the bits that hide an element's text, which an element inside it may undo."""
        # The browser gives a button a size and a colour of its own, and a sheet that we lack may do so for any class.
        if node.tag == "button" or (not self._cascade.is_complete and "class" in attributes):
            style &= ~(TINY | BLENDED)
        if visibility := declared.get("visibility"):
            if visibility in ("visible", "initial"):
                style &= ~INVISIBLE
            elif visibility in ("hidden", "collapse") and not self._will_appear(node, attributes, declared):
                style |= INVISIBLE
        if size := declared.get("font-size"):
            style = style | TINY if styles.is_tiny(size, was_tiny=bool(style & TINY)) else style & ~TINY
        if colour := declared.get("color"):
            style = style | BLENDED if self._blends(node, colour) else style & ~BLENDED
        elif node.tag == "a" or any(name.startswith("background") for name in declared):
            style &= ~BLENDED
        return style

    def _will_appear(self, node: LexborNode, attributes: Attributes, declared: Declared) -> bool:
        is_fading = styles.is_animated(declared) or declared.get("opacity") == "0"
        if is_fading and declared.get("position") not in ("absolute", "fixed"):
            return True
        return bool(_FADES_IN.search(attributes.get("class") or "")) or self.unveils(node, attributes)

    def _blends(self, node: LexborNode, colour: str) -> bool:
        """Whether text has the colour of what is behind it. Wherever that could be a picture, it has not."""
        ink = _rgba(colour)
        if ink is None:
            return False
        behind: LexborNode | None = node
        for _ in range(_MAX_BEHIND):
            if behind is None or not behind.is_element_node:
                return self._cascade.is_complete and _are_alike(ink, (1, 1, 1, 1))
            declared = self._cascade.declared(behind)
            if not _PAINTED.isdisjoint(declared):
                return False
            if (background := declared.get("background", "none")) not in ("none", "transparent"):
                paper = _rgba(background)
                return paper is not None and paper[3] == 1 and _are_alike(ink, paper)
            may_be_styled = not self._cascade.is_complete and "class" in behind.attrs
            if may_be_styled or declared.get("position", "static") != "static":
                return False
            behind = behind.parent
        return False

    def unveils(self, node: LexborNode, attributes: Attributes) -> bool:
        """Whether a hidden element is to be read all the same."""
        if node.first_child is None or node.tag == "dialog":
            return False
        if attributes.get("hidden") == "until-found" or _STREAMED.fullmatch(attributes.get("id") or ""):
            return True
        if self._is_one_click_away(node, attributes):
            return True
        return self._unveiled < _MAX_UNVEILED and self._holds_the_page(node)

    def _is_one_click_away(self, node: LexborNode, attributes: Attributes) -> bool:
        if attributes.get("role") == "region" and "aria-labelledby" in attributes:  # an accordion's panel
            return True
        if node.tag == "tr" and not self._cascade.is_complete and attributes.keys().isdisjoint(("hidden", "style")):
            return node.mem_id not in self._cascade.suspects  # only its class says so, as under "Show more rows"
        names = f"{attributes.get('class')} {attributes.get('id')} {attributes.get('role')}"
        if _NOT_CONTENT.search(names):
            return False
        if node.tag not in _PANEL_TAGS:
            return node.tag == "span" and _is_read_more(node)
        if _ONE_CLICK_AWAY.search(names):
            return True
        if _is_mostly_links(node):
            return False
        is_controlled = "id" in attributes and attributes["id"] in self._controlled
        return is_controlled or _follows_switch(node) or self._cascade.unfolds(node)

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids of the elements that some button opens."""
        switches = self._body.css(",".join(f"[{name}]" for name in _TARGETS))
        targets = (switch.attrs.sget(name) for switch in switches for name in _TARGETS)
        return {name.lstrip("#") for target in targets for name in target.split()}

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
        self._cascade.lift_veil(node)
        return True


def _is_read_more(node: LexborNode) -> bool:
    """Whether it is the rest of a text that is cut short with "Read more"."""
    for step in (attrgetter("prev"), attrgetter("next")):
        other = step(node)
        if other is not None and other.is_empty_text_node:
            other = step(other)
        if other is not None and other.is_element_node and _READ_MORE.search(other.text(strip=True)[-20:]):
            return True
    return False


def _follows_switch(node: LexborNode) -> bool:
    switch = node.prev
    while switch is not None and (switch.is_empty_text_node or switch.is_comment_node):
        switch = switch.prev
    if switch is None or not switch.is_element_node:
        return False
    attributes = switch.attributes
    if "aria-haspopup" in attributes:
        return False
    is_question = _ONE_CLICK_AWAY.search(attributes.get("class") or "") is not None
    return is_question or "aria-expanded" in attributes or "onclick" in attributes or switch.tag == "button"


def _is_mostly_links(node: LexborNode) -> bool:
    links = len(node.css("a"))
    return len(node.text(strip=True)) <= _MAX_MENU_TEXT * links


@lru_cache(maxsize=1024)
def _rgba(colour: str) -> tuple[float, ...] | None:
    from tinycss2.color3 import parse_color

    parsed = parse_color(colour)
    return tuple(parsed) if isinstance(parsed, tuple) else None


def _are_alike(ink: tuple[float, ...], paper: tuple[float, ...]) -> bool:
    return all(abs(ink[channel] - paper[channel]) * ink[3] < 0.02 for channel in range(3))
