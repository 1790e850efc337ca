"""Why someone who was sent a round has no part in it any more."""

from __future__ import annotations

from collections.abc import Sequence

from gateway.core.record.rounds import Round
from gateway.core.record.threads import versions
from gateway.core.settings import Settings


def why_turn_ended(rounds: Sequence[Round], round_: Round, person: str, settings: Settings) -> str:
    """It names nobody but the colleague for whom they stood in, since they may not see the request."""
    if any(old == person for old, _ in round_.reassigned):
        return "Your place was given to someone else."
    *earlier, _ = versions(rounds, round_)
    if any(person in names for round_ in earlier for names in round_.escalated.values()):
        return "It was passed to you after a wait. It has changed since, and has gone back to its first reviewers."
    for name in round_.tally.awaited:
        if (colleague := settings.people.get(name)) and colleague.delegate == person:
            return f"You were standing in for {colleague.name}, who is back and answers it instead."
    return "It is waiting for other people."
