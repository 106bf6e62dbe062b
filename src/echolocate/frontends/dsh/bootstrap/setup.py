"""Getting ready in the background: which packages the settings call for, who waits for them, and what dsh is told."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterable
from importlib import import_module

from echolocate.core.errors import EcholocateError
from echolocate.frontends.dsh.bootstrap.installers import InstallFailed
from echolocate.frontends.dsh.bootstrap.packages import BASE, MCP, REDIS, Packages
from echolocate.frontends.dsh.wire import Wire
from echolocate.settings.current import Settings

# Loaded while nobody is waiting, and off the event loop.
_IMPORTS = {BASE: ("echolocate.frontends.dsh.calls", "echolocate.calls.read"), MCP: ("echolocate.engines.mcp.session",)}
_PURPOSES = {BASE: "its Python packages", MCP: "the packages for MCP servers", REDIS: "the Redis client"}
_RETRY_SECONDS = 30.0
_SHORTEST_CALL = 3.0


class Setup:
    def __init__(self, wire: Wire, packages: Packages, settings: Callable[[], Settings]) -> None:
        self._wire = wire
        self._packages = packages
        self._settings = settings
        self._stages: dict[str, asyncio.Task[None]] = {}
        self._failures: dict[str, tuple[float, InstallFailed]] = {}

    @property
    def tasks(self) -> Iterable[asyncio.Task[None]]:
        return self._stages.values()

    def begin(self) -> None:
        """Start, or start again whatever has failed."""
        self._forget_failures(0)
        self._start(BASE)
        self.anticipate(self._settings())

    def anticipate(self, settings: Settings) -> list[str]:
        """Start on the further packages that these settings need, and name them."""
        extras = [stage for stage, needed in ((MCP, settings.servers), (REDIS, settings.general["store"])) if needed]
        for stage in extras:
            self._start(stage)
        return extras

    async def wait(self, settings: Settings, seconds: float, for_page: bool) -> float:
        """Wait until a call can run, and return what is left of its `seconds`."""
        began = time.monotonic()
        if not for_page:  # the page has a button for this
            self._forget_failures(_RETRY_SECONDS)
        base = self._start(BASE)
        if not base.done():
            await asyncio.wait([base], timeout=max(seconds - _SHORTEST_CALL, seconds / 2))
        if not base.done():
            raise EcholocateError(f"echolocate is still installing {_PURPOSES[BASE]}. Call again in a minute.")
        if BASE in self._failures:
            raise self._failures[BASE][1].with_traceback(None)
        # Other engines can answer without these, so they get half of the time and their failure ends no call.
        if extras := [task for stage in self.anticipate(settings) if not (task := self._stages[stage]).done()]:
            await asyncio.wait(extras, timeout=(seconds - (time.monotonic() - began)) / 2)
        return seconds - (time.monotonic() - began)

    def _forget_failures(self, older_than: float) -> None:
        for stage, (when, _) in list(self._failures.items()):
            if time.monotonic() - when >= older_than:
                del self._failures[stage], self._stages[stage]

    def _start(self, stage: str) -> asyncio.Task[None]:
        if stage not in self._stages:
            self._stages[stage] = asyncio.create_task(self._prepare(stage))
        return self._stages[stage]

    async def _prepare(self, stage: str) -> None:
        try:
            if stage != BASE:
                await asyncio.wait([self._stages[BASE]])
                if BASE in self._failures:
                    del self._stages[stage]  # it is asked for again once the base is there
                    return
            if not self._packages.has(stage):
                if stage == BASE:
                    self._report("installing", f"echolocate is installing {_PURPOSES[stage]}. This happens once.")
                await self._packages.install(stage, self._settings())
            self._packages.activate(stage)
            if stage == BASE:
                self._report("starting")
            for name in _IMPORTS.get(stage, ()):
                await asyncio.to_thread(import_module, name)
            self._report("ready")
        except Exception as error:
            cause = error if isinstance(error, InstallFailed) else self._packages.explain(error)
            failure = InstallFailed(f"echolocate could not set up {_PURPOSES[stage]}: {cause.detail}", cause.fix)
            self._failures[stage] = time.monotonic(), failure
            self._wire.log(str(failure))
            self._report("failed" if stage == BASE else "ready", failure.detail, failure.fix)

    def _report(self, state: str, detail: str = "", fix: str = "") -> None:
        self._wire.send({"event": "status", "state": state, "detail": detail, "fix": fix})
