"""What a gate's work is built on now, and what it was built on when a round opened."""

from __future__ import annotations

from gateway.core.manifest import Gate, Manifest, State
from gateway.core.record.input_lists import InputList, Inputs, read_list, split
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import Files, gather
from gateway.core.request.model import Artifact


def inputs_of(gate: Gate, manifest: Manifest, files: Files) -> Inputs:
    """The files of the finished phases that the gate's phases depend on, however far back, in the manifest's order."""
    queue = [phase.id for phase in gate.phases]
    reached = set(queue)
    while queue:
        found = set(manifest.phases[queue.pop()].depends_on) - reached
        reached |= found
        queue += found
    complete: dict[str, bool] = {}
    for phase in manifest.phases.values():
        if phase.id in reached and phase.gate != gate.id:
            complete[phase.gate] = complete.get(phase.gate) or phase.state is State.COMPLETE
    inputs = {}
    for other in map(manifest.gate, complete):
        finished = complete[other.id] or any(place.claims_approval for place in other.places)
        if finished and (artifacts := gather(other.details.artifacts, files)[0]):
            inputs[other.id] = {artifact.path: artifact.sha256 for artifact in artifacts}
    return inputs


class StoredInputs:
    """The stored lists, in one reading. One that is lost is made again if the files still give the same bytes."""

    def __init__(self, manifest: Manifest, files: Files) -> None:
        self._manifest, self._files = manifest, files
        self._lists: dict[Artifact, InputList] = {}
        self._whole: dict[Artifact, bool] = {}
        self._candidates: dict[Artifact, bytes] = {}
        self.remade: dict[Artifact, bytes] = {}
        """Those that were needed and are not stored."""

    def are_whole(self, round_: Round) -> bool:
        """Whether every list that the round leads to is there. If so, `self[name]` gives each."""
        name, unread = round_.earlier_inputs, []
        while name and name not in self._whole:
            unread.append(name)
            if (found := self._read(name, round_)) is None:
                break
            self._lists[name], name = found, found.earlier
        whole = name is None or self._whole.get(name, False)
        self._whole |= dict.fromkeys(unread, whole)
        return whole

    def __getitem__(self, name: Artifact) -> InputList:
        return self._lists[name]

    def _read(self, name: Artifact, round_: Round) -> InputList | None:
        if found := read_list(name, self._files.stored):
            return found
        if name not in self._candidates:
            inputs = inputs_of(self._manifest.gate(round_.request.gate), self._manifest, self._files)
            self._candidates |= split(inputs, round_.request.hashes)[1]
        if found := read_list(name, self._candidates.get):
            self.remade[name] = self._candidates[name]
        return found
