"""A child program and all that it starts, which never outlive this process, even if it is killed.

Start the child with `**apart()`, then make its `ProcessTree` at once. If that raises, the child is killed.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    from echolocate.process.job import Job

    _SUSPENDED = 0x4

    def apart(*, has_children: bool = True) -> dict[str, Any]:
        """Hidden. A program that may start others stays suspended until it is in its job."""
        return {"creationflags": subprocess.CREATE_NO_WINDOW | (_SUSPENDED if has_children else 0)}

    class ProcessTree:
        def __init__(self, pid: int) -> None:
            try:
                self._job = Job(pid)
            except OSError:
                with suppress(OSError):
                    os.kill(pid, signal.SIGTERM)
                raise

        def terminate(self) -> None:
            """Windows has no way to ask a hidden program to stop."""
            self.kill()

        def kill(self) -> None:
            self._job.close()

else:
    # Nothing is ever written to its input, which ends when this process does.
    _WATCHDOG = ("/bin/sh", "-c", 'read -r _; kill -s KILL -- "-$1"', "echolocate-watchdog")

    def apart(*, has_children: bool = True) -> dict[str, Any]:
        return {"start_new_session": True}

    class ProcessTree:
        """The child leads a process group. A watchdog stands by to kill that group if we cannot."""

        def __init__(self, pid: int) -> None:
            self._group = pid
            quiet = subprocess.DEVNULL
            command = [*_WATCHDOG, str(pid)]
            try:
                self._watchdog = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd="/", env={}, **apart()
                )
            except OSError:
                os.killpg(pid, signal.SIGKILL)
                raise

        def terminate(self) -> None:
            self._signal(signal.SIGTERM)

        def kill(self) -> None:
            self._signal(signal.SIGKILL)
            with self._watchdog:  # closes its input and reaps it
                self._watchdog.kill()

        def _signal(self, number: int) -> None:
            if self._watchdog.returncode is None:  # after `kill`, the group's number may be somebody else's
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._group, number)
