"""Which engagement to look at next."""

from __future__ import annotations

import heapq
import threading
import time
from collections.abc import Iterable
from enum import IntEnum
from itertools import chain


class Rank(IntEnum):
    """Of work in the backlog."""

    FIRST = 0
    """It has changed, or it waits on people."""
    USUAL = 1
    LAST = 2
    """Nothing suggests that there is anything to do."""


class Schedule:
    """Each engagement is due at most once, and with one worker at a time. What is due goes before the backlog."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[str, float] = {}
        self._heap: list[tuple[float, str]] = []
        self._backlog: list[dict[str, None]] = [{} for _ in Rank]
        self._busy: dict[str, float] = {}
        """Since when."""
        self._closed = False

    def soon(self, slug: str, delay: float = 0) -> None:
        when = time.monotonic() + delay
        with self._changed:
            if when < self._due.get(slug, float("inf")):
                self._due[slug] = when
                self._push(slug)

    def _push(self, slug: str) -> None:
        if len(self._heap) > 2 * len(self._due) + 1000:
            self._heap = sorted((when, name) for name, when in self._due.items())
        heapq.heappush(self._heap, (self._due[slug], slug))
        self._changed.notify_all()

    def sometime(self, slugs: Iterable[str], rank: Rank = Rank.USUAL) -> None:
        with self._changed:
            self._backlog[rank] |= dict.fromkeys(slugs)
            self._changed.notify_all()

    def timed(self) -> list[str]:
        with self._changed:
            return list(self._due)

    def is_idle(self) -> bool:
        with self._changed:
            return not (self._busy or any(self._backlog))

    def held_up(self, seconds: float) -> int:
        """How many workers are busy, if each has been at one engagement for that long and others are waiting."""
        with self._changed:
            now = time.monotonic()
            if now - max(self._busy.values(), default=now) < seconds:
                return 0
            waiting = chain(*self._backlog, (slug for slug, when in self._due.items() if when <= now))
            return len(self._busy) if any(slug not in self._busy for slug in waiting) else 0

    def take(self, *, backlog: bool, wait: bool = True) -> str | None:
        """The next piece of work, which `done` ends. None once closed."""
        with self._changed:
            while not self._closed:
                if slug := self._next(backlog):
                    self._due.pop(slug, None)
                    for ranked in self._backlog:
                        ranked.pop(slug, None)
                    self._busy[slug] = time.monotonic()
                    return slug
                if not wait:
                    break
                self._changed.wait(min(self._heap[0][0] - time.monotonic(), 3600) if self._heap else None)
        return None

    def _next(self, backlog: bool) -> str | None:
        while self._heap and self._heap[0][0] <= time.monotonic():
            when, slug = heapq.heappop(self._heap)
            if self._due.get(slug) == when and slug not in self._busy:
                return slug
        return next((slug for slug in chain(*self._backlog) if slug not in self._busy), None) if backlog else None

    def done(self, slug: str) -> None:
        with self._changed:
            del self._busy[slug]
            if slug in self._due:
                self._push(slug)
            elif any(slug in ranked for ranked in self._backlog):
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
