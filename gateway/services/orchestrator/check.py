"""The orchestrator's poll."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from gateway.core import manifest
from gateway.core.check.own_request import ANY, Overtaken, Own, overtaken
from gateway.core.check.verdict import word_for
from gateway.core.gate.halts import GateState
from gateway.core.settings import Settings
from gateway.errors import Problem
from gateway.presentation.results import Gate, Phase, Repair, Result
from gateway.services.orchestrator.describing import described, described_round, unknown
from gateway.services.reading.engagement import EngagementSnapshot


def check(settings: Settings, slug: str, gate: str | None = None, own: Own = ANY) -> Result:
    """Say what to do next, for the whole engagement or for one gate. Raises `HitlError` when it cannot tell."""
    return result_of(EngagementSnapshot(settings, slug), gate, own)


def result_of(snapshot: EngagementSnapshot, gate: str | None = None, own: Own = ANY) -> Result:
    snapshot.require_readable()
    if gate is None:
        gates = [described(state, snapshot.verdicts[state.id]) for state in snapshot.states.values()]
        return _result(snapshot, snapshot.next, gates, snapshot.problems, snapshot.notices)
    state = snapshot.known_state(gate)
    past = overtaken(state, own)
    verdict = past.verdict if past else snapshot.verdict(gate)
    about = _overtaken_gate(state, past, own) if past else described(state, verdict)
    problems = [*map(snapshot.placed, (*verdict.doubts, *verdict.problems))]
    return _result(snapshot, verdict.alone, [about], problems, map(snapshot.placed, verdict.notices))


def with_exit_code(result: Result, exit_code: int) -> Result:
    return replace(result, exit_code=int(exit_code), next=word_for(exit_code))


def _result(
    snapshot: EngagementSnapshot,
    exit_code: int,
    gates: Iterable[Gate],
    problems: Sequence[Problem],
    notices: Iterable[Problem],
) -> Result:
    read = snapshot.require_readable()
    return Result(
        engagement=snapshot.slug,
        client=snapshot.client,
        next=word_for(exit_code),
        exit_code=int(exit_code),
        changed=False,
        current_phase=read.current_phase or None,
        gates=tuple(gates),
        phases=tuple(_phase(snapshot, phase) for phase in read.phases.values()),
        run_next=tuple(snapshot.plan.run_next),
        blockers=read.blockers,
        usage=read.usage,
        budget=read.budget,
        problems=tuple(map(str, problems)),
        repairs=tuple(Repair(**asdict(problem)) for problem in problems),
        notices=tuple(map(str, notices)),
    )


def _overtaken_gate(state: GateState, past: Overtaken, own: Own) -> Gate:
    """Describe a request that the gate has moved on from. Nothing in it may come from the one that it has now."""
    if past.round is None:
        return replace(unknown(state, past.verdict), attempt=own.attempt, digest=own.digest or "")
    return replace(described_round(state, past.verdict, past.round), halted=False, taken=past.taken, waiting_on=())


def _phase(snapshot: EngagementSnapshot, phase: manifest.Phase) -> Phase:
    standing = snapshot.plan.phases[phase.id]
    return Phase(
        id=phase.id,
        state=standing.state,
        reason=standing.reason or None,
        status=phase.place.status or None,
        gate=phase.gate if phase.gate in snapshot.states or phase.names_gate else None,
        depends_on=phase.depends_on,
        attempt=phase.place.details.attempt or None,
        usage=phase.usage,
        budget=phase.budget,
    )
