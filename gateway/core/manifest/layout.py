"""Where another tool's state file keeps the same facts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gateway.core.manifest.status_words import State
from gateway.errors import Json
from gateway.text import keyword
from gateway.yamldoc import Node, Scalar, to_data
from gateway.yamldoc.lookup import NO, YES, find

TOP_KEYS = ("client", "current_phase", "phases", "status", "blockers", "artifacts", "hitl_gates")
PHASE_KEYS: Mapping[str, tuple[str, ...]] = {
    "id": ("id", "name", "phase"),
    "name": ("name", "label"),
    "status": ("status",),
    "gate": ("gate", "hitl_gate", "gate_id"),
    "artifacts": ("artifacts", "artifact", "contract"),
    "title": ("title",),
    "summary": ("summary",),
    "depends_on": ("depends_on",),
    "validation_score": ("validation_score",),
}
_APPROVED = re.compile(r"(?<!un)(?<!not_)(?:approved|signed_?off)$")


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """Each mapping is tried before the usual name, so both kinds of file can share one folder."""

    file: str = "manifest.yaml"
    paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    phase_keys: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, State] = field(default_factory=dict)
    """Extra status words, as `keyword` spells them."""
    ignore: frozenset[str] = frozenset()
    """Keys, as `keyword` spells them, under which no halt and no file is looked for."""

    @property
    def new_file(self) -> str:
        """The name for a manifest that is not there yet."""
        return "manifest.yaml" if set("*?[") & set(self.file) else self.file

    def keys(self, role: str) -> tuple[str, ...]:
        own = self.phase_keys.get(role)
        return (own, *PHASE_KEYS[role]) if own else PHASE_KEYS[role]

    def own_status(self, node: Node | None) -> tuple[tuple[str, ...], Node] | None:
        """Where a phase or an entry has the mapped status key, which may be a path such as `hitl.status`."""
        own = self.phase_keys.get("status", "status")
        if keyword(own) == "status":
            return None
        return find(node, (own,)) or find(node, own.split("."))

    @cached_property
    def mapped_flags(self) -> Mapping[bool, State]:
        """What `words` says that true and false mean, however it spells them."""
        return {word in YES: state for word, state in self.words.items() if word in YES or word in NO}

    @cached_property
    def flags(self) -> Mapping[bool, State]:
        """What true and false mean as a status. Under a key such as `approved`, they need no `words`."""
        if self.mapped_flags or not _APPROVED.search(keyword(self.phase_keys.get("status", ""))):
            return self.mapped_flags
        return {False: State.WAITING, True: State.COMPLETE}

    @property
    def status_is_flag(self) -> bool:
        return State.WAITING in self.flags.values()

    def flag_for(self, state: State) -> bool | None:
        return next((flag for flag, meaning in self.flags.items() if meaning is state), None)

    def word_for(self, state: State, usual: str, *, own_key: bool) -> Json:
        """What to write as a status: the other tool's own word and type, where the key is its own too."""
        word = next((word for word, meaning in self.words.items() if meaning is state), None)
        if word is None or not (own_key or keyword(self.phase_keys.get("status", "status")) == "status"):
            return usual
        return word in YES if word in YES or word in NO else to_data(Scalar(word, 0, True))
