"""The one rule for "has it stopped changing?": what a gate's files say is recorded once it has held for a delay.

The delay is nothing for files that are at rest. It is longer while they are being written, since half-written files
parse, and it grows with each round that was replaced as soon as it had opened.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from gateway.core.gate.state import RequestState
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round

QUICK_ROUNDS = 3
"""So many rounds in a row open without delay, as ordinary revisions do."""
FIRST_PAUSE = timedelta(seconds=7)
_QUICK = timedelta(seconds=10)
_DOUBLINGS = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Delays:
    quiet: timedelta = timedelta(milliseconds=100)
    """Files that have been left alone for this long are at rest."""
    restless: timedelta = timedelta(seconds=2)
    """For files that are not at rest."""
    gone: timedelta = timedelta(seconds=1)
    """For a halt that has gone, so that no round ends on a single reading."""
    pause: timedelta = FIRST_PAUSE
    """For the first round after the quick ones. It doubles with each further round in that row."""


@dataclass(frozen=True, slots=True)
class Sighting:
    """Something that the files say, and since when they have said it."""

    says: str
    since: datetime
    follows_another: bool = False

    @classmethod
    def of(cls, says: str, before: Sighting | None, now: datetime) -> Sighting:
        # A clock that was put back must not hold a request for longer.
        if before and before.says == says and before.since <= now:
            return before
        return cls(says, now, follows_another=before is not None)


def news_in(state: RequestState) -> str | None:
    """Return what the files say and the record does not, as a text that changes whenever they say something else."""
    if has_no_round(state):
        return f"asks {state.request.digest}"
    return f"ends {state.live.number}" if state.live and not state.halt else None


def has_no_round(state: RequestState) -> bool:
    """Say whether people could be asked what the files ask now, and have not been."""
    return bool(state.halt) and not (state.asked or state.blocked or state.withdrawing)


def delay_for(state: RequestState, delays: Delays, *, at_rest: bool, run_halt_wait: timedelta) -> timedelta:
    """Return how long the gate's news has to hold before it is recorded."""
    if not state.halt:
        own = delays.gone
    elif state.halt == "run_alone":
        own = run_halt_wait
    else:
        own = pause_for(state, delays)
    return own if at_rest else max(own, delays.restless)


def pause_for(state: RequestState, delays: Delays) -> timedelta:
    """Return the delay that a request has earned by changing again and again."""
    live = state.live
    if live is None:
        return timedelta()
    if state.current:
        # It was refused while it was changing, and that refusal stands for as long as the changes go on.
        return _pause(max(len(in_a_row(state.rounds)), QUICK_ROUNDS), delays.pause)
    # Who may refuse is a matter of the round's policy, so a new policy does not wait.
    if live.status is RoundStatus.PENDING and live.policy == state.policy_of_next_round:
        return _pause(len(in_a_row(state.rounds)), delays.pause)
    return timedelta()


def in_a_row(rounds: Sequence[Round]) -> Sequence[Round]:
    """Return the last round, after those that each gave way, undecided, to another request as soon as they could."""
    first = len(rounds) - 1
    while first > 0 and rounds[first - 1].replaced and not rounds[first - 1].asked_again:
        first -= 1
    for index, (earlier, later) in enumerate(pairwise(rounds[first:]), first + 1):
        if later.opened_at - earlier.opened_at > _pause(index - first, FIRST_PAUSE) + _QUICK:
            first = index
    return rounds[first:]


def _pause(rounds_in_a_row: int, first: timedelta) -> timedelta:
    beyond = rounds_in_a_row - QUICK_ROUNDS
    return first * (1 << min(beyond, _DOUBLINGS)) if beyond >= 0 else timedelta()
