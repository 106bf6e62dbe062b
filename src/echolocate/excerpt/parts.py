"""Cutting a long text into parts that each make sense alone."""

from __future__ import annotations

from bisect import bisect_left

from echolocate.core.document import Document
from echolocate.core.note import Note
from echolocate.document.from_text import PLAIN
from echolocate.document.outline import with_outline
from echolocate.excerpt.labels import Labels
from echolocate.excerpt.metadata import blocks_of, doubts_of, images_of, links_in
from echolocate.excerpt.outline import following, locate, spread
from echolocate.excerpt.quoting import GAP, margin_at, quote
from echolocate.excerpt.segments import Segments, Source
from echolocate.excerpt.view import PART_CHARS, REPLY_CHARS, ExcerptRequest, View, fitted
from echolocate.excerpt.wide_tables import records_from, wide_table
from echolocate.text.sentences import last_break

_NO_SECTION = Note(
    "The section that the #fragment names was not found in the page's text, so this is its start.",
    "网页正文中没有 #片段 所指的章节，因此从开头显示。",
)
_LEAD_REACH = 2000  # characters before a part in which the sentences that introduce it may be
_SMALLEST_PART = 100  # for a column's name and its value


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
    is_whole = not start and request.fits(text)
    chars = request.max_chars or (REPLY_CHARS if is_whole else PART_CHARS)
    segments = Segments([Source(document)], window(document, start, chars), in_sentences=not is_whole)

    def text_in(room: int) -> str:
        nonlocal end
        content, end = _text_at(segments, start, room)
        if is_whole and not request.fits(content):  # its anchors are not worth a second call
            content, end = text, len(text)
        return content

    content = fitted(text_in, chars, request.most_bytes)
    shown = range(segments.at(start), segments.at(end - 1) + 1) if len(segments) else range(0)
    every = (document.outline or ()) if start or end < len(text) else ()
    outline = following(every, end) if start else spread(every)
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


def window(document: Document, start: int, chars: int) -> range:
    """What a part needs. A line of plain text may be indented under any line before it."""
    is_plain = start and document.tree and document.tree.around(range(0)).language == PLAIN
    return range(0 if is_plain else start - _LEAD_REACH, start + chars)


def _text_at(segments: Segments, start: int, room: int) -> tuple[str, int]:
    """The part that begins at `start`, and where it ends. With its anchors, it may take a little more than `room`.

    It opens with the labels that it stands under. One that begins or ends inside a listing or a table gets the fence
    or the header that it lacks.
    """
    text = segments.text
    if not len(segments):
        return text[start : start + room], min(len(text), start + room)
    first = segments.at(start)
    if start and room >= _SMALLEST_PART and start < segments.ends[first]:
        row = max(first, segments.scopes[first].body) if segments.leaves[first].cells else first
        if row < len(segments) and (table := wide_table(segments, row, room)) and start > segments.starts[table.first]:
            labels = [one for one in Labels(segments).of(row) if not table.first <= one < table.body]
            opening = _opening(segments, labels, row, room // 4)
            rows, end = records_from(segments, table, start, room - len(opening))
            return opening + rows, end if text[end:].strip() else len(text)
    opening = _labels_before(segments, first, start, room) if start else ""
    opening = opening.removesuffix("\n") if text.startswith("\n", start) else opening
    end = _end(segments, start, start + room - len(opening))
    last = segments.at(end)
    scope, closing = segments.scopes[last], ""
    if scope.node.kind == "code" and scope.body > scope.first and segments.starts[scope.body] < end < len(text):
        closing = segments.quote(scope.stop - 1) if last < scope.stop - 1 else ""
        if closing and len(closing) < (end - start) // 4:
            end = _end(segments, start, start + room - len(opening) - len(closing) - 1)
        else:
            closing = ""
    shown = opening + _with_anchors(segments, start, end)
    is_open = closing and segments.starts[scope.body] < end
    return (shown.removesuffix("\n") + "\n" + closing if is_open else shown), end


def _labels_before(segments: Segments, first: int, start: int, room: int) -> str:
    """The labels of the part's first segment, and the start of that segment if it is a label or a row."""
    text, scope = segments.text, segments.scopes[first]
    labels = [one for one in Labels(segments).of(first) if one < first]
    is_cut = segments.starts[first] < start
    needs_start = first < scope.body or segments.leaves[first].cells or scope.node.kind == "code"
    own = text[segments.starts[first] : start] if is_cut and needs_start else ""
    own = own if len(own) <= room // 4 else ""
    opening = _opening(segments, labels, first, room // 2)
    return opening + (own or (margin_at(text, start) if opening and room > 2 * _SMALLEST_PART else ""))


def _opening(segments: Segments, labels: list[int], first: int, room: int) -> str:
    """As many as fit of these labels, which come innermost first."""
    scope = segments.scopes[first]
    for count in range(len(labels), 0, -1):
        last = max(labels[:count])
        if segments.leaves[last].cells or segments.leaves[last] is scope.node:  # a header or a fence
            joint = "\n"
        elif scope.source.document.is_source:
            joint = "\n" if last == first - 1 else f"\n{GAP}\n"
        else:
            joint = "\n\n" if last == first - 1 else f"\n\n{GAP}\n\n"
        if len(opening := quote(segments, labels[:count]) + joint) <= room:
            return opening
    return ""


def _end(segments: Segments, start: int, limit: int) -> int:
    """Before a block if that wastes little, or else before a segment, and never just after a label."""
    if limit >= len(segments.text):
        return len(segments.text)
    last = bisect_left(segments.starts, limit + 1) - 1
    if last < 0:
        return max(limit, start + 1)
    block = segments.block(last)
    around = [scope for scope in segments.scopes[last].chain() if scope.node.kind in ("table", "code")]
    whole = range(around[-1].first, around[-1].stop) if around else block
    fits_a_part = segments.size(whole.start, whole.stop) <= limit - start
    halfway = (start + limit) // 2
    for segment, least in ((whole.start, start if fits_a_part and around else halfway), (last, start)):
        if (edge := segments.starts[_before_labels(segments, segment)]) > least:
            return edge
    if segments.starts[last] > start and segments.leaves[last].cells:
        return segments.starts[last]
    return last_break(segments.text, start, max(limit, start + 1))


def _before_labels(segments: Segments, segment: int) -> int:
    """The start of the labels and leads that end at `segment`."""
    for scope in segments.scopes[segment].chain():
        if segment > scope.body or not scope.parent:
            break
        segment = scope.lead.start if scope.lead else scope.first
    return segment


def _with_anchors(segments: Segments, start: int, end: int) -> str:
    pieces = []
    for segment, mark in segments.marks.items():
        if start < segments.ends[segment] <= end:
            pieces += [segments.text[start : segments.ends[segment]], mark]
            start = segments.ends[segment]
    return "".join([*pieces, segments.text[start:end]])
