"""From a route to the order of this one call: a place for each key, turns taken, resting engines last."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from echolocate.engines.kit.declaration import Ability, Engine
from echolocate.engines.kit.options import Options
from echolocate.routing import health
from echolocate.routing.call import Call, runs_model
from echolocate.routing.health import Health, Scale
from echolocate.routing.routes import Route, RouteStep
from echolocate.routing.shared_state import digest
from echolocate.settings.schema import FREE

T = TypeVar("T")


class Candidate(NamedTuple):
    """An engine with one of its keys."""

    stop: RouteStep
    ability: Ability
    options: Options
    key_index: int
    account: str
    """Stands for the key and the endpoint in the store, so that changing either starts afresh."""
    health: Health = Health()
    resting: bool = False
    patient: bool = False
    """It was passed over once for its pace. Now the call waits for it."""
    retried: bool = False
    slot: float | None = None
    """The time that pacing has reserved for it."""

    @property
    def engine(self) -> Engine:
        return self.stop.engine

    @property
    def health_key(self) -> str:
        return f"{self.engine.id}:{self.ability}:{self.account}"

    @property
    def pace_key(self) -> str:
        return f"{self.engine.id}:{self.account}"

    @property
    def scale(self) -> Scale:
        if runs_model(self.engine, self.options):
            return health.RUNNING_A_MODEL
        return health.READING if self.ability == "read" else health.SEARCHING


def entrants_of(stop: RouteStep, ability: Ability, options: Options, proxy: str) -> list[Candidate]:
    # Without a key, a vendor knows us by our address, which the proxy decides.
    accounts = [digest(key, options.base_url, options.bin)[:12] for key in options.keys or [f"via {proxy}"]]
    return [Candidate(stop, ability, options, index, account) for index, account in enumerate(accounts)]


async def line_up(call: Call, stops: Sequence[RouteStep], ability: Ability) -> list[Candidate]:
    proxy = call.settings.general["proxy"]
    candidates = [one for stop in stops for one in entrants_of(stop, ability, call.options(stop.engine), proxy)]
    if call.settings.general["cooldown"]:
        healths = await call.shared_state.healths([candidate.health_key for candidate in candidates])
        candidates = _with_health(candidates, healths, call.shared_state.clock())
    # Turns are taken among the awake, or the engine after a resting one would get a double share.
    awake = [candidate for candidate in candidates if not candidate.resting]
    round_robin = call.settings.general["mode"] == "round-robin" and ability == "search"
    if round_robin:
        awake = _rotate_members(awake, await call.shared_state.turn("members"))
    # In round-robin, `free` takes a turn only when it leads: counting every call could skip some engines for ever.
    several_free = sum(candidate.stop.member == FREE for candidate in awake) > 1
    if several_free and (not round_robin or awake[0].stop.member == FREE):
        awake = _rotate_free(awake, await call.shared_state.turn(f"{FREE}:{ability}"))

    if awake:
        ahead = candidates[
            : max(at for at, one in enumerate(candidates) if one.stop.member == awake[0].stop.member) + 1
        ]
        call.warnings += [
            _passed_over(candidate, call.shared_state.clock()) for candidate in ahead if candidate.resting
        ]
    return awake + sorted(
        (candidate for candidate in candidates if candidate.resting), key=lambda one: one.health.until
    )


def fingerprint(call: Call, route: Route, *particulars: object) -> str:
    """Equal for two calls only if each could have got the other's answer."""
    options = [(stop.engine.id, call.options(stop.engine)) for stop in route.stops]
    servers = [call.settings.servers.get(engine) for engine, _ in options]
    engines = [(engine, own.keys, own.base_url, own.model, own.bin) for engine, own in options]
    return digest(engines, servers, call.settings.general["proxy"], particulars)


def span(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{max(1, round(seconds))} s"


def _with_health(candidates: list[Candidate], healths: list[Health], now: float) -> list[Candidate]:
    pairs = list(zip(candidates, healths, strict=True))
    # An engine that hangs or crashes does so for every key.
    down = {one.engine.id: own for one, own in pairs if own.resting(now) and own.kind not in health.KEY_KINDS}
    judged = [(one, own if own.resting(now) else down.get(one.engine.id, own)) for one, own in pairs]
    return [one._replace(health=own, resting=own.resting(now)) for one, own in judged]


def _rotate_members(candidates: list[Candidate], turn: int) -> list[Candidate]:
    """The members of the leading tier take turns."""
    leading = [candidate for candidate in candidates if candidate.stop.tier[:2] == candidates[0].stop.tier[:2]]
    members = _rotated([list(group) for _, group in groupby(leading, lambda one: one.stop.member)], turn)
    return [candidate for member in members for candidate in member] + candidates[len(leading) :]


def _rotate_free(candidates: list[Candidate], turn: int) -> list[Candidate]:
    runs = groupby(candidates, lambda one: one.stop.member == FREE and (FREE, one.stop.tier))
    return [candidate for free, run in runs for candidate in _rotated(list(run), turn if free else 0)]


def _rotated(items: list[T], turn: int) -> list[T]:
    split = turn % len(items) if items else 0
    return items[split:] + items[:split]


def _passed_over(candidate: Candidate, now: float) -> str:
    key = f" (key {candidate.key_index + 1})" if len(candidate.options.keys) > 1 else ""
    return (
        f"{candidate.engine.id}{key} is cooling for {span(candidate.health.until - now)} more: {candidate.health.cause}"
    )
