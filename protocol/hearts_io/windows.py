"""The Windows calls that Python does not wrap. Only `system.py` imports this."""

import sys

assert sys.platform == "win32"

import ctypes
from ctypes import wintypes
from pathlib import Path

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE
_TO_JOIN_A_JOB = 0x0101  # PROCESS_SET_QUOTA and PROCESS_TERMINATE
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_ACCESS_LIST = 4
# This inherits nothing, and gives full access to the owner, the system and the administrators.
_PRIVATE = "D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set one field."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("sizes_and_affinity", ctypes.c_size_t * 4),
        ("classes", wintypes.DWORD * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class Job:
    """A process and all that it starts. They are killed when this is closed, or when we end."""

    def __init__(self, pid: int) -> None:
        self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        _kernel.SetInformationJobObject(
            self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        process = wintypes.HANDLE(_kernel.OpenProcess(_TO_JOIN_A_JOB, False, pid))
        _kernel.AssignProcessToJobObject(self._job, process)  # It fails if the process has already ended.
        _kernel.CloseHandle(process)

    def close(self) -> None:
        _kernel.CloseHandle(self._job)


def make_private(path: Path) -> None:
    """Keep other users out of a file. A drive with no access lists, such as a FAT stick, is left alone."""
    rights = wintypes.LPVOID()
    _security.ConvertStringSecurityDescriptorToSecurityDescriptorW(_PRIVATE, 1, ctypes.byref(rights), None)
    _security.SetFileSecurityW(str(path), _ACCESS_LIST, rights)
    _kernel.LocalFree(rights)
