"""The interrupts of LangChain's human-in-the-loop middleware. Reading them needs no LangChain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gateway.integrations.tool_calls.pauses import PausedCall

GUARDED = "The approval gateway decides whether this call runs."
"""The description by which an interrupt says that its tool takes the approval itself."""


def calls_in(interrupt_id: str, value: object) -> list[PausedCall]:
    """None, if it is another kind of interrupt. Its id differs from thread to thread and from turn to turn."""
    match value:
        case {"type": "tool_approval", "name": _, "args": _}:
            actions: Any = [value]
        case {"action_requests": [*actions], "review_configs": _}:
            pass
        case _:
            return []
    return [
        PausedCall.of(
            f"langchain-{interrupt_id}-{number}",
            action.get("tool_call_id", ""),
            action["name"],
            action["args"],
            guarded=action.get("description") == GUARDED,
        )
        for number, action in enumerate(actions, 1)
    ]


def answer_to(value: Mapping[str, Any], refusals: Sequence[str | None]) -> Mapping[str, Any]:
    decisions = [{"type": "reject", "message": text} if text else {"type": "approve"} for text in refusals]
    return {"decisions": decisions} if "action_requests" in value else decisions[0]
