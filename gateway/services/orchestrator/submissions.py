"""A request made by a program: checked, cleaned, with its files, and safe to send again."""

from __future__ import annotations

import base64
import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, ValidationError

from gateway.core import limits
from gateway.core.check.own_request import Own
from gateway.core.request.ask import Ask
from gateway.core.settings import Settings
from gateway.core.times import duration_text
from gateway.documents.flags import FLAGS, Flag
from gateway.errors import HitlError
from gateway.presentation.results import Result
from gateway.services.context import Gateway
from gateway.services.orchestrator.check import check
from gateway.services.orchestrator.request import Conflict, request
from gateway.store.state import idempotency_keys
from gateway.store.state.idempotency_keys import Asked
from gateway.text import clean, suggestion

_DEPTH = 6
_FIRST_KEYS = ("gate", "phase", "title", "summary", "files", "artifacts", "fields", "refs", "requested_by", "attempt")
"""A key that came later enters a request's hash only if it is given, so that a repeat matches across an upgrade."""


def _plain(value: object, depth: int = 0) -> object:
    """What YAML can hold: Python's JSON reader lets through NaN and halves of surrogate pairs."""
    if depth > _DEPTH:
        raise ValueError("it is nested too deeply")
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, Mapping):
        return {clean(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if value is None or isinstance(value, int | float):
        return value
    raise ValueError(f"a {type(value).__name__} is not JSON")


def _known_flags(given: object) -> object:
    for flag in given if isinstance(given, list) else ():
        if flag not in FLAGS:
            raise ValueError(
                f"`{str(flag)[:50]}` is no flag. {suggestion(str(flag), FLAGS, 'flags').removesuffix('.')}"
            )
    return given


_Cleaned = BeforeValidator(_plain)
Duration = Annotated[str | None, BeforeValidator(duration_text, json_schema_input_type=str | float | None)]
_Name = Annotated[str, Field(min_length=1, max_length=limits.GATE_ID_BYTES)]
_Line = Annotated[str, Field(max_length=limits.TITLE_CHARS)]


class Binary(BaseModel):
    """A file of any bytes."""

    model_config = ConfigDict(extra="forbid")
    base64: str


class Submission(BaseModel):
    """What to ask. A key that is left out keeps what the manifest says."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    gate: _Name = Field(examples=["design-signoff"])
    phase: Annotated[_Name | None, _Cleaned] = Field(None, description="The phase that halts here.")
    title: Annotated[_Line | None, _Cleaned] = Field(None, description="What is asked, in a line.")
    summary: Annotated[Annotated[str, Field(max_length=limits.SUMMARY_CHARS)] | None, _Cleaned] = Field(
        None, description="Markdown for the reviewer."
    )
    files: dict[str, str | Binary] = Field(
        default_factory=dict,
        description="Files to write into the engagement and have reviewed, by path. A string is saved as UTF-8.",
        examples=[{"assets/plan.md": "# Plan\n"}],
    )
    artifacts: Annotated[
        Annotated[list[_Line], Field(max_length=limits.ARTIFACTS_PER_GATE)] | None,
        _Cleaned,
    ] = Field(None, description="Files, folders or globs to review that are in the engagement already.")
    exclude: Annotated[Annotated[list[_Line], Field(max_length=limits.PATTERNS)] | None, _Cleaned] = Field(
        None, description="Patterns for what the listed folders hold and reviewers are not shown."
    )
    reveal: Annotated[list[Flag] | None, BeforeValidator(_known_flags)] = Field(
        None, description="The hidden content that clients are meant to see."
    )
    fields: Annotated[
        Annotated[list[dict[str, Any]], Field(max_length=limits.FIELDS_PER_GATE)] | None,
        _Cleaned,
    ] = Field(
        None, description="Values to ask for, as in the manifest.", examples=[[{"id": "seats", "type": "number"}]]
    )
    refs: Annotated[Annotated[dict[str, _Line], Field(max_length=50)] | None, _Cleaned] = Field(
        None, description="Ids of yours, carried into records, logs, webhooks and events."
    )
    requested_by: Annotated[_Line | None, _Cleaned] = Field(None, description="Who asks. They cannot approve.")
    expire_after: Duration = Field(None, description="A deadline, in seconds or as in `15m`.", examples=["15m"])
    attempt: Annotated[_Name | StrictInt | None, _Cleaned] = Field(
        None, description="With one, this request is asked once, however late it is sent again."
    )

    def contents(self) -> dict[str, bytes]:
        return {path: _bytes(path, content) for path, content in self.files.items()}

    def ask(self) -> Ask:
        listed = [*dict.fromkeys([*(self.artifacts or ()), *self.files])] if self.files else self.artifacts
        wording = self.model_dump(exclude={"files", "artifacts", "attempt"})
        return Ask(**wording, artifacts=listed, attempt=None if self.attempt is None else str(self.attempt))


def _bytes(path: str, content: str | Binary) -> bytes:
    try:
        if isinstance(content, str):
            return content.encode()
        return base64.b64decode("".join(content.base64.split()), validate=True)
    except ValueError:
        kind = "Unicode text" if isinstance(content, str) else "base64"
        raise HitlError(f"The content of {path[:200]!r} is not {kind}.", "Send its bytes as standard base64.") from None


def malformed(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's findings, without the values, which may be huge or secret."""
    found = [f"`{'.'.join(map(str, error['loc']))[:200]}`: {error['msg']}." for error in errors]
    return clean(" ".join(found[:5]))


def submission_of(arguments: Mapping[str, object]) -> Submission:
    """Check a caller's arguments. Raises `HitlError`."""
    try:
        return Submission.model_validate(arguments)
    except ValidationError as error:
        raise HitlError(malformed(error.errors()), "Correct that argument.") from None


def submit(settings: Settings, slug: str, submission: Submission) -> Result:
    return request(settings, slug, submission.ask(), files=submission.contents())


def submit_once(gateway: Gateway, slug: str, submission: Submission, *, token: str, key: str) -> Result:
    """A repeat of a token's key changes nothing, and hears what has become of that request."""
    asked = {key: value for key, value in submission.model_dump().items() if key in _FIRST_KEYS or value is not None}
    hashed = hashlib.sha256(json.dumps([slug, asked], sort_keys=True).encode()).hexdigest()
    earlier = idempotency_keys.recall(gateway.database, token, key)
    if earlier and earlier.hashed == hashed:
        return check(gateway.settings, slug, submission.gate, Own(earlier.attempt))
    if earlier:
        raise Conflict("This Idempotency-Key came with another request before.", "Use a new key for a new request.")
    result = submit(gateway.settings, slug, submission)
    idempotency_keys.remember(
        gateway.database, token, key, Asked(hashed, result.gate.attempt), gateway.now(), engagement=slug
    )
    return result
