"""Whether a gate's files, and those that its work was built on, are still the ones that were approved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property

from gateway.core.check.approval import DoesNotCount, count_approval
from gateway.core.check.moved_inputs import MovedInputs, as_listed_for, hash_now
from gateway.core.check.verdict import Verdict, VerdictStatus
from gateway.core.gate.halts import GateState
from gateway.core.gate.inputs import StoredInputs
from gateway.core.manifest import Manifest
from gateway.core.record.chain import echoed
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import Files
from gateway.core.request.litter import recorded_litter
from gateway.core.request.model import Artifact
from gateway.errors import Problem
from gateway.text import some_of

_PUT_BACK = "Put back what was approved, or ask again with `hitl request`."


def ended_on_other_words(state: GateState, approval: Round) -> bool:
    """Say whether a halt ended with wording that was not approved.

    Until the gateway has recorded the end, the manifest as it is now decides. Only the gateway signs that end, so it
    proves nothing where passkeys are required.
    """
    return approval.reworded or (bool(approval is state.live or state.passkeys) and state.rewords(approval))


class Freshness:
    def __init__(
        self, manifest: Manifest, states: Mapping[str, GateState], files: Files, now: datetime, *, alone: bool
    ) -> None:
        self._states, self._files, self._now, self._alone = states, files, now, alone
        self._moved = MovedInputs(states, files, StoredInputs(manifest, files))
        self._position = {phase: index for index, phase in enumerate(manifest.phases)}

    def verdict(self, state: GateState, approval: Round) -> Verdict:
        """Return `approved` if nothing differs, and otherwise `stale`."""
        artifacts = as_listed_for(approval, state, self._files)
        then, now = approval.request.hashes, {artifact.path: artifact.sha256 for artifact in artifacts}
        litter = {artifact.path for artifact in recorded_litter(approval.request.artifacts, artifacts)}
        changed = {path for path in now if now[path] != then.get(path)}
        moved = self._moved.since(approval)
        inputs = (moved or set()) - then.keys()
        covered = self._covered_later(changed | inputs, state, approval)
        if differing := changed - covered:
            return _stale(state, f"{_some(differing)} changed after round {approval.number}", _PUT_BACK)
        if gone := then.keys() - now.keys() - litter:
            return _stale(state, f"it no longer has {_some(gone)}, as round {approval.number} did", _PUT_BACK)
        if differing := inputs - covered:
            cure = "Redo its work on the new inputs, and ask again with `hitl request`."
            return _stale(state, f"it was approved on {_some(differing)}, which changed since", cure, inputs_only=True)
        if moved is None:
            cure = "Restore hitl/objects from version control or a backup, or ask again with `hitl request`."
            why = "a stored list of what it was approved on is missing or was altered"
            return _stale(state, why, cure, inputs_only=True)
        if changed:
            said = f"{_some(changed)} changed after {state.label} was approved; a later gate covers that."
            return Verdict(VerdictStatus.STALE, notices=(Problem(said),), excused=True)
        return Verdict(VerdictStatus.APPROVED)

    def _covered_later(self, paths: set[str], state: GateState, approval: Round) -> set[str]:
        """Return those of `paths` that the gate of a later phase covers."""
        if not paths:
            return paths
        end = len(self._position)
        own = [phase.id for phase in state.gate.phases] or filter(approval.context.was_during, self._position)
        place = max((self._position.get(phase, end) for phase in own), default=end)
        until = self._covered_until[bool(state.passkeys)]
        return {path for path in paths if until.get(path, -1) > place}

    @cached_property
    def _covered_until(self) -> dict[bool, dict[str, int]]:
        """By whether passkeys are required and by path, the position of the last phase whose gate covers the file."""
        until: dict[bool, dict[str, int]] = {False: {}, True: {}}
        for other in self._states.values():
            if other.gate.phases and other.last and other.last.status is not RoundStatus.DISMISSED:
                place = max(self._position[phase.id] for phase in other.gate.phases)
                for artifact in self._covered_by(other):
                    for passkeys in {False, bool(other.passkeys)}:
                        until[passkeys][artifact.path] = max(place, until[passkeys].get(artifact.path, -1))
        return until

    def _covered_by(self, other: GateState) -> Sequence[Artifact]:
        """Return the files for which another gate answers.

        In the whole engagement's answer, a later gate that is not approved holds the run itself. For a gate that is
        judged alone, only an approval that counts will do.
        """
        if not self._alone:
            return other.last.request.artifacts if other.last else ()
        approval = echoed(other.record) if other.record else None
        if approval is None or (not other.halt and ended_on_other_words(other, approval)):
            return ()
        if any(mark.round == approval.number for mark in other.on_disk.cancelled):
            return ()
        if isinstance(count_approval(other, approval, self._now), DoesNotCount):
            return ()
        return [file for file in approval.request.artifacts if hash_now(file.path, self._files) == file.sha256]


def _stale(state: GateState, why: str, cure: str, *, inputs_only: bool = False) -> Verdict:
    problem = Problem(f"{state.subject} is stale: {why}.", cure, line=state.line)
    return Verdict(VerdictStatus.STALE, (problem,), inputs_only=inputs_only)


def _some(paths: Iterable[str]) -> str:
    return some_of(sorted(paths))
