"""The search MCP servers that a user adds, declared as engines from their stored fields."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from echolocate.engines.kit.declaration import Access, Description, Engine, Filter, Found, Group, Limits, Query, Text
from echolocate.engines.kit.options import Options
from echolocate.process.programs import find_program
from echolocate.text.urls import host_of

if TYPE_CHECKING:
    from echolocate.engines.kit.context import EngineContext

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


_DATES = frozenset({Filter.SINCE, Filter.UNTIL})
_SITES = frozenset({Filter.SITES, Filter.EXCLUDE_SITES})
_KNOWN = {
    "tavily": _Known("Tavily", _DATES | _SITES, needs_key=True),
    "brave": _Known("Brave", _DATES | {Filter.REGION, Filter.LANGUAGE}, needs_key=True, html_text=True),
    "exa": _Known("Exa", max_query=2000),
    "perplexity": _Known("Perplexity", _SITES | {Filter.SINCE, Filter.REGION}, needs_key=True, max_query=2000),
    "duckduckgo": _Known("DuckDuckGo", html_text=True, scrapes=True),
}


class Server(NamedTuple):
    """A server's fields, laid over its preset's."""

    name: str
    preset: str
    url: str
    command: tuple[str, ...]
    carrier: str
    """How the key travels: `bearer`, `header`, `query` or `env`."""
    key_name: str
    """The header, parameter or variable that carries it."""
    key_env: str
    tool: str

    @property
    def runs_preset(self) -> bool:
        return list(self.command) == PRESETS.get(self.preset, {}).get("command")


def declare(name: str, fields: Mapping[str, Any]) -> Engine:
    """The engine for a server. It never raises: what is wrong with `fields` comes out of `unready`."""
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

    def unready(options: Options, environ: Mapping[str, str]) -> str:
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
            unready=unready,
        ),
    )


def _resolve(name: str, given: Mapping[str, Any]) -> Server:
    preset = str(given.get("preset", "")).strip().lower()
    inherited = dict(PRESETS.get(preset, {}))
    for chosen, other in (("url", "command"), ("command", "url")):
        if chosen in given and inherited.pop(other, None):
            inherited.pop("auth", None)  # it belongs to the transport that the user replaced
    fields = inherited | dict(given)
    url, key_env, tool = (str(fields.get(field, "")).strip() for field in ("url", "apiKeyEnv", "tool"))
    words = fields.get("command")
    command = tuple(map(str, words)) if isinstance(words, list | tuple) else ()
    carrier, _, key_name = str(fields.get("auth") or ("bearer" if url else f"env:{key_env}")).partition(":")
    return Server(name, preset, url, command, carrier.strip().lower(), key_name.strip(), key_env, tool)


def _fault(server: Server, given: Mapping[str, Any], has_key: bool) -> str:
    def setting(field: str, value: str) -> str:
        return f"`echolocate config set mcp.{server.name}.{field} {value}`"

    if server.preset and server.preset not in PRESETS:
        return f"there is no preset {server.preset!r}; run {setting('preset', '|'.join(PRESETS))}"
    if "command" in given and not server.command:
        return f"its command is not a list of words; run {setting('command', 'COMMAND')}"
    if server.url and server.command:
        return f"it has both a URL and a command; run `echolocate config unset mcp.{server.name}.command`, or the URL"
    if not server.url and not server.command:
        return f"it has no URL, command or preset; run {setting('url', 'URL')}"
    if server.url and not host_of(server.url):
        return f"its URL is not an http or https address; run {setting('url', 'https://HOST/PATH')}"
    carriers = ("header", "query") if server.url else ("env",)
    named = server.carrier in carriers and re.fullmatch(r"[\w.-]+", server.key_name, re.ASCII)
    if (has_key or "auth" in given) and not named and not (server.url and server.carrier == "bearer"):
        choices = "bearer|header:NAME|query:NAME" if server.url else "env:NAME"
        return f"it is not set how the key reaches it; run {setting('auth', choices)}"
    return ""


def _missing_program(server: Server, environ: Mapping[str, str]) -> str:
    if not server.command:
        return ""

    program = server.command[0]
    if find_program(program, environ):
        return ""
    return f"the program {program} is not installed" + ("; it comes with Node.js" if program == "npx" else "")
