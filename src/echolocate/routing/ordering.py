"""From a route to the order of this one call: a place for each key, turns taken, cooling engines last."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeVar

from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.engines.kit.declaration import Ability, Engine, Group
from echolocate.engines.kit.options import Options
from echolocate.net import proxy as proxies
from echolocate.routing import health, hedging
from echolocate.routing.call import Call, runs_model
from echolocate.routing.health import Health
from echolocate.routing.readiness import is_named
from echolocate.routing.route import Route, RouteStep
from echolocate.routing.routes import router_for
from echolocate.routing.shared_state import SharedState, digest
from echolocate.routing.warm import WarmEngines
from echolocate.settings.current import Settings
from echolocate.settings.schema import FREE

T = TypeVar("T")
ROUND_ROBIN_TURN = "members"


class Candidate(NamedTuple):
    """An engine with one of its keys."""

    step: RouteStep
    ability: Ability
    options: Options
    key_index: int
    account: str
    """Stands for the key and the endpoint in the store, so that changing either starts afresh."""
    health: Health = Health()
    cooling: bool = False
    patient: bool = False
    """It was passed over once for its pace. Now the call waits for it."""
    retried: bool = False
    slot: float | None = None
    """The time that pacing has reserved for it."""
    streak: int = 0
    """The calls in a row that this free engine has answered on its present turn."""

    @property
    def engine(self) -> Engine:
        return self.step.engine

    @property
    def health_key(self) -> str:
        """Searching and reading through a site's API share its quota and its pauses."""
        ability = "read" if self.engine.site_search and self.engine.read else self.ability
        return f"{self.engine.id}:{ability}:{self.account}"

    @property
    def pace_key(self) -> str:
        return f"{self.engine.id}:{self.account}"

    @property
    def shown_key_index(self) -> int | None:
        return self.key_index if len(self.options.keys) > 1 else None

    @property
    def has_health(self) -> bool:
        """It asks one service, whose state holds for the next call. `local` and the browser ask any site."""
        return self.engine.is_third_party or self.engine.stage == "site"

    @property
    def is_paid(self) -> bool:
        """A request spends the user's money or plan."""
        return self.engine.is_third_party and (bool(self.options.keys) or self.engine.group is Group.PROGRAM)

    @property
    def scale(self) -> hedging.Scale:
        if runs_model(self.engine, self.options):
            return hedging.RUNNING_A_MODEL
        return hedging.READING if self.ability == "read" else hedging.SEARCHING


def candidates_of(step: RouteStep, ability: Ability, options: Options, proxy: str) -> list[Candidate]:
    return [Candidate(step, ability, options, *numbered) for numbered in enumerate(_accounts(options, proxy))]


async def with_health(candidates: list[Candidate], settings: Settings, shared_state: SharedState) -> list[Candidate]:
    keys = [candidate.health_key for candidate in candidates if candidate.has_health]
    if not keys:
        return candidates
    healths, now = dict(zip(keys, await shared_state.healths(keys), strict=True)), shared_state.clock()
    known = [(one, healths.get(one.health_key, one.health)) for one in candidates]
    if not settings.general["cooldown"]:  # the hedge delay still needs to know the engine's speed
        return [one._replace(health=Health(latencies=state.latencies)) for one, state in known]
    # An engine that hangs or crashes does so for every key.
    down = {one.engine: state for one, state in known if state.cooling(now) and state.kind not in health.KEY_KINDS}
    known = [(one, state if state.cooling(now) else down.get(one.engine, state)) for one, state in known]
    return [one._replace(health=state, cooling=state.cooling(now)) for one, state in known]


async def line_up(call: Call, steps: Sequence[RouteStep], ability: Ability) -> list[Candidate]:
    """The order in which this call asks. It takes the call's turn in `free` and in round-robin."""
    candidates = await _candidates(call, steps, ability)
    # Turns are taken among the available, or the engine after a cooling one would get a double share.
    available = [candidate for candidate in candidates if not candidate.cooling]
    round_robin = call.settings.general["mode"] == "round-robin" and ability == "search"
    if round_robin:
        available = rotate_members(available, await call.shared_state.turn(ROUND_ROBIN_TURN))
    several_free = sum(candidate.step.member == FREE for candidate in available) > 1
    # In round-robin, `free` takes a turn only when it leads: counting every call could skip some engines for ever.
    if several_free and (not round_robin or available[0].step.member == FREE):
        available = await _with_free_in_turn(call, available, ability, may_stay=not round_robin)
    cooling = [candidate for candidate in candidates if candidate.cooling]
    if not available:
        now = call.shared_state.clock()
        call.warnings += [cooling_note(one, now) for one in cooling if not one.engine.is_third_party]
    elif cooling:
        _warn_of_cooling(call, candidates, available[0])
    # A site's own reader is a shortcut, so while it cools the ordinary read does the work.
    cooling = [candidate for candidate in cooling if candidate.engine.is_third_party or call.engine]
    return available + sorted(cooling, key=lambda candidate: candidate.health.until)


async def led_by_sites(call: Call, engines: Sequence[Engine], others: list[Candidate]) -> list[Candidate]:
    """`others`, behind the engines that search their own site. One that cools is left out, if anybody else is there."""
    own = await _candidates(call, [RouteStep(engine, engine.id) for engine in engines], "search")
    if not others:
        return own
    call.warnings += [cooling_note(one, call.shared_state.clock()) for one in own if one.cooling]
    return [one for one in own if not one.cooling] + others


def rotate_members(candidates: list[Candidate], turn: int) -> list[Candidate]:
    """The members of the leading tier take turns."""
    leading = [candidate for candidate in candidates if candidate.step.tier[:2] == candidates[0].step.tier[:2]]
    members = _rotated([list(group) for _, group in groupby(leading, lambda one: one.step.member)], turn)
    return [candidate for member in members for candidate in member] + candidates[len(leading) :]


async def free_outlook(call: Call, route: Route) -> tuple[Note, Fix | None] | None:
    """After a failed search: when the first free engine comes back, and the one step to a paid last resort.

    None unless every free engine of the route is spent or out of reach.
    """
    pool = await _candidates(call, [step for step in route.steps if step.member == FREE], "search")
    failed_now = {attempt.engine: attempt.kind for attempt in call.attempts if attempt.kind in health.PAUSES}
    if not pool or not all(one.cooling or one.engine.id in failed_now for one in pool):
        return None
    if all(failed_now.get(one.engine.id, one.health.kind) in health.NO_REPLY_KINDS for one in pool):
        note = Note("No free engine could be reached.", "所有免费引擎都无法连接。")
    elif all(one.cooling for one in pool):
        note = Note("Every free engine is used up or unreachable.", "所有免费引擎的额度都已用完或无法连接。")
    else:
        return None  # the next call asks those that have only failed once
    if all(one.cooling for one in pool):
        waits = [one.health.until - call.shared_state.clock() for one in pool]
        note = Note(
            "{all} The first comes back in {wait}.", "{all}最早的将在 {wait}后恢复。", all=note, wait=span(min(waits))
        )
    settings = call.settings
    last_resort = next(filter(router_for(settings).is_last_resort, settings.engines.values()), None)
    if last_resort is None or route.named or is_named(settings, last_resort):
        return note, None
    advice = Note(
        "let {vendor} answer when the free engines cannot, paid from your {vendor} key",
        "在免费引擎不可用时改用 {vendor}，费用从你的 {vendor} 密钥扣除",
        vendor=own(last_resort.vendor),
    )
    return note, Fix.set(f"{last_resort.id}.enabled", "on", advice)


def fingerprint(call: Call, route: Route, *particulars: object) -> str:
    """Equal for two calls only if each could have got the other's answer."""
    general, engines = call.settings.general, []
    for engine in route.engines:
        options = call.options(engine)
        server = call.settings.servers.get(engine.id)
        engines.append((engine.id, options.keys, options.base_url, options.model, options.bin, server))
    proxy_in_effect = (general["proxy"], general["dohURL"], proxies.summary(general["proxy"], call.settings.environ))
    return digest(engines, proxy_in_effect, particulars)


def span(seconds: float) -> Note:
    if seconds >= 2 * 86400:
        return Note("{n} days", "{n} 天", n=round(seconds / 86400))
    if seconds >= 2 * 3600:
        return Note("{n} hours", "{n} 小时", n=round(seconds / 3600))
    if seconds >= 2 * 60:
        return Note("{n} minutes", "{n} 分钟", n=round(seconds / 60))
    return Note("{n} s", "{n} 秒", n=max(1, round(seconds)))


def cooling_note(candidate: Candidate, now: float) -> Note:
    name = own(candidate.engine.id)
    if candidate.shown_key_index is not None:
        name = Note("{name} (key {n})", "{name}（第 {n} 个密钥）", name=name, n=candidate.key_index + 1)
    return Note(
        "{name} is cooling for {wait} more: {cause}",
        "{name} 正在冷却，还需 {wait}：{cause}",
        name=name,
        wait=span(candidate.health.until - now),
        cause=candidate.health.cause,
    )


@lru_cache(maxsize=128)
def _accounts(options: Options, proxy: str) -> list[str]:
    # Without a key, a vendor knows us by our address, which the proxy decides.
    return [digest(key, options.base_url, options.bin)[:12] for key in options.keys or [f"via {proxy}"]]


async def _candidates(call: Call, steps: Sequence[RouteStep], ability: Ability) -> list[Candidate]:
    proxy = call.settings.general["proxy"]
    candidates = [one for step in steps for one in candidates_of(step, ability, call.options(step.engine), proxy)]
    return await with_health(candidates, call.settings, call.shared_state)


async def _with_free_in_turn(
    call: Call, candidates: list[Candidate], ability: Ability, may_stay: bool
) -> list[Candidate]:
    """The free engines of each tier, led by one that we are still connected to, or else by the next in turn."""
    groups = [list(group) for _, group in groupby(candidates, lambda one: (one.step.member, one.step.tier))]
    pools = [group for group in groups if group[0].step.member == FREE]
    names = [candidate.engine.id for candidate in pools[0]]
    if may_stay and (warm := call.resources.get(WarmEngines).take(ability, names, call.now())):
        turn = names.index(warm.engine)
        pools[0][turn] = pools[0][turn]._replace(streak=warm.streak)
    else:
        turn = await call.shared_state.turn(f"{FREE}:{ability}")
    for pool in pools:
        leader, *others = _rotated(pool, turn)
        # If the leader lets the call down, it should not be followed by another doubtful engine.
        pool[:] = [leader, *sorted(others, key=lambda one: (one.health.strikes > 0, not one.health.latencies))]
    return [candidate for group in groups for candidate in group]


def _warn_of_cooling(call: Call, candidates: Sequence[Candidate], leader: Candidate) -> None:
    """Name those that the leader has replaced. One free engine in another's place is not worth a warning."""
    last = max(place for place, one in enumerate(candidates) if one.step.member == leader.step.member)
    for candidate in candidates[: last + 1]:
        if candidate.cooling and not candidate.step.member == leader.step.member == FREE:
            call.warnings.append(cooling_note(candidate, call.shared_state.clock()))


def _rotated(items: list[T], turn: int) -> list[T]:
    split = turn % len(items) if items else 0
    return items[split:] + items[:split]
