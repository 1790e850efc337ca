"""Holding expiry back after a start, until the replies that were sent while the gateway was off have come in."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from datetime import datetime, timedelta

from gateway.core.request.key import Scope
from gateway.services.delivery.outbox import Outbox
from gateway.services.reading.snapshot import Snapshot

LONGEST_WAIT = timedelta(seconds=30)


class Collector:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._lock = threading.Lock()
        self._until: datetime | None = None
        self._channels: set[str] = set()
        """Those that are still collecting."""
        self._held: set[Scope] = set()
        """Engagements and calls with a deadline that the wait puts off."""

    def begin(self, channels: Iterable[str]) -> None:
        gateway = self._outbox.gateway
        self._channels = set(channels)
        if self._channels:
            gateway.expire_from = self._until = gateway.now() + LONGEST_WAIT

    def caught_up(self, channel: str) -> None:
        gateway = self._outbox.gateway
        with self._lock:
            if channel not in self._channels:
                return
            self._channels.remove(channel)
            # Waking from sleep sets a wait of its own.
            if self._channels or gateway.expire_from != self._until:
                return
            gateway.expire_from = gateway.now()
            held = list(self._held)
        for scope in held:
            gateway.schedule(scope)

    def on_reconciled(self, slug: str, snapshot: Snapshot | None) -> None:
        until = self._until
        if snapshot is None or until is None or self._outbox.gateway.now() >= until:
            return
        rounds = filter(None, (state.pending_round for state in snapshot.states.values()))
        if not any(round_.deadline and round_.deadline < until for round_ in rounds):
            return
        with self._lock:
            # The wait may have ended during this very reconcile.
            missed = snapshot.scope not in self._held and not self._channels
            self._held.add(snapshot.scope)
        if missed:
            self._outbox.gateway.schedule(snapshot.scope)
