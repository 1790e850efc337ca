"""Two callers use the gate `pay` in turn."""

import pytest

from gateway import Client, GatewayError
from gateway.presentation.results import to_json
from gateway.services.orchestrator.submissions import Submission, submit_once
from tests.support.proof_kit import hitl


class Callers:
    def __init__(self, world):
        self.world, self.client = world, Client.local(world.root)

    def ask(self, who, *, seen=True):
        result = self.client.request("shop", "pay", summary=f"Pay {who}", files={"order.txt": who}, attempt=who)
        if seen:
            self.world.sync("shop")
        return result

    def answer(self, decision, **rest):
        assert self.world.answer(decision=decision, slug="shop", gate="pay", **rest).kind == "accepted"

    def hears(self, **own):
        """From check, wait and resume, in that order."""
        client = self.client
        results = client.check("shop", "pay", **own), client.wait("shop", "pay", timeout=0, **own)
        return [result.next for result in (*results, client.resume("shop", "pay", **own))]


@pytest.fixture
def callers(world):
    return Callers(world)


@pytest.mark.parametrize("named_by", ["attempt", "digest"])
@pytest.mark.parametrize(("decision", "heard"), [("reject", "stop"), ("request_changes", "revise"), (None, "revise")])
def test_the_first_caller_never_gets_the_second_s_approval(callers, named_by, decision, heard):
    first = callers.ask("A").gate
    if decision:
        callers.answer(decision, comment="Not A.")
    second = callers.ask("B").gate
    callers.answer("approve", comment="B is fine.")
    again = callers.ask("A")
    assert (again.next, again.changed, again.gate.round, again.gate.digest) == (heard, False, 1, first.digest)
    assert again.gate.comment == ("Not A." if decision else None) and "B is fine" not in repr(again)
    assert callers.world.path("shop", "order.txt").read_text() == "B"
    assert callers.hears(**{named_by: getattr(first, named_by)}) == [heard] * 3
    assert callers.hears(**{named_by: getattr(second, named_by)}) == ["proceed"] * 3
    assert callers.hears(**{named_by: getattr(first, named_by)}) == [heard] * 3


def test_it_hears_so_before_the_gateway_has_seen_the_second(callers):
    callers.ask("A")
    callers.ask("B", seen=False)
    assert callers.hears(attempt="A") == ["revise"] * 3
    assert callers.hears(attempt="B") == ["wait"] * 3


def test_a_request_that_nobody_ever_saw_shows_nothing_of_the_other(callers):
    callers.ask("A", seen=False)
    callers.ask("B")
    callers.answer("approve")
    assert callers.hears(attempt="A") == ["revise"] * 3
    gate = callers.client.check("shop", "pay", attempt="A").gate
    assert (gate.round, gate.artifacts, gate.decided_by, gate.attempt) == (None, (), (), "A")


@pytest.mark.parametrize(("taken", "resumed"), [(True, "already_taken"), (False, "repair")])
def test_an_approval_that_another_request_replaced_does_not_proceed(callers, taken, resumed):
    callers.ask("A")
    callers.answer("approve")
    assert not taken or callers.client.resume("shop", "pay", attempt="A", key="run")
    callers.ask("B")
    callers.answer("approve")
    assert callers.hears(attempt="A") == ["repair", "repair", resumed]
    assert callers.client.resume("shop", "pay", attempt="A", key="run").next == resumed
    assert callers.client.resume("shop", "pay", attempt="B")


def test_both_names_have_to_match(callers):
    first = callers.ask("A").gate
    callers.ask("B")
    callers.answer("approve")
    assert callers.hears(attempt="B", digest=first.digest) == ["revise"] * 3


def test_a_digest_does_not_follow_an_edit_of_the_files_and_an_attempt_does(callers):
    first = callers.ask("A").gate
    callers.world.write("shop", "order.txt", "A, corrected")
    callers.world.sync("shop")
    callers.answer("approve")
    assert callers.hears(digest=first.digest) == ["revise"] * 3
    assert callers.hears(attempt="A") == ["proceed"] * 3


@pytest.mark.parametrize("other", [{"summary": "Pay B"}, {"files": {"order.txt": "B"}}])
def test_a_caller_with_no_attempt_does_not_inherit_another_s(callers, other):
    callers.ask("A")
    callers.client.request("shop", "pay", **other)
    callers.world.sync("shop")
    callers.answer("approve")
    assert callers.hears(attempt="A") == ["revise"] * 3


def test_a_repeated_idempotency_key_hears_of_the_request_that_it_made(callers):
    def send():
        return submit_once(callers.world.gateway, "shop", Submission(gate="pay", summary="A"), token="ci", key="k")

    send()
    callers.world.sync("shop")
    callers.answer("reject")
    callers.ask("B")
    callers.answer("approve")
    assert to_json(send())["next"] == "stop"


def test_the_commands_do_the_same(world):
    def run(*args):
        done = hitl(world.root, *args)
        world.sync("shop")
        return done

    def ask(who):
        return run("request", "shop", "pay", "--summary", f"Pay {who}", "--attempt", who, "--json").json()

    digest = ask("A")["gates"][0]["digest"]
    world.answer(decision="reject", slug="shop", gate="pay")
    ask("B")
    world.answer(slug="shop", gate="pay")
    assert (ask("A")["next"], ask("A")["changed"]) == ("stop", False)
    for own in (("--attempt", "A"), ("--digest", digest), (f"--digest={digest[7:].upper()}",)):
        commands = (("check", "shop", "--gate", "pay"), ("wait", "shop", "pay"), ("resume", "shop", "pay"))
        assert [run(*command, *own).code for command in commands] == [12, 12, 12]
    assert run("resume", "shop", "pay", "--attempt", "B").code == 0


@pytest.mark.parametrize(
    "args",
    [
        ("check", "acme", "--attempt", "1"),
        ("check", "acme", "--gate", "design-signoff", "--attempt", ""),
        ("resume", "acme", "design-signoff", "--digest", ""),
        ("wait", "acme", "design-signoff", "--digest", "sha256:9f2c"),
    ],
)
def test_a_name_that_is_empty_or_has_no_gate_never_means_any_request(world, args):
    world.sync(world.add())
    world.answer()
    assert hitl(world.root, *args).code == 2
    with pytest.raises(GatewayError, match="empty"):
        Client.local(world.root).resume("acme", "design-signoff", attempt="")
