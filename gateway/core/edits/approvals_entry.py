"""The manifest's `hitl_approvals` entry, which is derived from the record."""

from __future__ import annotations

from collections.abc import Mapping

from gateway.core.gate.halts import GateState
from gateway.core.manifest import KeyPath, Layout, Manifest, Place, State
from gateway.errors import Json
from gateway.text import keyword
from gateway.yamldoc import Append, Document, Edit, Map, Node, Remove, Scalar, Seq, Set, to_data
from gateway.yamldoc.lookup import Keys, node_at, text_of

_SOMETIMES = ("values", "artifact_comments", "adopted_by")
_DECISIONS = ("changes_requested", "rejected", "expired", "withdrawn", "dismissed")


def set_all(doc: Document, path: KeyPath, values: Mapping[KeyPath, Json]) -> list[Edit]:
    """Only those that differ. Each is given by its steps from `path`."""
    found = (((*path, *steps), node_at(doc, (*path, *steps)), value) for steps, value in values.items())
    return [Set(at, value) for at, node, value in found if node is None or to_data(node) != value]


def entry_edits(doc: Document, manifest: Manifest, state: GateState) -> list[Edit]:
    """What would make the gate's entry agree with its record. Empty when it does."""
    # A halt that no round answers yet must not be ended by the answer to an earlier one.
    if state.record is None or (state.halt and not state.current):
        return []
    entry: dict[str, Json] = {**state.record.outcome(), "record": state.on_disk.path}
    places = [place for place in state.gate.places if place.section == "hitl_approvals"]
    if entry["status"] in ("pending", "withdrawn"):
        places = [place for place in places if _claims_decision(place, node_at(doc, place.path))]
    elif not places:
        return _new_entry(doc, manifest, state.id, entry)
    return [edit for place in places for edit in _mend(doc, place, state.id, entry, manifest.layout)]


def _claims_decision(place: Place, node: Node | None) -> bool:
    return place.claims_approval or keyword(place.status) in _DECISIONS or bool(Keys(node).node("record"))


def _new_entry(doc: Document, manifest: Manifest, gate: str, entry: dict[str, Json]) -> list[Edit]:
    path = manifest.sections.get("hitl_approvals", ("hitl_approvals",))
    section = node_at(doc, path)
    if isinstance(section, Seq):
        return [Append(path, {"gate": gate, **entry})]
    if isinstance(section, Scalar) and text_of(section).casefold() not in ("", "none", "no", "false"):
        return []
    return [Set((*path, gate), entry)]


def _mend(doc: Document, place: Place, gate: str, entry: dict[str, Json], layout: Layout) -> list[Edit]:
    node = node_at(doc, place.path)
    if not isinstance(node, Map):
        return [Set(place.path, {"gate": gate, **entry} if isinstance(place.path[-1], int) else entry)]
    keys = Keys(node)
    status = entry["status"]
    values: dict[KeyPath, Json] = {}
    # A waiting word is the halt itself, and `pending` in its place would lift it.
    if not (status == "pending" and place.halted):
        if layout.status_is_flag and (own := layout.own_status(node)):
            values[own[0]] = layout.flag_for(State.COMPLETE) if status == "approved" else None
            values[(keys.key("status") or "status",)] = status
        else:
            values[place.status_path[len(place.path) :]] = status
    values |= {(keys.key(name) or name,): value for name, value in entry.items() if name != "status"}
    edits = set_all(doc, place.path, values)
    if keys.node("record"):
        edits += [Remove((*place.path, name)) for name in _SOMETIMES if name in node.entries and name not in entry]
    return edits
