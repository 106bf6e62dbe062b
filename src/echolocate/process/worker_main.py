"""The inside of a conversion worker: it runs pickled calls from its parent, one at a time.

Its `ProcessTree` ends it if the parent goes in the middle of a job.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import struct
import sys
from typing import BinaryIO, NamedTuple

from echolocate.core.errors import UsageError
from echolocate.core.failure import Failure, Kind

HEADER = struct.Struct("!Q")
"""Each message is its length, then a pickle."""
MEMORY_LIMIT = 2 * 1024**3
_BLOATED_BY = 300 * 1024**2  # growth after which a worker is replaced
_LARGE_REQUEST = 8 * 1024**2  # stands in for that measure where the system gives none


class Outcome(NamedTuple):
    value: object = None
    error: Exception | None = None
    worn_out: bool = False
    """The worker should be replaced."""
    missing: str = ""
    """The package that the job could not import."""


def main() -> None:
    source, sink = _take_over_pipes()
    _confine()
    _warm_up(_receive(source))
    _send(sink, pickle.dumps(Outcome()))
    usual = _memory_held()
    while True:
        _send(sink, _answer(_receive(source), usual))


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the parent's pipes off the standard streams, so that nothing a library prints can reach them."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return source, sink


def _receive(source: BinaryIO) -> bytes:
    if not (header := source.read(HEADER.size)):
        os._exit(0)
    return source.read(*HEADER.unpack(header))


def _send(sink: BinaryIO, message: bytes) -> None:
    sink.write(HEADER.pack(len(message)) + message)  # a header on its own would wake the parent for nothing
    sink.flush()


def _warm_up(request: bytes) -> None:
    """The first request only loads what later ones will need. A fault here shows again in the first of those."""
    gc.disable()  # importing makes many objects and no garbage
    with contextlib.suppress(Exception):
        if job := pickle.loads(request):
            job()
    gc.freeze()
    gc.enable()


def _answer(request: bytes, usual_memory: int) -> bytes:
    try:
        function, args = pickle.loads(request)
        outcome = Outcome(function(*args))
    except (Failure, UsageError) as error:
        outcome = Outcome(error=error, missing=_missing_package(error))
    except MemoryError:
        message = f"Converting the page needs more than the {MEMORY_LIMIT // 1024**3} GB of memory allowed."
        outcome = Outcome(error=Failure(Kind.UNUSABLE, message), worn_out=True)
    except Exception as error:
        message = f"The page could not be converted ({type(error).__name__}: {str(error)[:200]})."
        outcome = Outcome(error=Failure(Kind.UNUSABLE, message), missing=_missing_package(error))
    if len(request) > _LARGE_REQUEST or _memory_held() - usual_memory > _BLOATED_BY:
        outcome = outcome._replace(worn_out=True)
    return pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL)


def _missing_package(error: Exception) -> str:
    for cause in (error, error.__cause__):
        if isinstance(cause, ModuleNotFoundError):
            return (cause.name or "").partition(".")[0]
    return ""


if sys.platform == "win32":

    def _memory_held() -> int:
        return 0

    def _confine() -> None:
        from echolocate.process.job import Job

        with contextlib.suppress(OSError):
            Job(os.getpid(), memory=MEMORY_LIMIT)

else:

    def _memory_held() -> int:
        """On Linux the resident size, as the peak there starts at the parent's. Elsewhere the peak."""
        import resource

        with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as sizes:  # noqa: PTH123
            return int(sizes.read().split()[1]) * resource.getpagesize()
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    def _confine() -> None:
        """Cap memory (macOS does not enforce it), and leave no core file."""
        import resource

        with contextlib.suppress(ValueError, OSError):  # a tighter limit is already in force
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
