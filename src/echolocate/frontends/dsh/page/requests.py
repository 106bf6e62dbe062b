"""What the settings page asks of Python. Every answer is plain JSON, and none holds a key or a password.

A request carries the page's unsaved `changes`. One that may alter anything is answered with the new `view`, the keys
that are `settled` (no longer unsaved), further `edits` to keep unsaved, and a sentence for each change `dropped`.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.core.errors import EcholocateError, UsageError
from echolocate.core.fix import Fix
from echolocate.core.note import Note, in_chinese
from echolocate.engines.kit.declaration import Ability, Text
from echolocate.frontends.dsh import explain
from echolocate.frontends.dsh.page import draft, routes, trials, view, words
from echolocate.frontends.dsh.page.draft import Changes, FieldErrors
from echolocate.frontends.dsh.places import ROUTES
from echolocate.settings import edit
from echolocate.settings.current import Settings
from echolocate.store import StoreError

Json = dict[str, Any]


async def handle(client: AsyncClient, request: Json) -> Json:
    """Answer one request. Values that cannot be taken come back as `{"errors": {key: {text, place}}}`."""
    try:
        answer = await _answer(client, {"changes": {}, "startedFrom": {}} | request)
    except FieldErrors as refusal:
        answer = {"errors": _errors(client.settings(), refusal.errors)}
    return {name: _plain(value) for name, value in answer.items()}


async def _answer(client: AsyncClient, request: Json) -> Json:
    settings, changes = client.settings(), request["changes"]
    match request if isinstance(changes, dict) else None:
        case {"op": "describe"}:
            return await _new_view(client, changes)
        case {"op": "tick", "ability": "search" | "x" | "read" as ability, "engine": str(name), "on": bool(on)}:
            return await _tick(client, changes, ability, name, on)
        case {"op": "order", "ability": "search" | "x" | "read" as ability, "order": list(order)}:
            return await _edited(client, changes, _order(draft.checked(settings, changes).settings, ability, order))
        case {"op": "save", "startedFrom": dict(started_from)}:
            return await _save(client, changes, started_from)
        case {"op": "reset", "key": str(key)}:
            return await _write(client, {key: None}, changes)
        case {"op": "add", "name": str(name), "fields": dict(fields)}:
            return await _write(client, draft.addition(settings, name, fields), changes)
        case {"op": "remove", "name": str(name)}:
            return await _write(client, draft.removal(settings, name), changes)
        case {"op": "clearCooldown", "engine": str(name), "keyIndex": int() | None as index} if (
            name in settings.engines
        ):
            try:
                await status.clear_cooldown(settings, client.shared_state(settings), name, index)
            except StoreError as error:
                raise EcholocateError(settings.mask.message(f"The cooldown cannot be cleared: {error}")) from None
            return await _new_view(client, changes)
        case {"op": "test", "engine": str(name), "ability": "search" | "x" | "read" as ability}:
            return await trials.test(client, name, ability, changes)
        case {"op": "try", "ability": "search" | "x" | "read" as ability, "text": str(text)}:
            question, whole_site = request.get("query", ""), bool(request.get("wholeSite"))
            return await trials.attempt(client, ability, text, changes, question, whole_site)
        case {"op": "check"}:
            return await trials.check(client)
    raise UsageError("The settings page sent a request that this version does not know. Reload the page.")


async def _new_view(client: AsyncClient, changes: Changes, settled: Iterable[str] = ()) -> Json:
    orphans = draft.orphans(client.settings(), changes)
    settled = [*settled, *orphans]
    unsaved = {key: value for key, value in changes.items() if key not in settled}
    dropped = list(orphans.values())
    return {"view": await view.describe(client, unsaved), "settled": settled, "edits": {}, "dropped": dropped}


async def _edited(client: AsyncClient, changes: Changes, edits: Changes) -> Json:
    """An edit that goes back to the saved value is no change."""
    edits, stored = _plain(edits), client.settings().stored
    undone = [key for key, value in edits.items() if value == _plain(stored.get(key))]
    answer = await _new_view(client, changes | edits, undone)
    return answer | {"edits": {key: value for key, value in edits.items() if key not in undone}}


async def _tick(client: AsyncClient, changes: Changes, ability: Ability, name: str, on: bool) -> Json:
    switch = f"{name}.enabled"
    others = {key: value for key, value in changes.items() if key != switch}
    if switch in changes and await view.is_ticked(client, others, ability, name) == on:
        return await _new_view(client, changes, [switch])  # it takes back an unsaved tick
    settings = draft.checked(client.settings(), changes).settings
    engine = settings.engines.get(name)
    if engine and routes.is_site_reader(engine) and name not in settings.general["readChain"]:
        return await _edited(client, changes, {switch: on})
    try:
        edits = status.tick(settings, ability, name, on)
    except UsageError as error:
        raise FieldErrors({name: Text(str(error), in_chinese(error.args[0]))}) from None
    return await _edited(client, changes, edits)


def _order(settings: Settings, ability: Ability, order: list[Any]) -> Changes:
    """No order is the automatic route. The First engine would lead any order, so another leader unsets it."""
    edits: Changes = {ROUTES[ability][0]: order or None}
    first = settings.general["engine"]
    if ability != "read" and first in order[1:]:
        edits["engine"] = None
    return edits


async def _save(client: AsyncClient, changes: Changes, started_from: Mapping[str, str]) -> Json:
    settings = client.settings()
    orphans = draft.orphans(settings, changes)
    checked = draft.checked(settings, {key: value for key, value in changes.items() if key not in orphans})
    # It may wait for another writer's lock.
    outcome = await asyncio.to_thread(edit.save, settings.home, checked.good, started_from)
    settings = client.settings()
    refused = {key: Text(str(why), in_chinese(why)) for key, why in outcome.refused.items()}
    errors = _errors(settings, checked.errors | refused)
    for key, error in _errors(settings, {key: _conflict(now) for key, now in outcome.conflicts.items()}).items():
        errors[key] = error | {"revision": edit.revision(settings, key)}
    saved = [key for key in checked.good if key not in errors]
    return await _new_view(client, changes, saved) | {"errors": errors, "saved": len(saved)}


def _conflict(present: object) -> Text:
    if isinstance(present, bool) or not present:
        return words.CHANGED_ELSEWHERE
    shown = ", ".join(map(str, present)) if isinstance(present, list | tuple) else present
    return Text(f"{words.CHANGED_ELSEWHERE.en} It is now {shown}.", f"{words.CHANGED_ELSEWHERE.zh}现在是 {shown}。")


async def _write(client: AsyncClient, written: Changes, unsaved: Changes) -> Json:
    await asyncio.to_thread(edit.update, client.settings().home, written)
    return await _new_view(client, unsaved)


def _errors(settings: Settings, errors: Mapping[str, Text]) -> Json:
    return {key: {"text": text, "place": explain.place(settings, Fix.set(key))} for key, text in errors.items()}


def _plain(value: Any) -> Any:
    """`value` with each text as `{en, zh}`."""
    if isinstance(value, Text | Note):
        return explain.said(value)
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value
