"""Converted documents and their pictures, in `converted/<engagement>/<key>/`. Any of it may be deleted at will."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gateway.store.files import write_atomic

FOLDER = "converted"
MOST_BYTES = 512 * 2**20
_BLOCK = 4096


class Converted:
    """An entry is a folder of files. Past the bound, the entries that were read longest ago go, each of them whole."""

    def __init__(self, state_dir: Path, *, most_bytes: int = MOST_BYTES) -> None:
        self._root, self._most_bytes = state_dir / FOLDER, most_bytes
        self._lock = threading.Lock()
        self._size: int | None = None
        """Never less than the truth. It is counted again whenever it passes the bound."""

    def has(self, slug: str, key: str, name: str) -> bool:
        """A power cut can leave an empty file, which doesn't count."""
        try:
            return (self._root / slug / key / name).stat().st_size > 0
        except OSError:
            return False

    def get(self, slug: str, key: str, name: str) -> bytes | None:
        entry = self._root / slug / key
        try:
            content = (entry / name).read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(entry)
        return content

    def add(self, slug: str, key: str, files: Mapping[str, bytes]) -> None:
        """They are written in order, so the last one vouches for the others. Raises `OSError`."""
        entry = self._root / slug / key
        with self._lock:
            for folder in (self._root, entry.parent, entry):
                folder.mkdir(mode=0o700, exist_ok=True)
            if self._size is not None:
                self._size += _BLOCK + sum(_on_disk(len(content)) for content in files.values())
            for name, content in files.items():
                write_atomic(entry / name, content, mode=0o600, durable=False)
            if self._size is None or self._size > self._most_bytes:
                self._trim()

    def discard(self, slug: str, key: str) -> None:
        shutil.rmtree(self._root / slug / key, ignore_errors=True)

    def _trim(self) -> None:
        entries = []
        for entry in self._root.glob("*/*"):
            with suppress(OSError):
                size = _BLOCK + sum(_on_disk(file.stat().st_size) for file in entry.iterdir())
                entries.append((entry.stat().st_mtime_ns, size, entry))
        total = sum(size for _, size, _ in entries)
        # Going well under the bound keeps a full cache from being counted at every write.
        goal = total if total <= self._most_bytes else self._most_bytes * 4 // 5
        for _, size, entry in sorted(entries):
            if total <= goal:
                break
            shutil.rmtree(entry, ignore_errors=True)
            with suppress(OSError):
                entry.parent.rmdir()
            total -= size
        self._size = total


def _on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK
