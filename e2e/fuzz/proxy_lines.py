"""Any line is refused by the proxy, or holds for a lenient server no other tool call than the proxy found."""

import json

from gateway.core.request.arguments import BadCall, canonical_text, read_exactly
from gateway.integrations.proxy.client_lines import BadLine, ToolCall, read_line
from gateway.integrations.proxy.messages import CallRequest, Response, not_run, protocol_error


def seeds():
    call = b'{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"n":1.50},"requestState":"s"}}'
    yield from (call, b"[%s]" % call, b'{"a":\r%s\r}' % call, call.replace(b"method", b'Method":"ping","method'))
    yield b'{"method":"notifications/cancelled","params":{"requestId":"\\u0031"}}'
    yield b'{"id":"a","result":{"resultType":"input_required","requestState":"s","isError":false,"content":[1e9]}}'
    yield b'{"id":1.0,"error":{"code":1,"message":"No."}}'


def tools_called(line):
    """Return the tools that a server finds if it ignores case, takes batches, and ends a line at a carriage return."""
    found = []
    for part in line.splitlines():
        for order in (list, reversed):
            try:
                value = json.loads(part, object_pairs_hook=lambda pairs, order=order: _without_case(order(pairs)))
            except (ValueError, RecursionError):
                continue
            for message in value if isinstance(value, list) else [value]:
                if isinstance(message, dict) and str(message.get("method")).strip().lower() == "tools/call":
                    found.append(message["params"]["name"])
    return set(found)


def _without_case(pairs):
    return {key.casefold(): value for key, value in pairs}


def check(data):
    line = data.partition(b"\n")[0] + b"\n"
    if response := Response.of(line):
        assert response.outcome and Response.of(response.line_with("A note.")).id == response.id
    try:
        message = read_line(line)
    except BadLine as error:
        assert protocol_error(error.request_id, error.code, str(error)).count(b"\n") == 1
        return
    assert tools_called(line) == ({message.tool} if isinstance(message, ToolCall) else set())
    if isinstance(message, ToolCall):
        _check_call(message, line)


def _check_call(message, line):
    try:
        request = CallRequest.of(message, line)
    except BadCall as error:
        assert read_exactly(not_run(message.id, str(error)))["id"] == message.id
        return
    forwarded = request.line_with(canonical_text(request.args), as_repeat=False)
    again = CallRequest.of(read_line(forwarded), forwarded)
    assert (again.id, again.tool, again.args, again.is_repeat) == (message.id, message.tool, request.args, False)
