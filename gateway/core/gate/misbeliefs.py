"""Notices of what an orchestrator may wrongly believe that reviewers see, or that the gateway heeds."""

from __future__ import annotations

from collections.abc import Iterator

from gateway.core.gate.hidden_content import unchecked_notice
from gateway.core.gate.state import GateState
from gateway.core.settings import Settings
from gateway.core.times import parse_duration
from gateway.errors import Problem
from gateway.text import listing


def notices_for(state: GateState, settings: Settings) -> Iterator[Problem]:
    requested_by, filed = state.request.requested_by, state.filed
    if requested_by and state.gate.halts and not settings.requesters(requested_by):
        said = f"Gate `{state.id}` is requested by `{requested_by[:100]}`, who is none of the people in the settings."
        cure = "Nobody is kept from approving it. If it is a reviewer, give their id."
        yield Problem(said, cure, line=state.gate.line)
    for field in (one for one in state.gate.details.fields if one.unheeded) if state.gate.halts else ():
        said = f"The field `{field.id}` has {listing(f'`{key}`' for key in field.unheeded)}, which is not enforced."
        yield Problem(said, "Check that yourself, or use a constraint that the manual lists.", line=state.gate.line)
    if state.pending_round or (state.halt and not state.current):
        yield from _unheeded_deadline(state)
    unchecked = state.pending_round.context.unchecked if state.pending_round else ()
    if state.halt and (unchecked := state.unchecked or unchecked):
        yield unchecked_notice(unchecked)
    for path in filed.set_aside:
        said = f"{filed.path} is where the gateway keeps its record. What was written there is now in this file."
        cure = "No reviewer sees it: put the question in the halt's `title` and `summary`, and remove this file."
        yield Problem(said, cure, path)
    if filed.earlier:
        status = filed.earlier.last.status.words
        yield Problem(f"Gate `{state.id}` was {status} in an earlier folder of this name. That does not count here.")


def _unheeded_deadline(state: GateState) -> Iterator[Problem]:
    wanted, most = parse_duration(state.request.expire_after), state.policy.expire_after
    if state.current and wanted != parse_duration(state.current.request.expire_after):
        yield Problem("A deadline stays as its round opened.", "For another `expire_after`, give a new `attempt`.")
    elif wanted and most and wanted > most:
        yield Problem("`expire_after` is longer than the policy's, so the policy's applies.")
