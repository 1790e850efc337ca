"""All that the gateway remembers between readings, to tell whether files have stopped changing.

`core/gate/settling.py` has the rule. Callers hold the engagement's lock.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from gateway.core.gate.settling import Delays, Sighting, delay_for, news_in, pause_for
from gateway.core.gate.state import RequestState
from gateway.core.request.key import Scope
from gateway.services.reading.snapshot import Snapshot
from gateway.store.state import changing_marks

CHANGING_PACE = timedelta(seconds=1)
"""How often the files of a request that keeps changing are hashed."""


@dataclass(frozen=True, slots=True)
class Settling:
    """Where the news in one gate's files stands."""

    settled: bool = False
    again_at: datetime | None = None


@dataclass(slots=True)
class _Seen:
    restless: Sighting | None = None
    gates: dict[str, Sighting] = field(default_factory=dict)
    changing: set[str] = field(default_factory=set)


class Sightings:
    def __init__(self, delays: Delays) -> None:
        self.delays = delays
        self._scopes: dict[Scope, _Seen] = {}

    def is_at_rest(self, quiet_for: float) -> bool:
        return quiet_for >= self.delays.quiet.total_seconds()

    def note_scope(self, snapshot: Snapshot, now: datetime, *, at_rest: bool) -> bool:
        """Note whether a scope's files are being written, and say whether this reading is worth acting on.

        It is not for the first moments of writing, during which the board and the messages would only flicker.
        """
        seen = self._scopes.setdefault(snapshot.scope, _Seen())
        seen.restless = None if at_rest else Sighting.of("restless", seen.restless, now)
        for gate in seen.gates.keys() - snapshot.states.keys():
            self.forget_gate(snapshot.scope, gate)
        self._drop_if_empty(snapshot.scope)
        return at_rest or self._never_rests(seen, now)

    def note_gate(self, snapshot: Snapshot, state: RequestState, now: datetime, *, watched: bool) -> Settling:
        """Note what a gate's files say now, and return whether that has held for long enough.

        Where nothing has `watched` the files, their times show how long a halt has been the same.
        """
        if not state.is_readable or (says := news_in(state)) is None:
            self.forget_gate(snapshot.scope, state.id)
            return Settling()
        seen = self._scopes.setdefault(snapshot.scope, _Seen())
        sighting = seen.gates[state.id] = Sighting.of(says, seen.gates.get(state.id), now)
        quiet_for = snapshot.quiet_for(state)
        at_rest = self.is_at_rest(quiet_for)
        delay = delay_for(state, self.delays, at_rest=at_rest, run_halt_wait=snapshot.settings.run_halt_wait)
        due = sighting.since + delay
        if now >= due or (not watched and state.halt == "direct" and quiet_for > delay.total_seconds()):
            return Settling(settled=True)
        never_the_same = sighting.follows_another and not at_rest and self._never_rests(seen, now)
        if state.halt and (pause_for(state, self.delays) or never_the_same):
            seen.changing.add(state.id)
            changing_marks.mark(snapshot.settings.state_dir, snapshot.slug, state.id)
            return Settling(again_at=min(due, now + CHANGING_PACE))
        return Settling(again_at=due if at_rest else now + self.delays.quiet)

    def wait_after_a_write(self, scope: Scope) -> timedelta:
        """Return how long to leave a scope alone when one of its files has been written."""
        seen = self._scopes.get(scope)
        return CHANGING_PACE if seen and seen.changing else self.delays.quiet

    def forget_gate(self, scope: Scope, gate: str) -> None:
        if seen := self._scopes.get(scope):
            seen.gates.pop(gate, None)
            seen.changing.discard(gate)
            self._drop_if_empty(scope)

    def forget(self, scope: Scope) -> None:
        self._scopes.pop(scope, None)

    def _never_rests(self, seen: _Seen, now: datetime) -> bool:
        return seen.restless is not None and now - seen.restless.since >= self.delays.restless

    def _drop_if_empty(self, scope: Scope) -> None:
        if (seen := self._scopes.get(scope)) and not (seen.restless or seen.gates):
            del self._scopes[scope]
