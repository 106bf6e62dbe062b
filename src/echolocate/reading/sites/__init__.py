"""Shortcuts to the content of particular sites, found by scanning this folder.

A module names its `HOSTS` and has `async read(visit, location)`. When that gives None or fails in any way, the page
is read as any other. Workers import these modules too, so they import the network layer for types only.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Awaitable, Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from echolocate.io.location import Location
    from echolocate.reading.document import Document
    from echolocate.reading.visit import Visit

Shortcut = Callable[["Visit", "Location"], Awaitable["Document | None"]]


def shortcut_for(location: Location) -> Shortcut | None:
    """A URL with credentials or a port of its own is meant exactly as it is written."""
    return None if location.userinfo else _by_host().get(location.authority.removeprefix("www."))


@cache
def _by_host() -> dict[str, Shortcut]:
    names = (module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))
    sites = (import_module(f"{__name__}.{name}") for name in names)
    return {host: site.read for site in sites for host in site.HOSTS}
