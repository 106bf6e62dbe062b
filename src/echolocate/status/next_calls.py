"""The routes that the next calls would take, who is passed over and why, and who receives the traffic."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from echolocate.core.failure import Kind
from echolocate.core.fix import Fix
from echolocate.engines.kit.declaration import Ability, Engine, Group
from echolocate.net import doh
from echolocate.routing import ordering, readiness, routes
from echolocate.routing.ordering import Candidate
from echolocate.routing.race import why_left_alone
from echolocate.routing.route import Obstacle, Reason, Route, RouteStep
from echolocate.routing.router import CLOUD_NEVER
from echolocate.routing.shared_state import SharedState, limit_reached, limit_unknown
from echolocate.settings.current import Settings
from echolocate.settings.schema import CHAINS
from echolocate.store import StoreError
from echolocate.text.urls import host_of

ABILITIES: tuple[Ability, ...] = ("search", "x", "read")


class Step(NamedTuple):
    engine: str
    member: str
    """`free` for the engines that take turns under that name, else the engine's id."""
    hosts: tuple[str, ...]
    """If there are any, it serves only these sites."""


class PassedOver(NamedTuple):
    engine: str
    """Empty for a general setting that stops every call."""
    reason: Reason
    cause: str
    fix: Fix | None
    expected: bool = True
    """The user set it up or named it, or it would be on the route as installed."""
    key_index: int | None = None
    until: float | None = None
    kind: Kind | None = None
    """The failure that it is cooling from."""
    is_closed: bool = False
    """It is not asked even when all others have failed."""


class Recipient(NamedTuple):
    name: str
    host: str
    receives: tuple[str, ...]
    """`search` and `x` for queries, `read` for a page's address, and `dns` for its host name."""


class NextRoute(NamedTuple):
    steps: list[Step]
    passed_over: list[PassedOver]
    automatic: bool
    stand_in: bool
    """For X: the web search answers if these do not."""
    recipients: list[Recipient]

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(step.member for step in self.steps))


async def next_routes(settings: Settings, shared_state: SharedState) -> dict[Ability, NextRoute]:
    """The routes that the next calls would take under `settings`, saved or not. No turn is taken."""
    broken = [
        PassedOver("", "broken", settings.mask.message(settings.problems[key]), settings.fix_for(key))
        for key in settings.blocking_keys
    ]
    if broken:
        return {ability: NextRoute([], broken, not settings[CHAINS[ability]], False, []) for ability in ABILITIES}
    spent = await _at_their_limit(settings, shared_state)
    found = {ability: await _next_route(settings, shared_state, ability, spent) for ability in ABILITIES}
    if web_stands_in(settings):
        found["x"] = found["x"]._replace(stand_in=True, recipients=found["x"].recipients + found["search"].recipients)
    return found


def recipients(settings: Settings) -> list[Recipient]:
    """Who can receive a query or an address under these settings."""
    found: dict[tuple[str, str], tuple[str, ...]] = {}
    for ability in ABILITIES:
        for name, host, receives in _recipients(settings, [step.engine for step in in_use(settings, ability)], ability):
            found[name, host] = found.get((name, host), ()) + receives
    return [Recipient(name, host, receives) for (name, host), receives in found.items()]


def in_use(settings: Settings, ability: Ability) -> list[RouteStep]:
    """The engines that a call can reach under these settings, unless a cooldown or a limit holds one back."""
    if settings.blocking_keys:
        return []
    is_local = ability == "read" and settings.general["cloudRead"] == "never"
    return [step for step in route_for(settings, ability).steps if not (is_local and step.engine.stage == "cloud")]


def serves(engine: Engine, ability: Ability) -> bool:
    return engine.can(ability) or bool(hosts_of(engine, ability))


def hosts_of(engine: Engine, ability: Ability) -> tuple[str, ...]:
    """If there are any, the engine serves only these sites."""
    if ability == "search":
        return engine.site_search.hosts if engine.site_search and not engine.search else ()
    return engine.hosts if ability == "read" else ()


def web_stands_in(settings: Settings) -> bool:
    """Whether a search of X that fails goes on to the web."""
    return not route_for(settings, "x").named and any(step.engine.search for step in in_use(settings, "search"))


def route_for(settings: Settings, ability: Ability) -> Route:
    router = routes.router_for(settings)
    if ability == "read":
        return router.read()
    if ability == "x":
        return router.x()
    route = router.search()
    for_one_site = [RouteStep(engine, engine.id) for engine in router.site_searchers() if not engine.search]
    return replace(route, steps=(*route.steps, *for_one_site))


async def _next_route(
    settings: Settings, shared_state: SharedState, ability: Ability, spent: Mapping[str, Obstacle]
) -> NextRoute:
    route, now = route_for(settings, ability), shared_state.clock()
    steps, passed_over = [], []
    for step in route.steps:
        obstacle = spent.get(step.engine.id)
        if ability == "read" and step.engine.stage == "cloud" and settings.general["cloudRead"] == "never":
            obstacle = CLOUD_NEVER
        if obstacle:
            passed_over.append(PassedOver(step.engine.id, *obstacle))
        else:
            steps.append(step)
    candidates = await ordering.with_health(candidates_for(settings, steps, ability), settings, shared_state)
    for one in candidates:
        if one.cooling:
            cause, fix = ordering.cooling_note(one, now), Fix(action="clear-state")
            since = (one.shown_key_index, one.health.until, Kind(one.health.kind))
            is_closed = bool(why_left_alone(one, now))
            passed_over.append(PassedOver(one.engine.id, "cooling", cause, fix, True, *since, is_closed))
    available = [one for one in candidates if not one.cooling]
    if ability == "search" and settings.general["mode"] == "round-robin":
        general = [one for one in available if one.engine.search]
        turn = await shared_state.next_turn(ordering.ROUND_ROBIN_TURN)
        available = ordering.rotate_members(general, turn) + [one for one in available if not one.engine.search]
    in_order = dict.fromkeys(one.step for one in available)
    asked = [Step(step.engine.id, step.member, hosts_of(step.engine, ability)) for step in in_order]
    passed_over += _left_out(settings, route, ability)
    # A cooling engine is still asked when all others fail.
    receiving = _recipients(settings, [step.engine for step in steps], ability)
    return NextRoute(asked, passed_over, not route.named, False, receiving)


def _left_out(settings: Settings, route: Route, ability: Ability) -> Iterable[PassedOver]:
    unready = dict(route.unready)
    for engine in settings.engines.values():
        if engine.id in unready or (engine.can(ability) and engine not in route.engines):
            reason, cause, fix = unready.get(engine.id) or routes.router_for(settings).why_left_out(engine, ability)
            is_set_up = engine.group is not Group.PROGRAM and readiness.set_up_by_user(settings, engine)
            is_default = reason in ("broken", "off", "cloud-never", "keyless-off") and engine.stage == "cloud"
            expected = engine.id in unready or is_default or (is_set_up and reason != "not-named")
            yield PassedOver(engine.id, reason, settings.mask.message(cause), fix, expected)


async def _at_their_limit(settings: Settings, shared_state: SharedState) -> dict[str, Obstacle]:
    limits = {name: limit for name in settings.engines if (limit := settings[f"{name}.monthlyLimit"])}
    try:
        uses = await shared_state.usage() if limits else {}
    except StoreError as error:
        return dict.fromkeys(limits, limit_unknown(error))
    return {name: limit_reached(name, n) for name, n in limits.items() if name in uses and uses[name].calls >= n}


def _recipients(settings: Settings, engines: Iterable[Engine], ability: Ability) -> list[Recipient]:
    found, resolvers = [], doh.servers(settings.general["dohURL"])
    for engine in engines:
        own_host = host_of(settings.options(engine).base_url)
        usual_host = host_of((ability == "read" and engine.read_origin) or engine.origin)
        if engine.is_third_party or own_host or usual_host:
            found.append(Recipient(own_host or engine.vendor, own_host or usual_host, (ability,)))
        elif engine.stage != "site":
            found += [Recipient("DNS over HTTPS", host_of(url), ("dns",)) for url in resolvers]
    return list(dict.fromkeys(found))


def abilities_of(engine: Engine) -> list[Ability]:
    return [ability for ability in ABILITIES if engine.can(ability)]


def candidates_for(settings: Settings, steps: Iterable[RouteStep], ability: Ability) -> list[Candidate]:
    via = settings.general["proxy"]
    return [one for step in steps for one in ordering.candidates_of(step, ability, settings.options(step.engine), via)]
