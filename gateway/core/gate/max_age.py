"""How long an approval counts after it was given."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta

from gateway.core.policy import Policy
from gateway.core.record.events import RoundStatus
from gateway.core.record.rounds import Round

CALL_MAX_AGE = timedelta(days=7)


def for_call(policy: Policy, open_round: Round | None) -> Policy:
    """Adds the default `max_age` of a call. A round that was opened without any limit keeps none."""
    unlimited = open_round is not None and open_round.policy.max_age is None
    return policy if policy.max_age or unlimited else replace(policy, max_age=CALL_MAX_AGE)


def lapses_at(approval: Round, max_age: timedelta | None) -> datetime | None:
    """Returns when an approved round stops counting. `max_age` is what the settings say now.

    A call is also held to the limit that its round has, so that a `stop` does not turn into `proceed` again.
    """
    limits = [limit for limit in (max_age, approval.policy.max_age if approval.request.call else None) if limit]
    former = approval.adoption.former if approval.adoption else None
    given_at = former.decided_at if former and former.decided_at else approval.decided_at
    return given_at + min(limits) if limits and given_at and approval.status is RoundStatus.APPROVED else None
