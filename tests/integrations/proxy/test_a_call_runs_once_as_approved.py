import json
import threading

import pytest

from e2e.support.harness import until
from gateway import GatewayError
from gateway.integrations.proxy import session
from tests.integrations.proxy.conftest import EDITABLE, PATIENCE, call, cancellation, outcomes

RETRY = "Retry it later with exactly the same arguments"
PING = b'{"jsonrpc": "2.0", "id": 99, "method": "ping"}\n'


def approved(shop, proxy, line=None):
    assert RETRY in proxy.turned_away(line or call())
    assert len(shop.decide_all()) == 1
    return proxy


def standing(shop):
    return [permit.next for permit in shop.client.calls("shop").calls]


class Interrupted:
    """The real client, with something that happens as each answer of the gateway is on its way back."""

    def __init__(self, client, happen):
        self.client, self.happen = client, happen

    def permit(self, *args, **options):
        permit = self.client.permit(*args, **options)
        self.happen(permit)
        return permit

    def __getattr__(self, name):
        return getattr(self.client, name)


def test_a_retry_finds_its_request_after_a_restart_and_a_delivered_outcome_is_spent(shop, wires):
    assert RETRY in wires().turned_away(call(1))
    assert RETRY in wires().turned_away(call(2, '{"amount": 2.0e1}'))
    assert shop.decide_all() == ['{"@server":"sample-server (in /sample)","amount":20}']
    assert RETRY in wires(server="sample-server --production (in /sample)").turned_away(call())
    proxy = wires()
    assert json.loads(proxy.forwarded(call(3)))["params"] == {"name": "refund", "arguments": {"amount": 20}}
    assert RETRY in proxy.turned_away(call(4))
    assert len(shop.decide_all("reject", comment="Once is enough.")) == 2
    assert "Once is enough." in proxy.turned_away(call(5))
    assert RETRY in proxy.turned_away(call(6)) and len(shop.open_calls()) == 1


def test_numbers_stay_exact(shop, wires):
    line = call(2**64 + 1, '{"to": 9007199254740993, "amount": 0.10000000000000000001}', more=', "_meta": {"n": 1.10}')
    proxy = approved(shop, wires(), line)
    assert proxy.forwarded(line) == (
        b'{"jsonrpc":"2.0","id":18446744073709551617,"method":"tools/call","params":{"name":"refund",'
        b'"arguments":{"amount":0.10000000000000000001,"to":9007199254740993},"_meta":{"n": 1.10}}}\n'
    )
    answer = b'{"id": 18446744073709551617, "result": {"structuredContent": {"n": 1.000000000000000000010}}}\n'
    proxy.session.from_server(answer)
    assert proxy.client_got.get_nowait() == answer


def test_other_lines_flow_while_a_call_is_held(shop, wires):
    proxy = wires(hold=PATIENCE)
    proxy.send(call())
    assert proxy.forwarded(PING) == PING
    assert proxy.forwarded(call(2, tool="list_orders")) == call(2, tool="list_orders")
    until(lambda: shop.client.status() and shop.decide_all(), "the call to be asked about")
    assert json.loads(proxy.forwarded())["id"] == 1
    assert proxy.forwarded(cancellation()) == cancellation()


def test_of_equal_calls_at_once_one_runs(shop, wires):
    proxy = approved(shop, wires())
    for number in range(5):
        proxy.send(call(number))
    proxy.settle()
    assert (proxy.server_got.qsize(), proxy.client_got.qsize(), len(shop.open_calls())) == (1, 4, 1)


@pytest.mark.parametrize("how", ["cancels", "leaves"])
@pytest.mark.parametrize(("decision", "kept"), [("approve", "proceed"), ("reject", "stop")])
def test_an_outcome_is_kept_if_the_client_no_longer_waits(shop, wires, how, decision, kept):
    wires().turned_away(call())
    shop.decide_all(decision, comment="Dana's word.")
    give_up = {"cancels": lambda _: proxy.send(cancellation()), "leaves": lambda _: proxy.session.close()}[how]
    proxy = wires(client=Interrupted(shop.client, give_up))
    proxy.send(call())
    proxy.settle()
    assert proxy.server_got.empty() and proxy.client_got.empty() and standing(shop) == [kept]
    assert wires().forwarded(call()) if decision == "approve" else "Dana's word." in wires().turned_away(call())


@pytest.mark.parametrize("mishap", ["cancelled", "answer lost"])
def test_a_take_that_ran_nothing_serves_the_retry(shop, wires, mishap):
    approved(shop, wires())
    mishaps = [mishap]

    def happen(permit):
        if permit and mishaps:
            if mishaps.pop() == "answer lost":
                raise GatewayError("The gateway did not answer.", kind="unavailable")
            proxy.send(cancellation())

    proxy = wires(client=Interrupted(shop.client, happen))
    proxy.send(call())
    proxy.settle()
    assert proxy.server_got.empty() and standing(shop) == ["already_taken"]
    for number in (2, 3):
        proxy.send(call(number))
    proxy.settle()
    assert proxy.server_got.qsize() == 1


def test_a_silent_gateway_does_not_keep_the_client_waiting(shop, wires, monkeypatch):
    approved(shop, wires())
    monkeypatch.setattr(session, "SECONDS_OVERDUE", 0)
    speaks = threading.Event()
    proxy = wires(client=Interrupted(shop.client, lambda _: speaks.wait(PATIENCE)))
    assert "did not answer" in proxy.turned_away(call())
    speaks.set()
    proxy.settle()
    assert proxy.server_got.empty() and standing(shop) == ["proceed"]


def test_a_failure_runs_nothing_and_spends_nothing(shop, wires, tmp_path):
    proxy = approved(shop, wires())
    (count,) = tmp_path.glob("state/hitl-gateway/proxy/*/ended")
    count.unlink()
    count.mkdir()
    assert "ended" in proxy.turned_away(call()) and standing(shop) == ["proceed"]
    count.rmdir()
    shop.write_settings("people: [")
    assert "hitl.yaml, line" in proxy.turned_away(call())


def test_only_so_many_calls_are_held(shop, wires, monkeypatch):
    monkeypatch.setattr(session, "MOST_HELD", 1)
    proxy = wires(hold=PATIENCE)
    proxy.send(call())
    assert "nobody was asked" in proxy.turned_away(call(2, "{}"))


def test_a_repeat_that_the_server_asked_for_needs_no_second_approval(shop, wires):
    state = ', "requestState": "s-1", "inputResponses": {"why": {"action": "accept"}}'
    proxy = approved(shop, wires())
    assert b"s-1" not in proxy.forwarded(call(1, more=state))
    proxy.respond(1, result={"resultType": "input_required", "requestState": "s-1"})
    for other in (call(2), call(2, more=state.replace("s-1", "s-2")), call(2, '{"amount": 21}', more=state)):
        assert RETRY in proxy.turned_away(other)
    assert RETRY in proxy.turned_away(call(2, tool="charge", more=state))
    assert json.loads(proxy.forwarded(call(3, more=state)))["params"]["requestState"] == "s-1"
    assert RETRY in proxy.turned_away(call(4, more=state))


def test_the_answer_to_another_request_cannot_pass_for_a_calls(shop, wires):
    proxy = approved(shop, wires())
    proxy.forwarded(PING)
    proxy.send(call(99))
    assert "its own id" in proxy.heard()["error"]["message"]
    proxy.respond(99, result={})
    proxy.forwarded(call(99))
    proxy.send(PING)
    assert "its own id" in proxy.heard()["error"]["message"] and proxy.server_got.empty()


def test_a_policy_tests_the_tools_own_arguments(shop, wires):
    shop.configure(EDITABLE)
    proxy = wires(hold=PATIENCE)
    assert "Too much for an agent." in proxy.turned_away(call(1, '{"amount": 100.000000000000000001}'))
    assert "`amount`" in proxy.turned_away(call(2, '{"amount": "20"}'))


@pytest.mark.parametrize("answer", [{"result": {"content": []}}, {"error": {"code": 1, "message": "No."}}])
def test_an_edit_runs_in_every_round_and_the_model_is_told_at_the_end(shop, wires, answer):
    shop.configure(EDITABLE)
    proxy, asking = wires(), {"resultType": "input_required", "inputRequests": {}}
    proxy.turned_away(call())
    shop.decide_all(values={"amount": ["15.000000000000000001"]})
    edited = b'"arguments":{"amount":15.000000000000000001}'
    assert edited in proxy.forwarded(call(1))
    assert proxy.respond(1, result=asking)["result"] == asking
    assert edited in proxy.forwarded(call(2, more=', "inputResponses": {}'))
    told = json.dumps(proxy.respond(2, **answer))
    assert "`amount` is 15.000000000000000001, not 20" in told and "@server" not in told


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ({"result": {"content": []}}, "succeeded"),
        ({"result": {"content": [{"type": "text", "text": "private"}], "isError": True}}, "failed"),
        ({"error": {"code": -32603, "message": "private"}}, "failed"),
        ({"result": {"task": {"taskId": "t-1"}}}, "unknown"),
        ({"result": {"resultType": "input_required", "requestState": "s"}}, "unknown"),
        ({"method": "roots/list"}, "unknown"),
    ],
)
def test_the_outcome_is_on_record_without_the_result(shop, wires, answer, outcome):
    proxy = approved(shop, wires())
    proxy.forwarded(call())
    assert proxy.respond(**answer) == {"jsonrpc": "2.0", "id": 1, **answer}
    proxy.settle()
    assert outcomes(shop) == [outcome] and "private" not in repr(shop.client.calls("shop"))


def test_a_report_that_fails_hides_no_result(shop, wires):
    proxy = approved(shop, wires())
    proxy.forwarded(call())
    shop.write_settings("people: [")
    assert proxy.respond(result={"content": []})["result"] == {"content": []}


def test_a_client_that_leaves_in_the_moment_of_the_take_is_on_record(shop, wires):
    approved(shop, wires())
    proxy = wires(client=Interrupted(shop.client, lambda permit: permit and proxy.session.close()))
    proxy.send(call())
    proxy.settle()
    assert proxy.server_got.empty() and outcomes(shop) == ["failed"]
