"""The errors that reach a caller."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from echolocate.core.failure import Kind
from echolocate.core.fix import Fix

if TYPE_CHECKING:  # a command starts its converter before the results are loaded
    from echolocate.core.results import Attempt


class EcholocateError(Exception):
    """The base of every error that reaches a caller. Its text says what happened and what to do."""


class UsageError(EcholocateError, ValueError):
    """The call itself is wrong; no request was made."""


class SettingsError(EcholocateError):
    """A settings file or variable cannot be read or written."""

    def __init__(self, message: str, fixes: Sequence[Fix] = ()) -> None:
        super().__init__(message, fixes)
        self.message = message
        self.fixes = tuple(fixes)

    def __str__(self) -> str:
        return "\n".join([self.message, *(f"Fix: {fix}" for fix in self.fixes)])


class CallFailed(EcholocateError):
    """Nobody could answer. `attempts` has each engine's cause.

    Its text is worded for a terminal. Other front ends word it from the parts, which hold no secret.
    """

    _after_success = "no results"  # what an attempt that did not fail came to

    def __init__(
        self,
        headline: str,
        kind: Kind,
        attempts: Sequence[Attempt] = (),
        status: int | None = None,
        remarks: Sequence[str] = (),
        fixes: Sequence[Fix] = (),
        url: str = "",
    ) -> None:
        super().__init__(headline, kind, attempts, status, remarks, fixes, url)
        self.headline = headline
        self.kind = kind
        self.attempts = tuple(attempts)
        self.status = status
        self.remarks = tuple(remarks)
        self.fixes = tuple(fixes)  # every different one, the attempts' included
        self.url = url  # the page that could not be read

    @property
    def causes(self) -> list[str]:
        """A line for each different outcome, with the engines that had it."""
        engines: dict[str, list[str]] = {}
        for attempt in self.attempts:
            key = "" if attempt.key_index is None else f" (key {attempt.key_index + 1})"
            engines.setdefault(attempt.error or self._after_success, []).append(attempt.engine + key)
        return [f"{', '.join(dict.fromkeys(names))}: {outcome}" for outcome, names in engines.items()]

    def __str__(self) -> str:
        lines = [f"{self.headline.removesuffix('.')}: {self.url}" if self.url else self.headline]
        lines += [f"- {line}" for line in (*self.causes, *self.remarks)]
        lines += [f"Fix: {fix}" for fix in self.fixes]
        return "\n".join(lines)


class SearchFailed(CallFailed):
    """No engine answered. An honest "no results" is an answer, not this error."""


class ReadFailed(CallFailed):
    """The page could not be read. `kind` tells missing from blocked and so on; `status` is the page's own."""

    _after_success = "the page was downloaded"
