"""The page's real calls: Test connection, Try it and Check everything. They use what is typed, and save nothing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.core.causes import CAUSES
from echolocate.core.errors import CallFailed
from echolocate.core.failure import Kind
from echolocate.core.note import clause
from echolocate.core.results import Attempt, ReadResult, SearchResult
from echolocate.engines.kit.declaration import Ability
from echolocate.frontends.dsh import cards, explain
from echolocate.frontends.dsh.page import routes, words
from echolocate.frontends.dsh.page.typed import Values, with_values
from echolocate.process.workers import Workers
from echolocate.settings.current import Settings, Value
from echolocate.settings.schema import GENERAL

Json = dict[str, Any]


class _TrialClient(AsyncClient):
    """Runs on settings that are in no file. What it spends is counted like any other call."""

    def __init__(self, client: AsyncClient, settings: Settings) -> None:
        super().__init__(settings.home, settings.environ)
        self.resources.get(Workers).install = client.resources.get(Workers).install
        self._settings = settings

    def settings(self) -> Settings:
        return self._settings


async def test(client: AsyncClient, name: str, ability: Ability, typed: Values) -> Json:
    async with _under(client, typed, name) as trial:
        settings = trial.settings()
        return _probe(settings, await status.probe(trial, settings.engines[name], ability))


async def check(client: AsyncClient, typed: Values) -> Json:
    async with _under(client, typed) as trial:
        checkup = await status.check(trial)
    probes = [_probe(client.settings(), probe) for probe in checkup.probes]
    # What would mend several engines, such as a proxy, is said once.
    failures = [probe["failure"] for probe in probes if not probe["ok"]]
    fixes = [fix for failure in failures for fix in failure["fixes"]]
    shared = [fix for at, fix in enumerate(fixes) if fixes[:at].count(fix) == 1]
    for failure in failures:
        failure["fixes"] = [fix for fix in failure["fixes"] if fix not in shared]
    return {"probes": probes, "fixes": shared, "report": checkup.report}


async def attempt(
    client: AsyncClient, ability: Ability, text: str, typed: Values, question: str = "", whole_site: bool = False
) -> Json:
    """One uncached call on the whole route. A web address is read, whichever ability was picked."""
    if text.lower().lstrip().startswith(("http://", "https://")) and len(text.split()) == 1:
        ability = "read"
    result: ReadResult | SearchResult
    async with _under(client, typed) as trial:
        settings = trial.settings()
        route = (await status.next_routes(settings, client.shared_state(settings)))[ability]
        passed_over = routes.passed_over(settings, ability, route)
        try:
            if ability == "read":
                result = await trial.read(text, question, fresh=True, whole_site=whole_site)
            else:
                result = await (trial.search_x if ability == "x" else trial.search)(text, fresh=True)
        except CallFailed as error:
            failure = explain.failed_call(settings, error)
            del failure["details"]  # the timeline has each attempt's words
            return {"ok": False, "failure": failure, **_timeline(passed_over, error.attempts, [], error.headline)}
    engines = (result.engine or "").split("+")
    answered = engines if isinstance(result, ReadResult) or result.items or result.summary else []
    return {
        "ok": True,
        "engines": engines,
        "status": result.status,
        "seconds": result.duration,
        **_timeline(passed_over, result.attempts, answered),
        **_body(settings, result),
    }


def _under(client: AsyncClient, typed: Values, engine: str = "") -> AbstractAsyncContextManager[AsyncClient]:
    """With the typed general values, such as a proxy, and those of one engine."""
    # What a trial spends is counted in the saved store, where the monthly limits are kept.
    own = (f"{engine}.", f"mcp.{engine}.")
    values = {key: value for key, value in typed.items() if key in GENERAL.keys() - {"store"} or key.startswith(own)}
    if not values:
        return nullcontext(client)
    settings = with_values(client.settings(), values)
    # A key that was just typed is the one to try, even if a variable will override it.
    if (key := f"{engine}.apiKey") in values and key in settings.stored:
        settings.values[key] = Value(settings.stored[key], "file")
    return _TrialClient(client, settings)


def _probe(settings: Settings, probe: status.Probe) -> Json:
    outcome = {"engine": probe.engine, "ability": probe.ability, "ok": probe.ok, "seconds": probe.seconds}
    if probe.ok:
        return outcome | {"count": probe.count, "notes": explain.notes(probe.warnings)}
    cause, fixes = CAUSES[probe.kind or Kind.SETUP].what, [probe.fix] if probe.fix else []
    return outcome | {"failure": explain.failure(settings, cause, [probe.error], fixes)}


def _body(settings: Settings, result: ReadResult | SearchResult) -> Json:
    """In the shapes that the tool cards draw."""
    if isinstance(result, ReadResult):
        return {"page": cards.page(settings, result)}
    return {
        "summary": cards.without_markup(result.summary),
        "sources": cards.sources(result.items),
        "notes": cards.notes(result),
    }


def _timeline(passed_over: list[Json], attempts: Sequence[Attempt], answered: Sequence[str], said: str = "") -> Json:
    """An engine that was asked though cooling was not passed over. `said` is the cause that stands above them all."""
    asked = {(one.engine, one.key_index) for one in attempts}
    return {
        "passedOver": [one for one in passed_over if (one["engine"], one["keyIndex"]) not in asked],
        "attempts": [_on_timeline(one, answered, said) for one in attempts],
    }


def _on_timeline(attempt: Attempt, answered: Sequence[str], said: str) -> Json:
    """Only an attempt whose answer was used is green."""
    line = {
        "engine": attempt.engine,
        "keyIndex": attempt.key_index,
        "start": max(0.0, attempt.started),
        "seconds": attempt.duration,
        "url": attempt.url,
    }
    if attempt.kind:
        tone = "plain" if attempt.kind is Kind.CANCELLED else "bad"
        cause = clause(CAUSES[attempt.kind].what)
        notes = [one | {"en": one["en"].removeprefix(f"{cause}: ")} for one in explain.notes([attempt.error or ""])]
        return line | {"tone": tone, "notes": notes} | ({} if CAUSES[attempt.kind].what == said else {"cause": cause})
    is_used = attempt.engine in answered or attempt.url
    return line | ({"tone": "good"} if is_used else {"tone": "warn", "cause": words.NOTHING_FOUND})
