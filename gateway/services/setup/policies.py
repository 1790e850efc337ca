"""The policies that setting up writes."""

from __future__ import annotations

from gateway.core.errors import HitlError
from gateway.core.manifest import COUNCIL
from gateway.core.settings import Rule, Settings
from gateway.core.settings.policy_edits import with_policy
from gateway.core.yamldoc import Document, parse, splice
from gateway.core.yamldoc.lookup import Keys, items_of
from gateway.services.settings_edits import additions

_ANY = "\0"
"""A name that only a pattern for everything matches."""


def _council_rule(settings: Settings) -> int | None:
    everywhere = (index for index, rule in enumerate(settings.rules) if rule.engagements == ("*",))
    return next((index for index in everywhere if COUNCIL in settings.rules[index].gates), None)


def route_council(doc: Document, settings: Settings) -> bytes:
    """A council halt is about the run itself, which is no client's business. A policy that names the gate stays."""
    operators = [person.id for person in settings.people.values() if person.operator]
    if _council_rule(settings) is not None or not operators:
        return doc.data
    index = next((n for n, rule in enumerate(settings.rules) if COUNCIL not in rule.gates), len(settings.rules))
    return with_policy(doc, index, {"match": {"gate": COUNCIL}, "approvers": [*operators]})


def join_operators(doc: Document, settings: Settings, person: str) -> bytes:
    """Where council halts or every tool call go to all the operators, they go to a new one too."""
    others = {one.id for one in settings.people.values() if one.operator} - {person}
    for index, rule in enumerate(settings.rules):
        is_theirs = [set(stage.approvers) for stage in rule.policy.stages] == [others]
        if is_theirs and (index == _council_rule(settings) or rule.tools == ("*",)):
            doc = parse(_join(doc, rule, index, person))
    return doc.data


def route_calls(doc: Document, settings: Settings, person: str, pattern: str) -> bytes:
    """An agent's tool calls that no policy covers go to the operators. A client's new policy must not take them."""
    operators = [one.id for one in settings.operators]
    if person in operators or not operators or settings.rule_for(pattern, _ANY, tool=_ANY):
        return doc.data
    last = len(settings.rules)
    return with_policy(doc, last, {"match": {"engagement": pattern, "tool": "*"}, "approvers": [*operators]})


def let_approve(doc: Document, settings: Settings, person: str, pattern: str) -> bytes:
    """Join the policy for exactly these engagements, or add one ahead of any wider policy that would take them."""
    for index, rule in enumerate(settings.rules):
        if (rule.engagements, rule.gates, rule.tools) == ((pattern,), ("*",), ()):
            return _join(doc, rule, index, person)
        if rule.matches(pattern, _ANY):
            break
    else:
        index = len(settings.rules)
    return with_policy(doc, index, {"match": {"engagement": pattern}, "approvers": [person]})


def _join(doc: Document, rule: Rule, index: int, person: str) -> bytes:
    if any(person in stage.approvers for stage in rule.policy.stages):
        return doc.data
    if Keys(items_of(Keys(doc.root).node("policies"))[index]).node("stages"):
        raise HitlError("This policy has stages.", "Add the person to one of them by hand.", line=rule.line)
    return splice(doc, additions(doc.root, ("policies", index, "approvers"), [person]))
