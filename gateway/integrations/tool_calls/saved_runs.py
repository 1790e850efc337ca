"""A run of a framework that has no checkpointer, carried from one process to the next as text."""

from __future__ import annotations

import asyncio
import json
import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from gateway.integrations.errors import GatewayError
from gateway.integrations.tool_calls.pauses import Approvals, PausedCall, Ticket, Words, text_for
from gateway.presentation.results import Permit


@dataclass(frozen=True, kw_only=True)
class Progress:
    done: bool
    state: str
    """Keep it, and give it to the next `advance`. It holds the whole conversation."""
    calls: tuple[Permit, ...]
    """Those that wait for a decision."""
    result: Any
    """The framework's result, or None if the agent did not run this time."""


@dataclass(frozen=True)
class Pause:
    saved: str
    """The framework's own state."""
    calls: Sequence[PausedCall]
    """With none, the run has ended."""


ENDED = Pause("", ())
Step = Callable[[Pause | None, Sequence[str | None]], Awaitable[tuple[Any, Pause]]]
"""Starts the run, or resumes it given each call's refusal. Gives the framework's result, and where it stopped."""


def new_id(framework: str) -> str:
    return f"{framework}-{uuid.uuid4().hex}"


async def drive(
    step: Step, state: str | None, approvals: Approvals, framework: str, *, title: Words, summary: Words
) -> Progress:
    """Run from the start or from `state`, until the run ends or a call has to wait for people."""

    def described(pause: Pause, tickets: Sequence[Ticket]) -> Pause:
        inside = tuple(replace(ticket.call, inside=()) for ticket in tickets if ticket.paused)
        return replace(pause, calls=[replace(_worded(call, title, summary), inside=inside) for call in pause.calls])

    if state:
        result, pause = None, _read(state, framework)
    else:
        result, pause = await step(None, ())
        pause = described(pause, ())
    waiting: tuple[Permit, ...] = ()
    while pause.calls:
        waiting, refusals = await asyncio.to_thread(approvals.ask, pause.calls)
        if waiting:
            break
        with approvals.resuming() as tickets:
            result, pause = await step(pause, refusals)
        pause = described(pause, tickets)
    state = json.dumps({"schema": f"hitl-{framework}/1", **asdict(pause)})
    return Progress(done=not pause.calls, state=state, calls=waiting, result=result)


def _worded(call: PausedCall, title: Words, summary: Words) -> PausedCall:
    if call.fault:
        return call
    args = json.loads(call.args)
    return replace(call, title=text_for(title, call.tool, args), summary=text_for(summary, call.tool, args))


def _read(state: str, framework: str) -> Pause:
    try:
        data = json.loads(state)
        if data["schema"] == f"hitl-{framework}/1":
            return Pause(data["saved"], [PausedCall.read(call) for call in data["calls"]])
    except (ValueError, LookupError, TypeError):
        pass
    raise GatewayError("This is not the state of a run.", "Give the `state` that this adapter's `advance` returned.")
