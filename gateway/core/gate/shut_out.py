"""People whom a gate's policy names and who cannot be asked there: deleted, misspelt, or kept to other engagements."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from gateway.core.policy import Policy
from gateway.core.record.events import PolicyChanged, Vote
from gateway.core.record.rounds import Round
from gateway.core.request.model import Request
from gateway.core.settings import Rule, Settings
from gateway.text import listing


def policy_of_open(round_: Round, settings: Settings, engagement: str) -> Policy:
    """Whoever lost access keeps an empty place, which an operator can give away. Their approval stops counting."""
    request = round_.request
    placed = {name for stage in round_.policy.stages for name in stage.approvers}
    policy = settings.policy_for(
        engagement,
        request.gate,
        request.requested_by,
        call=request.call,
        placed=placed,
        internal=round_.policy.internal,
    )
    voters = dict.fromkeys(vote.person for vote in round_.votes)
    return replace(policy, removed=tuple(name for name in voters if not settings.admits(name, engagement)))


def id_was_reused(round_: Round, settings: Settings, now: datetime) -> bool:
    """Whether someone has left since they answered in the round, and their id now belongs to a new person."""
    policies = [event.policy for _, event in round_.events_of(PolicyChanged)]

    def is_of_another_person(vote: Vote) -> bool:
        left = settings.departures.get(vote.person)
        if left and vote.at <= left <= now:
            return True
        # An entry that was deleted by hand leaves only the round's own note of it, and a name to go by.
        dropped = any(
            vote.person in policy.removed or not any(vote.person in stage.approvers for stage in policy.stages)
            for policy in policies
        )
        return (dropped or left is not None) and vote.name != settings.name_of(vote.person)

    return any(is_of_another_person(vote) for vote in round_.votes if vote.person in settings.people)


def why_too_few_operators(rule: Rule, request: Request) -> tuple[str, str]:
    """Returns a message and its cure for an internal request that the operators cannot approve in clients' place."""
    match = f"tool: {request.tool}" if request.call else f"gate: {request.gate}"
    message = (
        "Its policy does not name it, so it goes to the operators, and too few of them can give the "
        f"approvals that the policy takes ({rule.policy.needed})."
    )
    return message, f"Ask an operator to add another, or to put a policy with `match: {{{match}}}` before this one."


def why_short(rule: Rule | None, round_: Round | None, settings: Settings, engagement: str) -> tuple[str, str] | None:
    """A message and its cure, if such people are missing. It names nobody who belongs to another client."""
    stages = (*(rule.policy.stages if rule else ()), *(round_.stages if round_ else ()))
    names = [name for stage in stages for name in stage.approvers] if rule else [*_operators(settings)]
    missing = [name for name in dict.fromkeys(names) if not settings.admits(name, engagement)]
    reassign = " An operator can also reassign their place." if round_ and not round_.policy.passkey else ""
    if unknown := [f"`{name}`" for name in missing if name not in settings.people]:
        message = f"Too few of its approvers are left: `people` has no {listing(unknown, 'or')}."
        return message, f"Name someone else in its policy, or put them under `people`.{reassign}"
    if missing:
        message = f"Too few of its approvers have `{engagement}` among their `engagements`."
        return message, f"Add it there, or give this engagement a policy with other approvers.{reassign}"
    return None


def _operators(settings: Settings) -> list[str]:
    return [person.id for person in settings.people.values() if person.operator]
