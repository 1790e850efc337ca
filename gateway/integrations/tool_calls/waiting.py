"""Asking about a call until people have decided."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from gateway.integrations.errors import GatewayError
from gateway.presentation.results import Permit

LONGEST_PAUSE = 2.0


class Waiting:
    """`ask` must give one `key` throughout, so that an approval whose answer was lost is heard again."""

    def __init__(self, ask: Callable[[], Permit], seconds: float) -> None:
        self._ask, self._deadline, self._pause = ask, time.monotonic() + seconds, 0.05

    def outcome(self) -> Permit:
        while (permit := self._look()) is None:
            time.sleep(self._next_pause())
        return permit

    async def async_outcome(self) -> Permit:
        while (permit := await asyncio.to_thread(self._look)) is None:
            await asyncio.sleep(self._next_pause())
        return permit

    def _look(self) -> Permit | None:
        try:
            permit = self._ask()
        except GatewayError as error:
            # People take days, and the gateway may well restart meanwhile.
            if error.kind != "unavailable" or time.monotonic() >= self._deadline:
                raise
            return None
        return permit if permit.next != "wait" or time.monotonic() >= self._deadline else None

    def _next_pause(self) -> float:
        self._pause = min(self._pause * 1.5, LONGEST_PAUSE)
        return max(0, min(self._pause, self._deadline - time.monotonic()))
