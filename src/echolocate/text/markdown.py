"""The structure of Markdown text, by position: its blocks, the places where a block can be cut, and its links.

Any text is accepted. Plain text and JSON come out as paragraphs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from echolocate.core.document import Link

_FENCE = r"(?P<margin>[ \t>]*+(?:[-*+:] +|\d{1,3}[.)] +)?)(?P<fence>`{3,}+(?![^`\n]*+`)|~{3,}+)"
_HEADING = r" {0,3}(?P<hashes>#{1,6})[ \t]+\S"
_TABLE = r"[^\n|]*+\|.*+\n(?=[^\n|]*+\|)[ \t>|:]*+-[-| \t:]*+\r?$"
_UNDERLINED = r"[^\s>*-].{0,150}+\n(?P<rule>={3,}+|-{3,}+|~{4,}+|\^{4,}+)[ \t\r]*+$"
_OPENING = re.compile(f"{_FENCE}|{_HEADING}|(?P<table>{_TABLE})|{_UNDERLINED}", re.MULTILINE)
# A long line of tildes directly under text underlines it.
_PARAGRAPH_END = re.compile(rf"\n(?![ \t]*+~{{8}})(?:[ \t\r]*+$|{_FENCE}|{_HEADING}|{_TABLE})|\Z", re.MULTILINE)
_TABLE_END = re.compile(r"\n(?![^\n|]*+\|)|\Z")
_FENCE_LINE = re.compile(r"\n[ \t>]*+(`{3,}+|~{3,}+)[ \t\r]*+$", re.MULTILINE)
_MARGIN = re.compile(r"(?:[ >]|(?:[-*+:]|\d{1,3}[.)]) ){0,40}")
_INK = re.compile(r"\S")

LINK_TARGET = r"\]\(<?(?P<target>(?:[^\s()<>\\]|\\.|\([^\s()]{0,200}\)){1,2000})>?(?: \"[^\"\n]{0,300}\")?\)"
_LINK_START = r"[!\[](?:(?<=\[)|(?P<image>\[))(?<!\\\[)"  # `[` or `![`; a search skips quickly to a leading set
_LINK = re.compile(rf"{_LINK_START}(?P<label>(?:[^\[\]\\]|\\.|\[[^\[\]]{{0,200}}\]){{0,500}}){LINK_TARGET}")
_LINK_OR_CODE = re.compile(rf"`[^`\n]{{1,500}}`|<(?P<bare>https?://[^\s<>]{{1,2000}})>|{_LINK.pattern}")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")

# A full stop ends a sentence unless it follows an initial, a list number or a common abbreviation. A line break
# ends one unless the sentence seems wrapped: the next line starts in lower case, or a long line ends in it.
SENTENCE_END = re.compile(
    r"""[.!?。！？；।؟\n](?:
        (?<=[.!?।؟]) (?<!\b[A-Z]\.) (?<!\b(?:Mr|Ms|Dr|St|No|vs|al)\.) (?<!\b(?:e\.g|i\.e|Mrs|Fig)\.)
            (?<!^\d\.) (?<!^\d\d\.) (?<!\ \ \d\.) ["'”’)*]{0,3} (?=[ \t]++[^\sa-z]|[ \t\r]*+\n)
      | (?<=[。！？；]) [”’」』）*]{0,3}
      | (?<=\n) (?![ \t]*+[a-z]++[ ,.]) (?!(?<=[^\n]{55}[a-z,]\n)[A-Za-z(])
    )""",
    re.VERBOSE | re.MULTILINE,
)


class Block(NamedTuple):
    kind: Literal["heading", "code", "table", "text"]
    start: int
    end: int
    body: int
    """Where the block's own lines start: after the opening fence, or after the table's header."""
    body_end: int
    """Where they end: before the closing fence, if there is one."""
    level: int = 0
    """A heading's depth, from 1."""


def blocks(text: str) -> Iterator[Block]:
    """The blocks of `text` in order. Only white space lies between them."""
    if "\n" not in text:
        text = text.replace("\r", "\n")  # lines that end in CR alone; positions stay the same
    end = 0
    while ink := _INK.search(text, end):
        start = text.rfind("\n", end, ink.start()) + 1 or end
        block = _block_at(text, start)
        yield block
        end = block.end


def _block_at(text: str, start: int) -> Block:
    opening = _OPENING.match(text, start)
    # reStructuredText underlines a whole title with tildes. Fewer of them are a fence.
    if opening is None or (opening["rule"] and opening["rule"][0] in "~^" and not _spans_title(opening)):
        end = _next(_PARAGRAPH_END, text, start)
        return Block("text", start, end, start, end)
    if opening["table"]:
        end = _next(_TABLE_END, text, opening.end())
        return Block("table", start, end, min(opening.end() + 1, end), end)
    line_end = text.find("\n", opening.end())
    if line_end < 0:
        line_end = len(text)
    if fence := opening["fence"]:
        for closing in _FENCE_LINE.finditer(text, line_end):
            if closing[1].startswith(fence):
                return Block("code", start, closing.end(), line_end + 1, closing.start() + 1)
        return Block("code", start, len(text), min(line_end + 1, len(text)), len(text))
    level = len(opening["hashes"]) if opening["hashes"] else "=-~^".index(opening["rule"][0]) + 1
    return Block("heading", start, line_end, start, line_end, level)


def _spans_title(underlined: re.Match[str]) -> bool:
    title = underlined[0].partition("\n")[0].rstrip()
    return len(underlined["rule"]) >= len(title) and not title.endswith((":", "："))


def _next(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.search(text, start)
    return match.start() if match else len(text)


def heading_text(text: str, heading: Block) -> str:
    """A heading's words, without its markup."""
    line = text[heading.start : min(heading.end, heading.start + 1000)].splitlines()[0]
    return unescaped(unlinked(line.strip().lstrip("#").removesuffix(" " + "#" * heading.level))).strip()


def last_break(text: str, start: int, end: int) -> int:
    """The best place to cut a stretch that may not run past `end`: in its second half, and after `start`."""
    middle = (start + end + 1) // 2
    line = text.rfind("\n", middle, end)
    if line >= 0:
        return line + 1
    if sentences := [match.end() for match in SENTENCE_END.finditer(text, middle, end)]:
        return sentences[-1]
    for marks in (("; ", ", ", "，", "、"), (" ", "\t"), (",",)):
        if found := [at + len(mark) for mark in marks if (at := text.rfind(mark, middle, end)) >= 0]:
            return max(found)
    return end


def margin_at(text: str, position: int) -> str:
    """The indentation that shows whose text `position` is in, for a quotation that starts within its line."""
    line = text.rfind("\n", max(0, position - 5000), position) + 1
    margin = _MARGIN.match(text, line, position) if line else None
    return re.sub("[^>]", " ", margin[0]) if margin else ""


def unlinked(text: str) -> str:
    """`text` with each link reduced to its label, and without images."""
    if "](" not in text:
        return text
    return _LINK.sub(lambda link: "" if link["image"] else unlinked(link["label"]), text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def links(text: str, base: str = "") -> Iterator[Link]:
    """The http(s) links outside code, made absolute, in order, each once."""
    seen: set[str] = set()
    for block in blocks(text):
        if block.kind == "code":
            continue
        for match in _LINK_OR_CODE.finditer(text, block.start, block.end):
            url = "" if match["image"] else absolute(unescaped(match["target"] or match["bare"] or ""), base)
            if url and url not in seen:
                seen.add(url)
                yield Link(" ".join(unescaped(unlinked(match["label"] or url)).split()), url)


def absolute(target: str, base: str) -> str:
    """The http(s) address that `target` names from `base`; empty if it names none, or a place on the same page."""
    if not target or target.startswith("#"):
        return ""
    try:
        url = urljoin(base, target)
    except ValueError:
        return ""
    return url if url.lower().startswith(("http://", "https://")) else ""
