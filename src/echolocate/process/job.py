"""Windows' job objects. A job limits the processes in it and all that they start."""

from __future__ import annotations

import ctypes
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_PROCESS_MEMORY = 0x100
_KILL_ON_JOB_CLOSE = 0x2000
_PROCESS_RIGHTS = 0x1 | 0x100 | 0x800  # to end it, to set its quotas, to resume it

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("process_memory", ctypes.c_size_t),
        ("other_memory", ctypes.c_size_t * 3),
    )


class Job:
    """Closing it kills all that is in it, and Windows closes it when this process ends, however it ends."""

    def __init__(self, pid: int, memory: int = 0) -> None:
        """Takes in a process, and resumes it if it was started suspended. `memory` caps each process, in bytes."""
        self._handle = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE | (_LIMIT_PROCESS_MEMORY if memory else 0), process_memory=memory)
        information = (_EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
        process = wintypes.HANDLE(_kernel.OpenProcess(_PROCESS_RIGHTS, False, pid))
        try:
            is_limited = process and _kernel.SetInformationJobObject(self._handle, *information)
            if not (is_limited and _kernel.AssignProcessToJobObject(self._handle, process)):
                error = ctypes.WinError(ctypes.get_last_error())
                self.close()
                raise error
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
        finally:
            _kernel.CloseHandle(process)

    def close(self) -> None:
        if self._handle:
            _kernel.CloseHandle(self._handle)
            self._handle = wintypes.HANDLE()
