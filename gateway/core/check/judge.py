"""Judges what each gate means for the orchestrator. Records and bytes are trusted; the manifest's word is not."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from gateway.core.check.moved_inputs import MovedInputs, as_listed_for, hash_now
from gateway.core.check.unread import unasked
from gateway.core.check.verdict import Next, Verdict, VerdictStatus
from gateway.core.gate.final_calls import has_run, known_rounds, outcome_without_record
from gateway.core.gate.inputs import StoredInputs
from gateway.core.gate.max_age import lapses_at
from gateway.core.gate.state import GateState
from gateway.core.manifest import COUNCIL, Manifest, State
from gateway.core.manifest.left_out import left_out
from gateway.core.record.chain import echoed
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import Files
from gateway.core.request.litter import recorded_litter
from gateway.core.request.model import Artifact
from gateway.errors import Problem
from gateway.text import listing

_ASK_AGAIN = "Ask again with `hitl request`."


def _being_revised(state: GateState) -> bool:
    """Whether a complete phase under an unapproved gate is no attempt to get round it."""
    if state.last is None:
        return False
    reworking = any(phase.state is State.RUNNING for phase in state.gate.phases)
    return bool(state.last.reopened and not state.taken) or (
        reworking and state.last.status is RoundStatus.CHANGES_REQUESTED
    )


def _ended_on_other_words(state: GateState, approval: Round) -> bool:
    """Of a gate that is not halted. Until the gateway has recorded the end, the manifest as it is now decides."""
    # Only the gateway signs that end, so it proves nothing where passkeys are required.
    return approval.reworded or (bool(approval is state.live or state.passkeys) and state.rewords(approval))


def _reworded_since(state: GateState, approval: Round) -> tuple[Problem, ...]:
    """An edit after the halt has ended changes nothing that the orchestrator was told."""
    if state.taken or not state.rewords(approval):
        return ()
    said = f"The title or summary of gate `{state.id}` is not the one that round {approval.number} approved."
    return (Problem(said, "To ask about the new wording, use `hitl request`.", line=state.gate.line),)


def _some(paths: Iterable[str]) -> str:
    names = sorted(paths)
    return listing([*names[:3], f"{len(names) - 3} more"] if len(names) > 4 else names)


class Judge:
    def __init__(
        self, manifest: Manifest, states: Mapping[str, GateState], files: Files, now: datetime, *, alone: bool = False
    ) -> None:
        """`alone` is for a caller who asks about one gate, and so will not hear that a later one is unapproved."""
        self.manifest, self.states, self.files, self.alone = manifest, states, files, alone
        self.now = now
        self._moved = MovedInputs(states, files, StoredInputs(manifest, files))
        self.position = {phase: index for index, phase in enumerate(manifest.phases)}

    def verdict(self, state: GateState) -> Verdict:
        verdict = self._of_call(state) if state.request.call else self._verdict(state)
        notices = (*verdict.notices, *state.notices, *self._false_hashes(state), *filter(None, [state.filed.restored]))
        if state.halt and not state.blocked:
            notices += tuple(left_out(state.gate, state.request, self.files.expand))
        run = self.manifest.run if state.id == self.manifest.current_gate else None
        doubts = [doubt for place in filter(None, (*state.gate.places, run)) for doubt in place.doubts]
        doubts += (sign for sign in unasked(state) if sign not in verdict.problems)
        return replace(
            verdict,
            doubts=tuple(doubts),
            problems=tuple(replace(problem, gate=state.id) for problem in verdict.problems),
            notices=tuple(replace(notice, gate=state.id) for notice in notices),
        )

    def _of_call(self, state: GateState) -> Verdict:
        """A call that ran or was refused stays so, whatever has since become of its record or its policy."""
        verdict = self._verdict(state)
        if verdict.status is VerdictStatus.APPROVED:
            return verdict
        if has_run(state.filed):
            was_approved = any(round_.status is RoundStatus.APPROVED for round_ in known_rounds(state.filed))
            return Verdict(VerdictStatus.APPROVED if was_approved else verdict.status, excused=True, lapsed=True)
        settled = outcome_without_record(state.filed)
        return Verdict(VerdictStatus(settled.status)) if settled else verdict

    def _verdict(self, state: GateState) -> Verdict:
        if state.clash:
            return self._blocked(state, [state.clash])
        if problem := state.filed.problem:
            return Verdict(
                VerdictStatus.UNVERIFIED, (replace(problem, message=f"Gate `{state.id}`: {problem.message}"),)
            )
        if state.withdrawing:
            return Verdict(VerdictStatus.WITHDRAWN)
        last = state.last
        if last and last.dismissed and (state.current or not state.halt):
            said = f"Gate `{state.id}` was dismissed by {last.dismissed.name}: {last.dismissed.reason}"
            if state.passkeys:
                said = f"Gate `{state.id}` was dismissed, which grants nothing under `require: passkey`."
                return Verdict(VerdictStatus.DISMISSED, (Problem(said, _ASK_AGAIN, line=state.gate.line),))
            return Verdict(VerdictStatus.DISMISSED, notices=(Problem(said),), excused=True)
        claim = next((place for place in state.gate.places if place.claims_approval), None)
        if claim and not last:
            message = f"The manifest says that gate `{state.id}` is approved, but no record does."
            cure = "Remove that claim and ask with `hitl request`. If it was really approved, tell a person."
            return Verdict(VerdictStatus.UNVERIFIED, (Problem(message, cure, line=claim.line),))
        return self._halted(state) if state.halt else self._not_halted(state)

    @staticmethod
    def _blocked(state: GateState, problems: Iterable[Problem]) -> Verdict:
        prefix = f"Gate `{state.id}` is blocked."
        return Verdict(
            VerdictStatus.BLOCKED, tuple(replace(one, message=f"{prefix} {one.message}") for one in problems)
        )

    def _halted(self, state: GateState) -> Verdict:
        current, last = state.current, state.last
        if state.blocked and not (current and current.cancelled):
            return self._blocked(state, state.blocked)
        if current:
            return (
                self._standing(state, current)
                if current.status is RoundStatus.APPROVED
                else Verdict(VerdictStatus(current.status))
            )
        if last and last.digest == state.request.digest and VerdictStatus(last.status).next in (Next.REVISE, Next.STOP):
            repeat = state.record and echoed(state.record)
            return Verdict(VerdictStatus.PENDING if repeat else VerdictStatus(last.status))
        return Verdict(VerdictStatus.PENDING)

    def _not_halted(self, state: GateState) -> Verdict:
        last = state.last
        approval = echoed(state.record) if state.record else None
        if approval and _ended_on_other_words(state, approval):
            message = (
                f"Gate `{state.id}` is stale: its halt ended with other wording than round {approval.number} approved."
            )
            return Verdict(VerdictStatus.STALE, (Problem(message, _ASK_AGAIN, line=state.gate.line),))
        if approval:
            verdict = self._standing(state, approval)
            if verdict.status is not VerdictStatus.APPROVED:
                return verdict
            if approval is last:
                return replace(verdict, notices=_reworded_since(state, approval))
            said = f"Gate `{state.id}` halted again on what round {approval.number} approved, and then stopped asking."
            return Verdict(
                VerdictStatus.WITHDRAWN, notices=(Problem(said, "That approval still stands."),), excused=True
            )
        passed = [phase for phase in state.gate.phases if phase.state is State.COMPLETE]
        if state.gate.passed_unasked and (signs := unasked(state)):
            return Verdict(VerdictStatus.BYPASSED, signs)
        if passed and (last or state.gate.passed_unasked) and not _being_revised(state):
            message = f"Phase `{passed[0].id}` is complete, but its gate `{state.id}` is not approved."
            cure = "Ask with `hitl request`. If it should need no approval, ask a person to look at it on the board."
            return Verdict(
                VerdictStatus.BYPASSED, (Problem(message, cure, line=passed[0].place.line, phase=passed[0].id),)
            )
        if last is None:
            return Verdict(VerdictStatus.NOT_REACHED, excused=True)
        status = VerdictStatus.WITHDRAWN if last.status is RoundStatus.PENDING else VerdictStatus(last.status)
        if state.id == COUNCIL or any(place.section != "hitl_approvals" for place in state.gate.places):
            return Verdict(status)
        said = f"Gate `{state.id}` holds the run, although no phase or entry of `hitl_gates` has it."
        cure = "Ask again with `hitl request`. If it is no longer needed, ask a person to look at it on the board."
        return Verdict(status, notices=(Problem(said, cure),))

    def _standing(self, state: GateState, approval: Round) -> Verdict:
        """Of a round that its record calls approved. Nothing else leads to an approval that can be taken."""
        count = state.passkeys.count(approval) if state.passkeys else None
        if count and not count.approval:
            message = (
                f"Gate `{state.id}` requires passkeys, and round {approval.number} does not count. {count.why_not}"
            )
            status = VerdictStatus.STALE if count.too_old else VerdictStatus.UNVERIFIED
            return self._no_longer_counts(state, approval, status, message)
        if self._is_too_old(state, approval):
            message = f"Gate `{state.id}` was approved in round {approval.number}, longer ago than its `max_age`."
            return self._no_longer_counts(state, approval, VerdictStatus.STALE, message)
        return replace(self._freshness(state, approval), signed=count.approval if count else None)

    def _is_too_old(self, state: GateState, approval: Round) -> bool:
        lapse = lapses_at(approval, state.max_age)
        return lapse is not None and self.now >= lapse

    def _no_longer_counts(self, state: GateState, approval: Round, status: VerdictStatus, message: str) -> Verdict:
        """Of an approval that is too old, or lacks the passkeys that it needs today."""
        if state.request.call and status is VerdictStatus.STALE:
            notice = Problem(message, "Ask under a new id.")
            return Verdict(VerdictStatus.EXPIRED, notices=(notice,))

        cure = "Ask again with `hitl request`, and a new attempt if you give one."
        refused = Verdict(status, (Problem(message, cure, line=state.gate.line),))
        was_sound = state.passkeys is None or state.passkeys.for_audit().count(approval).approval
        if not (was_sound and state.was_taken(approval)):
            return refused

        # The work went on while the approval counted, so only a change to its files still holds up the run.
        freshness = self._freshness(state, approval)
        if freshness.next is not Next.PROCEED:
            return freshness
        notice = Problem(message, "It has been taken, so it does not hold up the run.", line=state.gate.line)
        return Verdict(status, notices=(notice,), excused=True, lapsed=True)

    def _freshness(self, state: GateState, approval: Round) -> Verdict:
        artifacts = as_listed_for(approval, state, self.files)
        then, now = approval.request.hashes, {artifact.path: artifact.sha256 for artifact in artifacts}
        litter = {artifact.path for artifact in recorded_litter(approval.request.artifacts, artifacts)}
        changed = {path for path in now if now[path] != then.get(path)}
        moved = self._moved.since(approval)
        inputs = (moved or set()) - then.keys()
        covered = self._covered_later(changed | inputs, state, approval) if changed or inputs else set()
        cure = "Put back what was approved, or ask again with `hitl request`."
        if differing := changed - covered:
            message = f"Gate `{state.id}` is stale: {_some(differing)} changed after round {approval.number}."
            return Verdict(VerdictStatus.STALE, (Problem(message, cure, line=state.gate.line),))
        if gone := then.keys() - now.keys() - litter:
            message = f"Gate `{state.id}` is stale: it no longer has {_some(gone)}, as round {approval.number} did."
            return Verdict(VerdictStatus.STALE, (Problem(message, cure, line=state.gate.line),))
        if differing := inputs - covered:
            message = f"Gate `{state.id}` is stale: it was approved on {_some(differing)}, which changed since."
            cure = "Redo its work on the new inputs, and ask again with `hitl request`."
            return Verdict(VerdictStatus.STALE, (Problem(message, cure, line=state.gate.line),), inputs_only=True)
        if moved is None:
            message = f"Gate `{state.id}` is stale: a stored list of what it was approved on is missing or was altered."
            cure = "Restore hitl/objects from version control or a backup, or ask again with `hitl request`."
            return Verdict(VerdictStatus.STALE, (Problem(message, cure, line=state.gate.line),), inputs_only=True)
        if changed:
            said = f"{_some(changed)} changed after gate `{state.id}` was approved; a later gate covers that."
            return Verdict(VerdictStatus.STALE, notices=(Problem(said),), excused=True)
        return Verdict(VerdictStatus.APPROVED)

    def _covered_later(self, paths: set[str], state: GateState, approval: Round) -> set[str]:
        own = [phase.id for phase in state.gate.phases] or filter(approval.context.was_during, self.position)
        place = max((self.position.get(phase, len(self.position)) for phase in own), default=len(self.position))
        until = self._covered_until[bool(state.passkeys)]
        return {path for path in paths if until.get(path, -1) > place}

    @cached_property
    def _covered_until(self) -> dict[bool, dict[str, int]]:
        """By whether passkeys are required and by path, the position of the last phase whose gate covers the file."""
        until: dict[bool, dict[str, int]] = {False: {}, True: {}}
        for other in self.states.values():
            if other.gate.phases and other.last and other.last.status is not RoundStatus.DISMISSED:
                place = max(self.position[phase.id] for phase in other.gate.phases)
                for artifact in self._covering(other):
                    for passkeys in {False, bool(other.passkeys)}:
                        until[passkeys][artifact.path] = max(place, until[passkeys].get(artifact.path, -1))
        return until

    def _covering(self, other: GateState) -> Sequence[Artifact]:
        """In the whole engagement's answer, a later gate that is not approved holds the run itself."""
        if not self.alone:
            return other.last.request.artifacts if other.last else ()
        approval = echoed(other.record) if other.record else None
        if approval is None or (not other.halt and _ended_on_other_words(other, approval)):
            return ()
        if any(mark.round == approval.number for mark in other.filed.cancelled):
            return ()
        if self._is_too_old(other, approval) or (other.passkeys and not other.passkeys.count(approval).approval):
            return ()
        return [one for one in approval.request.artifacts if hash_now(one.path, self.files) == one.sha256]

    def _false_hashes(self, state: GateState) -> list[Problem]:
        return [
            Problem(f"The `sha256` given for {ref.path} is not the file's.", "Correct or remove it.", line=ref.line)
            for ref in (state.gate.details.artifacts if state.halt else ())
            if ref.sha256 and not isinstance(paths := self.files.expand(ref), Problem)
            if any(hash_now(path, self.files) != ref.sha256 for path in paths)
        ]
