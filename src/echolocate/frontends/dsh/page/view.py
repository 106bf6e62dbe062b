"""Everything that the settings page draws. The browser knows no engine and no setting but from here."""

from __future__ import annotations

import contextlib
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.engines.kit.declaration import Ability, Engine, Group, Text
from echolocate.frontends.dsh import explain
from echolocate.frontends.dsh.page import routes, words
from echolocate.frontends.dsh.page.draft import Changes, checked
from echolocate.frontends.dsh.page.fields import engine_fields, field, new_server
from echolocate.frontends.dsh.places import FREE_LABEL, ROUTES, SECTIONS
from echolocate.net import proxy
from echolocate.settings import edit
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE, GENERAL, PER_ENGINE
from echolocate.store import StoreError

_OTHER = Text("Other", "其他")


async def describe(client: AsyncClient, unsaved: Changes) -> dict[str, Any]:
    settings = client.settings()
    shared_state = client.shared_state(settings)
    draft = checked(settings, unsaved).settings if unsaved else settings
    now = await status.next_routes(settings, shared_state)
    then = await status.next_routes(draft, shared_state) if unsaved else now
    cooling = await status.cooling(settings, shared_state)
    usage = []
    with contextlib.suppress(StoreError):  # it is among the problems
        usage = await status.usage(settings, shared_state)
    return {
        "problems": [_problem(settings, problem) for problem in await status.problems(settings, shared_state)],
        "proxy": settings.mask.message(proxy.describe(settings.general["proxy"], settings.environ)[0]),
        "now": [routes.next_call(settings, ability, now[ability], cooling) for ability in ROUTES],
        "routes": [routes.editor(settings, draft, ability, then[ability]) for ability in ROUTES],
        "effects": routes.effects(draft, now, then),
        "engines": {FREE: _free(settings)} | {one.id: _engine(settings, one) for one in settings.engines.values()},
        "servers": list(settings.servers),
        "newServer": new_server(),
        "sections": _sections(settings),
        "revisions": {key: edit.revision(settings, key) for key, _ in settings.declared()},
        "usage": usage,
    }


async def is_ticked(client: AsyncClient, unsaved: Changes, ability: Ability, name: str) -> bool:
    settings = client.settings()
    draft = checked(settings, unsaved).settings
    route = (await status.next_routes(draft, client.shared_state(settings)))[ability]
    marks = routes.editor(settings, draft, ability, route)["marks"]
    return any(mark["engine"] == name and mark["ticked"] for mark in marks)


def _engine(settings: Settings, engine: Engine) -> dict[str, Any]:
    return {
        "id": engine.id,
        "label": engine.description.label,
        "group": words.GROUPS[engine.group],
        "about": engine.description.about,
        "cost": engine.description.cost,
        "link": engine.access.key_url
        and {"url": engine.access.key_url, "text": words.GET["apiKey" if engine.takes_key else ""]},
        "fields": engine_fields(settings, engine),
    }


def _free(settings: Settings) -> dict[str, Any]:
    return {
        "id": FREE,
        "label": FREE_LABEL,
        "group": words.GROUPS[Group.FREE],
        "about": words.FREE_ABOUT,
        "fields": [field(settings, f"{FREE}.enabled", PER_ENGINE["enabled"]) | {"advanced": True}],
    }


def _sections(settings: Settings) -> list[dict[str, Any]]:
    placed = {key for chain, above in ROUTES.values() for key in (chain, *above)}.union(*SECTIONS.values())
    sections = SECTIONS | {_OTHER: tuple(key for key in GENERAL if key not in placed)}
    return [
        {"title": title, "fields": [field(settings, key, GENERAL[key]) for key in keys]}
        for title, keys in sections.items()
        if keys
    ]


def _problem(settings: Settings, problem: status.Problem) -> dict[str, Any]:
    """`reset` is the key whose removal mends it, unless that key is itself a secret in the wrong place."""
    fix = problem.fix
    resets = fix and fix.action == "unset" and settings.mask.message(fix.setting) == fix.setting
    return {
        "cause": words.STOPS if problem.stops_calls else words.PROBLEM,
        "detail": explain.sentence(problem.cause, fix.advice if fix else ""),
        "reset": fix.setting if fix and resets else None,
    }
