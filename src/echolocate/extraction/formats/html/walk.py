"""One pass over the parsed tree, cutting its visible text into blocks. A stack stands in for recursion."""

from __future__ import annotations

import re
from functools import lru_cache
from time import thread_time

from selectolax.lexbor import LexborHTMLParser, LexborNode

from echolocate.core.note import Note
from echolocate.extraction.formats.html import controls, formulas, gaps, icons, listings, styles, tabs, visibility
from echolocate.extraction.formats.html.cascade import Cascade, own_sheets
from echolocate.extraction.formats.html.limits import MAX_BLOCKS, MAX_DEEP_SECONDS, refusal
from echolocate.extraction.formats.html.lists import Numbering
from echolocate.extraction.formats.html.page import (
    BOX_TAGS,
    CODE,
    GAP,
    HEADINGS,
    IMAGE,
    LINE_BREAK,
    LITERAL,
    TINY,
    UNSEEN,
    VOTES_LABEL,
    Block,
    Box,
    Embed,
    Form,
    ParsedPage,
    Run,
)
from echolocate.extraction.formats.html.rewrites import rewrite
from echolocate.extraction.formats.html.tables import fold_table, tag_for_role

_PROSE_TAGS = frozenset({"p", *HEADINGS})
_HOLDERS = frozenset({"li", "blockquote", "dt", "dd"})
_EMBEDS = frozenset({"iframe", "embed", "object", "video", "audio"})
_LISTS = ("ul", "ol")
_LISTING_TAGS = frozenset({"pre", "xmp", "listing"})
_LEAF_TAGS = _LISTING_TAGS | formulas.TAGS | {"br", "img", "input", "select", "textarea", "code"}
_ATOMS = frozenset({"br", "img", "input"})
_TABLE_PARTS = frozenset({"tr", "td", "th"})
_STRUCTURE_TAGS = _HOLDERS | _TABLE_PARTS | {*HEADINGS, *_LISTS, "table"}
_NAMING_TAGS = frozenset({"time", "button", "label", "small", "cite"})
_NAMING_ATTRIBUTES = ("id", "role", "itemprop", "itemtype", "rel", "data-testid", "slot")
_ANY_NAMING_ATTRIBUTE = frozenset(_NAMING_ATTRIBUTES)
_SKIPPED = visibility.NEVER_TEXT | {"-comment", None}
_MENU_TAGS = frozenset({"nav", "header", "footer"})
_MENU_BOXES = frozenset({"div", "ul", "aside", "section"})
_MENU_ENDINGS = tuple(
    word + ending
    for word in ("menu", "nav", "navbar", "navigation", "footer")
    for ending in ("", "-container", "-wrapper", "-list", "-links")
)
_SPECIAL_TAGS = _LEAF_TAGS | _MENU_TAGS | {"button", "noscript", "dialog"}
_STYLING_ATTRIBUTES = frozenset({"hidden", "popover", "color", "style"})
_NOTABLE_ATTRIBUTES = _ANY_NAMING_ATTRIBUTE | _STYLING_ATTRIBUTES | {"aria-hidden", "name"}
_SPECIAL_CLASSES = listings.CONTAINERS | formulas.WRAPPERS | tabs.GROUPS
_OTHER_SHEETS = 'link[rel~="stylesheet" i], link[as="style"]'
_LONE_CHECKBOXES = (controls.TICKED.strip(), controls.UNTICKED.strip())
_MAX_SHIFTED = 20  # characters; more that is moved up or down is a matter of layout
_EMOJI = re.compile(r"emoji|smil|emoticon", re.IGNORECASE)
_PORTRAIT = re.compile(r"avatar|logo|icon", re.IGNORECASE)
_VOTES = re.compile(r"vote-?count", re.IGNORECASE)
_COUNT = re.compile(r"\s*-?\d[\d,.k]*\s*")
_DEEP = 60  # open elements
_MAX_NAMES = 12
_MAX_NAME_LENGTH = 300
_CUT = Note(
    "The page was cut after its first {count:,} paragraphs and table cells.",
    "页面在前 {count:,} 个段落和单元格之后被截断。",
    count=MAX_BLOCKS,
)


def cut_into_blocks(tree: LexborHTMLParser, *, with_menus: bool) -> ParsedPage:
    """The page's blocks. The tree loses its scripts and style sheets on the way."""
    root, body = tree.root, tree.body
    if root is None or body is None:
        return ParsedPage()
    rewrite(tree, body)
    sheets = own_sheets(root)
    is_complete = root.css_first(_OTHER_SHEETS) is None and not any("@import" in sheet for sheet in sheets)
    tree.strip_tags(["script", "style"])
    cascade = Cascade(root, sheets, is_complete=is_complete)
    for element in (root, body):
        cascade.meet(element.attrs.get("class"), element.id)
    return _Walk(body, cascade, with_menus).run()


class _Walk:
    def __init__(self, body: LexborNode, cascade: Cascade, with_menus: bool) -> None:
        self.with_menus = with_menus
        self.body = body
        self.cascade = cascade
        self.sight = visibility.Sight(body, cascade)
        self.box = Box("body", body.attrs.sget("class"), {}, None, 0, 0)
        self.page = ParsedPage(boxes=[self.box])
        self.runs: list[Run] = []  # of the block being gathered
        self.names: list[str] = []
        self.inline_anchors: list[tuple[str, int]] = []  # each with the number of runs before it
        self.tables: list[list[Box]] = []  # the rows and cells of each open table
        self.lists: list[Numbering] = []  # of each open list
        self.last_entries: dict[Box, Box] = {}  # of each definition list
        self.last_item: Box | None = None
        self.budget = MAX_BLOCKS
        self.deep_seconds = 0.0
        self.after_image = False

    def run(self) -> ParsedPage:
        """Every node passes through this loop, so an ordinary one is dealt with in it, with as few calls as can be."""
        runs, cascade = self.runs, self.cascade
        has_rules, suspects = cascade.has_rules, cascade.suspects
        special_classes: dict[str | None, bool] = {None: False}
        stack: list[tuple[LexborNode, int, str, bool]] = []
        node, style, link = self.body.first_child, 0, ""
        last_text = self.body
        follows_element = False
        while node is not None or stack:
            if node is None:
                element, style, link, is_box = stack.pop()
                if is_box:
                    self.close_box(element)
                node = element.next if self.budget > 0 else None
                follows_element = True
                continue
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if style & UNSEEN:
                    text = "" if style & TINY else " "
                if text and runs:
                    end, start = runs[-1][0][-1:] or runs[-2][0][-1:], text[0]
                    if (start.isalnum() or start in gaps.WORD_STARTS) and (end.isalnum() or end in gaps.WORD_ENDS):
                        self.keep_apart(last_text, node, style, link)
                    runs.append((text, style & ~UNSEEN, link))
                    last_text = node
                elif text and not text.isspace():
                    runs.append((text, style, link))
                    last_text = node
                follows_element = False
                node = node.next
                continue
            if tag not in _SKIPPED:
                assert tag is not None
                attributes = node.attributes
                names = attributes.get("class")
                is_special = special_classes.get(names)
                if is_special is None:
                    is_special = special_classes[names] = _is_special(names or "")
                    if has_rules:
                        cascade.meet(names, None)
                is_notable = not _NOTABLE_ATTRIBUTES.isdisjoint(attributes)
                if is_notable:
                    names = _names(attributes)
                    if has_rules and "id" in attributes:
                        cascade.meet(None, attributes["id"])
                    if "role" in attributes:
                        tag = tag_for_role(tag, attributes["role"], self.box)
                    is_special = is_special or "aria-hidden" in attributes
                    if not (is_special or _STYLING_ATTRIBUTES.isdisjoint(attributes)):
                        is_special = styles.may_tell(attributes, cascade.is_complete)
                is_box = tag in BOX_TAGS or ("-" in tag and self.is_custom_box(node))
                inner: int | None = style
                is_special = is_special or style & UNSEEN != 0 or (has_rules and node.mem_id in suspects)
                if tag in _ATOMS and not is_special:
                    self.take_whole(node, tag, attributes, style, link)
                    inner = None
                elif is_special or tag in _SPECIAL_TAGS:
                    inspect = self.inspect if len(stack) < _DEEP else self.inspect_timed
                    inner, is_box = inspect(node, tag, attributes, style, link, is_box)
                if inner is not None:
                    if runs and tag == "div" and self.box.tag in HEADINGS and node.css_first("p") is None:
                        is_box = False  # a second line of the heading
                        runs.append((" ", style & ~UNSEEN, link))
                    child = node.first_child
                    if child is None and tag == "div" and not (runs or is_notable):
                        node = node.next
                        continue
                    stack.append((node, style, link, is_box))
                    style = inner
                    if is_box:
                        self.open_box(node, tag, names or "", attributes)
                    else:
                        if tag == "a":
                            link = attributes.get("href") or link
                        else:
                            style |= styles.OF_TAGS.get(tag, 0)
                        if is_notable:
                            self.note_anchor(tag, attributes)
                        if names or follows_element or tag in _NAMING_TAGS:
                            self.note_inline(tag, names or "", follows_element and not style & CODE)
                    node = child
                    follows_element = False
                    continue
            elif tag in _EMBEDS:
                self.note_embed(node, tag)
            elif tag == "svg":
                self.end_number()
                if self.box.tag == "li":
                    self.note_cross(node, link)
            node = node.next if self.budget > 0 else None
        self.end_block()
        self.box.end = len(self.page.blocks)
        if self.budget <= 0:
            self.page.notes.append(_CUT)
            self.page.is_cut = True
        return self.page

    def inspect(
        self, node: LexborNode, tag: str, attributes: dict[str, str | None], style: int, link: str, is_box: bool
    ) -> tuple[int | None, bool]:
        """For an element that may not be ordinary: its text's style, None not to enter it, and whether it is a box."""
        cascade = self.cascade
        if not self.runs and self.box.tag == "li":
            self.note_cross(node, link)
        if not self.is_text(node, tag, attributes, is_box):
            return None, is_box
        is_styled = style & UNSEEN or tag == "dialog" or node.mem_id in cascade.suspects
        if is_styled or styles.may_tell(attributes, cascade.is_complete):
            declared = cascade.declared(node)
            if self.sight.removes(node, attributes, declared):
                if declared.get("display") != "none" and (is_box or declared.get("display") == "block"):
                    self.end_number()
                return None, is_box
            style = self.sight.inherit(node, attributes, declared, style) | styles.marks(declared)
            if tag == "div" and declared.get("display") == "inline":
                is_box = False
            if not is_box and (shift := styles.shift(declared)) and self.is_shifted(node, tag):
                style |= shift
        if style & UNSEEN:
            is_whole = tag in _LEAF_TAGS and tag != "code"
            if not (is_whole and style & UNSEEN == TINY and tag in ("img", "br")):
                return None if is_whole else style, is_box
        return None if self.take_whole(node, tag, attributes, style & ~UNSEEN, link) else style, is_box

    def inspect_timed(
        self, node: LexborNode, tag: str, attributes: dict[str, str | None], style: int, link: str, is_box: bool
    ) -> tuple[int | None, bool]:
        """To inspect an element may take a look at all that is in it, which is quadratic where they nest deeply."""
        started = thread_time()
        verdict = self.inspect(node, tag, attributes, style, link, is_box)
        self.deep_seconds += thread_time() - started
        if self.deep_seconds > MAX_DEEP_SECONDS:
            raise refusal("nests too many menus, controls or hidden parts")
        return verdict

    def is_text(self, node: LexborNode, tag: str, attributes: dict[str, str | None], is_box: bool) -> bool:
        """False for menus, controls, icons and the like, whether or not they are shown."""
        classes = attributes.get("class")
        is_landmark = tag in _MENU_TAGS
        may_be_menu = is_landmark or (classes and tag in _MENU_BOXES and any(map(_is_menu_class, classes.split())))
        is_skipped = may_be_menu and not self.with_menus and not _is_in_content(self.box)
        if is_skipped and visibility.is_site_menu(node, is_landmark=is_landmark):
            return False
        if tag == "button" and not controls.is_text_button(node, self.box, self.runs, keeps_all=self.with_menus):
            return False
        if tag == "noscript":
            return self.sight.unveils(node, attributes)
        if tag in _TABLE_PARTS or tag == "thead":  # whatever it is for, it keeps its place
            return "class" not in attributes or tag != "td" or not _is_gutter(node, attributes["class"] or "")
        if attributes.get("aria-hidden") == "true":
            if not is_box:
                if visibility.is_decoration(node, follows_text=bool(self.runs)):
                    return False
            elif not self.cascade.is_complete and not self.sight.unveils(node, attributes):
                return False  # a sheet that we lack most likely hides it
        if classes and visibility.is_furniture(classes):
            if visibility.is_for_screen_readers(classes):
                return visibility.speaks_for_drawing(node)
            return ":not-sr-only" in classes or (is_box and not _is_gutter(node, classes))
        return True

    def is_shifted(self, node: LexborNode, tag: str) -> bool:
        """Whether an element that is moved up or down is a power, an index or a note's mark."""
        following = node.next
        is_in_line = self.runs or (following is not None and (following.text_content or "")[:1].isalnum())
        return bool(is_in_line) and tag not in ("sup", "sub") and len(node.text(strip=True)) <= _MAX_SHIFTED

    def keep_apart(self, before: LexborNode, after: LexborNode, style: int, link: str) -> None:
        if gap := gaps.between(before, after, self.cascade):
            last = self.runs[-1]
            self.runs.append((gap, style & last[1] & ~IMAGE, link if link == last[2] else ""))

    def note_embed(self, node: LexborNode, tag: str) -> None:
        attributes = node.attributes
        if not self.sight.hides(node, attributes):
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
        if classes and not _is_special(classes):
            classes = None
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
        elif tag in ("input", "select"):
            if run := controls.field_run(node, attributes, self.box):
                self.runs.append(run)
        elif tag == "textarea":
            if controls.holds_listing(node, is_complete=self.cascade.is_complete):
                self.add_listing(node, attributes)
        elif tag == "code" and not self.runs and not style & CODE and listings.stands_alone(node):
            self.add_listing(node, attributes)
        else:
            return False
        return True

    def is_custom_box(self, node: LexborNode) -> bool:
        """A custom element is inline by default, but between blocks it is nearly always laid out as one."""
        return not self.runs and self.box.tag not in _PROSE_TAGS and node.first_child != node.last_child

    def note_anchor(self, tag: str, attributes: dict[str, str | None]) -> None:
        if anchor := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self.inline_anchors.append((anchor, len(self.runs)))

    def note_inline(self, tag: str, names: str, follows_element: bool) -> None:
        if tag in _NAMING_TAGS:
            names = f"{tag} {names}"
        if names and len(self.names) < _MAX_NAMES:
            self.names.append(names[:_MAX_NAME_LENGTH])
        runs = self.runs
        if follows_element and runs and runs[-1] is not GAP and self.box.tag not in _PROSE_TAGS:
            is_styled_elsewhere = not (self.cascade.is_complete and self.cascade.has_rules)
            if (names and is_styled_elsewhere) or tag == "a" or runs[-1][2]:
                runs.append(GAP)

    def add_formula(self, node: LexborNode) -> bool:
        if formula := formulas.formula_markdown(node):
            self.runs.append((formula, LITERAL, ""))
        return bool(formula)

    def add_listing(self, node: LexborNode, attributes: dict[str, str | None]) -> None:
        self.open_box(node, "pre", _names(attributes), attributes)
        language = "diff" if listings.mark_changes(node) else listings.listing_language(node)
        text = listings.listing_text(node, self.sight)
        if text and not listings.is_line_numbers(node, text):
            self.add(Block(Form.CODE, self.box, text, [(text, CODE, "")], language=language))
        self.close_box(node)

    def add_break(self) -> None:
        """One break ends a line, and a second one the paragraph."""
        runs = self.runs
        while runs and runs[-1][0] != LINE_BREAK and runs[-1][0].isspace():
            runs.pop()
        if runs and runs[-1][0] == LINE_BREAK:
            self.end_block()
        elif runs:
            runs.append((LINE_BREAK, 0, ""))

    def end_number(self) -> None:
        """A picture or an empty box after a digit keeps it from the next one."""
        if self.runs and self.runs[-1][0][-1:].isdigit():
            _, style, link = self.runs[-1]
            self.runs.append((" ", style & ~IMAGE, "" if style & IMAGE else link))

    def add_image(self, attributes: dict[str, str | None], style: int, link: str) -> None:
        """Only an image that has a description tells a text model anything."""
        self.after_image = True
        self.end_number()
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

    def open_box(self, element: LexborNode, tag: str, names: str, attributes: dict[str, str | None]) -> None:
        if self.runs or self.inline_anchors:
            self.end_block()
        page, parent = self.page, self.box
        start = len(page.blocks)
        names = names[:_MAX_NAME_LENGTH]
        box = self.box = Box(tag, names, attributes, parent, len(page.boxes), start, 0, parent.heading, parent.holder)
        page.boxes.append(box)
        if "id" in attributes and (anchor := attributes["id"]):
            page.anchors.append((anchor, start))
        if tag in _STRUCTURE_TAGS:
            self.open_structure(element, box, parent)

    def open_structure(self, element: LexborNode, box: Box, parent: Box) -> None:
        tag = box.tag
        if tag in _HOLDERS:
            box.holder = box
        if tag == "li":
            if self.lists:
                box.marker = self.lists[-1].next_marker(element, self.cascade)
        elif tag in _TABLE_PARTS:
            if self.tables:
                self.tables[-1].append(box)
        elif tag in HEADINGS:
            box.heading = HEADINGS[tag]
        elif tag in _LISTS:
            self.lists.append(Numbering.of(element, self.cascade))
            if self.last_item and self.last_item.parent is parent and parent.tag in _LISTS:
                box.holder = self.last_item  # editors often put a sublist after its item, not in it
        elif tag == "table":
            self.tables.append([])
        elif tag in ("dt", "dd"):
            last = self.last_entries.get(parent)
            if last and (tag == "dd" or last.tag == "dt"):
                box.term = last.term
            elif tag == "dt":
                box.term = box
            self.last_entries[parent] = box

    def put_into_words(self, element: LexborNode) -> None:
        """Say what the page only draws: the arrows around a score, or the icon in a cell."""
        box, runs = self.box, self.runs
        is_empty_cell = box.tag in _TABLE_PARTS and box.start == len(self.page.blocks)
        if runs:
            if _VOTES.search(box.names) and _COUNT.fullmatch(runs[0][0]) and len(runs) == 1:
                runs.insert(0, (VOTES_LABEL, 0, ""))
        elif is_empty_cell and (meaning := icons.meaning(element, self.sight)):
            runs.append((meaning, 0, ""))

    def close_box(self, element: LexborNode) -> None:
        page, box = self.page, self.box
        tag = box.tag
        if tag == "td" or tag == "th" or "vote" in box.names:
            self.put_into_words(element)
        if self.runs or self.inline_anchors:
            self.end_block()
        elif self.names:
            self.names.clear()
        if tag == "li":
            self.last_item = box
        elif tag in _LISTS:
            self.lists.pop()
        elif tag == "table":
            fold_table(page, box, self.tables.pop())
        box.end = len(page.blocks)
        if box.start == box.end:
            page.boxes.pop()
        self.box = box.parent or box

    def end_block(self) -> None:
        runs, blocks = self.runs, self.page.blocks
        start = len(blocks)
        text = " ".join("".join([text for text, style, _ in runs if style != IMAGE]).split())
        if text in _LONE_CHECKBOXES and not self.tables:
            text = ""
        if text.strip("\u200b\u200c\u200d\ufeff "):
            self.add(Block(Form.TEXT, self.box, text, runs.copy(), " ".join(self.names)))
        elif images := [run for run in runs if run[1] == IMAGE]:
            self.add(Block(Form.IMAGE, self.box, "", images))
        if self.inline_anchors:
            # An anchor after the last word, as in a paragraph that was left open, names what comes next.
            last_word = max((place for place, run in enumerate(runs) if run[0].strip()), default=-1)
            self.page.anchors += [(name, start if at <= last_word else len(blocks)) for name, at in self.inline_anchors]
            self.inline_anchors.clear()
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
    return names


@lru_cache(maxsize=8192)
def _is_special(classes: str) -> bool:
    return any(map(_is_special_class, classes.split()))


@lru_cache(maxsize=16384)
def _is_special_class(name: str) -> bool:
    if name in _SPECIAL_CLASSES or name.startswith("MathJax") or styles.is_telling_class(name):
        return True
    return _is_menu_class(name) or visibility.FURNITURE_CLASS.match(name) is not None or icons.is_cross(name)


def _is_menu_class(name: str) -> bool:
    return name.lower().endswith(_MENU_ENDINGS)


def _is_gutter(node: LexborNode, classes: str) -> bool:
    """Whether a box is furniture. A grid's `gutter`, unlike a listing's, is full of words."""
    if not visibility.is_furniture(classes) or visibility.is_for_screen_readers(classes):
        return False
    return "gutter" not in classes or node.css_first("p, a, h1, h2") is None
