"""The messages that the proxy writes or changes. Whatever it does not change keeps its text, and so its numbers."""

from __future__ import annotations

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import msgspec
from msgspec import Raw

from gateway.core.request.arguments import BadCall, Exact, canonical_arguments, read_exactly
from gateway.integrations.proxy.client_lines import RequestId, ToolCall

_members = msgspec.json.Decoder(dict[str, Raw]).decode
_read_id = msgspec.json.Decoder(str | int | float, float_hook=Decimal).decode
_UNREADABLE = (ValueError, RecursionError, ArithmeticError)
_REPEAT_KEYS = ("requestState", "inputResponses")


@dataclass(frozen=True)
class CallRequest:
    """A call of a gated tool, as the client sent it."""

    id: RequestId
    tool: str
    args: dict[str, Exact]
    message: dict[str, Raw]
    params: dict[str, Raw]
    request_state: object
    """What the server gave the client to send back, if this repeats a call that needed more input."""

    @classmethod
    def of(cls, call: ToolCall, line: bytes) -> CallRequest:
        """Raises `BadCall`."""
        try:
            message = _members(line)
            params = _members(message["params"])
            request_state = msgspec.json.decode(params.get("requestState", b"null"))
        except _UNREADABLE as error:
            raise BadCall(f"The call cannot be read: {error}.", "Send standard JSON.") from None
        given = bytes(params.get("arguments", b"null"))
        args = read_exactly(canonical_arguments(b"{}" if given == b"null" else given))
        assert isinstance(args, dict)
        if len({name.casefold() for name in args}) < len(args):
            raise BadCall("Two arguments differ only in case, so the server might take either.", "Give one of them.")
        return cls(call.id, call.tool, args, message, params, request_state)

    @property
    def is_repeat(self) -> bool:
        return any(key in self.params for key in _REPEAT_KEYS)

    def line_with(self, approved_args: str, *, as_repeat: bool) -> bytes:
        """Return the line for the server. Only a repeat that the server asked for keeps the input that came with it."""
        params = {key: value for key, value in self.params.items() if as_repeat or key not in _REPEAT_KEYS}
        return _line({**self.message, "params": {**params, "arguments": Raw(approved_args)}})


class _Result(msgspec.Struct, rename="camel"):
    result_type: str | None = None
    is_error: bool | None = None
    request_state: str | None = None
    task: dict[str, Raw] | None = None


@dataclass(frozen=True)
class Response:
    """The server's answer to a request."""

    id: RequestId
    line: bytes
    message: dict[str, Raw]

    @classmethod
    def of(cls, line: bytes) -> Response | None:
        """Return None for any other line."""
        try:
            message = _members(line)
            if "method" in message or "id" not in message:
                return None
            given = _read_id(message["id"])
        except _UNREADABLE:
            return None
        return cls(given if isinstance(given, str) else Decimal(given), line, message)

    @property
    def outcome(self) -> Literal["succeeded", "failed", "input_required", "unknown"]:
        """Say what became of the call that this answers. One that goes on as a task has yet to end."""
        if bytes(self.message.get("error", b"null")) != b"null":
            return "failed"
        result = self._result()
        if result and result.result_type == "input_required":
            return "input_required"
        if result is None or result.task or result.result_type not in (None, "complete"):
            return "unknown"
        return "failed" if result.is_error else "succeeded"

    @property
    def request_state(self) -> str | None:
        result = self._result()
        return result.request_state if result else None

    def line_with(self, note: str) -> bytes:
        """Return the line with a note for the model, after the result's content or the error's message."""
        try:
            if self._result() is None:
                error = _members(self.message["error"])
                text = f"{msgspec.json.decode(error['message'])} {note}"
                return _line({**self.message, "error": {**error, "message": text}})
            result = _members(self.message["result"])
            content = msgspec.json.decode(result.get("content", b"[]"), type=list[Raw])
            return _line({**self.message, "result": {**result, "content": [*content, {"type": "text", "text": note}]}})
        except (KeyError, *_UNREADABLE):
            return self.line

    def _result(self) -> _Result | None:
        try:
            return msgspec.json.decode(self.message.get("result", b"null"), type=_Result)
        except _UNREADABLE:
            return None


def not_run(request_id: RequestId, reason: str) -> bytes:
    """Return a result that the model reads. Without `isError`, a client would check it against the tool's schema."""
    text = reason.encode(errors="replace").decode()
    result = {"content": [{"type": "text", "text": text}], "isError": True, "resultType": "complete"}
    return _line({"jsonrpc": "2.0", "id": _written(request_id), "result": result})


def protocol_error(request_id: RequestId | None, code: int, message: str) -> bytes:
    return _line({"jsonrpc": "2.0", "id": _written(request_id), "error": {"code": code, "message": message}})


def _written(request_id: RequestId | None) -> Raw:
    return Raw(str(request_id) if isinstance(request_id, Decimal) else json.dumps(request_id))


def _line(message: dict[str, object]) -> bytes:
    return msgspec.json.encode(message) + b"\n"
