"""File events. They only make the gateway quick: the scan finds whatever they miss."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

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

    def __init__(self, root: Path, touched: Callable[[str, str], None]) -> None:
        self._root = os.path.realpath(root)
        self._watched = os.stat(self._root)
        self._touched = touched
        self._lost = False
        self._links: dict[str, tuple[ObservedWatch, tuple[int, int]]] = {}
        """By name, the watch on the folder that each link leads to, with that folder's identity."""
        self._link_names: set[str] = set()
        self._unsure = set(os.listdir(self._root))
        """Names that may have become links, or ceased to be."""
        self._observer = Observer()
        self._root_watch = self._observer.schedule(self, self._root, recursive=True, event_filter=_WRITES)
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
            slug, _, inside = path.removeprefix(self._root + "/").partition("/")
            if slug and not slug.startswith(".") and TEMP_PREFIX not in path:
                if not inside:
                    self._unsure.add(slug)
                self._touched(slug, inside)

    def follow_links(self) -> None:
        """A watch does not go through a symlink, so each folder that one leads to gets its own. Raises `OSError`."""
        while self._unsure:
            self._link_names.add(self._unsure.pop())
        for slug in sorted(self._link_names):
            target = self._target(slug)
            watch, known = self._links.get(slug, (None, None))
            if watch and (target is None or known != _identity(target) or not self._is_alive(watch)):
                del self._links[slug]
                if all(other != watch for other, _ in self._links.values()):
                    with suppress(KeyError):
                        self._observer.unschedule(watch)
                self._touched(slug, "")
            if target and slug not in self._links:
                identity, handler = _identity(target), _LinkedFolder(self, target, slug)
                self._links[slug] = (
                    self._observer.schedule(handler, target, recursive=True, event_filter=_WRITES),
                    identity,
                )
                self._touched(slug, "")

    def _target(self, slug: str) -> str | None:
        """The folder outside the root that this name leads to."""
        path = f"{self._root}/{slug}"
        if slug.startswith(".") or not os.path.islink(path):
            self._link_names.discard(slug)
            return None
        target = os.path.realpath(path)
        return target if os.path.isdir(target) and not Path(target).is_relative_to(self._root) else None

    def _is_alive(self, watch: ObservedWatch) -> bool:
        return any(emitter.watch == watch and emitter.is_alive() for emitter in self._observer.emitters)

    def heard_through_link(self, event: events.FileSystemEvent, target: str, slug: str) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._lost = True
            return
        paths = (os.fsdecode(path).removeprefix(target) for path in (event.src_path, event.dest_path) if path)
        for path in paths:
            if not path.startswith("/.git/") and TEMP_PREFIX not in path:
                self._touched(slug, path.removeprefix("/"))

    def working(self, root: Path) -> bool:
        """After an overflow an observer can stay blind, so one that lost events is replaced."""
        with suppress(OSError):
            same = os.path.samestat(root.stat(), self._watched)
            return same and not self._lost and self._observer.is_alive() and self._is_alive(self._root_watch)
        return False

    def stop(self) -> None:
        with suppress(OSError, RuntimeError):
            self._observer.stop()


class _LinkedFolder(events.FileSystemEventHandler):
    def __init__(self, owner: FileEvents, target: str, slug: str) -> None:
        self._owner, self._target, self._slug = owner, target, slug

    def dispatch(self, event: events.FileSystemEvent) -> None:
        self._owner.heard_through_link(event, self._target, self._slug)


def _identity(path: str) -> tuple[int, int]:
    found = os.stat(path)
    return found.st_dev, found.st_ino
