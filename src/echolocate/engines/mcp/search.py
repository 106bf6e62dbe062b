"""A search on an MCP server that the user added."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from echolocate.core.version import USER_AGENT
from echolocate.engines.kit import (
    EngineContext,
    Failure,
    Filter,
    Fix,
    Found,
    Kind,
    Note,
    Query,
    Reply,
    body_of,
    kind_in,
    message_in,
    refusal,
)
from echolocate.engines.mcp.arguments import arguments_for, search_tool
from echolocate.engines.mcp.connections import Servers
from echolocate.engines.mcp.endpoints import HttpRefusal, McpServer, Program, Remote, Tools
from echolocate.engines.mcp.results import found_in
from echolocate.net.proxy import choose
from echolocate.net.url import locate
from echolocate.process.launch import child_environment

# One server swaps long URLs for tokens that only its own reader understands, unless told not to.
_WHOLE_URLS = {"DDG_REF_URL_THRESHOLD": "0"}
_CHECK_URL = Note(
    "check its URL, which usually ends in /mcp; the older SSE transport is not supported",
    "检查它的地址（通常以 /mcp 结尾）；不支持旧的 SSE 传输方式",
)


async def search_server(server: McpServer, context: EngineContext, query: Query) -> Found:
    missed: frozenset[Filter] = frozenset()

    def plan(tools: Tools) -> tuple[str, dict[str, Any]]:
        nonlocal missed
        tool = search_tool(tools, server.tool, server.name)
        arguments, missed = arguments_for(tools[tool], query)
        return tool, arguments

    servers = context.resources.get(Servers)
    servers.keep_only(server.name, (context.key, *context.options.keys))
    endpoint = _remote(server, context) if server.url else _program(server, context)
    try:
        result = await servers.call(server.name, context.key, endpoint, plan)
    except HttpRefusal as refused:
        raise _refusal(server, context, refused.reply) from None
    return found_in(result.texts, result.data, result.failed)._replace(unapplied=missed)


def _remote(server: McpServer, context: EngineContext) -> Remote:
    typed = urlsplit(server.url)
    base = context.options.base_url or f"{typed.scheme}://{typed.netloc}"
    parameters = [pair for pair in typed.query.split("&") if pair]
    headers = {"User-Agent": USER_AGENT}
    if context.key and server.carrier == "query":
        parameters = [pair for pair in parameters if pair.partition("=")[0] != server.key_name]
        parameters.append(f"{server.key_name}={quote(context.key, safe='')}")
    elif context.key:
        headers |= {server.key_name: context.key} if server.carrier == "header" else context.bearer
    url = f"{base}{typed.path}?{'&'.join(parameters)}".removesuffix("?")
    try:
        place = locate(url)
    except ValueError as error:
        raise Failure(Kind.SETUP, f"the server's URL cannot be used: {error}") from None
    return Remote(
        url, headers, choose(place, context.proxy, context.environ), bool(context.key or parameters or place.userinfo)
    )


def _program(server: McpServer, context: EngineContext) -> Program:
    env = (
        _WHOLE_URLS
        | child_environment(context.environ, context.proxy)
        | ({server.key_name: context.key} if context.key else {})
    )
    # In a project's folder, npx would obey that project's packages and settings. The user's own command may need it.
    return Program(server.command, env, str(Path.home()) if server.runs_preset else None)


def _refusal(server: McpServer, context: EngineContext, reply: Reply) -> Failure:
    if reply.status in (404, 405):
        fix = Fix.set(f"mcp.{server.name}.url", "URL", _CHECK_URL)
        return Failure(
            Kind.SETUP, f"HTTP {reply.status}: no MCP server answers at this address", status=reply.status, fix=fix
        )
    if reply.status == 401 and not context.key:
        return Failure(Kind.SETUP, "HTTP 401: the server wants a key", status=401, fix=Fix.set(f"{server.name}.apiKey"))
    message = message_in(body_of(reply))
    kind = kind_in(message)
    return refusal(context, reply, message, kind if kind in (Kind.AUTH, Kind.QUOTA) else None)
