"""A failure as a value. Behaviour follows its kind, never its wording."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from echolocate.core.fix import Fix


class Kind(StrEnum):
    # The engine's trouble.
    AUTH = "auth"  # the key was refused, or the program is signed out
    QUOTA = "quota"  # the allowance or the balance is spent
    RATE = "rate"  # too fast
    DENIED = "denied"  # the vendor refuses this caller, whatever the key: a VPN address, say
    SETUP = "setup"  # a setting is missing or wrong, or a feature is not switched on at the vendor
    REQUEST = "request"  # this one request was refused; others will work
    SERVER = "server"
    NETWORK = "network"
    TIMEOUT = "timeout"
    UNREADABLE = "unreadable"  # neither results nor a known notice
    JUNK = "junk"  # well-formed results about something else
    LIMIT = "limit"  # the user's own monthly limit
    CANCELLED = "cancelled"  # another engine answered first
    # This computer's trouble, which counts against nobody and is no reason to send an address elsewhere.
    BUSY = "busy"  # the time went by in a queue of our own
    # The page's trouble, which never counts against an engine.
    MISSING = "missing"
    BLOCKED = "blocked"  # a bot wall or a refusal
    LOGIN = "login"
    SCRIPT_ONLY = "script-only"
    UNREACHABLE = "unreachable"  # the site did not answer, or answered with an error of its own
    UNUSABLE = "unusable"  # too large, locked, scanned or damaged
    FORBIDDEN = "forbidden"  # our own address guard

    @property
    def concerns_page(self) -> bool:
        return self in _PAGE_KINDS


_PAGE_KINDS = frozenset(
    {Kind.MISSING, Kind.BLOCKED, Kind.LOGIN, Kind.SCRIPT_ONLY, Kind.UNREACHABLE, Kind.UNUSABLE, Kind.FORBIDDEN}
)


@dataclass(eq=False)
class Failure(Exception):
    """One engine's failed attempt. Routing catches it; callers see it as an `Attempt`."""

    kind: Kind
    message: str
    wait: float | None = None  # seconds until the vendor will serve us again, if it said
    status: int | None = None  # the HTTP status: the page's own for a page's trouble, else the vendor's
    fix: Fix | None = None  # what the user can do, where the kind alone does not tell
    sample: str = ""  # the start of an unreadable reply, for `doctor --probe`
    wall: str = ""  # the known bot wall that answered in the page's place
    unconverted: bool = False  # a document that we could not turn into text, though another reader might

    def __post_init__(self) -> None:
        self.args = self.kind, self.message  # which pickling needs, however they were given

    def __str__(self) -> str:
        return self.message
