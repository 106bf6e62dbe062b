"""Cutting a long text into parts that each make sense alone."""

from __future__ import annotations

from bisect import bisect_right

from echolocate.excerpt.selection import GAP
from echolocate.excerpt.structure import Structure
from echolocate.excerpt.wide_tables import WideTable
from echolocate.text import markdown
from echolocate.text.clean import cut
from echolocate.text.markdown import Block

_LONGEST_LABEL = 400
_SMALLEST_PART = 100  # for a column's name and its value


def part_at(structure: Structure, start: int, max_chars: int) -> tuple[str, int]:
    """The part that begins at `start`, and where it ends.

    It opens with the labels that it stands under. One that begins or ends inside a code block or table gets the fence
    or the header that it lacks.
    """
    text, blocks = structure.text, structure.blocks
    starts = [block.start for block in blocks]

    def block_at(position: int) -> Block | None:
        index = bisect_right(starts, position) - 1
        return blocks[index] if index >= 0 and blocks[index].body <= position < blocks[index].end else None

    first = block_at(start)
    opening = text[first.start : first.body] if first else ""
    around = blocks[bisect_right(starts, start) - 1] if blocks else None
    if around and max_chars >= _SMALLEST_PART and _lacks_room_for_header(text, around, start, max_chars):
        labels = _labels(structure, start, max_chars // 4)
        rows, stop = WideTable(structure, around).part(start, max_chars - len(labels))
        return labels + rows, stop if text[stop:].strip() else len(text)
    if around and (around.start < start < around.body or around.body_end < start < around.end):
        opening += text[around.body_end if first else around.start : start]  # the offset cuts a fence or a header
    if len(opening) > max_chars // 2:
        opening = ""
    if around and start:
        shown = {label.start for label in structure.labels_over(start)}
        lines = [(at, end) for at, end in structure.setting(around, start) if at < start and at not in shown]
        outer = "".join(f"{text[at:end]}\n" for at, end in lines)
        opening += f"{outer}{GAP}\n" if outer and len(opening + outer) < max_chars // 4 else ""
    if first and opening and first.kind == "table":  # without its first cells, a row's values stand under wrong headers
        row = text[text.rfind("\n", 0, start) + 1 : start]
        opening += row if len(opening + row) <= max_chars * 3 // 4 else ""
    cut_label = next((label for label in structure.labels if label.start < start < label.end), None)
    if not opening and cut_label and start - cut_label.start < max_chars // 4:
        opening = text[cut_label.start : start]
    labels = _labels(structure, start, (max_chars - len(opening)) // 3)
    opening = labels + (opening or (markdown.margin_at(text, start) if labels and max_chars > 200 else ""))
    limit = start + max_chars - len(opening)
    if limit >= len(text):
        return opening + text[start:], len(text)

    index = bisect_right(starts, limit) - 1
    end = _boundary(structure, index, start, limit, max_chars)
    if end is not None:
        return opening + text[start:end], end
    closing = ""
    last = block_at(limit)
    if last and last.kind == "table" and (row_start := text.rfind("\n", start, limit) + 1):
        return opening + text[start:row_start], row_start
    if last and last.kind == "code":
        closing = text[last.body_end : last.end]
    if not closing or len(closing) >= (limit - start) // 4:
        end = markdown.last_break(text, start, limit)
        return opening + text[start:end], end
    end = markdown.last_break(text, start, limit - len(closing) - 1)
    if block_at(end) is not last:
        return opening + text[start:end], end
    return opening + text[start:end].removesuffix("\n") + "\n" + closing, end


def _lacks_room_for_header(text: str, block: Block, start: int, max_chars: int) -> bool:
    """Whether a part starts in a table, and cannot repeat its header and the first cells of the row."""
    if block.kind != "table" or not (block.start < start < block.end and block.start < block.body < block.end):
        return False
    header, row = block.body - block.start, start - text.rfind("\n", 0, start) - 1
    return header > max_chars // 2 or (start > block.body and header + row > max_chars * 3 // 4)


def _labels(structure: Structure, start: int, room: int) -> str:
    """The labels over `start`, as many of the nearest as fit in `room`."""
    opening = ""
    labels = structure.labels_over(start)
    if len(labels) == 1 and labels[0].level == 1 and labels[0].start == 0 and labels[0].until >= len(structure.text):
        return ""  # only the title, which a reply has anyway
    for label in reversed(labels):
        words = structure.text[label.start : label.end].rstrip()
        if label.kind == "lead-in" and len(words) > _LONGEST_LABEL and words.endswith((":", "：")):
            words = f"{GAP} {words[-_LONGEST_LABEL:].split(maxsplit=1)[-1]}"  # its end says what the list is of
        elif "```" not in words:
            words = cut(words, _LONGEST_LABEL)
        if len(words) + len(GAP) + 4 + len(opening) > room:
            break
        opening = f"{words}\n\n{opening}"
    return f"{opening}{GAP}\n\n" if opening else ""


def _boundary(structure: Structure, index: int, start: int, limit: int, max_chars: int) -> int | None:
    """Where to end a part whose `limit` falls in or after block `index`, or None to cut that block."""
    if index < 0:
        return None
    blocks, block = structure.blocks, structure.blocks[index]
    titles = {label.start for label in structure.labels if label.kind != "lead-in" and start < label.start <= limit}
    if block.end <= limit and not block.level and block.start not in titles:
        return limit
    while index and blocks[index - 1].start in titles:
        index -= 1  # a heading or a term goes with what follows it
    end = blocks[index].start
    fits_next_part = block.end - end <= max_chars
    return end if end > start and (fits_next_part or end - start >= max_chars // 2) else None
