"""Putting an engine on a route or taking it off, and what a change of settings does to the routes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from echolocate.core.errors import UsageError
from echolocate.core.note import Note
from echolocate.engines.kit.declaration import Ability, Group
from echolocate.routing import routes
from echolocate.settings.current import Settings
from echolocate.settings.schema import CHAINS, FREE
from echolocate.status.next_calls import (
    ABILITIES,
    NextRoute,
    Recipient,
    abilities_of,
    route_for,
)

_NEEDS_ONE = Note("A route needs at least one engine.", "路线至少需要一个引擎。")


class RouteChange(NamedTuple):
    ability: Ability
    first_before: str
    first_after: str
    gained: list[str]
    lost: list[str]
    new_recipients: list[Recipient]
    former_recipients: list[Recipient]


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
    main_ability = abilities_of(engine)[0] if engine else "search"
    if not on and settings.general["engine"] == name and ability == main_ability:
        changes["engine"] = None
    is_in_free = engine is not None and engine.group is Group.FREE and FREE in chain and name not in chain
    if (not chain or is_in_free) and ability == main_ability:
        return changes | {f"{name}.enabled": on}

    # `enabled` would change the engine's other route too, so this route is spelled out.
    if not chain or is_in_free:
        steps = [
            step for step in route_for(settings, ability).steps if step.engine.is_third_party or not step.engine.hosts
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
