"""What a caller is told about how a call went."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from echolocate.core.results import Attempt
from echolocate.routing.cache import Shared
from echolocate.routing.call import Call
from echolocate.routing.routes import Route


def attempts_of(call: Call) -> tuple[Attempt, ...]:
    return tuple(sorted(call.attempts, key=lambda attempt: attempt.started))


def warnings_of(call: Call, route: Route, shared: Shared, own: Iterable[str]) -> tuple[str, ...]:
    failed = [f"{attempt.engine} did not answer: {attempt.error}" for attempt in attempts_of(call) if not attempt.ok]
    borrowed = ["An identical call was in flight, and this is its answer."] if shared.borrowed else []
    said = (*route.skipped, *call.warnings, *failed, *own, *borrowed, *_about_the_setup(call))
    return tuple(dict.fromkeys(map(call.settings.mask.message, said)))


def failure_text(headline: str, call: Call, remarks: Sequence[str] = ()) -> str:
    """The headline, every attempt, and each different fix."""
    attempts = attempts_of(call)
    lines = [f"{attempt.engine}{_key(attempt)}: {attempt.error or 'no results'}" for attempt in attempts]
    lines += dict.fromkeys((*remarks, *call.warnings, *_about_the_setup(call)))
    fixes = dict.fromkeys(attempt.fix for attempt in attempts if attempt.fix)
    text = "\n".join([headline, *(f"- {line}" for line in lines), *(f"Fix: {fix}" for fix in fixes)])
    return call.settings.mask.message(text)


def _about_the_setup(call: Call) -> list[str]:
    return [*call.settings.problems.values(), *call.settings.unknown.values(), *call.shared_state.warnings]


def _key(attempt: Attempt) -> str:
    return "" if attempt.key_index is None else f" (key {attempt.key_index + 1})"
