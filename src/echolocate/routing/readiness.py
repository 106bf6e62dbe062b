"""Whether an engine can be asked, judged offline."""

from __future__ import annotations

from typing import NamedTuple

from echolocate.engines.kit.declaration import Ability, Engine, Group
from echolocate.settings.current import Settings
from echolocate.settings.schema import variables_of


class Obstacle(NamedTuple):
    cause: str
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.cause} ({self.fix})" if self.fix else self.cause


def why_not_ready(settings: Settings, engine: Engine, ability: Ability) -> Obstacle | None:
    for key, problem in settings.problems.items():
        if key.startswith((f"{engine.id}.", f"mcp.{engine.id}.")):
            return Obstacle(problem)
    options = settings.options(engine)
    keyless = (engine.access.keyless_twin and options.base_url) or (
        ability == "read" and engine.access.reads_without_key
    )
    if engine.access.needs == "apiKey" and not options.keys and not keyless:
        return _missing(engine, "apiKey", "")
    if engine.access.needs == "baseURL" and not options.base_url:
        return _missing(engine, "baseURL", " URL")
    if engine.access.needs == "bin" and not settings.program(options.bin):
        return Obstacle(f"the program {options.bin} is not installed", f"echolocate config set {engine.id}.bin PATH")
    if engine.access.unready and (cause := engine.access.unready(options, settings.environ)):
        return Obstacle(cause)
    return None


def joins_auto_route(settings: Settings, engine: Engine, ability: Ability) -> bool:
    """Whether the engine joins an automatic route by itself."""
    return (
        engine.can(ability)
        and settings.options(engine).enabled
        and not awaits_naming(settings, engine)
        and why_not_ready(settings, engine, ability) is None
    )


def awaits_naming(settings: Settings, engine: Engine) -> bool:
    """Its only key also pays for a chat model, and the user has not said that searches may spend it."""
    key = settings.values.get(f"{engine.id}.apiKey")
    return (
        key is not None and key.variable in engine.access.chat_key_env and f"{engine.id}.enabled" not in settings.values
    )


def set_up_by_user(settings: Settings, engine: Engine) -> bool:
    """False for a service that is there only because it needs no account."""
    if engine.group in (Group.PROGRAM, Group.MCP):
        return True
    return any(f"{engine.id}.{name}" in settings.values for name in ("apiKey", "baseURL", "enabled"))


def _missing(engine: Engine, name: str, placeholder: str) -> Obstacle:
    variable = "".join(f", or set {variable}" for variable in variables_of(name, engine)[:1])
    return Obstacle(
        f"{engine.id}.{name} is not set", f"echolocate config set {engine.id}.{name}{placeholder}{variable}"
    )
