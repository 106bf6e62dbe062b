"""What to show of a document in one reply: all of it, one part, its headings, or the passages for some wordings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from echolocate.core.document import Document
from echolocate.core.errors import UsageError
from echolocate.core.note import Note
from echolocate.document.outline import with_outline
from echolocate.excerpt.outline import line_of, listing
from echolocate.excerpt.parts import part, window
from echolocate.excerpt.question.passages import Passages, answer
from echolocate.excerpt.segments import Source
from echolocate.excerpt.view import PART_CHARS, ExcerptRequest, View

_BY_OFFSET = Note("This part was chosen by its offset. Leave the offset out to search the page.", "")


def excerpt(document: Document, request: ExcerptRequest, further: Sequence[Document] = ()) -> View:
    """An offset above 0 comes first, then the wordings, then `more`, then an offset of 0, then the fragment.

    `further` are the next pages of an article, which the wordings are put to as well.
    """
    _check(request, len(document.content))
    document = with_outline(document)
    if request.is_question and document.content:
        return answer(document, request, further)
    if request.more and not request.offset:
        return listing(list(map(line_of, document.outline or ())), request, len(document.content))
    view = part(document, request)
    return replace(view, notes=(*view.notes, _BY_OFFSET)) if request.wordings else view


def focus(text: str, question: str | Sequence[str], max_chars: int) -> str:
    """The passages of `text` that best match a question, or its start if none does. At most `max_chars` long.

    The question may be a list of wordings. Passages come in the text's order, under their headings, with `[…]` wherever
    something was left out between them. Code blocks and tables are whole where they fit. A text that fits is returned
    as it is.
    """
    if len(text) <= max_chars or max_chars < 1:
        return text[: max(0, max_chars)]
    return passages(text, question, max_chars) or part(Document(text), ExcerptRequest(max_chars=max_chars)).content


def passages(text: str, question: str | Sequence[str], max_chars: int) -> str:
    """As `focus`, but empty when nothing in the text matches."""
    wordings = (question,) if isinstance(question, str) else tuple(question)
    return Passages([Source(Document(text))], ExcerptRequest(wordings, max_chars=max_chars)).next_text()


def _check(request: ExcerptRequest, total: int) -> None:
    if request.max_chars is not None and request.max_chars < 1:
        raise UsageError(f"The number of characters to return must be at least 1, not {request.max_chars}.")
    if (offset := request.offset or 0) < 0:
        raise UsageError(f"The offset must be 0 or more, not {offset}.")
    if offset and offset >= total:
        raise UsageError(
            f"Offset {offset} is past the end of the page, which has {total} characters. Use a smaller offset, or none."
        )


def chars_to_read(document: Document, request: ExcerptRequest) -> int:
    """About how much of the text `excerpt` will work on."""
    if request.is_question or request.fragment or document.outline is None:
        return len(document.content)
    return len(window(document, request.offset or 0, min(len(document.content), request.max_chars or PART_CHARS)))
