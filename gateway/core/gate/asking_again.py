"""An approval that may have been used where this gateway cannot see it, and the round that asks for it again."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from gateway.core.gate.max_age import for_call
from gateway.core.record.events import Act, Draft, Opened, RoundStatus, start_of
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.core.settings.model import is_always_internal


def can_be_taken(round_: Round) -> bool:
    """Whether this is the approval of a call that has not run, or of a gate that is still halted."""
    return round_.status is RoundStatus.APPROVED and not round_.ended


def asked_again(approval: Round, settings: Settings, reason: str, now: datetime) -> Draft:
    """Returns the event that reopens an approved round on the same request. It needs no manifest."""
    request, start = approval.request, start_of(approval.events[0].event)
    assert start
    internal = is_always_internal(request.gate) or approval.policy.internal
    policy = settings.policy_for(
        request.engagement, request.gate, request.requested_by, call=request.call, internal=internal
    )
    start = replace(start, policy=for_call(policy, None) if request.call else policy)
    act = Act("local:gateway", "The approval gateway", reason, now)
    return Draft(Opened(start, act), approval.number + 1, approval.digest)
