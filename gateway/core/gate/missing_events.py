"""The events that are missing from a gate's record, given the files and the time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from gateway.core.audience.escalation import brought_in
from gateway.core.gate.max_age import lapses_at
from gateway.core.gate.on_disk import Cancellation
from gateway.core.gate.state import RequestState
from gateway.core.record.events import (
    Act,
    Adopted,
    Cancelled,
    Dismissed,
    Draft,
    Ended,
    Escalated,
    Event,
    Expired,
    Opened,
    PolicyChanged,
    Postponed,
    Reply,
    RoundStatus,
)
from gateway.core.record.rounds import Round


@dataclass(slots=True)
class MissingEvents:
    drafts: list[Draft] = field(default_factory=list)
    again_at: datetime | None = None
    """When time alone will call for another event, or change what the board shows."""

    def due(self, moment: datetime, now: datetime) -> bool:
        """Say whether the moment has come. If not, note it in `again_at`."""
        if moment > now:
            self.again_at = min(moment, self.again_at or moment)
        return moment <= now


def about(round_: Round, event: Event) -> Draft:
    return Draft(event, round_.number, round_.digest)


def starting(state: RequestState, event: Opened | Dismissed | Adopted) -> Draft:
    """The event as the first of the gate's next round."""
    return Draft(event, state.on_disk.next_round, state.request.digest)


def opening(state: RequestState, reopened: Act | None = None) -> Draft:
    return starting(state, Opened(replace(state.start(), policy=state.policy_of_next_round), reopened))


def left_replies(state: RequestState) -> list[Draft]:
    if not (state.on_disk.replies and (last := state.last)):
        return []
    return [
        about(last, Reply(question=thread.id, text=left.text)) for thread in state.threads for left in thread.unsigned
    ]


def missing_events(
    state: RequestState, *, now: datetime, settled: bool, expire_from: datetime, holds: Sequence[Postponed] = ()
) -> MissingEvents:
    """Return the events that the record of any request can lack.

    A round opens or ends only if what the files say has `settled`. Nothing expires before `expire_from`, so that
    answers that were given while the gateway was away can come in.
    """
    missing = MissingEvents()
    # A lost record is restored first, or a new round would undo its outcome.
    if state.clash or state.on_disk.hands_off or (state.on_disk.problem and state.on_disk.remembered):
        return missing
    missing.drafts += left_replies(state)
    if state.cancellation:
        missing.drafts += _cancelling(state, state.cancellation)
        return missing
    if state.is_readable:
        missing.drafts += _ending(state, settled)
        _note_lapses(state, missing, now)
        if _needs_a_round(state, settled):
            live = state.live
            missing.drafts.append(
                opening(state, live.reopened if live and live.status is RoundStatus.PENDING else None)
            )
            return missing
    if state.pending_round and not (state.is_readable and _cannot_go_on(state)):
        _tend(state.pending_round, state, missing, now, expire_from, holds)
    return missing


def _cancelling(state: RequestState, cancellation: Cancellation) -> list[Draft]:
    if state.last and state.last.number == cancellation.round:
        return [about(state.last, Cancelled(cancellation.reason))]
    if state.is_readable:
        return [Draft(Cancelled(cancellation.reason, state.start()), cancellation.round, cancellation.digest)]
    return []


def _ending(state: RequestState, settled: bool) -> list[Draft]:
    """Return the event that ends the last round, if its decision was taken or its halt has gone."""
    last = state.last
    if last and state.taken and not last.taken:
        return [about(last, Ended("taken"))]
    if last and settled and not (last.ended or state.halt):
        return [about(last, Ended("halt_gone", last.status is RoundStatus.APPROVED and state.rewords(last)))]
    return []


def _note_lapses(state: RequestState, missing: MissingEvents, now: datetime) -> None:
    """Have the request looked at again when an approval grows too old, so that the board follows."""
    if (last := state.last) is None:
        return
    if state.passkeys and (lapse := state.passkeys.lapses_at(last)):
        missing.due(lapse, now)
    # A call is not watched while it only waits to be taken.
    if not last.request.call and (lapse := lapses_at(last, state.max_age)):
        missing.due(lapse, now)


def _needs_a_round(state: RequestState, settled: bool) -> bool:
    if not state.halt or state.blocked:
        return False
    return _cannot_go_on(state) if state.asked else settled


def _cannot_go_on(state: RequestState) -> bool:
    """Say whether the pending round is spoiled, or a new policy would decide it with no new answer."""
    round_ = state.pending_round
    return round_ is not None and (state.spoiled or replace(round_, policy=state.policy).tally.complete)


def _tend(
    round_: Round,
    state: RequestState,
    missing: MissingEvents,
    now: datetime,
    expire_from: datetime,
    holds: Sequence[Postponed],
) -> None:
    """Add what the settings and the clock call for in a pending round."""
    if round_.policy != state.policy:
        missing.drafts.append(about(round_, PolicyChanged(state.policy)))
        round_ = replace(round_, policy=state.policy)
    for hold in holds:
        longer = replace(round_, postponements=(*round_.postponements, hold))
        if _is_worth_signing(hold, longer.held - round_.held, round_.deadline):
            missing.drafts.append(about(round_, hold))
            round_ = longer
    if round_.deadline and missing.due(max(round_.deadline, expire_from), now):
        missing.drafts.append(about(round_, Expired()))
    elif (stage := round_.tally.stage) is not None:
        after, _ = round_.policy.escalation(stage)
        to = brought_in(round_.policy, stage, state.operators)
        if (
            after
            and not set(to) <= set(round_.escalated.get(stage, ()))
            and missing.due(round_.stage_since + after, now)
        ):
            missing.drafts.append(about(round_, Escalated(stage, to)))


def _is_worth_signing(hold: Postponed, gain: timedelta, deadline: datetime | None) -> bool:
    """A hold revives nothing that had run out. The seconds for which a digest gathers count only if they matter."""
    if deadline is None or hold.since >= deadline or not gain:
        return False
    return gain >= timedelta(minutes=1) or deadline <= hold.until
