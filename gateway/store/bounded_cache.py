"""A cache that is bounded by the bytes that its entries were read from, since those differ a thousandfold."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class BoundedCache(Generic[T]):
    """The newest `least` entries stay whatever their size. `how` is all else that a reading depends on."""

    def __init__(self, most_bytes: int, *, least: int = 1) -> None:
        self._most_bytes, self._least = most_bytes, least
        self._lock = threading.Lock()
        self._entries: OrderedDict[tuple[bytes, Hashable], T] = OrderedDict()
        self._size = 0

    def get(self, data: bytes, how: Hashable) -> T | None:
        with self._lock:
            if (found := self._entries.get((data, how))) is not None:
                self._entries.move_to_end((data, how))
            return found

    def add(self, data: bytes, how: Hashable, reading: T) -> T:
        with self._lock:
            if (data, how) not in self._entries:
                self._size += _weight(data)
            self._entries[data, how] = reading
            while self._size > self._most_bytes and len(self._entries) > self._least:
                self._size -= _weight(self._entries.popitem(last=False)[0][0])
        return reading


def _weight(data: bytes) -> int:
    """An entry for an empty file is not free."""
    return max(len(data), 256)
