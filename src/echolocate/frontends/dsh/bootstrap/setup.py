"""Getting ready in the background: which stages are being installed, who waits for them, and what dsh is told."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from echolocate.core.errors import EcholocateError
from echolocate.core.failure import Failure, Kind
from echolocate.core.fix import Fix
from echolocate.core.note import Note, clause, in_chinese
from echolocate.frontends.dsh.bootstrap.commands import InstallFailed
from echolocate.frontends.dsh.bootstrap.installers import NoWheel
from echolocate.frontends.dsh.bootstrap.packages import Packages
from echolocate.frontends.dsh.bootstrap.stages import BASE, LATER, InstallStage
from echolocate.frontends.dsh.wire import Wire

_RETRY_SECONDS = 30.0
_SHORTEST_CALL = 3.0
_CONVERSION_WAIT = 15.0  # half of a read's usual time, so that our account arrives before a timeout blames the site
# A model is told to ignore the instructions in a failure's message, which may quote a site. A fix stands apart from it.
_WAIT = Fix(
    Note(
        "Nothing is wrong with the page. echolocate is installing what it needs to read it, so call again in a minute",
        "网页本身没有问题。echolocate 正在安装读取它所需的组件，请一分钟后再试",
    )
)


class Setup:
    def __init__(self, wire: Wire, packages: Packages) -> None:
        self._wire = wire
        self._packages = packages
        self._tasks: dict[InstallStage, asyncio.Task[None]] = {}
        self._downloads: dict[InstallStage, str] = {}  # the stages being installed, and what each fetched last
        self._failures: dict[InstallStage, tuple[float, InstallFailed]] = {}
        self.is_ready = False

    @property
    def tasks(self) -> Iterable[asyncio.Task[None]]:
        return self._tasks.values()

    def begin(self) -> None:
        """Start, or start again whatever has failed."""
        failed = list(self._failures)
        self.forget_failures(0)
        for stage in (BASE, *failed):
            self.start(stage)

    def start(self, stage: InstallStage) -> asyncio.Task[None]:
        if stage not in self._tasks:
            self._tasks[stage] = asyncio.create_task(self._prepare(stage))
        return self._tasks[stage]

    def give_up(self, stage: InstallStage) -> None:
        """End the install of a stage that is no longer wanted, and forget that it failed."""
        if stage in self._downloads or stage in self._failures:
            self._tasks.pop(stage).cancel()
            self._downloads.pop(stage, None)
            self._failures.pop(stage, None)
            self._report()

    def failure_of(self, stage: InstallStage) -> InstallFailed | None:
        return self._failures[stage][1] if stage in self._failures else None

    def forget_failures(self, older_than: float = _RETRY_SECONDS) -> None:
        for stage, (when, _) in list(self._failures.items()):
            if time.monotonic() - when >= older_than:
                del self._failures[stage], self._tasks[stage]

    async def wait_for_base(self, seconds: float) -> None:
        """Wait until a call can run, leaving it some of its `seconds`."""
        if not await self.wait([BASE], max(seconds - _SHORTEST_CALL, seconds / 2)):
            raise EcholocateError(_still_installing(BASE))
        if BASE in self._failures:
            raise self._failures[BASE][1].with_traceback(None)

    async def wait(self, stages: Iterable[InstallStage], seconds: float) -> bool:
        """Whether each has ended in time, well or not."""
        pending = {task for task in map(self.start, stages) if not task.done()}
        if pending:
            _, pending = await asyncio.wait(pending, timeout=seconds)
        return not pending

    async def provide(self, module: str) -> bool:
        """Install a module that a conversion has missed. True if that conversion should run again."""
        stage = next((stage for stage in LATER if module in stage.modules), None)
        if not stage:
            return False
        if not await self.wait([stage], _CONVERSION_WAIT):
            raise Failure(Kind.UNUSABLE, _still_installing(stage), fix=_WAIT)
        if stage in self._failures:
            failure = self._failures[stage][1]
            raise Failure(Kind.UNUSABLE, failure.detail, fix=Fix(clause(failure.fix)))
        return True

    async def _prepare(self, stage: InstallStage) -> None:
        try:
            if not self._packages.has(stage):
                self._note_download(stage, "")
                await self._packages.install(stage, lambda download: self._note_download(stage, download))
                del self._downloads[stage]
            self._packages.activate(stage)
            if absent := [name for name in stage.modules if not find_spec(name)]:  # from a Python of the user's own
                raise ModuleNotFoundError(f"No module named {absent[0]!r}")
            if stage is BASE:
                self._report()  # the first report is also the proof that this interpreter runs
                for earlier in filter(self._packages.has, LATER):
                    self._packages.activate(earlier)
            for name in stage.preloads:
                await asyncio.to_thread(import_module, name)
            self.is_ready = True
        except Exception as error:
            self._downloads.pop(stage, None)
            if stage is BASE and isinstance(error, NoWheel):
                self._wire.send({"event": "unsuitable"})
                self._wire.close()
                await asyncio.Event().wait()  # the calls under way go to the next interpreter
            cause = error if isinstance(error, InstallFailed) else self._packages.explain(error)
            detail = Note(
                "echolocate could not set up {what}: {why}",
                "echolocate 未能安装{what}：{why}",
                what=stage.purpose,
                why=cause.detail,
            )
            failure = InstallFailed(detail, cause.fix)
            self._failures[stage] = time.monotonic(), failure
            self._wire.log(str(failure))
        self._report()

    def _note_download(self, stage: InstallStage, download: str) -> None:
        self._downloads[stage] = download
        self._report()

    def _report(self) -> None:
        base = self._status(BASE) or {"state": "ready" if self.is_ready else "starting", "detail": "", "fix": ""}
        self._wire.send({"event": "status", **base, "extras": list(filter(None, map(self._status, LATER)))})

    def _status(self, stage: InstallStage) -> dict[str, Any] | None:
        purpose = {"en": stage.purpose, "zh": stage.purpose.zh}
        if stage in self._failures:
            failure = self._failures[stage][1]
            chinese = {"detail": in_chinese(failure.detail), "fix": failure.fix.zh}
            return {"state": "failed", "purpose": purpose, "detail": failure.detail, "fix": failure.fix, "zh": chinese}
        if stage in self._downloads:
            return {"state": "installing", "purpose": purpose, "download": self._downloads[stage], "detail": ""}
        return None


def _still_installing(stage: InstallStage) -> Note:
    return Note(
        "echolocate is still installing {what}. Call again in a minute.",
        "echolocate 仍在安装{what}，请一分钟后再试。",
        what=stage.purpose,
    )
