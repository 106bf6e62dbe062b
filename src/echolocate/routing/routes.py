"""Which engines a call may reach, and in what order, from the settings alone. Pure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from echolocate.engines.kit.declaration import Ability, Engine, Filter, Group, Stage
from echolocate.routing.readiness import joins_auto_route, set_up_by_user, why_not_ready
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE


class RouteStep(NamedTuple):
    engine: Engine
    member: str
    """`free` for the engines that take turns under that name, else the engine's id."""
    tier: tuple[int, ...] = ()
    """Turns are taken only among stops of one tier, so that they never undo a preference."""


class Route(NamedTuple):
    stops: tuple[RouteStep, ...]
    skipped: tuple[str, ...] = ()
    """Why engines that the user named are not among the stops."""
    named: bool = False
    """The user chose exactly these."""


def search_route(
    settings: Settings, chosen: str = "", filters: frozenset[Filter] = frozenset(), chinese: bool = False
) -> Route:
    first = [name for name in [chosen or settings.general["engine"]] if name and _can(settings, name, "search")]
    if chosen or (settings.general["mode"] == "single" and settings.general["engine"]):
        route = _named(settings, [chosen or settings.general["engine"]], "search", twins=True)
    else:
        route = _named(settings, first, "search", twins=True)
        rest = (
            _named(settings, settings.general["chain"], "search")
            if settings.general["chain"]
            else _automatic(settings, chinese)
        )
        route = _joined(route, rest)
        if settings.general["mode"] == "single":
            return _only_first(_preferring(route, filters, pinned=(), named=True))
    return _preferring(route, filters, pinned=first, named=route.named)


def x_route(settings: Settings, chosen: str = "") -> Route:
    if chosen:
        return _named(settings, [chosen] if _can(settings, chosen, "x") else [], "x")
    first = _named(settings, [name for name in [settings.general["engine"]] if name and _can(settings, name, "x")], "x")
    if settings.general["xChain"]:
        return _joined(first, _named(settings, settings.general["xChain"], "x"))
    allowed = confinement(settings)
    engines = [
        engine
        for engine in settings.engines.values()
        if joins_auto_route(settings, engine, "x") and (allowed is None or set_up_by_user(settings, engine))
    ]
    return _joined(first, Route(tuple(RouteStep(engine, engine.id) for engine in engines)))


def read_route(settings: Settings, url: str = "", chosen: str = "", searched_with: str = "") -> Route:
    """`searched_with` is the `-e` of a search that goes on to read its results: it binds the reading too."""
    searching = [stop.engine for stop in search_route(settings, searched_with).stops]
    if chosen or settings.general["readChain"]:
        route = _named(settings, [chosen] if chosen else settings.general["readChain"], "read", twins=bool(chosen))
        stops = [stop for stop in route.stops if _takes(stop.engine, url)]
        if searched_with:
            stops = [stop for stop in stops if stop.engine in searching or not stop.engine.is_third_party]
        return route._replace(stops=tuple(_with_site_readers(settings, stops, url)))

    allowed = {engine.id for engine in searching} if searched_with else confinement(settings)
    named = {engine.id for engine in searching} | set(settings.general["xChain"])

    def may_read(engine: Engine) -> bool:
        if not engine.is_third_party:
            return _takes(engine, url) and joins_auto_route(settings, engine, "read")
        if settings.general["cloudRead"] == "never" or engine.reads_when_named or not _takes(engine, url):
            return False
        if not (settings.general["keylessRead"] or settings.options(engine).keys or settings.options(engine).base_url):
            return False
        own_x = engine.can("x") and not searched_with and (engine.id in named or set_up_by_user(settings, engine))
        ready = joins_auto_route(settings, engine, "read") or (
            engine.id in named and not why_not_ready(settings, engine, "read")
        )
        return engine.can("read") and ready and (allowed is None or engine.id in allowed or own_x)

    def place(engine: Engine) -> tuple[int, ...]:
        """One site's own reader, `local`, the vendors that the user searches with, then the rest."""
        if engine.stage != "cloud":
            return (0, get_args(Stage).index(engine.stage))
        if engine.group is Group.FREE:
            return (2, 0)
        return (1, searching.index(engine)) if engine in searching else (1 if settings.options(engine).keys else 3, 99)

    readers = sorted(filter(may_read, settings.engines.values()), key=place)
    return Route(tuple(RouteStep(engine, FREE if engine.group is Group.FREE else engine.id) for engine in readers))


def confinement(settings: Settings) -> set[str] | None:
    """The engines to which `chain` or `single` confines all traffic; None when nothing does."""
    if not settings.general["chain"] and settings.general["mode"] != "single":
        return None
    return {stop.engine.id for stop in search_route(settings).stops}


def _can(settings: Settings, name: str, ability: Ability) -> bool:
    return ability != "x" if name == FREE else settings.engines[name].can(ability)


def _takes(engine: Engine, url: str) -> bool:
    return not url or engine.takes(url)


def _with_site_readers(settings: Settings, stops: list[RouteStep], url: str) -> list[RouteStep]:
    """A route that reads locally also has the readers that ask only the page's own site, ahead of `local`."""
    named = [stop.engine for stop in stops]
    place = next((index for index, engine in enumerate(named) if engine.stage == "local"), None)
    if place is None or not url:
        return stops
    own = [
        RouteStep(engine, engine.id)
        for engine in settings.engines.values()
        if engine.stage == "site"
        and not engine.is_third_party
        and engine not in named
        and engine.takes(url)
        and joins_auto_route(settings, engine, "read")
    ]
    return [*stops[:place], *own, *stops[place:]]


def _free(settings: Settings, ability: Ability, named: bool) -> list[RouteStep]:
    """`free.enabled off` keeps the group out of the automatic routes only."""
    return [
        RouteStep(engine, FREE)
        for engine in settings.engines.values()
        if engine.group is Group.FREE
        and engine.can(ability)
        and (settings[f"{engine.id}.enabled"] if named else settings.options(engine).enabled)
        and not why_not_ready(settings, engine, ability)
    ]


def _named(settings: Settings, names: Iterable[str], ability: Ability, twins: bool = False) -> Route:
    stops, skipped = [], []
    for name in names:
        if name == FREE:
            stops += _free(settings, ability, named=True)
            continue
        engine = settings.engines[name]
        blocked = why_not_ready(settings, engine, ability) if engine.can(ability) else "it has no such ability"
        if not blocked:
            stops.append(RouteStep(engine, name))
        elif twins and engine.access.keyless_twin and not settings.options(engine).keys and not settings.problems:
            stops.append(RouteStep(settings.engines[engine.access.keyless_twin], name))
        else:
            skipped.append(f"{name} was skipped: {blocked}.")
    return Route(tuple(stops), tuple(skipped), named=True)


def _automatic(settings: Settings, chinese: bool) -> Route:
    ready = [
        RouteStep(engine, engine.id)
        for engine in settings.engines.values()
        if engine.group is not Group.FREE and joins_auto_route(settings, engine, "search")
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

    def tier(stop: RouteStep) -> tuple[int, int, int]:
        lacking = len(wanted - stop.engine.filters)
        standing = 0 if stop.member in pinned else 2 if stop.engine.group is Group.PROGRAM and not named else 1
        return standing, 0 if named else lacking, lacking if stop.member == FREE else 0

    stops = [stop._replace(tier=tier(stop)) for stop in route.stops]
    stops.sort(key=lambda stop: (stop.tier[:2], members.index(stop.member), stop.tier[2]))
    return route._replace(stops=tuple(stops))
