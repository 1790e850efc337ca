"""All engagements share one interpreter. These settings keep heavy work in one from holding up answers in another."""

from __future__ import annotations

import asyncio
import gc
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from anyio.to_thread import current_default_thread_limiter

_THREADS = 300
"""A large quorum that waits for one engagement's lock, or for one page, must leave threads for the others."""
_TIDY_EVERY = 60
_FULL = 2
_GROWN = 1.5
_CHECKS = 5


@asynccontextmanager
async def isolated() -> AsyncIterator[None]:
    """For as long as an application is served. It tunes the whole process."""
    current_default_thread_limiter().total_tokens = _THREADS
    collector = Collector()

    async def keep_tidying() -> None:
        while True:
            await asyncio.sleep(_TIDY_EVERY)
            collector.tidy()

    tidying = asyncio.create_task(keep_tidying())
    try:
        with collector.running():
            yield
    finally:
        tidying.cancel()


class Collector:
    """A full garbage collection stops every thread. This freezes what survives one, so the next searches less.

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
