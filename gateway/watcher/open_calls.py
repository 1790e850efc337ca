"""Finding the calls at which there is work, without a look at those that are settled."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from gateway.core.request.key import CALL_HASH, CallKey, Scope
from gateway.store.engagement.calls import OPEN
from gateway.store.engagement.folder import CALLS
from gateway.store.engagement.hashes import mark_of

_COARSEST_CLOCK = 2.0
"""Seconds within which two changes to a folder can leave it with the same times."""


def scope_at(slug: str, path: str) -> Scope | None:
    """Return the scope that a path in an engagement's folder belongs to. The calls' shared files belong to none."""
    if not path.startswith(f"{CALLS}/"):
        return Scope(slug)
    stem = path.rpartition("/")[2].partition(".")[0]
    return Scope(slug, CallKey(stem)) if CALL_HASH.fullmatch(stem) else None


class OpenCalls:
    """For the scan's thread alone. An engagement whose open calls have not changed costs one `stat`."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[tuple[int, ...], dict[CallKey, tuple[int, ...]]]] = {}

    def changed(self, folder: str) -> list[CallKey]:
        """The calls that were opened, marked again or closed since the last time."""
        path = f"{folder}/{OPEN}"
        before_mark, before = self._seen.pop(folder, ((), {}))
        try:
            found = os.lstat(path)
            now = before if mark_of(found) == before_mark else _marks(path)
        except OSError:
            return [*before]
        self._seen[folder] = (mark_of(found) if abs(time.time() - found.st_ctime) > _COARSEST_CLOCK else (), now)
        return [] if now is before else [key for key in now | before if now.get(key) != before.get(key)]


def _marks(path: str) -> dict[CallKey, tuple[int, ...]]:
    marks = {}
    for key in filter(CALL_HASH.fullmatch, os.listdir(path)):
        with suppress(FileNotFoundError):
            marks[CallKey(key)] = mark_of(os.lstat(f"{path}/{key}"))
    return marks
