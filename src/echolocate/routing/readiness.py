"""Whether an engine can be asked, judged from the settings and from what is installed. Nothing is sent."""

from __future__ import annotations

from echolocate.core.fix import Fix
from echolocate.core.note import Note, own
from echolocate.engines.kit.declaration import Ability, Engine, Group
from echolocate.routing.route import Obstacle
from echolocate.settings.current import Settings
from echolocate.settings.schema import variables_of


def why_not_ready(settings: Settings, engine: Engine, ability: Ability) -> Obstacle | None:
    """What keeps the engine from being asked even by name."""
    for key, problem in settings.problems.items():
        if key.startswith((f"{engine.id}.", f"mcp.{engine.id}.")):
            return Obstacle("broken", problem, settings.fix_for(key))
    options, access = settings.options(engine), engine.access
    if access.why_opt_in and not options.opted_in and (cause := access.why_opt_in(settings.serving)):
        return Obstacle("off", cause, Fix.set(f"{engine.id}.enabled", "on"))
    keyless = (access.keyless_twin and options.base_url) or (ability == "read" and access.reads_without_key)
    if access.needs == "apiKey" and not options.keys and not keyless:
        return _not_set(engine, "apiKey", "")
    if access.needs == "baseURL" and not options.base_url:
        return _not_set(engine, "baseURL", "URL")
    if access.needs == "bin" and not (options.bin and settings.program(options.bin)):
        cause = Note("its program was not found", "未找到所需的程序")
        if options.bin:
            cause = Note("the program {name} is not installed", "未安装程序 {name}", name=own(options.bin))
        return Obstacle("not-ready", cause, Fix.set(f"{engine.id}.bin", "PATH"))
    if access.unready and (failure := access.unready(options, settings.environ)):
        return Obstacle("not-ready", failure.message, failure.fix)
    return None


def awaits_naming(settings: Settings, engine: Engine) -> bool:
    """Its only key also pays for a chat model, and the user has not said that searches may spend it."""
    return settings.is_borrowed(f"{engine.id}.apiKey") and not settings.options(engine).opted_in


def set_up_by_user(settings: Settings, engine: Engine) -> bool:
    """False for a service that is there only because it needs no account."""
    if engine.group in (Group.PROGRAM, Group.MCP):
        return True
    return any(f"{engine.id}.{name}" in settings.values for name in ("apiKey", "baseURL", "enabled"))


def is_named(settings: Settings, engine: Engine) -> bool:
    """Whether the user switched the engine on, or put it in a route."""
    general = settings.general
    listed = (general["engine"], *general["chain"], *general["readChain"], *general["xChain"])
    return engine.id in listed or settings.options(engine).opted_in


def key_variables(settings: Settings) -> list[str]:
    """The credentials to ask a host for. A chat model's key is among them only once its engine is named."""
    return [
        variable
        for engine in settings.engines.values()
        for variable in (*variables_of("apiKey", engine), *variables_of("baseURL", engine))
        if variable not in engine.access.chat_key_env or is_named(settings, engine)
    ]


def _not_set(engine: Engine, name: str, placeholder: str) -> Obstacle:
    key = f"{engine.id}.{name}"
    cause = Note("{key} is not set", "未设置 {key}", key=own(key))
    if variables := variables_of(name, engine):
        cause = Note("{cause}, nor is {name}", "{cause}，也没有环境变量 {name}", cause=cause, name=own(variables[0]))
    return Obstacle("not-ready", cause, Fix.set(key, placeholder))
