"""The people whom an operator may see and choose. One who has only some engagements learns of no other client's."""

from __future__ import annotations

from dataclasses import replace

from gateway.core.settings import Person, Rule, Settings


def known_to(operator: Person, engagement: str, settings: Settings) -> list[str]:
    """Returns those of the engagement's people that this operator may give a place to."""
    people = settings.people_of(engagement)
    if not operator.bounded:
        return people
    own = (rule for rule in settings.rules if operator.oversees(replace(operator, engagements=rule.engagements)))
    named = {name for rule in (*_rules_for(engagement, settings), *own) for name in rule.policy.people}
    return [name for name in people if name in named or settings.is_operator(name)]


def _rules_for(engagement: str, settings: Settings) -> list[Rule]:
    """Returns the policies that can apply there. After one for every gate, only those that name a tool still can."""
    rules: list[Rule] = []
    for rule in settings.rules:
        shadowed = not rule.tools and any("*" in earlier.gates and not earlier.tools for earlier in rules)
        if rule.covers_engagement(engagement) and not shadowed:
            rules.append(rule)
    return rules


def whose(person_id: str, settings: Settings) -> tuple[str, ...]:
    """Returns the patterns of the engagements that a person belongs to. `*` is all, and none is no policy."""
    person = settings.people[person_id]
    if person.bounded:
        return person.engagements
    rules = (rule for rule in settings.rules if person_id in rule.policy.people)
    return tuple(dict.fromkeys(pattern for rule in rules for pattern in rule.engagements))
