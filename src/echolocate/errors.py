"""Everything that can go wrong, as values. Behaviour follows a failure's kind, never its wording."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from echolocate.results import Attempt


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


class Failure(Exception):
    """One engine's failed attempt. Routing catches it; callers see it as an `Attempt`."""

    def __init__(
        self,
        kind: Kind,
        message: str,
        wait: float | None = None,
        status: int | None = None,
        fix: str = "",
        sample: str = "",
    ) -> None:
        super().__init__(kind, message, wait, status, fix, sample)
        self.kind = kind
        self.message = message
        self.wait = wait  # seconds until the vendor will serve us again, if it said
        self.status = status  # the HTTP status: the page's own for a page's trouble, else the vendor's
        self.fix = fix  # what the user can do, where the kind alone does not tell
        self.sample = sample  # the start of an unreadable reply, for `doctor --probe`

    def __str__(self) -> str:
        return self.message


class EcholocateError(Exception):
    """The base of every error that reaches a caller. Its text says what happened and what to do."""


class UsageError(EcholocateError, ValueError):
    """The call itself is wrong; no request was made."""


class SettingsError(EcholocateError):
    """A settings file or variable cannot be read or written."""


class CallFailed(EcholocateError):
    """Nobody could answer. `attempts` has each engine's cause."""

    def __init__(self, message: str, kind: Kind, attempts: Sequence[Attempt] = (), status: int | None = None) -> None:
        super().__init__(message, kind, attempts, status)
        self.kind = kind
        self.attempts = tuple(attempts)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])


class SearchFailed(CallFailed):
    """No engine answered. An honest "no results" is an answer, not this error."""


class ReadFailed(CallFailed):
    """The page could not be read. `kind` tells missing from blocked and so on; `status` is the page's own."""
