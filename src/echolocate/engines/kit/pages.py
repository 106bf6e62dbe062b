"""What vendors' readers say about a page. A page's trouble never counts against the engine."""

from __future__ import annotations

from typing import Any

from echolocate.core.document import Omission
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.status import page_kind
from echolocate.engines.kit.declaration import Page, Target
from echolocate.engines.kit.failures import shortened
from echolocate.engines.kit.replies import text_of

_PAGE_WORDS = {
    Kind.MISSING: "the page does not exist",
    Kind.BLOCKED: "the page is closed to this reader",
    Kind.LOGIN: "the page needs a login or a subscription",
    Kind.UNREACHABLE: "the reader could not load the page",
    Kind.UNUSABLE: "the reader found no text in the page",
}
_STORED_COPY = Note(
    "This reader may have served a stored copy: it cannot be asked for a fresh one.",
    "该读取器可能返回了缓存的副本，且无法要求它重新抓取。",
)


def page_failure(kind: Kind | None = None, status: object = None, detail: object = "") -> Failure:
    """A page's own trouble. `status` is the page's, never the vendor's, and decides where `kind` is left out."""
    code = status if isinstance(status, int) and status >= 400 else None
    kind = kind or page_kind(code or 0)
    cause = f"HTTP {code}" if code else shortened(detail)
    return Failure(kind, f"{_PAGE_WORDS[kind]} ({cause})" if cause else _PAGE_WORDS[kind], status=code)


def cache_notes(target: Target) -> tuple[str, ...]:
    """For a reader that cannot be told to pass over its own cache."""
    return (_STORED_COPY,) if target.fresh else ()


def cut_at(limit: int, text: str) -> tuple[Omission, ...]:
    """For a reader that stops at `limit` characters without saying so. It may stop a little early, between words."""
    return (Omission("cut"),) if len(text) >= limit * 0.99 else ()


def page_text(value: object) -> str:
    """The text of a page that the vendor claims to have read."""
    if not isinstance(value, str | None):
        raise TypeError("the page is not text")
    if not value or value.isspace():
        raise page_failure(Kind.UNUSABLE)
    return value


def page_in(item: Any, text: object, **fields: Any) -> Page:
    """The page that has this `text`, under the `title` and `url` in the vendor's `item`. `fields` are its others."""
    return Page(page_text(text), text_of(item.get("title")), text_of(item.get("url")), **fields)
