"""What the settings and the store hold: problems, cooldowns and usage."""

from __future__ import annotations

from typing import Any, NamedTuple

from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.engines.kit.declaration import Engine
from echolocate.routing.ordering import Candidate
from echolocate.routing.route import RouteStep
from echolocate.routing.shared_state import COUNTS_LOST, SharedState
from echolocate.settings.current import Settings
from echolocate.status.next_calls import abilities_of, candidates_for

_FORGETFUL = Note(
    "The team's store runs without `appendonly yes`, so a restart can lose the month's usage counts.",
    "团队存储未开启 `appendonly yes`，重启可能丢失本月的用量计数。",
)
_APPEND_ONLY = Fix(Note("set `appendonly yes` in the server's configuration", "在服务器配置中设置 `appendonly yes`"))


class Problem(NamedTuple):
    cause: str
    fix: Fix | None = None
    stops_calls: bool = False


async def problems(settings: Settings, shared_state: SharedState) -> list[Problem]:
    """What is wrong with the settings and the store."""
    found = [
        Problem(text, settings.fix_for(key), key in settings.blocking_keys)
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
    return [one._replace(cause=settings.mask.message(one.cause)) for one in found]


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
    return [one for ability in abilities_of(engine) for one in candidates_for(settings, [step], ability)]


async def usage(settings: Settings, shared_state: SharedState, month: str = "") -> list[dict[str, Any]]:
    """Each engine that was called in the month. `recent` is its latest outcomes: milliseconds, or -1 for a failure.

    `others` are the calls that met a page's own trouble, or were cut short.
    """
    return [
        {
            "engine": name,
            "calls": use.calls,
            "successes": use.successes,
            "failures": use.failures,
            "others": use.calls - use.successes - use.failures,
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
