"""The three routes on the page: at the top as they are, in the lists as they would be, and the difference."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from echolocate.core.failure import Kind
from echolocate.core.fix import Fix
from echolocate.engines import discover
from echolocate.engines.kit.declaration import Ability, Engine, Group, Text
from echolocate.frontends.dsh import explain
from echolocate.frontends.dsh.page import words
from echolocate.frontends.dsh.page.fields import field
from echolocate.frontends.dsh.places import ROUTES, TABS, label_of, labels_of, listed
from echolocate.routing import readiness
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE, GENERAL
from echolocate.status import NextRoute, PassedOver, Recipient, route_changes
from echolocate.text.urls import host_of

Json = dict[str, Any]
Cooling = Sequence[Mapping[str, Any]]
"""As `status.cooling` gives it."""
NextRoutes = Mapping[Ability, NextRoute]

_WAITING = ("not-ready", "broken", "cooling", "limit")
"""An engine that is passed over for one of these is still on the route."""


def next_call(settings: Settings, ability: Ability, route: NextRoute, cooling: Cooling) -> Json:
    # A reader of one site leads the route, but drawing it first would say that it gets every address.
    for_one_site = [step.engine for step in route.steps if step.hosts]
    remarks = []
    if for_one_site:
        remarks.append(_sentence(words.FOR_ONE_SITE, names=labels_of(settings, for_one_site)))
    if ability == "search" and settings.general["mode"] != GENERAL["mode"].default:
        remarks.append(words.CHOICES["mode"][settings.general["mode"]][0])
    if route.stand_in:
        remarks.append(words.STAND_IN)
    return {
        "ability": ability,
        "path": [name for name in _members(settings, ability, route) if name not in for_one_site],
        "onlyCooling": _only_cooling(route),
        "remarks": remarks,
        "recipients": list(dict.fromkeys(map(_recipient, route.recipients))),
        "passedOver": passed_over(settings, ability, route, cooling),
    }


def passed_over(settings: Settings, ability: Ability, route: NextRoute, cooling: Cooling) -> list[Json]:
    """The engines that the user would expect to be asked, each with the reason why it is not."""
    kinds = {(one["engine"], one["keyIndex"]): Kind(one["kind"]) for one in cooling if one["ability"] == ability}
    found = []
    for passed in route.passed_over:
        if not _is_news(settings, ability, passed):
            continue
        cause = _tag(passed)
        if kind := passed.reason == "cooling" and kinds.get((passed.engine, passed.key_index)):
            cause = _sentence(words.COOLING, cause=Text(**explain.cause(kind)))
        entry = {"engine": passed.engine, "keyIndex": passed.key_index, "cause": cause, "until": passed.until}
        place = passed.fix and explain.place(settings, passed.fix)
        found.append(entry | {"cooling": passed.reason == "cooling", "place": place})
    return found


def editor(saved: Settings, draft: Settings, ability: Ability, route: NextRoute) -> Json:
    """`route` is the draft's. The fields have their saved values, over which the page lays its changes."""
    chain, above = ROUTES[ability]
    chosen = _chosen(draft, ability, route)
    passed = {one.engine: one for one in route.passed_over if one.engine not in {step.engine for step in route.steps}}
    marks = []
    if ability != "x":
        marks.append({"engine": FREE, "ticked": FREE in chosen, "ready": True, "text": words.HAS[""]})
    for engine in draft.engines.values():
        if not engine.can(ability):
            continue
        own_passing, within = passed.get(engine.id), _holder(draft, engine, chosen)
        if within == FREE:
            ticked = not own_passing or own_passing.reason != "off"
        else:
            ticked = draft.options(engine).enabled if within else engine.id in chosen
        mark = _mark(draft, engine, ability, own_passing, ticked)
        marks.append(mark | {"within": within, "aside": _aside(draft, engine, ability)})
    return {
        "ability": ability,
        "automatic": not draft[chain],
        "chosen": chosen,
        "marks": marks,
        "chain": field(saved, chain, GENERAL[chain]),
        "fields": [field(saved, key, GENERAL[key]) for key in above],
    }


def effects(draft: Settings, before: NextRoutes, after: NextRoutes) -> list[Json]:
    """What saving would alter in who answers and who receives traffic. Losses come first."""
    found = [{"text": text, "loss": loss} for text, loss in _effects(draft, before, after)]
    return sorted(found, key=lambda effect: not effect["loss"])


def _effects(draft: Settings, before: NextRoutes, after: NextRoutes) -> Iterator[tuple[Text, bool]]:
    newcomers: dict[Text, None] = {}
    for change in route_changes(before, after):
        tab, route = TABS[change.ability], after[change.ability]
        if change.lost:
            template = words.LOSES if route.steps or _only_cooling(route) else words.LOSES_ALL
            yield _sentence(template, route=tab, names=labels_of(draft, change.lost)), True
        if change.first_after and change.first_after != change.first_before and change.ability != "read":
            yield _sentence(words.GOES_FIRST, route=tab, names=label_of(draft, change.first_after)), False
        if gained := [name for name in change.gained if name != change.first_after or change.ability == "read"]:
            yield _sentence(words.GAINS, route=tab, names=labels_of(draft, gained)), False
        newcomers |= dict.fromkeys(map(_recipient, change.new_recipients))
    if newcomers:
        yield _sentence(words.NEW_RECIPIENTS, names=listed(newcomers)), False


def _only_cooling(route: NextRoute) -> bool:
    """With nobody else to ask, a call tries the cooling engines after all."""
    return not route.steps and any(one.reason == "cooling" for one in route.passed_over)


def _members(settings: Settings, ability: Ability, route: NextRoute) -> list[str]:
    """Where `free` stands for only some of its engines, they are named: in a saved route it means them all."""
    left_out = [one.engine for one in route.passed_over if one.reason == "not-chosen"]
    is_partial = any(settings.engines[name].group is Group.FREE for name in left_out)
    return [step.engine for step in route.steps] if is_partial else list(route.members)


def _chosen(settings: Settings, ability: Ability, route: NextRoute) -> list[str]:
    """The ticked engines in their order, those that cannot be asked just now included."""
    if named := settings[ROUTES[ability][0]]:
        leader = settings.general["engine"]
        can_lead = settings.engines[leader].can(ability) if leader in settings.engines else ability == "search"
        first = [leader] if leader and can_lead and ability != "read" else []
        return list(dict.fromkeys([*first, *named]))
    members = _members(settings, ability, route)
    if any(step.stage == "local" for step in route.steps):
        members = [name for name in members if name == FREE or not is_site_reader(settings.engines[name])]
    waiting = [
        FREE if settings.engines[one.engine].group is Group.FREE and ability == "search" else one.engine
        for one in route.passed_over
        if one.engine and one.reason in _WAITING and _is_wanted(settings, one)
    ]
    waiting = [name for name in waiting if name not in members and not (FREE in members and _is_free(settings, name))]
    return list(dict.fromkeys([*members, *waiting] if ability == "read" else [*waiting, *members]))


def is_site_reader(engine: Engine) -> bool:
    """Such a reader comes with the local one, and has its own switch."""
    return engine.stage == "site" and not engine.is_third_party


def _holder(settings: Settings, engine: Engine, chosen: Sequence[str]) -> str:
    """The ticked row in whose card this engine is listed, or "" if it has a row of its own."""
    if engine.id in chosen:
        return ""
    if is_site_reader(engine):
        return next((name for name in chosen if name != FREE and settings.engines[name].stage == "local"), "")
    return FREE if engine.group is Group.FREE and FREE in chosen else ""


def _aside(settings: Settings, engine: Engine, ability: Ability) -> Text | None:
    if ability == "read" and engine.hosts:
        return _sentence(words.ONLY_FOR, host=Text(engine.hosts[0], engine.hosts[0]))
    if engine.stage == "local":
        readers = [one.id for one in settings.engines.values() if is_site_reader(one) and settings.options(one).enabled]
        return _sentence(words.WITH_READERS, names=labels_of(settings, readers)) if readers else None
    return None


def _mark(settings: Settings, engine: Engine, ability: Ability, passed: PassedOver | None, ticked: bool) -> Json:
    """A word on whether the engine would be asked, and what stands in its way."""
    mark = {"engine": engine.id, "ticked": ticked, "testable": ability != "read" or not engine.hosts}
    obstacle = readiness.why_not_ready(settings, engine, ability)
    if engine.access.chat_key_env and not settings.options(engine).keys and not readiness.is_named(settings, engine):
        # dsh has not been asked for the chat key, so there may be none.
        names = listed(Text(one, one) for one in engine.access.chat_key_env)
        return mark | {"ready": False, "text": words.NEEDS_KEY, "advice": _sentence(words.AWAITS_NAMING, names=names)}
    if obstacle:
        passed = PassedOver(engine.id, obstacle.reason, obstacle.cause, obstacle.fix, ticked, None, None)
    if passed and (obstacle or ticked or passed.reason in words.PASSED_OVER):
        is_evident = _lacking(passed.fix) in ("apiKey", "baseURL") and passed.reason == "not-ready"
        advice = None if is_evident else explain.sentence(passed.cause, passed.fix.advice if passed.fix else "")
        return mark | {"ready": not obstacle, "passedOver": True, "text": _tag(passed), "advice": advice}
    has = _what_it_has(settings, engine)
    return mark | {"ready": True, "good": bool(has), "text": words.HAS[has]}


def _what_it_has(settings: Settings, engine: Engine) -> str:
    """What the user gave a ready engine, or "" if it needs nothing."""
    options = settings.options(engine)
    if options.keys:
        return "apiKey"
    if engine.group is Group.MCP:
        return "server"
    if engine.access.needs == "bin" or engine.stage == "browser":
        return "bin"
    return "baseURL" if engine.access.needs and options.base_url else ""


def _tag(passed: PassedOver) -> Text:
    if passed.reason == "not-ready" and _lacking(passed.fix) in words.LACKS:
        return words.LACKS[_lacking(passed.fix)]
    return words.PASSED_OVER.get(passed.reason, words.NOT_ASKED)


def _lacking(fix: Fix | None) -> str:
    return fix.setting.rpartition(".")[2] if fix else ""


def _is_news(settings: Settings, ability: Ability, passed: PassedOver) -> bool:
    """Whether the user would expect this engine to be asked. One that they left out themselves needs no word."""
    if not passed.engine:
        return False  # the notice above the routes tells of it
    if passed.reason in _WAITING:
        return _is_wanted(settings, passed)
    return passed.engine in settings[ROUTES[ability][0]]


def _is_wanted(settings: Settings, passed: PassedOver) -> bool:
    engine = settings.engines[passed.engine]
    if readiness.is_named(settings, engine):
        return True
    # A chat model's variables are in the environment for another program.
    is_borrowed = engine.access.chat_key_env and f"{engine.id}.apiKey" not in settings.stored
    return passed.expected and settings.options(engine).enabled and not is_borrowed


def _is_free(settings: Settings, name: str) -> bool:
    return name in settings.engines and settings.engines[name].group is Group.FREE


def _recipient(recipient: Recipient) -> Text:
    """A vendor by its name, and anybody else by their host as well."""
    usual = {host_of(origin) for engine in discover().values() for origin in (engine.origin, engine.read_origin)}
    name = Text(recipient.name, words.RECIPIENTS_IN_CHINESE.get(recipient.name, recipient.name))
    if not recipient.host or recipient.host in (*usual, recipient.name):
        return name
    return Text(f"{name.en} ({recipient.host})", f"{name.zh}（{recipient.host}）")


def _sentence(template: Text, **values: Text) -> Text:
    return Text(
        template.en.format(**{name: value.en for name, value in values.items()}),
        template.zh.format(**{name: value.zh for name, value in values.items()}),
    )
