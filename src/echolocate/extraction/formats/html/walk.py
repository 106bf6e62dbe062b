"""One pass over the parsed tree, cutting its visible text into blocks. A stack stands in for recursion."""

from __future__ import annotations

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from echolocate.extraction.formats.html import formulas, icons, listings, styles, tabs, visibility
from echolocate.extraction.formats.html.limits import MAX_BLOCKS
from echolocate.extraction.formats.html.page import (
    CODE,
    GAP,
    HEADINGS,
    IMAGE,
    LINE_BREAK,
    LITERAL,
    VOTES_LABEL,
    Block,
    Box,
    Embed,
    Form,
    Page,
    Run,
)
from echolocate.extraction.formats.html.tables import fold_table, tag_for_role

_PROSE_TAGS = frozenset({"p", *HEADINGS})
_BOX_TAGS = _PROSE_TAGS | frozenset(
    """address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main menu nav noscript ol search section summary table tbody td tfoot th
    thead tr ul""".split()
)
_HOLDERS = frozenset({"li", "blockquote", "dt", "dd"})
_EMBEDS = frozenset({"iframe", "embed", "object", "video", "audio"})
_LISTS = ("ul", "ol")
_LISTING_TAGS = frozenset({"pre", "xmp", "listing"})
_LEAF_TAGS = _LISTING_TAGS | formulas.TAGS | {"br", "img", "input", "code"}
_NAMING_TAGS = frozenset({"time", "button", "label", "small", "cite"})
_NAMING_ATTRIBUTES = ("id", "role", "itemprop", "itemtype", "rel", "data-testid", "slot")
_ANY_NAMING_ATTRIBUTE = frozenset(_NAMING_ATTRIBUTES)
_SKIPPED = visibility.NEVER_TEXT | {"-comment", None}
_MENU_TAGS = frozenset({"nav", "header", "footer"})
_SPECIAL_TAGS = _LEAF_TAGS | _MENU_TAGS | {"button", "noscript"}
_SPECIAL_ATTRIBUTES = frozenset({"hidden", "aria-hidden", "style"})
_CLASS_TESTS = (
    visibility.has_hiding_class,
    visibility.is_furniture,
    formulas.is_wrapper,
    listings.is_container,
    styles.of_css,
    icons.is_cross,
    tabs.is_group,
)
_EMOJI = re.compile(r"emoji|smil|emoticon", re.IGNORECASE)
_PORTRAIT = re.compile(r"avatar|logo|icon", re.IGNORECASE)
_VOTES = re.compile(r"vote-?count", re.IGNORECASE)
_COUNT = re.compile(r"\s*-?\d[\d,.k]*\s*")
_MAX_NAMES = 12
_CUT = f"The page was cut after its first {MAX_BLOCKS:,} paragraphs and table cells."


def cut_into_blocks(tree: LexborHTMLParser, *, with_menus: bool) -> Page:
    """The page's blocks. The tree loses its scripts on the way."""
    formulas.adopt_scripts(tree)
    tree.strip_tags(["script", "style"])
    return _Walk(tree.body, with_menus).run() if tree.body else Page()


class _Walk:
    def __init__(self, body: LexborNode, with_menus: bool) -> None:
        self.with_menus = with_menus
        self.body = body
        self.unveiler = visibility.Unveiler(body)
        self.box = Box("body", body.attrs.sget("class"), {}, None, 0, 0)
        self.page = Page(boxes=[self.box])
        self.runs: list[Run] = []  # of the block being gathered
        self.names: list[str] = []
        self.cells: list[list[Box]] = []  # of each open table
        self.budget = MAX_BLOCKS
        self.after_image = False
        self.last_item: Box | None = None
        self.numbers: dict[Box, int] = {}
        self.last_entries: dict[Box, Box] = {}  # of each definition list

    def run(self) -> Page:
        runs = self.runs
        stack: list[tuple[LexborNode, int, str, bool]] = []
        node, style, link = self.body.first_child, 0, ""
        follows_element = False
        while node is not None or stack:
            if node is None:
                element, style, link, is_box = stack.pop()
                if is_box:
                    if self.box.tag == "td" or "vote" in self.box.names:
                        self.put_into_words(element)
                    self.close_box()
                node = element.next if self.budget > 0 else None
                follows_element = True
                continue
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if text and (runs or not text.isspace()):
                    runs.append((text, style, link))
                follows_element = False
            elif tag not in _SKIPPED:
                assert tag is not None
                attributes = node.attributes
                classes = attributes.get("class")
                # Most elements are ordinary, and this test spares them the slower ones.
                is_special = tag in _SPECIAL_TAGS or (classes and _is_special(classes))
                is_special = is_special or not _SPECIAL_ATTRIBUTES.isdisjoint(attributes)
                if is_special and not runs and self.box.tag == "li":
                    self.note_cross(node, link)
                if not is_special or (
                    self.is_shown(node, tag, attributes) and not self.take_whole(node, tag, attributes, style, link)
                ):
                    if "role" in attributes:
                        tag = tag_for_role(tag, attributes["role"], self.box)
                    is_box = tag in _BOX_TAGS or ("-" in tag and self.is_custom_box(node))
                    if tag == "div" and runs and self.box.tag in HEADINGS and node.css_first("p") is None:
                        is_box = False  # a second line of the heading
                        runs.append((" ", style, link))
                    stack.append((node, style, link, is_box))
                    if is_box:
                        self.open_box(tag, attributes)
                    else:
                        style |= styles.OF_TAGS.get(tag, 0)
                        if tag == "a":
                            link = attributes.get("href") or link
                        if attributes or follows_element or tag in _NAMING_TAGS:
                            self.note_inline(tag, attributes, follows_element and not style & CODE)
                    if is_special:
                        style |= styles.of_css(f"{classes} {attributes.get('style')}")
                    node = node.first_child
                    follows_element = False
                    continue
            elif tag in _EMBEDS:
                self.note_embed(node, tag)
            elif tag == "svg" and self.box.tag == "li":
                self.note_cross(node, link)
            node = node.next if self.budget > 0 else None
        self.end_block()
        self.box.end = len(self.page.blocks)
        if self.budget <= 0:
            self.page.notes.append(_CUT)
        return self.page

    def is_shown(self, node: LexborNode, tag: str, attributes: dict[str, str | None]) -> bool:
        if tag in _MENU_TAGS and not self.with_menus and not _is_in_content(self.box) and visibility.is_site_menu(node):
            return False
        if tag == "button" and not self.is_text_button(node, attributes):
            return False
        if tag in ("td", "th") and "aria-hidden" in attributes:  # it is still drawn, so it keeps its column
            attributes = attributes | {"aria-hidden": None}
        if tag == "noscript" or (attributes and visibility.is_hidden(attributes)):
            return node.first_child is not None and self.unveiler.shows(node, attributes)
        classes = attributes.get("class")
        if classes and visibility.is_furniture(classes):
            if visibility.is_for_screen_readers(classes):
                return visibility.speaks_for_drawing(node)
            # A grid's `gutter`, unlike a listing's, is full of words.
            return tag in _BOX_TAGS and "gutter" in classes and node.css_first("p, a, h1, h2") is not None
        return True

    def is_text_button(self, button: LexborNode, attributes: dict[str, str | None]) -> bool:
        """Whether it is the question that opens an accordion, or is named in the middle of a sentence."""
        if "aria-expanded" in attributes and (self.box.heading or len(button.text(strip=True)) > 20):
            return True
        if not self.runs:
            return bool(self.box.heading)
        following = button.next
        return following is not None and bool((following.text_content or "").strip())

    def note_embed(self, node: LexborNode, tag: str) -> None:
        attributes = node.attributes
        if not visibility.is_hidden(attributes):
            if not attributes.get("src") and (source := node.css_first("source[src]")):
                attributes["src"] = source.attrs["src"]
            self.page.embeds.append(Embed(tag, attributes, self.box, len(self.page.blocks)))

    def note_cross(self, node: LexborNode, link: str) -> None:
        """Without the cross before it, an item that a plan lacks would read as one that it has."""
        if not (self.runs or link) and icons.is_cross(node.attrs.sget("class")) and icons.precedes_text(node):
            self.runs.append((f"{icons.CROSS} ", 0, ""))

    def take_whole(self, node: LexborNode, tag: str, attributes: dict[str, str | None], style: int, link: str) -> bool:
        """Take in an element whose children are not ordinary text; false if it is no such element."""
        classes = attributes.get("class")
        if (tag in formulas.TAGS or (classes and formulas.is_wrapper(classes))) and self.add_formula(node):
            return True
        if classes and tabs.is_group(classes):
            tabs.label_panels(node)
        if tag in _LISTING_TAGS or (classes and listings.is_container(classes)):
            self.add_listing(node, attributes)
        elif tag not in _LEAF_TAGS:
            return False
        elif tag == "br":
            self.add_break()
        elif tag == "img":
            self.add_image(attributes, style, link)
        elif tag == "input":
            if attributes.get("type") == "checkbox" and "disabled" in attributes and self.box.holder:
                self.runs.append(("[x] " if "checked" in attributes else "[ ] ", LITERAL, ""))
        elif tag == "code" and not self.runs and not style & CODE and listings.stands_alone(node):
            self.add_listing(node, attributes)
        else:
            return False
        return True

    def is_custom_box(self, node: LexborNode) -> bool:
        """A custom element is inline by default, but between blocks it is nearly always laid out as one."""
        return not self.runs and self.box.tag not in _PROSE_TAGS and node.first_child != node.last_child

    def note_inline(self, tag: str, attributes: dict[str, str | None], follows_element: bool) -> None:
        if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self.page.anchors.append((anchor, len(self.page.blocks)))
        names = _names(attributes)
        if tag in _NAMING_TAGS:
            names = f"{tag} {names}"
        if names and len(self.names) < _MAX_NAMES:
            self.names.append(names)
        if (
            follows_element
            and self.runs
            and (names or tag == "a" or self.runs[-1][2])
            and self.box.tag not in _PROSE_TAGS
        ):
            self.runs.append(GAP)

    def add_formula(self, node: LexborNode) -> bool:
        if formula := formulas.formula_markdown(node):
            self.runs.append((formula, LITERAL, ""))
        return bool(formula)

    def add_listing(self, node: LexborNode, attributes: dict[str, str | None]) -> None:
        self.open_box("pre", attributes)
        language = "diff" if listings.mark_changes(node) else listings.listing_language(node)
        text = listings.listing_text(node)
        if text and not listings.is_line_numbers(node, text):
            self.add(Block(Form.CODE, self.box, text, [(text, CODE, "")], language=language))
        self.close_box()

    def add_break(self) -> None:
        """One break ends a line, and a second one the paragraph."""
        runs = self.runs
        while runs and runs[-1][0] != LINE_BREAK and runs[-1][0].isspace():
            runs.pop()
        if runs and runs[-1][0] == LINE_BREAK:
            self.end_block()
        elif runs:
            runs.append((LINE_BREAK, 0, ""))

    def add_image(self, attributes: dict[str, str | None], style: int, link: str) -> None:
        """Only an image that has a description tells a text model anything."""
        self.after_image = True
        description = (attributes.get("alt") or "").strip()
        if not description:
            return
        classes = attributes.get("class") or ""
        if _EMOJI.search(classes):
            if not description.isascii():
                self.runs.append((description, style, link))
        elif not _PORTRAIT.search(classes) and not description.endswith(("avatar", "头像")):
            address = attributes.get("data-src") or attributes.get("data-original") or attributes.get("src")
            self.runs.append((description, IMAGE, address or ""))

    def open_box(self, tag: str, attributes: dict[str, str | None]) -> None:
        if self.runs:
            self.end_block()
        page, parent = self.page, self.box
        start = len(page.blocks)
        box = self.box = Box(tag, _names(attributes) if attributes else "", attributes, parent, len(page.boxes), start)
        box.heading = HEADINGS.get(tag, parent.heading)
        box.holder = box if tag in _HOLDERS else parent.holder
        page.boxes.append(box)
        if anchor := attributes.get("id"):
            page.anchors.append((anchor, start))
        if tag in _LISTS and self.last_item and self.last_item.parent is parent and parent.tag in _LISTS:
            box.holder = self.last_item  # editors often put a sublist after its item, not in it
        if tag == "li" and parent.tag == "ol":
            number = _number(attributes.get("value"), self.numbers[parent])
            box.marker = f"{number}."
            self.numbers[parent] = number + (-1 if "reversed" in parent.attributes and number > 1 else 1)
        elif tag == "ol":
            self.numbers[box] = _number(attributes.get("start"), 1)
        elif tag == "dt" or tag == "dd":
            last = self.last_entries.get(parent)
            if last and (tag == "dd" or last.tag == "dt"):
                box.term = last.term
            elif tag == "dt":
                box.term = box
            self.last_entries[parent] = box
        elif tag == "table":
            self.cells.append([])
        elif (tag == "td" or tag == "th") and self.cells:
            self.cells[-1].append(box)

    def put_into_words(self, element: LexborNode) -> None:
        """Say what the page only draws: the arrows around a score, or the icon in a cell."""
        box, runs = self.box, self.runs
        if runs:
            if _VOTES.search(box.names) and _COUNT.fullmatch(runs[0][0]) and len(runs) == 1:
                runs.insert(0, (VOTES_LABEL, 0, ""))
        elif box.tag == "td" and box.start == len(self.page.blocks) and (meaning := icons.meaning(element)):
            runs.append((meaning, 0, ""))

    def close_box(self) -> None:
        if self.runs:
            self.end_block()
        self.names.clear()
        page, box = self.page, self.box
        if box.tag == "table":
            fold_table(page, box, self.cells.pop())
        elif box.tag == "li":
            self.last_item = box
        box.end = len(page.blocks)
        if box.start == box.end:
            page.boxes.pop()
        self.box = box.parent or box

    def end_block(self) -> None:
        runs = self.runs
        text = " ".join("".join([text for text, style, _ in runs if style != IMAGE]).split())
        if text.strip("\u200b\u200c\u200d\ufeff "):
            self.add(Block(Form.TEXT, self.box, text, runs.copy(), " ".join(self.names)))
        elif images := [run for run in runs if run[1] == IMAGE]:
            self.add(Block(Form.IMAGE, self.box, "", images))
        runs.clear()
        self.names.clear()

    def add(self, block: Block) -> None:
        self.page.blocks.append(block)
        self.budget -= 1
        if block.text:
            block.after_image, self.after_image = self.after_image, False


def _is_in_content(box: Box | None) -> bool:
    """An article's own `nav` may be what it has to say, as on the front page of a manual."""
    for _ in range(6):
        if box is None or box.tag == "article":
            break
        box = box.parent
    return box is not None and box.tag == "article"


def _names(attributes: dict[str, str | None]) -> str:
    names = attributes.get("class") or ""
    if not _ANY_NAMING_ATTRIBUTE.isdisjoint(attributes):
        for key in _NAMING_ATTRIBUTES:
            if key in attributes:
                names = f"{names} {attributes[key] or ''}"
    return names[:300]


@lru_cache(maxsize=8192)
def _is_special(classes: str) -> bool:
    return any(map(_is_special_class, classes.split()))


@lru_cache(maxsize=16384)
def _is_special_class(name: str) -> bool:
    return any(test(name) for test in _CLASS_TESTS)


def _number(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 9 else default
