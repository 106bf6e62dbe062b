"""The engines, found by scanning. Modules that start with `_` hold shared code."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module

from echolocate.engines import local, sites, vendors
from echolocate.engines.kit.declaration import Engine


@cache
def discover() -> dict[str, Engine]:
    """Every built-in engine by id, best rank first."""
    found: list[Engine] = []
    for package in (local, sites, vendors):
        for module in pkgutil.iter_modules(package.__path__):
            if not module.name.startswith("_"):
                found += import_module(f"{package.__name__}.{module.name}").ENGINES
    return {engine.id: engine for engine in sorted(found, key=lambda engine: (engine.rank, engine.id))}
