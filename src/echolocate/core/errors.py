"""The errors that reach a caller."""

from __future__ import annotations

from collections.abc import Sequence

from echolocate.core.failure import Kind
from echolocate.core.results import Attempt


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
