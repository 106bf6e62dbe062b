"""A page's blocks as Markdown, with the labels of its structure."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from echolocate.core.document import Label
from echolocate.extraction.layout.passages import Passage
from echolocate.extraction.layout.pipe_tables import pipe_table, table_labels
from echolocate.extraction.layout.table import Table

_MOST_NOTES = 3  # paragraphs between a caption and its table
_MARKUP_LOOKALIKE = re.compile(r"^(?: {0,3}(?=#{1,6}[ \t])|[ \t]*+(?=```|~~~)|(?=---|===))", re.MULTILINE)


def escaped(text: str) -> str:
    """So that no line of plain text reads as a heading, a fence or a rule."""
    return _MARKUP_LOOKALIKE.sub(r"\g<0>\\", text)


def written(blocks: Sequence[Passage | Table], tidy: Callable[[str], str] = str) -> tuple[str, list[Label]]:
    """`tidy` is applied to each block's text. A heading's label ends with the heading: its section may run on."""
    text = ""
    spans: list[range] = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if text:
            text += "\n" if _kind(before) == _kind(block) == "item" else "\n\n"
        start = len(text)
        text += tidy(pipe_table(_rows(block)) if isinstance(block, Table) else _passage(block))
        spans.append(range(start, len(text)))

    labels = []
    for index, (block, span) in enumerate(zip(blocks, spans, strict=True)):
        if isinstance(block, Table):
            labels += table_labels(text[span.start : span.stop], span.start, _rows(block), max(block.header_rows, 1))
        elif block.kind == "heading":
            labels.append(Label("heading", span.start, span.stop, span.stop, block.level))
        elif (last := _last_governed(blocks, index, block)) > index:
            is_caption = block.kind == "caption" or isinstance(blocks[last], Table)
            labels.append(Label("caption" if is_caption else "lead-in", span.start, span.stop, spans[last].stop))
    return text, labels


def _kind(block: Passage | Table | None) -> str:
    return block.kind if isinstance(block, Passage) else "table" if block else ""


def _last_governed(blocks: Sequence[Passage | Table], index: int, passage: Passage) -> int:
    """The last block that a caption or a lead-in speaks for; its own index if there is none."""
    kinds = list(map(_kind, blocks[index + 1 : index + 2 + _MOST_NOTES]))
    notes = len(list(takewhile("text".__eq__, kinds)))
    is_over_a_table = kinds[notes : notes + 1] in (["table"], ["rows"])
    is_its_title = passage.is_a_numbered_title or (passage.kind == "text" and not notes and len(passage.text) < 100)
    if is_over_a_table and (passage.is_a_tables_caption or passage.is_a_unit or is_its_title):
        return index + notes + 1
    leads_in = passage.kind == "text" and passage.text.endswith((":", "：")) and len(passage.text) < 300
    if leads_in and kinds[:1] == ["code"]:
        return index + 1
    if leads_in or passage.kind == "item":
        depth = passage.level if passage.kind == "item" else -1
        for block in blocks[index + 1 :]:
            if not isinstance(block, Passage) or block.kind != "item" or block.level <= depth:
                break
            index += 1
        if isinstance(last := blocks[index], Passage) and last is not passage:
            return _last_governed(blocks, index, last)  # the last item may be a table's title, and labels nest
    return index


def _passage(passage: Passage) -> str:
    if passage.kind == "heading":
        return f"{'#' * (passage.level + 2)} {passage.text}"  # below the page's marker
    if passage.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", passage.text))])
        return f"{fence}\n{passage.text}\n{fence}"
    if passage.kind == "item":
        indent = "  " * passage.level
        return indent + escaped(passage.text).replace("\n", f"\n{indent}  ")
    return escaped(passage.text)


def _rows(table: Table) -> list[list[str]]:
    """Markdown wants a header, and no row of values may pass for one."""
    return table.rows if table.header_rows else [[""] * len(table.columns), *table.rows]
