"""How long a message waits: quiet hours, backoff, and the pause while an agent is still saving."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from gateway.core.settings import Person

HOUR = timedelta(hours=1)
LONGEST_BACKOFF = timedelta(minutes=5)
LONGEST_PAUSE = timedelta(minutes=3)
BURST = timedelta(minutes=15)


def backoff(tries: int, retry_after: float | None = None) -> timedelta:
    """The wait after `tries` failures: a second, then doubling, and never less than the provider asked for."""
    own = min(timedelta(seconds=2 ** min(max(tries - 1, 0), 16)), LONGEST_BACKOFF)
    return max(own, timedelta(seconds=min(retry_after or 0, 86400)))


def revision_pause(told: Sequence[datetime], now: datetime) -> timedelta:
    """`told` is when messages went out about the undecided versions before this one, whose links lead here."""
    if not told:
        return timedelta()
    lately = sum(now - moment < BURST for moment in told)
    return min(timedelta(seconds=2 * 4 ** min(max(lately - 1, 0), 8)), LONGEST_PAUSE)


def quiet_until(person: Person, now: datetime) -> datetime | None:
    """When the person's quiet hours end, if they are in them."""
    if person.quiet_hours is None:
        return None
    start, end = person.quiet_hours
    local = now.astimezone(person.timezone)
    clock = local.time()
    if not (start <= clock < end if start < end else clock >= start or clock < end):
        return None
    day = local.date() + timedelta(days=clock >= end)
    # When clocks go back, the end can come twice.
    ends = (_moment(person, day, end.replace(fold=fold)) for fold in (0, 1))
    return next((moment for moment in ends if moment > now), None)


def back_at(person: Person, now: datetime) -> datetime | None:
    """When the person is back, if they are away."""
    if person.away_until is None or not person.is_away(now):
        return None
    # `away_until: 9999-12-31` is past what a time zone can be applied to.
    return _moment(person, min(person.away_until, now.date() + timedelta(days=365)), time())


def _moment(person: Person, day: date, clock: time) -> datetime:
    return datetime.combine(day, clock, person.timezone).astimezone(UTC)
