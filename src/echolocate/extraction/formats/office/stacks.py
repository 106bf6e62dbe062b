"""A table's row that holds several: its author stacked the names in one cell and their figures in the next."""

from __future__ import annotations

import re

from echolocate.core.note import Note

UNMATCHED = Note(
    "Some cells of a table hold several figures, one under another. Which name each belongs to is not certain.",
    "表格的某些单元格内上下排列着多个数值，各数值对应哪个名称并不确定。",
)

_LEAST_LINES = 3
_FIGURE = re.compile(r"[-−(]?[$€£¥￥]?\d[\d,.]*[%)]?")
_EMPTY_PARAGRAPH = re.compile(r"<w:p(?: [^<>]*)?/>|<w:p[ >](?:(?!<w:t[ >]|<w:numPr|<w:p[ >]).){0,2000}?</w:p>")
_TAG = re.compile("<[^<>]*>")


def with_empty_lines_kept(document: str, mark: str) -> str:
    """The converter drops the empty paragraphs that keep the stacks of a Word table level."""
    cells = document.split("</w:tc>")
    for at, cell in enumerate(cells[:-1]):
        before, edge, inside = cell.rpartition("<w:tc>")
        if edge and inside.count("</w:p>") >= _LEAST_LINES:
            filled = _EMPTY_PARAGRAPH.sub(lambda found: _filled(found[0], mark), inside)
            cells[at] = before + edge + filled
    return "</w:tc>".join(cells)


def _filled(paragraph: str, mark: str) -> str:
    opening = paragraph.removesuffix("</w:p>") if paragraph.endswith("</w:p>") else "<w:p>"
    return f"{opening}<w:r><w:t>{mark}</w:t></w:r></w:p>"


def unstacked(cells: list[str]) -> list[list[str]] | None:
    """The rows that the cells' HTML holds. None if the stacks differ in height, so that they cannot be matched."""
    stacks = [_lines(cell) for cell in cells]
    tall = [lines for lines in stacks if len(lines) > 1]
    if len(tall) < 2 or all(sum(map(_is_a_figure, lines)) < _LEAST_LINES for lines in tall):
        return [cells]
    if len(set(map(len, tall))) > 1 or any(len(lines) == 1 and _is_a_figure(lines[0]) for lines in stacks[1:]):
        return None
    return [[lines[min(at, len(lines) - 1)] for lines in stacks] for at in range(len(tall[0]))]


def _lines(html: str) -> list[str]:
    if "<table" in html or "<li>" in html:
        return [html]
    lines = [_TAG.sub(_kept_tag, line) for line in re.split("</p>|<br>", html)]
    while len(lines) > 1 and not lines[-1].strip():
        lines.pop()
    return lines


def _kept_tag(tag: re.Match[str]) -> str:
    """Bold and italic may run over several lines, and say nothing about a figure."""
    return "" if tag[0].strip("</>") in ("p", "b", "i") else tag[0]


def _is_a_figure(line: str) -> bool:
    return bool(_FIGURE.fullmatch(line.strip()))
