"""Turns file events, a periodic scan and timers into "look at this engagement"."""

from gateway.watcher.watcher import Watcher

__all__ = ["Watcher"]
