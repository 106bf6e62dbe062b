"""`echolocate config`."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from echolocate.core.errors import UsageError
from echolocate.engines.kit.declaration import Engine
from echolocate.frontends.cli import print_json
from echolocate.frontends.cli.terminal import table, value_text
from echolocate.routing.routes import router_for
from echolocate.settings import edit, files, keys
from echolocate.settings.current import Loader, Settings
from echolocate.settings.schema import GENERAL


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="echolocate config", description="Show and change the settings.")
    actions = parser.add_subparsers(dest="action")
    init = actions.add_parser("init", help="create the settings file")
    init.add_argument("--force", action="store_true", help="start again; the old file is kept beside the new one")
    actions.add_parser("show", help="every value and its source").add_argument("--json", action="store_true")
    setter = actions.add_parser("set", help="set a value; with no value, an API key is asked for or read from a pipe")
    setter.add_argument("key", metavar="SETTING")
    setter.add_argument("value", metavar="VALUE", nargs=argparse.REMAINDER)
    unsetter = actions.add_parser("unset", help="reset a value; mcp.NAME removes a server")
    unsetter.add_argument("key", metavar="SETTING")
    actions.add_parser("import", help="import modsearch's settings").add_argument("file", metavar="FILE", nargs="?")
    flags = parser.parse_args(argv)

    home = files.home_folder(os.environ)
    match flags.action:
        case "init":
            made = edit.initialise(home, flags.force)
            print(
                f"Created {home / files.CONFIG}"
                if made
                else f"{home / files.CONFIG} is there already; it is unchanged."
            )
        case "set":
            _change(home, flags.key, _value(flags.key, flags.value))
        case "unset":
            _change(home, flags.key, None)
        case "import":
            from echolocate.settings import modsearch

            print("\n".join(modsearch.take_over(home, files.expanded(flags.file) if flags.file else modsearch.path())))
        case _:
            _show(_load(), getattr(flags, "json", False))
    return 0


def _load() -> Settings:
    return Loader().load(os.environ)


def _value(typed: str, words: list[str]) -> str | list[str]:
    if "=" in typed:
        raise UsageError(
            f"Put a space between the setting and its value: echolocate config set {typed.split('=')[0]} VALUE"
        )
    key, setting = keys.resolve(typed, _load().engines)
    if len(words) > 1 and setting.type == "command":
        return words
    if words:
        return " ".join(words)
    if setting.type != "keys":
        raise UsageError(f"{key} needs a value. {setting.help.en}")
    if sys.stdin.isatty():
        from getpass import getpass

        secret = ""
        with suppress(EOFError):
            secret = getpass(f"{key} (not shown): ")
    else:
        secret = sys.stdin.buffer.read(2**16).decode("utf-8-sig", "replace")
    if not secret.strip():
        raise UsageError(f"No key was given, so nothing changed. To remove the key: echolocate config unset {key}")
    return secret


def _change(home: Path, typed: str, value: str | list[str] | None) -> None:
    [(key, stored)] = edit.update(home, {typed: value}).items()
    settings = _load()
    source = settings.values.get(key)
    if source and source.source == "env":
        print(f"{key} is {'saved' if stored else 'reset'}, but the variable {source.variable} overrides it.")
    else:
        is_server = key.startswith("mcp.") and key.count(".") == 1
        print(f"{key} = {_text(settings, key)}" if stored else f"{key} is {'removed' if is_server else 'reset'}.")
    if stored and key.endswith(".apiKey") and not settings.blocking_keys:
        _tell_place(settings, settings.engines[key.removesuffix(".apiKey")])


def _text(settings: Settings, key: str) -> str:
    """The value as `config set` takes it."""
    value = settings.shown(key)
    return shlex.join(value) if key.endswith(".command") else value_text(value)


def _tell_place(settings: Settings, engine: Engine) -> None:
    """Say what a new key changes, or why it will not be used."""
    router = router_for(settings)
    if not engine.can("search"):
        return
    route = router.search()
    if engine in route.engines:
        print(f"Search route: {' > '.join(dict.fromkeys(step.member for step in route.steps))}")
    else:
        obstacle = router.why_left_out(engine, "search")
        fix = f" Fix: {obstacle.fix}" if obstacle.fix else ""
        print(settings.mask.message(f"Searches do not use {engine.id}: {obstacle.cause}.{fix}"))


def _show(settings: Settings, as_json: bool) -> None:
    shown = [key for key, _ in settings.declared() if key in GENERAL or key in settings.values]
    remarks = [
        settings.mask.message(f"{text} Fix: {fix}" if (fix := settings.fix_for(key)) else text)
        for key, text in (settings.problems | settings.unknown).items()
    ]
    if as_json:
        values = {key: {**settings.get(key)._asdict(), "value": settings.shown(key)} for key in shown}
        print_json({"home": str(settings.home), "settings": values, "problems": remarks})
        return
    sources = {key: f"{settings.get(key).source} {settings.get(key).variable}".strip() for key in shown}
    print(f"Settings in {settings.home}\n")
    print(table(("SETTING", "SOURCE", "VALUE"), [(key, sources[key], _text(settings, key)) for key in shown]))
    for remark in remarks:
        print(f"\n{remark}")
