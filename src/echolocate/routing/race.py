"""Asking engines until enough have answered: failover, hedging, second opinions and fusing are this one loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic

from echolocate.core.failure import Failure, Kind
from echolocate.routing import health
from echolocate.routing.attempt import Ask, Run, T
from echolocate.routing.call import Call
from echolocate.routing.ordering import Candidate, span

MAX_PACING_WAIT = 1.2
"""Seconds that a call waits for an engine's turn while another engine could answer."""
SHORT_WAIT = 3.0
"""When nobody else is left, a vendor's wait of up to this is sat out."""
MAX_EMPTY_ANSWERS = 2


class Race(Generic[T]):
    def __init__(
        self,
        call: Call,
        candidates: Sequence[Candidate],
        ask: Ask[T],
        width: int = 1,
        is_final: Callable[[list[Failure]], bool] = lambda failures: False,
    ) -> None:
        """`width` members are asked at once. `is_final` says when the failures so far make asking on pointless."""
        self.good: list[Run[T]] = []
        self.weak: list[Run[T]] = []
        self.failures: list[Failure] = []
        self._call = call
        self._waiting = list(candidates)
        self._running: list[Run[T]] = []
        self._ask = ask
        self._width = width
        self._is_final = is_final
        self._hedges: bool = call.settings.general["hedge"]

    async def run(self) -> None:
        overtaken = False
        try:
            while True:
                now = self._call.now()  # taken first, so that no moment slips by while places are filled
                await self._fill()
                if not self._running or self._decided(now):
                    break
                await self._next_event(now)
                await self._collect()
            overtaken = True
        finally:
            await self._stop(overtaken)

    async def _next_event(self, now: float) -> None:
        """Wait until a run ends, becomes overdue, or has been overdue for as long again."""
        moments = [at for run in self._running for at in (run.overdue_at, run.overdue_at + run.delay) if at > now]
        timeout = min(moments) - self._call.now() if moments else None
        await asyncio.wait([run.task for run in self._running], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)

    def _decided(self, now: float) -> bool:
        if len(self.good) >= self._width:
            return True
        if self.good:  # a fused answer does not wait for a straggler
            return all(now >= run.overdue_at for run in self._running)
        return bool(self.weak) and all(now >= run.overdue_at + run.delay for run in self._running)

    async def _fill(self) -> None:
        while self._call.left > 0 and (candidate := self._next()):
            self._waiting.remove(candidate)
            closed = candidate.health.closed_until - self._call.shared_state.clock()
            if closed > SHORT_WAIT and not self._call.engine:
                cause = f"it has refused twice ({candidate.health.cause}), so it is left alone for {span(closed)}"
                self._skip(candidate, Kind(candidate.health.kind), cause)
            else:
                await self._start(candidate)

    async def _start(self, candidate: Candidate) -> None:
        call, shared_state = self._call, self._call.shared_state
        others = [other for other in self._waiting if not other.resting]
        patient = candidate.patient or not others
        patience = call.left * 0.8 if patient else min(MAX_PACING_WAIT, call.left / 2)
        rest = candidate.health.until - shared_state.clock() if candidate.health.kind == Kind.RATE else 0.0
        wait = rest if 0 < rest <= min(SHORT_WAIT, patience) else 0.0
        if candidate.options.rate:
            slot = await shared_state.reserve(candidate.pace_key, candidate.options.rate, wait, patience)
            if slot is None:
                if patient:
                    self._skip(candidate, Kind.RATE, "its rate limit leaves no turn before the deadline")
                else:
                    self._waiting.insert(len(others), candidate._replace(patient=True))
                return
            candidate, wait = candidate._replace(slot=slot), max(0.0, slot - shared_state.clock())
        # An engine that no hedge can relieve leaves half of the time for the next.
        relieved = self._hedges and bool(others)
        alone = all(other.engine is candidate.engine for other in self._waiting)
        self._running.append(Run(call, candidate, self._ask, wait, 1 if relieved or alone else 0.5))

    def _skip(self, candidate: Candidate, kind: Kind, cause: str) -> None:
        self._call.warnings.append(f"{candidate.engine.id} was skipped: {cause}.")
        self.failures.append(Failure(kind, cause))

    def _next(self) -> Candidate | None:
        now = self._call.now()
        relievable = self._hedges and not self.good
        counted = self.good + [run for run in self._running if not relievable or now < run.overdue_at]
        enough_opinions = not self.good and len(self.weak) >= MAX_EMPTY_ANSWERS
        if len(counted) >= self._width or enough_opinions or self._is_final(self.failures):
            return None
        members = {run.candidate.stop.member for run in counted}
        engines = {run.candidate.engine for run in self._running}
        vendors = {run.candidate.engine.vendor for run in self.weak + self.good}  # the same index is no second opinion
        last_resort = not (self._running or self.good or self.weak)
        for candidate in self._waiting:
            fresh = candidate.stop.member not in members and candidate.engine not in engines
            if fresh and candidate.engine.vendor not in vendors and (last_resort or not candidate.resting):
                return candidate
        return None

    async def _collect(self) -> None:
        for run in [run for run in self._running if run.task.done()]:
            self._running.remove(run)
            await run.settle(overtaken=False)
            if run.answer:
                (self.weak if run.answer.weak or run.answer.junk else self.good).append(run)
            if run.failure:
                self.failures.append(run.failure)
            if not run.failure or run.failure.kind not in health.KEY_KINDS:
                self._waiting = [other for other in self._waiting if other.engine is not run.candidate.engine]
            elif run.failure.kind is Kind.RATE and 0 < (run.failure.wait or 0) <= SHORT_WAIT:
                self._retry(run.candidate, run.failure)

    def _retry(self, candidate: Candidate, failure: Failure) -> None:
        """Once more after the vendor's short wait, if nobody else answers first."""
        if not candidate.retried and (failure.wait or 0) < self._call.left / 2:
            rested = health.after_failure(candidate.health, failure, self._call.shared_state.clock(), 0)
            awake = sum(not other.resting for other in self._waiting)
            self._waiting.insert(awake, candidate._replace(health=rested, resting=True, retried=True))

    async def _stop(self, overtaken: bool) -> None:
        if not self._running:
            return
        for run in self._running:
            run.task.cancel()
        await asyncio.wait([run.task for run in self._running])
        for run in self._running:
            await run.settle(overtaken)
