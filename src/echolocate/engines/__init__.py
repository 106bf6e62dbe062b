"""The engines, found by scanning this folder. Modules that start with `_` hold shared code."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module

from echolocate.engine import Engine


@cache
def discover() -> dict[str, Engine]:
    """Every built-in engine by id, best rank first."""
    files = (name for folder in __path__ for name in os.listdir(folder))  # noqa: PTH208 (pathlib is slow to start)
    modules = (name.removesuffix(".py") for name in files if name.endswith(".py") and name[0] not in "_.")
    found: list[Engine] = [engine for name in modules for engine in import_module(f"{__name__}.{name}").ENGINES]
    return {engine.id: engine for engine in sorted(found, key=lambda engine: (engine.rank, engine.id))}
