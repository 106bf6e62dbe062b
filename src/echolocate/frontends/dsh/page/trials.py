"""The page's real calls, Test connection and the try box, made under its unsaved changes."""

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
from echolocate.frontends.dsh.cards import sources
from echolocate.frontends.dsh.page import words
from echolocate.frontends.dsh.page.draft import Changes, Refused, overlay
from echolocate.frontends.dsh.page.view import mark
from echolocate.routing import readiness
from echolocate.settings.current import Settings

EXCERPT_CHARS = 1200


class _DraftClient(AsyncClient):
    """Runs on settings that are in no file. What it spends is counted like any other call."""

    def __init__(self, draft: Settings) -> None:
        super().__init__(draft.home, draft.environ)
        self._draft = draft

    def settings(self) -> Settings:
        return self._draft


async def test(client: AsyncClient, name: str, changes: Changes) -> dict[str, Any]:
    async with _under(client, changes) as trial:
        settings = trial.settings()
        if not (engine := settings.engines.get(name)):
            raise Refused({name: words.GONE})
        ability: Ability = "search" if engine.can("search") else "x"
        # Asked by name, an engine with no key hands over to its keyless twin, whose success would prove nothing.
        if readiness.why_not_ready(settings, engine, ability):
            state = mark(settings, engine, ability)
            return {"ok": False, "failure": {"cause": state["text"], "fix": state["fix"], "detail": state["detail"]}}
        outcome = await status.probe(trial, engine)
    if outcome["ok"]:
        return {"ok": True, "count": outcome["count"], "seconds": outcome["seconds"], "notes": outcome["warnings"]}
    detail = settings.mask.message(outcome["error"])
    return {"ok": False, "failure": words.failure(outcome.get("kind") or Kind.SETUP, detail, outcome["fix"], engine)}


async def attempt(client: AsyncClient, ability: Ability, text: str, changes: Changes) -> dict[str, Any]:
    """One uncached call on the whole route. A web address is read, whichever ability was picked."""
    reads = ability == "read" or (text.lower().lstrip().startswith(("http://", "https://")) and len(text.split()) == 1)
    result: ReadResult | SearchResult
    async with _under(client, changes) as trial:
        settings = trial.settings()
        try:
            if reads:
                result = await trial.read(text, fresh=True, max_chars=EXCERPT_CHARS)
            else:
                result = await (trial.search_x if ability == "x" else trial.search)(text, fresh=True)
        except CallFailed as error:
            failure = words.failure(error.kind, "" if error.attempts else str(error))
            return {"ok": False, "failure": failure, "attempts": _timeline(settings, error.attempts)}
        except UsageError as error:
            advice = words.BAD_ADDRESS if reads else words.BAD_QUERY
            raise Refused({"text": advice._replace(en=settings.mask.message(str(error)))}) from None
    return {
        "ok": True,
        "engines": (result.engine or "").split("+"),
        "status": result.status,
        "seconds": result.duration,
        "notes": [*result.uncertainty, *result.warnings],
        "attempts": _timeline(settings, result.attempts),
        **_body(result),
    }


def _under(client: AsyncClient, changes: Changes) -> AbstractAsyncContextManager[AsyncClient]:
    # What a trial spends is counted in the saved store, where the monthly limits are kept.
    changes = {key: value for key, value in changes.items() if key != "store"}
    return _DraftClient(overlay(client.settings(), changes, client.host_keys)) if changes else nullcontext(client)


def _body(result: ReadResult | SearchResult) -> dict[str, Any]:
    """In the shapes that the tool cards draw."""
    if isinstance(result, ReadResult):
        page = {"url": result.final_url, "title": result.title, "excerpt": result.content}
        return {"page": {**page, "totalChars": result.total_chars}}
    return {"summary": result.summary, "sources": sources(result.items)}


def _timeline(settings: Settings, attempts: Sequence[Attempt]) -> list[dict[str, Any]]:
    return [
        {
            "engine": one.engine,
            "keyIndex": one.key_index,
            "start": max(0.0, one.started),
            "seconds": one.duration,
            "tone": "good" if one.ok else "plain" if one.kind is Kind.CANCELLED else "bad",
            "failure": one.kind and words.failure(one.kind, one.error, one.fix, settings.engines[one.engine]),
        }
        for one in attempts
    ]
