"""A page's blocks as the document's tree.

Every container covers a range of blocks. Open ones lie on a stack, and none may outlast the one below it, so they nest
whatever the markup.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from echolocate.core.tree import MAX_DEPTH, Kind, Node, Role
from echolocate.extraction.formats.html.main.cards import Card
from echolocate.extraction.formats.html.page import Aside, Box, Form, ParsedPage, Post
from echolocate.extraction.formats.html.tree import titles
from echolocate.extraction.formats.html.tree.leaves import anchors_by_block, leaves_of
from echolocate.extraction.formats.html.tree.quotations import quotations
from echolocate.extraction.formats.html.tree.releases import cut_at_releases

_MAX_NAMES = 8
_MAX_TERM = 1500
_MAX_TERM_BLOCKS = 40
_MAX_ITEM_BLOCKS = 30


def build_nodes(
    page: ParsedPage, roles: Sequence[Role], cards: Sequence[Card] = (), headline: int | None = None
) -> list[Node]:
    """`roles` has that of each block."""
    return _Builder(page, roles, cards, headline).build()


@dataclass(slots=True)
class _Open:
    node: Node
    start: int
    end: int
    label_end: int = 0
    """The blocks before this one are its label."""
    rank: int = 0
    """A section's level."""
    label: list[Node] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)
    last_list: tuple[Box | None, list[Node]] | None = None
    """The list that it ends with: its box and its items."""


class _Builder:
    def __init__(self, page: ParsedPage, roles: Sequence[Role], cards: Sequence[Card], headline: int | None) -> None:
        self.page, self.roles, self.headline = page, roles, headline
        self.main = [index for index, role in enumerate(roles) if role == "main"]
        self.main_end = self.main[-1] + 1 if self.main else 0
        self.anchors = anchors_by_block(page, self.main)
        self.leaves = leaves_of(page, roles, self.anchors)
        self.cards = {card.box: card.name for card in cards}
        self.posts = {post.start: post for post in page.posts}
        self.quotations = quotations(page)
        self.titles = titles.Titles(page, self.anchors)
        self.releases = {} if page.posts else cut_at_releases(page.blocks, self.main)
        self.stack = [_Open(Node("section"), 0, len(page.blocks) + 1)]

    def build(self) -> list[Node]:
        page, stack = self.page, self.stack
        starting: dict[int, list[Box]] = defaultdict(list)
        notable = {*self.cards, *self.quotations, *self.titles.boxes}
        for box in page.boxes:
            if box.tag == "li" or box.term is box or box in notable:
                starting[box.start].append(box)
        asides = self.place_asides()
        for index in range(len(page.blocks) + 1):
            for aside, holder in asides.get(index, ()):
                while stack[-1].end <= index and (stack[-1].start > holder.start or stack[-1].end < holder.end):
                    stack.pop()
                stack[-1].children.append(aside)
            while stack[-1].end <= index:
                stack.pop()
            if index in starting or index in self.posts:
                self.open_containers(index, starting.get(index, []))
            if index < len(page.blocks) and (leaf := self.leaves[index]):
                self.add(index, leaf)
        return stack[0].children

    def place_asides(self) -> dict[int, list[tuple[Node, Box]]]:
        """Menus, buttons and pictures by the block that they come before, each with the box that it belongs to."""
        placed = defaultdict(list)
        for aside in self.page.asides:
            if isinstance(aside.content, ParsedPage) and not aside.content.blocks:
                continue
            holder = aside.box
            while holder.start == holder.end and holder.parent:
                holder = holder.parent
            # What opens a small box, such as a card's picture, must not go to the box before.
            opens_item = aside.block == holder.start < holder.end <= holder.start + _MAX_ITEM_BLOCKS
            placed[aside.block + (opens_item and aside.kind != "menu")].append((self.aside_node(aside, holder), holder))
        return placed

    def aside_node(self, aside: Aside, holder: Box) -> Node:
        if isinstance(aside.content, str):
            beside = self.roles[max(aside.block - 1, holder.start) : min(aside.block + 1, holder.end)]
            is_main = bool(beside) and all(role == "main" for role in beside)
            return Node("image", url=aside.content, role="main" if is_main else "furniture")
        children = build_nodes(aside.content, ["furniture"] * len(aside.content.blocks))
        return Node("section", children=children, role="furniture")

    def open_containers(self, index: int, boxes: list[Box]) -> None:
        post = self.posts.get(index)
        for box in boxes:
            if post and (box.end < post.end or box in self.quotations):
                self.open_post(post)
                post = None
            top = self.stack[-1]
            if len(self.stack) < MAX_DEPTH // 3 and not (top.node.kind == "entry" and index < top.label_end):
                self.open_box(box)
        if post:
            self.open_post(post)

    def open_box(self, box: Box) -> None:
        blocks, start = self.page.blocks, box.start
        if box in self.cards and (name := self.leaves[self.cards[box]]):
            self.open_card(box, name)
        elif box in self.quotations:
            self.open("quote", start, box.end, label_end=start + (box in self.titles.boxes))
        elif box.tag == "li":
            if not blocks[start].box.heading:
                self.open_item(box)
            elif box.marker and (heading := self.leaves[start]):
                heading.text = [(f"{box.marker} ", 0, ""), *blocks[start].runs]
        elif box.term is box:
            label_end, end = self.titles.entries[box]
            if label_end - start <= _MAX_TERM_BLOCKS:
                self.open("entry", start, end, label_end=label_end)
        elif start >= self.stack[-1].label_end and (title := self.titles.boxes.get(box)):
            leaf = self.leaves[start]
            if leaf and not (title.is_inferred and self.stack[-1].start == start and self.stack[-1].label):
                leaf.is_inferred = title.is_inferred
                self.open("box", start, title.end, label_end=start + 1)

    def open(self, kind: Kind, start: int, end: int, *, label_end: int = 0, rank: int = 0) -> _Open:
        top = self.stack[-1]
        opened = _Open(Node(kind), start, min(end, top.end), label_end, rank)
        opened.node.label, opened.node.children = opened.label, opened.children
        top.children.append(opened.node)
        top.last_list = None
        self.stack.append(opened)
        return opened

    def open_item(self, box: Box) -> None:
        top = self.stack[-1]
        last_list = top.last_list
        item = self.open("item", box.start, box.end, label_end=box.start + 1).node
        item.marker = box.marker
        top.children.pop()
        if last_list is None or last_list[0] is not box.parent:
            last_list = box.parent, []
            top.children.append(Node("list", children=last_list[1]))
        last_list[1].append(item)
        top.last_list = last_list

    def open_post(self, post: Post) -> None:
        roles = self.roles[post.start : post.end]
        role: Role = "main" if "main" in roles else "comment"
        end = min(post.end, self.main_end) if role == "main" else post.end
        while self.stack[-1].end < end:
            self.stack.pop()
        for around in self.stack:
            around.node.marker = ""  # it would pass for the post's number, but the list starts anew on each page
        anchors = (post.anchor,) if post.anchor else ()
        byline = Node("paragraph", post.byline, anchors=anchors, role=role, is_inferred=True)
        self.open("post", post.start, end).label.append(byline)

    def open_card(self, box: Box, name: Node) -> None:
        """Under its name, since a date or a price above that would read as the end of the card before."""
        index = self.cards[box]
        while self.stack[-1].rank and self.stack[-1].end <= index:
            self.stack.pop()
        if name.kind != "heading":
            above = [one.rank for one in self.stack if 0 < one.rank < titles.RELEASE]
            name.kind, name.level, name.is_inferred = "heading", min(max(above, default=1) + 1, 6), True
        self.leaves[index] = None
        self.open_section(index, name, name.level, self.stack[-1].end if name.is_inferred else len(self.leaves))
        self.stack[-1].start, self.stack[-1].end = box.start, min(box.end, self.stack[-2].end)

    def open_section(self, index: int, label: Node, rank: int, scope: int) -> None:
        """It ends those of its rank or a lower one, unless it is shut in something smaller, such as a side box."""
        stack = self.stack
        if label.role == "main" or (index == self.headline and index < self.main_end):
            scope = min(scope, self.main_end)
        elif index < self.main_end:  # main content never stands under a heading that is left out
            scope = min(scope, self.roles.index("main", index))
        while stack[-1].rank >= rank and (stack[-1].end <= scope or len(stack) > MAX_DEPTH // 2):
            stack.pop()
        self.open("section", index, scope, rank=rank).label.append(label)

    def add_releases(self, index: int, whole: Node) -> None:
        first, last = next(iter(self.releases)), next(reversed(self.releases))
        changelog = self.page.blocks[first].box
        while changelog.end <= last and changelog.parent:
            changelog = changelog.parent
        self.releases[index][0].anchors = whole.anchors
        for leaf in self.releases[index]:
            if leaf.kind == "heading":
                self.open_section(index, leaf, titles.RELEASE, changelog.end)
            else:
                self.stack[-1].children.append(leaf)

    def add(self, index: int, leaf: Node) -> None:
        top, block = self.stack[-1], self.page.blocks[index]
        if index < top.label_end and top.node.kind != "item" and "main" in self.roles[index : min(top.end, index + 4)]:
            leaf.role = "main"  # without its own label, text would pass for that of the one before
        if index < top.label_end and top.node.kind == "entry":
            if leaf.kind == "paragraph" and 0 < len(block.text) <= _MAX_TERM:
                leaf.kind = "term"
            top.label.append(leaf)
        elif leaf.kind == "heading":
            self.open_section(index, leaf, leaf.level, self.titles.heading_scope(block.box))
            self.stack[-1].end = min(self.stack[-1].end, self.titles.series_ends.get(index, len(self.leaves)))
        elif index < top.label_end and leaf.kind != "table":
            top.label.append(leaf)
        elif index in self.releases:
            self.add_releases(index, leaf)
        elif rank := self.titles.subheading_rank(index, top.rank):
            if block.form is Form.TEXT:
                leaf.kind, leaf.level = "term" if rank == titles.SIGNATURE else "heading", rank
            leaf.is_inferred = rank != titles.SIGNATURE
            is_next_name = rank == top.rank == titles.ENTRY and index == top.start + len(top.label) and not block.table
            if is_next_name and len(top.label) < _MAX_NAMES:  # as terms do, they share the text that follows
                top.label.append(leaf)
            else:
                self.open_section(index, leaf, rank, titles.end_of_box_around(block.box))
        else:
            top.children.append(leaf)
            top.last_list = None
        for number, listing in enumerate(block.listings, 1):
            code = Node("code", listing.text, language=listing.language, role=leaf.role)
            self.stack[-1].children += [Node("paragraph", f"Listing {number}:", role=leaf.role), code]
