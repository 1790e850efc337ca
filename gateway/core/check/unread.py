"""Halts and files under keys that are not read, weighed against what is on record."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from gateway.core.gate.halts import GateState
from gateway.core.manifest import Manifest, State
from gateway.core.manifest.model import StrayHalt
from gateway.core.record.events import RoundStatus
from gateway.errors import Problem
from gateway.text import keyword

_MOST = 20


def unasked(state: GateState) -> tuple[Problem, ...]:
    """The signs of a halt at a gate where nobody was ever asked."""
    return () if state.halt or state.last else state.gate.unread_halts


def _settled(state: GateState) -> bool:
    undecided = (RoundStatus.PENDING, RoundStatus.WITHDRAWN)
    answer = next((round_.status for round_ in reversed(state.rounds) if round_.status not in undecided), None)
    return answer in (RoundStatus.APPROVED, RoundStatus.DISMISSED)


def unread_halts(manifest: Manifest, states: Mapping[str, GateState]) -> tuple[list[Problem], list[Problem]]:
    """The problems, then the notices. A gate that is on record as not approved holds the run without their help."""
    problems: list[Problem] = []
    notices: list[Problem] = []
    for problem, gates, excused in _signs(manifest, states):
        known = [states[gate] for gate in gates if gate in states]
        if not any(state.halt or _settled(state) for state in known):
            (notices if excused or any(state.last for state in known) else problems).append(problem)
    return problems[:_MOST], notices[:_MOST]


def _signs(manifest: Manifest, states: Mapping[str, GateState]) -> Iterator[tuple[Problem, list[str], bool]]:
    """Each with the gates that it may be about, and whether the run waits anyway."""
    for gate in manifest.gates.values():
        yield from ((replace(problem, gate=gate.id), [gate.id], False) for problem in gate.unread_halts)
    if not manifest.stray_halts:
        return
    by_word = {keyword(gate): gate for gate in (*manifest.gates, *states)}
    by_word |= {keyword(phase.id): phase.gate for phase in manifest.phases.values()}
    waits = any(state.halt and (state.pending_round or not state.current) for state in states.values())
    for stray in manifest.stray_halts:
        yield stray.problem, _gates_of(stray, by_word, manifest, states), waits


def _gates_of(
    stray: StrayHalt, by_word: Mapping[str, str], manifest: Manifest, states: Mapping[str, GateState]
) -> list[str]:
    named = [by_word[word] for word in map(keyword, stray.names) if word in by_word]
    if named or not stray.of_run:
        return named
    # It speaks of where the run stands: the phase that it has reached, or a gate that was asked there.
    started = [phase.gate for phase in manifest.phases.values() if phase.state is not State.QUEUED]
    reached = [manifest.current_gate] if manifest.current_phase else started[-1:]
    outside = (state for state in states.values() if not state.gate.phases)
    here = (
        state.id
        for state in outside
        if state.halt or (state.last and state.last.context.was_during(manifest.current_phase))
    )
    return [*reached, *here]
