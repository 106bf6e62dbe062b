"""What is asked of a document, and what one reply shows of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from echolocate.core.block import Block
from echolocate.core.document import Heading, Link
from echolocate.core.note import Note
from echolocate.core.tree import Node

REPLY_CHARS = 9000
"""A page of this size comes whole, and passages take up to this much."""
PART_CHARS = 8000
"""A part of a longer page leaves room for the outline."""
REPLY_BYTES = 17_000
"""A reply of the default size also fits the hosts that count bytes, where Chinese takes three a character."""
NO_MORE = Note("There is nothing more: earlier replies have shown it all.", "没有更多内容：之前的回复已全部显示。")


class ExcerptRequest(NamedTuple):
    wordings: tuple[str, ...] = ()
    offset: int | None = None
    fragment: str = ""
    max_chars: int | None = None
    max_bytes: int | None = None
    more: int = 0
    """How many replies of matches, or of headings, come before this one."""

    @property
    def is_question(self) -> bool:
        """A model that reads on tends to repeat its question, and must not get the same passages again."""
        return bool(self.wordings) and not self.offset

    @property
    def most_bytes(self) -> int | None:
        return self.max_bytes if self.max_chars else min(self.max_bytes or REPLY_BYTES, REPLY_BYTES)

    def fits(self, text: str) -> bool:
        if len(text) > (self.max_chars or REPLY_CHARS):
            return False
        return not self.most_bytes or len(text.encode(errors="replace")) <= self.most_bytes


@dataclass(frozen=True, slots=True)
class View:
    content: str
    total_chars: int
    links: tuple[Link, ...] = ()
    """The first links that occur in `content`."""
    offset: int = 0
    """Where in the document `content` starts; 0 for passages."""
    next_offset: int | None = None
    """Where the next part starts. None at the end, and for passages, which come from the whole document."""
    next_more: int | None = None
    """The `more` that gives further matches, or further headings, if there are any."""
    outline: tuple[Heading, ...] = ()
    """For a part, headings of the page. For passages, the sections that match and are not shown."""
    focused: bool = False
    """`content` is the passages for a question, and not one continuous part."""
    notes: tuple[str, ...] = ()
    """What the reader should be told about this view. The document has notes of its own."""
    is_answered: bool = True
    """Some wording has a match that is not weak."""
    nearest: bool = False
    """An exact phrase of a wording does not occur."""
    blocks: tuple[Block, ...] = ()
    """The best matches, or the start of the part, for a person to look at."""
    pages: tuple[int, ...] = ()
    """The pages of a file that have the matches, best first."""
    places: tuple[int, ...] = ()
    """The offsets of the matches, best first."""
    images: tuple[Node, ...] = ()
    """Those among or beside what is shown."""


def fitted(text_in: Callable[[int], str], chars: int, most_bytes: int | None) -> str:
    """The text for a room of `chars` characters, or for as much less as it takes to keep within both limits."""
    room = chars
    while True:
        text = text_in(room)
        excess = max(len(text) / chars, len(text.encode(errors="replace")) / most_bytes if most_bytes else 0)
        if excess <= 1 or room <= 1:
            return text
        room = max(1, min(room - 1, int(min(room, len(text)) / excess) - room // 100))
