"""A search on an MCP server that the user added."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from echolocate.engine import Filter, Found, Query
from echolocate.engines._failures import message_in, refusal
from echolocate.engines._replies import body_of
from echolocate.engines._server_arguments import arguments_for, search_tool
from echolocate.engines._server_results import found_in
from echolocate.engines._wording import kind_in
from echolocate.errors import Failure, Kind
from echolocate.io.handle import USER_AGENT
from echolocate.io.launch import child_environment
from echolocate.io.location import locate
from echolocate.io.mcp import Program, Refused, Remote, Servers, Tools
from echolocate.io.proxy import choose

if TYPE_CHECKING:
    from echolocate.engines._servers import Server
    from echolocate.io.handle import Io
    from echolocate.io.reply import Reply

# One server swaps long URLs for tokens that only its own reader understands, unless told not to.
_WHOLE_URLS = {"DDG_REF_URL_THRESHOLD": "0"}


async def search_server(server: Server, io: Io, query: Query) -> Found:
    missed: frozenset[Filter] = frozenset()

    def plan(tools: Tools) -> tuple[str, dict[str, Any]]:
        nonlocal missed
        tool = search_tool(tools, server.tool, server.name)
        arguments, missed = arguments_for(tools[tool], query)
        return tool, arguments

    servers = io.resources.get(Servers)
    servers.keep_only(server.name, (io.key, *io.options.keys))
    try:
        result = await servers.call(server.name, io.key, (_remote if server.url else _program)(server, io), plan)
    except Refused as refused:
        raise _refusal(server, io, refused.reply) from None
    return found_in(result.texts, result.data, result.failed)._replace(unapplied=missed)


def _remote(server: Server, io: Io) -> Remote:
    typed = urlsplit(server.url)
    base = io.options.base_url or f"{typed.scheme}://{typed.netloc}"
    parameters = [pair for pair in typed.query.split("&") if pair]
    headers = {"User-Agent": USER_AGENT}
    if io.key and server.carrier == "query":
        parameters = [pair for pair in parameters if pair.partition("=")[0] != server.key_name]
        parameters.append(f"{server.key_name}={quote(io.key, safe='')}")
    elif io.key:
        headers |= {server.key_name: io.key} if server.carrier == "header" else io.bearer
    url = f"{base}{typed.path}?{'&'.join(parameters)}".removesuffix("?")
    try:
        place = locate(url)
    except ValueError as error:
        raise Failure(Kind.SETUP, f"the server's URL cannot be used: {error}") from None
    return Remote(url, headers, choose(place, io.proxy, io.environ), bool(io.key or parameters or place.userinfo))


def _program(server: Server, io: Io) -> Program:
    env = _WHOLE_URLS | child_environment(io.environ, io.proxy) | ({server.key_name: io.key} if io.key else {})
    # In a project's folder, npx would obey that project's packages and settings. The user's own command may need it.
    return Program(server.command, env, str(Path.home()) if server.runs_preset else None)


def _refusal(server: Server, io: Io, reply: Reply) -> Failure:
    if reply.status in (404, 405):
        fix = "check its URL, which usually ends in /mcp; the older SSE transport is not supported"
        return reply.failure("no MCP server answers at this address", Kind.SETUP, fix=fix)
    if reply.status == 401 and not io.key:
        fix = f"run `echolocate config set {server.name}.apiKey`"
        return reply.failure("the server wants a key", Kind.SETUP, fix=fix)
    message = message_in(body_of(reply))
    kind = kind_in(message)
    return refusal(io, reply, message, kind if kind in (Kind.AUTH, Kind.QUOTA) else None)
