"""Connections to MCP servers, kept between calls. This module is light: the SDK loads when one opens."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection
from importlib import import_module
from typing import TYPE_CHECKING, Any

from echolocate.engines.kit import Failure, Kind
from echolocate.engines.mcp.endpoints import Program, Remote, ToolResult, Tools

if TYPE_CHECKING:
    from echolocate.engines.mcp.session import McpSession

_START_SECONDS = 180  # `npx` may have to download the server first
_GOODBYE_SECONDS = 1  # for a remote server to take our leave


class ServerConnection:
    """One server. It lives in a task of its own, so a caller that gives up does not end it."""

    def __init__(self, endpoint: Remote | Program) -> None:
        self.endpoint = endpoint
        self.is_retired = False
        self._session: McpSession | None = None
        self._failure = Failure(Kind.CANCELLED, "the connection was closed")
        self._settled = asyncio.Event()  # open, or failed for good
        self._callers = 0
        self._closing = False
        self.task = asyncio.create_task(self._live())

    @property
    def is_open(self) -> bool:
        return self._session is not None

    @property
    def is_lost(self) -> bool:
        return self._session is not None and self._session.is_lost

    async def call(self, plan: Callable[[Tools], tuple[str, dict[str, Any]]]) -> ToolResult:
        self._callers += 1
        try:
            await self._settled.wait()
            if not self._session:
                raise self._failure
            return await self._session.call(*plan(self._session.tools))
        finally:
            self._callers -= 1
            if self.is_retired or self.is_lost:
                self.retire()

    def retire(self) -> None:
        """Takes no more calls, and closes once those under way have ended."""
        self.is_retired = True
        if not self._callers:
            self.close()

    def close(self) -> None:
        # A program is told once: a second cancellation would break off the SDK's ending of its processes.
        if not self._closing:
            self._closing = True
            self.task.cancel()
            if isinstance(self.endpoint, Remote):
                asyncio.get_running_loop().call_later(_GOODBYE_SECONDS, self.task.cancel)

    async def _live(self) -> None:
        try:
            async with asyncio.timeout(_START_SECONDS) as starting:
                sdk = await asyncio.to_thread(import_module, "echolocate.engines.mcp.session")  # half a second
                async with sdk.connected(self.endpoint) as self._session:
                    starting.reschedule(None)
                    self._settled.set()
                    await asyncio.Event().wait()
        except TimeoutError:
            self._failure = Failure(Kind.TIMEOUT, f"the server did not start within {_START_SECONDS} seconds")
        except Failure as failure:
            self._failure = failure
        finally:
            self.is_retired = True
            self._settled.set()


class Servers:
    """The connections of one client: one for each server and key."""

    def __init__(self) -> None:
        self._current: dict[tuple[str, str], ServerConnection] = {}
        self._living: set[ServerConnection] = set()  # the retired ones too, until they have closed

    async def call(
        self, name: str, key: str, endpoint: Remote | Program, plan: Callable[[Tools], tuple[str, dict[str, Any]]]
    ) -> ToolResult:
        """Calls the tool that `plan` picks from the server's list, with the arguments that it makes."""
        connection = self._connection(name, key, endpoint)
        was_open = connection.is_open
        try:
            return await connection.call(plan)
        except Failure:
            if not (was_open and connection.is_lost):
                raise
        # It crashed, or forgot our session, since the last call.
        return await self._connection(name, key, endpoint).call(plan)

    def keep_only(self, name: str, keys: Collection[str]) -> None:
        """Lets go of the server's connections under keys that the user has since removed."""
        for server, key in list(self._current):
            if server == name and key not in keys:
                self._current.pop((server, key)).retire()

    async def aclose(self) -> None:
        self._current.clear()
        for connection in self._living:
            connection.close()
        if self._living:
            await asyncio.wait([connection.task for connection in self._living])

    def _connection(self, name: str, key: str, endpoint: Remote | Program) -> ServerConnection:
        if old := self._current.get((name, key)):
            if old.endpoint == endpoint and not old.is_retired:
                return old
            old.retire()
        new = self._current[name, key] = ServerConnection(endpoint)
        self._living.add(new)
        new.task.add_done_callback(lambda _: self._living.discard(new))
        return new
