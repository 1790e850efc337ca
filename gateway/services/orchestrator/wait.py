"""Checking until the answer is no longer to wait."""

from __future__ import annotations

import time
from datetime import UTC, datetime, timedelta

from gateway.core.check.own_request import ANY, Own
from gateway.core.check.verdict import Next
from gateway.core.gate.settling import Delays, Sighting
from gateway.core.settings import Settings
from gateway.presentation.results import Result
from gateway.services.orchestrator.check import result_of
from gateway.services.reading.engagement import EngagementSnapshot

POLL = 0.25
_IDLE_POLL = 5.0
"""Seconds after which files that seem unchanged are read all the same."""


def wait(settings: Settings, slug: str, gate: str | None, timeout: timedelta | None, own: Own = ANY) -> Result:
    """Check until the answer is not `wait`, or the time is up."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout.total_seconds())
    delays, sighting = Delays(), None
    while True:
        snapshot = EngagementSnapshot(settings, slug)
        now, is_late = datetime.now(UTC), time.monotonic() >= deadline
        sighting = Sighting.of(_what_it_says(snapshot), sighting, now)
        # A manifest that is being saved may look lifted or broken for a moment.
        at_rest = snapshot.quiet_for() >= delays.quiet.total_seconds()
        if is_late or at_rest or now - sighting.since >= delays.restless:
            result = result_of(snapshot, gate, own)
            if is_late or result.exit_code != Next.WAIT:
                return result
        _sleep_while_unchanged(snapshot, min(deadline, time.monotonic() + (_IDLE_POLL if at_rest else POLL)))


def _what_it_says(snapshot: EngagementSnapshot) -> str:
    statuses = [f"{gate} {verdict.status}" for gate, verdict in snapshot.verdicts.items()]
    return "\n".join(statuses) if snapshot.manifest else "unreadable"


def _sleep_while_unchanged(snapshot: EngagementSnapshot, until: float) -> None:
    stamps = snapshot.folder.stamps()
    while (left := until - time.monotonic()) > 0:
        time.sleep(min(POLL, left))
        if stamps.differ(str(snapshot.folder.path)):
            return
