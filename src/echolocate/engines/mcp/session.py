"""One session with an MCP server on the official SDK, with the SDK's errors turned into failures."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from typing import Any

import httpx2
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError
from socksio import SOCKSError

from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note
from echolocate.core.version import __version__
from echolocate.engines.mcp.endpoints import HttpRefusal, Program, Remote, ToolResult, Tools
from echolocate.net import errors, tls
from echolocate.net.policy import Destination
from echolocate.net.reply import Reply
from echolocate.net.url import locate
from echolocate.process.launch import command_line
from echolocate.text.stderr import cause_in, gist

_MAX_EVENT = 16 << 20
_MAX_TOOL_PAGES = 20
_STDERR_KEPT = 16 << 10
_LAST_WORDS_SECONDS = 0.3
_CHECK_SERVER = Note("Check its URL or command", "请检查它的地址或命令")

# The SDK drops a refusal's status and headers. It sends each request in its caller's context, so they are noted here.
_refusals: ContextVar[list[Reply] | None] = ContextVar("refusals", default=None)

# With no handler, Python prints the SDK's warnings on our stderr. httpx2 logs each URL, which may hold a key.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("client").addHandler(logging.NullHandler())
logging.getLogger("httpx2").addFilter(lambda _: _refusals.get() is None)


class McpSession:
    def __init__(self, client: Client, tools: Tools, link: _Http | _Stdio) -> None:
        self.tools = tools
        self.is_lost = False  # this session is of no more use, though a new one may work
        self._client = client
        self._link = link

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        refusals: list[Reply] = []
        noting = _refusals.set(refusals)
        try:
            result = await self._client.call_tool(tool, arguments)
        except MCPError as error:
            # Servers answer a session that they no longer know with 404, or, against the standard, 400.
            if refusals:
                self.is_lost |= refusals[-1].status in (400, 404)
                raise HttpRefusal(refusals[-1]) from None
            if isinstance(error, ConnectionClosedError):
                self.is_lost = True
                raise await self._link.explain(error) from None
            if error.code in (types.PARSE_ERROR, types.INVALID_REQUEST):
                raise _not_a_server(error) from None
            return ToolResult([error.message], failed=True)
        except (ValidationError, RuntimeError):
            raise Failure(Kind.UNREADABLE, "the server's reply is not a tool's result") from None
        finally:
            _refusals.reset(noting)
        return ToolResult(list(filter(None, map(_text_of, result.content))), result.structured_content, result.is_error)


@asynccontextmanager
async def connected(endpoint: Remote | Program) -> AsyncIterator[McpSession]:
    """Raises only Failure. The SDK needs one task to both enter and leave this."""
    link = _Http(endpoint) if isinstance(endpoint, Remote) else _Stdio(endpoint)
    refusals: list[Reply] = []
    _refusals.set(refusals)
    try:
        async with AsyncExitStack() as stack:
            client = await _greet(link, stack)
            yield McpSession(client, await _tools(client), link)
    except Failure:
        raise
    except Exception as error:  # whatever a server sends must end as a failure, and the SDK's errors are of all sorts
        raise (HttpRefusal(refusals[-1]) if refusals else await link.explain(_first(error))) from None


async def _greet(link: _Http | _Stdio, stack: AsyncExitStack) -> Client:
    async def enter(mode: str) -> Client:
        info = types.Implementation(name="echolocate", version=__version__)
        transport = await link.transport(stack)
        client = Client(transport, mode=mode, client_info=info, validate_tool_results=False, cache=None)
        return await stack.enter_async_context(client)

    # The handshake first: older servers ignore, or die of, the probe with which "auto" opens.
    try:
        return await enter("legacy")
    except Exception as error:
        if getattr(_first(error), "code", None) not in (types.UNSUPPORTED_PROTOCOL_VERSION, types.METHOD_NOT_FOUND):
            raise
    return await enter("auto")


async def _tools(client: Client) -> Tools:
    tools: dict[str, Any] = {}
    cursor = None
    for _ in range(_MAX_TOOL_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool.input_schema for tool in page.tools}
        if not (cursor := page.next_cursor):
            break
    return tools


class _Http:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote

    async def transport(self, stack: AsyncExitStack) -> Any:
        http = await stack.enter_async_context(await asyncio.to_thread(self._client))  # it loads certificates
        return streamable_http_client(
            self._remote.url, http_client=http, max_sse_event_size=_MAX_EVENT, keep_open_on_network_error=True
        )

    def _client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers=dict(self._remote.headers),
            proxy=self._proxy(),
            verify=tls.context(),
            trust_env=False,
            timeout=None,  # each attempt has its own deadline
            max_redirects=0 if self._remote.has_key else 3,  # the SDK follows only those within the origin
            event_hooks={"response": [_note_refusal]},
        )

    def _proxy(self) -> httpx2.Proxy | None:
        choice = self._remote.proxy
        if not choice.url:
            return None
        place = errors.usable_proxy(choice)
        url = httpx2.URL(scheme=place.scheme, host=place.host, port=place.port, userinfo=place.userinfo.encode())
        return httpx2.Proxy(url)

    async def explain(self, error: BaseException) -> Failure:
        cause = error.__cause__ if isinstance(error, MCPError) else error
        if isinstance(cause, httpx2.RequestError):
            deepest = _deepest(cause)
            if isinstance(deepest, SOCKSError):
                return errors.proxy_failure(self._remote.proxy, "did not answer in SOCKS5")
            return errors.explain(deepest, Destination(locate(self._remote.url), self._remote.proxy))
        if isinstance(error, ConnectionClosedError):
            return Failure(Kind.NETWORK, "the server closed the connection before it answered")
        return _not_a_server(error)


class _Stdio:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._stderr = bytearray()
        self._listener: threading.Thread | None = None

    async def transport(self, _stack: AsyncExitStack) -> Any:
        command, *arguments = command_line(self._program.command, self._program.env)
        server = StdioServerParameters(
            command=command, args=arguments, env=dict(self._program.env), cwd=self._program.folder
        )
        return self._started(server)

    @asynccontextmanager
    async def _started(self, server: StdioServerParameters) -> AsyncIterator[Any]:
        # A pipe, since a file would grow for as long as the server lives.
        ours, theirs = os.pipe()
        self._listener = threading.Thread(target=self._listen, args=(ours,), daemon=True)
        self._listener.start()
        with os.fdopen(theirs, "w") as log:
            async with stdio_client(server, log) as streams:
                log.close()  # the server has its own copy, whose closing then ends the listener
                yield streams

    def _listen(self, pipe: int) -> None:
        while chunk := os.read(pipe, _STDERR_KEPT):
            self._stderr = (self._stderr + chunk)[-_STDERR_KEPT:]
        os.close(pipe)

    async def explain(self, error: BaseException) -> Failure:
        if isinstance(error, OSError):
            return Failure(Kind.SETUP, f"{self._program.command[0]} could not be started: {error.strerror}")
        if not isinstance(error, ConnectionClosedError):
            return _not_a_server(error)
        if self._listener:
            await asyncio.to_thread(self._listener.join, _LAST_WORDS_SECONDS)
        said = cause_in(self._stderr.decode("utf-8", "replace"))
        return Failure(Kind.SERVER, f"the server stopped: {said}".removesuffix(": "))


async def _note_refusal(response: httpx2.Response) -> None:
    refusals = _refusals.get()
    if refusals is not None and response.request.method == "POST":
        refusals.clear()
        if not response.is_success:
            refusals.append(Reply(response.status_code, dict(response.headers), await response.aread()))


def _not_a_server(error: BaseException) -> Failure:
    said = gist(error.message.partition("\n")[0]) if isinstance(error, MCPError) else type(error).__name__
    return Failure(Kind.UNREADABLE, f"it does not answer as an MCP server: {said}", fix=Fix(_CHECK_SERVER))


def _first(error: BaseException) -> BaseException:
    """The error itself, out of the groups in which the SDK's tasks wrap it."""
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _deepest(error: Exception) -> Exception:
    """The system's own error, under the layers of httpx2, httpcore2 and anyio."""
    below = error.__cause__ or error.__context__
    below = below and _first(below)
    return _deepest(below) if isinstance(below, Exception) else error


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return resource.text
        case types.ResourceLink():
            return json.dumps({"url": block.uri, "title": block.title or block.name, "text": block.description})
        case _:
            return ""
