"""Which of the files that an approval was built on have changed since. Each is looked at once for all approvals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gateway.core.gate.halts import GateState
from gateway.core.gate.inputs import StoredInputs
from gateway.core.record.input_lists import Inputs
from gateway.core.record.rounds import Round
from gateway.core.request.artifacts import Files, gather
from gateway.core.request.litter import is_left_out
from gateway.core.request.model import Artifact


def hash_now(path: str, files: Files) -> str:
    artifact = files.artifact(path)
    return artifact.sha256 if isinstance(artifact, Artifact) else ""


def as_listed_for(approval: Round, state: GateState, files: Files) -> Sequence[Artifact]:
    """What is there now, under the patterns that were approved: a later `exclude` must hide nothing."""
    if approval.digest == state.request.digest or not state.gate.details.artifacts:
        return state.request.artifacts
    refs = (replace(ref, exclude=approval.request.exclude) for ref in state.gate.details.artifacts)
    return gather(refs, files)[0]


class MovedInputs:
    def __init__(self, states: Mapping[str, GateState], files: Files, stored: StoredInputs) -> None:
        self._states, self._files, self._stored = states, files, stored
        self._by_gate: dict[str, tuple[Mapping[str, str], set[str]]] = {}
        self._by_list: dict[Artifact | None, set[str]] = {None: set()}

    def since(self, approval: Round) -> set[str] | None:
        """None if it is no longer known what they all were."""
        if not self._stored.are_whole(approval):
            return None
        name, unseen = approval.earlier_inputs, []
        while name and name not in self._by_list:
            unseen.append(name)
            name = self._stored[name].earlier
        for name in reversed(unseen):
            found = self._stored[name]
            self._by_list[name] = self._among(found.inputs) | self._by_list[found.earlier]
        return self._among(approval.inputs) | self._by_list[approval.earlier_inputs]

    def _among(self, inputs: Inputs) -> set[str]:
        moved: set[str] = set()
        for gate, then in inputs.items():
            if gate not in self._by_gate or self._by_gate[gate][0] != then:
                self._by_gate[gate] = then, self._of_gate(gate, then)
            moved |= self._by_gate[gate][1]
        return moved

    def _of_gate(self, gate: str, then: Mapping[str, str]) -> set[str]:
        """Where no gate fixes a phase's list of files, later work may add to it, as to a shared folder."""
        state = self._states.get(gate)
        listed = as_listed_for(state.last, state, self._files) if state and state.last else None
        moved = set() if listed is None else then.keys() ^ {artifact.path for artifact in listed}
        moved |= {path for path, sha256 in then.items() if sha256 and hash_now(path, self._files) != sha256}
        return {path for path in moved if not self._is_litter(path)}

    def _is_litter(self, path: str) -> bool:
        """Also once it has gone, as a lock file does."""
        artifact = self._files.artifact(path)
        return is_left_out(path, artifact.size if isinstance(artifact, Artifact) else 0)
