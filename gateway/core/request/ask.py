"""What an orchestrator asks at a gate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gateway.errors import Json


@dataclass(frozen=True, kw_only=True)
class Ask:
    """What an orchestrator asks. None leaves what the manifest already says."""

    gate: str
    phase: str | None = None
    title: str | None = None
    summary: str | None = None
    artifacts: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    reveal: Sequence[str] | None = None
    fields: Sequence[Mapping[str, Json]] | None = None
    refs: Mapping[str, str] | None = None
    requested_by: str | None = None
    expire_after: str | None = None
    attempt: str | None = None
    """With one, the same ask never asks twice, whatever became of it."""

    def wording(self) -> dict[str, Json]:
        given: dict[str, Json] = {
            "title": self.title,
            "summary": self.summary,
            "artifacts": None if self.artifacts is None else [*self.artifacts],
            "exclude": None if self.exclude is None else [*self.exclude],
            "reveal": None if self.reveal is None else [*self.reveal],
            "fields": None if self.fields is None else [dict(field) for field in self.fields],
            "refs": None if self.refs is None else {**self.refs},
            "requested_by": self.requested_by,
            "expire_after": self.expire_after,
        }
        return {key: value for key, value in given.items() if value is not None}
