"""An MCP server as the user described it, where it is, and what a call to it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from echolocate.engines.kit import Failure, Reply
from echolocate.net.proxy import ProxyChoice


class McpServer(NamedTuple):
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
    runs_preset: bool
    """The command is the preset's own."""


class Remote(NamedTuple):
    """A server over streamable HTTP."""

    url: str
    headers: Mapping[str, str]
    proxy: ProxyChoice
    has_key: bool


class Program(NamedTuple):
    """A server over stdio."""

    command: Sequence[str]
    env: Mapping[str, str]
    folder: str | None


class ToolResult(NamedTuple):
    texts: Sequence[str]
    data: Any = None
    """The structured content."""
    failed: bool = False


Tools = Mapping[str, Mapping[str, Any]]
"""Each tool's input schema, by its name."""


class HttpRefusal(Failure):
    """An HTTP error. The engine may find a better kind in the body's words."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(**vars(reply.failure()))
        self.reply = reply
