"""Everything that the settings page draws. The browser knows no engine and no setting but from here."""

from __future__ import annotations

import copy
import time
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.core.errors import SettingsError
from echolocate.core.failure import Kind
from echolocate.engines.kit.declaration import Ability, Engine, Group, Text
from echolocate.frontends.dsh.page import words
from echolocate.frontends.dsh.page.fields import engine_fields, field, new_server
from echolocate.net import proxy
from echolocate.routing import readiness
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE, GENERAL, PER_ENGINE
from echolocate.store import StoreError

# Each route's own setting, and the settings drawn above its engines.
_ROUTES: dict[Ability, tuple[str, tuple[str, ...]]] = {
    "search": ("chain", ("mode", "engine")),
    "read": ("readChain", ("cloudRead", "keylessRead")),
    "x": ("xChain", ()),
}
# A setting that is named neither here nor above is drawn under a last heading.
_SECTIONS = {
    Text("Results", "结果"): ("maxResults", "truncateChars", "blockedDomains", "cache"),
    Text("Tools", "工具"): ("xSearchTool", "readPageTool"),
    Text("When an engine is slow or fails", "引擎变慢或出错时"): (
        "cooldown",
        "cooldownSeconds",
        "attemptTimeoutMs",
        "timeoutMs",
        "hedge",
    ),
    Text("Network", "网络"): ("proxy", "allowPrivateNetwork"),
}
_OTHER = Text("Other", "其他")


async def describe(client: AsyncClient) -> dict[str, Any]:
    settings = client.settings()
    shared_state, problems = client.shared_state(settings), _problems(settings)
    try:
        usage = await status.usage(settings, shared_state)
    except StoreError as error:
        usage = []
        problems.append({"cause": words.STORE_TROUBLE, "detail": settings.mask.message(str(error))})
    cooling = [
        {**one, "cause": words.failure(Kind(one["kind"]), settings.mask.message(one["cause"]))}
        for one in await status.cooling(settings, shared_state)
    ]
    now = status.routes_now(settings)
    return {
        "time": time.time(),
        "problems": problems,
        "proxy": settings.mask.message(proxy.describe(settings.general["proxy"], settings.environ)[0]),
        "routes": [_route(settings, ability, now[ability]) for ability in _ROUTES],
        "engines": {FREE: _free(settings)} | {one.id: _engine(settings, one) for one in settings.engines.values()},
        "servers": list(settings.servers),
        "newServer": new_server(),
        "sections": _sections(settings),
        "cooling": cooling,
        "usage": usage,
    }


def mark(settings: Settings, engine: Engine, ability: Ability) -> dict[str, Any]:
    """A word on whether the engine can be asked, and if it cannot, the fix."""
    options = settings.options(engine)
    if why_not_ready := readiness.why_not_ready(settings, engine, ability):
        has = {
            "apiKey": options.keys,
            "baseURL": options.base_url,
            "bin": options.bin and settings.program(options.bin),
        }
        lacks = engine.access.needs if not has.get(engine.access.needs, True) else ""
        text, fix = words.LACKS[lacks]
        return {
            "ready": False,
            "text": text,
            "fix": fix,
            "detail": "" if lacks else settings.mask.message(str(why_not_ready)),
        }
    if readiness.awaits_naming(settings, engine):
        return {"ready": True, "text": words.HAS["chatKey"], "fix": words.AWAITS_NAMING}
    if options.keys:
        return {"ready": True, "good": True, "text": words.HAS["apiKey"]}
    if engine.access.needs == "bin" or engine.group is Group.MCP:
        return {"ready": True, "good": True, "text": words.HAS["bin" if engine.access.needs else "server"]}
    if engine.access.needs and options.base_url:
        return {"ready": True, "good": True, "text": words.HAS["baseURL"]}
    return {"ready": True, "text": words.HAS["nothing"]}


def _route(settings: Settings, ability: Ability, now: dict[str, Any]) -> dict[str, Any]:
    chain, above = _ROUTES[ability]
    marks = {one.id: mark(settings, one, ability) for one in settings.engines.values() if one.can(ability)}
    if ability != "x":
        marks = {FREE: {"ready": True, "text": words.HAS["nothing"]}} | marks
    # `mode` and `engine` have fields of their own, so the list shows the search route without them.
    unset = (chain, *above) if ability == "search" else (chain,)
    automatic = copy.copy(settings)
    automatic.values = {key: value for key, value in settings.values.items() if key not in unset}
    named = dict.fromkeys((settings.general["engine"], *settings[chain]) if ability == "search" else settings[chain])
    reached = [ability, "search"] if ability == "x" and now["automatic"] else [ability]
    # A reader of one site leads the route, but drawing it first would say that it gets every address.
    aside = [name for name in now["engines"] if ability == "read" and settings.engines[name].hosts]
    return {
        "ability": ability,
        "members": now["members"],
        "path": [name for name in _members(settings, ability, now) if name not in aside],
        "skipped": [
            name for name in named if name in marks and not marks[name]["ready"] and name not in now["members"]
        ],
        "recipients": [one for what in reached for one in status.recipients(settings) if what in one["receives"]],
        "remark": words.one_site([settings.engines[name] for name in aside]) or _remark(settings, ability, now),
        "chain": field(settings, chain, GENERAL[chain]),
        "automatic": _members(settings, ability, status.routes_now(automatic)[ability]),
        "marks": [{"engine": name, **state} for name, state in marks.items()],
        "fields": [field(settings, key, GENERAL[key]) for key in above],
    }


def _members(settings: Settings, ability: Ability, route: dict[str, Any]) -> list[str]:
    """The route's members. Where `free` stands for only some of its engines they are named: saved, it means all."""
    free = [one.id for one in settings.engines.values() if one.group is Group.FREE and one.can(ability)]
    whole = all(name in route["engines"] for name in free if settings[f"{name}.enabled"])
    return list(route["members"] if whole or FREE not in route["members"] else route["engines"])


def _remark(settings: Settings, ability: Ability, now: dict[str, Any]) -> Text | None:
    if ability == "search" and settings.general["mode"] != GENERAL["mode"].default:
        return words.CHOICES["mode"][settings.general["mode"]][0]
    return words.STAND_IN if ability == "x" and now["automatic"] else None


def _engine(settings: Settings, engine: Engine) -> dict[str, Any]:
    return {
        "id": engine.id,
        "label": engine.description.label,
        "group": words.GROUPS[engine.group],
        "about": engine.description.about,
        "cost": engine.description.cost,
        "link": engine.access.key_url
        and {"url": engine.access.key_url, "text": words.GET["apiKey" if engine.takes_key else ""]},
        "testable": engine.can("search") or engine.can("x"),
        "fields": engine_fields(settings, engine),
    }


def _free(settings: Settings) -> dict[str, Any]:
    return {
        "id": FREE,
        "label": words.FREE_LABEL,
        "group": words.GROUPS[Group.FREE],
        "about": words.FREE_ABOUT,
        "members": [engine.id for engine in settings.engines.values() if engine.group is Group.FREE],
        "fields": [field(settings, f"{FREE}.enabled", PER_ENGINE["enabled"]) | {"advanced": True}],
    }


def _sections(settings: Settings) -> list[dict[str, Any]]:
    placed = {key for chain, above in _ROUTES.values() for key in (chain, *above)}.union(*_SECTIONS.values())
    sections = _SECTIONS | {_OTHER: tuple(key for key in GENERAL if key not in placed)}
    return [
        {"title": title, "fields": [field(settings, key, GENERAL[key]) for key in keys]}
        for title, keys in sections.items()
        if keys
    ]


def _problems(settings: Settings) -> list[dict[str, Any]]:
    """Stored values that make no sense. `reset` is the key that removes one, unless it comes from a variable."""
    try:
        settings.check()
        refusal = ""
    except SettingsError as error:
        refusal = str(error)
    return [
        {
            "cause": words.IGNORED if key in settings.unknown else words.STOPS if text in refusal else words.UNUSABLE,
            "detail": settings.mask.message(text),
            "reset": key if text.startswith(str(settings.home)) and settings.mask.message(key) == key else None,
        }
        for key, text in (settings.problems | settings.unknown).items()
    ]
