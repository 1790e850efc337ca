"""Hearing that an engagement may have news. A hint is never believed: the engagement is read."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, Protocol

from gateway.core.settings import Settings
from gateway.integrations.errors import GatewayError
from gateway.integrations.remote import Remote
from gateway.store.engagement.calls import JOURNAL
from gateway.store.engagement.names import folder_names

SCAN = 1.0
"""Seconds between looks at every engagement's files, or 30 times as long as one takes."""
LONGEST_RECONNECT = 15.0


class Watch(Protocol):
    def working(self, root: Path) -> bool: ...
    def stop(self) -> None: ...


class FileHints:
    """File events make it quick, and a scan finds whatever they miss."""

    def __init__(
        self,
        settings: Settings,
        only: str | None,
        hint: Callable[[str], None],
        watch: Callable[[Path, Callable[[str, str], None]], Watch],
    ) -> None:
        self._settings, self._only, self._hint, self._watch = settings, only, hint, watch
        self._lock = threading.Lock()
        self._seen = {slug: self._stamps(slug) for slug in self.slugs()}

    def slugs(self) -> list[str]:
        return [self._only] if self._only else folder_names(self._settings)

    def listen(self) -> NoReturn:
        root, events = self._settings.engagements / (self._only or ""), None
        while True:
            if events is None or not events.working(root):
                if events:
                    events.stop()
                events = None
                with suppress(OSError):
                    events = self._watch(root, lambda name, _: self._look(self._only or name))
            started = time.monotonic()
            with suppress(OSError):
                for slug in self.slugs():
                    self._look(slug)
            time.sleep(max(SCAN, 30 * (time.monotonic() - started)))

    def _look(self, slug: str) -> None:
        with self._lock:
            if (stamps := self._stamps(slug)) != self._seen.get(slug, 0):
                self._seen[slug] = stamps
                self._hint(slug)

    def _stamps(self, slug: str) -> int:
        """Of the manifest, the records and the calls' journal, so that the agent's own work wakes nothing."""
        folder, stamps = f"{self._settings.engagements}/{slug}", []
        names = ["manifest.yaml", "manifest.yml", JOURNAL]
        with suppress(OSError):
            names += sorted(f"hitl/{name}" for name in os.listdir(f"{folder}/hitl") if name.endswith(".yaml"))
        for name in names:
            with suppress(OSError):
                found = os.stat(f"{folder}/{name}")
                stamps.append((name, found.st_ino, found.st_size, found.st_ctime_ns))
        return hash(tuple(stamps)) if stamps else 0


def listen_to_stream(
    remote: Remote, only: str | None, hint: Callable[[str], None], report: Callable[[str], None]
) -> NoReturn:
    """Each connection starts with every engagement, so nothing is missed in between. Raises if it is refused."""
    pause = 0.25
    while True:
        try:
            for slug in remote.changes(only):
                hint(slug)
                pause = 0.25
        except GatewayError as error:
            if error.kind != "unavailable":
                raise
            if pause == 0.25:
                report(f"{error} Following goes on once it answers.")
        time.sleep(pause)
        pause = min(2 * pause, LONGEST_RECONNECT)
