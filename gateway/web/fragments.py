"""The pieces of pages that were rendered most recently, within a bound on their size."""

from __future__ import annotations

import threading
from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakValueDictionary

from gateway.store.caches import SizedCache

_MOST_CHARACTERS = 12_000_000
_OVERHEAD = 1_000


class Fragment(NamedTuple):
    html: str
    cost: int = 0
    """What it takes from its page's budget."""
    stands_alone: bool = False
    """Of changes: whether they can be read without the new version below them."""
    preparing: bool = False


class Fragments:
    def __init__(self, most_characters: int = _MOST_CHARACTERS) -> None:
        self._entries: SizedCache[Fragment] = SizedCache(most_characters)
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    def turn(self, key: Hashable) -> threading.Semaphore:
        """To hold while rendering, so that people who open a page together do its work once."""
        with self._lock:
            return self._turns.setdefault(key, threading.Semaphore())

    def get(self, key: Hashable) -> Fragment | None:
        return self._entries.get(key)

    def add(self, key: Hashable, fragment: Fragment) -> None:
        self._entries.add(key, fragment, len(fragment.html) + _OVERHEAD)
