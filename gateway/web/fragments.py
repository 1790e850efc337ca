"""The pieces of pages that were rendered most recently, within a bound on their size."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakValueDictionary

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
        self._most = most_characters
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, Fragment] = OrderedDict()
        self._size = 0
        self._turns: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    def turn(self, key: Hashable) -> threading.Semaphore:
        """To hold while rendering, so that people who open a page together do its work once."""
        with self._lock:
            return self._turns.setdefault(key, threading.Semaphore())

    def get(self, key: Hashable) -> Fragment | None:
        with self._lock:
            if (found := self._entries.get(key)) is not None:
                self._entries.move_to_end(key)
            return found

    def add(self, key: Hashable, fragment: Fragment) -> None:
        with self._lock:
            if key in self._entries:
                return
            self._entries[key] = fragment
            self._size += len(fragment.html) + _OVERHEAD
            while self._size > self._most:
                self._size -= len(self._entries.popitem(last=False)[1].html) + _OVERHEAD
