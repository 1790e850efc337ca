"""Sending a person the link to their inbox: when they ask for it, and when a revocation has ended the one they had."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from gateway.core.delivery.effects import Effect
from gateway.core.record.events import LinkRevoked
from gateway.core.settings.people import CONSOLE
from gateway.services.access.links import issue
from gateway.services.delivery.direct import new_id
from gateway.services.delivery.outbox import Outbox
from gateway.services.reading.snapshot import Snapshot
from gateway.store.state.links import Link

ONCE_IN = timedelta(minutes=10)
"""Anyone who holds one of her review links can press the button, and must not be able to flood her phone."""
_REPLACED_WITHIN = timedelta(days=3)


@dataclass(frozen=True, slots=True)
class Sending:
    """What the ledger says of the last message that carried a person's inbox link."""

    state: Literal["on_its_way", "quiet_hours", "sent", "no_address", "failed"]
    at: datetime


class InboxLinks:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox

    def send(self, person: str) -> bool:
        """Sends it to the person's own address, never to whoever asked. Returns False if it went out just before."""
        outbox, now = self._outbox, self._outbox.gateway.now()
        with outbox.ledger.transaction():
            link = outbox.gateway.links.newest("inbox", person)
            if link is None or link.revoked or link.expires - now < outbox.gateway.settings.link_lifetime / 2:
                link = issue(outbox.gateway, "inbox", person)
            if is_new := not self._recent(link):
                self._intend(link)
        outbox.news("")
        return is_new

    def sending(self, person: str) -> Sending | None:
        """Says how far the person's inbox link has got. Returns None if none is due or was sent just now."""
        outbox = self._outbox
        link = outbox.gateway.links.newest("inbox", person)
        if link is None or link.revoked or not (recent := self._recent(link)):
            return None
        private = {route.name for route in outbox.configured.routes(person) if route.private}
        tries = [
            effect for effect in outbox.ledger.of_intent(recent[-1].intent) if effect.channel in private - {CONSOLE}
        ]
        if not tries:
            return Sending("no_address" if CONSOLE in private else "failed", recent[-1].created)
        if sent := next((effect for effect in tries if effect.state in ("sent", "delivered")), None):
            return Sending("sent", sent.tried or sent.at)
        for effect in tries:
            if effect.state in ("intended", "unknown") and not effect.in_trouble:
                return Sending("quiet_hours" if effect.reason == "quiet_hours" else "on_its_way", effect.created)
        return Sending("failed", tries[-1].at)

    def _recent(self, link: Link) -> list[Effect]:
        since = self._outbox.gateway.now() - ONCE_IN
        return [effect for effect in self._outbox.ledger.digests(link.person, since) if effect.token == link.token]

    def on_reconciled(self, slug: str, snapshot: Snapshot | None) -> None:
        """Whoever had a revoked link may have had the inbox link too, so the person gets another."""
        gateway = self._outbox.gateway
        for state in snapshot.states.values() if snapshot else ():
            for _, revoked in state.last.events_of(LinkRevoked) if state.last else ():
                if gateway.now() - revoked.act.at > _REPLACED_WITHIN or revoked.person not in gateway.settings.people:
                    continue
                link = gateway.links.newest("inbox", revoked.person)
                if link and link.revoked and link.created.replace(microsecond=0) <= revoked.act.at < link.expires:
                    self.send(revoked.person)

    def _intend(self, link: Link) -> None:
        outbox, now, effect_id = self._outbox, self._outbox.gateway.now(), new_id()
        outbox.ledger.save(
            Effect(
                id=effect_id,
                intent=effect_id,
                kind="digest",
                channel=outbox.configured.private_channel(link.person),
                person=link.person,
                by_hand=True,
                token=link.token,
                created=now,
                at=now,
                due=now,
            )
        )
