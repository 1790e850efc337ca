"""Asking about a call until people have decided."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import TypeVar

from gateway.integrations.errors import GatewayError
from gateway.presentation.results import Permit

T = TypeVar("T")
LONGEST_PAUSE = 2.0
TAKEABLE = ("proceed", "already_taken")
"""After these a look is worth a take. An approval may have been taken under our own key, if the answer was lost."""


@asynccontextmanager
async def uninterrupted(take: Callable[[], T]) -> AsyncIterator[T]:
    """Take an approval in a thread. A cancellation that comes meanwhile is put off until the block has ended.

    A take cannot be stopped or undone, so the tool has to run if the approval is not to be spent on nothing.
    """
    taking = asyncio.get_running_loop().run_in_executor(None, copy_context().run, take)
    cancellation = None
    while not taking.done():
        try:
            await asyncio.wait([taking])
        except asyncio.CancelledError as error:
            cancellation = error
    try:
        yield taking.result()
    finally:
        if cancellation:
            raise cancellation


class Waiting:
    """`ask` must give one `key` throughout, so that an approval whose answer was lost is heard again."""

    def __init__(self, ask: Callable[[], Permit], seconds: float) -> None:
        self._ask, self._deadline, self._pause = ask, time.monotonic() + seconds, 0.05

    def outcome(self) -> Permit:
        while (permit := self._try(self._ask)) is None:
            time.sleep(self._next_pause())
        return permit

    @asynccontextmanager
    async def async_outcome(self, look: Callable[[], Permit]) -> AsyncIterator[Permit]:
        """Wait by means of `look`, which takes nothing, so that a task can be cancelled freely until the take."""
        while True:
            permit = await asyncio.to_thread(self._try, look)
            if permit is not None and permit.next not in TAKEABLE:
                yield permit
                return
            if permit is not None:
                async with uninterrupted(lambda: self._try(self._ask)) as taken:
                    if taken is not None:
                        yield taken
                        return
            await asyncio.sleep(self._next_pause())

    def _try(self, ask: Callable[[], Permit]) -> Permit | None:
        try:
            permit = ask()
        except GatewayError as error:
            # People take days, and the gateway may well restart meanwhile.
            if error.kind != "unavailable" or time.monotonic() >= self._deadline:
                raise
            return None
        return permit if permit.next != "wait" or time.monotonic() >= self._deadline else None

    def _next_pause(self) -> float:
        self._pause = min(self._pause * 1.5, LONGEST_PAUSE)
        return max(0, min(self._pause, self._deadline - time.monotonic()))
