"""Finds who let a round expire, and how long each of them had had it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from gateway.core.audience.rounds import whose_turn
from gateway.core.audience.waits import turns
from gateway.core.record.events import Expired
from gateway.core.record.rounds import Round


@dataclass(frozen=True, slots=True)
class Lapse:
    """One person's wait in a round that expired while it was their turn."""

    person: str
    length: timedelta


def lapses(rounds: Iterable[Round]) -> Iterator[Lapse]:
    """Yields a lapse for everyone whose answer was awaited when one of these rounds expired."""
    for round_ in rounds:
        expired_at = next((signed.at for signed in round_.events if isinstance(signed.event, Expired)), None)
        if expired_at is None:
            continue
        # A gateway that was stopped records the expiry late, and nobody could answer in between.
        ended_at = min(expired_at, round_.deadline or expired_at)
        began = turns(round_)
        for person in whose_turn(round_.tally):
            if person not in (*round_.policy.barred, *round_.policy.removed):
                yield Lapse(person, max(ended_at - began.get(person, round_.opened_at), timedelta()))
