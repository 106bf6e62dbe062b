"""The converter's model of a document as plain HTML, so that it is written out as any page is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import anydoc

from echolocate.extraction.formats.office import stacks
from echolocate.extraction.formats.office.marks import LEVEL, LOWERED, RAISED, SLIDE
from echolocate.extraction.formats.office.numbering import spelled
from echolocate.extraction.layout.pipe_tables import are_alike, shared

_LIST_TYPES = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_POSITIONED = re.compile(f"([{RAISED}{LOWERED}])([^{LEVEL}]{{0,500}}){LEVEL}")
_TABLE = '<table role="table">'
_TITLE = re.compile(r"(?=<p>)(?:<[^>]*+>|[^<。]){0,80}+(?<!\.</p>)")
_MOST_TITLES = 4
_STRAY_MARKS = dict.fromkeys(map(ord, (RAISED, LOWERED, LEVEL, SLIDE)))


class Markup:
    def __init__(self, document: anydoc.Document, is_slides: bool, extras: Mapping[str, list[str]]) -> None:
        """`extras` has lines that the model lacks, by the heading under which they follow the text."""
        self.pictures = 0
        self.has_unmatched_stacks = False
        self._is_slides = is_slides
        self._slides = 0
        self._note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}
        notes = [f"<li>{self._blocks(note.blocks)}</li>" for note in document.notes]
        html = self._blocks(document.blocks) + (f"<h2>Notes</h2><ol>{''.join(notes)}</ol>" if notes else "")
        for heading, lines in extras.items():
            html += f"<h2>{heading}</h2>{''.join(f'<p>{escape(line)}</p>' for line in lines)}" if lines else ""
        self.html = spelled(html)

    def _blocks(self, blocks: Iterable[anydoc.Block]) -> str:
        pieces: list[str] = []
        for block in blocks:
            piece = self._block(block)
            if piece.startswith(_TABLE):
                piece = f"{_TABLE}<caption>{_take_titles(pieces)}</caption>{piece.removeprefix(_TABLE)}"
            pieces.append(piece)
        html = "".join(pieces)
        # A slide's number and its title are one heading.
        return (
            re.sub(f"{SLIDE}</h2><h\\d>(.*?)</h\\d>", r": \1</h2>", html).replace(SLIDE, "") if SLIDE in html else html
        )

    def _block(self, block: anydoc.Block) -> str:
        content = block.content or []
        if any(SLIDE in (inline.text or "") for inline in content):
            self._slides += 1
            return (
                f'<h2 id="slide-{self._slides}">Slide {self._slides}{"".join(one.text or "" for one in content)}</h2>'
            )
        if block.list:
            return self._list(block.list)
        if block.table:
            return self._table(block.table)
        match block.kind:
            case "heading":
                return f"<h{block.level}>{self._inlines(content)}</h{block.level}>"
            case "block_quote":
                title = "<p>Speaker's notes:</p>" if self._is_slides else ""
                return f"{title}<blockquote>{self._blocks(block.blocks or [])}</blockquote>"
            case "code_block":
                return f'<pre class="language-{escape(block.lang or "")}">{escape(block.text or "")}</pre>'
            case "math":
                return f"<p>{_formula(block.text, 'block')}</p>"
        return f"<p>{self._inlines(content)}</p>"

    def _list(self, items: anydoc.List) -> str:
        if any(item.marker_label for item in items.items):  # such as 2.1 or 第三条, which other text refers to
            return "".join(map(self._labelled, items.items))
        body = "".join(f"<li>{self._blocks(item.blocks)}</li>" for item in items.items)
        if items.marker == "bullet":
            return f"<ul>{body}</ul>"
        return f'<ol start="{items.start}" type="{_LIST_TYPES[items.marker]}">{body}</ol>'

    def _labelled(self, item: anydoc.ListItem) -> str:
        body = self._blocks(item.blocks)
        start = body.index(">") + 1 if body.startswith(("<p>", "<h")) else 0
        return f"{body[:start]}{escape(item.marker_label or '')} {body[start:]}"

    def _table(self, table: anydoc.Table) -> str:
        if table.kind == "layout":
            return "".join(self._blocks(slot.cell.blocks) for row in table.grid for slot in row if slot.cell)
        header_rows = max(table.header_rows, _stacked_header_rows(table))
        grid = list(table.grid)
        if _opens_with_a_parts_title(grid):
            grid[:2], header_rows = (grid[1], grid[0]), 1
        header = grid[max(header_rows, 1) - 1] if grid else []
        rows = (self._rows(row, "th" if number < header_rows else "td", header) for number, row in enumerate(grid))
        return f"{_TABLE}{''.join(rows)}</table>"

    def _rows(self, row: Sequence[anydoc.CellSlot], tag: str, header: Sequence[anydoc.CellSlot]) -> str:
        """One row, or the several that are stacked in it."""
        cells = [slot.cell for slot in row if slot.cell]
        headings = [_headings_over(header[at : at + slot.cell.col_span]) for at, slot in enumerate(row) if slot.cell]
        texts = [shared(self._cell(cell), count, "columns") for cell, count in zip(cells, headings, strict=True)]
        rows = stacks.unstacked(texts)
        is_alone = sum(cell.col_span for cell in cells if cell.row_span == 1) == len(row)
        if rows is None or (len(rows) > 1 and not is_alone):
            rows, self.has_unmatched_stacks = [texts], True
        tag = tag if len(rows) == 1 else "td"
        starts = [f'<{tag} rowspan="{cell.row_span}" colspan="{cell.col_span}">' for cell in cells]
        written = ("".join(f"{start}{html}</{tag}>" for start, html in zip(starts, one, strict=True)) for one in rows)
        return "".join(f"<tr>{one}</tr>" for one in written)

    def _cell(self, cell: anydoc.Cell) -> str:
        html = self._blocks(cell.blocks)
        return html[3:-4] if html.startswith("<p>") and html.count("<p>") == 1 and html.endswith("</p>") else html

    def _inlines(self, inlines: Iterable[anydoc.Inline]) -> str:
        html = "".join(map(self._inline, inlines))
        return html if html.isascii() else _POSITIONED.sub(_raised_or_lowered, html).translate(_STRAY_MARKS)

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "link":
                label = self._inlines(inline.content or [])
                is_address = inline.target and inline.target.kind == "external"
                return f'<a href="{escape(inline.target.value)}">{label}</a>' if inline.target and is_address else label
            case "image":
                self.pictures += 1
                return f" (Picture: {escape(inline.alt)}) " if inline.alt else ""
            case "note_ref":
                return f"[{self._note_numbers.get(inline.note_id or '', '?')}]"
            case "line_break":
                return "<br>"
            case "math":
                return _formula(inline.text, "inline")
            case "checkbox":
                return "☒ " if inline.checked else "☐ "
        html = escape(inline.text or "")
        if style := inline.style:
            for tag, applies in (("code", style.code), ("b", style.bold), ("i", style.italic), ("s", style.strike)):
                html = f"<{tag}>{html}</{tag}>" if applies else html
        return html


def _headings_over(slots: Sequence[anydoc.CellSlot]) -> int:
    return sum(bool(slot.cell and slot.cell.blocks) for slot in slots)


def _take_titles(pieces: list[str]) -> str:
    """The short lines just above a table: its title, its date and its unit. As its caption they come with each row."""
    titles: list[str] = []
    while pieces and len(titles) < _MOST_TITLES and _TITLE.fullmatch(pieces[-1]):
        if pieces[-1] == "<p></p>" and titles:
            break
        titles.insert(0, pieces.pop())
    return "".join(titles)


def _opens_with_a_parts_title(grid: Sequence[Sequence[anydoc.CellSlot]]) -> bool:
    """Whether a title over a header of one row speaks only for the first part, since another like it follows."""

    def title(row: Sequence[anydoc.CellSlot]) -> str:
        return plain_text(cell.blocks) if (cell := row[0].cell) and cell.col_span == len(row) > 1 else ""

    if len(grid) < 5 or not all(grid) or not (first := title(grid[0])):
        return False
    is_plain = all(slot.cell and slot.cell.row_span == 1 for slot in grid[1])
    return is_plain and any(are_alike(first, title(row)) for row in grid[3:-1])


def _stacked_header_rows(table: anydoc.Table) -> int:
    """The depth of a header whose wide cells have narrower ones under them, with any title above it; else 0.

    A form has wide cells too, but beside them stand labels that have more labels below.
    """
    top = next((at for at, row in enumerate(table.grid) if sum(bool(slot.cell) for slot in row) > 1), len(table.grid))
    if top + 2 >= len(table.grid):
        return 0
    depth, has_groups = 2, False
    for slot, below in zip(table.grid[top], table.grid[top + 1], strict=False):
        if not (slot.cell and plain_text(slot.cell.blocks)):
            continue
        depth = max(depth, slot.cell.row_span)
        if below.cell and below.cell.col_span < slot.cell.col_span:
            has_groups = True
        elif below.cell and plain_text(below.cell.blocks):
            return 0
    return top + depth if has_groups else 0


def plain_text(blocks: Iterable[anydoc.Block]) -> str:
    """The words of a sheet's cell or name."""
    text = " ".join(_plain(block.content or []) for block in blocks)
    if not text.isascii():
        text = _POSITIONED.sub(lambda one: f"{'^' if one[1] == RAISED else '_'}{{{one[2]}}}", text)
    return " ".join(text.translate(_STRAY_MARKS).split())


def _plain(inlines: Iterable[anydoc.Inline]) -> str:
    return "".join(inline.text or _plain(inline.content or []) or " " for inline in inlines)


def _raised_or_lowered(marked: re.Match[str]) -> str:
    return f"<sup>{marked[2]}</sup>" if marked[1] == RAISED else f"<sub>{marked[2]}</sub>"


def _formula(tex: str | None, display: str) -> str:
    annotation = f'<annotation encoding="application/x-tex">{escape(tex or "")}</annotation>'
    return f'<math display="{display}"><semantics>{annotation}</semantics></math>'
