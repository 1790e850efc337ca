"""Judges what each gate means for the orchestrator. Records and bytes are trusted; the manifest's word is not."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial

from gateway.core.check.approval import (
    Counts,
    DoesNotCount,
    count_approval,
    verdict_of_halt,
    verdict_of_record,
    with_notices,
)
from gateway.core.check.freshness import Freshness, ended_on_other_words
from gateway.core.check.moved_inputs import hash_now
from gateway.core.check.unread import unasked
from gateway.core.check.verdict import Next, Verdict, VerdictStatus
from gateway.core.gate.halts import GateState
from gateway.core.manifest import COUNCIL, Manifest, State
from gateway.core.manifest.left_out import left_out
from gateway.core.record.chain import echoed
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import Files
from gateway.core.request.key import GateKey
from gateway.errors import Problem


class GateJudge:
    def __init__(
        self, manifest: Manifest, states: Mapping[str, GateState], files: Files, now: datetime, *, alone: bool = False
    ) -> None:
        """`alone` is for a caller who asks about one gate, and so will not hear that a later one is unapproved."""
        self._manifest, self._files, self._now = manifest, files, now
        self._freshness = Freshness(manifest, states, files, now, alone=alone)

    def verdict(self, state: GateState) -> Verdict:
        verdict = verdict_of_record(state) or _of_false_claim(state)
        if verdict is None and state.halt:
            verdict = verdict_of_halt(state, partial(self._of_approval, state))
        elif verdict is None:
            verdict = self._not_halted(state)
        run = self._manifest.run if state.id == self._manifest.current_gate else None
        doubts = [doubt for place in filter(None, (*state.gate.places, run)) for doubt in place.doubts]
        doubts += (sign for sign in unasked(state) if sign not in verdict.problems)
        return with_notices(replace(verdict, doubts=tuple(doubts)), state, self._notices_of_halt(state))

    def _not_halted(self, state: GateState) -> Verdict:
        approval = echoed(state.record) if state.record else None
        if approval is None:
            return _of_bypass(state) or _of_last_outcome(state)
        if ended_on_other_words(state, approval):
            message = (
                f"{state.subject} is stale: its halt ended with other wording than round {approval.number} approved."
            )
            return Verdict(VerdictStatus.STALE, (Problem(message, GateKey.ASK_AGAIN, line=state.line),))
        verdict = self._of_approval(state, approval)
        if verdict.status is not VerdictStatus.APPROVED:
            return verdict
        if approval is state.last:
            return replace(verdict, notices=_reworded_since(state, approval))
        said = f"{state.subject} halted again on what round {approval.number} approved, and then stopped asking."
        return Verdict(VerdictStatus.WITHDRAWN, notices=(Problem(said, "That approval still stands."),), excused=True)

    def _of_approval(self, state: GateState, approval: Round) -> Verdict:
        """Judge a round that its record calls approved. Nothing else leads to an approval that can be taken."""
        count = count_approval(state, approval, self._now)
        if isinstance(count, Counts):
            return replace(self._freshness.verdict(state, approval), signed=count.signed)
        return self._of_lapsed_approval(state, approval, count)

    def _of_lapsed_approval(self, state: GateState, approval: Round, count: DoesNotCount) -> Verdict:
        """Judge an approval that is too old, or lacks the passkeys that it needs today."""
        status = VerdictStatus.STALE if count.too_old else VerdictStatus.UNVERIFIED
        was_sound = state.passkeys is None or state.passkeys.for_audit().count(approval).approval
        if not (was_sound and state.was_taken(approval)):
            cure = "Ask again with `hitl request`, and a new attempt if you give one."
            return Verdict(status, (Problem(count.message, cure, line=state.line),))
        # The work went on while the approval counted, so only a change to its files still holds up the run.
        freshness = self._freshness.verdict(state, approval)
        if freshness.next is not Next.PROCEED:
            return freshness
        notice = Problem(count.message, "It has been taken, so it does not hold up the run.", line=state.line)
        return Verdict(status, notices=(notice,), excused=True, lapsed=True)

    def _notices_of_halt(self, state: GateState) -> Iterator[Problem]:
        if not state.halt:
            return
        for ref in state.gate.details.artifacts:
            paths = self._files.expand(ref) if ref.sha256 else ()
            if not isinstance(paths, Problem) and any(hash_now(path, self._files) != ref.sha256 for path in paths):
                message = f"The `sha256` given for {ref.path} is not the file's."
                yield Problem(message, "Correct or remove it.", line=ref.line)
        if not state.blocked:
            yield from left_out(state.gate, state.request, self._files.expand)


def _of_false_claim(state: GateState) -> Verdict | None:
    claim = next((place for place in state.gate.places if place.claims_approval), None)
    if claim is None or state.last:
        return None
    message = f"The manifest says that {state.label} is approved, but no record does."
    cure = "Remove that claim and ask with `hitl request`. If it was really approved, tell a person."
    return Verdict(VerdictStatus.UNVERIFIED, (Problem(message, cure, line=claim.line),))


def _of_bypass(state: GateState) -> Verdict | None:
    """Return the verdict for work that went on past a gate which is neither halted nor approved."""
    if state.gate.passed_unasked and (signs := unasked(state)):
        return Verdict(VerdictStatus.BYPASSED, signs)
    passed = next((phase for phase in state.gate.phases if phase.state is State.COMPLETE), None)
    if passed is None or not (state.last or state.gate.passed_unasked) or _is_being_revised(state):
        return None
    message = f"Phase `{passed.id}` is complete, but its {state.label} is not approved."
    cure = "Ask with `hitl request`. If it should need no approval, ask a person to look at it on the board."
    return Verdict(VerdictStatus.BYPASSED, (Problem(message, cure, line=passed.place.line, phase=passed.id),))


def _is_being_revised(state: GateState) -> bool:
    """Say whether a complete phase under an unapproved gate is no attempt to get round it."""
    last = state.last
    if last is None:
        return False
    if last.reopened and not state.taken:
        return True
    reworking = any(phase.state is State.RUNNING for phase in state.gate.phases)
    return reworking and last.status is RoundStatus.CHANGES_REQUESTED


def _of_last_outcome(state: GateState) -> Verdict:
    last = state.last
    if last is None:
        return Verdict(VerdictStatus.NOT_REACHED, excused=True)
    status = VerdictStatus.WITHDRAWN if last.status is RoundStatus.PENDING else VerdictStatus(last.status)
    if state.id == COUNCIL or any(place.section != "hitl_approvals" for place in state.gate.places):
        return Verdict(status)
    said = f"{state.subject} holds the run, although no phase or entry of `hitl_gates` has it."
    cure = "Ask again with `hitl request`. If it is no longer needed, ask a person to look at it on the board."
    return Verdict(status, notices=(Problem(said, cure),))


def _reworded_since(state: GateState, approval: Round) -> tuple[Problem, ...]:
    """Return a notice for an edit after the halt has ended, which changes nothing that the orchestrator was told."""
    if state.taken or not state.rewords(approval):
        return ()
    said = f"The title or summary of {state.label} is not the one that round {approval.number} approved."
    return (Problem(said, "To ask about the new wording, use `hitl request`.", line=state.line),)
