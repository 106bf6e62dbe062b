"""The conversation with the plugin's JavaScript. Requests run at once, and each gets exactly one reply.

From dsh                                                 To dsh
{id, op, arguments, seconds, asked, variables, keys}     {id, result} or {id, error}
                                                         {id, names}: look these up, and ask again
{cancel: id}                                             {event: "status", state, detail, fix}
{retry: true}                                            {event: "log", text}

`variables` and `keys` hold what dsh's environment and credential store have for the first `asked` of the names.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import traceback
from typing import TYPE_CHECKING, Any

from echolocate.core.errors import EcholocateError, SettingsError
from echolocate.frontends.dsh.bootstrap.packages import Packages
from echolocate.frontends.dsh.bootstrap.setup import Setup
from echolocate.frontends.dsh.wire import Message, Wire
from echolocate.frontends.tools.schemas import TOOLS
from echolocate.settings.current import Loader, Settings
from echolocate.settings.files import home_folder
from echolocate.settings.schema import variables_of

if TYPE_CHECKING:
    from echolocate.client import AsyncClient


class Bridge:
    def __init__(self, wire: Wire, packages: Packages) -> None:
        self._wire = wire
        self._environ = dict(os.environ)
        self._loader = Loader()
        self._setup = Setup(wire, packages, self._settings)
        self._client: AsyncClient | None = None
        self._tasks: dict[int, asyncio.Task[Message]] = {}
        self._names: dict[str, None] = {}  # it only grows, so that a count says how much of it dsh knows
        self._named: Settings | None = None

    async def serve(self) -> None:
        self._setup.begin()
        while (message := await self._wire.receive()) is not None:
            match message:
                case {"id": int(number), "op": str()} if number not in self._tasks:
                    self._start(number, message)
                case {"cancel": int(number)} if number in self._tasks:
                    self._tasks[number].cancel()
                case {"retry": True}:
                    self._setup.begin()
        tasks = [*self._tasks.values(), *self._setup.tasks]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._client:
            await self._client.aclose()

    def _start(self, number: int, request: Message) -> None:
        def reply(task: asyncio.Task[Message]) -> None:
            del self._tasks[number]
            try:
                self._wire.send({"id": number, **task.result()})
            except asyncio.CancelledError:
                self._wire.send({"id": number, "error": "The call was cancelled."})
            except EcholocateError as error:
                self._wire.send({"id": number, "error": str(error)})
            except Exception as error:  # a bug costs one call, not every call in flight
                mask = self._settings().mask.message
                self._wire.log(mask("".join(traceback.format_exception(error))))
                self._wire.send({"id": number, "error": mask(f"echolocate failed: {type(error).__name__}: {error}")})

        self._tasks[number] = asyncio.create_task(self._answer(request))
        self._tasks[number].add_done_callback(reply)

    async def _answer(self, request: Message) -> Message:
        settings = self._settings()
        if request["op"] == "switchedOff":
            self._setup.anticipate(settings)
            return {"result": [tool.name for tool in TOOLS.values() if tool.switch and not settings[tool.switch]]}
        if request["asked"] < len(names := self._wanted(settings)):
            return {"names": list(names)}
        seconds = await self._setup.wait(settings, request["seconds"], for_page=request["op"] == "page")
        return {"result": await self._call(request, seconds)}

    async def _call(self, request: Message, seconds: float) -> Any:
        from echolocate.client import AsyncClient
        from echolocate.frontends.dsh import calls

        self._client = self._client or AsyncClient()
        self._client.environ = self._environ | request["variables"]
        self._client.host_keys = request["keys"]
        return await calls.run(self._client, request["op"], request.get("arguments"), seconds, self._wire.log)

    def _settings(self) -> Settings:
        """Without the host's keys. A broken file gives the defaults here; the call itself reports it."""
        with contextlib.suppress(SettingsError):
            return self._loader.load(self._environ)
        return Settings(home_folder(self._environ), {}, self._environ)

    def _wanted(self, settings: Settings) -> dict[str, None]:
        if settings is not self._named:
            self._named = settings
            for engine in settings.engines.values():
                self._names |= dict.fromkeys(variables_of("apiKey", engine) + variables_of("baseURL", engine))
        return self._names
