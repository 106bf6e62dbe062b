"""What to show of a document in one reply: all of it, one part, or the passages that answer a question."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from echolocate.core.document import Document, Heading, Link
from echolocate.core.errors import UsageError
from echolocate.excerpt.focus import passages
from echolocate.excerpt.outline import locate, outline
from echolocate.text import markdown
from echolocate.text.language import language_of
from echolocate.text.markdown import Block

__all__ = ["Heading", "View", "view"]

MOST_LINKS = 20


@dataclass(frozen=True, slots=True)
class View:
    content: str
    links: tuple[Link, ...]
    """The first links that occur in `content`."""
    offset: int
    """Where in the document `content` starts; 0 for passages."""
    next_offset: int | None
    """Where the next part starts. None at the end, and for passages, which come from the whole document."""
    total_chars: int
    outline: tuple[Heading, ...] = ()
    """Empty when the document is shown whole."""
    focused: bool = False
    """`content` is the passages that match a question, and not one continuous part."""
    notes: tuple[str, ...] = ()
    """What the reader should be told about this view. The document has notes of its own."""


def view(
    document: Document, *, question: str = "", offset: int | None = None, fragment: str = "", max_chars: int
) -> View:
    """At most `max_chars` of `document`.

    An offset above 0 comes first: a model that reads on tends to repeat its question, and must not get the same
    passages again. Next comes the question, then an offset of 0, then the fragment.
    """
    text = document.content
    _check(offset or 0, len(text), max_chars)
    blocks = list(markdown.blocks(text))
    if document.is_source:
        blocks = [block._replace(level=0) for block in blocks]
    question, fragment = question.strip(), fragment.removeprefix("#")
    notes: list[str] = []

    if question and offset:
        notes.append("This part was chosen by its offset. Leave the offset out to search the page for the question.")
    elif question and text:
        found = passages(text, question, max_chars)
        if found is None:
            notes.append(_no_match(document, question))
        elif len(text) <= max_chars:
            offset = 0
        else:
            if _in_another_script(question, text):
                notes.append(f"Only part of the question could match. {_ask_in_its_language(document)}")
            links = _links(document, found)
            return View(found, links, 0, None, len(text), outline(text, blocks), focused=True, notes=tuple(notes))

    # A fragment that starts with "/" or "!" is a script's route, and "top" is every page's start.
    if offset is None and fragment and fragment[0] not in "/!" and fragment.lower() != "top":
        offset = locate(document, blocks, fragment)
        if offset is None or offset >= len(text):
            offset = 0
            notes.append(f"The section #{fragment[:80]} was not found in the page's text, so this is its start.")

    start = offset or 0
    content, end = _part(text, blocks, start, max_chars)
    headings = outline(text, blocks) if start or end < len(text) else ()
    next_offset = end if end < len(text) else None
    return View(content, _links(document, content), start, next_offset, len(text), headings, notes=tuple(notes))


def _check(offset: int, total: int, max_chars: int) -> None:
    if max_chars < 1:
        raise UsageError(f"The number of characters to return must be at least 1, not {max_chars}.")
    if offset < 0:
        raise UsageError(f"The offset must be 0 or more, not {offset}.")
    if offset and offset >= total:
        raise UsageError(
            f"Offset {offset} is past the end of the page, which has {total} characters. Use a smaller offset, or none."
        )


def _links(document: Document, content: str) -> tuple[Link, ...]:
    known = {link.url: link for link in document.links}
    shown = (known[link.url] for link in markdown.links(content, document.url) if link.url in known)
    return tuple(islice(shown, MOST_LINKS)) if known else ()


def _no_match(document: Document, question: str) -> str:
    if _in_another_script(question, document.content):
        return f"Nothing on the page matches the question. {_ask_in_its_language(document)}"
    return (
        f"Nothing on the page matches the question. {_language(document)} Try the page's own words,"
        " or `whole_page` to search comments and side bars too."
    )


def _in_another_script(question: str, text: str) -> bool:
    return language_of(question) != language_of(text[:5000])


def _ask_in_its_language(document: Document) -> str:
    return f"{_language(document)} Matching is by words, so ask in the page's language."


def _language(document: Document) -> str:
    # The script outranks the declaration: many Chinese sites keep their template's lang="en".
    by_script, declared = language_of(document.content[:5000]), document.language
    language = declared if declared.lower().startswith(by_script) else by_script
    if language:
        return f"The page's language is {language}."
    return "The page is in English or another language in the Latin script."


def _part(text: str, blocks: Sequence[Block], start: int, max_chars: int) -> tuple[str, int]:
    """The part that begins at `start`, and where it ends.

    A part that begins or ends inside a code block or table gets the fence or the header that it lacks.
    """
    starts = [block.start for block in blocks]

    def block_at(position: int) -> Block | None:
        index = bisect_right(starts, position) - 1
        return blocks[index] if index >= 0 and blocks[index].body <= position < blocks[index].end else None

    first = block_at(start)
    opening = text[first.start : first.body] if first else ""
    if len(opening) > max_chars // 2:
        opening = ""
    limit = start + max_chars - len(opening)
    if limit >= len(text):
        return opening + text[start:], len(text)

    index = bisect_right(starts, limit) - 1
    end = _boundary(blocks, index, start, limit, max_chars)
    if end is not None:
        return opening + text[start:end], end
    closing = ""
    if (last := block_at(limit)) and last.kind == "code":
        closing = text[last.body_end : last.end]
    if not closing or len(closing) >= (limit - start) // 4:
        end = markdown.last_break(text, start, limit)
        return opening + text[start:end], end
    end = markdown.last_break(text, start, limit - len(closing) - 1)
    if block_at(end) is not last:
        return opening + text[start:end], end
    return opening + text[start:end].removesuffix("\n") + "\n" + closing, end


def _boundary(blocks: Sequence[Block], index: int, start: int, limit: int, max_chars: int) -> int | None:
    """Where to end a part whose `limit` falls in or after block `index`, or None to cut that block."""
    if index < 0:
        return None
    block = blocks[index]
    if block.end <= limit and not block.level:
        return limit
    while index and blocks[index - 1].level and blocks[index - 1].start > start:
        index -= 1  # a heading goes with what follows it
    end = blocks[index].start
    fits_next_part = block.end - end <= max_chars
    return end if end > start and (fits_next_part or end - start >= max_chars // 2) else None
