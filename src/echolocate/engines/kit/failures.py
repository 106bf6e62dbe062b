"""A vendor's refusal as a failure: its kind, its words and its wait."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.replies import body_of, dig, number_of, text_of
from echolocate.net.reply import Reply
from echolocate.text.stderr import gist

_LONGEST_RATE_WAIT = 120  # a longer wait means that an allowance is spent, not that we were too fast
_KEYLESS_WORDS = {
    Kind.DENIED: "the service refuses callers without a key from this network",
    Kind.QUOTA: "the free quota is used up",
    Kind.RATE: "the free rate limit was reached",
    Kind.REQUEST: "the service refused this request",
    Kind.SERVER: "the service failed",
    Kind.UNREADABLE: "the service sent an error that is not known",
}


def accepted(
    context: EngineContext, reply: Reply, explain: Callable[[EngineContext, Reply, Any], Failure] | None = None
) -> Any:
    """The parsed body, unless the status or an `error` field says otherwise. `explain` knows a vendor's own errors."""
    body = body_of(reply)
    if reply.ok and not dig(body, "error"):
        return body
    raise explain(context, reply, body) if explain else refusal(context, reply, message_in(body))


def refusal(
    context: EngineContext,
    reply: Reply,
    message: object = "",
    kind: Kind | None = None,
    wait: object = None,
    fix: Fix | None = None,
) -> Failure:
    """The vendor's error as a failure. What is left out follows from the reply's status and headers."""
    failure = reply.failure(shortened(message), kind, number_of(wait))
    if not context.key:
        kind = Kind.DENIED if failure.kind is Kind.AUTH else failure.kind
        if kind is Kind.RATE and (failure.wait or 0) > _LONGEST_RATE_WAIT:
            kind = Kind.QUOTA
        # What vendors tell a caller without a key is an instruction to sign up, which a model must not be handed.
        failure = reply.failure(_KEYLESS_WORDS.get(kind, ""), kind, failure.wait)
    return replace(failure, fix=fix)


def message_in(body: Any) -> str:
    """The text of an error, from wherever vendors and their gateways usually put it."""
    places = (("error", "message"), ("message",), ("error",), ("msg",), ("detail",))
    return next(filter(None, (text_of(dig(body, *place)) for place in places)), "")


def _seconds_until(moment: str) -> float | None:
    """The wait for a reset that is written as Unix seconds, Unix milliseconds or an ISO time."""
    try:
        at = float(moment) if moment.replace(".", "", 1).isdecimal() else datetime.fromisoformat(moment).timestamp()
    except ValueError:
        return None
    wait = (at / 1000 if at > 1e11 else at) - time.time()
    return wait if wait > 0 else None


def limit_wait(reply: Reply) -> float | None:
    """`Retry-After`, or else the time in `X-RateLimit-Reset`, which replies that are no limit carry too."""
    if reply.retry_after is not None or reply.status != 429:
        return reply.retry_after
    return _seconds_until(reply.headers.get("x-ratelimit-reset", ""))


def shortened(message: object) -> str:
    return gist(text_of(message) or "")
