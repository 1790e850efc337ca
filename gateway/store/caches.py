"""Bounded caches that threads share."""

from __future__ import annotations

import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

T = TypeVar("T")


class SizedCache(Generic[T]):
    """An LRU cache behind a lock, bounded by the sizes that its entries are given.

    An entry counts as `largest` at most, so that one which is larger than the cache is still kept for its next use.
    """

    def __init__(self, most: int, *, largest: int | None = None) -> None:
        self._entries: LRUCache[Hashable, tuple[T, int]] = LRUCache(most, getsizeof=lambda entry: entry[1])
        self._largest, self._lock = largest or most, threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            entry = self._entries.get(key)
        return entry[0] if entry else None

    def add(self, key: Hashable, value: T, size: int = 1) -> T:
        with self._lock:
            self._entries[key] = value, min(max(size, 1), self._largest)
        return value
