"""Where an operator may overrule people. A script can run any command, but the board needs a sign-in."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from gateway.core.errors import Problem
from gateway.core.settings import Settings

Via = Literal["board", "cli"]


def board_only(settings: Settings, engagement: str, gates: Iterable[str], via: Via, tool: str = "") -> Problem | None:
    """Why an act that stands in for an answer at these gates, or wipes one out, cannot be done from there."""
    for gate in gates if via == "cli" else ():
        rule = settings.rule_for(engagement, gate, tool=tool)
        if rule and not rule.policy.allows("cli"):
            message = f"The policy of gate `{gate}` leaves `cli` out of `decide_via`, so this works only on the board."
            return Problem(message, "Ask an operator to do it there.")
    return None
