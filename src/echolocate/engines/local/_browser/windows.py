"""Starting the browser on Windows: its pipes are inherited handles."""

from __future__ import annotations

import msvcrt
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO

from echolocate.process.tree import ProcessTree, apart

assert sys.platform == "win32"


class PipedProgram(ProcessTree):
    def __init__(self, command: Sequence[str], env: Mapping[str, str], log: IO[bytes]) -> None:
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        self.commands: IO[bytes] = os.fdopen(our_output, "wb", 0)
        self.replies: IO[bytes] = os.fdopen(our_input, "rb", 0)
        handles = [msvcrt.get_osfhandle(pipe) for pipe in (their_input, their_output)]
        try:
            for handle in handles:
                os.set_handle_inheritable(handle, True)
            self.process = subprocess.Popen(
                [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                **apart(),
            )
        finally:
            os.close(their_input)
            os.close(their_output)
        super().__init__(self.process.pid)
