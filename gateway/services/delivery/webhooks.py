"""After each reconcile: write down the webhook calls that a record's new events call for."""

from __future__ import annotations

import hashlib
import json
from datetime import datetime, timedelta

from gateway.core.delivery.announcements import announcements
from gateway.core.delivery.effects import Effect
from gateway.services.delivery.post import Post
from gateway.services.delivery.switchboard import WEBHOOK
from gateway.services.survey import Survey

OLDEST = timedelta(days=30)
"""Less than the ledger keeps, so that nothing is announced again once it has been forgotten."""
_SINCE = "since/1"
_JUST_NOW = timedelta(seconds=2)


class Announcer:
    def __init__(self, post: Post) -> None:
        self._post = post

    def enrol(self, moment: datetime) -> dict[str, datetime]:
        """By endpoint, from when it is told of events. One that the ledger does not know starts at `moment`."""
        ledger, now = self._post.ledger, self._post.gateway.now()
        kept = json.loads(ledger.recall(WEBHOOK, _SINCE) or "{}")
        since = {
            name: min(datetime.fromisoformat(kept[name]), now) if name in kept else moment
            for name in self._post.board.endpoints
        }
        if (text := {name: start.isoformat() for name, start in since.items()}) != kept:
            ledger.remember(WEBHOOK, _SINCE, json.dumps(text))
        return since

    def hear(self, slug: str, survey: Survey | None) -> None:
        post, endpoints = self._post, self._post.board.endpoints
        if survey is None or not endpoints:
            return
        now = post.gateway.now()
        # If the ledger has just been lost, the event that this reconcile wrote is still news.
        since = self.enrol(now - _JUST_NOW)
        known = post.ledger.announced(slug)
        new = []
        for record in filter(None, (state.record for state in survey.gates.values())):
            for name, route in endpoints.items():
                for one in announcements(record, max(since.get(name, now), now - OLDEST)):
                    call_id = f"msg_{hashlib.sha256(f'{name} {one.key}'.encode()).hexdigest()[:24]}"
                    if one.name in route.events and call_id not in known:
                        call = Effect(
                            id=call_id,
                            intent=call_id,
                            kind="event",
                            channel=name,
                            created=now,
                            at=now,
                            due=now,
                            engagement=slug,
                            gate=record.gate,
                            round=one.round.number,
                            seq=one.event["seq"],
                            body=one.body(),
                        )
                        new.append(call)
        if new:
            with post.ledger.transaction():
                for call in new:
                    post.ledger.save(call)
            post.news(slug)
