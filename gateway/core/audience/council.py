"""Policies that would put the council's halt, which is the firm's own business, to someone outside it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase

from gateway.core.manifest import COUNCIL
from gateway.core.settings import Settings
from gateway.core.settings.model import Rule


def council_warnings(settings: Settings) -> Iterator[str]:
    """One for each policy that reaches the council's halt by a pattern. A policy that names it means it."""
    for place, rule in enumerate(settings.rules):
        # A pattern stands for the engagements that it matches.
        reached = (
            pattern
            for pattern in rule.engagements
            if not any(earlier.matches(pattern, COUNCIL, "") for earlier in settings.rules[:place])
        )
        if _covers_council(rule) and any(reached) and (warning := council_warning(rule, settings)):
            yield warning


def _covers_council(rule: Rule) -> bool:
    return not rule.tools and any(fnmatchcase(COUNCIL, pattern.casefold()) for pattern in rule.gates)


def council_warning(rule: Rule, settings: Settings) -> str | None:
    """Of a policy that applies to a council halt."""
    policy = rule.policy
    asked = {*policy.escalate_to, *(name for stage in policy.stages for name in stage.approvers)}
    if COUNCIL in map(str.casefold, rule.gates) or all(map(settings.is_operator, asked)):
        return None
    operators = [person.id for person in settings.people.values() if person.operator]
    approvers = ", ".join(name if name.isalnum() else json.dumps(name) for name in operators) or "AN_OPERATOR"
    return (
        f"The policy at line {rule.line} also matches `{COUNCIL}`, so an internal council halt goes to people who are "
        f"not operators. Put this first under `policies`: `- {{match: {{gate: {COUNCIL}}}, approvers: [{approvers}]}}`"
    )
