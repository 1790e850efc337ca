"""Delegates and escalations that the settings promise, and that cannot be asked since one person counts once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from gateway.core.audience.escalation import brought_in
from gateway.core.audience.seats import seats, stand_in
from gateway.core.policy import Policy, Tally, can_be_met
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings


def unasked_in(round_: Round, settings: Settings, now: datetime) -> Iterator[str]:
    """Of a round that is open."""
    tally, places, name_of = round_.tally, seats(round_, settings, now), settings.name_of
    if tally.stage is None or round_.policy.passkey:
        return
    engagement, rule = round_.request.engagement, settings.rule_of(round_.request)
    if rule and (to := _escalated_to(rule.policy)) and not any(settings.admits(name, engagement) for name in to):
        yield "Nobody under `escalate` has access to this engagement, so it cannot be escalated. Change `escalate`."
    present = [person for person in places if not settings.people[person].is_away(now)]
    if len(tally.filled[tally.stage]) + len(present) < tally.stages[tally.stage].quorum:
        for person, seat in places.items():
            delegate = stand_in(person, settings, now)
            away = settings.people[person]
            if away.is_away(now) and away.delegate and not settings.admits(delegate or away.delegate, engagement):
                yield (
                    f"{away.name} is away until {away.away_until}, and the delegate has no access to this engagement. "
                    "Reassign the place, or name another `delegate`."
                )
            elif delegate and not any(other.on_behalf_of == person for other in places.values()):
                why = "made the request" if delegate in round_.policy.barred else "has a place already"
                if round_.policy.internal and away.operator and not settings.is_operator(delegate):
                    why = "is not an operator"
                yield (
                    f"{name_of(seat.person)} is away until {settings.people[person].away_until}, and the delegate, "
                    f"{name_of(delegate)}, {why}. Reassign the place, or name another `delegate`."
                )
    after, named = round_.policy.escalation(tally.stage)
    if after and now >= round_.stage_since + after:
        let_in = brought_in(round_.policy, tally.stage, settings.operator_ids)
        for person in (person for person in named if person not in let_in):
            yield (
                f"The escalation did not reach {name_of(person)}, whose own stage is a later one. "
                "Write `escalate` on each stage that should have one."
            )
    for person in round_.escalated.get(tally.stage, ()):
        if person in named and (why := why_not_brought_in(round_, person)):
            yield f"The escalation did not reach {name_of(person)}, who {why}. Reassign a place, or change `escalate`."


def why_not_brought_in(round_: Round, person: str) -> str:
    """Why an escalation to this person asks nothing of them. Empty if it does."""
    tally = round_.tally
    answered = {vote.person for vote in round_.approvals}
    if person in answered or person in tally.counted:
        return "has approved already"
    if tally.stage is None or person not in tally.awaited:
        return ""
    fits = Tally.of(tally.stages, [*tally.counted, person]).can_finish(answered)
    return "" if fits or not tally.can_finish(answered) else "is needed in a later stage"


def unasked_under(policy: Policy, settings: Settings, now: datetime) -> Iterator[str]:
    """What would happen to any round under this policy."""
    name_of, stages = settings.name_of, policy.stages
    named = dict.fromkeys(name for stage in stages for name in stage.approvers)
    delegates = {name: delegate for name in named if (delegate := stand_in(name, settings, now))}
    covered = [
        replace(stage, approvers=tuple(delegates.get(name, name) for name in stage.approvers)) for stage in stages
    ]
    if not can_be_met(covered):
        for name, delegate in delegates.items():
            if delegate in named or [*delegates.values()].count(delegate) > 1:
                yield (
                    f"{name_of(name)} is away until {settings.people[name].away_until}, and the delegate, "
                    f"{name_of(delegate)}, has a place already, so requests wait. Name another `delegate`."
                )
    for name in policy.escalate_to:
        if any(name in stage.approvers for stage in stages[:-1]):
            yield (
                f"An escalation cannot ask {name_of(name)}, who may have approved an earlier stage. "
                "Escalate to someone who is in no stage."
            )
    for index, stage in enumerate(stages):
        let_in = brought_in(policy, index, settings.operator_ids)
        for name in (name for name in policy.escalation(index)[1] if name not in let_in):
            yield (
                f"An escalation does not bring {name_of(name)} into the stage {stage.name or index + 1}, which comes "
                "before their own. Write `escalate` on each stage that should have one."
            )


def _escalated_to(policy: Policy) -> list[str]:
    return [name for index in range(len(policy.stages)) for name in policy.escalation(index)[1]]
