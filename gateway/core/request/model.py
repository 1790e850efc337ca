"""What a reviewer is asked, and the digest that ties an answer to it."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import rfc8785

from gateway.core.request.call import Call
from gateway.core.request.fields import Field
from gateway.core.request.key import CallKey, Key, key_named
from gateway.errors import Json


def canonical(data: Mapping[str, Any]) -> bytes:
    return rfc8785.dumps(dict(data))


def hash_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


@dataclass(frozen=True, slots=True)
class Artifact:
    path: str
    sha256: str
    """Empty for one that could not be read."""
    size: int

    def to_json(self) -> dict[str, Json]:
        return {"path": self.path, "sha256": self.sha256, "size": self.size}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Artifact:
        path, sha256, size = data["path"], data["sha256"], data["size"]
        if not (isinstance(path, str) and isinstance(sha256, str) and isinstance(size, int)):
            raise TypeError(data)
        return cls(path, sha256, size)


@dataclass(frozen=True, kw_only=True)
class Request:
    engagement: str
    gate: str
    title: str = ""
    summary: str = ""
    reason: str = ""
    attempt: str = ""
    requested_at: str = ""
    fields: tuple[Field, ...] = ()
    artifacts: tuple[Artifact, ...] = ()
    exclude: tuple[str, ...] = ()
    """Patterns for what its folders hold and reviewers are not shown."""
    requested_by: str = ""
    refs: Mapping[str, str] = field(default_factory=dict)
    expire_after: str = ""
    """The caller's own deadline. Like `requested_by`, it is no part of the digest and stays as the round opened."""
    call: Call | None = None
    accepts_edits: bool = False
    """The caller will make the call with other arguments, if the approver edits them."""

    @property
    def tool(self) -> str:
        return self.call.tool if self.call else ""

    @property
    def key(self) -> Key:
        return key_named(self.gate)

    @property
    def own_id(self) -> str:
        """The id that its caller knows it by."""
        return self.call.id if self.call else self.gate

    @property
    def short_name(self) -> str:
        """Its name in a list, such as "gate launch" or "call r-1"."""
        return f"{'call' if self.call else 'gate'} {self.own_id}"

    @property
    def label(self) -> str:
        """Its name in a sentence, such as "gate `launch`" or "call `r-1` of `refund`"."""
        if self.call:
            return f"call `{self.call.id}` of `{self.call.tool}`"
        return "this call" if isinstance(self.key, CallKey) else f"gate `{self.gate}`"

    @property
    def subject(self) -> str:
        """Its label at the start of a sentence."""
        return self.label[0].upper() + self.label[1:]

    @property
    def hashes(self) -> dict[str, str]:
        return {artifact.path: artifact.sha256 for artifact in self.artifacts}

    @property
    def fields_as_first_read(self) -> tuple[Field, ...]:
        return tuple(field.as_first_read for field in self.fields)

    @cached_property
    def digest(self) -> str:
        return hash_of(canonical({**self._wording(), "artifacts": self.hashes}))

    def _wording(self) -> dict[str, Json]:
        return {
            "engagement": self.engagement,
            "gate": self.gate,
            "title": self.title,
            "summary": self.summary,
            "reason": self.reason,
            "attempt": self.attempt,
            "requested_at": self.requested_at,
            "fields": [field.to_json() for field in self.fields],
            **({"call": self.call.to_json()} if self.call else {}),
            **({"accept_edits": True} if self.accepts_edits else {}),
            **({"exclude": [*self.exclude]} if self.exclude else {}),
        }

    def to_json(self) -> dict[str, Json]:
        """As keys of the event that starts a round. What is empty is left out."""
        data: dict[str, Json] = {**self._wording(), "requested_by": self.requested_by, "refs": {**self.refs}}
        data["expire_after"] = self.expire_after
        artifacts: Json = [artifact.to_json() for artifact in self.artifacts]
        return {**{key: value for key, value in data.items() if value}, "artifacts": artifacts}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Request:
        texts = ("engagement", "gate", "title", "summary", "reason", "attempt", "requested_at", "requested_by")
        return cls(
            **{key: data.get(key, "") for key in texts},
            fields=tuple(map(Field.from_json, data.get("fields", ()))),
            artifacts=tuple(map(Artifact.from_json, data["artifacts"])),
            exclude=tuple(data.get("exclude", ())),
            refs=data.get("refs", {}),
            expire_after=data.get("expire_after", ""),
            call=Call.from_json(data["call"]) if "call" in data else None,
            accepts_edits=data.get("accept_edits") is True,
        )


def veiled(phase: str) -> str:
    """Stands in a record for the id of a future phase."""
    return hash_of(f"phase {phase}".encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class PipelinePhase:
    """A phase as it stood when a round opened. `state` is a manifest `State`."""

    id: str
    name: str
    state: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """What the reviewer is shown around the request. It is signed, and is no part of the digest."""

    client: str
    heading: str
    """The title, or one made from the gate's name."""
    current_phase: str = ""
    phases: tuple[str, ...] = ()
    """The ids of the gate's own phases."""
    pipeline: tuple[PipelinePhase, ...] = ()
    validation_score: str = ""
    blockers: tuple[str, ...] = ()
    without_git: bool = False
    """A listed folder has a `.git`, which is left out."""
    unchecked: tuple[str, ...] = ()
    """The files that went to a client although they could not be checked for hidden content."""

    def was_during(self, phase: str) -> bool:
        return self.current_phase in (phase, veiled(phase))

    def to_json(self) -> dict[str, Json]:
        return {
            "client": self.client,
            "heading": self.heading,
            "current_phase": self.current_phase,
            "phases": [*self.phases],
            "pipeline": [[step.id, step.name, step.state] for step in self.pipeline],
            "validation_score": self.validation_score,
            "blockers": [*self.blockers],
            **({"without_git": True} if self.without_git else {}),
            **({"unchecked": [*self.unchecked]} if self.unchecked else {}),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Context:
        return cls(
            client=data["client"],
            heading=data["heading"],
            current_phase=data["current_phase"],
            phases=tuple(data["phases"]),
            pipeline=tuple(PipelinePhase(*step) for step in data["pipeline"]),
            validation_score=data["validation_score"],
            blockers=tuple(data["blockers"]),
            without_git=bool(data.get("without_git")),
            unchecked=tuple(data.get("unchecked", ())),
        )
