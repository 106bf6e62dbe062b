"""The search MCP servers that a user adds, declared as engines from their stored fields."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from echolocate.engines.kit import (
    DATES,
    Access,
    Description,
    Engine,
    EngineContext,
    Failure,
    Filter,
    Fix,
    Found,
    Group,
    Kind,
    Limits,
    Note,
    Options,
    Query,
    Text,
    host_of,
)
from echolocate.engines.mcp.endpoints import McpServer
from echolocate.process.programs import find_program

PRESETS: dict[str, dict[str, Any]] = {
    "tavily": {
        "url": "https://mcp.tavily.com/mcp/",
        "auth": "bearer",
        "apiKeyEnv": "TAVILY_API_KEY",
        "tool": "tavily_search",
    },
    "brave": {
        "command": ["npx", "-y", "@brave/brave-search-mcp-server"],
        "auth": "env:BRAVE_API_KEY",
        "apiKeyEnv": "BRAVE_API_KEY",
        "tool": "brave_web_search",
    },
    "exa": {
        "url": "https://mcp.exa.ai/mcp",
        "auth": "header:x-api-key",
        "apiKeyEnv": "EXA_API_KEY",
        "tool": "web_search_exa",
    },
    "perplexity": {
        "url": "https://api.perplexity.ai/mcp",
        "auth": "bearer",
        "apiKeyEnv": "PERPLEXITY_API_KEY",
        "tool": "perplexity_search",
    },
    "duckduckgo": {"command": ["npx", "-y", "duckduckgo-mcp-server"], "tool": "duckduckgo_web_search"},
}


class _Known(NamedTuple):
    """What can be said of a server before connecting to it."""

    vendor: str
    filters: frozenset[Filter] = frozenset()
    needs_key: bool = False
    max_query: int = 400
    html_text: bool = False
    scrapes: bool = False


_SITES = frozenset({Filter.SITES, Filter.EXCLUDE_SITES})
_KNOWN = {
    "tavily": _Known("Tavily", DATES | _SITES, needs_key=True),
    "brave": _Known("Brave", DATES | {Filter.REGION, Filter.LANGUAGE}, needs_key=True, html_text=True),
    "exa": _Known("Exa", max_query=2000),
    "perplexity": _Known("Perplexity", _SITES | {Filter.SINCE, Filter.REGION}, needs_key=True, max_query=2000),
    "duckduckgo": _Known("DuckDuckGo", html_text=True, scrapes=True),
}


def declare(name: str, fields: Mapping[str, Any]) -> Engine:
    """The engine for a server. The settings have checked each field. Whether they fit together is `Access.unready`."""
    given = {field: value for field, value in fields.items() if value}
    server = _resolve(name, given)
    # Only its schema tells which filters a custom server takes, so each call reports those that it did not.
    known = _KNOWN.get(server.preset) or _Known(name, frozenset(Filter) - {Filter.HANDLES})
    needs_key = known.needs_key or "auth" in given or "apiKeyEnv" in given
    host = host_of(server.url)
    count = given.get("maxResults", 0)

    async def search(context: EngineContext, query: Query) -> Found:
        from echolocate.engines.mcp.search import search_server

        return await search_server(server, context, query)

    def why_not_ready(options: Options, environ: Mapping[str, str]) -> Failure | None:
        return _fault(server, given, has_key=bool(options.keys)) or _missing_program(server, environ)

    # The rest of a URL, or a command's arguments, can hold a key, so neither is shown.
    where = Text(f"at {host}", f"位于 {host}") if host else Text("that runs on this computer", "在本机运行")
    return Engine(
        id=name,
        vendor=known.vendor,
        group=Group.MCP,
        rank=39,
        search=search,
        origin=f"{server.url.partition(':')[0].lower()}://{host}" if host else "",
        filters=known.filters,
        scrapes=known.scrapes,
        html_text=known.html_text,
        description=Description(
            label=Text(f"{name} (MCP)", f"{name}（MCP）"),
            about=Text(f"A search MCP server {where.en}.", f"{where.zh}的搜索 MCP 服务器。"),
            cost=Text("Whatever the server charges", "以该服务器的收费为准"),
            checked="real servers from npm and on the official SDK, all on loopback",
        ),
        limits=Limits(max_count=max(count, 20), own_count=count, max_query=known.max_query),
        access=Access(
            needs="apiKey" if needs_key else "",
            key_optional=not needs_key,
            key_env=(server.key_env,) if server.key_env else (),
            unready=why_not_ready,
        ),
    )


def key_recipient(fields: Mapping[str, Any]) -> str:
    """Who gets a server's key: its preset, and its host or its program and package. It is "" if it has none."""
    server = _resolve("", {field: value for field, value in fields.items() if value})
    words = [re.sub(r"(?<=\w)(@|==)[\w.^~-]+$", "", word) for word in server.command if not word.startswith("-")]
    place = re.sub(r"^\w+://(?:[^/]*@)?|[/?#].*", "", server.url.lower()) or " ".join(words[:2])
    return f"{server.preset} ({place})" if server.preset else place


def _resolve(name: str, given: Mapping[str, Any]) -> McpServer:
    preset = given.get("preset", "")
    inherited = dict(PRESETS.get(preset, {}))
    for chosen, other in (("url", "command"), ("command", "url")):
        if chosen in given and inherited.pop(other, None):
            inherited.pop("auth", None)  # it belongs to the transport that the user replaced
    fields = inherited | dict(given)
    url, key_env, tool = (fields.get(field, "") for field in ("url", "apiKeyEnv", "tool"))
    command = tuple(fields.get("command", ()))
    carrier, _, key_name = fields.get("auth", "bearer" if url else f"env:{key_env}").partition(":")
    runs_preset = list(command) == PRESETS.get(preset, {}).get("command")
    return McpServer(name, preset, url, command, carrier, key_name, key_env, tool, runs_preset)


def _fault(server: McpServer, given: Mapping[str, Any], has_key: bool) -> Failure | None:
    def wrong(cause: str, field: str, value: str) -> Failure:
        return Failure(Kind.SETUP, cause, fix=Fix.set(f"mcp.{server.name}.{field}", value))

    if server.url and server.command:
        fix = Fix(action="unset", setting=f"mcp.{server.name}.command")
        return Failure(Kind.SETUP, Note("it has both a URL and a command", "它同时设置了地址和命令"), fix=fix)
    if not server.url and not server.command:
        return wrong(Note("it has no URL, command or preset", "它没有地址、命令或预设"), "url", "URL")
    if server.url and not host_of(server.url):
        cause = Note("its URL is not an http or https address", "它的地址不是 http 或 https 地址")
        return wrong(cause, "url", "https://HOST/PATH")
    if (has_key or "auth" in given) and not _can_carry_key(server):
        cause = Note("it is not set how the key reaches it", "未设置密钥的发送方式")
        return wrong(cause, "auth", "bearer|header:NAME|query:NAME" if server.url else "env:NAME")
    return None


def _can_carry_key(server: McpServer) -> bool:
    if server.url and server.carrier == "bearer":
        return True
    carriers = ("header", "query") if server.url else ("env",)
    return server.carrier in carriers and bool(server.key_name)


def _missing_program(server: McpServer, environ: Mapping[str, str]) -> Failure | None:
    if not server.command or find_program(server.command[0], environ):
        return None
    program = server.command[0]
    cause = Note("the program {name} is not installed", "未安装程序 {name}", name=program)
    if program == "npx":
        return Failure(Kind.SETUP, cause, fix=Fix(Note("it comes with Node.js", "它随 Node.js 一起安装")))
    return Failure(Kind.SETUP, cause, fix=Fix.set(f"mcp.{server.name}.command", "COMMAND"))
