"""What a command may do in a person's name.

The terminal is the agent's, so a command proves nothing about who typed it. It may answer a request, or overrule the
people who were asked, only where the policy lists `cli` under `decide_via`. The board needs a sign-in, and may always.
"""

from __future__ import annotations

from gateway.core.record.events import Via
from gateway.core.request.call import Call
from gateway.core.settings import Settings
from gateway.errors import Problem

# The agent reads this, so it does not say which setting would lift the refusal.
NOT_FROM_A_TERMINAL = Problem("This cannot be done from a terminal.", "Ask an operator.")


def terminal_refusal(settings: Settings, engagement: str, gate: str, call: Call | None, via: Via) -> Problem | None:
    """Returns the refusal for an act that comes from a command, unless this request's policy allows commands."""
    allowed = via != "cli" or settings.policy_for(engagement, gate, call=call).allows("cli")
    return None if allowed else NOT_FROM_A_TERMINAL
