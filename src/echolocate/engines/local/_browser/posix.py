"""Starting the browser on Linux and macOS: its pipes are descriptors 3 and 4, and it has a process group."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

assert sys.platform != "win32"

# `subprocess` cannot choose a descriptor's number. The command is passed as arguments, which the shell never parses.
_RENUMBER = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh")


class ProcessTree:
    """If we are killed, the pipes close, and the browser quits by itself."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], log: IO[bytes]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [*_RENUMBER, *command], bufsize=0, env=env, stdin=pipe, stdout=pipe, stderr=log, start_new_session=True
        )
        assert self.process.stdin
        assert self.process.stdout
        self.commands: IO[bytes] = self.process.stdin
        self.replies: IO[bytes] = self.process.stdout

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
