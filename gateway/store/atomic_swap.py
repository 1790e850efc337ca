"""Two things that only some systems can do: trade two files' names in one step, and tell if a file is being written."""

from __future__ import annotations

import errno
import fcntl
import os
import signal
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS
_UNSUPPORTED = frozenset({errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM})


def exchange(path: Path, other: Path) -> bool:
    """Trades the two names atomically. False, with nothing changed, where the system or the disk cannot."""
    call = _exchange_call()
    code = call(os.fsencode(path), os.fsencode(other)) if call else errno.ENOSYS
    if code and code not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code), str(other))
    return not code


def take_lease(fd: int) -> bool | None:
    """Makes anyone who opens this file for writing wait until `fd` is closed.

    False if someone has it open for writing now. None without leases: off Linux, or on another user's file.
    """
    if sys.platform == "linux":
        try:
            # A waiting writer is announced by SIGIO, which would end the process. SIGURG is ignored by default.
            fcntl.fcntl(fd, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(fd, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return False if error.errno == errno.EAGAIN else None
        return True
    return None


def writer_is_waiting(fd: int) -> bool:
    """Whether someone has come to write since the lease was taken."""
    return sys.platform == "linux" and fcntl.fcntl(fd, fcntl.F_GETLEASE) != fcntl.F_RDLCK


@cache
def _exchange_call() -> Callable[[bytes, bytes], int] | None:
    try:
        import ctypes

        libc = ctypes.CDLL(None, use_errno=True)
    except (ImportError, OSError):
        return None
    if hasattr(libc, "renamex_np"):
        return lambda path, other: libc.renamex_np(path, other, _EXCHANGE) and ctypes.get_errno()
    if hasattr(libc, "renameat2"):
        return lambda path, other: libc.renameat2(_AT_FDCWD, path, _AT_FDCWD, other, _EXCHANGE) and ctypes.get_errno()
    return None
