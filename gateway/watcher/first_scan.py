"""After a start: what the board can show at once, and in which order every engagement is reconciled."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace

from gateway.core.request.key import Scope
from gateway.core.settings import Settings
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.services.monitoring.saved_summaries import Saved, SavedSummaries
from gateway.store.engagement.folder import Stamps
from gateway.watcher.open_calls import OpenCalls
from gateway.watcher.schedule import Rank, Schedule


class FirstScan:
    def __init__(self, live_summaries: LiveSummaries, saved: SavedSummaries, schedule: Schedule) -> None:
        self._live_summaries, self._saved, self._schedule = live_summaries, saved, schedule
        self._lock = threading.Lock()
        self._unread: set[str] = set()
        """Not on the board yet."""

    def run(
        self, settings: Settings, names: list[str], open_calls: OpenCalls, watch: Callable[[str, Stamps], object]
    ) -> Iterator[None]:
        """It yields after each small step. The workers get their backlog last, or they would slow it down."""
        with self._lock:
            self._unread = set(names)
            self._live_summaries.progress = (0, len(names)) if names else None
        self._live_summaries.touch()
        self._saved.keep_only(names)
        basis = self._saved.basis(settings)
        calls: list[Scope] = []
        unread: list[str] = []
        waiting: list[str] = []
        resting: list[Saved] = []

        def show(saved: Saved) -> bool:
            slug = saved.own.slug
            if not self._saved.show(saved):
                unread.append(slug)
                return False
            watch(slug, replace(saved.stamps, paths=tuple(map(sys.intern, saved.stamps.paths))))
            self._count(slug)
            return True

        for slug in names:
            opened = open_calls.changed(f"{settings.engagements}/{slug}")
            calls += (Scope(slug, key) for key in opened)
            if opened or (saved := self._saved.read(slug, basis)) is None:
                unread.append(slug)
            elif not saved.waits:
                resting.append(saved)
            elif show(saved):
                waiting.append(slug)
            yield
        while resting:
            show(resting.pop())
            yield
        self._schedule.sometime(calls, Rank.FIRST)
        # The board lacks the one group, and timers and messages wait for the other. The shorter delays the other less.
        for group in sorted((waiting, unread), key=len):
            self._schedule.sometime(map(Scope, group))
        self._schedule.sometime((Scope(slug) for slug in names if slug in self._live_summaries.unchecked), Rank.LAST)

    def reconciled(self, slug: str) -> None:
        self._live_summaries.unchecked.discard(slug)
        self._count(slug)

    def _count(self, slug: str) -> None:
        with self._lock:
            if slug not in self._unread or (progress := self._live_summaries.progress) is None:
                return
            self._unread.remove(slug)
            left = len(self._unread)
            self._live_summaries.progress = (progress[1] - left, progress[1]) if left else None
        if not left:
            self._live_summaries.touch()
