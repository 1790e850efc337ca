"""Ending a gate's halt and taking its decision."""

from __future__ import annotations

from gateway.core.check.own_request import ANY, Overtaken, Own, overtaken
from gateway.core.check.verdict import ALREADY_TAKEN, Next, Verdict, VerdictStatus
from gateway.core.edits.halts import Editor
from gateway.core.gate.halts import GateState
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.presentation.results import Result
from gateway.services.manifest_edits import save_edits, until_saved
from gateway.services.orchestrator.check import result_of, with_exit_code
from gateway.services.reading.engagement import EngagementSnapshot
from gateway.store.watched import require_watched


def resume(settings: Settings, slug: str, gate: str, *, own: Own = ANY, taker: str = "") -> Result:
    """End the halt and take the decision. The exit code is 0 for the one caller who takes an approval.

    One who names itself as `taker` gets 0 again on a repeat, so that an answer lost on its way loses nothing.
    """

    def try_once(snapshot: EngagementSnapshot) -> Result | None:
        has_record = any(on_disk.record or on_disk.problem for on_disk in snapshot.on_disk.values())
        require_watched(settings, has_record=has_record)
        if (code := _resume(snapshot, gate, own, taker)) is None:
            return None
        return with_exit_code(result_of(EngagementSnapshot(settings, slug), gate, own), code)

    return until_saved(settings, slug, try_once)


def _resume(snapshot: EngagementSnapshot, gate: str, own: Own, taker: str) -> int | None:
    """Return the exit code, or None if the orchestrator saved the manifest first."""
    snapshot.require_readable()
    state, verdict = snapshot.known_state(gate), snapshot.verdict(gate)
    if past := overtaken(state, own):
        return _code_of_overtaken(past)
    if (last := state.last) is None:
        return verdict.alone
    if state.taken:
        return _code_of_repeat(snapshot, state, last, verdict, taker)
    if last.cancelled and state.current:
        return verdict.alone if _end_halt(snapshot, state) else None
    if not _has_a_decision_to_take(state, verdict):
        return verdict.alone
    if not _end_halt(snapshot, state):
        return None
    was_first = snapshot.records.take(state.on_disk, last.number, taker)
    return ALREADY_TAKEN if verdict.alone is Next.PROCEED and not was_first else verdict.alone


def _code_of_overtaken(past: Overtaken) -> int:
    was_approved = past.round is not None and past.round.status is RoundStatus.APPROVED
    return ALREADY_TAKEN if was_approved and past.taken else past.verdict.alone


def _code_of_repeat(snapshot: EngagementSnapshot, state: GateState, last: Round, verdict: Verdict, taker: str) -> int:
    """Answer a caller who comes after the last round's decision was taken."""
    halts_for_something_new = state.halt and last.digest != state.request.digest
    needs_mending = verdict.alone is Next.REPAIR and not verdict.lapsed
    if last.status is not RoundStatus.APPROVED or halts_for_something_new or needs_mending:
        return verdict.alone
    was_mine = taker and snapshot.records.taken_by(state.on_disk, last.number, taker)
    return Next.PROCEED if was_mine and verdict.alone is Next.PROCEED else ALREADY_TAKEN


def _has_a_decision_to_take(state: GateState, verdict: Verdict) -> bool:
    """Say whether the last round answers the gate as it stands, with a decision that lets the work go on."""
    if verdict.doubts or (state.halt and not state.current):
        return False
    return verdict.status in (VerdictStatus.APPROVED, VerdictStatus.CHANGES_REQUESTED)


def _end_halt(snapshot: EngagementSnapshot, state: GateState) -> bool:
    """Edit the manifest, and say whether it was still as it had been read."""
    assert snapshot.doc
    others = [other for other in snapshot.states.values() if other.id != state.id]
    editor = Editor(snapshot.doc, snapshot.manifest, snapshot.settings.layout)
    return save_edits(snapshot, editor.resume(state, others))
