"""Posts on X, as far as their URLs tell."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from echolocate.text.urls import host_of

# X's own hosts, and the mirrors through which people share its links.
SITES = ("x.com", "twitter.com", "fxtwitter.com", "fixupx.com", "vxtwitter.com", "fixvx.com")
PATH = r"(?ai)/(?:i/web|i|(\w{1,20}))/status(?:es)?/([1-9]\d{1,18})(?:/|$)"
# An id's upper bits count milliseconds from this moment in November 2010. Earlier posts were numbered in sequence.
_EPOCH_MS = 1288834974657
_LAST_SEQUENTIAL_ID = 30_000_000_000


class XPost(NamedTuple):
    id: str
    handle: str
    """Without the `@`; empty when the URL does not name the author."""
    url: str
    """On x.com, with nothing after the id."""
    date: str | None
    """`YYYY-MM-DD` in UTC; None for a post from before November 2010."""


def post_of(url: str) -> XPost | None:
    """The post that `url` names; None for a profile, a search or any other page."""
    url = url.strip()
    host = host_of(url).removeprefix("www.").removeprefix("mobile.").removeprefix("m.")
    found = re.match(PATH, urlsplit(url).path) if host in SITES else None
    if not found:
        return None
    handle, number = found[1] or "", found[2]
    return XPost(number, handle, f"https://x.com/{handle or 'i'}/status/{number}", _date_of(int(number)))


def _date_of(number: int) -> str | None:
    if number <= _LAST_SEQUENTIAL_ID:
        return None
    return datetime.fromtimestamp(((number >> 22) + _EPOCH_MS) / 1000, UTC).date().isoformat()
