"""A request that keeps changing: how often people are asked about it, and what is said of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from gateway.core.audience.seats import seats
from gateway.core.gate.state import GateState
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.errors import Problem

REST = timedelta(seconds=7)
"""How long such a request must stay the same to get its round."""
QUICK_ROUNDS = 3
"""So many rounds in a row open without delay, as ordinary revisions do."""
_QUICK = timedelta(seconds=10)
_FIRST_PAUSE, _DOUBLINGS = timedelta(minutes=1), 4
AT_REST = f"once it has stayed the same for {REST.seconds} seconds"


def _pause(in_a_row: int) -> timedelta:
    return _FIRST_PAUSE * (1 << min(in_a_row - QUICK_ROUNDS, _DOUBLINGS)) if in_a_row >= QUICK_ROUNDS else timedelta()


def in_a_row(rounds: Sequence[Round]) -> Sequence[Round]:
    """The last round, after those that each gave way, undecided, to other bytes or words about as soon as it could."""
    first = len(rounds) - 1
    while first > 0 and rounds[first - 1].replaced and not rounds[first - 1].asked_again:
        first -= 1
    for index, (earlier, later) in enumerate(pairwise(rounds[first:]), first + 1):
        if later.opened_at - earlier.opened_at > _pause(index - first) + _QUICK:
            first = index
    return rounds[first:]


def paused_until(state: GateState, now: datetime) -> datetime | None:
    """Until when only a request that has come to rest replaces the pending round."""
    live = state.live
    if live is None or live.status is not RoundStatus.PENDING:
        return None
    until = live.opened_at + _pause(len(in_a_row(state.rounds)))
    # A clock that was put back must not hold the request for longer.
    return until if live.opened_at <= now < until else None


def outdated_round(state: GateState) -> Round | None:
    """The pending round, while the halt asks something else and has no round for that. It can only be refused."""
    live = state.live
    if not (live and state.halt) or state.current or state.blocked or state.cancellation:
        return None
    return live if live.status is RoundStatus.PENDING else None


def refusers(state: GateState, settings: Settings, now: datetime) -> tuple[str, ...]:
    """Who can refuse the outdated round."""
    return tuple(seats(round_, settings, now)) if (round_ := outdated_round(state)) else ()


def has_no_round(state: GateState) -> bool:
    """Whether people could be asked what the files ask now, and have not been."""
    asked = state.live and state.live.digest == state.request.digest
    return bool(state.halt) and not (asked or state.blocked or state.withdrawing)


def notices(state: GateState, *, changing: bool) -> Iterator[Problem]:
    """For the orchestrator and the operator."""
    live, gate = state.live, f"Gate `{state.id}`"
    if live and live is state.current and live.digest != state.request.digest:
        said = f"{gate} {'is still changing' if changing else 'has changed'}, and the answer to round {live.number}"
        cure = f"People are asked again {AT_REST}, or at once after `hitl request` with a new attempt."
        yield Problem(f"{said} stands.", cure, gate=state.id)
    elif changing:
        cure = f"Finish writing before you halt. People are asked about the last version {AT_REST}."
        yield Problem(f"{gate} is still changing, so nobody can approve it yet.", cure, gate=state.id)
    if state.halt and live and live.status is RoundStatus.PENDING and (refused := _unheard(state, live)):
        said = f"{gate} is asked again. While it was changing, round {refused.number} ended as {refused.status.words}"
        yield Problem(f"{said}: {refused.comment}" if refused.comment else f"{said}.", gate=state.id)


def _unheard(state: GateState, live: Round) -> Round | None:
    """The refusal that only the request's coming to rest has put aside."""
    before = next((one for one in reversed(state.rounds) if one is not live and not one.replaced), None)
    taken = before and state.was_taken(before)
    return before if before and before.refused_while_changing and before.answers(live.request) and not taken else None
