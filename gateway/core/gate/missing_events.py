"""The events that are missing from a gate's record, given the files and the time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from gateway.core.audience.context import for_the_record, with_notes
from gateway.core.audience.escalation import brought_in
from gateway.core.gate.changing import paused_until
from gateway.core.gate.inputs import inputs_of
from gateway.core.gate.max_age import lapses_at
from gateway.core.gate.state import GateState
from gateway.core.manifest import Manifest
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
    Start,
)
from gateway.core.record.input_lists import split
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import Files
from gateway.core.request.model import Context
from gateway.text import humanize

GONE_FOR = timedelta(seconds=1)
"""Half-written files parse, so a halt has to be gone on two reads this far apart."""


@dataclass(frozen=True, slots=True)
class Watch:
    """Something seen once, which counts if it lasts."""

    what: str
    since: datetime


@dataclass(slots=True)
class MissingEvents:
    drafts: list[Draft] = field(default_factory=list)
    watch: Watch | None = None
    """To be passed to the next call."""
    again_at: datetime | None = None
    changing: bool = False
    """A round is held back, because the request keeps changing."""

    def due(self, moment: datetime, now: datetime) -> bool:
        if moment > now:
            self.again_at = min(moment, self.again_at or moment)
        return moment <= now

    def lasted(self, what: str, duration: timedelta, before: Watch | None, now: datetime) -> bool:
        self.watch = before if before and before.what == what and before.since <= now else Watch(what, now)
        return self.due(self.watch.since + duration, now)


def about(round_: Round, event: Event) -> Draft:
    return Draft(event, round_.number, round_.digest)


def starting(state: GateState, event: Opened | Dismissed | Adopted) -> Draft:
    """The event as the first of the gate's next round."""
    return Draft(event, state.filed.next_round, state.request.digest)


def start_for(state: GateState, manifest: Manifest, files: Files) -> Start:
    """What the files ask now, and what stands around that."""
    context = Context(
        client=manifest.client or humanize(state.request.engagement),
        heading=state.heading,
        current_phase=manifest.current_phase,
        phases=tuple(phase.id for phase in state.gate.phases),
        unchecked=state.unchecked,
        without_git=any(map(files.leaves_out_git, state.gate.details.artifacts)),
    )
    context = (with_notes if state.show_context else for_the_record)(context, state.gate, manifest)
    near, lists = split(inputs_of(state.gate, manifest, files), state.request.hashes)
    return Start(request=state.request, context=context, inputs=near.inputs, earlier_inputs=near.earlier, lists=lists)


def opening(state: GateState, manifest: Manifest, files: Files, reopened: Act | None = None) -> Draft:
    start = replace(start_for(state, manifest, files), policy=replace(state.policy, removed=()))
    return starting(state, Opened(start, reopened))


def left_replies(state: GateState) -> list[Draft]:
    if not (state.filed.replies and (last := state.last)):
        return []
    return [about(last, Reply(question=one.id, text=left.text)) for one in state.threads for left in one.unsigned]


def missing_events(
    state: GateState,
    manifest: Manifest | None,
    files: Files,
    *,
    now: datetime,
    watch: Watch | None,
    run_halt_wait: timedelta,
    expire_from: datetime,
    rest: timedelta,
    holds: Sequence[Postponed] = (),
) -> MissingEvents:
    """Nothing expires before `expire_from`, so that answers given while the gateway was away can come in.

    A request that keeps changing gets its round once it has stayed the same for `rest`.
    """
    missing = MissingEvents()
    # A lost record is restored first, or a new round would undo its outcome.
    if state.clash or state.filed.hands_off or (state.filed.problem and state.filed.remembered):
        return missing
    last, current = state.last, state.current
    missing.drafts += left_replies(state)
    if cancellation := state.cancellation:
        if last and last.number == cancellation.round:
            missing.drafts.append(about(last, Cancelled(cancellation.reason)))
        elif manifest:
            event = Cancelled(cancellation.reason, start_for(state, manifest, files))
            missing.drafts.append(Draft(event, cancellation.round, cancellation.digest))
        return missing
    if manifest is None:
        if state.pending_round:
            _tend(state.pending_round, state, missing, now, expire_from, holds)
        return missing
    if last and state.taken and not last.taken:
        missing.drafts.append(about(last, Ended("taken")))
    elif last and not (last.ended or state.halt) and missing.lasted(f"gone {last.number}", GONE_FOR, watch, now):
        reworded = last.status is RoundStatus.APPROVED and state.rewords(last)
        missing.drafts.append(about(last, Ended("halt_gone", reworded)))

    if last and state.passkeys and (lapse := state.passkeys.lapses_at(last)):
        missing.due(lapse, now)
    # So that the board follows. A call is not watched while it only waits to be taken.
    if last and not last.request.call and (lapse := lapses_at(last, state.max_age)):
        missing.due(lapse, now)
    if current and current.digest != state.request.digest:
        current = None
    if current and current.status is not RoundStatus.PENDING:
        return missing
    if current and not (state.spoiled or replace(current, policy=state.policy).tally.complete):
        _tend(current, state, missing, now, expire_from, holds)
        return missing
    # A current round gets here if it is spoiled, or a new policy would decide it with no new answer: ask again.
    askable = state.halt and not state.blocked
    if askable and not current and _keeps_changing(state, missing, rest, watch, now):
        missing.changing = True
    elif askable and (state.halt != "run_alone" or missing.lasted("run", run_halt_wait, watch, now)):
        live = state.live
        reopened = live.reopened if live and live.status is RoundStatus.PENDING else None
        missing.drafts.append(opening(state, manifest, files, reopened))
    return missing


def _keeps_changing(
    state: GateState, missing: MissingEvents, rest: timedelta, watch: Watch | None, now: datetime
) -> bool:
    """A refusal holds the next round back for as long as the changes go on, and a pending round for a pause."""
    if not state.current:
        until = paused_until(state, now)
        # Who may refuse is a matter of the round's policy, so a new policy does not wait.
        if not (until and state.live and state.live.policy == replace(state.policy, removed=())):
            return False
        missing.due(until, now)
    return not missing.lasted(f"asks {state.request.digest}", rest, watch, now)


def _tend(
    round_: Round,
    state: GateState,
    missing: MissingEvents,
    now: datetime,
    expire_from: datetime,
    holds: Sequence[Postponed],
) -> None:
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
