"""Wraps the running server's application."""

from __future__ import annotations

import asyncio
import sys

from anyio.to_thread import current_default_thread_limiter
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.web.isolation.garbage import Collector

_THREADS = 300
"""A large quorum that waits for one engagement's lock, or for one page, must leave threads for the others."""
_SHORT_TURN = 0.0001
"""Seconds. After each of an answer's hundreds of system calls, it waits this long for a thread that computes."""
_TIDY_EVERY = 60


class Isolation:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._posts, self._usual_turn = app, 0, sys.getswitchinterval()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(scope, receive, send)
        elif scope.get("method") == "POST":
            await self._hurry(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        current_default_thread_limiter().total_tokens = _THREADS
        self._usual_turn, collector = sys.getswitchinterval(), Collector()
        tidying = asyncio.create_task(_keep_tidying(collector))
        try:
            with collector.running():
                await self._app(scope, receive, send)
        finally:
            tidying.cancel()

    async def _hurry(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Short turns slow down threads that all compute, so they last only while someone waits."""
        self._posts += 1
        sys.setswitchinterval(_SHORT_TURN)
        try:
            await self._app(scope, receive, send)
        finally:
            self._posts -= 1
            if not self._posts:
                sys.setswitchinterval(self._usual_turn)


async def _keep_tidying(collector: Collector) -> None:
    while True:
        await asyncio.sleep(_TIDY_EVERY)
        collector.tidy()
