"""Telling the order in which phases were written from one that a YAML dumper made by sorting them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gateway.core.manifest.model import Phase
from gateway.core.manifest.status_words import State
from gateway.errors import Problem

_STARTED = (State.WAITING, State.RUNNING, State.COMPLETE, State.FAILED)
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")


def unknown_order(phases: Sequence[Phase], current: str) -> Problem | None:
    """For a map of phases. Sorted ids alone prove nothing, so their numbers or their statuses must disagree too."""
    ids = [phase.id for phase in phases]
    if ids != sorted(ids) and ids != sorted(ids, key=str.casefold):
        return None
    numbered = [found for name in ids if (found := _NUMBERED.match(name))]
    if len(numbered) == len(ids) and len({found[1] for found in numbered}) == 1:
        numbers = [int(found[2]) for found in numbered]
        pairs = ((phases[at - 1], phases[at]) for at in range(1, len(ids)) if numbers[at - 1] > numbers[at])
        odd = next((pair for pair in pairs if not pair[1].names_dependencies), None)
        why = f"`{odd[0].id}` stands before `{odd[1].id}`" if odd else None
    else:
        why = _out_of_turn(phases, current)
    if why is None:
        return None
    message = f"The order of the phases is unknown, so none is offered to run: they are sorted by name, and {why}."
    cure = "Write them in their order (`sort_keys=False` in PyYAML) or as a list, or give each its `depends_on`."
    return Problem(message, cure, line=phases[0].place.line)


def _out_of_turn(phases: Sequence[Phase], current: str) -> str | None:
    queued = None
    for phase in phases:
        if queued and not phase.names_dependencies and (phase.state in _STARTED or phase.id == current):
            return f"`{queued.id}`, which has not started, stands before `{phase.id}`, which the run has reached"
        if queued is None and phase.state is State.QUEUED:
            queued = phase
    return None
