"""Whom an escalation brings into a stage. Nobody reads a request before the earlier stages have passed it."""

from __future__ import annotations

from collections.abc import Collection

from gateway.core.policy import Policy


def brought_in(policy: Policy, index: int, operators: Collection[str]) -> tuple[str, ...]:
    """Returns the people who may answer in this stage too, once it has waited long enough."""
    _, named = policy.escalation(index)
    return tuple(name for name in named if _own_stage(policy, index, name, operators) <= index)


def _own_stage(policy: Policy, index: int, person: str, operators: Collection[str]) -> int:
    """Returns the first stage that names the person. For someone in no stage, it is the first that they may join."""
    stages = [*enumerate(policy.stages)]
    if (own := next((place for place, stage in stages if person in stage.approvers), None)) is not None:
        return own
    if person in operators or policy.stages[index].escalate_after:
        return 0
    # The policy's `escalate` does not say which stages it means, so a client joins none that is the firm's alone.
    return next((place for place, stage in stages if not set(stage.approvers) <= set(operators)), 0)
