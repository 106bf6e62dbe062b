"""`echolocate doctor`: what is ready, who receives traffic, and a command for each problem."""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import platform
import shlex
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from echolocate import status
from echolocate.client import AsyncClient
from echolocate.core.errors import SettingsError
from echolocate.core.version import __version__
from echolocate.frontends.cli.loop import with_client
from echolocate.frontends.cli.terminal import table, value_text
from echolocate.net import guard, proxy
from echolocate.routing.ordering import span
from echolocate.routing.shared_state import STATE_FILE, USAGE_FILE
from echolocate.settings import files, modsearch
from echolocate.settings.current import Settings
from echolocate.settings.schema import GENERAL

_RECEIVES = {"search": "queries", "x": "X queries", "read": "addresses of pages that cannot be read here"}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="echolocate doctor", description="Check the set-up. No engine is called.")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--probe", action="store_true", help="also make one real search on each ready engine")
    flags = parser.parse_args(argv)
    report = with_client(lambda client: examine(client, flags.probe))
    print(json.dumps(report, ensure_ascii=False, indent=2) if flags.json else "\n".join(_lines(report)))
    return 0 if report["ok"] else 1


async def examine(client: AsyncClient, probes: bool) -> dict[str, Any]:
    problems: list[tuple[str, str]] = []
    try:
        settings = client.settings()
    except SettingsError as error:
        fix = "mend the file, or move it away to start again"
        settings, problems = Settings(files.home_folder(client.environ), {}, {}), [(str(error), fix)]
    usable = not problems and not settings.blockers
    probes = probes and usable
    shared_state, routes = client.shared_state(settings), status.routes_now(settings)
    engines = [status.engine_state(settings, engine) for engine in settings.engines.values()]
    probed = status.worth_probing(settings) if probes else []
    outcomes = await asyncio.gather(*(status.probe(client, engine) for engine in probed))
    address, source = proxy.describe(settings.general["proxy"], settings.environ)

    problems += [(text, "") for text in (*settings.problems.values(), *settings.unknown.values())]
    problems += [(text, "") for route in routes.values() for text in route["skipped"]]
    if not routes["search"]["engines"]:
        problems.append(("No engine can search the web.", "echolocate config set engine free"))
    troubles = await shared_state.troubles()
    uses = [] if troubles else await status.usage(settings, shared_state)
    spent = [use["engine"] for use in uses if 0 < use["monthlyLimit"] <= use["calls"]]
    problems += [
        (f"{name} has reached its monthly limit.", f"echolocate config set {name}.monthlyLimit N") for name in spent
    ]
    for trouble in troubles:
        fix = (
            "start it, or: echolocate config unset store"
            if settings.general["store"]
            else _store_fix(trouble, settings.home)
        )
        problems.append((f"The store is not usable: {trouble}", fix))
    problems += _exposed(settings.home)
    if modsearch.exists(modsearch.path()) and not settings.stored and usable:
        problems.append((f"modsearch's settings are at {modsearch.path()}.", "echolocate config import"))

    in_use = {name for route in routes.values() for name in route["engines"]}
    works = not probes or any(outcome["ok"] and outcome["engine"] in in_use for outcome in outcomes)
    return {
        "ok": usable and bool(set(routes["search"]["engines"]).difference(spent)) and works,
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
        "routes": routes if usable else {},
        "recipients": status.recipients(settings) if usable else [],
        "engines": engines,
        "cooling": await status.cooling(settings, shared_state),
        **({"probes": outcomes} if probes else {}),
        "problems": [{"problem": settings.mask.message(text), "fix": fix} for text, fix in problems],
    }


def _mode(path: Path) -> str | None:
    try:
        return f"{path.stat().st_mode & 0o777:04o}"
    except OSError:
        return None


def _exposed(home: Path) -> list[tuple[str, str]]:
    """Windows has no such bits: there, the profile folder's own permissions apply."""
    private = [] if os.name == "nt" else [home / files.KEYS, home / files.CONFIG]
    return [
        (f"Other users can read {path}.", f"chmod 600 {shlex.quote(str(path))}")
        for path in private
        if int(_mode(path) or "0", 8) & 0o077
    ]


def _store_fix(trouble: str, home: Path) -> str:
    if "locked" in trouble:
        return "end the program that holds the file open"
    if "malformed" in trouble or "not a database" in trouble:
        return "echolocate state clear"
    return f"make {home} writable, or point ECHOLOCATE_HOME at a folder that is"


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
        order = [(ability, " > ".join(route["members"]) or "none") for ability, route in report["routes"].items()]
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
    yield "\nProblems:" if report["problems"] else "No problems found."
    for one in report["problems"]:
        yield f"  {one['problem']}" + (f"\n    Fix: {one['fix']}" if one["fix"] else "")


def _probe_lines(probe: dict[str, Any]) -> Iterator[str]:
    took = f" in {probe['seconds']:.2f} s" if "seconds" in probe else ""
    if probe["ok"]:
        yield f"  {probe['engine']}: works, {probe['count']} result(s){took}"
        return
    yield f"  {probe['engine']}: FAILED{took}: {probe['error']}"
    if probe.get("sample"):
        yield f"    For a bug report (keys removed): {probe['sample']!r}"
    elif probe["fix"]:
        yield f"    Fix: {probe['fix']}"
