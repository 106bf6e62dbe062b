"""A route, and the reasons why an engine is not on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.engines.kit.declaration import Engine

Reason = Literal[
    "broken", "not-ready", "off", "not-named", "not-chosen", "cloud-never", "keyless-off", "cooling", "limit"
]  # fmt: skip


class Obstacle(NamedTuple):
    """Why an engine is not asked."""

    reason: Reason
    cause: str
    """A clause with no full stop. It is a `Note`, unless it is all somebody else's words."""
    fix: Fix | None = None


class RouteStep(NamedTuple):
    engine: Engine
    member: str
    """`free` for the engines that take turns under that name, else the engine's id."""
    is_last_resort: bool = False
    """It costs money and stands after `free`, so it is not asked for a second opinion or a fused answer."""
    tier: tuple[int, ...] = ()
    """Turns are taken only among steps of one tier, so that they never undo a preference."""


@dataclass(frozen=True)
class Route:
    steps: tuple[RouteStep, ...]
    unready: tuple[tuple[str, Obstacle], ...] = ()
    """The engines that the user named but that cannot be asked."""
    named: bool = False
    """The user chose exactly these."""

    @property
    def engines(self) -> list[Engine]:
        return [step.engine for step in self.steps]

    @property
    def skipped(self) -> tuple[Note, ...]:
        return tuple(skip_note(name, obstacle.cause) for name, obstacle in self.unready)

    @property
    def fixes(self) -> list[Fix]:
        return [obstacle.fix for _, obstacle in self.unready if obstacle.fix]


def skip_note(engine: str, cause: str) -> Note:
    return Note("{engine} was skipped: {cause}.", "已跳过 {engine}：{cause}。", engine=own(engine), cause=cause)
