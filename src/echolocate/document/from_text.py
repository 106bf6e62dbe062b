"""The tree of a text that is kept as it came: Markdown, plain text, or code and data."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from echolocate.core.document import Document
from echolocate.core.tree import Node, Tree
from echolocate.document.from_markdown import from_markdown, literal
from echolocate.document.nesting import Item, lists, sections, span
from echolocate.document.releases import release_lines
from echolocate.text import markdown

PLAIN = "plain"
"""The `language` of a root whose text has no markup. Only their indentation shows what its lines stand under."""
_LONGEST_MARKDOWN = 3_000_000  # characters; the parser reads about a million a second
_SURE_SIGNS = 3
_MARKDOWN = re.compile(r"^(?:#{1,6} +\S|```|\|? ?:?-+:? ?\|)", re.MULTILINE)
_OTHER_MARKUP = re.compile(r"^```|^\|? ?:?-+:? ?\||^#{1,6} .{0,20}\d\.\d", re.MULTILINE)
_NAMED_MARKDOWN = re.compile(r"\.md\b")
_LINES_TOGETHER = re.compile(r"(?:^[^\S\n]*+\S.*+)(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)
_ITEM = re.compile(r"^[ \t]*+[-*+•] ", re.MULTILINE)
_TITLE = re.compile(
    r"^(?:(?P<hashes>#{1,6}) +(?P<marked>\S.*)|(?P<words>[^\s>*=~^-].{0,150}+)\n(?P<rule>([=~^-])\5{2,}+)[ \t\r]*+$)",
    re.MULTILINE,
)
_SECTION_NUMBER = r"(?:Appendix [A-Z]|\d{1,2}|[A-Z](?=\.))(?P<depth>(?:\.\d{1,2}){0,5})\.?"
_SECTION = re.compile(
    rf"\n\r?\n(?:(?P<line> {{0,2}}{_SECTION_NUMBER} {{1,3}}(?:[A-Z\"]|(?<=\.  )[a-z])"
    r"[^\n]{0,75}+(?:\n {3,12}\S[^\n]{0,40}+)?)"
    r"(?<![:,;])(?=\n\r?\n)|(?P<name>[A-Z][A-Za-z' -]{2,40})\r?(?=\n\r?\n {3}\S))"
)
_SHORTEST_SECTION = 200  # characters, in the median; shorter ones are the items of a list


def with_tree(document: Document) -> Document:
    """So that the text is parsed only once."""
    if document.tree:
        return document
    addresses = () if document.is_source else markdown.addresses(document.content)
    return replace(document, tree=Tree(root_of(document)), addresses=addresses)


def root_of(document: Document) -> Node:
    if document.tree:
        return document.tree.root
    text = document.content
    if "\n" not in text:
        text = text.replace("\r", "\n")  # lines that end in CR alone; positions stay the same
    is_plain = True
    if document.is_source:
        nodes = [_paragraph(text, *lines.span()) for lines in _LINES_TOGETHER.finditer(text)]
    else:
        signs = len(_MARKDOWN.findall(text)) if len(text) <= _LONGEST_MARKDOWN else 0
        # A plain changelog may mark the parts of a release with "#" too, and still not its releases.
        is_markdown = signs >= _SURE_SIGNS and (_OTHER_MARKUP.search(text) or _NAMED_MARKDOWN.search(document.url))
        releases = [] if is_markdown else release_lines(text)
        is_plain = bool(releases) or not signs
        nodes = _plain(text, releases) if is_plain else from_markdown(text)
    return Node("section", children=nodes, end=len(text), language=PLAIN if is_plain else "")


def _plain(text: str, releases: list[tuple[int, int]]) -> list[Node]:
    blocks: list[Node | Item] = []
    start = 0
    for heading in _headings(text, releases):
        if heading.start >= start:
            blocks += [*_blocks(text, start, heading.start), heading]
            start = heading.end
    nodes = sections(lists([*blocks, *_blocks(text, start, len(text))]))
    for node in nodes:
        span(node)
    return nodes


def _blocks(text: str, start: int, end: int) -> Iterator[Node | Item]:
    """Items are not nested here. Like any line of plain text, they stand under those that are less indented."""
    for lines in _LINES_TOGETHER.finditer(text, start, end):
        items = [item.start() for item in _ITEM.finditer(text, *lines.span())]
        for first, last in pairwise(sorted({*lines.span(), *items})):
            paragraph = _paragraph(text, first, last)
            yield Item(paragraph) if items and first >= items[0] else paragraph


def _paragraph(text: str, start: int, end: int) -> Node:
    words = text[start:end].rstrip()
    return Node("paragraph", words, start=start, end=start + len(words))


def _headings(text: str, releases: list[tuple[int, int]]) -> list[Node]:
    """Underlined lines, and either the lines that open releases or the numbered sections."""
    marked = []
    for title in _TITLE.finditer(text):
        above = text[text.rfind("\n", 0, max(title.start() - 1, 0)) + 1 : title.start()]
        if title["rule"] and any(map(str.isalpha, above)) and len(title["rule"]) > len(title["words"]) + 10:
            continue  # a line across the page, after a paragraph
        level = len(title["hashes"]) if title["hashes"] else "=-~^".index(title["rule"][0]) + 1
        words = (title["marked"] or title["words"]).strip()
        marked.append(Node("heading", literal(words), level=level, start=title.start(), end=title.end()))
    starts = [one.start for one in marked]

    def is_marked(start: int) -> bool:
        return bool(place := bisect_right(starts, start)) and start < marked[place - 1].end

    unmarked = [(start, end, 1) for start, end in releases if not is_marked(start)]
    if 2 * len(unmarked) > len(releases):
        for heading in marked:
            heading.level = 1 if (heading.start, heading.start + len(heading.text[0][0])) in releases else 2
    else:
        unmarked = [] if releases else [line for line in _section_lines(text) if not is_marked(line[0])]
    inferred = [
        Node("heading", text[start:end].strip(), level=level, is_inferred=True, start=start, end=end)
        for start, end, level in unmarked
    ]
    return sorted([*marked, *inferred], key=lambda heading: heading.start)


def _section_lines(text: str) -> list[tuple[int, int, int]]:
    """The numbered sections of an RFC or a licence, and among them those with only a name, such as "Abstract"."""
    found = list(_SECTION.finditer(text))
    sizes = [after - start for start, after in pairwise(match.start() for match in found if match["line"])]
    if len(sizes) < _SURE_SIGNS or sorted(sizes)[len(sizes) // 2] < _SHORTEST_SECTION:
        return []
    return [
        (*match.span("line" if match["line"] else "name"), (match["depth"] or "").count(".") + 1) for match in found
    ]
