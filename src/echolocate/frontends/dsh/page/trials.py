"""The page's real calls: Test connection and the try box, made under its unsaved changes, and Check everything."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, UsageError
from echolocate.core.failure import Kind
from echolocate.core.results import Attempt, ReadResult, SearchResult
from echolocate.engines.kit.declaration import Ability
from echolocate.frontends.dsh import cards, explain
from echolocate.frontends.dsh.page import routes, words
from echolocate.frontends.dsh.page.draft import Changes, FieldErrors, checked
from echolocate.frontends.dsh.readable import readable
from echolocate.process.workers import Workers
from echolocate.settings.current import Settings, Value

Json = dict[str, Any]

EXCERPT_CHARS = 1200


class _DraftClient(AsyncClient):
    """Runs on settings that are in no file. What it spends is counted like any other call."""

    def __init__(self, client: AsyncClient, draft: Settings) -> None:
        super().__init__(draft.home, draft.environ)
        self.resources.get(Workers).install = client.resources.get(Workers).install
        self._draft = draft

    def settings(self) -> Settings:
        return self._draft


async def test(client: AsyncClient, name: str, ability: Ability, changes: Changes) -> Json:
    async with _under(client, changes) as trial:
        settings = trial.settings()
        if not (engine := settings.engines.get(name)) or not engine.can(ability):
            raise FieldErrors({name: words.GONE})
        return _probe(settings, await status.probe(trial, engine, ability))


async def check(client: AsyncClient) -> Json:
    checkup = await status.check(client)
    probes = [_probe(client.settings(), probe) for probe in checkup.probes]
    # What would mend several engines, such as a proxy, is said once.
    failures = [probe["failure"] for probe in probes if not probe["ok"]]
    fixes = [fix for failure in failures for fix in failure["fixes"]]
    shared = [fix for at, fix in enumerate(fixes) if fixes[:at].count(fix) == 1]
    for failure in failures:
        failure["fixes"] = [fix for fix in failure["fixes"] if fix not in shared]
    return {"probes": probes, "fixes": shared, "report": checkup.report}


async def attempt(
    client: AsyncClient, ability: Ability, text: str, changes: Changes, question: str = "", whole_site: bool = False
) -> Json:
    """One uncached call on the whole route. A web address is read, whichever ability was picked."""
    if text.lower().lstrip().startswith(("http://", "https://")) and len(text.split()) == 1:
        ability = "read"
    result: ReadResult | SearchResult
    async with _under(client, changes) as trial:
        settings = trial.settings()
        shared_state = client.shared_state(settings)
        route = (await status.next_routes(settings, shared_state))[ability]
        passed_over = routes.passed_over(settings, ability, route, await status.cooling(settings, shared_state))
        try:
            if ability == "read":
                result = await trial.read(text, question, fresh=True, max_chars=EXCERPT_CHARS, whole_site=whole_site)
            else:
                result = await (trial.search_x if ability == "x" else trial.search)(text, fresh=True)
        except CallFailed as error:
            # The timeline has each attempt's words.
            details = error.remarks if error.attempts else [error.headline, *error.remarks]
            failure = explain.failure(settings, error.kind, details, error.fixes, ability, explain.sole_engine(error))
            return {"ok": False, "failure": failure, **_timeline(passed_over, error.attempts, [])}
        except UsageError as error:
            advice = words.BAD_ADDRESS if ability == "read" else words.BAD_QUERY
            raise FieldErrors({"text": advice._replace(en=settings.mask.message(str(error)))}) from None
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


def _under(client: AsyncClient, changes: Changes) -> AbstractAsyncContextManager[AsyncClient]:
    # What a trial spends is counted in the saved store, where the monthly limits are kept.
    changes = {key: value for key, value in changes.items() if key != "store"}
    if not changes:
        return nullcontext(client)
    draft, good, errors = checked(client.settings(), changes)
    if errors:
        raise FieldErrors(errors)
    # A key that was just typed is the one to try, even if a variable will override it.
    typed = [key for key in good if key.endswith(".apiKey") and key in draft.stored]
    draft.values |= {key: Value(draft.stored[key], "file") for key in typed}
    return _DraftClient(client, draft)


def _probe(settings: Settings, probe: status.Probe) -> Json:
    outcome = {"engine": probe.engine, "ability": probe.ability, "ok": probe.ok, "seconds": probe.seconds}
    if probe.ok:
        return outcome | {"count": probe.count, "notes": explain.notes(probe.warnings)}
    failure = explain.failure(settings, probe.kind, [probe.error], [probe.fix], probe.ability, probe.engine)
    return outcome | {"failure": failure}


def _body(settings: Settings, result: ReadResult | SearchResult) -> Json:
    """In the shapes that the tool cards draw."""
    if isinstance(result, ReadResult):
        return {"page": cards.page(settings, result, EXCERPT_CHARS)}
    return {"summary": readable(result.summary), "sources": cards.sources(result.items), "notes": cards.notes(result)}


def _timeline(passed_over: list[Json], attempts: Sequence[Attempt], answered: Sequence[str]) -> Json:
    """An engine that was asked though cooling was not passed over. Further pages show only if they failed."""
    asked = {(one.engine, one.key_index) for one in attempts}
    return {
        "passedOver": [one for one in passed_over if (one["engine"], one["keyIndex"]) not in asked],
        "attempts": [_on_timeline(one, answered) for one in attempts if one.kind or not one.url],
    }


def _on_timeline(attempt: Attempt, answered: Sequence[str]) -> Json:
    """Only an attempt whose answer was used is green."""
    line = {
        "engine": attempt.engine,
        "keyIndex": attempt.key_index,
        "start": max(0.0, attempt.started),
        "seconds": attempt.duration,
    }
    if attempt.kind:
        tone = "plain" if attempt.kind is Kind.CANCELLED else "bad"
        return line | {
            "tone": tone,
            "cause": explain.cause(attempt.kind),
            "details": explain.notes([attempt.url or "", attempt.error or ""]),
        }
    return line | ({"tone": "good"} if attempt.engine in answered else {"tone": "warn", "cause": words.NOTHING_FOUND})
