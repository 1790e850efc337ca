import pytest

from gateway.services import operate
from gateway.services.orchestrator.resume import resume
from tests.audience.kit import CLIENT, exported, prose, revise, start
from tests.support import passkey_kit
from tests.support.world import PEOPLE

GATE = "design-signoff"
BOTH = PEOPLE + "policies: [{approvers: [dana, lee], quorum: 2, expire_after: 1d}]\n"


def report(world):
    return prose(exported(world)[1]["report.html"])


def test_a_rejection_that_was_taken_back_keeps_its_reason(world):
    start(world, CLIENT)
    world.answer("dana", "reject", comment="The fee is wrong.")
    world.answer("dana", "retract")
    world.answer("dana")
    text = report(world)
    assert "Taken back, so it does not count. The fee is wrong." in text
    assert text.lower().count("does not count") == 1


@pytest.mark.parametrize(
    ("happen", "why"),
    [
        (lambda world: revise(world, "Another plan."), "a newer version replaced this one"),
        (lambda world: world.later(days=2), "the request expired"),
        (lambda world: world.answer("lee", "reject"), "the request was rejected"),
    ],
)
def test_an_approval_in_a_round_that_came_to_nothing_is_marked(world, happen, why):
    start(world, BOTH)
    world.answer("dana")
    assert "does not count" not in report(world)
    happen(world)
    assert f"It does not count: {why}." in report(world)


def test_an_approval_that_was_overtaken_is_marked_and_one_that_was_used_is_not(world):
    start(world, CLIENT)
    world.answer()
    revise(world, "Another plan.")
    world.answer()
    resume(world.gateway.settings, "acme", GATE)
    world.sync()
    text = report(world)
    assert "Round 1 Approved Does not count" in text and "Round 2 Approved Request" in text


def test_an_approval_that_an_operator_reopened_is_marked(world):
    start(world, CLIENT)
    world.answer()
    operate.reopen(
        world.gateway, "acme", GATE, by=world.gateway.settings.people["sam"], via="board", reason="Sample reason"
    )
    assert "It does not count: the request was reopened." in report(world)


def test_an_approval_without_the_passkey_that_is_required_is_marked(world):
    passkey_kit.ask(world, require=False)
    world.answer()
    world.configure(passkey_kit.settings())
    assert "the round lacks the passkeys" in report(world)
