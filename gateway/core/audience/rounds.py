"""Which rounds were put to a person, and whose words they may read in one. Operators see everything."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from gateway.core.gate.policy import Tally
from gateway.core.gate.waits import turning_points
from gateway.core.record.events import PolicyChanged, Vote
from gateway.core.record.rounds import Round


def was_put_to(round_: Round, person: str) -> bool:
    """Whether they answered, or ever could have. Someone who is kept for a later stage could not."""
    if any(vote.person == person for _, vote in round_.events_of(Vote)):
        return True
    return round_.was_asked and any(_has_turn(then, person) for _, then in turning_points(round_))


def _has_turn(round_: Round, person: str) -> bool:
    tally = round_.tally
    if tally.stage is None or person not in tally.awaited:
        return False
    needed_later = any(person in stage.approvers for stage in tally.stages[tally.stage + 1 :])
    return not needed_later or Tally.of(tally.stages, [*tally.counted, person]).can_finish()


def is_draft(round_: Round) -> bool:
    """Whether its last stage has never been asked."""
    last = len(round_.stages) - 1
    return round_.was_asked and last > 0 and all(_turn(then) < last for _, then in turning_points(round_))


def _turn(round_: Round) -> int:
    stage = round_.tally.stage
    return len(round_.stages) - 1 if stage is None else stage


def _stage_of(round_: Round, place: str) -> int | None:
    """The stage that this approver counted in, or else the last so far that names them."""
    counted = (index for index, names in enumerate(round_.tally.filled) if place in names)
    named = (index for index in range(_turn(round_), -1, -1) if place in round_.stages[index].approvers)
    return next(counted, next(named, None))


def of_own_stage(round_: Round, person: str, places: Collection[str] = ()) -> list[Vote]:
    """The votes whose words this person may read. `places` are those of anyone whom they stand in for."""
    own = round_.vote_of(person)
    mine = {own.seat} if own else {person, *places}

    def shares_stage(vote: Vote, then: Round) -> bool:
        stage = _stage_of(then, vote.seat)
        return len(then.stages) == 1 or (stage is not None and any(_stage_of(then, one) == stage for one in mine))

    return [
        vote
        for vote in round_.votes
        if vote.person == person or (shares_stage(vote, round_) and shares_stage(vote, _as_staged_for(vote, round_)))
    ]


def _as_staged_for(vote: Vote, round_: Round) -> Round:
    """Under the policy of the vote's own time, so that merging two stages later shows neither the other's words."""
    policy = next(turning_points(round_))[1].policy
    for signed in round_.events:
        if signed.event is vote:
            break
        if isinstance(signed.event, PolicyChanged):
            policy = signed.event.policy
    return replace(round_, policy=policy)
