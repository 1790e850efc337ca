"""Which engagement is looked at when. Each has one run at a time, and a slow one holds up no other."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable, Iterable
from queue import Empty, SimpleQueue

from gateway.errors import HitlError
from gateway.integrations.errors import GatewayError
from gateway.integrations.follow.command import Command
from gateway.integrations.follow.engagement import Followed, back_off

AT_ONCE = 16
GRACE = 10.0
"""Seconds that a run has to end after the follower is stopped."""
_LONGEST_OUTAGE_PAUSE = 30.0
_LONGEST_WAIT = 1.0
"""A signal that reaches another thread does not end this one's wait."""


class Follower:
    """`hint` and `fail` may be called from any thread or signal handler. All else happens on the thread of `run`."""

    def __init__(self, followed: Callable[[str], Followed], command: Command, *, once: bool) -> None:
        self._make, self._command, self._once = followed, command, once
        self._inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._followed: dict[str, Followed] = {}
        self._due: dict[str, float] = {}
        self._running: dict[str, threading.Thread] = {}
        self._outages: dict[str, int] = {}

    def hint(self, slug: str) -> None:
        self._inbox.put(lambda: self._look_at(slug, 0))

    def fail(self, error: BaseException) -> None:
        def end() -> None:
            raise error

        self._inbox.put(end)

    def run(self, slugs: Iterable[str]) -> bool:
        """With `once` it returns, and says whether all went well."""
        self._due = dict.fromkeys(slugs, 0.0)
        try:
            while self._due or self._running or not self._once:
                try:
                    task = self._inbox.get(timeout=self._start_due())
                except Empty:
                    continue
                task()
        finally:
            self._stop()
        return not (
            self._outages or any(followed.failed or followed.unreadable for followed in self._followed.values())
        )

    def _look_at(self, slug: str, pause: float) -> None:
        at = time.monotonic() + pause
        self._due[slug] = min(at, self._due.get(slug, at))

    def _start_due(self) -> float:
        """Gives the seconds for which to wait."""
        now, soonest = time.monotonic(), _LONGEST_WAIT
        for slug, at in [*self._due.items()]:
            if len(self._running) >= AT_ONCE:
                break
            if slug in self._running:
                continue
            if at > now:
                soonest = min(at - now, soonest)
                continue
            del self._due[slug]
            if slug not in self._followed:
                self._followed[slug] = self._make(slug)
            self._running[slug] = threading.Thread(target=self._work, args=[self._followed[slug]], daemon=True)
            self._running[slug].start()
        return soonest

    def _work(self, followed: Followed) -> None:
        slug, pause = followed.slug, None
        try:
            pause = followed.run_next()
            self._outages.pop(slug, None)
        except (GatewayError, HitlError, OSError) as error:
            if isinstance(error, HitlError) or (isinstance(error, GatewayError) and error.kind == "denied"):
                return self.fail(error)
            self._outages[slug] = self._outages.get(slug, 0) + 1
            pause = None if self._once else min(back_off(self._outages[slug]), _LONGEST_OUTAGE_PAUSE)
            followed.report(f"{slug}: {error}{f' It is tried again in {pause:.0f} s.' if pause else ''}")
        except Exception as error:
            return self.fail(error)
        return self._inbox.put(lambda: self._finished(slug, pause))

    def _finished(self, slug: str, pause: float | None) -> None:
        del self._running[slug]
        if pause is not None:
            self._look_at(slug, pause)

    def _stop(self) -> None:
        for how in (signal.SIGTERM, signal.SIGKILL):
            self._command.stop(how)
            deadline = time.monotonic() + GRACE
            for thread in self._running.values():
                thread.join(max(0, deadline - time.monotonic()))
