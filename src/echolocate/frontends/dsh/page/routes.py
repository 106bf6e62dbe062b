"""The three routes on the page: where the next call goes, and the list that changes it."""

from __future__ import annotations

from typing import Any

from echolocate.core.causes import CAUSES
from echolocate.core.note import Note, clause
from echolocate.engines.kit.declaration import Ability, Engine, Group, Text
from echolocate.frontends.dsh import explain
from echolocate.frontends.dsh.page import words
from echolocate.frontends.dsh.places import label_of, labels_of, recipient_names
from echolocate.routing import readiness
from echolocate.settings.current import Settings
from echolocate.settings.schema import CHAINS, FREE, GENERAL
from echolocate.status import NextRoute, PassedOver
from echolocate.status.intentions import is_automatic, is_on, members
from echolocate.status.next_calls import hosts_of, serves

Json = dict[str, Any]


def next_call(settings: Settings, ability: Ability, route: NextRoute) -> Json:
    remarks: list[Text | Note] = []
    if ability == "search" and settings.general["mode"] != GENERAL["mode"].default:
        remarks.append(words.CHOICES["mode"][settings.general["mode"]][0])
    if names := labels_of(settings, [step.engine for step in route.steps if step.hosts]):
        remarks.append(Note("for their own sites: {names}", "仅用于各自的网站：{names}", names=names))
    if route.stand_in:
        remarks.append(words.STAND_IN)
    cooling = [one for one in route.passed_over if one.reason == "cooling"]
    idle = words.NO_ENGINE
    if cooling:
        idle = words.ALL_CLOSED if all(one.is_closed for one in cooling) else words.ALL_COOLING
    return {
        "path": list(dict.fromkeys(step.member for step in route.steps if not step.hosts)),
        "idle": idle,
        "remarks": remarks,
        "recipients": recipient_names(route.recipients),
        "passedOver": passed_over(settings, ability, route),
    }


def passed_over(settings: Settings, ability: Ability, route: NextRoute) -> list[Json]:
    """The engines that the user would expect to be asked, each with the reason why it is not."""
    named = (*settings[CHAINS[ability]], settings.general["engine"])
    return [
        {
            "engine": one.engine,
            "keyIndex": one.key_index,
            "cause": _tag(one),
            "until": one.until,
            "place": one.fix and explain.place(settings, one.fix),
        }
        for one in route.passed_over
        if one.reason in ("cooling", "limit") or (one.engine and one.engine in named and one.reason != "not-chosen")
    ]


def rows(settings: Settings, ability: Ability, route: NextRoute) -> list[Json]:
    """A row's `part` is where it is drawn: `route`, `pool` (among the free engines), `site` or `other`."""
    order = members(settings, ability)
    able = [engine for engine in settings.engines.values() if serves(engine, ability)]
    found = [_row(settings, ability, route, engine) for engine in able]
    if is_single(settings, ability):  # where only the one engine is asked, whatever the site
        found = [row for row in found if row["on"] or row["part"] != "site"]
    if any(engine.group is Group.FREE for engine in able):
        is_barred = ability == "read" and settings.general["cloudRead"] == "never"
        tag = words.PASSED_OVER["cloud-never"] if is_barred else words.HAS[""]
        found.insert(
            0, {"engine": FREE, "on": FREE in order, "ready": True, "tag": tag, "part": "other", "holdsPool": True}
        )
    on_route = [row | {"part": "route"} for name in order for row in found if row["engine"] == name]
    return on_route + [row for row in found if row["engine"] not in order]


def _row(settings: Settings, ability: Ability, route: NextRoute, engine: Engine) -> Json:
    on, hosts = is_on(settings, ability, engine.id), hosts_of(engine, ability)
    part = "site" if hosts else "pool" if engine.group is Group.FREE else "other"
    row = {"engine": engine.id, "on": on, "part": part, "ready": True, "testable": ability != "read" or not hosts}
    if hosts:
        row["aside"] = Note("Only for {host}", "仅用于 {host}", host=hosts[0])
    obstacle = readiness.why_not_ready(settings, engine, ability)
    if obstacle and on:  # the same vendor's keyless engine answers in its place
        return row | {"ready": False, "tag": label_of(settings, engine.access.keyless_twin)}
    if obstacle:
        lacks = words.LACKS.get(obstacle.fix.setting.rpartition(".")[2]) if obstacle.fix else None
        note = explain.sentence(settings.mask.message(obstacle.cause), obstacle.fix.advice if obstacle.fix else "")
        if obstacle.reason == "off":  # it waits only to be switched on
            return row | {"tag": words.OFF_BY_DEFAULT, "note": note}
        if obstacle.reason == "not-ready" and lacks and not engine.access.unready and engine.access.needs != "bin":
            names = ", ".join(engine.access.chat_key_env)
            return row | {"ready": False, "tag": lacks, "note": words.awaits_naming(names) if names else None}
        return row | {"ready": False, "tag": lacks or words.PASSED_OVER[obstacle.reason], "note": note}
    is_asked = any(step.engine == engine.id for step in route.steps)
    passed = next((one for one in route.passed_over if one.engine == engine.id and not is_asked), None)
    if passed and passed.reason in words.PASSED_OVER:
        return row | {"tag": _tag(passed), "tone": "warn" if on else "", "note": explain.sentence(passed.cause)}
    has = _what_it_has(settings, engine)
    return row | {"tag": words.HAS[has], "tone": "good" if has else ""}


def is_single(settings: Settings, ability: Ability) -> bool:
    return ability == "search" and settings.general["mode"] == "single"


def about(settings: Settings, ability: Ability) -> Json:
    """How the list works under these settings."""
    hint = words.OWN_LIST[ability] if settings[CHAINS[ability]] else words.AUTOMATIC
    return {
        "title": GENERAL[CHAINS[ability]].label,
        "key": CHAINS[ability],
        "hint": words.CHOOSE_ONE if is_single(settings, ability) else hint,
        "single": is_single(settings, ability),
        "automatic": is_automatic(settings, ability),
    }


def _what_it_has(settings: Settings, engine: Engine) -> str:
    """What the user gave a ready engine, or "" if it needs nothing."""
    options = settings.options(engine)
    if options.keys:
        return "apiKey"
    if engine.group is Group.MCP:
        return "server"
    if engine.access.needs == "bin":
        return "bin"
    return "baseURL" if engine.access.needs and options.base_url else ""


def _tag(passed: PassedOver) -> Text | Note:
    if passed.kind:
        cause = clause(CAUSES[passed.kind].what)
        return Note("Cooling: {cause}", "冷却中：{cause}", cause=cause)
    lacks = passed.reason == "not-ready" and passed.fix and words.LACKS.get(passed.fix.setting.rpartition(".")[2])
    return lacks or words.PASSED_OVER.get(passed.reason, words.NOT_ASKED)
