"""When a request has not reached someone only because the gateway holds it back. Its policy's clock stops for that."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from gateway.core.delivery.effects import Effect
from gateway.core.delivery.pacing import quiet_until
from gateway.core.record.events import HoldCause, Postponed
from gateway.core.record.rounds import Round
from gateway.core.settings import Person, Settings

Digests = Callable[[str, datetime], Sequence[Effect]]
"""A person's digests that have yet to go, or went after that moment."""


def holds(round_: Round, effects: Sequence[Effect], digests: Digests, settings: Settings) -> list[Postponed]:
    """A reminder that is held stops nothing, since that person has heard."""
    requests: dict[str, list[Effect]] = {}
    for effect in effects:
        if effect.is_request and effect.round == round_.number and effect.person in settings.people:
            requests.setdefault(effect.person, []).append(effect)
    found = [hold for person, own in requests.items() for hold in _of(settings.people[person], own, digests)]
    return sorted(found, key=lambda hold: hold.since)


def _of(person: Person, requests: Sequence[Effect], digests: Digests) -> Iterator[Postponed]:
    folded = min((request.at for request in requests if request.reason == "in_digest"), default=None)
    gathering = digests(person.id, folded) if folded else ()
    if any(other.went_out for other in (*requests, *gathering)):
        return
    awaited = [request for request in requests if not request.over]
    for effect in awaited:
        if effect.reason == "quiet_hours" and effect.due:
            yield _hold("quiet_hours", effect.at, effect.due)
    for digest in gathering if awaited else ():
        if folded and digest.due and digest.reason in ("gathering", "quiet_hours"):
            night = None if digest.channel == "console" else quiet_until(person, digest.due)
            yield _hold("hourly_limit", max(folded, digest.at), night or digest.due)


def _hold(why: HoldCause, since: datetime, until: datetime) -> Postponed:
    """In whole seconds, as a record has them."""
    return Postponed(why, since.replace(microsecond=0), until.replace(microsecond=0))
