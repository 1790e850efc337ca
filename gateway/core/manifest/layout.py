"""Where another tool's state file keeps the same facts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from gateway.core.manifest.status_words import State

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


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """Each mapping is tried before the usual name, so both kinds of file can share one folder."""

    file: str = "manifest.yaml"
    paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    phase_keys: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, State] = field(default_factory=dict)
    """Extra status words, as `keyword` spells them."""

    @property
    def new_file(self) -> str:
        """The name for a manifest that is not there yet."""
        return "manifest.yaml" if set("*?[") & set(self.file) else self.file

    def keys(self, role: str) -> tuple[str, ...]:
        own = self.phase_keys.get(role)
        return (own, *PHASE_KEYS[role]) if own else PHASE_KEYS[role]

    def word_for(self, state: State, usual: str, status_key: object) -> str:
        """The word to write under `status_key`: the other tool's own, where the key is its own too."""
        own = (word for word, meaning in self.words.items() if meaning is state)
        return next(own, usual) if status_key == self.phase_keys.get("status", "status") else usual
