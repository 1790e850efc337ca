"""Which engagement or call to reconcile next."""

from __future__ import annotations

import heapq
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain

from gateway.core.request.key import Scope


class Rank(IntEnum):
    """Of work in the backlog."""

    FIRST = 0
    """It has changed, or it waits on people."""
    USUAL = 1
    LAST = 2
    """Nothing suggests that there is anything to do."""


@dataclass(frozen=True, slots=True, order=True)
class _Due:
    when: float
    scope: Scope = field(compare=False)


class Schedule:
    """Each scope is due at most once, and with one worker at a time. What is due goes before the backlog."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[Scope, float] = {}
        self._heap: list[_Due] = []
        self._backlog: list[dict[Scope, None]] = [{} for _ in Rank]
        self._busy: dict[Scope, float] = {}
        """Since when."""
        self._closed = False

    def soon(self, scope: Scope, delay: float = 0) -> None:
        when = time.monotonic() + delay
        with self._changed:
            if when < self._due.get(scope, float("inf")):
                self._due[scope] = when
                self._push(scope)

    def _push(self, scope: Scope) -> None:
        if len(self._heap) > 2 * len(self._due) + 1000:
            self._heap = sorted(_Due(when, due) for due, when in self._due.items())
        heapq.heappush(self._heap, _Due(self._due[scope], scope))
        self._changed.notify_all()

    def sometime(self, scopes: Iterable[Scope], rank: Rank = Rank.USUAL) -> None:
        with self._changed:
            self._backlog[rank] |= dict.fromkeys(scopes)
            self._changed.notify_all()

    def timed(self) -> list[Scope]:
        with self._changed:
            return list(self._due)

    def held_up(self, seconds: float) -> int:
        """How many workers are busy, if each has been at one engagement for that long and others are waiting."""
        with self._changed:
            now = time.monotonic()
            if now - max(self._busy.values(), default=now) < seconds:
                return 0
            waiting = chain(*self._backlog, (scope for scope, when in self._due.items() if when <= now))
            return len(self._busy) if any(scope not in self._busy for scope in waiting) else 0

    def take(self, *, backlog: bool, wait: bool = True) -> Scope | None:
        """The next piece of work, which `done` ends. None once closed."""
        with self._changed:
            while not self._closed:
                if scope := self._next(backlog):
                    self._due.pop(scope, None)
                    for ranked in self._backlog:
                        ranked.pop(scope, None)
                    self._busy[scope] = time.monotonic()
                    return scope
                if not wait:
                    break
                self._changed.wait(min(self._heap[0].when - time.monotonic(), 3600) if self._heap else None)
        return None

    def _next(self, backlog: bool) -> Scope | None:
        while self._heap and self._heap[0].when <= time.monotonic():
            due = heapq.heappop(self._heap)
            if self._due.get(due.scope) == due.when and due.scope not in self._busy:
                return due.scope
        return next((scope for scope in chain(*self._backlog) if scope not in self._busy), None) if backlog else None

    def done(self, scope: Scope) -> None:
        with self._changed:
            del self._busy[scope]
            if scope in self._due:
                self._push(scope)
            elif any(scope in ranked for ranked in self._backlog):
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
