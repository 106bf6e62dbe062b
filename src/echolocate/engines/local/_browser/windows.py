"""Starting the browser on Windows: its pipes are inherited handles, and a job object ends it with us."""

from __future__ import annotations

import ctypes
import msvcrt
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from ctypes import wintypes
from typing import IO

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class ProcessTree:
    """Windows closes the job's one handle when we end, however we end, and that kills all that is in the job."""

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
                creationflags=subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED,  # no child before it is in the job
            )
        finally:
            os.close(their_input)
            os.close(their_output)
        process = wintypes.HANDLE(self.process._handle)  # type: ignore[attr-defined]
        self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        is_limited = _kernel.SetInformationJobObject(
            self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        if not (is_limited and _kernel.AssignProcessToJobObject(self._job, process)):
            error = ctypes.WinError(ctypes.get_last_error())
            self.process.kill()
            self.kill()
            raise error
        ctypes.WinDLL("ntdll").NtResumeProcess(process)

    def kill(self) -> None:
        _kernel.CloseHandle(self._job)
