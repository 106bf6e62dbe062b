"""`echolocate doctor`: what is ready, who receives data, and a command for each problem."""

from __future__ import annotations

import argparse
import os
import platform
import shlex
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.core.errors import SettingsError
from echolocate.core.fix import Fix
from echolocate.core.version import __version__
from echolocate.engines.kit.declaration import Ability, Engine
from echolocate.frontends.cli import print_json
from echolocate.frontends.cli.loop import with_client
from echolocate.frontends.cli.terminal import table, value_text
from echolocate.net import guard, proxy
from echolocate.routing import readiness
from echolocate.routing.ordering import span
from echolocate.routing.route import skip_note
from echolocate.routing.shared_state import STATE_FILE, USAGE_FILE
from echolocate.settings import files, modsearch
from echolocate.settings.current import Settings
from echolocate.settings.schema import GENERAL
from echolocate.status import NextRoute, Probe, Problem
from echolocate.status.next_calls import abilities_of

_RECEIVES = {
    "search": "queries",
    "x": "X queries",
    "read": "page URLs",
    "dns": "the host name of a plain http page, when local DNS cannot give its IP address",
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="echolocate doctor", description="Check the set-up. No engine is called.")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--probe", action="store_true", help="also make one real call on each engine and reader in use")
    flags = parser.parse_args(argv)
    report = with_client(lambda client: examine(client, flags.probe))
    if flags.json:
        print_json(report)
    else:
        print("\n".join(_lines(report)))
    return 0 if report["ok"] else 1


async def examine(client: AsyncClient, probes: bool) -> dict[str, Any]:
    problems: list[Problem] = []
    try:
        settings = client.settings()
    except SettingsError as error:
        settings = Settings(files.home_folder(client.environ), {}, {})
        problems.append(Problem(str(error), Fix("fix the file, or move it away to start again"), stops_calls=True))
    shared_state = client.shared_state(settings)
    problems += await status.problems(settings, shared_state)
    usable = not any(problem.stops_calls for problem in problems)
    outcomes = (await status.check(client)).probes if probes and usable else []
    routes = await status.next_routes(settings, shared_state) if usable else {}
    problems += _probe_problems(outcomes) + _route_problems(settings, routes) + _exposed(settings.home)
    if proxy.ignored_pac(settings.general["proxy"], settings.environ):
        cause = "The system's proxy is a PAC script, which echolocate cannot run, so it connects directly."
        problems.append(Problem(cause, Fix.set("proxy", "URL")))
    if modsearch.exists(modsearch.path()) and not settings.stored and usable:
        problems.append(Problem(f"modsearch's settings are at {modsearch.path()}.", Fix("echolocate config import")))

    address, source = proxy.describe(settings.general["proxy"], settings.environ)
    in_use = {name for route in routes.values() for name in _reachable(route)}
    works = not probes or any(one.ok and one.ability != "read" and one.engine in in_use for one in outcomes)
    return {
        "ok": usable and bool(_reachable(routes["search"])) and works,
        "version": __version__,
        "python": {"version": platform.python_version(), "executable": sys.executable},
        "home": str(settings.home),
        "files": {name: _mode(settings.home / name) for name in (files.CONFIG, files.KEYS, STATE_FILE, USAGE_FILE)},
        "settings": {
            key: {"value": settings.shown(key), "source": value.source, "variable": value.variable}
            for key, value in settings.values.items()
        },
        "proxy": {"url": settings.mask.message(address), "source": source},
        "fakeIpDns": await guard.sees_fake_ip(),
        "mode": settings.general["mode"],
        "routes": {ability: _route_json(route) for ability, route in routes.items()},
        "recipients": [one._asdict() for one in status.recipients(settings)] if usable else [],
        "engines": [_engine_json(settings, engine) for engine in settings.engines.values()],
        "cooling": await status.cooling(settings, shared_state),
        **({"probes": [one._asdict() | {"fix": str(one.fix or "")} for one in outcomes]} if probes and usable else {}),
        "problems": [{"problem": settings.mask.message(one.cause), "fix": str(one.fix or "")} for one in problems],
    }


def _reachable(route: NextRoute) -> list[str]:
    asked = [step.engine for step in route.steps if not step.hosts]
    return asked + [one.engine for one in route.passed_over if one.reason == "cooling"]


def _probe_problems(outcomes: list[Probe]) -> list[Problem]:
    """One for each fix, since a missing proxy fails every engine."""
    by_fix: dict[Fix | None, list[str]] = {}
    for one in outcomes:
        if not one.ok:
            by_fix.setdefault(one.fix, []).append(one.engine)
    return [Problem(f"The probe failed for {', '.join(dict.fromkeys(ids))}.", fix) for fix, ids in by_fix.items()]


def _route_problems(settings: Settings, routes: Mapping[Ability, NextRoute]) -> list[Problem]:
    found = []
    for one in (one for route in routes.values() for one in route.passed_over):
        is_missed = one.reason == "not-ready" and readiness.is_named(settings, settings.engines[one.engine])
        if is_missed or one.reason == "limit":
            found.append(Problem(skip_note(one.engine, one.cause), one.fix))
    if routes and not _reachable(routes["search"]):
        found.append(Problem("No engine can search the web.", Fix.set("engine", "free")))
    return list(dict.fromkeys(found))


def _route_json(route: NextRoute) -> dict[str, Any]:
    passed_over = [one for one in route.passed_over if one.expected]
    return {
        "engines": [step.engine for step in route.steps],
        "members": route.members,
        "forOneSite": [step.engine for step in route.steps if step.hosts],
        "automatic": route.automatic,
        "skipped": [skip_note(one.engine, one.cause) for one in passed_over if one.reason in ("not-ready", "broken")],
        "passedOver": [
            {"engine": one.engine, "reason": one.reason, "cause": one.cause, "fix": str(one.fix or "")}
            for one in passed_over
        ],
    }


def _engine_json(settings: Settings, engine: Engine) -> dict[str, Any]:
    """Whether the engine is configured for its main ability, and why. Only a probe shows that it works."""
    abilities = abilities_of(engine)
    key, options = settings.values.get(f"{engine.id}.apiKey"), settings.options(engine)
    reason, fix, switch_on = "no key needed", None, Fix.set(f"{engine.id}.enabled", "on")
    if key:
        reason = f"{len(key.value)} key(s) from {key.variable or 'keys.json'}"
    elif engine.access.needs in ("baseURL", "bin"):
        reason = "address set" if options.base_url else f"installed: {options.bin}"
    obstacle = readiness.why_not_ready(settings, engine, abilities[0])
    if not options.enabled:
        reason, fix = "switched off for automatic routes", switch_on
    elif obstacle:
        reason, fix = settings.mask.message(obstacle.cause), obstacle.fix
    elif readiness.awaits_naming(settings, engine):
        reason, fix = f"{reason}, which also pays for a chat model, so it is used only when named", switch_on
    return {"id": engine.id, "abilities": abilities, "ready": not obstacle, "reason": reason, "fix": str(fix or "")}


def _mode(path: Path) -> str | None:
    try:
        return f"{path.stat().st_mode & 0o777:04o}"
    except OSError:
        return None


def _exposed(home: Path) -> list[Problem]:
    """Windows has no such bits: there, the profile folder's own permissions apply."""
    private = [] if os.name == "nt" else [home / files.KEYS, home / files.CONFIG]
    return [
        Problem(f"Other users can read {path}.", Fix(f"chmod 600 {shlex.quote(str(path))}"))
        for path in private
        if int(_mode(path) or "0", 8) & 0o077
    ]


def _lines(report: dict[str, Any]) -> Iterator[str]:
    present = [f"{name} {mode}" for name, mode in report["files"].items() if mode]
    changed = [
        f"{key}{'=' + value_text(one['value']) if key in GENERAL else ''} ({one['variable'] or one['source']})"
        for key, one in report["settings"].items()
    ]
    used = report["proxy"]
    facts = [
        ("Python", f"{report['python']['version']} at {report['python']['executable']}"),
        ("Home", f"{report['home']} ({', '.join(present) or 'no files yet'})"),
        ("Settings", ", ".join(changed) or "all defaults"),
        ("Proxy", f"{used['url']} (from {used['source']})" if used["url"] else "none"),
    ]
    if report["fakeIpDns"]:
        facts.append(("DNS", "fake-IP (Clash, Surge or sing-box). Public pages can be read with the guard on."))
    yield table((f"echolocate {report['version']}", ""), facts)

    if report["routes"]:
        order = [row for ability, route in report["routes"].items() for row in _route_rows(ability, route)]
        yield "\n" + table(("ROUTE", f"ENGINES (mode: {report['mode']})"), order)
        rows = [
            (one["name"], one["host"], ", ".join(_RECEIVES[what] for what in one["receives"]))
            for one in report["recipients"]
        ]
        yield "\n" + table(("WHO", "HOST", "CAN RECEIVE"), rows)
    rows = [
        (one["id"], "ready" if one["ready"] else "-", one["reason"] + (f": {one['fix']}" if one["fix"] else ""))
        for one in report["engines"]
    ]
    yield "\n" + table(("ENGINE", "STATE", "WHY"), rows)

    yield "\nCooling (echolocate state clear ends it):" if report["cooling"] else "\nNo engine is cooling."
    for one in report["cooling"]:
        key = "" if one["keyIndex"] is None else f", key {one['keyIndex'] + 1}"
        until = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(one["until"]))
        left = span(one["until"] - time.time())
        yield f"  {one['engine']} ({one['ability']}{key}) until {until}, {left} from now: {one['cause']}"
    if "probes" in report:
        yield "\nProbes:"
        yield from (line for one in report["probes"] for line in _probe_lines(one))
    elif report["routes"]:
        yield "The network and the keys were not tested. To test them: echolocate doctor --probe"
    yield "\nProblems:" if report["problems"] else "No problems found."
    for one in report["problems"]:
        yield f"  {one['problem']}" + (f"\n    Fix: {one['fix']}" if one["fix"] else "")


def _route_rows(ability: str, route: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield ability, " > ".join(name for name in route["members"] if name not in route["forOneSite"]) or "none"
    if route["forOneSite"]:
        yield "", f"first, for their own sites: {', '.join(route['forOneSite'])}"
    by_cause: dict[str, list[str]] = {}
    for one in route["passedOver"]:
        by_cause.setdefault(one["cause"], []).append(one["engine"])
    for cause, engines in by_cause.items():
        yield "", f"skipped {', '.join(engines)}: {cause}"


def _probe_lines(probe: dict[str, Any]) -> Iterator[str]:
    took = f" in {probe['seconds']:.2f} s" if probe["seconds"] is not None else ""
    name = f"{probe['engine']} ({probe['ability']})"
    if probe["ok"]:
        yield f"  {name}: works, {probe['count']} result(s){took}"
        return
    yield f"  {name}: FAILED{took}: {probe['error']}"
    if probe.get("sample"):
        yield f"    For a bug report (keys removed): {probe['sample']!r}"
