"""A thread that waits for ever, as on a network disk that has gone, is alive and does no work."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

HUNG_AFTER = 300.0
"""Seconds. The largest engagement that the limits allow takes far less."""


class Heartbeat:
    def __init__(self) -> None:
        self._since: dict[int, float] = {}

    @contextmanager
    def beat(self) -> Iterator[None]:
        """Around one piece of a thread's work."""
        thread = threading.get_ident()
        self._since[thread] = time.monotonic()
        try:
            yield
        finally:
            del self._since[thread]

    @property
    def steady(self) -> bool:
        return all(time.monotonic() - since < HUNG_AFTER for since in list(self._since.values()))
