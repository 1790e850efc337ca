"""What at a gate or a call is worth waking an agent for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from gateway.presentation.results import Gate, Permit

_DECIDED = ("approved", "changes_requested", "rejected", "expired", "dismissed")


@dataclass(frozen=True)
class News:
    gate: str
    name: str
    """The same each time that this news is read, and different for any other at its gate."""
    event: Literal["decision", "question"]
    question: str = ""


def news_at(gate: Gate) -> Iterator[News]:
    if not gate.asked:
        return
    if gate.status in _DECIDED:
        # After a retraction the same round can be decided in the same way within the same second.
        name = f"{gate.round} {gate.retractions} {gate.status} {gate.decided_at} {gate.digest}"
        yield News(gate.gate, name, "decision")
    elif gate.status == "pending":
        for question in gate.questions:
            if question.answer is None:
                yield News(gate.gate, f"{question.id} {question.asked_at}", "question", question.id)


def is_history(gate: Gate, began: str | None) -> bool:
    """Whether its decision was taken before following `began`, which is None if that is now."""
    taken = gate.taken or not (gate.halted or isinstance(gate, Permit))
    return taken and (began is None or (gate.decided_at or "") < began)
