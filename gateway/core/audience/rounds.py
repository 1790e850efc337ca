"""Which rounds were put to a person, and whose words they may read in one. Operators see everything."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from gateway.core.audience.waits import turning_points
from gateway.core.policy import Tally
from gateway.core.record.events import PolicyChanged, Vote
from gateway.core.record.replay import replay
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings


def was_put_to(round_: Round, person: str) -> bool:
    return person in put_to(round_)


def put_to(round_: Round) -> Iterator[str]:
    """Those who answered, or ever could have, some more than once. Someone who is kept for a later stage could not."""
    yield from (vote.person for _, vote in round_.events_of(Vote))
    for _, then in turning_points(round_) if round_.was_asked else ():
        yield from whose_turn(then.tally)


def whose_turn(tally: Tally) -> list[str]:
    """Returns the approvers who are awaited now, without those who are kept for a later stage."""
    if tally.stage is None:
        return []
    later = {name for stage in tally.stages[tally.stage + 1 :] for name in stage.approvers}
    can_finish = Tally.of(tally.stages, tally.counted).next_approval_test()
    return [name for name in tally.awaited if name not in later or can_finish(name, name)]


def is_draft(round_: Round) -> bool:
    """Whether its last stage has never been asked."""
    last = len(round_.stages) - 1
    return round_.was_asked and last > 0 and all(_turn(then) < last for _, then in turning_points(round_))


def _turn(round_: Round) -> int:
    stage = round_.tally.stage
    return len(round_.stages) - 1 if stage is None else stage


def _stages_by_place(round_: Round) -> dict[str, int]:
    """The stage that each approver counted in, or else the last so far that names them."""
    so_far = round_.stages[: _turn(round_) + 1]
    named = {name: index for index, stage in enumerate(so_far) for name in stage.approvers}
    return named | {name: index for index, names in enumerate(round_.tally.filled) for name in names}


def of_own_stage(round_: Round, person: str, places: Collection[str] = ()) -> list[Vote]:
    """The votes whose words this person may read. `places` are those of anyone whom they stand in for."""
    own = round_.vote_of(person)
    mine = {own.seat} if own else {person, *places}

    def sharing_a_stage(then: Round) -> set[str]:
        if len(then.stages) == 1:
            return {vote.seat for vote in round_.votes}
        stage_of = _stages_by_place(then)
        my_stages = {stage_of.get(place) for place in mine}
        return {place for place, stage in stage_of.items() if stage in my_stages}

    # Also under the policy of the vote's own time, so that merging two stages later shows neither the other's words.
    today = sharing_a_stage(round_)
    at_the_time = sharing_a_stage(replace(round_, policy=next(replay(round_))[1].policy))
    hidden_then = set()
    for event in (signed.event for signed in round_.events):
        if isinstance(event, PolicyChanged):
            at_the_time = sharing_a_stage(replace(round_, policy=event.policy))
        elif isinstance(event, Vote) and event.seat not in at_the_time:
            hidden_then.add(id(event))
    return [
        vote for vote in round_.votes if vote.person == person or (vote.seat in today and id(vote) not in hidden_then)
    ]


def readable_votes(round_: Round, person: str, settings: Settings, places: Collection[str] = ()) -> list[Vote]:
    """Returns the votes whose words a person may read: their own stage's, and a later stage's refusal.

    Whoever passed the work on has to know why it came back. An operator's refusal stays inside the firm, since the
    earlier stage may be the client's.
    """
    if settings.is_operator(person):
        return round_.votes
    shared = {id(vote) for vote in of_own_stage(round_, person, places)}
    stage_of = _stages_by_place(round_)
    own = round_.vote_of(person)
    own_stages = [stage_of[place] for place in ([own.seat] if own else [person, *places]) if place in stage_of]

    def came_back_to_them(vote: Vote) -> bool:
        if vote.decision == "approve" or settings.is_operator(vote.person) or settings.is_operator(vote.seat):
            return False
        return any(stage < stage_of.get(vote.seat, 0) for stage in own_stages)

    return [vote for vote in round_.votes if id(vote) in shared or came_back_to_them(vote)]
