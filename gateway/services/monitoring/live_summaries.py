"""Every engagement's summary, kept in memory by a running server, and a way to wait for the next change."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile

from gateway.services.context import Gateway
from gateway.services.monitoring.summary import Summary, summarize
from gateway.services.snapshot import Snapshot


class LiveSummaries:
    """Written by the watcher's threads and read from anywhere."""

    def __init__(self, gateway: Gateway) -> None:
        self.version = 0
        """Rises with every change. Waiters compare it, so a slow one holds no queue."""
        self.progress: tuple[int, int] | None = (0, 0)
        """Engagements read and found, during the first scan."""
        self.alerts: dict[str, str] = {}
        """What is wrong with the gateway itself, by topic."""
        self.listeners: list[Callable[[str | None], None]] = []
        """Told of every change, with the engagement if it is about one."""
        self._gateway = gateway
        self._lock = threading.Lock()
        self._summaries: dict[str, Summary] = {}
        self._changed_at: dict[str, int] = {}
        self._wake: tuple[asyncio.AbstractEventLoop, asyncio.Event] | None = None
        gateway.listeners.append(self._hear)

    def _hear(self, slug: str, snapshot: Snapshot | None) -> None:
        self.put(slug, summarize(snapshot, self._gateway.now()) if snapshot else None)

    def put(self, slug: str, summary: Summary | None) -> None:
        with self._lock:
            if self._summaries.get(slug) == summary:
                return
            if summary:
                self._summaries[slug] = summary
            else:
                del self._summaries[slug]
        self.touch(slug)

    def alert(self, topic: str, text: str | None) -> bool:
        """Set or clear an alert, and say whether that is news."""
        with self._lock:
            if self.alerts.get(topic) == text:
                return False
            self.alerts = {key: value for key, value in {**self.alerts, topic: text}.items() if value}
        self.touch()
        return True

    def touch(self, slug: str | None = None) -> None:
        """Wake those who wait."""
        with self._lock:
            self.version += 1
            if slug:
                self._changed_at.pop(slug, None)
                self._changed_at[slug] = self.version
            wake, self._wake = self._wake, None
        if wake:
            with suppress(RuntimeError):  # The loop has closed.
                wake[0].call_soon_threadsafe(wake[1].set)
        for listener in self.listeners:
            listener(slug)

    def get(self, slug: str) -> Summary | None:
        return self._summaries.get(slug)

    def all(self) -> list[Summary]:
        with self._lock:
            return list(self._summaries.values())

    def changed_since(self, version: int) -> list[str]:
        with self._lock:
            return [slug for slug, _ in takewhile(lambda item: item[1] > version, reversed(self._changed_at.items()))]

    async def wait(self, after: int) -> int:
        """The version, once it is not `after`."""
        while True:
            with self._lock:
                if self.version != after:
                    return self.version
                wake = self._wake = self._wake or (asyncio.get_running_loop(), asyncio.Event())
            await wake[1].wait()
