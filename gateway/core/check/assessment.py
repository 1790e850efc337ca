"""All that the orchestrator is told about one engagement: each gate's verdict, the resume plan, and what to do next."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from gateway.core.check.judge_gate import GateJudge
from gateway.core.check.resume_plan import Plan, make_plan
from gateway.core.check.verdict import Verdict
from gateway.core.gate.changing import changing_notices
from gateway.core.gate.halts import GateState
from gateway.core.manifest import Manifest
from gateway.core.request.artifacts import Files
from gateway.errors import Problem


@dataclass(frozen=True)
class Assessment:
    manifest: Manifest
    states: Mapping[str, GateState]
    """The gates in play."""
    files: Files
    now: datetime
    is_changing: Callable[[GateState], bool]

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        judge = GateJudge(self.manifest, self.states, self.files, self.now)
        return {gate: self._judged(judge, state) for gate, state in self.states.items()}

    def verdict_alone(self, state: GateState) -> Verdict:
        """Judge one gate for a caller who will hear of no other."""
        return self._judged(self._judge_alone, state)

    @cached_property
    def _judge_alone(self) -> GateJudge:
        return GateJudge(self.manifest, self.states, self.files, self.now, alone=True)

    def _judged(self, judge: GateJudge, state: GateState) -> Verdict:
        verdict = judge.verdict(state)
        said = [replace(notice, gate=state.id) for notice in changing_notices(state, changing=self.is_changing(state))]
        return replace(verdict, notices=(*said, *verdict.notices)) if said else verdict

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.manifest, self.states, self.verdicts, self.files)

    @property
    def problems(self) -> list[Problem]:
        of_gates = (problem for verdict in self.verdicts.values() for problem in verdict.problems)
        return [*self.manifest.problems, *of_gates, *self.plan.problems]

    @property
    def notices(self) -> list[Problem]:
        of_gates = (notice for verdict in self.verdicts.values() for notice in verdict.notices)
        return [*self.manifest.notices, *of_gates, *self.plan.notices]
