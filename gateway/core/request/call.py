"""What an approval of a call is bound to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gateway.core import limits
from gateway.core.request.argument_paths import with_edits
from gateway.core.request.arguments import BadCall, Exact, canonical_arguments, canonical_text, read_exactly
from gateway.core.request.key import CallKey
from gateway.errors import Json

SERVER, FUNCTION = "@server", "@function"
"""The arguments by which the proxy and `@gated` say what would run a call. They stand beside the tool's own."""


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    tool: str
    args: str
    """Canonical JSON."""

    @classmethod
    def of(cls, call_id: object, tool: object, args: object) -> Call:
        """From a caller's values. Raises `BadCall`."""
        return cls(checked_id(call_id), _line(tool, "tool's name", limits.CALL_TOOL_CHARS), canonical_arguments(args))

    @property
    def key(self) -> CallKey:
        return CallKey.of(self.id)

    @property
    def heading(self) -> str:
        return f"Run {self.tool}"

    @property
    def values(self) -> Exact:
        return read_exactly(self.args)

    @property
    def runner(self) -> dict[str, str]:
        """The server or function that would run it, as JSON texts by the arguments that name them."""
        args = self.values
        assert isinstance(args, dict)
        return {name: canonical_text(args[name]) for name in (SERVER, FUNCTION) if name in args}

    def edited(self, edits: Mapping[str, object]) -> Call:
        """Return the call with an approver's edits, which are JSON texts by their paths."""
        return replace(self, args=with_edits(self.args, edits)) if edits else self

    def to_json(self) -> dict[str, Json]:
        return {"id": self.id, "tool": self.tool, "args": self.args}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Call:
        return cls(data["id"], data["tool"], data["args"])


def checked_id(call_id: object) -> str:
    return _line(call_id, "call's id", limits.CALL_ID_CHARS)


def _line(text: object, what: str, most: int) -> str:
    # Outer space would let a tool slip past the policy that names it.
    if not (isinstance(text, str) and 0 < len(text) <= most and text.isprintable() and text == text.strip()):
        raise BadCall(f"That cannot be a {what}.", f"Use 1 to {most} printable characters, without outer spaces.")
    return text
