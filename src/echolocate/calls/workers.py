"""Work on a document in a worker, where it cannot stall every other call."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from echolocate.calls import report
from echolocate.core.causes import CAUSES
from echolocate.core.errors import ReadFailed
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.process.waits import timeout_at
from echolocate.process.workers import Workers
from echolocate.routing.call import Call

T = TypeVar("T")
_INLINE_CHARS = 300_000
_TOO_LATE = Note(
    "The page was read, but the deadline passed before the reply was made from it.", "网页已读取，但整理回复时超时。"
)
_TOO_LARGE = Note("The page is too large to search.", "网页太大，无法查找。")


async def run_by_size(call: Call, chars: int, function: Callable[..., T], *arguments: Any) -> T:
    """`chars` is how much text the function works on."""
    if chars <= _INLINE_CHARS:
        return function(*arguments)
    async with by_deadline(call, _TOO_LATE, _TOO_LARGE):
        return await call.resources.get(Workers).run(function, *arguments)


@asynccontextmanager
async def by_deadline(call: Call, too_late: str, failed: str, url: str = "") -> AsyncIterator[None]:
    """Ends the work with the call's time. That, or a `Failure`, becomes a `ReadFailed` under one of these headlines."""
    try:
        async with timeout_at(call.now() + call.left):
            yield
    except TimeoutError:
        raise report.failure(ReadFailed, too_late, Kind.TIMEOUT, call, url=url) from None
    except Failure as failure:
        what = CAUSES[Kind.BUSY].what if failure.kind is Kind.BUSY else failed
        fixes = [failure.fix] if failure.fix else []
        raise report.failure(ReadFailed, what, failure.kind, call, [failure.message], fixes, url=url) from None
