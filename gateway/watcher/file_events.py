"""File events. They only make the gateway quick: the scan finds whatever they miss."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from gateway.store.files import TEMP_PREFIX

# Without a filter, each of the gateway's own reads would be two events.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class FileEvents(events.FileSystemEventHandler):
    """Raises `OSError` when the system has no watches left."""

    def __init__(self, root: Path, touched: Callable[[str], None]) -> None:
        self._root = os.path.realpath(root)
        self._watched = os.stat(self._root)
        self._touched = touched
        self._lost = False
        self._observer = Observer()
        self._observer.schedule(self, self._root, recursive=True, event_filter=_WRITES)
        try:
            self._observer.start()
        except OSError:
            self.stop()
            raise

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._lost = True
            return
        for path in map(os.fsdecode, (event.src_path, event.dest_path)):
            slug = path.removeprefix(self._root + "/").partition("/")[0]
            if slug and not slug.startswith(".") and TEMP_PREFIX not in path:
                self._touched(slug)

    def working(self, root: Path) -> bool:
        """After an overflow an observer can stay blind, so one that lost events is replaced."""
        threads = (self._observer, *self._observer.emitters)
        with suppress(OSError):
            same = os.path.samestat(root.stat(), self._watched)
            return same and not self._lost and all(thread.is_alive() for thread in threads)
        return False

    def stop(self) -> None:
        with suppress(OSError, RuntimeError):
            self._observer.stop()
