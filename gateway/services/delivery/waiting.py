"""What waits on one person, for their digest and their inbox."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from gateway.core.audience.seats import Seat, seats
from gateway.core.gate.changing import outdated_round
from gateway.errors import HitlError
from gateway.logs import log_event
from gateway.services.access.links import review_link
from gateway.services.context import Gateway
from gateway.services.monitoring.live_summaries import LiveSummaries
from gateway.services.monitoring.summary import GateBrief
from gateway.store.state.links import Link


@dataclass(frozen=True, slots=True)
class Waiting:
    slug: str
    client: str
    gate: GateBrief
    seat: Seat
    since: datetime | None
    """None while it is still changing."""


def waiting_on(live_summaries: LiveSummaries, person: str) -> list[Waiting]:
    """The longest wait first."""
    found = [
        Waiting(summary.slug, summary.client, gate, seat, gate.since)
        for summary in live_summaries.all()
        for gate in summary.gates
        for seat in gate.seats
        if seat.person == person and gate.since
    ]
    return sorted(found, key=lambda waiting: (waiting.since, waiting.slug))


def changing_for(live_summaries: LiveSummaries, person: str) -> list[Waiting]:
    """The requests that the person can only refuse, since they are still changing."""
    found = [
        Waiting(summary.slug, summary.client, gate, Seat(person), None)
        for summary in live_summaries.all()
        for gate in summary.gates
        if person in gate.refusers
    ]
    return sorted(found, key=lambda waiting: waiting.slug)


def link_to_open_round(gateway: Gateway, person: str, slug: str, gate: str, *, changing: bool = False) -> Link | None:
    """None unless the person may answer and has not had their link revoked. With `changing`, refusing is enough."""
    try:
        with gateway.locked(slug, gate, timeout=1.0) as snapshot:
            state = snapshot.state(gate)
            round_ = state.open_round or (outdated_round(state) if changing else None)
            if round_ is None:
                return None
            if person not in seats(round_, snapshot.settings, gateway.now()) or person in round_.cut_off:
                return None
            return review_link(gateway, person, slug, gate, round_.number)
    except (HitlError, OSError) as error:
        log_event("no link to the open round", warning=True, engagement=slug, gate=gate, cause=str(error))
        return None
