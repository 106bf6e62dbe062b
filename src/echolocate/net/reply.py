"""An HTTP reply, and the failure that it means when the vendor has no quirk of its own."""

from __future__ import annotations

import json
import time
from typing import Any, NamedTuple

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.status import api_kind


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    """Names in lower case."""
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", "replace")

    def json(self) -> Any:
        """The parsed body. One that is not JSON fails by its status: a gateway's 502 is not "unreadable"."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            raise self.failure("the reply is not JSON" if self.ok else "") from None

    @property
    def retry_after(self) -> float | None:
        """`Retry-After` in seconds, whether it was a number or a date."""
        value = self.headers.get("retry-after", "").strip()
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        if not value:
            return None
        from email.utils import mktime_tz, parsedate_tz

        moment = parsedate_tz(value)
        return max(0.0, mktime_tz(moment) - time.time()) if moment else None

    def failure(
        self, message: str = "", kind: Kind | None = None, wait: float | None = None, fix: Fix | None = None
    ) -> Failure:
        """This reply as a failure. What is left out follows from the status and the headers."""
        if 300 <= self.status < 400:
            kind, message = Kind.SETUP, "the endpoint redirects, and requests to an engine follow no redirect"
        elif kind is None and self.ok:
            kind = Kind.UNREADABLE
        elif kind is None:
            kind = api_kind(self.status)
        said = message if self.ok else f"HTTP {self.status}: {message}".removesuffix(": ")
        return Failure(kind, said, self.retry_after if wait is None else wait, self.status, fix)
