"""Failures that reach us only as words: from a program, or from a server that relays its vendor's error."""

from __future__ import annotations

import re

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.status import api_kind
from echolocate.text.stderr import gist

# In this order: a spent quota often comes with 403 or 429, and with the words "rate limit".
_KIND_BY_WORDS = (
    (
        Kind.QUOTA,
        r"quota (?:\w+ ){0,2}(?:reached|exceeded|exhausted)|exceeded (?:\w+ ){0,3}quota|resource_exhausted"
        r"|usage.limit|usage-exhausted|spending limit|(?:daily|weekly|monthly) (?:\w+ )?(?:limit|cap)"
        r"|(?:out of|all available|insufficient|not enough) (?:credits|balance)|payment required",
    ),
    (Kind.RATE, r"rate.?limit|too many requests|retry after"),
    (
        Kind.AUTH,
        r"not (?:signed|logged) in|unauthori[sz]ed|unauthenticated|authentication (?:required|failed)"
        r"|(?:invalid|incorrect|missing) (?:api.?key|token)|(?:api.?key|token).(?:is )?invalid",
    ),
    (Kind.TIMEOUT, r"timed out|timeout (?:after|of)|etimedout"),
    (Kind.NETWORK, r"fetch failed|network error|econn(?:refused|reset)|enotfound|eai_again|error sending request"),
)
_STATUS = r"(?:\b(?:http|status|code|error)[\"': ]{1,3}|\()([45]\d\d)\b"
_SECONDS_IN = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN = r"(\d{1,7}(?:\.\d{1,9})?) ?(d(?:ays?)?|h(?:ours?)?|m(?:inutes?)?|s(?:econds?)?)(?![a-z])"
_READ = 4000


def kind_in(message: str) -> Kind | None:
    """The kind that the words of `message` name, or else an HTTP status in it."""
    text = message[:_READ].lower()
    for kind, words in _KIND_BY_WORDS:
        if re.search(words, text):
            return kind
    status = re.search(_STATUS, text)
    return api_kind(int(status[1])) if status else None


def wait_in(message: str) -> float | None:
    """The seconds in "Resets in 94h19m9s" or "Retry after: 30s"."""
    said = re.search(rf"(?:resets? in|retry after:?|try again in) ((?:{_SPAN}[ ,]*)+)", message[:_READ].lower())
    return sum(float(count) * _SECONDS_IN[unit[0]] for count, unit in re.findall(_SPAN, said[1])) if said else None


def failure_in(message: str, otherwise: Kind, sign_in: Fix | None = None) -> Failure:
    """`message` as a failure. `sign_in` is the fix for a refused login."""
    kind = kind_in(message) or otherwise
    return Failure(kind, gist(message), wait_in(message), fix=sign_in if kind is Kind.AUTH else None)
