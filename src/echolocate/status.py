"""The truth about now, as data: what `doctor` prints and the settings page draws."""

from __future__ import annotations

import asyncio
import platform
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, EcholocateError, UsageError
from echolocate.core.failure import Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.core.results import ReadResult, SearchResult
from echolocate.core.version import __version__
from echolocate.engines.kit.declaration import Ability, Engine, Group, Stage
from echolocate.net import proxy
from echolocate.routing import ordering, readiness, routes
from echolocate.routing.ordering import Candidate
from echolocate.routing.route import Obstacle, Reason, Route, RouteStep
from echolocate.routing.router import CLOUD_NEVER
from echolocate.routing.shared_state import COUNTS_LOST, SharedState, limit_reached, limit_unknown
from echolocate.settings.current import Settings
from echolocate.settings.schema import CHAINS, FREE
from echolocate.store import StoreError
from echolocate.text.urls import host_of

ABILITIES: tuple[Ability, ...] = ("search", "x", "read")
PROBE_QUERY = "echolocation"
PROBE_URL = "https://example.com/"
_NEEDS_ONE = Note("A route needs at least one engine.", "路线至少需要一个引擎。")
_FORGETFUL = Note(
    "The team's store runs without `appendonly yes`, so a restart can lose the month's usage counts.",
    "团队存储未开启 `appendonly yes`，重启可能丢失本月的用量计数。",
)
_APPEND_ONLY = Fix(Note("set `appendonly yes` in the server's configuration", "在服务器配置中设置 `appendonly yes`"))


class Step(NamedTuple):
    engine: str
    member: str
    """`free` for the engines that take turns under that name, else the engine's id."""
    stage: Stage
    hosts: tuple[str, ...]
    """If there are any, it reads only these sites."""
    last_resort: bool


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


class RouteChange(NamedTuple):
    ability: Ability
    first_before: str
    first_after: str
    gained: list[str]
    lost: list[str]
    new_recipients: list[Recipient]
    former_recipients: list[Recipient]


class Problem(NamedTuple):
    cause: str
    fix: Fix | None = None
    key: str = ""
    stops_calls: bool = False


class Probe(NamedTuple):
    engine: str
    ability: Ability
    ok: bool
    seconds: float | None = None
    count: int = 0  # type: ignore[assignment]  # hides tuple.count, which nobody wants of a probe
    error: str = ""
    kind: Kind | None = None
    fix: Fix | None = None
    sample: str | None = None
    warnings: tuple[str, ...] = ()


class Checkup(NamedTuple):
    probes: list[Probe]
    report: str
    """Plain text to copy into a bug report. It holds no key, password, path or address of the user's."""


# Routes.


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
    if found["x"].automatic and found["search"].steps:
        found["x"] = found["x"]._replace(stand_in=True, recipients=found["x"].recipients + found["search"].recipients)
    return found


def route_changes(before: Mapping[Ability, NextRoute], after: Mapping[Ability, NextRoute]) -> list[RouteChange]:
    """How who answers, and who receives traffic, differs between two results of `next_routes`."""

    def first(route: NextRoute) -> str:
        return next((step.member for step in route.steps if not step.hosts), "")

    def engines_only_in(route: NextRoute, other: NextRoute) -> list[str]:
        return [step.engine for step in route.steps if all(step.engine != one.engine for one in other.steps)]

    def recipients_only_in(route: NextRoute, other: NextRoute) -> list[Recipient]:
        return [one for one in route.recipients if all(one[:2] != known[:2] for known in other.recipients)]

    changes = []
    for ability in ABILITIES:
        old, new = before[ability], after[ability]
        gained, lost = engines_only_in(new, old), engines_only_in(old, new)
        joined, left = recipients_only_in(new, old), recipients_only_in(old, new)
        if first(old) != first(new) or gained or lost or joined or left:
            changes.append(RouteChange(ability, first(old), first(new), gained, lost, joined, left))
    return changes


def tick(settings: Settings, ability: Ability, name: str, on: bool) -> dict[str, object]:
    """The changes that put an engine, or `free`, on one route or take it off. An automatic route stays automatic."""
    changes: dict[str, object] = {}
    engine, key = settings.engines.get(name), CHAINS[ability]
    chain = list(settings[key])
    main_ability = _abilities(engine)[0] if engine else "search"
    if not on and settings.general["engine"] == name and ability == main_ability:
        changes["engine"] = None
    is_in_free = engine is not None and engine.group is Group.FREE and FREE in chain and name not in chain
    if (not chain or is_in_free) and ability == main_ability:
        return changes | {f"{name}.enabled": on}

    # `enabled` would change the engine's other route too, so this route is spelled out.
    if not chain or is_in_free:
        steps = [
            step for step in _route(settings, ability).steps if step.engine.is_third_party or not step.engine.hosts
        ]
        if on and any(name in (step.member, step.engine.id) for step in steps):
            return changes
        splits_free = any(step.engine is engine and step.member == FREE for step in steps)
        chain = list(dict.fromkeys(step.engine.id if splits_free else step.member for step in steps))
    if on and name not in chain:
        own_readers = [one for one in chain if one != FREE and not settings.engines[one].is_third_party]
        goes_last = engine is None or routes.router_for(settings).is_last_resort(engine)
        chain.insert(len(chain) if goes_last else len(own_readers) if name != "local" else 0, name)
    elif not on and name in chain:
        chain.remove(name)
    if not chain:
        raise UsageError(_NEEDS_ONE)
    return changes | {key: chain}


def recipients(settings: Settings) -> list[Recipient]:
    """Who can receive a query or an address under these settings."""
    found: dict[tuple[str, str], tuple[str, ...]] = {}
    for ability in ABILITIES:
        for name, host, receives in _recipients(settings, _route(settings, ability).engines, ability):
            found[name, host] = found.get((name, host), ()) + receives
    return [Recipient(name, host, receives) for (name, host), receives in found.items()]


def _route(settings: Settings, ability: Ability) -> Route:
    router = routes.router_for(settings)
    if ability == "read":
        return router.read()
    return router.x() if ability == "x" else router.search()


async def _next_route(
    settings: Settings, shared_state: SharedState, ability: Ability, spent: Mapping[str, Obstacle]
) -> NextRoute:
    route, now = _route(settings, ability), shared_state.clock()
    steps, passed_over = [], []
    for step in route.steps:
        obstacle = spent.get(step.engine.id)
        if ability == "read" and step.engine.stage == "cloud" and settings.general["cloudRead"] == "never":
            obstacle = CLOUD_NEVER
        if obstacle:
            passed_over.append(PassedOver(step.engine.id, *obstacle))
        else:
            steps.append(step)
    candidates = await ordering.with_health(_candidates(settings, steps, ability), settings, shared_state)
    for one in candidates:
        if one.cooling:
            cause, fix = ordering.cooling_note(one, now), Fix(action="clear-state")
            passed_over.append(
                PassedOver(one.engine.id, "cooling", cause, fix, True, one.shown_key_index, one.health.until)
            )
    available = [one for one in candidates if not one.cooling]
    if ability == "search" and settings.general["mode"] == "round-robin":
        available = ordering.rotate_members(available, await shared_state.next_turn(ordering.ROUND_ROBIN_TURN))
    asked = [
        Step(engine.id, member, engine.stage, engine.hosts if ability == "read" else (), is_last_resort)
        for engine, member, is_last_resort, _ in dict.fromkeys(one.step for one in available)
    ]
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
            masked = settings.mask.message(cause)
            yield PassedOver(engine.id, reason, cause if masked == cause else masked, fix, expected)


async def _at_their_limit(settings: Settings, shared_state: SharedState) -> dict[str, Obstacle]:
    limits = {name: limit for name in settings.engines if (limit := settings[f"{name}.monthlyLimit"])}
    try:
        uses = await shared_state.usage() if limits else {}
    except StoreError as error:
        return dict.fromkeys(limits, limit_unknown(error))
    return {name: limit_reached(name, n) for name, n in limits.items() if name in uses and uses[name].calls >= n}


def _recipients(settings: Settings, engines: Iterable[Engine], ability: Ability) -> list[Recipient]:
    found, resolver = [], host_of(settings.general["dohURL"])
    for engine in engines:
        own_host = host_of(settings.options(engine).base_url)
        usual_host = host_of((ability == "read" and engine.read_origin) or engine.origin)
        if engine.is_third_party or own_host or usual_host:
            found.append(Recipient(own_host or engine.vendor, own_host or usual_host, (ability,)))
        elif engine.stage != "site" and resolver:
            found.append(Recipient("DNS over HTTPS", resolver, ("dns",)))
    return list(dict.fromkeys(found))


def _abilities(engine: Engine) -> list[Ability]:
    return [ability for ability in ABILITIES if engine.can(ability)]


def _candidates(settings: Settings, steps: Iterable[RouteStep], ability: Ability) -> list[Candidate]:
    via = settings.general["proxy"]
    return [one for step in steps for one in ordering.candidates_of(step, ability, settings.options(step.engine), via)]


# Problems, cooldowns and usage.


async def problems(settings: Settings, shared_state: SharedState) -> list[Problem]:
    """What is wrong with the settings and the store."""
    found = [
        Problem(text, settings.fix_for(key), key, key in settings.blocking_keys)
        for key, text in (settings.problems | settings.unknown).items()
    ]
    troubles = await shared_state.troubles()
    for error in troubles:
        found.append(Problem(Note("The store is not usable: {why}", "存储不可用：{why}", why=str(error)), error.fix))
    if settings.general["store"] and not troubles:
        if await shared_state.has_lost_counts():
            found.append(Problem(COUNTS_LOST, _APPEND_ONLY))
        elif await shared_state.may_lose_counts():
            found.append(Problem(_FORGETFUL, _APPEND_ONLY))
    mask = settings.mask.message
    return [one if mask(one.cause) == one.cause else one._replace(cause=mask(one.cause)) for one in found]


async def cooling(settings: Settings, shared_state: SharedState) -> list[dict[str, Any]]:
    """Who is cooling under the present keys, until when (Unix time) and why."""
    healths = await shared_state.cooling() if settings.general["cooldown"] else {}
    return [
        {
            "engine": engine.id,
            "ability": candidate.ability,
            "keyIndex": candidate.shown_key_index,
            "until": health.until,
            "kind": health.kind,
            "cause": health.cause,
        }
        for engine in settings.engines.values()
        for candidate in _every_candidate(settings, engine)
        if (health := healths.get(candidate.health_key))
    ]


async def clear_cooldown(
    settings: Settings, shared_state: SharedState, engine: str, key_index: int | None = None
) -> None:
    """Of all of the engine's keys, or of one. Raises `StoreError`."""
    for candidate in _every_candidate(settings, settings.engines[engine]):
        if key_index in (None, candidate.key_index):
            await shared_state.forget_health(candidate.health_key)


def _every_candidate(settings: Settings, engine: Engine) -> list[Candidate]:
    step = RouteStep(engine, engine.id)
    return [one for ability in _abilities(engine) for one in _candidates(settings, [step], ability)]


async def usage(settings: Settings, shared_state: SharedState, month: str = "") -> list[dict[str, Any]]:
    """Each engine that was called in the month. `recent` is its latest outcomes: milliseconds, or -1 for a failure."""
    return [
        {
            "engine": name,
            "calls": use.calls,
            "successes": use.successes,
            "failures": use.failures,
            "hangs": use.hangs,
            "successRate": use.success_rate,
            "latencySeconds": use.latency and round(use.latency, 3),
            "cost": round(use.cost, 6),
            "credits": use.credits,
            "monthlyLimit": settings.options(settings.engines[name]).monthly_limit if name in settings.engines else 0,
            "recent": list(use.recent),
        }
        for name, use in (await shared_state.usage(month)).items()
    ]


# Real calls.


async def check(client: AsyncClient) -> Checkup:
    """Probe every engine in use. A probe contacts no one whom the user kept out."""
    settings = client.settings()
    engines = [] if settings.blocking_keys else _worth_probing(settings)
    probes = await asyncio.gather(*(probe(client, engine) for engine in engines))
    return Checkup(probes, _report(settings, await next_routes(settings, client.shared_state(settings)), probes))


async def probe(client: AsyncClient, engine: Engine, ability: Ability | None = None) -> Probe:
    """One real call on this engine alone: a search for one result, or a read of a small public page."""
    settings, ability = client.settings(), ability or _abilities(engine)[0]
    # Asked by name, an engine with no key hands over to its keyless twin, whose success would prove nothing.
    if obstacle := readiness.why_not_ready(settings, engine, ability):
        cause = settings.mask.message(obstacle.cause)
        return Probe(engine.id, ability, False, error=cause, kind=Kind.SETUP, fix=obstacle.fix)
    result: ReadResult | SearchResult
    try:
        if ability == "read":
            result = await client.read(PROBE_URL, engine=engine.id, fresh=True)
        else:
            search = client.search if ability == "search" else client.search_x
            result = await search(PROBE_QUERY, engine=engine.id, max_results=1, fresh=True)
    except CallFailed as failure:
        failed = Probe(engine.id, ability, False, kind=failure.kind, fix=next(iter(failure.fixes), None))
        if not failure.attempts:
            return failed._replace(error=next(iter(failure.remarks), failure.headline))
        last = failure.attempts[-1]
        return failed._replace(seconds=last.duration, error=last.error or "", fix=last.how_to_fix, sample=last.sample)
    except EcholocateError as error:
        return Probe(engine.id, ability, False, error=settings.mask.message(str(error)), kind=Kind.SETUP)
    count = len(result.items) if isinstance(result, SearchResult) else 1
    return Probe(engine.id, ability, True, result.duration, count, warnings=result.warnings)


def _worth_probing(settings: Settings) -> list[Engine]:
    """The engines that search and are on a route, or that the user set up and left on."""
    routed = {engine for ability in ABILITIES for engine in _route(settings, ability).engines}

    def is_wanted(engine: Engine) -> bool:
        is_on = settings.options(engine).enabled and not readiness.awaits_naming(settings, engine)
        return engine in routed or (is_on and readiness.set_up_by_user(settings, engine))

    return [
        engine
        for engine in settings.engines.values()
        if (ability := _abilities(engine)[0]) != "read"
        if is_wanted(engine) and not readiness.why_not_ready(settings, engine, ability)
    ]


def _report(settings: Settings, next_calls: Mapping[Ability, NextRoute], probes: Iterable[Probe]) -> str:
    """Only names and kinds: a vendor's own words can hold an account's name, or the user's gateway."""
    address, source = proxy.describe(settings.general["proxy"], settings.environ)
    lines = [
        f"echolocate {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}",
        f"Proxy: {address.partition(':')[0]}, from {source}" if address else "Proxy: none",
        f"Mode: {settings.general['mode']}. Settings changed: {', '.join(settings.values) or 'none'}",
    ]
    for ability, route in next_calls.items():
        passed = ", ".join(f"{one.engine or 'all'} ({one.reason})" for one in route.passed_over if one.expected)
        lines.append(f"Route {ability}: {' > '.join(route.members) or 'none'}. Passed over: {passed or 'none'}")
    for one in probes:
        outcome = f"works, {one.count} result(s)" if one.ok else f"failed ({one.kind})"
        lines.append(f"{one.engine}: {outcome}" + ("" if one.seconds is None else f" in {one.seconds:.2f} s"))
    return settings.mask.message("\n".join(lines))
