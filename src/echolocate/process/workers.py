"""Child processes that convert pages, so that no page can stall the event loop or take this process down.

Nothing tells how long a job will take until it has run. So when slow jobs hold every worker and a new job waits, the
one that started last is ended, and runs again later. The others go on, so the slow jobs also get done.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import pickle
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, TypeVarTuple, cast

from echolocate.core.failure import Failure, Kind
from echolocate.core.tasks import Tasks
from echolocate.process.environment import only_for_python
from echolocate.process.tree import ProcessTree, apart
from echolocate.process.waits import queueing
from echolocate.process.worker_main import HEADER, Outcome

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

_CORES = os.cpu_count() or 1
MOST_WORKERS = min(8, _CORES + 2)
IDLE_SECONDS = 300.0
_LARGE = 1024**2  # bytes. Smaller jobs go first
_WRITE_STEP = 512 * 1024
_PATIENCE = 0.05  # seconds that a job waits for a busy worker before another is started
_SLOW = 0.25  # seconds after which a job no longer counts as about to finish
_STUCK = 2.0  # seconds in which no job has finished
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[1:]; from echolocate.process.worker_main import main; main()"
_CLOSED = "The reader was closed before the page was converted."
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@dataclass
class _Job:
    is_large: bool
    arrived: float = field(default_factory=time.monotonic)
    was_displaced: bool = False

    @property
    def place_in_queue(self) -> tuple[bool, float]:
        return self.is_large, self.arrived

    @property
    def claim(self) -> tuple[bool, bool, float]:
        """To pass slow jobs. The newest has the strongest: those that came with the slow ones are probably slow too."""
        return not self.was_displaced, not self.is_large, self.arrived


class _Worker:
    def __init__(self, import_path: list[str], process: asyncio.subprocess.Process) -> None:
        self.process = process
        self.tree = ProcessTree(process.pid)
        self.import_path = import_path
        self.job: _Job | None = None
        self.busy_since = 0.0
        self.is_displaced = False
        self.retirement: asyncio.TimerHandle | None = None

    async def exchange(self, request: bytes) -> Outcome:
        assert self.process.stdin and self.process.stdout
        # The header goes with the first step: on Windows, a second write waits until the loop runs again.
        header = HEADER.pack(len(request))
        for start in range(0, len(request), _WRITE_STEP):  # the pipe's buffer would be one more copy of a large page
            self.process.stdin.write(header + request[start : start + _WRITE_STEP])
            header = b""
            await self.process.stdin.drain()
        (size,) = HEADER.unpack(await self.process.stdout.readexactly(HEADER.size))
        return cast(Outcome, pickle.loads(await self.process.stdout.readexactly(size)))


class Workers:
    """A pool for one event loop. It starts empty, grows while jobs wait and shrinks when they stop coming."""

    def __init__(self, *, most: int = MOST_WORKERS, idle_seconds: float = IDLE_SECONDS) -> None:
        self.install: Callable[[str], Awaitable[bool]] | None = None
        """Set by a host that can install a missing package. If it returns True, the job is run again."""
        self._most = most
        self._warm_up: Callable[[], object] | None = None
        self._idle_seconds = idle_seconds
        self._workers: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._waiting: dict[asyncio.Future[_Worker], _Job] = {}
        self._last_finished = 0.0
        self._is_closed = False
        self._starting: asyncio.Task[None] | None = None
        self._launched = asyncio.Event()
        self._tasks = Tasks()

    async def run(self, function: Callable[[*_Arguments], _Result], /, *args: *_Arguments) -> _Result:
        """Call a module-level function in a worker. It may be started more than once. Cancelling kills the worker.

        `Failure` and `UsageError` come back as themselves. Any other error, a crash or running out of memory
        is a `Failure` of the kind `UNUSABLE`.
        """
        request = pickle.dumps((function, args), pickle.HIGHEST_PROTOCOL)
        outcome = await self._run(request)
        while outcome.missing and self.install and await self.install(outcome.missing):
            outcome = await self._run(request)
        if outcome.error:
            raise outcome.error
        return cast(_Result, outcome.value)

    def warm(self, job: Callable[[], object] | None = None) -> None:
        """Have a worker ready soon, so that its start overlaps a download. Call it inside the event loop.

        From now on each new worker begins with `job`, a module-level function that loads what the others need.
        """
        self._warm_up = job or self._warm_up
        if not self._workers:
            self._grow()

    async def launch(self, job: Callable[[], object]) -> None:
        """As `warm`, for a caller that is about to block the loop: it returns once a worker has been given `job`."""
        self.warm(job)
        await self._launched.wait()

    async def aclose(self) -> None:
        """End every worker. Jobs under way or waiting fail."""
        self._is_closed = True
        self._fail_waiting(_CLOSED)
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        for worker in list(self._workers):
            self._retire(worker)
        await self._tasks.wait()

    async def _run(self, request: bytes) -> Outcome:
        job = _Job(len(request) > _LARGE)
        while True:
            worker = await self._acquire(job)
            reusable = False
            try:
                outcome = await worker.exchange(request)
                reusable = not (outcome.worn_out or worker.is_displaced)
                self._last_finished = time.monotonic()
                return outcome
            except (EOFError, OSError):
                if not worker.is_displaced:
                    message = "The page crashed the converter; it may be damaged or too complex."
                    raise Failure(Kind.UNUSABLE, message) from None
                job.was_displaced = True
            finally:
                (self._release if reusable else self._retire)(worker)

    async def _acquire(self, job: _Job) -> _Worker:
        if self._is_closed:
            raise Failure(Kind.UNUSABLE, _CLOSED)
        turn: asyncio.Future[_Worker] = asyncio.get_running_loop().create_future()
        self._waiting[turn] = job
        while self._idle and not turn.done():
            self._release(self._idle.pop())
        try:
            with queueing():
                while not turn.done():
                    self.warm()
                    await asyncio.wait([turn], timeout=_PATIENCE)
                    if not turn.done():
                        self._make_room(job)
        except asyncio.CancelledError:
            if not turn.done():
                del self._waiting[turn]
            elif not turn.exception():
                self._release(turn.result())
            raise
        return turn.result()

    def _make_room(self, job: _Job) -> None:
        """More workers than cores convert no faster, but they let a quick job pass the slow ones."""
        now = time.monotonic()
        if len(self._workers) < min(_CORES, self._most):
            self._grow()
            return
        last = max(self._workers, key=lambda worker: worker.busy_since)
        if now - last.busy_since < _SLOW:
            return
        if len(self._workers) < self._most:
            self._grow()
        elif last.job and not job.was_displaced and all(worker.job for worker in self._workers):
            is_stuck = now - max(self._last_finished, job.arrived) > _STUCK
            if not last.is_displaced and (job.claim > last.job.claim or is_stuck):
                last.is_displaced = True
                last.tree.kill()

    def _grow(self) -> None:
        if self._starting is None or self._starting.done():
            self._starting = self._tasks.start(self._start())

    async def _start(self) -> None:
        worker = None
        try:
            worker = _Worker(list(sys.path), await _spawn())
            self._workers.add(worker)
            self._launched.set()  # whoever waits goes on only after the next line has written the job
            await worker.exchange(pickle.dumps(self._warm_up))
        except (EOFError, OSError, NotImplementedError) as error:
            self._launched.set()
            if worker:
                self._retire(worker)
            if not self._workers:
                cause = "it ended at once" if isinstance(error, EOFError) else str(error) or type(error).__name__
                self._fail_waiting(f"The page converter could not be started with {sys.executable}: {cause}.")
        else:
            self._release(worker, is_new=True)

    def _release(self, worker: _Worker, is_new: bool = False) -> None:
        """Hand a free worker to the first job in the queue, and a new one to the strongest claim. Or let it idle."""
        if worker.retirement:
            worker.retirement.cancel()
        has_ended = worker not in self._workers or worker.process.returncode is not None
        if has_ended or worker.import_path != sys.path:  # it would not see a package that has been installed since
            self._retire(worker)
        elif self._waiting:
            worker.busy_since = time.monotonic()
            if is_new:
                turn = max(self._waiting, key=lambda turn: self._waiting[turn].claim)
            else:
                turn = min(self._waiting, key=lambda turn: self._waiting[turn].place_in_queue)
            worker.job = self._waiting.pop(turn)
            turn.set_result(worker)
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
        worker.tree.kill()
        self._tasks.start(_reap(worker.process))

    def _fail_waiting(self, message: str) -> None:
        while self._waiting:
            self._waiting.popitem()[0].set_exception(Failure(Kind.UNUSABLE, message))


async def _spawn() -> asyncio.subprocess.Process:
    # -P keeps the working directory off the path. -S skips `site`, whose work is already in the path handed over.
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-S", "-c", _BOOTSTRAP, *_import_path()),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        cwd=Path(sys.executable).anchor or None,
        env=only_for_python(os.environ) | dict.fromkeys(_ONE_THREAD, "1"),
        **apart(has_children=False),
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
