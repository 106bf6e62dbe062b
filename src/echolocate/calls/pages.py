"""Showing a part of a document that is only a draft: the pages in that part are finished, and no others.

Offsets always count in the draft, which every call and process sees alike. Each page owns the offsets of its draft
text, and `_stops` says which place in the finished page each of them stands for. A finished page does not depend on
which others were finished with it, so an offset from one call is good in any other.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import groupby

from echolocate.calls import report
from echolocate.core.document import Document
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.excerpt.paging import View
from echolocate.extraction import pages
from echolocate.extraction.convert import read_pages
from echolocate.process.workers import Workers
from echolocate.routing.cache import Codec, cached
from echolocate.routing.call import Call

MOST_SCANS = 3
"""Scanned pages recognised in one call."""
_TOO_LATE = Note(
    "The file was fetched, but the deadline passed before its pages were read.", "文件已下载，但读取页面时超时。"
)
_UNFINISHED = Note("These pages of the file could not be read.", "无法读取文件的这些页。")

Show = Callable[[Document, str, int | None], Awaitable[View]]
"""The view of a document for a question and an offset, within the caller's limits."""


class DraftPages:
    """One call's way through a draft. `clean` is what the draft went through after it was converted."""

    def __init__(self, call: Call, document: Document, show: Show, clean: Callable[[Document], Document]) -> None:
        assert document.draft
        self._call, self._show, self._clean = call, show, clean
        self._document, self._draft = document, document.draft
        self._spans = _spans(document)
        self._recognised: dict[int, Document] = {}

    async def finish(self, rough: View, question: str, offset: int | None) -> View:
        """What `rough`, a view of the draft for this question and offset, shows once its pages are finished."""
        # A heading's place within its page is not known before the page is finished.
        outline = tuple(h._replace(offset=self._spans[self._page_at(h.offset)].start) for h in rough.outline)
        try:
            async with asyncio.timeout(self._call.left):
                if question and not offset and (rough.focused or self._draft.scans):
                    part = await self._passages(rough, question)
                else:
                    part = await self._part(rough, offset)
        except TimeoutError:
            raise report.failure(ReadFailed, _TOO_LATE, Kind.TIMEOUT, self._call) from None
        except Failure as failure:
            fixes = [failure.fix] if failure.fix else []
            raise report.failure(ReadFailed, _UNFINISHED, failure.kind, self._call, [failure.message], fixes) from None
        if rough.focused and not self._recognised:  # the draft knows all the pages
            part = replace(part, coverage=rough.coverage, absent=rough.absent)
        return replace(part, total_chars=rough.total_chars, outline=outline)

    async def _part(self, rough: View, offset: int | None) -> View:
        first = self._page_at(rough.offset)
        last = self._page_at((rough.next_offset or rough.total_chars) - 1)
        window = await self._finished(range(first, last + 1), unbroken=True)
        spans = _spans(window)

        def stops(number: int) -> Sequence[int]:
            return _stops(window.content[spans[number].start : spans[number].stop], len(self._spans[number]))

        start = offset or self._spans[first].start  # a fragment leads to the top of its page
        places, index = stops(first), start - self._spans[first].start
        last_line = window.content.rfind("\n", 0, spans[first].stop - len(pages.GAP)) + 1
        part = await self._show(window, "", places[index] if index < len(places) else last_line)
        if part.next_offset is None:
            end = self._spans[max(spans)].stop
        else:
            number = next(number for number, span in spans.items() if part.next_offset in span)
            passed = sum(place <= part.next_offset - spans[number].start for place in stops(number))
            end = max(start + 1, self._spans[number].start + passed - 1)
        next_offset = end if end < rough.total_chars else None
        return replace(part, offset=start, next_offset=next_offset, notes=(*window.notes, *rough.notes))

    async def _passages(self, rough: View, question: str) -> View:
        lines = set(rough.content.splitlines()) if rough.focused else set()
        matching = {number for number in self._spans if pages.marker(number) in lines}
        window = await self._finished(sorted(matching.union(self._draft.scans[:MOST_SCANS])) or [1], unbroken=False)
        found = await self._show(window, question, None)
        notes = rough.notes if rough.focused and not self._recognised else found.notes
        if unread := [number for number in self._draft.scans if number not in self._recognised]:
            notes = (*notes, _not_searched(len(unread), unread[0], self._spans[unread[0]].start))
        if found.focused or (rough.focused and found.next_offset is None):
            return replace(found, focused=True, notes=(*window.notes, *notes))
        first = self._spans[min(_spans(window))]
        last = self._spans[max(self._recognised)] if self._recognised and not matching else first
        return await self._part(replace(rough, offset=first.start, next_offset=last.stop, notes=notes), None)

    async def _finished(self, numbers: Sequence[int], *, unbroken: bool) -> Document:
        """These pages, less the scans that there is no time for. If `unbroken`, the first such scan ends them."""
        parts: list[Document] = []
        slowest = 0.0
        for scan, run in groupby(numbers, lambda number: number if number in self._draft.scans else None):
            if scan is None:
                parts.append(await self._convert(tuple(run)))
            elif scan in self._recognised:
                parts.append(self._recognised[scan])
            elif not self._recognised or (len(self._recognised) < MOST_SCANS and self._call.left > 2 * slowest):
                started = self._call.now()
                parts.append(await self._recognise(scan))
                slowest = max(slowest, self._call.now() - started)
            elif unbroken:
                break
        window = pages.joined(parts)
        is_last = max(_spans(window)) == max(self._spans)
        return replace(
            window,
            content=window.content + ("" if is_last else pages.GAP),
            url=self._document.url,
            language=self._document.language,
        )

    async def _convert(self, numbers: tuple[int, ...]) -> Document:
        workers = self._call.resources.get(Workers)
        return self._clean(await workers.run(read_pages, self._draft, self._document.url, numbers))

    async def _recognise(self, number: int) -> Document:
        key = f"scan:{sha256(self._draft.file.encode()).hexdigest()}:{number}"
        codec = Codec(Document.to_json, Document.from_json, lambda _: True)
        self._recognised[number] = (await cached(self._call, key, lambda: self._convert((number,)), codec)).value
        return self._recognised[number]

    def _page_at(self, offset: int) -> int:
        return next(number for number, span in self._spans.items() if offset < span.stop)


def _spans(document: Document) -> dict[int, range]:
    """The offsets of each page, by its number."""
    markers = [label for label in document.labels if label.kind == "page"]
    ends = [*(label.start for label in markers[1:]), len(document.content)]
    return {pages.number_of(label): range(label.start, end) for label, end in zip(markers, ends, strict=True)}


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
