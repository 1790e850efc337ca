"""Threads share one interpreter, so background work lets the answers that people are waiting on go first."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LULL = 0.008
"""Seconds after an answer in which its page leaves, and the next of a run arrives."""
TURN = 0.2
"""Answers that never let up go first for this long, and then share the interpreter for as long."""


class RightOfWay:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._since = self._until = 0.0

    def _is_taken(self) -> bool:
        return self._holders > 0 or time.monotonic() < self._until

    @contextmanager
    def taken(self) -> Iterator[None]:
        with self._lock:
            if not self._is_taken():
                self._since = time.monotonic()
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._until = time.monotonic() + LULL
                self._holders -= 1

    def give(self) -> None:
        """Wait for a lull, or for the end of the answers' turn. Hold no lock meanwhile."""
        now = time.monotonic()
        end_of_turn = now + TURN - (now - self._since) % (2 * TURN)
        while self._is_taken() and time.monotonic() < end_of_turn:
            time.sleep(LULL if self._holders else max(0, self._until - time.monotonic()))
