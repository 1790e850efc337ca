"""A full garbage collection stops every thread, for a time that grows with all that the process holds."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_FULL = 2
_GROWN = 1.5
_CHECKS = 5


class Collector:
    """Freezes what survives a full collection, so that the next one searches only what is new.

    A frozen object is still freed when nothing refers to it. Only cycles stay, until `tidy` searches everything.
    """

    def __init__(self) -> None:
        self._blocks, self._grown_for = sys.getallocatedblocks(), 0

    @contextmanager
    def running(self) -> Iterator[None]:
        gc.freeze()
        gc.callbacks.append(_freeze_survivors)
        try:
            yield
        finally:
            gc.callbacks.remove(_freeze_survivors)

    def tidy(self) -> None:
        """To be called at intervals. Memory that is high for a moment is heavy work, and no time for a pause."""
        blocks = sys.getallocatedblocks()
        self._blocks = min(self._blocks, blocks)
        self._grown_for = self._grown_for + 1 if blocks > _GROWN * self._blocks else 0
        if self._grown_for >= _CHECKS:
            gc.unfreeze()
            gc.collect()
            self._blocks, self._grown_for = sys.getallocatedblocks(), 0


def _freeze_survivors(phase: str, info: dict[str, Any]) -> None:
    if phase == "stop" and info["generation"] == _FULL:
        gc.freeze()
