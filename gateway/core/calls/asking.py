"""The file in which a caller asks about a call."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from gateway.core import limits
from gateway.core.request.arguments import BadCall
from gateway.core.request.call import Call
from gateway.core.request.key import CallKey
from gateway.core.request.model import Request
from gateway.core.request.secrets import holds_secret
from gateway.core.times import parse_duration
from gateway.text import clean

FORMAT = "hitl-call/1"
MAX_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Asking:
    """A call, with what its first use said beside it. Raises `BadCall`."""

    call: Call
    expire_after: str = ""
    requested_by: str = ""
    refs: Mapping[str, str] = field(default_factory=dict)
    title: str = ""
    summary: str = ""
    """Like `title`, the agent's own words on why it wants to make the call."""
    accepts_edits: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.expire_after, str) or (self.expire_after and not parse_duration(self.expire_after)):
            raise BadCall("`expire_after` is not a duration.", "Write one such as 90s, 15m or 2h.")
        if not isinstance(self.refs, Mapping) or len(self.refs) > limits.REFS:
            raise BadCall(f"`refs` is not a mapping of at most {limits.REFS} ids.", "Keep only ids there.")
        for text in (self.requested_by, *self.refs, *self.refs.values()):
            if not isinstance(text, str) or len(text) > limits.TITLE_CHARS or text.strip() != clean(text):
                cure = f"Use at most {limits.TITLE_CHARS:,} printable characters for each."
                raise BadCall("`requested_by` or one of `refs` is not plain text.", cure)
        for name, most in (("title", limits.TITLE_CHARS), ("summary", limits.CALL_SUMMARY_CHARS)):
            text = getattr(self, name)
            if not isinstance(text, str) or len(text) > most:
                raise BadCall(f"`{name}` is not text of at most {most:,} characters.", "Shorten it.")
            object.__setattr__(self, name, clean(text))

    @classmethod
    def recorded(cls, request: Request) -> Asking | None:
        if request.call is None:
            return None
        beside = (request.expire_after, request.requested_by, request.refs, request.title, request.summary)
        return cls(request.call, *beside, request.accepts_edits)

    def request(self, engagement: str) -> Request:
        return Request(
            engagement=engagement,
            gate=self.call.key.name,
            call=self.call,
            expire_after=self.expire_after,
            requested_by=self.requested_by,
            refs=self.refs,
            title=self.title,
            summary=self.summary,
            accepts_edits=self.accepts_edits,
        )

    def beside_json(self) -> dict[str, object]:
        """Return what was said beside the call, by the keys of its file and of the HTTP API."""
        words = {"title": self.title, "summary": self.summary, "accept_edits": self.accepts_edits}
        return {"expire_after": self.expire_after, "requested_by": self.requested_by, "refs": dict(self.refs), **words}

    def render(self) -> bytes:
        return json.dumps({"schema": FORMAT, **self.call.to_json(), **self.beside_json()}, indent=2).encode() + b"\n"


def read_asking(data: bytes, key: CallKey) -> Asking:
    """Raises `BadCall`. Anyone may have written the file, so all of it is checked again."""
    try:
        said = json.loads(data)
        if (schema := said["schema"]) != FORMAT:
            raise BadCall(f"The call's format is `{str(schema)[:50]}`.", "Upgrade hitl-gateway.")
        call = Call.of(said["id"], said["tool"], said["args"])
        if call.key == key:
            words = (said.get("title", ""), said.get("summary", ""), said.get("accept_edits") is True)
            return Asking(call, said["expire_after"], said["requested_by"], said["refs"], *words)
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise BadCall("This is not a call as `hitl permit` writes it.", "Remove the file, and ask again.")


def fit_for_a_record(detail: str) -> str:
    """Return a caller's words on an outcome, cut to the limit. They are left out if they seem to hold a secret."""
    if holds_secret(detail.encode(errors="replace")):
        return "(The detail is left out, since it looks like a secret.)"
    return clean(clean(detail)[: limits.OUTCOME_CHARS])
