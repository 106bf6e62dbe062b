"""One MCP server, as the user described it."""

from typing import NamedTuple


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
