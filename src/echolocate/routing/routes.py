"""Which engines a call may reach, and in what order, from the settings alone. Pure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from echolocate.engine import Ability, Engine, Filter, Group
from echolocate.routing.readiness import obstacle, set_up_by_user, volunteers
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE


class Stop(NamedTuple):
    engine: Engine
    member: str
    """`free` for the engines that take turns under that name, else the engine's id."""
    tier: tuple[int, ...] = ()
    """Turns are taken only among stops of one tier, so that they never undo a preference."""


class Route(NamedTuple):
    stops: tuple[Stop, ...]
    skipped: tuple[str, ...] = ()
    """Why engines that the user named are not among the stops."""
    named: bool = False
    """The user chose exactly these."""


def search_route(
    settings: Settings, chosen: str = "", filters: frozenset[Filter] = frozenset(), chinese: bool = False
) -> Route:
    first = [name for name in [chosen or settings["engine"]] if name and _can(settings, name, "search")]
    if chosen or (settings["mode"] == "single" and settings["engine"]):
        route = _named(settings, [chosen or settings["engine"]], "search", twins=True)
    else:
        route = _named(settings, first, "search", twins=True)
        rest = _named(settings, settings["chain"], "search") if settings["chain"] else _automatic(settings, chinese)
        route = _joined(route, rest)
        if settings["mode"] == "single":
            return _only_first(_preferring(route, filters, pinned=(), named=True))
    return _preferring(route, filters, pinned=first, named=route.named)


def x_route(settings: Settings, chosen: str = "") -> Route:
    if chosen:
        return _named(settings, [chosen] if _can(settings, chosen, "x") else [], "x")
    first = _named(settings, [name for name in [settings["engine"]] if name and _can(settings, name, "x")], "x")
    if settings["xChain"]:
        return _joined(first, _named(settings, settings["xChain"], "x"))
    allowed = confinement(settings)
    engines = [
        engine
        for engine in settings.engines.values()
        if volunteers(settings, engine, "x") and (allowed is None or set_up_by_user(settings, engine))
    ]
    return _joined(first, Route(tuple(Stop(engine, engine.id) for engine in engines)))


def read_route(settings: Settings, url: str = "", chosen: str = "", searched_with: str = "") -> Route:
    """`searched_with` is the `-e` of a search that goes on to read its results: it binds the reading too."""
    searching = [stop.engine for stop in search_route(settings, searched_with).stops]
    if chosen or settings["readChain"]:
        route = _named(settings, [chosen] if chosen else settings["readChain"], "read", twins=bool(chosen))
        stops = [stop for stop in route.stops if _takes(stop.engine, url)]
        if searched_with:
            stops = [stop for stop in stops if stop.engine in searching or stop.engine.group is Group.LOCAL]
        return route._replace(stops=tuple(stops))

    allowed = {engine.id for engine in searching} if searched_with else confinement(settings)
    named = {engine.id for engine in searching} | set(settings["xChain"])

    def may_read(engine: Engine) -> bool:
        if engine.group is Group.LOCAL:
            return settings.options(engine).enabled
        if settings["cloudRead"] == "never" or engine.reads_when_named or not _takes(engine, url):
            return False
        if not (settings["keylessRead"] or settings.options(engine).keys or settings.options(engine).base_url):
            return False
        own_x = engine.can("x") and not searched_with and (engine.id in named or set_up_by_user(settings, engine))
        ready = volunteers(settings, engine, "read") or (engine.id in named and not obstacle(settings, engine, "read"))
        return engine.can("read") and ready and (allowed is None or engine.id in allowed or own_x)

    def place(engine: Engine) -> tuple[int, ...]:
        """One site's own reader, `local`, the vendors that the user searches with, then the rest."""
        if engine.reads_only or engine.group is Group.LOCAL:
            return (0, engine.group is Group.LOCAL)
        if engine.group is Group.FREE:
            return (2, 0)
        return (1, searching.index(engine)) if engine in searching else (1 if settings.options(engine).keys else 3, 99)

    readers = sorted(filter(may_read, settings.engines.values()), key=place)
    return Route(tuple(Stop(engine, FREE if engine.group is Group.FREE else engine.id) for engine in readers))


def confinement(settings: Settings) -> set[str] | None:
    """The engines to which `chain` or `single` confines all traffic; None when nothing does."""
    if not settings["chain"] and settings["mode"] != "single":
        return None
    return {stop.engine.id for stop in search_route(settings).stops}


def _can(settings: Settings, name: str, ability: Ability) -> bool:
    return ability != "x" if name == FREE else settings.engines[name].can(ability)


def _takes(engine: Engine, url: str) -> bool:
    return engine.reads_only is None or not url or engine.reads_only(url)


def _free(settings: Settings, ability: Ability, named: bool) -> list[Stop]:
    """`free.enabled off` keeps the group out of the automatic routes only."""
    return [
        Stop(engine, FREE)
        for engine in settings.engines.values()
        if engine.group is Group.FREE
        and engine.can(ability)
        and (settings[f"{engine.id}.enabled"] if named else settings.options(engine).enabled)
        and not obstacle(settings, engine, ability)
    ]


def _named(settings: Settings, names: Iterable[str], ability: Ability, twins: bool = False) -> Route:
    stops, skipped = [], []
    for name in names:
        if name == FREE:
            stops += _free(settings, ability, named=True)
            continue
        engine = settings.engines[name]
        blocked = obstacle(settings, engine, ability) if engine.can(ability) else "it has no such ability"
        if not blocked:
            stops.append(Stop(engine, name))
        elif twins and engine.keyless_twin and not settings.options(engine).keys and not settings.problems:
            stops.append(Stop(settings.engines[engine.keyless_twin], name))
        else:
            skipped.append(f"{name} was skipped: {blocked}.")
    return Route(tuple(stops), tuple(skipped), named=True)


def _automatic(settings: Settings, chinese: bool) -> Route:
    ready = [
        Stop(engine, engine.id)
        for engine in settings.engines.values()
        if engine.group is not Group.FREE and volunteers(settings, engine, "search")
    ]
    programs = [stop for stop in ready if stop.engine.group is Group.PROGRAM]
    keyed = [stop for stop in ready if stop not in programs]
    keyed.sort(key=lambda stop: not (chinese and stop.engine.group is Group.CHINA))
    return Route((*keyed, *_free(settings, "search", named=False), *programs))


def _joined(first: Route, rest: Route) -> Route:
    stops = {stop.engine.id: stop for stop in reversed((*first.stops, *rest.stops))}
    ordered = dict.fromkeys(stop.engine.id for stop in (*first.stops, *rest.stops))
    return Route(tuple(stops[name] for name in ordered), tuple(dict.fromkeys(first.skipped + rest.skipped)), rest.named)


def _only_first(route: Route) -> Route:
    return route._replace(stops=tuple(stop for stop in route.stops if stop.member == route.stops[0].member), named=True)


def _preferring(route: Route, filters: frozenset[Filter], pinned: Sequence[str], named: bool) -> Route:
    """Engines that apply the filters themselves go first: anywhere in an automatic route, within `free` in any."""
    wanted = filters - {Filter.EXCLUDE_SITES}  # excluding works as well here as at the vendor
    members = list(dict.fromkeys(stop.member for stop in route.stops))

    def tier(stop: Stop) -> tuple[int, int, int]:
        lacking = len(wanted - stop.engine.filters)
        standing = 0 if stop.member in pinned else 2 if stop.engine.group is Group.PROGRAM and not named else 1
        return standing, 0 if named else lacking, lacking if stop.member == FREE else 0

    stops = [stop._replace(tier=tier(stop)) for stop in route.stops]
    stops.sort(key=lambda stop: (stop.tier[:2], members.index(stop.member), stop.tier[2]))
    return route._replace(stops=tuple(stops))
