"""What the settings page asks of Python. Every answer is plain JSON, and none holds a key or a password."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from echolocate.client import AsyncClient
from echolocate.core.errors import EcholocateError, UsageError
from echolocate.engines.kit.declaration import Text
from echolocate.frontends.dsh.page import draft, trials, view
from echolocate.frontends.dsh.page.draft import Refused
from echolocate.settings.edit import update
from echolocate.store import StoreError


async def handle(client: AsyncClient, request: dict[str, Any]) -> dict[str, Any]:
    """Answer one request. Values that cannot be taken come back as `{"errors": {key: text}}`, with nothing changed."""
    try:
        answer = await _answer(client, request)
    except Refused as refusal:
        answer = {"errors": refusal.errors}
    return {name: _plain(value) for name, value in answer.items()}


async def _answer(client: AsyncClient, request: dict[str, Any]) -> dict[str, Any]:
    settings = client.settings()
    match request:
        case {"op": "describe"}:
            return await view.describe(client)
        case {"op": "save", "changes": dict(changes)}:
            return await _save(client, draft.checked(settings, changes))
        case {"op": "add", "name": str(name), "fields": dict(fields)}:
            return await _save(client, draft.addition(settings, name, fields))
        case {"op": "remove", "name": str(name)}:
            return await _save(client, draft.removal(settings, name))
        case {"op": "test", "engine": str(engine), "changes": dict(changes)}:
            return await trials.test(client, engine, draft.checked(settings, changes))
        case {"op": "try", "ability": "search" | "x" | "read" as ability, "text": str(text), "changes": dict(changes)}:
            return await trials.attempt(client, ability, text, draft.checked(settings, changes))
        case {"op": "wake", "engine": str(engine)} if engine in settings.engines:
            try:
                await client.shared_state(settings).forget(engine)
            except StoreError as error:
                raise EcholocateError(settings.mask.message(f"The cooldown cannot be cleared: {error}")) from None
            return await view.describe(client)
    raise UsageError("The settings page sent a request that this version does not know. Reload the page.")


async def _save(client: AsyncClient, changes: Mapping[str, object]) -> dict[str, Any]:
    await asyncio.to_thread(update, client.settings().home, changes)  # it may wait for another writer's lock
    return await view.describe(client)


def _plain(value: Any) -> Any:
    """`value` with each `Text` as `{en, zh}`."""
    if isinstance(value, Text):
        return value._asdict()
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value
