"""What a reader gathers beside the text of a file, and the check that none of that text was lost."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element

from echolocate.core.document import Document, Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.tree import IMAGE, Node, Run, Text
from echolocate.document.from_markdown import from_markdown
from echolocate.document.inline import plain
from echolocate.document.nesting import Item, lists, sections
from echolocate.document.writer import write
from echolocate.extraction.formats.office.blocks import ADDED, Block, leaves, one_text, own_words, paragraph
from echolocate.extraction.formats.office.clauses import with_clause_titles
from echolocate.extraction.losses import lost_lines

UNSEEN = "unseen"
"""A reader gives this tag to an element that it leaves out on purpose, so that the check does not miss it."""
_BREAKS = frozenset({"tab", "ptab", "br", "cr", "noBreakHyphen", "s", "line-break"})
_PAGE_NUMBER = re.compile(r"(?i)(?:page|of|[第页頁共\W]|\d{1,3}(?!\d))*+")
_UNPLACED = Note(
    "Some text could not be given its place in the file. It comes at the end, under “Other text”.",
    "部分文字无法确定在文件中的位置，已列在末尾的“Other text”之下。",
)


class Reading:
    def __init__(self, whole_page: bool = False) -> None:
        self.whole_page = whole_page
        self.footnotes: list[Text] = []
        self.boxes: list[Block] = []
        """Text boxes whose place in the text is not known."""
        self.margins: list[Block] = []
        """Page headers and footers. A notice may have its number only there."""
        self.source_lines: list[str] = []
        """The plainest reading of the file, which the result must hold."""
        self.omitted = Counter[Any]()
        self.notes: list[str] = []

    def footnote(self, blocks: Iterable[Block]) -> Run:
        """Its mark in the text."""
        self.footnotes.append(one_text(blocks))
        return f"[{len(self.footnotes)}]", ADDED, ""

    def picture(self, description: str = "", part: str = "") -> Node:
        self.omitted["images"] += 1
        return Node("image", description, url=part if "://" in part else part and f"#part={quote(part)}")

    def include(self, other: Document) -> Sequence[Node]:
        """The blocks of a file inside this one."""
        self.omitted.update({one.kind: one.count or 1 for one in other.omitted})
        self.notes += other.notes
        return other.tree.root.children if other.tree else from_markdown(other.content)

    def expect(self, root: Element, *, has_runs: bool = True) -> None:
        """Add the paragraphs of XML that has been read. In Microsoft's formats text stands only in a run's `t`."""
        self.source_lines += "".join(_source_text(root, has_runs)).split("\n")

    def document(self, blocks: list[Block], url: str) -> Document:
        nodes = sections(lists(with_clause_titles(blocks)))
        notes = [Item(Node("paragraph", text), 0, f"{at}.") for at, text in enumerate(self.footnotes, 1)]
        nodes += _section("Notes", notes) + _section("Text boxes", self.boxes)
        if self.source_lines:
            result = "\n".join(own_words(text) for text in leaves([*nodes, *self.margins]))
            if lost := lost_lines(self.source_lines, result):
                nodes += _section("Other text", [Node("paragraph", line) for line in lost])
                self.notes.append(_UNPLACED)
        lines = (
            " ".join(plain([run for run in one_text([one], " ") if not run[1] & IMAGE]).split()) for one in self.margins
        )
        margins = [paragraph([(one, 0, "")]) for one in dict.fromkeys(lines) if not _PAGE_NUMBER.fullmatch(one)]
        nodes += _section("Page headers and footers", margins)
        first = nodes[0].label[0] if nodes and nodes[0].kind == "section" else None
        document = write(
            nodes,
            url=url,
            title=" ".join(plain(first.text).split()) if first and first.level == 1 else "",
            notes=tuple(dict.fromkeys(self.notes)),
            omitted=tuple(Omission(kind, count) for kind, count in self.omitted.items() if count),
        )
        if not document.content and not self.omitted["hidden"]:
            raise Failure(Kind.UNUSABLE, "The file has no text to read: it is empty, or holds only pictures.")
        return document


def _section(title: str, blocks: Iterable[Block]) -> list[Node]:
    nodes = lists(blocks)
    if not any(plain(text).strip() for text in leaves(nodes)):
        return []
    return [Node("section", label=[Node("heading", title, level=2)], children=sections(nodes))]


def _source_text(element: Element, has_runs: bool, in_paragraph: bool = False) -> Iterator[str]:
    inner: list[str] = []  # paragraphs inside this one, as in a text box, must not part its words
    waiting: list[Element | str] = [element]
    while waiting:
        one = waiting.pop()
        if isinstance(one, str):
            yield one
        elif one.tag in ("p", "h") and one is not element:
            inner += ["\n", *_source_text(one, has_runs, True)]
        elif one.tag != UNSEEN:
            is_text = one.tag == "t" if has_runs else in_paragraph
            yield " " if one.tag in _BREAKS else (one.text or "") if is_text else ""
            for child in reversed(one):
                waiting += [child.tail, child] if is_text and child.tail else [child]
    yield from inner
