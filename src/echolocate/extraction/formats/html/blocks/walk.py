"""One pass over the parsed tree, cutting its visible text into blocks. A stack stands in for recursion."""

from __future__ import annotations

from time import thread_time
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from echolocate.core.note import Note
from echolocate.core.tree import CODE
from echolocate.extraction.formats.html.blocks import controls, formulas, icons, listings
from echolocate.extraction.formats.html.blocks.builder import (
    ANY_NAMING_ATTRIBUTE,
    NAMING_TAGS,
    PROSE_TAGS,
    TABLE_PARTS,
    LinesBuilder,
    PageBuilder,
    names_of,
)
from echolocate.extraction.formats.html.blocks.tables import tag_for_role
from echolocate.extraction.formats.html.limits import MAX_DEEP_SECONDS, refusal
from echolocate.extraction.formats.html.page import BOX_TAGS, HEADINGS, TINY, UNSEEN, Aside, AsideKind, Box, ParsedPage
from echolocate.extraction.formats.html.visible import spacing, styles, visibility
from echolocate.extraction.formats.html.visible.cascade import Cascade, own_sheets
from echolocate.extraction.formats.html.visible.classes import FORMULA, FURNITURE, LISTING, MENU, SPOKEN, hints

_EMBEDS = frozenset({"iframe", "embed", "object", "video", "audio"})
_LISTING_TAGS = frozenset({"pre", "xmp", "listing"})
_LEAF_TAGS = _LISTING_TAGS | formulas.TAGS | {"br", "img", "input", "select", "meter", "progress", "textarea", "code"}
_ATOMS = frozenset({"br", "img", "input"})
_SKIPPED = visibility.NEVER_TEXT | {"-comment", None}
_MENU_TAGS = frozenset({"nav", "header", "footer"})
_MENU_BOXES = frozenset({"div", "ul", "aside", "section"})
_SPECIAL_TAGS = _LEAF_TAGS | _MENU_TAGS | {"button", "noscript", "dialog"}
_STYLING_ATTRIBUTES = frozenset({"hidden", "popover", "color", "style"})
_NOTABLE_ATTRIBUTES = ANY_NAMING_ATTRIBUTE | _STYLING_ATTRIBUTES | {"aria-hidden", "name"}
_PERMALINKS = frozenset({"#", "¶", "§", "🔗", "↩", "↩︎", "↑", "^"})
_OTHER_SHEETS = 'link[rel~="stylesheet" i], link[as="style"]'
_MAX_SHIFTED = 20  # characters; more that is moved up or down is a matter of layout
_SHORT_PAGE = 3000  # characters; on a shorter one, a menu may hold the words that show it to be a wall
_DEEP = 60  # open elements
_UNSTYLED = Note(
    "The page has too many style rules, so some were not applied. The text may include words that a browser hides.",
    "网页的样式规则太多，部分规则没有应用，因此文字中可能含有浏览器不显示的内容。",
)


Menus = Literal["in place", "aside", "skipped"]
"""What becomes of a site's menus, and with them of closed dialogs. A short page's are never skipped."""


def cut_into_blocks(tree: LexborHTMLParser, menus: Menus) -> ParsedPage:
    """The tree loses its scripts and style sheets on the way."""
    root, body = tree.root, tree.body
    if root is None or body is None:
        return ParsedPage()
    sheets = own_sheets(root)
    is_complete = root.css_first(_OTHER_SHEETS) is None and not any("@import" in sheet for sheet in sheets)
    tree.strip_tags(["script", "style"])
    cascade = Cascade(root, sheets, is_complete=is_complete)
    for element in (root, body):
        cascade.meet(element.attrs.get("class"), element.id)
    return _Walk(body, cascade, menus == "in place").run(skips_menus=menus == "skipped")


class _Walk:
    def __init__(self, body: LexborNode, cascade: Cascade, with_menus: bool) -> None:
        self.with_menus = with_menus  # they are read in their place
        self.body = body
        self.cascade = cascade
        self.sight = visibility.Sight(body, cascade)
        self.builder = PageBuilder(ParsedPage(), body, cascade, self.sight)
        self.deep_seconds = 0.0
        self.dialogs: list[LexborNode] = []  # closed ones
        self.menus: dict[ParsedPage, tuple[LexborNode, int, str]] = {}  # the empty page of each, and what fills it

    def run(self, *, skips_menus: bool) -> ParsedPage:
        self.read(self.body)
        page = self.builder.finish()
        if not (self.with_menus or (skips_menus and sum(len(block.text) for block in page.blocks) > _SHORT_PAGE)):
            for lines, menu in self.menus.items():
                self.read_apart(lines, *menu)
            # Each item of a list may have the same dialog. Those inside dialogs could nest without end.
            for dialog in {dialog.text(strip=True): dialog for dialog in self.dialogs}.values():
                page.dialogs.append(ParsedPage())
                self.read_apart(page.dialogs[-1], dialog)
        if self.cascade.is_spent:
            page.notes.append(_UNSTYLED)
        return page

    def read_apart(self, lines: ParsedPage, node: LexborNode, style: int = 0, link: str = "") -> None:
        outer, self.with_menus = self.builder, True
        inner = self.builder = LinesBuilder(lines, self.body, self.cascade, self.sight)
        inner.budget = outer.budget
        self.read(node, style, link)
        inner.finish()
        self.builder, self.with_menus, outer.budget = outer, False, inner.budget

    def set_aside(self, kind: AsideKind, node: LexborNode, style: int, link: str) -> None:
        builder, lines = self.builder, ParsedPage()
        place = len(builder.page.blocks) + bool(builder.runs and builder.runs[0][0].strip())
        builder.page.asides.append(Aside(kind, lines, builder.box, place))
        if kind == "menu":
            self.menus[lines] = node, style, link
        else:
            self.read_apart(lines, node, style, link)

    def aside_kind(self, node: LexborNode, tag: str, attributes: dict[str, str | None]) -> AsideKind | None:
        """What an element is, if it is plainly no main content."""
        builder = self.builder
        if tag == "button":
            return None if controls.is_text_button(node, builder.box, builder.runs, keeps_all=False) else "control"
        if attributes.get("aria-hidden") == "true" and not self.cascade.is_complete and visibility.is_slide(attributes):
            return None if tag not in BOX_TAGS or self.sight.unveils(node, attributes) else "menu"
        classes, is_landmark = attributes.get("class"), tag in _MENU_TAGS
        may_be_menu = is_landmark or (tag in _MENU_BOXES and hints(classes) & MENU)
        if may_be_menu and not _is_in_content(builder.box) and visibility.is_site_menu(node, is_landmark=is_landmark):
            return "control" if "pagin" in (classes or "") else "menu"
        return None

    def read(self, parent: LexborNode, style: int = 0, link: str = "") -> None:
        """Every node passes through this loop, so an ordinary one is dealt with here, with few calls."""
        builder, runs, cascade = self.builder, self.builder.runs, self.cascade
        has_rules, suspects = cascade.has_rules, cascade.suspects
        special_classes: dict[str | None, bool] = {None: False}
        stack: list[tuple[LexborNode, int, str, bool]] = []
        node = parent.first_child
        last_text = parent
        follows_element = False
        while node is not None or stack:
            if node is None:
                element, style, link, is_box = stack.pop()
                if is_box:
                    builder.close_box(element)
                node = element.next if builder.budget > 0 else None
                follows_element = True
                continue
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if style & UNSEEN:
                    text = "" if style & TINY else " "
                elif link and text and "#" in link and text.strip() in _PERMALINKS:
                    text = ""
                if text and runs:
                    end, start = runs[-1][0][-1:] or runs[-2][0][-1:], text[0]
                    if (start.isalnum() or start in spacing.WORD_STARTS) and (
                        end.isalnum() or end in spacing.WORD_ENDS
                    ):
                        builder.keep_apart(last_text, node, style, link)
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
                    is_special = special_classes[names] = hints(names) != 0 or icons.is_cross(names or "")
                    if has_rules:
                        cascade.meet(names, None)
                is_notable = not _NOTABLE_ATTRIBUTES.isdisjoint(attributes)
                if is_notable:
                    names = names_of(attributes)
                    if has_rules and "id" in attributes:
                        cascade.meet(None, attributes["id"])
                    if "role" in attributes:
                        tag = tag_for_role(tag, attributes["role"], builder.box)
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
                    if runs and tag == "div" and builder.box.tag in HEADINGS and node.css_first("p") is None:
                        is_box = False  # a second line of the heading
                        runs.append((" ", style & ~UNSEEN, link))
                    child = node.first_child
                    if child is None and tag == "div" and not (runs or is_notable):
                        node = node.next
                        continue
                    stack.append((node, style, link, is_box))
                    style = inner
                    if is_box:
                        builder.open_box(node, tag, names or "", attributes)
                    else:
                        if tag == "a":
                            link = attributes.get("href") or link
                        else:
                            style |= styles.OF_TAGS.get(tag, 0)
                        if is_notable:
                            builder.note_anchor(tag, attributes)
                        if names or follows_element or tag in NAMING_TAGS:
                            builder.note_inline(tag, names or "", follows_element and not style & CODE)
                    node = child
                    follows_element = False
                    continue
            elif tag in _EMBEDS:
                builder.note_embed(node, tag)
            elif tag == "svg":
                builder.end_number()
                if builder.box.tag == "li":
                    builder.note_cross(node, link)
            node = node.next if builder.budget > 0 else None

    def inspect(
        self, node: LexborNode, tag: str, attributes: dict[str, str | None], style: int, link: str, is_box: bool
    ) -> tuple[int | None, bool]:
        """For an element that may not be ordinary: its text's style, None not to enter it, and whether it is a box."""
        cascade = self.cascade
        if not self.builder.runs and self.builder.box.tag == "li":
            self.builder.note_cross(node, link)
        if not self.is_text(node, tag, attributes, is_box):
            return None, is_box
        is_styled = style & UNSEEN or tag == "dialog" or node.mem_id in cascade.suspects
        if is_styled or styles.may_tell(attributes, cascade.is_complete):
            declared = cascade.declared(node)
            if self.sight.removes(node, attributes, declared):
                if visibility.is_dialog(tag, attributes):
                    self.dialogs.append(node)
                if declared.get("display") != "none" and (is_box or declared.get("display") == "block"):
                    self.builder.end_number()
                return None, is_box
            style = self.sight.inherit(node, attributes, declared, style) | styles.marks(declared)
            if tag == "div" and declared.get("display") == "inline":
                is_box = False
            if not is_box and (shift := styles.shift(declared)) and self.is_shifted(node, tag):
                style |= shift
        if not self.with_menus and (kind := self.aside_kind(node, tag, attributes)):
            self.set_aside(kind, node, style, link)
            return None, is_box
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
        """False for controls, icons and the like, whether or not they are shown."""
        classes = attributes.get("class")
        if tag == "button" and not controls.is_text_button(node, self.builder.box, self.builder.runs, keeps_all=True):
            return False
        if tag == "noscript":
            return self.sight.unveils(node, attributes)
        if tag in TABLE_PARTS or tag == "thead":  # whatever it is for, it keeps its place
            return "class" not in attributes or tag != "td" or not _is_gutter(node, attributes["class"] or "")
        if attributes.get("aria-hidden") == "true":
            if not is_box:
                if visibility.is_decoration(node, follows_text=bool(self.builder.runs)):
                    return False
            elif not self.cascade.is_complete and not self.sight.unveils(node, attributes):
                # A sheet that we lack most likely hides it.
                if visibility.is_dialog(tag, attributes):
                    self.dialogs.append(node)
                    return False
                return visibility.is_slide(attributes)
        if hints(classes) & SPOKEN:
            return visibility.speaks_for_drawing(node)
        if hints(classes) & FURNITURE:
            return is_box and not _is_gutter(node, classes or "")
        return True

    def is_shifted(self, node: LexborNode, tag: str) -> bool:
        """Whether an element that is moved up or down is a power, an index or a note's mark."""
        following = node.next
        is_in_line = self.builder.runs or (following is not None and (following.text_content or "")[:1].isalnum())
        return bool(is_in_line) and tag not in ("sup", "sub") and len(node.text(strip=True)) <= _MAX_SHIFTED

    def take_whole(self, node: LexborNode, tag: str, attributes: dict[str, str | None], style: int, link: str) -> bool:
        """Take in an element whose children are not ordinary text; false if it is no such element."""
        hinted = hints(attributes.get("class"))
        if (tag in formulas.TAGS or hinted & FORMULA) and self.builder.add_formula(node):
            return True
        if tag in _LISTING_TAGS or hinted & LISTING:
            self.builder.add_listing(node, attributes)
        elif tag not in _LEAF_TAGS:
            return False
        elif tag == "br":
            self.builder.add_break()
        elif tag == "img":
            self.builder.add_image(attributes, style, link)
        elif tag in ("input", "select", "meter", "progress"):
            if run := controls.field_run(node, attributes, self.builder.box):
                self.builder.runs.append(run)
        elif tag == "textarea":
            if controls.holds_listing(node, is_complete=self.cascade.is_complete):
                self.builder.add_listing(node, attributes)
        elif tag == "code" and not self.builder.runs and not style & CODE and listings.stands_alone(node):
            self.builder.add_listing(node, attributes)
        else:
            return False
        return True

    def is_custom_box(self, node: LexborNode) -> bool:
        """A custom element is inline by default, but between blocks it is nearly always laid out as one."""
        return not self.builder.runs and self.builder.box.tag not in PROSE_TAGS and node.first_child != node.last_child


def _is_in_content(box: Box | None) -> bool:
    """An article's own `nav` may be what it has to say, as on the front page of a manual."""
    for _ in range(6):
        if box is None or box.tag == "article":
            break
        box = box.parent
    return box is not None and box.tag == "article"


def _is_gutter(node: LexborNode, classes: str) -> bool:
    """Whether a box is furniture. A grid's `gutter`, unlike a listing's, is full of words."""
    if hints(classes) & (FURNITURE | SPOKEN) != FURNITURE:
        return False
    return "gutter" not in classes or node.css_first("p, a, h1, h2") is None
