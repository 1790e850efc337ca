"""How long a round and each of its people kept the work waiting."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateway.core.record.events import (
    Dismissed,
    Escalated,
    PolicyChanged,
    Reassigned,
    Retracted,
    RoundStatus,
    SignedEvent,
    Vote,
)
from gateway.core.record.replay import replay, rounds_of
from gateway.core.record.rounds import Round

_ANSWERED = (RoundStatus.APPROVED, RoundStatus.CHANGES_REQUESTED, RoundStatus.REJECTED)


@dataclass(frozen=True, slots=True)
class Wait:
    """One round that people decided, or let expire."""

    about: str
    """The gate's id. Calls go by their tool."""
    length: timedelta
    answers: tuple[tuple[str, timedelta], ...]
    """Each person's first answer, and how long they had had the request by then."""
    rounds: int | None
    """For an approval: how many such rounds it took since the gate's last one, with this one."""


def turns(round_: Round) -> dict[str, datetime]:
    """By approver, when their turn came: with their stage, an escalation, a reassignment or a change of policy."""
    began: dict[str, datetime] = {}
    awaited: tuple[str, ...] = ()
    for signed, then in turning_points(round_):
        before, awaited = set(awaited), then.tally.awaited
        began |= {name: signed.at for name in awaited if name not in before}
    return began


def turning_points(round_: Round) -> Iterator[tuple[SignedEvent, Round]]:
    """Each event that may have changed whose turn it is, with the round as it stood then, until the next is taken.

    Of a run of votes within one stage, only the last is among them.
    """
    points = [round_.events[0], *(signed for signed in round_.events[1:] if _can_pass_the_turn(round_, signed))]
    steps, stage = replay(round_), None
    for point, following in zip(points, [*points[1:], None], strict=True):
        then = round_ if point is round_.events[-1] else next(then for signed, then in steps if signed is point)
        before, stage = stage, then.tally.stage
        in_a_run = isinstance(point.event, Vote) and following and isinstance(following.event, Vote)
        if stage != before or not in_a_run:
            yield point, then


def _can_pass_the_turn(round_: Round, signed: SignedEvent) -> bool:
    if isinstance(signed.event, Vote):
        return len(round_.policy.stages) > 1
    return isinstance(signed.event, Escalated | Reassigned | PolicyChanged | Retracted)


def waits(rounds: Iterable[Round]) -> Iterator[Wait]:
    """Of one gate's rounds, oldest first. What was replaced, withdrawn, dismissed or adopted is left out."""
    count = 0
    for round_ in rounds:
        if not (round_.was_asked and (outcome := _outcome(round_))):
            continue
        status, decided_at = outcome
        count += 1
        began, answers = turns(round_), dict[str, timedelta]()
        for vote in round_.votes:
            answers.setdefault(vote.person, max(vote.at - began.get(vote.seat, round_.opened_at), timedelta()))
        approved = status is RoundStatus.APPROVED
        length = max(decided_at - round_.opened_at, timedelta())
        about = f"{round_.request.tool} (tool calls)" if round_.request.call else round_.request.gate
        yield Wait(about, length, (*answers.items(),), count if approved else None)
        count = 0 if approved else count


def _outcome(round_: Round) -> tuple[RoundStatus, datetime] | None:
    if round_.dismissed:
        # It may have been decided before that.
        seq = round_.events_of(Dismissed)[0][0]
        round_ = rounds_of([signed for signed in round_.events if signed.seq < seq])[0]
    counts = round_.status in (*_ANSWERED, RoundStatus.EXPIRED)
    return (round_.status, round_.decided_at) if counts and round_.decided_at else None
