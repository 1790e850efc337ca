"""The interrupts of LangChain's human-in-the-loop middleware. Reading them needs no LangChain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gateway.integrations.tool_calls.pauses import PausedCall

GUARDED = "The approval gateway decides whether this call runs."
"""The description by which an interrupt says that its tool takes the approval itself."""
NOTES = "hitl_gateway"
"""The key under which the middleware adds to an interrupt what the checkpoint has to remember.

That is fields of `PausedCall`: the call's `tool_call_id`, `title` and `summary`, and the calls that it is `inside`.
"""


def calls_in(interrupt_id: str, value: Any) -> list[PausedCall]:
    """None, if it is another kind of interrupt. Its id differs from thread to thread and from turn to turn."""
    match value:
        case {"type": "tool_approval", "name": _, "args": _}:
            actions: Any = [value]
        case {"action_requests": [*actions], "review_configs": _}:
            pass
        case _:
            return []
    notes = value.get(NOTES, {})
    return [
        PausedCall.of(
            f"langchain-{interrupt_id}-{number}",
            notes.get("tool_call_id", action.get("tool_call_id", "")),
            action["name"],
            action["args"],
            guarded=action.get("description") == GUARDED,
            accepts_edits=action.get("description") == GUARDED,
            title=notes.get("title"),
            summary=notes.get("summary"),
            inside=tuple(map(PausedCall.read, notes.get("inside", ()))),
        )
        for number, action in enumerate(actions, 1)
    ]


def answer_to(value: Mapping[str, Any], refusals: Sequence[str | None]) -> Mapping[str, Any]:
    decisions = [{"type": "reject", "message": text} if text else {"type": "approve"} for text in refusals]
    return {"decisions": decisions} if "action_requests" in value else decisions[0]
