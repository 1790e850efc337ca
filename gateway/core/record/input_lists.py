"""A round's inputs, stored so that a long chain of gates does not repeat them in every record.

The record keeps those of the nearest gates. The others are in stored lists, each of which names the one before it by
hash, as the record names the newest. Rounds that were built on the same bytes thereby share their lists.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from gateway.core.request.model import Artifact
from gateway.errors import Json

Inputs: TypeAlias = Mapping[str, Mapping[str, str]]
"""By the gate of each phase that work was built on, the hash of each of its files."""
GATES_PER_LIST = 16


@dataclass(frozen=True, slots=True)
class InputList:
    inputs: Inputs
    earlier: Artifact | None = None
    """The stored list that has the rest."""


def earlier_json(earlier: Artifact | None) -> dict[str, Json]:
    return {"earlier_inputs": {"sha256": earlier.sha256, "size": earlier.size}} if earlier else {}


def earlier_from_json(data: Mapping[str, Any]) -> Artifact | None:
    if "earlier_inputs" not in data:
        return None
    return _stored_as(str(data["earlier_inputs"]["sha256"]), int(data["earlier_inputs"]["size"]))


def _stored_as(sha256: str, size: int) -> Artifact:
    return Artifact("a list of earlier inputs", sha256, size)


def split(inputs: Inputs, own: Collection[str]) -> tuple[InputList, dict[Artifact, bytes]]:
    """What goes into the record, and the lists to store, oldest first. `own` are the paths of the round's artifacts."""
    gates = list(inputs)
    stored: dict[Artifact, bytes] = {}
    earlier, start = None, 0
    while len(gates) - start > GATES_PER_LIST:
        # The request has the hashes of its own files. Here, one that every phase rewrites would make every list new.
        part = {
            gate: {path: "" if path in own else sha256 for path, sha256 in inputs[gate].items()}
            for gate in gates[start : start + GATES_PER_LIST]
        }
        data = json.dumps({"inputs": part, **earlier_json(earlier)}, sort_keys=True, separators=(",", ":")).encode()
        earlier, start = _stored_as(hashlib.sha256(data).hexdigest(), len(data)), start + GATES_PER_LIST
        stored[earlier] = data
    return InputList({gate: inputs[gate] for gate in gates[start:]}, earlier), stored


def read_list(name: Artifact, read: Callable[[Artifact], bytes | None]) -> InputList | None:
    """None unless `read` gives the very bytes that were signed for."""
    data = read(name)
    if data is None or hashlib.sha256(data).hexdigest() != name.sha256:
        return None
    found = json.loads(data)
    return InputList(found["inputs"], earlier_from_json(found))
