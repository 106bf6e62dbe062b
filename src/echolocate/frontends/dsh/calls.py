"""What dsh asks for, done by the client: our three tools, the two providers behind dsh's own, and the settings page."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from echolocate.client import AsyncClient
from echolocate.core.errors import CallFailed, EcholocateError, ReadFailed, SettingsError
from echolocate.core.failure import Kind
from echolocate.core.note import Note
from echolocate.core.picture import Picture
from echolocate.core.results import Result
from echolocate.engines.mcp.connections import Servers
from echolocate.frontends.dsh import cards, explain, logins
from echolocate.frontends.dsh.bootstrap import stages
from echolocate.frontends.dsh.bootstrap.setup import Setup
from echolocate.frontends.dsh.page.requests import Page
from echolocate.frontends.dsh.wire import Message
from echolocate.frontends.tools import frame, text
from echolocate.frontends.tools.run import run_tool
from echolocate.frontends.tools.text import Budget
from echolocate.process.workers import Workers
from echolocate.routing.readiness import key_variables
from echolocate.settings import edit
from echolocate.settings.current import Settings
from echolocate.settings.files import home_folder
from echolocate.text.clean import cut
from echolocate.text.secrets import without_password

Log = Callable[[str], None]

CEILING = Budget(49_000, 49_000)
"""dsh 0.2 cuts the middle out of a result of 50,000 UTF-16 units, and 0.1 out of one of 50,000 bytes."""
_PAGE_CALLS = ("test", "try", "check")
_FRAME_BYTES = 5000
_SNIPPET_CHARS = 700
_SUMMARY_CHARS = 2000
_NO_OCR = Note("It is off, because its packages are not installed.", "所需的软件包未能安装，因此没有开启。")
_NO_READ_PAGE = "The user has switched read_page off. For a later section, fetch this URL with its #fragment."


class Calls:
    """Keeps one client in step with the settings, with dsh's credentials and with the installed packages."""

    def __init__(self, setup: Setup, log: Log) -> None:
        self._setup = setup
        self._log = log
        self._environ = dict(os.environ)
        self._client = AsyncClient(environ=self._environ)
        self._client.resources.get(Workers).install = setup.provide
        self._page = Page(self._client)
        self._names: dict[str, None] = {}  # it only grows, so that a count says how much of it dsh knows
        self._followed: Settings | None = None

    async def answer(self, request: Message, deadline: float) -> Message:
        op, arguments = request["op"], request.get("arguments", {})
        settings = self._settings()
        if op == "login":
            return {"result": logins.question_for(settings, arguments)}
        needed = self.follow_settings()
        if op == "page":
            self._names |= dict.fromkeys(key_variables(_with_named(settings, arguments)))
            if arguments.get("op") not in _PAGE_CALLS:  # the page must go on answering, to show the install
                needed = [stage for stage in needed if stage is stages.REDIS]
        if request["asked"] < len(self._names):
            return {"names": list(self._names)}
        # Other engines can answer without these, so they get half of the time and their failure ends no call.
        await self._setup.wait(needed, (deadline - time.monotonic()) / 2)
        self._client.environ = self._environ | request["variables"]
        self._client.host_keys = request["keys"]
        try:
            return {"result": await self._run(op, arguments, deadline - time.monotonic(), bool(request.get("sees")))}
        except EcholocateError as error:
            if op == "page":
                return {"error": str(error), "card": cards.of_error(settings, error)}
            if isinstance(error, CallFailed):
                _log_failovers([error], self._log)
            word_fix = partial(explain.fix_for_model, settings)
            return {"error": text.failure_text(error, word_fix), "card": cards.of_error(settings, error)}

    def follow_settings(self) -> list[stages.InstallStage]:
        """Start what the settings need and end what they no longer have. Returns the stages that calls wait for."""
        settings = self._settings()
        if settings is not self._followed:
            self._names |= dict.fromkeys(key_variables(settings))
            for removed in self._followed.servers.keys() - settings.servers.keys() if self._followed else ():
                self._client.resources.get(Servers).keep_only(removed, ())
            self._followed = settings
        if settings.general["ocr"]:
            self._setup.start(stages.OCR)
        else:
            self._setup.give_up(stages.OCR)
        wanted = {stages.MCP: settings.servers, stages.REDIS: settings.general["store"]}
        needed = [stage for stage, setting in wanted.items() if setting]
        for stage in needed:
            self._setup.start(stage)
        return needed

    def mask(self, message: str) -> str:
        return self._settings().mask.message(message)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _run(self, op: str, arguments: Any, seconds: float, sees: bool) -> Any:
        client = self._client
        if op == "page":
            if arguments.get("op") == "save" and "ocr" in arguments.get("values", ()):
                self._setup.give_up(stages.OCR)  # switching it on again is a new try
            unmet = {"ocr": _NO_OCR} if self._setup.failure_of(stages.OCR) else {}
            answer = await self._page.handle(arguments, unmet)
            self.follow_settings()
            return answer
        settings = client.settings()
        timeout = max(1, min(int(seconds * 1000), settings.general["timeoutMs"]))
        if op == "search":
            return await _search(client, arguments, timeout, self._log)
        if op == "fetch":
            return await _fetch(client, arguments["url"], timeout, self._log)
        word_fix = partial(explain.fix_for_model, settings)
        reply = await run_tool(client, op, arguments, timeout_ms=timeout, ceiling=CEILING, word_fix=word_fix, sees=sees)
        _log_failovers([*reply.results, *reply.failures], self._log)
        card = cards.of_reply(settings, reply)
        if not reply.pictures:
            return {"text": reply.text, "meta": card}
        sent = [{"caption": one.caption, "mediaType": one.media_type, "base64": one.base64} for one in reply.pictures]
        shown = [await self._shown(picture) for picture in reply.pictures]
        return {"text": reply.text, "pictures": sent, "meta": card | {"pictures": shown}}

    async def _shown(self, picture: Picture) -> cards.Card:
        from echolocate.extraction.pictures import preview

        small = await self._client.resources.get(Workers).run(preview, picture)
        return {"url": picture.url, "caption": explain.said(picture.caption), "preview": small}

    def _settings(self) -> Settings:
        """A broken file gives the last good settings, or the defaults. The call itself reports it."""
        with contextlib.suppress(SettingsError):
            return self._client.settings()
        return self._followed or Settings(home_folder(self._environ), {}, self._environ)


def _with_named(settings: Settings, request: Message) -> Settings:
    """The settings with the engine that the page would test or switch on, so that dsh is asked for its key."""
    is_wanted = request.get("op") == "test" or request.get("on") is True
    if is_wanted and (name := request.get("engine")) in list(settings.engines):
        return edit.preview(settings, {f"{name}.enabled": True})
    return settings


async def _search(client: AsyncClient, request: dict[str, Any], timeout: int, log: Log) -> dict[str, Any]:
    """dsh shows the model only `content` and the sources, so everything that we have to say goes in the first."""
    settings = client.settings()
    count = min(settings.general["maxResults"], request.get("maxResults") or settings.general["maxResults"])
    result = await client.search(request["query"], max_results=count, timeout_ms=timeout)
    _log_failovers([result], log)
    cached = "" if result.cache_age is None else f", cached {round(result.cache_age)} s ago"
    lines = [f"{'Results' if result.items else 'No results'} via {result.engine}{cached}.", *text.notes_of(result)]
    if any(len(item.snippet) > _SNIPPET_CHARS for item in result.items):
        lines.append("Note: Long snippets are cut. Fetch a page for the rest.")
    if result.summary:
        lines.append(f"The engine's own answer: {cut(result.summary, _SUMMARY_CHARS)}")
    content = frame.reply(lines, framed=False)  # dsh marks the whole reply as untrusted
    return {"content": content, "sources": cards.plain_sources(result.items, _SNIPPET_CHARS), "truncated": False}


async def _fetch(client: AsyncClient, url: str, timeout: int, log: Log) -> dict[str, Any]:
    settings = client.settings()
    paging = settings.general["readPageTool"]
    try:
        if paging:
            result = await client.read(url, timeout_ms=timeout)
        else:  # with no tool to ask for the next part, the first is as large as dsh allows
            room = CEILING.bytes - _FRAME_BYTES
            result = await client.read(url, timeout_ms=timeout, max_chars=room, max_bytes=room)
    except ReadFailed as failure:
        # To dsh an error status is an answer. A wall that came with 200 has no status that would tell the truth.
        if not (failure.kind.concerns_page and failure.status and failure.status >= 400):
            raise
        _log_failovers([failure], log)
        account = text.failure_text(failure, partial(explain.fix_for_model, settings), framed=False)
        fetched = _fetched(without_password(url), failure.status, account, truncated=False)
        return fetched | {"card": cards.of_error(settings, failure)}
    _log_failovers([result], log)
    more = result.next_offset is not None
    body = text.page_text(result, text.DEFAULT if paging else Budget(48_000, 48_000), framed=False)
    fetched = _fetched(result.final_url, 200, f"{_NO_READ_PAGE}\n{body}" if more and not paging else body, more)
    return fetched | {"card": cards.page(settings, result)}


def _fetched(url: str, status: int, content: str, truncated: bool) -> dict[str, Any]:
    return {"url": url, "statusCode": status, "body": {"kind": "text", "content": content}, "truncated": truncated}


def _log_failovers(outcomes: Iterable[Result | CallFailed], log: Log) -> None:
    for outcome in outcomes:
        if isinstance(outcome, CallFailed) and outcome.kind.concerns_page and len(outcome.attempts) == 1:
            continue  # a missing page, say: no engine is at fault and none took over
        sequel = "no engine answered" if isinstance(outcome, CallFailed) else f"{outcome.engine} answered"
        for attempt in outcome.attempts:
            if attempt.kind and attempt.url is None:
                verb = "was too slow" if attempt.kind is Kind.CANCELLED else f"failed ({attempt.kind})"
                log(f"{attempt.engine} {verb}: {attempt.error}; {sequel}")
