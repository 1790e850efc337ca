"""Holding back a halt's request that has secrets, or hidden content that a client must not get."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from gateway.core.gate.halts import GateState
from gateway.core.gate.hidden_content import Findings, asks_a_client, blocked_by_policy, hidden_from_clients
from gateway.core.manifest import Details
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import secrets_among
from gateway.core.request.model import Artifact
from gateway.core.request.secrets import holds_secret
from gateway.core.settings import Settings
from gateway.errors import Problem


def screened(state: GateState, details: Details, settings: Settings, now: datetime) -> tuple[GateState, list[Problem]]:
    """Return the state and what holds it back. What people have been shown already is not held back again."""
    last = state.last
    was_shown = last and last.digest == state.request.digest and (state.live or not state.gate.halts)
    problems: list[Problem] = []
    if not (last and was_shown):
        state, problems = _without_secrets(state, details)
    elif not _now_asks_a_client(state, last, settings, now):
        return state, []
    hidden = _hidden_content(state, details, settings, now)
    problems += (replace(problem, line=state.line) for problem in hidden.problems)
    return replace(state, unchecked=tuple(hidden.unchecked)), problems


def _without_secrets(state: GateState, details: Details) -> tuple[GateState, list[Problem]]:
    """Take the hash off each secret file, as off one that cannot be read, so that nothing ever stores it."""
    request = state.request
    secrets = secrets_among(request.artifacts, details.artifacts, state.files)
    if secrets:
        kept = tuple(Artifact(file.path, "", 0) if file.path in secrets else file for file in request.artifacts)
        state = replace(state, request=replace(request, artifacts=kept))
    problems = [*secrets.values()]
    if holds_secret(f"{request.title} {request.summary} {request.reason}".encode(errors="replace")):
        problems.append(Problem("Its wording holds what looks like a secret.", "Take that out.", line=state.line))
    return state, problems


def _now_asks_a_client(state: GateState, shown: Round, settings: Settings, now: datetime) -> bool:
    """Say whether a request that only operators were given would go further, as after an edit of the settings."""
    if shown.status is not RoundStatus.PENDING and not state.outgrown:
        return False
    was_the_firms = settings.operator_ids.issuperset(shown.first_policy.people)
    return was_the_firms and asks_a_client(state.policy, settings, now)


def _hidden_content(state: GateState, details: Details, settings: Settings, now: datetime) -> Findings:
    rule, artifacts = settings.rule_of(state.request), state.request.artifacts
    if rule and rule.block_flags is not None:
        return blocked_by_policy(artifacts, rule.block_flags, state.files)
    if asks_a_client(state.policy, settings, now):
        return hidden_from_clients(artifacts, details.reveal, state.files)
    return Findings()
