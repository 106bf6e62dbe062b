"""Failures that many vendors share: a refusal of the caller, and the trouble of a page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from echolocate.engines._replies import dig, number_of, text_of
from echolocate.errors import Failure, Kind

if TYPE_CHECKING:
    from echolocate.io.handle import Io
    from echolocate.io.reply import Reply

_MAX_MESSAGE = 300
_LONGEST_RATE_WAIT = 120  # a longer wait means that an allowance is spent, not that we were too fast
_KEYLESS_WORDS = {
    Kind.DENIED: "the service refuses callers without a key from this network",
    Kind.QUOTA: "the free allowance is spent",
    Kind.RATE: "the free rate limit was reached",
    Kind.REQUEST: "the service refused this request",
    Kind.SERVER: "the service failed",
    Kind.UNREADABLE: "the service sent an error that is not known",
}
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


def refusal(
    io: Io, reply: Reply, message: object = "", kind: Kind | None = None, wait: object = None, fix: str = ""
) -> Failure:
    """The vendor's error as a failure. What is left out follows from the reply's status and headers."""
    failure = reply.failure(_shortened(message), kind, number_of(wait), fix)
    if io.key:
        return failure
    kind = Kind.DENIED if failure.kind is Kind.AUTH else failure.kind
    if kind is Kind.RATE and (failure.wait or 0) > _LONGEST_RATE_WAIT:
        kind = Kind.QUOTA
    # What vendors tell a caller without a key is an instruction to sign up, which a model must not be handed.
    return reply.failure(_KEYLESS_WORDS.get(kind, ""), kind, failure.wait, fix)


def message_in(body: Any) -> str:
    """The text of an error, from wherever vendors and their gateways usually put it."""
    places = (("error", "message"), ("message",), ("error",), ("msg",), ("detail",))
    return next(filter(None, (text_of(dig(body, *place)) for place in places)), "")


def page_failure(kind: Kind | None = None, status: object = None, detail: object = "") -> Failure:
    """A page's own trouble. `status` is the page's, never the vendor's, and decides where `kind` is left out."""
    code = status if isinstance(status, int) and status >= 400 else None
    kind = kind or _PAGE_KIND_BY_STATUS.get(code or 0, Kind.UNREACHABLE)
    cause = f"HTTP {code}" if code else _shortened(detail)
    return Failure(kind, f"{_PAGE_WORDS[kind]} ({cause})" if cause else _PAGE_WORDS[kind], status=code)


def page_text(value: object) -> str:
    """The text of a page that the vendor claims to have read."""
    if not isinstance(value, str | None):
        raise TypeError("the page is not text")
    if not value or value.isspace():
        raise page_failure(Kind.UNUSABLE)
    return value


def _shortened(message: object) -> str:
    # Cut between words: half of an echoed key would escape redaction.
    text = " ".join((text_of(message) or "").split())
    return text if len(text) <= _MAX_MESSAGE else text[:_MAX_MESSAGE].rpartition(" ")[0] + " …"
