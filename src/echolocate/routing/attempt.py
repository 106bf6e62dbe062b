"""One request to one engine: counted before, bounded during, masked and recorded after."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, NamedTuple, TypeVar

from echolocate.engine import Group
from echolocate.errors import Failure, Kind
from echolocate.io.handle import Io
from echolocate.results import Attempt
from echolocate.routing import health
from echolocate.routing.call import Call
from echolocate.routing.lineup import Entrant, span
from echolocate.text.clean import one_line

T = TypeVar("T")
# What reading a reply of the wrong shape raises. Catching them here lets an engine say what it expects and no more.
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError)
_FIXES = {
    Kind.AUTH: "echolocate config set {id}.apiKey",
    Kind.QUOTA: "wait for the quota to return, top it up, or give another engine a key (echolocate doctor lists them)",
    Kind.RATE: "try again shortly, or give another engine a key (echolocate doctor lists them)",
    Kind.DENIED: "try without the VPN or proxy, or give an engine a key (echolocate doctor lists them)",
    Kind.UNREADABLE: "echolocate doctor --probe",
    Kind.NETWORK: "check the connection, or name a proxy: echolocate config set proxy URL",
}


class Answer(NamedTuple, Generic[T]):
    value: T
    weak: bool = False
    """Empty or unsourced: worth a second opinion."""
    junk: bool = False
    cost: float | None = None
    credits: float | None = None


Ask = Callable[[Io], Awaitable[Answer[T]]]


class Run(Generic[T]):
    """An entrant on its way. It ends with `answer` or `failure` set, unless it is cancelled."""

    def __init__(self, call: Call, entrant: Entrant, ask: Ask[T], wait: float, share: float) -> None:
        """It starts after `wait`, and may use `share` of the time that is then left."""
        self.entrant = entrant
        self.answer: Answer[T] | None = None
        self.failure: Failure | None = None
        self._call = call
        self._allowed = call.settings["attemptTimeoutMs"] / 1000 * entrant.scale.timeouts
        self._usual = health.hedge_delay(entrant.health, entrant.scale)
        self._timeout = min(self._allowed, (call.left - wait) * share)
        self._sent: float | None = None
        self.delay = min(self._usual, (call.left - wait) / 2)
        self.overdue_at = call.now() + wait + self.delay
        self.task = asyncio.create_task(self._run(ask, wait))

    async def settle(self, overtaken: bool) -> None:
        """Record the outcome of a run that has ended. `overtaken` says that the race, not the caller, stopped it."""
        call, entrant = self._call, self.entrant
        if self._sent is None:
            if entrant.slot is not None:
                await call.ledger.release(entrant.pace_key, entrant.slot)
            if self.failure:
                call.warnings.append(f"{entrant.engine.id} was skipped: {self.failure} ({self.failure.fix}).")
            return
        seconds = call.now() - self._sent
        failure = self.failure
        if self.answer is None and failure is None:
            failure = Failure(Kind.CANCELLED, f"cancelled after {seconds:.1f} s without an answer")
        elif self.answer and self.answer.junk:
            failure = Failure(Kind.JUNK, "the results have nothing to do with the query")
        attempt = self._attempt(seconds, failure)
        call.attempts.append(attempt)
        await call.ledger.account(attempt)

        # An engine that was cut short, by a hedge's winner or by the caller's haste, has done nothing wrong.
        if failure and failure.kind in (Kind.CANCELLED, Kind.TIMEOUT):
            slow = seconds >= min(self._usual, self._allowed) * 0.99
            if not slow or (failure.kind is Kind.CANCELLED and not overtaken):
                return
        if call.settings["cooldown"] and entrant.engine.group is not Group.LOCAL:
            await call.ledger.note(entrant.health_key, failure or seconds, call.settings["cooldownSeconds"])

    async def _run(self, ask: Ask[T], wait: float) -> None:
        call, entrant = self._call, self.entrant
        io = Io(
            entrant.engine,
            entrant.options,
            call.resources,
            key=entrant.options.keys[entrant.key_index] if entrant.options.keys else "",
            proxy=call.settings["proxy"],
            environ=call.settings.environ,
            timeout=self._timeout,
            visitor=call.ledger.visitor,
        )
        try:
            if wait > 0:
                await asyncio.sleep(wait)
            await call.ledger.spend(entrant.engine.id, entrant.options.monthly_limit)
            self._sent = call.now()
            self._timeout = min(self._timeout, call.left)
            async with asyncio.timeout(self._timeout):
                self.answer = await ask(io)
            return
        except Failure as error:
            failure = error
        except TimeoutError:
            kind = Kind.UNREACHABLE if entrant.engine.group is Group.LOCAL else Kind.TIMEOUT
            failure = Failure(kind, f"timed out after {self._timeout:.1f} s")
        except Exception as error:  # one engine's bug must not end a call that another could answer
            cause = f"{type(error).__name__}: {error}"
            if entrant.engine.group is Group.LOCAL:
                failure = Failure(Kind.UNUSABLE, f"echolocate's own reader failed ({cause})")
            elif isinstance(error, _WRONG_SHAPE):
                failure = Failure(Kind.UNREADABLE, f"the reply has an unknown shape ({cause})")
            else:
                failure = Failure(Kind.SERVER, cause)
        self.failure = self._masked(failure, io)

    def _masked(self, failure: Failure, io: Io) -> Failure:
        """Every failure passes through here before it is shown or stored."""
        mask = self._call.settings.mask.message
        message = one_line(mask(failure.message))[:400]
        if failure.wait and 0 < failure.wait < float("inf"):
            message = f"{message.rstrip('.')}; asked to wait {span(failure.wait)}"
        sample = failure.sample
        if failure.kind is Kind.UNREADABLE and not sample and io.last_reply:
            sample = io.last_reply.text
        fix = failure.fix or _FIXES.get(failure.kind, "").format(id=io.engine.id)
        if failure.kind is Kind.AUTH and not failure.fix and not io.engine.takes_key:
            fix = ""
        return Failure(failure.kind, message, failure.wait, failure.status, mask(fix), mask(sample[:4000])[:600])

    def _attempt(self, seconds: float, failure: Failure | None) -> Attempt:
        entrant, answer = self.entrant, self.answer
        return Attempt(
            entrant.engine.id,
            ok=failure is None,
            duration=seconds,
            started=self._call.elapsed - seconds,
            error=failure.message if failure else None,
            kind=failure.kind if failure else None,
            fix=(failure.fix or None) if failure else None,
            key_index=entrant.key_index if len(entrant.options.keys) > 1 else None,
            cost=answer.cost if answer else None,
            credits=answer.credits if answer else None,
            sample=(failure.sample or None) if failure and failure.kind is Kind.UNREADABLE else None,
        )
