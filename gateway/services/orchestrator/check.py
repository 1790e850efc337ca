"""The orchestrator's poll."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from gateway.core.check.own_request import ANY, Overtaken, Own, overtaken
from gateway.core.check.verdict import Next, Verdict, VerdictStatus
from gateway.core.gate.final_calls import outcome_without_record
from gateway.core.gate.state import GateState
from gateway.core.manifest import Phase
from gateway.core.record.events import Question, RoundStatus, Vote
from gateway.core.record.rounds import Round
from gateway.core.record.threads import threads
from gateway.core.settings import Settings
from gateway.core.times import stamp
from gateway.errors import HitlError, Problem
from gateway.services.snapshot import Snapshot
from gateway.store.engagement.objects import object_path

CANNOT_TELL = 1


@dataclass(frozen=True)
class Report:
    exit_code: int
    data: dict[str, Any]
    """The JSON of `hitl check`."""


def check(settings: Settings, slug: str, gate: str | None = None, own: Own = ANY) -> Report:
    """Raises `HitlError` when it cannot tell."""
    return report_of(Snapshot(settings, slug), gate, own)


def cannot_tell(slug: str, error: HitlError) -> Report:
    empty: dict[str, Any] = {"gates": [], "phases": [], "run_next": [], "notices": []}
    return Report(CANNOT_TELL, {"engagement": slug, "next": "unknown", **empty, **_problems([error.problem])})


def report_of(snapshot: Snapshot, gate: str | None = None, own: Own = ANY) -> Report:
    manifest = snapshot.readable()
    if gate is None:
        next_, problems, notices = snapshot.next, snapshot.problems, snapshot.notices
        gates = [gate_json(state, snapshot.verdicts[state.id]) for state in snapshot.gates.values()]
    else:
        state, verdict = snapshot.known_state(gate), snapshot.verdict(gate)
        if past := overtaken(state, own):
            verdict = past.verdict
        next_, gates = verdict.alone, [_overtaken_gate(state, past, own) if past else gate_json(state, verdict)]
        problems = [*map(snapshot.placed, (*verdict.doubts, *verdict.problems))]
        notices = [*map(snapshot.placed, verdict.notices)]
    data = {
        "engagement": snapshot.slug,
        "client": snapshot.client,
        "next": next_.word,
        "current_phase": manifest.current_phase or None,
        "gates": gates,
        "phases": [_phase(snapshot, phase) for phase in manifest.phases.values()],
        "run_next": snapshot.plan.run_next,
        "blockers": list(manifest.blockers),
        "usage": manifest.usage,
        "budget": manifest.budget,
        **_problems(problems),
        "notices": [str(notice) for notice in notices],
    }
    return Report(int(next_), data)


def _problems(problems: list[Problem]) -> dict[str, Any]:
    return {"problems": [str(problem) for problem in problems], "repairs": [asdict(problem) for problem in problems]}


def gate_json(state: GateState, verdict: Verdict) -> dict[str, Any]:
    # A halt that no round answers yet shows what it asks, not the last round's answer.
    round_ = (
        None if verdict.status in (VerdictStatus.PENDING, VerdictStatus.BLOCKED) and not state.current else state.last
    )
    if state.request.call and (settled := outcome_without_record(state.filed)):
        round_ = settled
    if round_ and verdict.signed and verdict.signed.number == round_.number:
        round_ = verdict.signed
    if state.withdrawing and (mark := state.filed.cancelled[-1]):
        own = state.last if state.last and state.last.number == mark.round else None
        undone: dict[str, Any] = {"decided_by": [], "on_behalf_of": {}, "decided_at": None, "taken": False}
        return described(state, verdict, own) | undone | {"round": mark.round, "comment": mark.reason or None}
    return described(state, verdict, round_)


def _overtaken_gate(state: GateState, past: Overtaken, own: Own) -> dict[str, Any]:
    """Nothing in it may come from the request that the gate has now."""
    about = described(state, past.verdict, past.round) | {"halted": False, "taken": past.taken, "waiting_on": []}
    if past.round:
        return about
    unknown: dict[str, Any] = {"round": None, "title": state.id, "artifacts": [], "refs": {}, "earlier_comments": []}
    unknown |= {"questions": [], "attachments": []}
    return about | unknown | {"attempt": own.attempt, "digest": own.digest or ""}


def described(state: GateState, verdict: Verdict, round_: Round | None) -> dict[str, Any]:
    request = round_.request if round_ else state.request
    return {
        "gate": state.id,
        "status": verdict.status.value,
        "round": round_.number if round_ else state.filed.next_round if state.halt else None,
        "comment": round_.comment if round_ else None,
        "title": round_.context.heading if round_ else state.heading,
        "blocks": verdict.next is not Next.PROCEED,
        "halted": state.halt is not None,
        "asked": round_ is not None,
        "taken": round_ is not None and state.taken,
        "attempt": request.attempt or None,
        "attempts": len(state.rounds),
        "digest": round_.digest if round_ else request.digest,
        "decided_by": list(round_.decided_by) if round_ else [],
        "on_behalf_of": _on_behalf_of(round_) if round_ else {},
        "decided_at": stamp(round_.decided_at) if round_ and round_.decided_at else None,
        "adopted_by": round_.adopted.by if round_ and round_.adopted and not round_.dismissed else None,
        "waiting_on": list(state.open_round.tally.awaited) if state.open_round else [],
        "values": round_.values if round_ and verdict.status is VerdictStatus.APPROVED else {},
        "artifact_comments": round_.artifact_comments if round_ else [],
        **_conversation(state, round_),
        "earlier_comments": _earlier_comments(state, round_.number if round_ else None),
        "artifacts": [artifact.to_json() for artifact in request.artifacts],
        "phases": [phase.id for phase in state.gate.phases],
        "refs": dict(request.refs),
    }


def _on_behalf_of(round_: Round) -> dict[str, str]:
    votes = filter(None, map(round_.vote_of, round_.decided_by))
    return {vote.person: vote.on_behalf_of for vote in votes if vote.on_behalf_of}


def _conversation(state: GateState, round_: Round | None) -> dict[str, Any]:
    # The round that is about to replace an undecided one carries its questions on.
    asked_in = round_ or (state.live if state.live and state.live.status is RoundStatus.PENDING else None)
    asked = threads(state.rounds, asked_in, state.filed.replies) if asked_in else []
    votes = round_.votes if round_ else []
    senders: list[Question | Vote] = [*(thread.question for thread in asked), *votes]
    return {
        "questions": [thread.to_json() for thread in asked],
        "retractions": round_.retractions if round_ else 0,
        "attachments": [
            {"name": file.path, "path": object_path(file), "sha256": file.sha256, "size": file.size, "by": one.person}
            for one in senders
            for file in one.attachments
        ],
        "proposed_values": next(({**vote.values} for vote in votes if vote.decision == "request_changes"), {}),
    }


def _earlier_comments(state: GateState, shown: int | None) -> list[dict[str, Any]]:
    """The last few, so that an orchestrator with no memory does not undo an earlier fix."""
    rounds = [one for one in state.rounds if shown is None or one.number < shown]
    return [
        {"round": one.number, "status": one.status, "comment": one.comment, "artifact_comments": one.artifact_comments}
        for one in rounds
        if one.comment or one.artifact_comments
    ][-5:]


def _phase(snapshot: Snapshot, phase: Phase) -> dict[str, Any]:
    standing, state = snapshot.plan.phases[phase.id], snapshot.gates.get(phase.gate)
    return {
        "id": phase.id,
        "state": standing.state,
        "reason": standing.reason or None,
        "status": phase.place.status or None,
        "gate": phase.gate if state or phase.names_gate else None,
        "depends_on": list(phase.depends_on),
        "attempt": phase.place.details.attempt or None,
        "usage": phase.usage,
        "budget": phase.budget,
    }
