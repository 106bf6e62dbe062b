"""Child processes that convert pages, so that no page can stall the event loop or take this process down."""

from __future__ import annotations

import asyncio
import contextlib
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, cast

from echolocate.core.failure import Failure, Kind
from echolocate.process.worker_main import HEADER, Outcome

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

MOST_WORKERS = 8
IDLE_SECONDS = 300.0
_PATIENCE = 0.05  # seconds that a job waits for a busy worker before another is started
_SLOW = 0.25  # seconds after which a job no longer counts as about to finish
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[1:]; from echolocate.process.worker_main import main; main()"
_CREATE_NO_WINDOW = 0x08000000
# What Python and its libraries need to start. Nothing else is passed on, so no key is.
_INHERITED = (
    *("PATH", "SYSTEMROOT", "WINDIR", "TEMP", "TMP", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE"),
)
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self.busy_since = 0.0
        self.retirement: asyncio.TimerHandle | None = None

    async def exchange(self, request: bytes) -> Outcome:
        assert self.process.stdin
        self.process.stdin.write(HEADER.pack(len(request)))
        self.process.stdin.write(request)
        await self.process.stdin.drain()
        return await self.receive()

    async def receive(self) -> Outcome:
        assert self.process.stdout
        (size,) = HEADER.unpack(await self.process.stdout.readexactly(HEADER.size))
        return cast(Outcome, pickle.loads(await self.process.stdout.readexactly(size)))


class Workers:
    """A pool for one event loop. It starts empty, grows while jobs wait and shrinks when they stop coming."""

    def __init__(self, *, most: int = MOST_WORKERS, idle_seconds: float = IDLE_SECONDS) -> None:
        self._most = most
        self._idle_seconds = idle_seconds
        self._workers: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._waiting: deque[asyncio.Future[_Worker]] = deque()
        self._starting: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    async def run(self, function: Callable[[*_Arguments], _Result], /, *args: *_Arguments) -> _Result:
        """Call a module-level function in a worker. Cancelling kills that worker.

        `Failure` and `UsageError` come back as themselves. Any other error, a crash or running out of memory
        is a `Failure` of the kind `UNUSABLE`.
        """
        request = pickle.dumps((function, args), pickle.HIGHEST_PROTOCOL)
        worker = await self._acquire()
        reusable = False
        try:
            outcome = await worker.exchange(request)
            reusable = not outcome.worn_out
        except (EOFError, OSError):
            raise Failure(Kind.UNUSABLE, "The page crashed the converter; it may be damaged or too complex.") from None
        finally:
            (self._release if reusable else self._retire)(worker)
        if outcome.error:
            raise outcome.error
        return cast(_Result, outcome.value)

    def warm(self) -> None:
        """Have a worker ready soon, so that its start overlaps a download. Call it inside the event loop."""
        if not self._workers:
            self._grow()

    async def aclose(self) -> None:
        """End every worker. Jobs under way or waiting fail."""
        self._fail_waiting("The reader was closed before the page was converted.")
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        for worker in list(self._workers):
            self._retire(worker)
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _acquire(self) -> _Worker:
        turn: asyncio.Future[_Worker] = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        while self._idle and not turn.done():
            self._release(self._idle.pop())
        try:
            while not turn.done():
                self.warm()
                await asyncio.wait([turn], timeout=_PATIENCE)
                if not turn.done() and self._may_grow():
                    self._grow()
        except asyncio.CancelledError:
            if not turn.done():
                self._waiting.remove(turn)
            elif not turn.exception():
                self._release(turn.result())
            raise
        return turn.result()

    def _may_grow(self) -> bool:
        """More workers than cores convert no faster, but they let a quick job pass the slow ones."""
        if len(self._workers) >= self._most:
            return False
        stalled = all(time.monotonic() - worker.busy_since > _SLOW for worker in self._workers)
        return stalled or len(self._workers) < (os.cpu_count() or 1)

    def _grow(self) -> None:
        if self._starting is None or self._starting.done():
            self._starting = self._background(self._start())

    async def _start(self) -> None:
        worker = None
        try:
            worker = _Worker(await _spawn())
            self._workers.add(worker)
            await worker.receive()  # a worker speaks first, once it has loaded what it needs
        except (EOFError, OSError, NotImplementedError) as error:
            if worker:
                self._retire(worker)
            if not self._workers:
                cause = "it ended at once" if isinstance(error, EOFError) else str(error) or type(error).__name__
                self._fail_waiting(f"The page converter could not be started with {sys.executable}: {cause}.")
        else:
            self._release(worker)

    def _release(self, worker: _Worker) -> None:
        """Hand a free worker to the job that has waited longest, or let it rest."""
        if worker.retirement:
            worker.retirement.cancel()
        if worker not in self._workers or worker.process.returncode is not None:
            self._retire(worker)
        elif self._waiting:
            worker.busy_since = time.monotonic()
            self._waiting.popleft().set_result(worker)
        else:
            self._idle.append(worker)
            worker.retirement = asyncio.get_running_loop().call_later(self._idle_seconds, self._retire, worker)

    def _retire(self, worker: _Worker) -> None:
        if worker not in self._workers:
            return
        self._workers.remove(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        if worker.retirement:
            worker.retirement.cancel()
        with contextlib.suppress(ProcessLookupError):
            worker.process.kill()
        self._background(_reap(worker.process))

    def _fail_waiting(self, message: str) -> None:
        while self._waiting:
            self._waiting.popleft().set_exception(Failure(Kind.UNUSABLE, message))

    def _background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.get_running_loop().create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


async def _spawn() -> asyncio.subprocess.Process:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # -P keeps the working directory off the path. -S skips `site`, whose work is already in the path handed over.
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-S", "-c", _BOOTSTRAP, *_import_path()),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        cwd=Path(sys.executable).anchor or None,
        env=environment | dict.fromkeys(_ONE_THREAD, "1"),
        creationflags=_CREATE_NO_WINDOW if sys.platform == "win32" else 0,
    )


def _import_path() -> list[str]:
    """This process's path without the working directory, which may be anybody's project, then this package's home."""
    try:
        here = Path.cwd()
    except OSError:
        here = None
    entries = [Path(entry) for entry in sys.path]
    kept = [entry for entry in entries if entry.is_absolute() and entry != here]
    return [str(entry) for entry in (*kept, Path(__file__).parents[2])]


async def _reap(process: asyncio.subprocess.Process) -> None:
    """Wait for a killed worker. Its pipes close only once a half-sent reply has been read to its end."""
    assert process.stdin and process.stdout
    process.stdin.close()
    with contextlib.suppress(RuntimeError):  # the job that was using the worker is still reading
        await process.stdout.read()
    await process.wait()
