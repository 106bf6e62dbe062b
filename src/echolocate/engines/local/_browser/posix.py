"""Starting the browser on Linux and macOS: its pipes are descriptors 3 and 4."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO

from echolocate.process.tree import ProcessTree, apart

assert sys.platform != "win32"

# `subprocess` cannot choose a descriptor's number. The command is passed as arguments, which the shell never parses.
_RENUMBER = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh")


class PipedProgram(ProcessTree):
    def __init__(self, command: Sequence[str], env: Mapping[str, str], log: IO[bytes]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [*_RENUMBER, *command], bufsize=0, env=env, stdin=pipe, stdout=pipe, stderr=log, **apart()
        )
        super().__init__(self.process.pid)
        assert self.process.stdin
        assert self.process.stdout
        self.commands: IO[bytes] = self.process.stdin
        self.replies: IO[bytes] = self.process.stdout
