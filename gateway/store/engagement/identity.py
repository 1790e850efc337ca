"""Telling a folder from a later one of the same name. Its inode will not do, since that is handed out again at once."""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_BYTES, _BTIME_OFFSET = 256, 80


def folder_identity(path: Path) -> str:
    """Its inode and its time of birth, or nothing where the disk keeps no such time."""
    try:
        found = os.stat(path)
    except OSError:
        return ""
    born = getattr(found, "st_birthtime", None) or (call(os.fsencode(path)) if (call := _statx()) else None)
    return f"{found.st_ino} {born}\n" if born else ""


@cache
def _statx() -> Callable[[bytes], int | None] | None:
    """Linux gives a time of birth only through a call that Python does not wrap."""
    try:
        import ctypes

        statx = ctypes.CDLL(None).statx if sys.platform == "linux" else None
    except (ImportError, OSError, AttributeError):
        return None

    def birth(path: bytes) -> int | None:
        buffer = ctypes.create_string_buffer(_STATX_BYTES)
        if statx is None or statx(_AT_FDCWD, path, 0, _STATX_BTIME, buffer):
            return None
        (mask,), (seconds, nanoseconds) = (
            struct.unpack_from("I", buffer),
            struct.unpack_from("qI", buffer, _BTIME_OFFSET),
        )
        return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else None

    return birth
