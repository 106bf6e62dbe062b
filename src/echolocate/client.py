"""The one client behind every front end."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from echolocate.calls import arguments, private, search
from echolocate.calls.arguments import ReadOptions, SearchOptions, XOptions
from echolocate.core.errors import SettingsError, UsageError
from echolocate.core.resources import Resources
from echolocate.core.results import Progress, ReadResult, SearchResult
from echolocate.engines.kit.declaration import Target
from echolocate.routing.call import Call
from echolocate.routing.shared_state import RESTORE_SECONDS, SharedState
from echolocate.settings.current import Loader, Settings
from echolocate.settings.files import expanded
from echolocate.settings.values import engine_id
from echolocate.text import coerce
from echolocate.text.language import language_of
from echolocate.text.urls import web_url

if TYPE_CHECKING:
    from echolocate.excerpt.view import ExcerptRequest


class AsyncClient:
    """Searches and reads. Calls may run at once, on one event loop; each sees the settings as they are then.

    `home` replaces `$ECHOLOCATE_HOME`, and `environ` the process's environment. A client that is `serving` other people
    starts no browser unless the settings enable one.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        environ: Mapping[str, str] | None = None,
        *,
        serving: bool = False,
    ) -> None:
        self.environ: Mapping[str, str] = os.environ if environ is None else environ
        self.host_keys: Mapping[str, str] = {}
        """Keys from the host's own credential store, by variable name. Our files outrank them."""
        self.resources = Resources()
        self._home = expanded(home) if home else None
        self._loader = Loader(serving=serving)
        self._shared_states: dict[tuple[Path, str], SharedState] = {}
        self._restoring: asyncio.Task[None] | None = None

    async def search(self, query: str, **options: Unpack[SearchOptions]) -> SearchResult:
        """Search the web. Raises `SearchFailed` if no engine answers; finding nothing is an answer."""
        given = arguments.known(options, SearchOptions)
        call = self._call(given)
        pages = coerce.integer(given.get("read", 0), "read", 0, arguments.MAX_READ)
        chars = coerce.integer(given.get("read_chars", 0), "read_chars")
        await private.refuse_leak(call, [query, *given.values()])
        result = await search.search_web(call, arguments.request_of(query, given, call.settings.general["maxResults"]))
        if pages and result.items:
            from echolocate.calls.read import read_results

            result = await read_results(call, result, pages, chars, _target(call, "", query, given))
            await private.remember_results(call, result)
        return result

    async def search_x(self, query: str, **options: Unpack[XOptions]) -> SearchResult:
        """Search posts on X. When the web has to stand in, the result's `status` is `degraded`."""
        given = arguments.known(options, XOptions)
        call = self._call(given)
        stand_in = coerce.switch(given.get("stand_in", True), "stand_in")
        await private.refuse_leak(call, [query, *given.values()])
        return await search.search_x(
            call, arguments.request_of(query, given, call.settings.general["maxResults"]), stand_in
        )

    async def read(
        self,
        url: str,
        query: str | Sequence[str] | None = None,
        *,
        progress: Progress | None = None,
        **options: Unpack[ReadOptions],
    ) -> ReadResult:
        """One part of a page as Markdown or, with `query`, the passages that answer it. Raises `ReadFailed`.

        `query` is one wording or up to five.
        With `whole_site`, the passages come from the pages under `url`, and `progress` is called as they are read.
        """
        from echolocate.calls.read import read_page

        given = arguments.known(options, ReadOptions)
        call = self._call(given)
        request = _excerpt_request(query, given)
        target = _target(call, web_url(coerce.word(url, "The URL")), " ".join(request.wordings), given)
        whole_site = coerce.switch(given.get("whole_site", False), "whole_site")
        await private.refuse_leak(call, [target.prompt], target.url)
        private.choose_login(call, target.url, whole_site)
        if _wants_pictures(given):
            from echolocate.calls.picture import read_pictures

            result = await read_pictures(call, target, request)
        elif whole_site:
            from echolocate.calls.site.answer import read_site

            result = await read_site(call, target, request, progress)
        else:
            result = await read_page(call, target, request)
        await private.remember_page(call, result, target.url)
        return result

    async def read_file(
        self, path: str | os.PathLike[str], query: str | Sequence[str] | None = None, **options: Unpack[ReadOptions]
    ) -> ReadResult:
        """As `read`, for a file on this machine. Never give it a path that a model or a web page chose."""
        from echolocate.calls.file import read_file

        given = arguments.known(options, ReadOptions)
        if coerce.switch(given.get("whole_site", False), "whole_site"):
            raise UsageError("A whole site is read from a web address, not from a file.")
        if _wants_pictures(given):
            from echolocate.calls.picture import read_file_pictures

            return await read_file_pictures(self._call(given), expanded(path), _excerpt_request(query, given))
        whole_page = coerce.switch(given.get("whole_page", False), "whole_page")
        return await read_file(self._call(given), expanded(path), _excerpt_request(query, given), whole_page)

    def settings(self) -> Settings:
        return self._loader.load(self.environ, self._home, self.host_keys)

    def shared_state(self, settings: Settings) -> SharedState:
        place = (settings.home, settings.general["store"])
        if place not in self._shared_states:
            self._shared_states[place] = SharedState.open(*place)
        if settings.general["store"] and (not self._restoring or self._restoring.done()):
            self._restoring = asyncio.create_task(self._keep_restoring_counts())
        return self._shared_states[place]

    async def aclose(self) -> None:
        """Close connections and end child processes."""
        await self.resources.aclose()
        if self._restoring and self._restoring.cancel():
            await asyncio.wait([self._restoring])
        while self._shared_states:
            await self._shared_states.popitem()[1].aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _keep_restoring_counts(self) -> None:
        """Even while idle: this client may be the only one that saw the last calls before Redis lost them."""
        while True:
            with suppress(SettingsError):
                await self.shared_state(self.settings()).restore_counts()
            await asyncio.sleep(RESTORE_SECONDS)

    def _call(self, given: Mapping[str, Any]) -> Call:
        settings = self.settings().check()
        engine, model, workdir = (coerce.word(given.get(name, ""), name) for name in ("engine", "model", "workdir"))
        return Call(
            settings,
            self.shared_state(settings),
            self.resources,
            timeout=coerce.integer(given.get("timeout_ms", settings.general["timeoutMs"]), "The timeout", 1) / 1000,
            engine=engine and engine_id(engine, settings.engines),
            model=model,
            workdir=workdir,
            fresh=coerce.switch(given.get("fresh", False), "fresh"),
        )


def _excerpt_request(query: str | Sequence[str] | None, given: Mapping[str, Any]) -> ExcerptRequest:
    from echolocate.excerpt.view import ExcerptRequest

    offset, max_chars, max_bytes = (
        coerce.integer(given[name], name, least) if name in given else None
        for name, least in (("offset", 0), ("max_chars", 1), ("max_bytes", 100))
    )
    more = coerce.integer(given.get("more", 0), "more", 0, arguments.MAX_MORE)
    return ExcerptRequest(arguments.wordings_of(query), offset, "", max_chars, max_bytes, more)


def _wants_pictures(given: Mapping[str, Any]) -> bool:
    wanted = coerce.switch(given.get("picture", False), "picture")
    if wanted and coerce.switch(given.get("whole_site", False), "whole_site"):
        raise UsageError("picture shows one page, so it cannot be used with whole_site.")
    if wanted and coerce.integer(given.get("offset", 0), "offset"):
        raise UsageError("Pictures have no offset. Choose them with #page=N, queries or more.")
    return wanted


def _target(call: Call, url: str, question: str, given: Mapping[str, Any]) -> Target:
    private = coerce.switch(given.get("allow_private_network", False), "allow_private_network")
    return Target(
        url,
        whole_page=coerce.switch(given.get("whole_page", False), "whole_page"),
        fresh=call.fresh,
        allow_private=private or call.settings.general["allowPrivateNetwork"],
        prompt=arguments.text_of(given.get("prompt", ""), "The prompt") if url else "",
        language=arguments.language_code(given.get("language", "")) or language_of(question),
        ocr=call.settings.general["ocr"],
    )
