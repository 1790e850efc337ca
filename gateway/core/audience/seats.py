"""Whose approval a round waits for, with delegates in the places of those who are away."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Seat:
    person: str
    on_behalf_of: str = ""
    covered: bool = False
    """Away, with a delegate who is asked instead. They may still answer."""


def seats(round_: Round, settings: Settings, now: datetime) -> dict[str, Seat]:
    """By person, everyone whose approval would count now."""
    tally = round_.tally
    if round_.status is not RoundStatus.PENDING or tally.stage is None:
        return {}
    spent = {*tally.approved, *(vote.person for vote in round_.approvals), *round_.policy.barred}
    can_finish = tally.next_approval_test(spent | settings.without_passkey if round_.policy.passkey else spent)
    engagement = round_.request.engagement

    def fits(person: str, seat: str) -> bool:
        # Someone whom a later stage cannot do without is kept for it.
        return person not in spent and settings.admits(person, engagement) and can_finish(person, seat)

    found = {name: Seat(name) for name in tally.stages[tally.stage].approvers if fits(name, name)}
    for name in () if round_.policy.passkey else [name for name in found if settings.people[name].away_until]:
        delegate = stand_in(name, settings, now)
        if round_.policy.internal and settings.is_operator(name) and not settings.is_operator(delegate):
            continue
        if delegate and delegate not in found and fits(delegate, name):
            found[delegate] = Seat(delegate, on_behalf_of=name)
            found[name] = Seat(name, covered=True)
        elif delegate in found and len(tally.filled[tally.stage]) + 1 == tally.stages[tally.stage].quorum:
            found[name] = Seat(name, covered=True)
    return found


def not_covered(places: Iterable[Seat]) -> list[str]:
    """The people who are waited for: not those whose delegate is asked instead."""
    return [seat.person for seat in places if not seat.covered]


def stand_in(person_id: str, settings: Settings, now: datetime) -> str:
    """The first person who is not away along the chain of delegates, if `person_id` is away."""
    seen = []
    if (person := settings.people.get(person_id)) is None:
        return ""
    while person.is_away(now):
        if person.delegate not in settings.people or person.id in seen:
            return ""
        seen.append(person.id)
        person = settings.people[person.delegate]
    return person.id if seen else ""
