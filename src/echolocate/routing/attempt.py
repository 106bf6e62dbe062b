"""One request to one engine: counted before, bounded during, masked and recorded after."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, NamedTuple, TypeVar

from echolocate.core.causes import usual_step
from echolocate.core.failure import Failure, Kind
from echolocate.core.note import Note
from echolocate.core.results import Attempt
from echolocate.engines.kit.context import EngineContext
from echolocate.engines.kit.declaration import Engine, Group
from echolocate.process.waits import timeout_at
from echolocate.routing import health, hedging, pacing
from echolocate.routing.advice import step_after
from echolocate.routing.call import Call
from echolocate.routing.ordering import Candidate, span
from echolocate.routing.site_cooldowns import SiteCooldowns
from echolocate.routing.warm import Warm, WarmEngines
from echolocate.settings.schema import FREE
from echolocate.text.clean import one_line

T = TypeVar("T")
# What reading a reply of the wrong shape raises. Catching them here lets an engine say what it expects and no more.
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError)
_PAUSE = Note("the API asked for a pause", "API 要求暂停")


class Answer(NamedTuple, Generic[T]):
    value: T
    weak: bool = False
    """Empty or unsourced: worth a second opinion."""
    junk: bool = False
    cost: float | None = None
    credits: float | None = None


Ask = Callable[[Engine, EngineContext], Awaitable[Answer[T]]]


class RunningAttempt(Generic[T]):
    """A candidate's request on its way. It ends with `answer` or `failure` set, unless it is cancelled."""

    def __init__(self, call: Call, candidate: Candidate, ask: Ask[T], wait: float, share: float) -> None:
        """It starts after `wait`, and may use `share` of the time that is then left."""
        self.candidate = candidate
        self.answer: Answer[T] | None = None
        self.failure: Failure | None = None
        self._call = call
        self._allowed = call.settings.general["attemptTimeoutMs"] / 1000 * candidate.scale.timeouts
        self._usual = hedging.delay(candidate.health.latencies, candidate.scale)
        self._timeout = min(self._allowed, (call.left - wait) * share)
        self._sent: float | None = None
        self._asked_wait: float | None = None
        self.delay = min(self._usual, (call.left - wait) / 2)
        self.overdue_at = call.now() + wait + self.delay
        self.late_at = call.now() + wait + self.delay * hedging.LATE
        self.is_hedged = False
        self.task = asyncio.create_task(self._run(ask, wait))

    async def settle(self, overtaken: bool) -> None:
        """Record the outcome of an attempt that has ended. `overtaken`: the race, not the caller, stopped it."""
        call, candidate = self._call, self.candidate
        if self._sent is None:
            if candidate.slot is not None:
                await call.shared_state.release(candidate.pace_key, candidate.slot)
            if self.failure:
                call.skipped(candidate.engine, self.failure)
            return
        seconds = call.now() - self._sent
        failure = self.failure
        if self.answer is None and failure is None:
            failure = Failure(
                Kind.CANCELLED,
                Note("cancelled after {n:.1f} s without an answer", "{n:.1f} 秒内没有回应，已取消", n=seconds),
            )
        elif self.answer and self.answer.junk:
            failure = Failure(Kind.JUNK, Note("the results have nothing to do with the query", "结果与查询无关"))
        attempt = self._attempt(seconds, failure)
        call.attempts.append(attempt)
        # An engine that was cut short, by a hedge's winner or by the caller's haste, has done nothing wrong.
        unanswered = attempt.kind in (Kind.CANCELLED, Kind.TIMEOUT)
        was_overdue = seconds >= min(self._usual, self._allowed) * 0.99
        hung = unanswered and was_overdue and (overtaken or attempt.kind is Kind.TIMEOUT)
        await call.shared_state.account(attempt, hung)
        if candidate.has_health and (hung or not unanswered):
            await self._record_health(failure, seconds)
        if self._asked_wait:
            await self._record_health(Failure(Kind.RATE, _PAUSE, self._asked_wait), seconds)

    async def _record_health(self, failure: Failure | None, seconds: float) -> None:
        call, candidate = self._call, self.candidate
        general, is_pooled = call.settings.general, candidate.step.member == FREE
        if failure is None:
            if candidate.engine.stage == "site":
                [latest] = await call.shared_state.healths([candidate.health_key])
                if latest.kind == Kind.RATE and latest.until != candidate.health.until:
                    return  # another call was told to wait while this one was on its way
            await call.shared_state.record_success(candidate.health_key, seconds)
            if is_pooled:
                rate, now = candidate.options.rate, call.now()
                ready_at = now - seconds + (pacing.window(rate) / rate.requests if rate else 0)
                warm = Warm(candidate.engine.id, candidate.streak + 1, now, ready_at)
                call.resources.get(WarmEngines).hand_back(candidate.ability, warm)
        elif general["cooldown"]:
            backoff = health.POOLED if is_pooled else health.ALONE
            await call.shared_state.record_failure(candidate.health_key, failure, general["cooldownSeconds"], backoff)

    async def _run(self, ask: Ask[T], wait: float) -> None:
        call, candidate = self._call, self.candidate
        context = EngineContext(
            candidate.engine.origin,
            candidate.options,
            call.resources,
            key=candidate.options.keys[candidate.key_index] if candidate.options.keys else "",
            proxy=call.settings.general["proxy"],
            environ=call.settings.environ,
            doh_url=call.settings.general["dohURL"],
            timeout=self._timeout,
            visitor=call.shared_state.visitor,
        )
        asks_an_api = candidate.engine.is_third_party or candidate.ability != "read"
        context.sites = sites = SiteCooldowns(call)
        try:
            if wait > 0:
                await asyncio.sleep(wait)
            await call.shared_state.spend(candidate.engine.id, candidate.options.monthly_limit)
            self._sent = call.now()
            self._timeout = min(self._timeout, call.left)
            async with timeout_at(asyncio.get_running_loop().time() + self._timeout):
                self.answer = await ask(candidate.engine, context)
            return
        except Failure as error:
            failure = error
        except TimeoutError:
            kind = Kind.TIMEOUT if asks_an_api else Kind.UNREACHABLE
            failure = Failure(kind, Note("timed out after {n:.1f} s", "{n:.1f} 秒后超时", n=self._timeout))
            if kind is Kind.UNREACHABLE and candidate.engine.stage == "local":
                failure.fix = usual_step(Kind.NETWORK, "")  # a blocked host looks like one that does not answer
        except Exception as error:  # one engine's bug must not end a call that another could answer
            cause = f"{type(error).__name__}: {error}"
            if not asks_an_api:
                failure = Failure(
                    Kind.UNUSABLE,
                    Note("echolocate's own reader failed ({cause})", "echolocate 的读取器出错（{cause}）", cause=cause),
                )
            elif isinstance(error, _WRONG_SHAPE):
                failure = Failure(
                    Kind.UNREADABLE,
                    Note("the reply has an unknown shape ({cause})", "无法识别回复的格式（{cause}）", cause=cause),
                )
            else:
                failure = Failure(Kind.SERVER, cause)
        finally:
            self._asked_wait = context.asked_wait
        failure.wait = failure.wait or sites.asked_wait
        self.failure = self._masked(failure, context)

    def _masked(self, failure: Failure, context: EngineContext) -> Failure:
        """Every failure passes through here before it is shown or stored."""
        mask = self._call.settings.mask.message
        message = one_line(mask(failure.message))[:400]
        if message == failure.message:
            message = failure.message  # which may be a Note
        if failure.wait and 0 < failure.wait < float("inf"):
            said = message.rstrip(".") if message.endswith(".") else message
            message = Note(
                "{said}; asked to wait {wait}", "{said}；对方要求等待 {wait}", said=said, wait=span(failure.wait)
            )
        sample = failure.sample
        if failure.kind is Kind.UNREADABLE and not sample and context.last_reply:
            sample = context.last_reply.text
        kind, engine, options = failure.kind, self.candidate.engine, self.candidate.options
        is_as_installed = not (options.keys or options.base_url or options.model or engine.group is Group.MCP)
        if kind is Kind.SETUP and failure.status == 404 and is_as_installed:  # so no setting can be at fault
            kind = Kind.SERVER
        fix = failure.fix or step_after(self._call.settings, engine, self.candidate.ability, kind)
        if fix:
            fix = fix._replace(advice=mask(fix.advice))
        sample = mask(sample[:4000])[:600]
        return Failure(kind, message, failure.wait, failure.status, fix, sample, failure.wall)

    def _attempt(self, seconds: float, failure: Failure | None) -> Attempt:
        candidate, answer = self.candidate, self.answer
        return Attempt(
            candidate.engine.id,
            ok=failure is None,
            duration=seconds,
            started=self._call.elapsed - seconds,
            error=failure.message if failure else None,
            kind=failure.kind if failure else None,
            how_to_fix=failure.fix if failure else None,
            key_index=candidate.shown_key_index,
            cost=answer.cost if answer else None,
            credits=answer.credits if answer else None,
            sample=(failure.sample or None) if failure and failure.kind is Kind.UNREADABLE else None,
        )
