"""The routes on this machine: the pure router, told what is installed here."""

from __future__ import annotations

import time
from functools import cache, lru_cache, partial

from echolocate.engines.kit.declaration import Filter
from echolocate.routing.readiness import why_not_ready
from echolocate.routing.route import Route
from echolocate.routing.router import Router
from echolocate.settings.current import INSTALLED_SECONDS, Settings


def search_route(
    settings: Settings, chosen: str = "", filters: frozenset[Filter] = frozenset(), chinese: bool = False
) -> Route:
    return _search(router_for(settings), chosen, filters, chinese)


def x_route(settings: Settings, chosen: str = "") -> Route:
    return router_for(settings).x(chosen)


def read_route(settings: Settings, url: str = "", chosen: str = "", searched_with: str = "") -> Route:
    return router_for(settings).read(url, chosen, searched_with)


def router_for(settings: Settings) -> Router:
    """Looking for programs is slow, so a router is kept for a few seconds, or until the settings change."""
    return _router(settings, int(time.monotonic() / INSTALLED_SECONDS))


@lru_cache(maxsize=4)
def _router(settings: Settings, period: int) -> Router:
    return Router(settings, cache(partial(why_not_ready, settings)))


_search = lru_cache(maxsize=16)(Router.search)
