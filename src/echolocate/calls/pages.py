"""Showing a part of a document that is only a draft: the pages in that part are finished, and no others.

Offsets always count in the draft, which every call and process sees alike. Each page owns the offsets of its draft
text, and `_stops` says which place in the finished page each of them stands for. A finished page does not depend on
which others were finished with it, so an offset from one call is good in any other.
"""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import groupby

from echolocate.calls import report
from echolocate.calls.fetch import masked
from echolocate.calls.workers import run_by_size
from echolocate.core.document import Document, Omission
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.excerpt.choose import chars_to_read, excerpt
from echolocate.excerpt.parts import part
from echolocate.excerpt.question.drafts import Place, Reply, likely_pages, passages_of_pages
from echolocate.excerpt.question.passages import MAP_ENTRIES
from echolocate.excerpt.segments import Source
from echolocate.excerpt.view import NO_MORE, PART_CHARS, ExcerptRequest, View
from echolocate.extraction import pages
from echolocate.extraction.convert import read_pages
from echolocate.extraction.formats.pdf.sharing import shares_of
from echolocate.process.workers import Workers
from echolocate.routing.cache import Codec, cached
from echolocate.routing.call import Call

MOST_PAGES = 8
"""Finished for one reply to a question."""
MOST_FURTHER_PAGES = 24
"""And so many more, if they have further rows that match, or the rest of a section, a list or a table."""
MOST_SCANS = 3
"""Scanned pages recognised in one call."""
_TOO_LATE = Note(
    "The file was fetched, but the deadline passed before its pages were read.", "文件已下载，但读取页面时超时。"
)
_UNFINISHED = Note("These pages of the file could not be read.", "无法读取文件的这些页。")

_GAP = "\n\n"


class DraftPages:
    """One call's way through a draft."""

    def __init__(self, call: Call, document: Document) -> None:
        assert document.draft
        self._call, self._draft = call, document.draft
        self._document = replace(document, draft=None)
        self._spans = _spans(document)
        self._recognised: dict[int, Document] = {}
        self._parts: list[Document] = []
        self.omitted: tuple[Omission, ...] = ()
        """What only the finished pages show to be left out."""

    async def view(self, request: ExcerptRequest) -> View:
        try:
            async with asyncio.timeout(self._call.left):
                view = await (self._answer(request) if request.is_question else self._part(request))
        except TimeoutError:
            raise report.failure(ReadFailed, _TOO_LATE, Kind.TIMEOUT, self._call) from None
        except Failure as failure:
            fixes = [failure.fix] if failure.fix else []
            raise report.failure(ReadFailed, _UNFINISHED, failure.kind, self._call, [failure.message], fixes) from None
        return replace(view, total_chars=len(self._document.content))

    async def _part(self, request: ExcerptRequest) -> View:
        rough = await run_by_size(self._call, chars_to_read(self._document, request), excerpt, self._document, request)
        if rough.focused:  # a list of the headings
            return rough
        first = self._page_at(rough.offset)
        last = self._page_at((rough.next_offset or rough.total_chars) - 1)
        window = await self._finished(range(first, last + 1), unbroken=True)
        spans = _spans(window)

        def stops(number: int) -> Sequence[int]:
            return _stops(window.content[spans[number].start : spans[number].stop], len(self._spans[number]))

        start = request.offset or self._spans[first].start  # a fragment leads to the top of its page
        places, index = stops(first), start - self._spans[first].start
        last_line = window.content.rfind("\n", 0, spans[first].stop - len(_GAP)) + 1
        within = places[index] if index < len(places) else last_line
        shown = part(
            window,
            request._replace(offset=within, max_chars=request.max_chars or PART_CHARS, max_bytes=request.most_bytes),
        )
        if shown.next_offset is None:
            end = self._spans[max(spans)].stop
        else:
            number = next(number for number, span in spans.items() if shown.next_offset in span)
            passed = sum(place <= shown.next_offset - spans[number].start for place in stops(number))
            end = max(start + 1, self._spans[number].start + passed - 1)
        # A heading's place within its page is not known before the page is finished.
        outline = tuple(one._replace(offset=self._spans[self._page_at(one.offset)].start) for one in rough.outline)
        return replace(
            shown,
            offset=start,
            next_offset=end if end < rough.total_chars else None,
            next_more=rough.next_more,
            outline=outline,
            notes=(*window.notes, *rough.notes, *shown.notes),
        )

    async def _answer(self, request: ExcerptRequest) -> View:
        """Each reply adds the next few pages to those of the replies before it, and leaves out what they showed."""
        likely = await run_by_size(self._call, len(self._document.content), likely_pages, self._document, request)
        ranked, scans = list(likely.pages), self._draft.scans[: MOST_SCANS * (request.more + 1)]
        offsets = {number: span.start for number, span in self._spans.items()}
        view, seen = View("", 0), set[Place]()
        numbers, uncounted = set(scans), set[int]()

        async def next_reply() -> Reply:
            window = await self._finished(sorted(numbers), unbroken=False)
            arguments = Source(window, page_offsets=offsets), request, [] if scans else likely.weights, seen
            return await run_by_size(self._call, len(window.content), passages_of_pages, *arguments)

        for turn in range(request.more + 1) if ranked or scans else ():
            numbers.update(ranked[: (turn + 1) * MOST_PAGES])
            most = len(numbers) + MOST_FURTHER_PAGES
            while True:
                reply = await next_reply()
                # A count of a table's matching rows must be of them all.
                uncounted = likely.with_rows(reply.row_weights) - numbers
                further = [*sorted(reply.missing_pages - {*self._draft.scans}), *sorted(uncounted)]
                if not further or len(numbers) >= most:
                    break
                numbers.update(further[: most - len(numbers)])
            view, seen = reply.view, reply.seen
        notes = [] if self._recognised and view.content else list(likely.counts.notes)
        notes += [note for number, scan in self._recognised.items() if number in view.pages for note in scan.notes][:1]
        if uncounted:
            notes.append(
                Note(
                    "{n} further pages have matching lines, which are not counted.",
                    "另有 {n} 页含有匹配的行，未计入。",
                    n=len(uncounted),
                )
            )
        if unread := [number for number in self._draft.scans if number not in self._recognised]:
            notes.append(_not_searched(len(unread), unread[0], self._spans[unread[0]].start))
        if view.content:
            unshown = [page for page in ranked if page not in {number for number, _ in seen}]
            has_more = view.next_more or uncounted or unshown
            entries = {one.anchor: one for one in (*view.outline[:2], *map(likely.pages.__getitem__, unshown))}
            outline = tuple(entries.values())[:MAP_ENTRIES]
            view = replace(view, outline=outline, next_more=request.more + 1 if has_more else None)
        elif request.more:
            view = View("", 0, focused=True, notes=(NO_MORE,))
        else:
            view = await self._part(request._replace(wordings=()))
        counts = likely.counts
        return replace(view, notes=(*notes, *view.notes), is_answered=counts.is_answered, nearest=counts.nearest)

    async def _finished(self, numbers: Sequence[int], *, unbroken: bool) -> Document:
        """These pages, less the scans that there is no time for. If `unbroken`, the first such scan ends them.

        If not, the pages that were finished before come too.
        """
        parts = [] if unbroken else self._parts
        done = {number for one in parts for number in _spans(one)}
        new = [number for number in numbers if number not in done]
        slowest, recognised = 0.0, 0
        for scan, run in groupby(new, lambda number: number if number in self._draft.scans else None):
            if scan is None:
                parts += await asyncio.gather(*map(self._convert, shares_of(tuple(run))))
            elif scan in self._recognised:
                parts.append(self._recognised[scan])
            elif not recognised or (self._call.left > 2 * slowest and (recognised < MOST_SCANS or not unbroken)):
                started = self._call.now()
                parts.append(await self._recognise(scan))
                slowest, recognised = max(slowest, self._call.now() - started), recognised + 1
            elif unbroken:
                break
        window = masked(pages.joined(parts), self._call.settings.mask)
        self.omitted = tuple(one for one in window.omitted if one.kind == "images")
        is_last = max(_spans(window)) == max(self._spans)
        return replace(window, content=window.content + ("" if is_last else _GAP), url=self._document.url)

    async def _convert(self, numbers: tuple[int, ...]) -> Document:
        finished = await self._call.resources.get(Workers).run(read_pages, self._draft, self._document.url, numbers)
        return masked(finished, self._call.settings.mask)

    async def _recognise(self, number: int) -> Document:
        key = f"scan:{sha256(self._draft.file.encode()).hexdigest()}:{number}"
        codec = Codec(Document.to_json, Document.from_json, lambda _: True)
        self._recognised[number] = (await cached(self._call, key, lambda: self._convert((number,)), codec)).value
        return self._recognised[number]

    def _page_at(self, offset: int) -> int:
        return next(number for number, span in self._spans.items() if offset < span.stop)


def _spans(document: Document) -> dict[int, range]:
    """The offsets of each page, by its number."""
    assert document.tree
    markers = [node for node in document.tree.around(range(0)).walk() if node.kind == "page"]
    ends = [*(node.start for node in markers[1:]), len(document.content)]
    return {node.page: range(node.start, end) for node, end in zip(markers, ends, strict=True)}


def _stops(text: str, most: int) -> Sequence[int]:
    """The places in a finished page that have an offset. If it outgrew its draft, places inside words go without."""
    if len(text) <= most:
        return range(len(text))

    def unlikeliness(place: int) -> int:
        before = text[place - 1] if place else "\n"
        return 0 if before == "\n" else 2 if before.isalnum() else 1

    return sorted(sorted(range(len(text)), key=unlikeliness)[:most])


def _not_searched(count: int, page: int, offset: int) -> Note:
    return Note(
        "{count} scanned pages were not searched, because a scan is recognised only when it is shown."
        " The first is page {page}: read on from offset {offset}.",
        "有 {count} 页扫描件未被搜索，因为扫描页只在显示时才识别。"
        "其中第一页是第 {page} 页，可从偏移 {offset} 继续读取。",
        count=count,
        page=page,
        offset=offset,
    )
