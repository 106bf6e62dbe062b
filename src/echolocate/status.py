"""The truth about now, as plain data: what `doctor` prints and the settings page draws."""

from __future__ import annotations

from typing import Any

from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, EcholocateError
from echolocate.engines.kit.declaration import Ability, Engine
from echolocate.routing import readiness, routes
from echolocate.routing.ordering import entrants_of
from echolocate.routing.routes import Route, RouteStep
from echolocate.routing.shared_state import SharedState
from echolocate.settings.current import Settings
from echolocate.text.urls import host_of

ABILITIES: tuple[Ability, ...] = ("search", "x", "read")
PROBE_QUERY = "echolocation"


def routes_now(settings: Settings) -> dict[str, dict[str, Any]]:
    """For each ability: the engines in order, and the named ones that have to be skipped."""
    found: dict[str, Route] = {
        "search": routes.search_route(settings),
        "x": routes.x_route(settings),
        "read": routes.read_route(settings),
    }
    return {
        ability: {
            "engines": [stop.engine.id for stop in route.stops],
            "members": list(dict.fromkeys(stop.member for stop in route.stops)),
            "automatic": not route.named,
            "skipped": list(route.skipped),
        }
        for ability, route in found.items()
    }


def recipients(settings: Settings) -> list[dict[str, Any]]:
    """Who can receive a query (`search`, `x`) or a page's address (`read`) under these settings."""
    found: dict[tuple[str, str], list[str]] = {}
    for ability, route in routes_now(settings).items():
        for engine in (settings.engines[name] for name in route["engines"]):
            if engine.is_third_party:
                own = host_of(settings.options(engine).base_url)
                usual = host_of((ability == "read" and engine.read_origin) or engine.origin)
                receives = found.setdefault((own or engine.vendor, own or usual), [])
                receives += [ability] * (ability not in receives)
    return [{"name": name, "host": host, "receives": receives} for (name, host), receives in found.items()]


def engine_state(settings: Settings, engine: Engine) -> dict[str, Any]:
    """Whether the engine is configured for its main ability, and why. Only a probe shows that it works."""
    abilities = [ability for ability in ABILITIES if engine.can(ability)]
    obstacle = readiness.why_not_ready(settings, engine, abilities[0])
    key, options = settings.values.get(f"{engine.id}.apiKey"), settings.options(engine)
    reason, fix = obstacle or ("no key needed", "")
    if not obstacle:
        if key:
            reason = f"{len(key.value)} key{'s' * (len(key.value) > 1)} from {key.variable or 'keys.json'}"
        elif engine.access.needs in ("baseURL", "bin"):
            reason = "address set" if options.base_url else "installed"
        if not options.enabled:
            reason, fix = (
                f"{reason}; switched off for automatic routes",
                f"echolocate config set {engine.id}.enabled on",
            )
        elif readiness.awaits_naming(settings, engine):
            reason += ", which also pays for a chat model, so it is used only when named"
            fix = f"echolocate config set {engine.id}.enabled on"
    return {"id": engine.id, "abilities": abilities, "ready": not obstacle, "reason": reason, "fix": fix}


async def cooling(settings: Settings, shared_state: SharedState) -> list[dict[str, Any]]:
    """Who is resting under the present keys, until when (Unix time) and why."""
    resting = await shared_state.resting() if settings.general["cooldown"] else {}
    return [
        {
            "engine": engine.id,
            "ability": ability,
            "keyIndex": candidate.key_index if len(candidate.options.keys) > 1 else None,
            "until": health.until,
            "kind": health.kind,
            "cause": health.cause,
        }
        for engine in settings.engines.values()
        for ability in ABILITIES
        for candidate in entrants_of(
            RouteStep(engine, engine.id), ability, settings.options(engine), settings.general["proxy"]
        )
        if (health := resting.get(candidate.health_key))
    ]


async def usage(settings: Settings, shared_state: SharedState, month: str = "") -> list[dict[str, Any]]:
    """Each engine that was called in the month. `recent` is its latest outcomes: milliseconds, or -1 for a failure."""
    return [
        {
            "engine": name,
            "calls": use.calls,
            "successes": use.successes,
            "failures": use.failures,
            "latencySeconds": use.latency and round(use.latency, 3),
            "cost": round(use.cost, 6),
            "credits": use.credits,
            "monthlyLimit": settings.options(settings.engines[name]).monthly_limit if name in settings.engines else 0,
            "recent": list(use.recent),
        }
        for name, use in (await shared_state.usage(month)).items()
    ]


def worth_probing(settings: Settings) -> list[Engine]:
    """Ready engines that are on a route or that the user set up. A probe contacts no one whom the user kept out."""
    routed = {name for route in routes_now(settings).values() for name in route["engines"]}
    return [
        engine
        for engine in settings.engines.values()
        for ability in [name for name in ABILITIES[:2] if engine.can(name)][:1]
        if not readiness.why_not_ready(settings, engine, ability)
        and (
            engine.id in routed
            or (readiness.joins_auto_route(settings, engine, ability) and readiness.set_up_by_user(settings, engine))
        )
    ]


async def probe(client: AsyncClient, engine: Engine) -> dict[str, Any]:
    """One real one-result search on this engine alone."""
    search = client.search if engine.can("search") else client.search_x
    try:
        result = await search(PROBE_QUERY, engine=engine.id, max_results=1, fresh=True)
    except CallFailed as failure:
        if failure.attempts:
            last = failure.attempts[-1]
            cause = {"error": last.error, "kind": last.kind, "fix": last.fix or "", "sample": last.sample}
            return {"engine": engine.id, "ok": False, "seconds": round(last.duration, 3), **cause}
        return {"engine": engine.id, "ok": False, "error": str(failure), "kind": failure.kind, "fix": ""}
    except EcholocateError as error:
        return {"engine": engine.id, "ok": False, "error": str(error), "fix": ""}
    outcome = {"count": len(result.items), "seconds": round(result.duration or 0, 3), "warnings": list(result.warnings)}
    return {"engine": result.engine, "ok": True, **outcome}
