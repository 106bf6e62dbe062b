"""A contract's clauses as sections. Their titles are seldom headings: they are numbered, and in bold."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import NamedTuple

from echolocate.core.tree import STRONG, Node, Run
from echolocate.document.inline import plain
from echolocate.document.nesting import Item
from echolocate.extraction.formats.office.blocks import ADDED, Block

_LONGEST_TITLE = 150
_NUMBER = re.compile(r"\s*\d{1,2}\.\s")


class _Clause(NamedTuple):
    title: Node
    text: list[Run]
    """What follows the title in its paragraph."""


def with_clause_titles(blocks: list[Block]) -> list[Block]:
    """Only where some titles have a line to themselves and a paragraph under it. Otherwise they are a list."""
    clauses = {at: clause for at, block in enumerate(blocks) if (clause := _clause(block))}
    following = (blocks[at + 1] for at, clause in clauses.items() if not clause.text and at + 1 < len(blocks))
    if sum(isinstance(one, Node) and one.kind == "paragraph" for one in following) < 2:
        return blocks
    titled: list[Block] = []
    for at, block in enumerate(blocks):
        if clause := clauses.get(at):
            titled += [clause.title, Node("paragraph", clause.text)] if clause.text else [clause.title]
        else:
            titled.append(block)
    return titled


def _clause(block: Block) -> _Clause | None:
    """Its number may be the list's, or typed. Only a main clause may go on in its title's paragraph."""
    line, depth, marker = block if isinstance(block, Item) else (block, 0, "")
    if line.kind != "paragraph" or isinstance(line.text, str):
        return None
    runs = [(f"{marker} ", ADDED, ""), *line.text] if marker else line.text
    is_main = not depth and _NUMBER.match(plain(runs[:4])) is not None
    if not (marker or is_main):
        return None
    title = list(takewhile(lambda run: run[1] & (STRONG | ADDED) or not any(map(str.isalpha, run[0])), runs))
    text = runs[len(title) :]
    is_named = any(style & STRONG and any(map(str.isalpha, words)) for words, style, _ in title)
    if not is_named or len(plain(title)) > _LONGEST_TITLE or (text and not is_main):
        return None
    return _Clause(Node("heading", title, level=7 + depth, is_inferred=True), text)
