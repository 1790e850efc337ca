import io

import pytest

from e2e.fuzz import proxy_lines as fuzz
from gateway.integrations.proxy import client_lines
from tests.integrations.proxy.conftest import call

CALL = call().strip()
PASSED = call(tool="list_orders").strip()


@pytest.mark.parametrize(
    "line",
    [
        b"[" + CALL + b"]",
        b'{"method": "ping"}' + CALL,
        CALL[:40],
        b"\xef\xbb\xbf" + CALL,
        CALL.decode().encode("utf-16-le"),
        b'{"method": "ping", "params":\r' + CALL + b"\r}",
        CALL[:-1] + b', "method": "ping"}',
        CALL[:-1] + b', "\\u006dethod": "ping"}',
        CALL.replace(b'"method"', b'"Method"'),
        CALL.replace(b'"method"', b'"method\\u0000x"'),
        CALL.replace(b"tools/call", b"Tools/Call"),
        CALL.replace(b"tools/call", b"tools/call "),
        CALL.replace(b"tools/call", b"tools/call\\u0000x"),
        CALL.replace(b"tools/call", b"tools/c\xffall"),
        CALL.replace(b'"tools/call"', b'["tools/call"]'),
        CALL.replace(b'"id": 1,', b""),
        CALL.replace(b'"id": 1', b'"id": null'),
        PASSED.replace(b'"name"', b'"name": "refund", "name"'),
        PASSED[:-2] + b', "NAME": "refund"}}',
        PASSED[:-1] + ', "paramſ": {"name": "refund"}}'.encode(),
        PASSED.replace(b"list_orders", b"list_\\u0000"),
        CALL[:-2] + b', "Arguments": {"amount": 9000}}}',
        b'{"id": 1, "method": "tools/call", "params": ["refund", {}]}',
        b'{"a":' * 100_000,
    ],
    ids=lambda line: ascii(line[-60:]),
)
def test_a_line_that_servers_might_read_differently_is_refused(shop, wires, line):
    proxy = wires()
    proxy.send(line + b"\n")
    assert "did not relay" in proxy.heard()["error"]["message"]
    assert proxy.server_got.empty() and not shop.client.status()


@pytest.mark.parametrize(
    ("args", "told"),
    [
        ('{"amount": 1, "amount": 900}', "twice"),
        ('{"amountDue": 1, "amountdue": 900}', "only in case"),
        ('{"amount": NaN}', "standard JSON"),
        ('"{}"', "not a JSON object"),
        ('{"@server": "staging"}', "only the proxy"),
        ('{"text": "%s"}' % ("x" * 2**18), "256 KiB"),
    ],
    ids=lambda text: text[:20],
)
def test_the_model_is_told_of_arguments_that_nobody_can_be_asked_about(shop, wires, args, told):
    assert told in wires().turned_away(call(args=args)) and not shop.client.status()


@pytest.mark.parametrize(
    "line",
    [
        CALL.replace(b"tools/call", b"tools\\/c\\u0061ll"),
        CALL + b"\r\n",
        call(tool="LIST_orders"),
        call(args="null"),
        b'{"id": "a", "method": "tools/call", "params": {"name": "refund"}}',
    ],
)
def test_any_spelling_that_json_allows_is_gated(shop, wires, line):
    assert "have been asked" in wires().turned_away(line) and len(shop.open_calls()) == 1


@pytest.mark.parametrize(
    "line",
    [
        b' { "id":1.0, "method":"x/new", "params":{"n":1e400,"n":-0.10,"method":"tools/call"}, "trace":1 }\r\n',
        b'{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":"\\ud800 tools/call \xe2\x80\xa8"}}\n',
        b'{"method":"notifications/cancelled","params":{"requestId":[]}}\n',
        call(tool="list_orders", args='{"n": 1.50}'),
        b"\n",
    ],
)
def test_any_other_line_keeps_its_bytes(wires, line):
    proxy = wires()
    assert proxy.forwarded(line) == line
    proxy.session.from_server(line)
    assert proxy.client_got.get_nowait() == line


def test_no_part_of_a_line_that_is_too_long_is_relayed(wires, monkeypatch):
    monkeypatch.setattr(client_lines, "LINE_BYTES", 200)
    proxy = wires()
    for line in client_lines.lines_of(io.BytesIO(b" " * 201 + PASSED + b"\n" + call(2, tool="list_orders"))):
        proxy.send(line)
    assert "longer than" in proxy.heard()["error"]["message"]
    assert list(proxy.server_got.queue) == [call(2, tool="list_orders")]


def test_the_fuzz_target_accepts_its_seeds():
    for seed in fuzz.seeds():
        fuzz.check(seed)
