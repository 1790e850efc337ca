"""Notices of what an orchestrator may wrongly believe that reviewers see, or that the gateway heeds."""

from __future__ import annotations

from collections.abc import Iterator

from gateway.core.gate.halts import GateState
from gateway.core.gate.hidden_content import unchecked_notice
from gateway.core.gate.state import RequestState
from gateway.core.settings import Settings
from gateway.core.times import parse_duration
from gateway.errors import Problem
from gateway.text import listing


def notices_for(state: RequestState, settings: Settings) -> Iterator[Problem]:
    """Yield the notices that a request from either source can have."""
    requested_by, on_disk = state.request.requested_by, state.on_disk
    if requested_by and state.halt == "direct" and not settings.requesters(requested_by):
        said = f"{state.subject} is requested by `{requested_by[:100]}`, who is none of the people in the settings."
        yield Problem(said, "Nobody is kept from approving it. If it is a reviewer, give their id.", line=state.line)
    if state.pending_round or (state.halt and not state.current):
        yield from _unheeded_deadline(state)
    if on_disk.earlier:
        status = on_disk.earlier.last.status.words
        yield Problem(f"{state.subject} was {status} in an earlier folder of this name. That does not count here.")


def notices_for_halt(state: GateState) -> Iterator[Problem]:
    """Yield the notices that only a gate can have."""
    for field in state.gate.details.fields if state.gate.halts else ():
        if field.unheeded:
            keys = listing(f"`{key}`" for key in field.unheeded)
            cure = "Check that yourself, or use a constraint that the manual lists."
            yield Problem(f"The field `{field.id}` has {keys}, which is not enforced.", cure, line=state.line)
    unchecked = state.unchecked or (state.pending_round.context.unchecked if state.pending_round else ())
    if state.halt and unchecked:
        yield unchecked_notice(unchecked)
    for path in state.on_disk.set_aside:
        said = (
            f"{state.on_disk.path} is where the gateway keeps its record. What was written there is now in this file."
        )
        cure = "No reviewer sees it: put the question in the halt's `title` and `summary`, and remove this file."
        yield Problem(said, cure, path)


def _unheeded_deadline(state: RequestState) -> Iterator[Problem]:
    wanted, most = parse_duration(state.request.expire_after), state.policy.expire_after
    if state.current and wanted != parse_duration(state.current.request.expire_after):
        yield Problem("A deadline stays as its round opened.", "For another `expire_after`, give a new `attempt`.")
    elif wanted and most and wanted > most:
        yield Problem("`expire_after` is longer than the policy's, so the policy's applies.")
