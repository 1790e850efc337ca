"""SHA-256 of files, and a cache of it for showing pages. A write through a memory map can leave that out of date."""

from __future__ import annotations

import hashlib
import os
import time
from typing import BinaryIO

from gateway.store.caches import SizedCache

CACHED_FROM_BYTES = 64 * 2**10
_known = SizedCache[str](20_000)


def mark_of(found: os.stat_result) -> tuple[int, ...]:
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def hash_file(file: BinaryIO, *, cached: bool = False) -> str:
    found = os.fstat(file.fileno())
    if cached and (known := _known.get(mark_of(found))):
        return known
    digest = hashlib.sha256()
    while chunk := file.read(min(found.st_size + 1, 2**18)):
        digest.update(chunk)
    sha256 = digest.hexdigest()
    # Nobody can set a ctime, but a second write within one tick of the clock would leave it unchanged.
    if found.st_size >= CACHED_FROM_BYTES and time.time() - found.st_ctime > 2:
        _known.add(mark_of(found), sha256)
    return sha256
