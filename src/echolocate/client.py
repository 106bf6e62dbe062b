"""The one client behind every door."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, Unpack

from echolocate.calls import arguments, searching
from echolocate.calls.arguments import ReadOptions, SearchOptions, XOptions
from echolocate.engine import Target
from echolocate.io.resources import Resources
from echolocate.results import ReadResult, SearchResult
from echolocate.routing.call import Call
from echolocate.routing.ledger import Ledger
from echolocate.settings.current import Loader, Settings
from echolocate.settings.files import expanded
from echolocate.settings.values import engine_id
from echolocate.text import typed
from echolocate.text.urls import web_url


class AsyncClient:
    """Searches and reads. Calls may run at once, on one event loop; each sees the settings as they are then.

    `home` replaces `$ECHOLOCATE_HOME`, and `environ` the process's environment.
    """

    def __init__(self, home: str | os.PathLike[str] | None = None, environ: Mapping[str, str] | None = None) -> None:
        self.environ: Mapping[str, str] = os.environ if environ is None else environ
        self.host_keys: Mapping[str, str] = {}
        """Keys from the host's own credential store, by variable name. Our files outrank them."""
        self.resources = Resources()
        self._home = expanded(home) if home else None
        self._loader = Loader()
        self._ledgers: dict[tuple[Path, str], Ledger] = {}

    async def search(self, query: str, **options: Unpack[SearchOptions]) -> SearchResult:
        """Search the web. Raises `SearchFailed` if no engine answers; finding nothing is an answer."""
        given = arguments.known(options, SearchOptions)
        call = self._call(given)
        pages = typed.integer(given.get("read", 0), "read", 0, arguments.MAX_READ)
        chars = typed.integer(given.get("read_chars", 0), "read_chars")
        result = await searching.search_web(call, arguments.request_of(query, given, call.settings["maxResults"]))
        if pages and result.items:
            from echolocate.calls.reading import read_results

            return await read_results(call, result, pages, chars)
        return result

    async def search_x(self, query: str, **options: Unpack[XOptions]) -> SearchResult:
        """Search posts on X. When the web has to stand in, the result's `status` is `degraded`."""
        given = arguments.known(options, XOptions)
        call = self._call(given)
        stand_in = typed.switch(given.get("stand_in", True), "stand_in")
        return await searching.search_x(call, arguments.request_of(query, given, call.settings["maxResults"]), stand_in)

    async def read(self, url: str, query: str | None = None, **options: Unpack[ReadOptions]) -> ReadResult:
        """One part of a page as Markdown or, with `query`, the passages that answer it. Raises `ReadFailed`."""
        from echolocate.calls.reading import Want, read_page

        given = arguments.known(options, ReadOptions)
        call = self._call(given)
        private = typed.switch(given.get("allow_private_network", False), "allow_private_network")
        target = Target(
            web_url(typed.word(url, "The URL")),
            whole_page=typed.switch(given.get("whole_page", False), "whole_page"),
            fresh=call.fresh,
            allow_private=private or call.settings["allowPrivateNetwork"],
            prompt=arguments.text_of(given.get("prompt", ""), "The prompt"),
        )
        offset, max_chars, max_bytes = (
            typed.integer(given[name], name, least) if name in given else None
            for name, least in (("offset", 0), ("max_chars", 1), ("max_bytes", 100))
        )
        want = Want(arguments.text_of(query or "", "The query"), offset, max_chars, max_bytes)
        return await read_page(call, target, want)

    def settings(self) -> Settings:
        return self._loader.load(self.environ, self._home, self.host_keys)

    def ledger(self, settings: Settings) -> Ledger:
        place = (settings.home, settings["store"])
        if place not in self._ledgers:
            self._ledgers[place] = Ledger.open(*place)
        return self._ledgers[place]

    async def aclose(self) -> None:
        """Close connections and end child processes."""
        await self.resources.aclose()
        while self._ledgers:
            await self._ledgers.popitem()[1].aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _call(self, given: Mapping[str, Any]) -> Call:
        settings = self.settings().check()
        engine, model, workdir = (typed.word(given.get(name, ""), name) for name in ("engine", "model", "workdir"))
        return Call(
            settings,
            self.ledger(settings),
            self.resources,
            timeout=typed.integer(given.get("timeout_ms", settings["timeoutMs"]), "The timeout", 1) / 1000,
            engine=engine and engine_id(engine, settings.engines),
            model=model,
            workdir=workdir,
            fresh=typed.switch(given.get("fresh", False), "fresh"),
        )
