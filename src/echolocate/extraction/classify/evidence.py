"""A reply as its judges see it: how much it says, in which words, and under which title."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from echolocate.core.document import Document
from echolocate.core.tree import KEEP_LINES, LINE_BREAK, Node, Run
from echolocate.document.from_markdown import from_markdown, literal
from echolocate.document.inline import plain, single_spaced

# Sizes of text, as `text_size` measures them.
LONG = 2500
SHORT = 1200
TINY = 350
FEW_WORDS = 100

_NOT_DENSE = bytes(range(0xE3))  # in UTF-8, only characters from U+3000 up have a byte above these
_TRAILING = " .!?…。！？"
_TITLE_SEPARATOR = r" [-–—·•:]+ |[|_｜]|(?<![ -~])-|-(?![ -~])"
# Where a line has a further sentence, or a value in JSON.
_SENTENCE_START = r'^|[.!?] |[。！？]|": ?"'
_LONGEST_PHRASE = 300
_SMALL_PRINT = r"^(?:©|copyright (?:©|\(c\)|\d))|all rights reserved\W*$|^版权所有|icp备"


def text_size(text: str) -> int:
    """How much a text says, in Latin characters; a Han, kana or Hangul one says three times as much."""
    sample = " ".join(text[: 2 * LONG].split())[:LONG]
    return len(sample) + 2 * len(sample.encode(errors="replace").translate(None, _NOT_DENSE))


@dataclass(frozen=True)
class Evidence:
    """What is known of a reply. A cloud reader's reply has no HTML or headers, and may have no status."""

    document: Document
    url: str = ""
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    html: str = ""
    is_file: bool = False
    """Downloaded here, and no web page: JSON, Markdown, a PDF. Such a file may say anything."""
    scripts_ran: bool = False
    is_redirected: bool = False
    whole_page: bool = False
    """All that the page shows is judged, and not only what was written."""

    @property
    def title(self) -> str:
        return self.document.title

    @cached_property
    def nodes(self) -> Sequence[Node]:
        tree = self.document.tree
        return tree.root.children if tree else from_markdown(self.document.content[: 8 * LONG])

    def shown(self, nodes: Sequence[Node], *, with_quotations: bool = True) -> Iterator[Node]:
        for node in nodes:
            is_shown = node.end > node.start or (self.whole_page and node.role != "dialog")
            if is_shown and (with_quotations or node.kind not in ("quote", "code")):
                yield node
                yield from self.shown((*node.label, *node.children), with_quotations=with_quotations)

    @cached_property
    def text(self) -> str:
        """The start of what it shows, with no markup."""
        if self.document.tree is None:
            return plain(literal(self.document.content[: 8 * LONG]))
        return _start_of(self.shown(self.nodes))

    @cached_property
    def size(self) -> int:
        return text_size(self.text)

    @cached_property
    def lines(self) -> list[str]:
        """What the page says in its own voice, so without code and quotations, bare and in lower case."""
        prose = lowered(_start_of(self.shown(self.nodes, with_quotations=False))).replace("**", "")
        return [bare for line in prose.splitlines() if (bare := " ".join(line.strip("#*_-= \t").split()))]

    @cached_property
    def _sentences(self) -> str:
        """A line for each place where a sentence starts, with the text from there on."""
        starts = ((line, found.end()) for line in self.lines for found in re.finditer(_SENTENCE_START, line))
        return "".join(f"\n{line[start : start + _LONGEST_PHRASE]}" for line, start in starts)

    def has_run(self, test: Callable[[Run], object]) -> bool:
        texts = (node.text for node in self.shown(self.nodes) if node.level != 1)
        return any(test(run) for text in texts if not isinstance(text, str) for run in text)

    @cached_property
    def title_parts(self) -> list[str]:
        return [
            bare for part in re.split(_TITLE_SEPARATOR, lowered(self.title[:300])) if (bare := part.strip(_TRAILING))
        ]

    @cached_property
    def markup(self) -> str:
        return self.html[:300_000].lower()

    @property
    def has_a_subject(self) -> bool:
        """A title as long as a headline belongs to a real page."""
        return any(text_size(part) > 32 for part in self.title_parts)

    @cached_property
    def headline(self) -> str:
        """The heading that the title repeats, as on an article. A site's bare name is none."""
        headings = (lowered(_words(node)).strip() for node in self.shown(self.nodes) if 0 < node.level <= 3)
        repeated = (heading for heading in headings if heading in lowered(self.title))
        return next((name for name in repeated if text_size(name) >= 12 and (" " in name or not name.isascii())), "")

    def is_titled(self, pattern: str) -> bool:
        """Whether the title, a part of it or the first line is wholly `pattern`."""
        names = self.title_parts + [line.strip(_TRAILING) for line in self.lines[:1]]
        return bool(pattern) and any(re.fullmatch(pattern, name) for name in names if name)

    def says(self, pattern: str) -> int:
        """How many sentences start with `pattern`."""
        return len(re.findall(f"(?m)\n(?:{pattern})", self._sentences)) if pattern else 0

    def besides(self, pattern: str) -> list[str]:
        """The lines in which `pattern` is not found, less the small print."""
        return [line for line in self.lines if not re.search(f"{pattern}|{_SMALL_PRINT}", line)]


def _start_of(nodes: Iterable[Node]) -> str:
    lines, size = [], 0
    for node in nodes:
        if line := _words(node):
            lines.append(line)
            size += len(line)
            if size > LONG:
                break
    return "\n".join(lines)


def _words(node: Node) -> str:
    if node.cells:
        return " | ".join(map(plain, node.cells))
    keeps_lines = not isinstance(node.text, str) and any(style & KEEP_LINES for _, style, _ in node.text)
    return (
        plain(node.text)
        if keeps_lines
        else single_spaced(plain(node.text).replace(LINE_BREAK, "\0")).replace("\0", "\n")
    )


def lowered(text: str) -> str:
    return text.lower().replace("’", "'")


def is_sentence(line: str) -> bool:
    return line.endswith((".", "。")) and not line.endswith("..")
