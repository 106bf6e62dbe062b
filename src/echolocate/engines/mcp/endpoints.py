"""Where an MCP server is, and what a call to it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from echolocate.engines.kit import Failure, Reply
from echolocate.net.proxy import ProxyChoice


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
        super().__init__(*reply.failure().args)
        self.reply = reply
