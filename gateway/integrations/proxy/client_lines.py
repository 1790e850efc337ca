"""Telling what a line from the client is.

Parsers differ on duplicate keys, on the case of a key and on where a line ends. So a line is relayed only if no server
could find another call in it than the one that is found here.
"""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import IO, TypeAlias

RequestId: TypeAlias = str | Decimal
LINE_BYTES = 32 * 2**20
_CALL = "tools/call"
_MESSAGE_KEYS = ("jsonrpc", "id", "method", "params", "result", "error")
_CALL_KEYS = ("name", "arguments", "_meta", "task", "requestState", "inputResponses")
NOT_JSON, INVALID_REQUEST = -32700, -32600


@dataclass(frozen=True)
class ToolCall:
    """A `tools/call` request."""

    id: RequestId
    tool: str


@dataclass(frozen=True)
class Cancellation:
    """The client's word that it no longer waits for a request."""

    of: RequestId


@dataclass(frozen=True)
class Other:
    """Any other line. It has an id if the server owes it an answer."""

    id: RequestId | None = None


class BadLine(Exception):
    """The line is not relayed. The client gets a JSON-RPC error with this text."""

    def __init__(self, message: str, request_id: RequestId | None = None, code: int = INVALID_REQUEST) -> None:
        super().__init__(f"hitl proxy did not relay this message. {message}")
        self.request_id, self.code = request_id, code


class _Object(tuple[tuple[str, object], ...]):
    """A JSON object as its pairs, among which a key may come twice."""


def lines_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each line. Of one that is too long, yield only enough to show that it is."""
    while line := stream.readline(LINE_BYTES + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = stream.readline(2**20)


def read_line(line: bytes) -> ToolCall | Cancellation | Other:
    """Say what the line is. Raises `BadLine`."""
    if len(line) > LINE_BYTES:
        raise BadLine(f"It is longer than {LINE_BYTES // 2**20} MiB. Send less at a time.")
    if not line.strip(b" \t\r\n"):
        return Other()
    pairs = _parsed(line)
    request_id = _as_id(dict(pairs).get("id")) if "method" in dict(pairs) else None
    if b"\r" in line.rstrip(b"\r\n"):
        raise BadLine("It holds a carriage return, at which a server may start a new message. Remove it.", request_id)
    message = _members(pairs, _MESSAGE_KEYS, request_id)
    method, params = message.get("method", ""), message.get("params")
    if method == _CALL:
        return _tool_call(request_id, params)
    if not isinstance(method, str) or _loosely(method) == _loosely(_CALL):
        raise BadLine(f"A server might take its method for `{_CALL}`. Spell the method exactly.", request_id)
    if "id" in message and method and request_id is None:
        raise BadLine("Its id is neither a string nor a number. Give it one that is.")
    if method == "notifications/cancelled" and request_id is None and isinstance(params, _Object):
        cancelled = _as_id(dict(params).get("requestId"))
        return Other() if cancelled is None else Cancellation(cancelled)
    return Other(request_id)


def _parsed(line: bytes) -> _Object:
    try:
        value = json.loads(line.decode(), parse_int=Decimal, parse_float=Decimal, object_pairs_hook=_Object)
    except (ValueError, RecursionError, ArithmeticError):
        raise BadLine("It cannot be read as JSON. Send one object on each line, in UTF-8.", code=NOT_JSON) from None
    if not isinstance(value, _Object):
        raise BadLine("It is a batch, or no object at all. Send one object on each line.")
    return value


def _tool_call(request_id: RequestId | None, params: object) -> ToolCall:
    if request_id is None:
        raise BadLine("It is a tool call without an id. Give it a string or a number as its id.")
    tool = _members(params, _CALL_KEYS, request_id).get("name") if isinstance(params, _Object) else None
    if not (isinstance(tool, str) and tool.isprintable()):
        raise BadLine("It is a tool call without a printable `params.name`. Name the tool.", request_id)
    return ToolCall(request_id, tool)


def _members(pairs: _Object, known: tuple[str, ...], request_id: RequestId | None) -> dict[str, object]:
    """Return an object's members, if each `known` key comes at most once and no other key looks like it."""
    spellings = {_loosely(key): key for key in known}
    members: dict[str, object] = {}
    for key, value in pairs:
        meant = spellings.get(_loosely(key))
        if meant and (key != meant or key in members):
            raise BadLine(f"Its key `{meant}` comes twice or in another spelling. Give it once, exactly.", request_id)
        members[key] = value
    return members


def _loosely(name: str) -> str:
    """Return a name as a lenient server might compare it: up to a NUL, and by its letters and digits in any case."""
    folded = unicodedata.normalize("NFKD", name.partition("\0")[0]).upper()
    return "".join(filter(str.isalnum, folded))


def _as_id(value: object) -> RequestId | None:
    return value if isinstance(value, str | Decimal) else None
