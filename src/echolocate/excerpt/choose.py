"""What to show of a document in one reply: all of it, one part, its headings, or the passages for some wordings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from echolocate.core.document import Document, Heading
from echolocate.core.errors import UsageError
from echolocate.core.note import Note
from echolocate.document.from_text import PLAIN
from echolocate.document.outline import with_outline
from echolocate.excerpt.findings import about_the_wordings
from echolocate.excerpt.outline import line_of, locate, spread
from echolocate.excerpt.outside import sources_of
from echolocate.excerpt.parts import part_at
from echolocate.excerpt.passages import Passages
from echolocate.excerpt.segments import Segments, Source
from echolocate.excerpt.shown import blocks_of, doubts_of, images_of, links_in
from echolocate.excerpt.view import PART_CHARS, REPLY_CHARS, ExcerptRequest, View, fitted

_NEXT_HEADINGS = 8
_LEAD_REACH = 2000  # characters before a part in which the sentences that introduce it may be
_BY_OFFSET = Note("This part was chosen by its offset. Leave the offset out to search the page.", "")
_NO_SECTION = Note(
    "The section that the #fragment names was not found in the page's text, so this is its start.",
    "网页正文中没有 #片段 所指的章节，因此从开头显示。",
)
NO_MORE = Note("There is nothing more: earlier replies have shown it all.", "没有更多内容：之前的回复已全部显示。")


def excerpt(document: Document, request: ExcerptRequest, further: Sequence[Document] = ()) -> View:
    """An offset above 0 comes first, then the wordings, then `more`, then an offset of 0, then the fragment.

    `further` are the next pages of an article, which the wordings are put to as well.
    """
    check(request, len(document.content))
    document = with_outline(document)
    if request.is_question and document.content:
        view = _answer(document, request, further)
    elif request.more and not request.offset:
        view = listing([line_of(one) for one in document.outline or ()], request, len(document.content))
    else:
        view = part(document, request)
        view = replace(view, notes=(*view.notes, _BY_OFFSET)) if request.wordings else view
    return replace(view, has_other_text=document.has_other_text)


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
    return Passages([Source(Document(text))], ExcerptRequest(wordings, max_chars=max_chars)).next_reply()[0]


def check(request: ExcerptRequest, total: int) -> None:
    if request.max_chars is not None and request.max_chars < 1:
        raise UsageError(f"The number of characters to return must be at least 1, not {request.max_chars}.")
    if (offset := request.offset or 0) < 0:
        raise UsageError(f"The offset must be 0 or more, not {offset}.")
    if offset and offset >= total:
        raise UsageError(
            f"Offset {offset} is past the end of the page, which has {total} characters. Use a smaller offset, or none."
        )


def fits(text: str, request: ExcerptRequest) -> bool:
    if len(text) > (request.max_chars or REPLY_CHARS):
        return False
    return not request.most_bytes or len(text.encode(errors="replace")) <= request.most_bytes


def part(document: Document, request: ExcerptRequest) -> View:
    document = with_outline(document)
    text, offset = document.content, request.offset
    fragment, notes = request.fragment.removeprefix("#"), []
    # A fragment that starts with "/" or "!" is a script's route, and "top" is every page's start.
    if offset is None and fragment and fragment[0] not in "/!" and fragment.lower() != "top":
        offset = locate(document, fragment)
        if offset is None or offset >= len(text):
            offset = 0
            notes.append(_NO_SECTION)
    start = end = offset or 0
    is_whole = not start and fits(text, request)
    chars = request.max_chars or (REPLY_CHARS if is_whole else PART_CHARS)
    segments = Segments([Source(document)], _window(document, start, chars), in_sentences=not is_whole)

    def text_in(room: int) -> str:
        nonlocal end
        content, end = part_at(segments, start, room)
        if is_whole and not fits(content, request):  # its anchors are not worth a second call
            content, end = text, len(text)
        return content

    content = fitted(text_in, chars, request.most_bytes)
    shown = range(segments.at(start), segments.at(end - 1) + 1) if len(segments) else range(0)
    every = (document.outline or ()) if start or end < len(text) else ()
    outline = _following(every, end) if start else spread(every)
    return View(
        content,
        len(text),
        links_in(segments, [range(start, end)]),
        start,
        end if end < len(text) else None,
        next_more=1 if not start and len(outline) < len(every) else None,
        outline=outline,
        notes=(*notes, *doubts_of(segments, shown)),
        blocks=blocks_of(segments, shown),
        images=images_of(segments, shown if shown else range(1)),
    )


def chars_to_read(document: Document, request: ExcerptRequest) -> int:
    """About how much of the text `excerpt` will work on."""
    if request.is_question or request.fragment or document.outline is None:
        return len(document.content)
    return len(_window(document, request.offset or 0, min(len(document.content), request.max_chars or PART_CHARS)))


def _window(document: Document, start: int, chars: int) -> range:
    """What a part needs. A line of plain text may be indented under any line before it."""
    is_plain = start and document.tree and document.tree.around(range(0)).language == PLAIN
    return range(0 if is_plain else start - _LEAD_REACH, start + chars)


def _following(every: Sequence[Heading], end: int) -> tuple[Heading, ...]:
    """The next headings, and of their upper levels most, so that a reader can go from one release to the next."""
    following = [heading for heading in every if heading.offset >= end][: 4 * _NEXT_HEADINGS]
    upper = sorted(following, key=lambda heading: heading.level)[:_NEXT_HEADINGS]
    return tuple(sorted(upper, key=lambda heading: heading.offset))


def listing(lines: Sequence[str], request: ExcerptRequest, total: int, first: int = 1) -> View:
    """The lines that fit in the reply that `more` asks for. `first` is the `more` of the first such reply."""
    start = stop = 0
    chars, most_bytes = request.max_chars or PART_CHARS, request.most_bytes
    for _ in range(request.more - first + 1):
        start, size, size_in_bytes = stop, -1, -1
        while stop < len(lines):
            size, size_in_bytes = (
                size + len(lines[stop]) + 1,
                size_in_bytes + len(lines[stop].encode(errors="replace")) + 1,
            )
            if stop > start and (size > chars or size_in_bytes > (most_bytes or size_in_bytes)):
                break
            stop += 1
    extent = Note(
        "This lists {first:,} to {last:,} of {all:,}.",
        "此处列出第 {first:,} 至 {last:,} 项，共 {all:,} 项。",
        first=start + 1,
        last=stop,
        all=len(lines),
    )
    content = "\n".join(lines[start:stop])[:chars]
    next_more = request.more + 1 if stop < len(lines) else None
    return View(content, total, next_more=next_more, focused=True, notes=(extent if content else NO_MORE,))


def _answer(document: Document, request: ExcerptRequest, further: Sequence[Document]) -> View:
    sources = sources_of(document)
    sources += [source for page in further for source in sources_of(page, f"From <{page.url}>:")]
    whole = part(document, request._replace(offset=0)) if fits(document.content, request) else None
    found = Passages(sources, request)
    findings = about_the_wordings(found.rankings, document)
    if whole:  # the matches from elsewhere follow it
        matches = found.view(0)
        whole = replace(whole, pages=matches.pages, places=matches.places, blocks=matches.blocks or whole.blocks)
        found.begin_with(whole.content, range(found.segments.containers[0].stop))
    view = found.view(request.more)
    if whole and not request.more:
        content = f"{whole.content}\n\n{view.content}" if view.content else whole.content
        view = replace(whole, content=content, notes=(*whole.notes, *view.notes), next_more=view.next_more)
    elif not view.content:
        view = replace(view, notes=(NO_MORE,)) if request.more else part(document, request)
    return replace(
        view, notes=(*findings.notes, *view.notes), is_answered=findings.is_answered, nearest=findings.nearest
    )
