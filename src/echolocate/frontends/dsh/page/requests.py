"""What the settings page asks of Python. Every answer is plain JSON, and none holds a key or a password.

A request that changes the settings is one intention, applied to the settings as they are then. Its answer is one of:

    {done: [sentence], undo}     it is saved; `undo` is the number that takes it back
    {question: [sentence]}       nothing is saved until the request comes again with these sentences as `agreed`
    {errors: {key: sentence}}    a typed value is wrong, and nothing is saved
"""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.core.errors import EcholocateError, SettingsError, UsageError
from echolocate.core.note import Note
from echolocate.engines.kit.declaration import Ability, Text
from echolocate.frontends.dsh import explain
from echolocate.frontends.dsh.page import logins, trials, typed, view, words
from echolocate.frontends.dsh.page.effects import effects
from echolocate.frontends.dsh.places import label_of, place_of
from echolocate.logins import manage
from echolocate.routing.readiness import why_not_ready
from echolocate.settings import edit
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE
from echolocate.status import intentions
from echolocate.status.next_calls import abilities_of, serves
from echolocate.store import StoreError

Json = dict[str, Any]


class Page:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._changes = 0
        self._last: tuple[Settings, Settings] | None = None  # kept here, since it may hold a key
        self._signed_in = asyncio.Event()

    async def handle(self, request: Json, unmet: Mapping[str, str] | None = None) -> Json:
        """`unmet` has the switches that are stored as on but have no effect, each with the reason."""
        try:
            answer = await self._answer(request, unmet or {})
        except edit.Refused as refusal:
            if not refusal.key:
                raise
            answer = {"errors": {refusal.key: explain.said(refusal.args[0])}}
        return {name: _plain(value) for name, value in answer.items()}

    async def _answer(self, request: Json, unmet: Mapping[str, str]) -> Json:
        client, settings = self._client, self._client.settings()
        match request:
            case {"op": "describe"}:
                return await view.describe(client, unmet)
            case {"op": "test", "ability": "search" | "x" | "read" as ability, "engine": str(name)}:
                return await trials.test(client, _existing(settings, ability, name), ability, request.get("typed", {}))
            case {"op": "try", "ability": "search" | "x" | "read" as ability, "text": str(text)}:
                question, whole_site = request.get("query", ""), bool(request.get("wholeSite"))
                return await trials.attempt(client, ability, text, request.get("typed", {}), question, whole_site)
            case {"op": "check"}:
                return await trials.check(client, request.get("typed", {}))
            case {"op": "clearCooldown", "engine": str(name)} if name in settings.engines:
                try:
                    await status.clear_cooldown(settings, client.shared_state(settings), name, request.get("keyIndex"))
                except StoreError as error:
                    raise EcholocateError(settings.mask.message(f"The cooldown cannot be cleared: {error}")) from None
                return {}
            case {"op": "login", "url": str(url)}:
                self._signed_in = asyncio.Event()
                return await logins.add(settings, url, request.get("cookies"), self._signed_in)
            case {"op": "signedIn"}:
                self._signed_in.set()
                return {}
            case {"op": "logout", "url": str(url)}:
                await manage.logout(settings, client.shared_state(settings), url)
                return {}
            case {"op": "undo", "change": int(number)}:
                if number != self._changes or not self._last or not await _swap(*reversed(self._last)):
                    raise SettingsError(words.TOO_LATE_TO_UNDO)
                (before, after), self._last = self._last, None
                return {"done": [effect.text for effect in effects(after, before)]}
        return await self._change(request)

    async def _change(self, request: Json) -> Json:
        while True:  # until no other writer comes between the reading and the writing
            before = self._client.settings()
            after, own_route = _intended(before, request)
            found = effects(before, after, own_route)
            if any(effect.needs_consent and effect.text not in request.get("agreed", ()) for effect in found):
                return {"question": [effect.text for effect in found]}
            if await _swap(before, after):
                self._changes, self._last = self._changes + 1, (before, after)
                return {"done": [effect.text for effect in found], "undo": self._changes}


def _intended(settings: Settings, request: Json) -> tuple[Settings, Ability | None]:
    """The settings that the request asks for, and the route that it is about."""
    match request:
        case {"op": "switch", "ability": "search" | "x" | "read" as ability, "engine": str(name), "on": bool(on)}:
            try:
                return intentions.switched(settings, ability, _existing(settings, ability, name), on), ability
            except SettingsError as error:
                raise (_why_not_yet(settings, name, error) if on and not settings.blocking_keys else error) from None
        case {"op": "move", "ability": "search" | "x" | "read" as ability, "engine": str(name), "past": str(past)}:
            return intentions.moved(settings, ability, name, past), ability
        case {"op": "automatic", "ability": "search" | "x" | "read" as ability}:
            return intentions.automatic(settings, ability), ability
        case {"op": "save", "values": dict(values), "use": {"ability": ability, "engine": str(name)}}:
            after = typed.with_values(settings, values)
            if why_not_ready(after, after.engines[_existing(after, ability, name)], ability):
                return after, ability
            return intentions.switched(after, ability, name, True), ability
        case {"op": "save", "values": dict(values)}:
            return typed.with_values(settings, values), _route_of(settings, next(iter(values), ""))
        case {"op": "add", "values": dict(values)}:
            return typed.with_server(settings, values), None
        case {"op": "remove", "engine": str(name)}:
            return typed.without_server(settings, name), "search"
    raise UsageError(words.UNKNOWN_REQUEST)


def _why_not_yet(settings: Settings, name: str, error: SettingsError) -> SettingsError:
    label = label_of(settings, name)
    if blank := [fix for fix in error.fixes if fix.action == "set" and fix.setting.endswith((".apiKey", ".baseURL"))]:
        why = Note("{name} is not set up yet.", "{name} 尚未设置。", name=label)
        return SettingsError(why, [blank[0]._replace(advice=Note("fill this in", "请先填写"))])
    en, zh = "{name} cannot be used yet: {why}", "暂时无法使用 {name}：{why}"
    return SettingsError(Note(en, zh, name=label, why=settings.mask.message(error.message)), error.fixes)


def _route_of(settings: Settings, key: str) -> Ability | None:
    place = place_of(settings, key)
    if place and place.engine in settings.engines:
        return abilities_of(settings.engines[place.engine])[0]
    return next((ability for ability in status.ABILITIES if place and place.tab == ability), None)


def _existing(settings: Settings, ability: Ability, name: str) -> str:
    if not (serves(settings.engines[name], ability) if name in settings.engines else name == FREE and ability != "x"):
        raise UsageError(words.GONE)
    return name


async def _swap(before: Settings, after: Settings) -> bool:
    return await asyncio.to_thread(edit.swap, before, after)  # it may wait for another writer's lock


def _plain(value: Any) -> Any:
    """`value` with each text as `{en, zh}`."""
    if isinstance(value, Text | Note):
        return explain.said(value)
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value
