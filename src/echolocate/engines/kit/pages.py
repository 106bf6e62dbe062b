"""What vendors' readers say about a page. A page's trouble never counts against the engine."""

from __future__ import annotations

from echolocate.core.failure import Failure, Kind
from echolocate.engines.kit.declaration import Target
from echolocate.engines.kit.failures import shortened

_PAGE_WORDS = {
    Kind.MISSING: "the page does not exist",
    Kind.BLOCKED: "the page is closed to this reader",
    Kind.LOGIN: "the page needs a login or a subscription",
    Kind.UNREACHABLE: "the reader could not load the page",
    Kind.UNUSABLE: "the reader found no text in the page",
}
_PAGE_KIND_BY_STATUS = {
    **dict.fromkeys((404, 410), Kind.MISSING),
    **dict.fromkeys((403, 429, 451), Kind.BLOCKED),
    **dict.fromkeys((401, 402), Kind.LOGIN),
}


def page_failure(kind: Kind | None = None, status: object = None, detail: object = "") -> Failure:
    """A page's own trouble. `status` is the page's, never the vendor's, and decides where `kind` is left out."""
    code = status if isinstance(status, int) and status >= 400 else None
    kind = kind or _PAGE_KIND_BY_STATUS.get(code or 0, Kind.UNREACHABLE)
    cause = f"HTTP {code}" if code else shortened(detail)
    return Failure(kind, f"{_PAGE_WORDS[kind]} ({cause})" if cause else _PAGE_WORDS[kind], status=code)


def cache_notes(target: Target) -> tuple[str, ...]:
    """For a reader that cannot be told to pass over its own cache."""
    return ("This reader may have served a stored copy: it cannot be asked for a fresh one.",) if target.fresh else ()


def page_text(value: object) -> str:
    """The text of a page that the vendor claims to have read."""
    if not isinstance(value, str | None):
        raise TypeError("the page is not text")
    if not value or value.isspace():
        raise page_failure(Kind.UNUSABLE)
    return value
