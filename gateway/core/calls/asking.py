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

    def __post_init__(self) -> None:
        if not isinstance(self.expire_after, str) or (self.expire_after and not parse_duration(self.expire_after)):
            raise BadCall("`expire_after` is not a duration.", "Write one such as 90s, 15m or 2h.")
        if not isinstance(self.refs, Mapping) or len(self.refs) > limits.REFS:
            raise BadCall(f"`refs` is not a mapping of at most {limits.REFS} ids.", "Keep only ids there.")
        for text in (self.requested_by, *self.refs, *self.refs.values()):
            if not isinstance(text, str) or len(text) > limits.TITLE_CHARS or text.strip() != clean(text):
                cure = f"Use at most {limits.TITLE_CHARS:,} printable characters for each."
                raise BadCall("`requested_by` or one of `refs` is not plain text.", cure)

    @classmethod
    def recorded(cls, request: Request) -> Asking | None:
        if request.call is None:
            return None
        return cls(request.call, request.expire_after, request.requested_by, request.refs)

    def request(self, engagement: str) -> Request:
        return Request(
            engagement=engagement,
            gate=self.call.key.name,
            call=self.call,
            expire_after=self.expire_after,
            requested_by=self.requested_by,
            refs=self.refs,
        )

    def render(self) -> bytes:
        beside = {"expire_after": self.expire_after, "requested_by": self.requested_by, "refs": dict(self.refs)}
        return json.dumps({"schema": FORMAT, **self.call.to_json(), **beside}, indent=2).encode() + b"\n"


def read_asking(data: bytes, key: CallKey) -> Asking:
    """Raises `BadCall`. Anyone may have written the file, so all of it is checked again."""
    try:
        said = json.loads(data)
        if (schema := said["schema"]) != FORMAT:
            raise BadCall(f"The call's format is `{str(schema)[:50]}`.", "Upgrade hitl-gateway.")
        call = Call.of(said["id"], said["tool"], said["args"])
        if call.key == key:
            return Asking(call, said["expire_after"], said["requested_by"], said["refs"])
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise BadCall("This is not a call as `hitl permit` writes it.", "Remove the file, and ask again.")
