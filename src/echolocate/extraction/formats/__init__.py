"""The table of formats, found by scanning: one module or folder for each."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module

from echolocate.extraction.format import Format, Source


@cache
def discover() -> list[Format]:
    names = (module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))
    return sorted((import_module(f"{__name__}.{name}").FORMAT for name in names), key=lambda format_: format_.rank)


def format_of(source: Source) -> Format | None:
    """None for a file that cannot be turned into text. The start of the body is enough to tell."""
    return next((format_ for format_ in discover() if format_.recognises(source)), None)
