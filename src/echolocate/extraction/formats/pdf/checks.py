"""What a finished page may have lost, against PDFium's plain characters."""

from __future__ import annotations

from collections import Counter

from echolocate.core.note import Note
from echolocate.core.tree import Node
from echolocate.document.inline import plain
from echolocate.extraction.formats.pdf.carrying import Blocks
from echolocate.extraction.formats.pdf.signs import UNKNOWN
from echolocate.extraction.formats.pdf.spelling import respelled
from echolocate.extraction.layout.nodes import picture
from echolocate.extraction.layout.passages import Passage
from echolocate.extraction.layout.styled import runs_of
from echolocate.extraction.losses import lost_lines

AS_DRAWN = "(These lines are drawn on the page, and may be missing or changed above:)"
_UNKNOWN_SIGNS = Note(
    "Each \ufffd stands for a character that the PDF's font does not name, or names wrongly."
    " It may be a sign such as ×, ≤ or σ. The page as a picture shows it.",
    "每个 \ufffd 代表 PDF 字体未标明或标错的一个字符，可能是 ×、≤ 或 σ 等符号。以图片查看该页即可看到。",
)


def changed(page: int) -> Note:
    return Note(
        "On page {page}, the layout lost or joined some words or numbers."
        " Those lines, as they are drawn, are at the end of #page={page}.",
        "第 {page} 页排版时丢失或合并了一些文字或数字，这些行按原样附在 #page={page} 的末尾。",
        page=page,
    )


def lost(drawn: str, blocks: Blocks, others: list[str]) -> list[str]:
    """The lines of the plain text with a word or a number that is neither in the blocks nor among the `others`."""
    texts = [*others]
    for block in blocks:
        texts += [block.whole_text] if isinstance(block, Passage) else [cell for row in block.rows for cell in row]
    words = respelled(" ".join(run[0] for text in texts for run in runs_of(text))).split()
    # PDFium runs raised marks, a close cell or a word after a narrow space into the word before them.
    joins = {"".join(words[at : at + count]) for at in range(len(words)) for count in (2, 3, 4, 5)}
    words += [word for word in drawn.split() if word in joins]
    unmarked = respelled(" ".join("".join(run[0] for run in runs_of(text)) for text in texts))
    words += (Counter(unmarked.split()) - Counter(words)).elements()
    return lost_lines((" ".join(line.split()) for line in drawn.split("\n")), " ".join(words))


def likely_holders(line: str, nodes: list[Node]) -> list[Node]:
    """The blocks with most of the words of a lost line. There are none if no block has half of them."""
    words = set(line.split())
    counts = {node: len(words & {word for one in node.walk() for word in _text(one).split()}) for node in nodes}
    least = max([len(words) / 2, *counts.values()])
    return [node for node, count in counts.items() if count >= least]


def _text(node: Node) -> str:
    return " ".join(map(plain, (node.text, *node.cells)))


def with_unknown_signs(nodes: list[Node], page: int) -> list[Node]:
    """Each block with such a sign says so, and the page is offered as a picture."""
    unsure = [one for node in nodes for one in node.walk() if UNKNOWN in _text(one)]
    for node in unsure:
        node.doubt = node.doubt or _UNKNOWN_SIGNS
    return [*nodes, picture("The page, with the signs that are not read", page)] if unsure else nodes
