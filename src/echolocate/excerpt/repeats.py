"""Passages without what the same reply has shown already."""

from __future__ import annotations

from itertools import groupby, pairwise

from echolocate.core.document import Document
from echolocate.excerpt.selection import GAP
from echolocate.excerpt.structure import ANCHOR, Structure

_GAP_BLOCK = f"{GAP}\n\n"
_SHORT = 30  # a price or a label may be the same by chance, and belong to something else


def without_repeats(passages: str, shown: str) -> str:
    """`passages` with a gap for each run of blocks that `shown` has. New text keeps the heading or byline over it."""
    structure, shown = Structure(Document(passages)), ANCHOR.sub("", shown)

    def is_shown(text: str) -> bool:
        return all(piece.strip() in shown for line in ANCHOR.sub("", text).split("\n") for piece in line.split(GAP))

    def is_label(text: str) -> bool:
        return text.startswith(("#", "**"))

    starts = [passages.rfind("\n", 0, block.start) + 1 for block in structure.blocks]
    blocks = [passages[start:end] for start, end in pairwise([*starts, len(passages)])]
    kept: list[str] = []
    labels: list[str] = []
    for is_repeat, group in groupby(blocks, is_shown):
        run = list(group)
        if is_repeat and len("".join(run).replace(GAP, "")) > _SHORT:
            kept.append(_GAP_BLOCK)
            labels = [text for text in run if is_label(text) and "\n" not in text.strip()][-1:]
        else:
            kept += [*labels, _GAP_BLOCK, *run] if labels and not is_label(run[0]) else run
            labels = []
    return "".join(kept).removeprefix(_GAP_BLOCK).removesuffix(_GAP_BLOCK).rstrip()
