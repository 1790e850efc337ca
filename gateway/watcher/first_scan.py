"""After a start: what the board can show at once, and in which order every engagement is reconciled."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from gateway.core.manifest.status_words import is_waiting
from gateway.core.request.key import unit_of
from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.services.monitoring.saved_summaries import Saved, SavedSummaries
from gateway.store.engagement.folder import Folder, Stamps
from gateway.watcher.open_calls import OpenCalls
from gateway.watcher.schedule import Rank, Schedule

_GLANCE_BYTES = 2**15
_VALUE = re.compile(r""": *["']?([\w -]+)""")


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
        basis, halted = self._saved.basis(settings), _halt_test(settings)
        calls: list[str] = []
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
            calls += (unit_of(slug, name) for name in opened)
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
        first: list[str] = []
        others: list[str] = []
        for slug in unread:
            (first if halted(slug) else others).append(slug)
            yield
        self._schedule.sometime([*calls, *first], Rank.FIRST)
        # The board lacks the one group, and timers and messages wait for the other. The shorter delays the other less.
        for group in sorted((waiting, others), key=len):
            self._schedule.sometime(group)
        self._schedule.sometime((slug for slug in names if slug in self._live_summaries.unchecked), Rank.LAST)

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


def _halt_test(settings: Settings) -> Callable[[str], bool]:
    """Whether an engagement's manifest has a word for a halt. It parses nothing, and only sets an order."""
    is_halt = lru_cache(maxsize=1024)(partial(is_waiting, extra=settings.layout.words))

    def halted(slug: str) -> bool:
        with suppress(OSError, HitlError):
            folder = Folder(settings, slug)
            for name in folder.manifest_names[:1]:
                return any(map(is_halt, _VALUE.findall(folder.read(name, _GLANCE_BYTES).decode(errors="replace"))))
        return False

    return halted
