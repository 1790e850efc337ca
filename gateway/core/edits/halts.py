"""The manifest edits that ask at a gate, and those that end its halt."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gateway.core.check.verdict import VerdictStatus
from gateway.core.edits.approvals_entry import entry_edits, set_all
from gateway.core.gate.halts import GateState
from gateway.core.manifest import KeyPath, Layout, Manifest, Place, State
from gateway.core.manifest.details import artifact_refs
from gateway.core.manifest.statuses import new_halt, status_values
from gateway.core.record.events import RoundStatus
from gateway.core.request.ask import Ask
from gateway.errors import HitlError, Json
from gateway.text import keyword, nearest
from gateway.yamldoc import Append, Document, Edit, Map, Node, Seq, Set, to_data
from gateway.yamldoc.lookup import Keys, node_at


@dataclass(frozen=True)
class Editor:
    doc: Document
    manifest: Manifest | None
    """None while the file has no phases or gates."""
    layout: Layout

    def ask(self, ask: Ask, state: GateState, status: VerdictStatus) -> list[Edit]:
        """`status` is the gate's verdict."""
        place = self._target(ask, state)
        values = ask.wording()
        if place and ask.phase and self.manifest and self.manifest.phases[ask.phase].gate != ask.gate:
            values["gate"] = ask.gate
        reworded = bool(self._set(place, values)) if place else bool(ask.phase) or _rewords(ask, state)
        last = state.last
        undecided = (
            state.current.status is RoundStatus.PENDING if state.current else bool(state.gate.halts and not last)
        )
        undecided = undecided and status is not VerdictStatus.WITHDRAWN
        if ask.attempt is not None:
            if last and last.request.attempt == ask.attempt and not reworded:
                return []
            values["attempt"] = int(ask.attempt) if re.fullmatch(r"[1-9][0-9]{0,8}", ask.attempt) else ask.attempt
        elif not reworded and (undecided or (status is VerdictStatus.APPROVED and not state.taken)):
            return []
        elif not state.gate.halts or _answered(state):
            numbers = re.findall(r"[0-9]{1,9}", f"{state.request.attempt} {last.request.attempt if last else ''}")
            highest = max(map(int, numbers), default=1)
            values["attempt"] = highest + 1 if last or state.withdrawing else highest
        if place is None:
            return self._create(ask, values)
        if place.halted:
            return self._set(place, values)
        # Only a phase that names its gate is held to it if the halt is overwritten before a gateway sees it.
        if any(phase.place is place and not phase.names_gate for phase in state.gate.phases):
            values["gate"] = ask.gate
        return self._set(place, values, State.WAITING)

    def _target(self, ask: Ask, state: GateState) -> Place | None:
        if ask.phase is None:
            places = [place for place in state.gate.places if place.section in ("phases", "hitl_gates")]
            return next((place for place in places if place.halted), places[-1] if places else None)
        phase = self.manifest.phases.get(ask.phase) if self.manifest else None
        if phase and phase.gate != ask.gate and (phase.names_gate or phase.place.halted):
            raise HitlError(
                f"Phase `{phase.id}` already has the gate `{phase.gate}`.",
                f"Ask at `{phase.gate}`, or leave the phase out to make `{ask.gate}` a gate of its own.",
                line=phase.place.line,
            )
        return phase.place if phase else None

    def _create(self, ask: Ask, values: dict[str, Json]) -> list[Edit]:
        section = "phases" if ask.phase else "hitl_gates"
        sections = self.manifest.sections if self.manifest else {}
        path = sections.get(section) or self.layout.paths.get(section, (section,))
        own_keys = self.layout.phase_keys if path == self.layout.paths.get(section, path) else {}
        named: dict[str, Json] = {"gate": ask.gate} if ask.phase else {}
        entry = new_halt(self.layout, own_keys=bool(own_keys))
        entry |= {own_keys.get(key, key): value for key, value in {**named, **values}.items()}
        edits: list[Edit] = []
        if ask.phase and "current_phase" not in sections:
            edits.append(Set(self.layout.paths.get("current_phase", ("current_phase",)), ask.phase))
        if isinstance(node_at(self.doc, path), Seq):
            id_key = own_keys.get("id", "id") if ask.phase else "gate"
            return [*edits, Append(path, {id_key: ask.phase or ask.gate, **entry})]
        return [*edits, Set((*path, ask.phase or ask.gate), entry)]

    def _set(self, place: Place, values: Mapping[str, Json], state: State | None = None) -> list[Edit]:
        """Only what differs."""
        node = node_at(self.doc, place.path)
        status = status_values(node, state, self.layout) if state else {}
        if not isinstance(node, Map):
            return self._set_bare(place, {"status": status["status",], **values} if status else values)
        keys = Keys(node)
        edits = set_all(self.doc, place.path, status)
        for name, value in values.items():
            spellings = self.layout.keys(name) if name in ("gate", "artifacts", "title", "summary") else (name,)
            key = keys.key(*spellings) or name
            if name == "artifacts" and key in node.entries and isinstance(value, list):
                edits += _relist((*place.path, key), node.entries[key], value)
            elif key not in node.entries or to_data(node.entries[key]) != value:
                edits.append(Set((*place.path, key), value))
        return edits

    def _set_bare(self, place: Place, values: Mapping[str, Json]) -> list[Edit]:
        """For `design: done`, and for a list item that is only an id."""
        if not values:
            return []
        if isinstance(place.path[-1], int):
            item = node_at(self.doc, place.path)
            return [Set(place.path, {"id": to_data(item) if item else None, **values})]
        if values.keys() == {"status"}:
            return [Set(place.path, values["status"])]
        return [Set(place.path, {"status": to_data(node_at(self.doc, place.path)) if place.status else None, **values})]

    def resume(self, state: GateState, others: Sequence[GateState]) -> list[Edit]:
        """End the halt of a gate whose last round is approved, asks for changes or was cancelled."""
        if self.manifest is None or state.last is None:
            return []
        approved = state.last.status is RoundStatus.APPROVED
        outcome = State.COMPLETE if approved else State.RUNNING
        edits = [edit for place in self._to_move(state, approved, self.manifest) for edit in self.move(place, outcome)]
        run = self.manifest.run
        # Lifting the top-level halt would withdraw a round that nothing else holds open.
        held = any(other.halt == "run_alone" or (other.halt == "run" and other.open_round) for other in others)
        own = state.halt or state.last.context.was_during(self.manifest.current_phase)
        if run and run.halted and own and not held:
            edits += self.move(run, State.RUNNING)
        return edits + entry_edits(self.doc, self.manifest, state)

    @staticmethod
    def _to_move(state: GateState, approved: bool, manifest: Manifest) -> Iterator[Place]:
        current = manifest.phases.get(manifest.current_phase)
        for place in state.gate.places:
            if place.section == "hitl_approvals":
                continue
            if place.halted:
                yield place
            elif place.section == "phases" and approved:
                # A phase that has not started is only let through by its gate, and is still to be done.
                is_current = current is not None and place is current.place
                if place.state is State.RUNNING or (is_current and place.state is State.UNKNOWN):
                    yield place
            elif not approved and place.state is State.COMPLETE and not state.gate.halts:
                yield place

    def move(self, place: Place, state: State) -> list[Edit]:
        """Give a place the status that means `state`."""
        if place.section == "meta_council":
            return [Set(place.path, None)]
        return self._set(place, {}, state)


def mistyped_phase(ask: Ask, manifest: Manifest | None) -> list[str]:
    """A notice if the ask adds a phase whose id is nearly that of another. `manifest` is the one before the ask."""
    if not ask.phase or manifest is None or ask.phase in manifest.phases:
        return []
    word = keyword(ask.phase)
    known = {keyword(name): phase.id for phase in manifest.phases.values() for name in (phase.name, phase.id)}
    # `wave-2` after `wave-1` is no slip.
    alike = (name for name in known if name == word or re.sub(r"\d+", "", name) != re.sub(r"\d+", "", word))
    if (meant := nearest(word, alike, cutoff=0.75)) is None:
        return []
    return [f"There was no phase `{ask.phase}`, so it was added. Did you mean `{known[meant]}`?"]


def _relist(path: KeyPath, node: Node, wanted: list[Json]) -> list[Edit]:
    """Paths that stay keep their names, hashes and comments."""
    listed = [ref.path for ref in artifact_refs(node)]
    added = [item for item in wanted if item not in listed]
    if any(item not in wanted for item in listed) or (added and not isinstance(node, Seq)):
        return [Set(path, wanted)]
    return [Append(path, item) for item in added]


def _rewords(ask: Ask, state: GateState) -> bool:
    """For a gate that is described only where `request` does not write."""
    details = state.gate.details
    said: dict[str, Json] = {
        "title": details.title,
        "summary": details.summary,
        "artifacts": [ref.path for ref in details.artifacts],
        "exclude": [*details.exclude],
        "reveal": [*details.reveal],
        "refs": {**details.refs},
        "requested_by": details.requested_by,
        "expire_after": details.expire_after,
    }
    return any(said.get(key) != value for key, value in ask.wording().items())


def _answered(state: GateState) -> bool:
    """Whether the attempt that the manifest names is over."""
    last = state.last
    over = last is not None and (state.live is None or last.status is not RoundStatus.PENDING)
    return state.withdrawing or (over and last is not None and last.request.attempt == state.request.attempt)
