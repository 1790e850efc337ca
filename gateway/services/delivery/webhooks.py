"""After each reconcile: write down the webhook calls that a record's new events call for."""

from __future__ import annotations

import hashlib
import json
from datetime import datetime, timedelta
from itertools import product

from gateway.core.delivery.announcements import Announcement, announcements
from gateway.core.delivery.effects import Effect
from gateway.services.channel_names import WEBHOOK
from gateway.services.delivery.outbox import Outbox
from gateway.services.reading.snapshot import Snapshot

OLDEST = timedelta(days=30)
"""Less than the ledger keeps, so that nothing is announced again once it has been forgotten."""
_SINCE = "since/1"
_JUST_NOW = timedelta(seconds=2)


class Announcer:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox

    def enrol(self, moment: datetime) -> dict[str, datetime]:
        """By endpoint and kind of event, from when it is told. What the ledger does not know starts at `moment`."""
        ledger, now = self._outbox.ledger, self._outbox.gateway.now()
        kept = json.loads(ledger.recall(WEBHOOK, _SINCE) or "{}")
        wanted = (
            f"{name} {event}" for name, route in self._outbox.configured.endpoints.items() for event in route.events
        )
        since = {key: min(datetime.fromisoformat(kept[key]), now) if key in kept else moment for key in wanted}
        if (text := {name: start.isoformat() for name, start in since.items()}) != kept:
            ledger.remember(WEBHOOK, _SINCE, json.dumps(text))
        return since

    def on_reconciled(self, slug: str, snapshot: Snapshot | None) -> None:
        outbox, endpoints = self._outbox, self._outbox.configured.endpoints
        if snapshot is None or not endpoints:
            return
        now = outbox.gateway.now()
        # If the ledger has just been lost, the event that this reconcile wrote is still news.
        since = self.enrol(now - _JUST_NOW)
        known = outbox.ledger.announced(snapshot.scope)
        new = []
        for record in filter(None, (state.record for state in snapshot.states.values())):
            for announcement, name in product(announcements(record, now - OLDEST), endpoints):
                start = since.get(f"{name} {announcement.name}")
                if (
                    start
                    and announcement.event.at >= start.replace(microsecond=0)
                    and _call_id(name, announcement) not in known
                ):
                    new.append(_call(name, announcement, now))
        if new:
            with outbox.ledger.transaction():
                for call in new:
                    outbox.ledger.save(call)
            outbox.news(slug)


def _call_id(endpoint: str, announcement: Announcement) -> str:
    """The same even after the ledger is lost, so that a receiver can drop any repeat."""
    return f"msg_{hashlib.sha256(f'{endpoint} {announcement.key}'.encode()).hexdigest()[:24]}"


def _call(endpoint: str, announcement: Announcement, now: datetime) -> Effect:
    call_id = _call_id(endpoint, announcement)
    return Effect(
        id=call_id,
        intent=call_id,
        kind="event",
        channel=endpoint,
        created=now,
        at=now,
        due=now,
        engagement=announcement.round.request.engagement,
        gate=announcement.round.request.gate,
        round=announcement.round.number,
        seq=announcement.event.seq,
        body=announcement.body(),
    )
