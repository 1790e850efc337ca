import shutil

import pytest

from gateway.presentation.results import to_json
from gateway.services import operate
from tests.delivery.kit import DANA, GATE, LEE, SAM
from tests.support.board_site import Board
from tests.support.proof_kit import CLAIMED, hitl
from tests.support.world import PEOPLE, SETTINGS

WHY = ("--reason", "Sample reason")
TEAM = {"sam": {"sms": SAM}, "lee": {"sms": LEE}, "policy": {"decide_via": ["web", "cli"]}}


def is_refused(done):
    return (
        done.code == 1 and "Ask an operator" in done.text and "decide_via" not in done.text and "cli" not in done.text
    )


@pytest.mark.parametrize("settings", [SETTINGS, PEOPLE, None], ids=["a policy", "no policy", "no settings"])
def test_by_default_no_command_stands_in_for_people(world, settings):
    world.write_settings(settings or "")
    if settings is None:
        (world.root / "hitl.yaml").unlink()
    world.restart()
    world.add("claimed", CLAIMED)
    world.sync(world.add())
    before = world.record()
    for command in (
        ("adopt", "claimed", "--all", *WHY),
        ("adopt", "claimed", GATE, *WHY),
        ("dismiss", "acme", GATE, *WHY),
        ("reassign", "acme", GATE, "--to", "lee", *WHY),
        ("decide", "acme", GATE, "--as", "dana"),
    ):
        assert is_refused(hitl(world.root, *command)), command
    assert (world.code("claimed"), world.record()) == (13, before)
    assert world.answer(world.round().tally.awaited[0], channel="cli").kind == "forbidden"

    shutil.rmtree(world.path("acme", ""))
    assert is_refused(hitl(world.root, "forget", "acme", "--yes", *WHY))
    assert (world.root / ".hitl/records/acme").exists()


def test_a_command_can_remind_and_revoke_but_not_undo_a_revocation(world):
    world.sync(world.add())
    assert hitl(world.root, "remind", "acme", GATE).code == 0
    assert hitl(world.root, "revoke", "acme", GATE, "--person", "dana", *WHY).code == 0
    world.write("acme", "assets/plan.md", "Another plan.")
    world.later()
    for whom in ((), ("--person", "dana")):
        assert is_refused(hitl(world.root, "remind", "acme", GATE, *whom))
    assert hitl(world.root, "remind", "acme", GATE, "--person", "sam").code == 0
    assert Board(world).act("remind", person="dana").status_code == 303
    assert hitl(world.root, "remind", "acme", GATE).code == 0


def test_the_board_adopts_a_whole_engagement_as_it_showed_it(world):
    world.add(manifest=CLAIMED + "hitl_gates: {pay: {status: approved, artifacts: [assets/plan.md]}}\n")
    board = Board(world)
    form = board.page("/e/acme").acts["adopt"]
    assert board.send(form, reason=" ").status_code == 422
    world.write("acme", "assets/plan.md", "Another plan.")
    assert (board.send(form, reason="Agreed.").status_code, world.code()) == (409, 13)

    form = board.page("/e/acme").acts["adopt"]
    assert [board.send(form, reason="Agreed.").status_code for _ in range(2)] == [303, 303]
    assert [(gate["status"], gate["adopted_by"]) for gate in to_json(world.check())["gates"]] == [
        ("approved", "sam")
    ] * 2
    assert "adopt" not in board.page("/e/acme").acts


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (("dismiss",), 'you dismissed "Design signoff"'),
        (("reassign", "--to", "lee"), "you gave the place of Dana Reyes to Lee Tanaka"),
        (("revoke", "--person", "dana"), "you revoked the link of Dana Reyes"),
    ],
)
def test_whoever_a_command_names_gets_a_receipt(office, command, words):
    office.set(**TEAM)
    office.halt()
    assert hitl(office.root, command[0], "acme", GATE, *command[1:], *WHY).code == 0
    office.run("acme")
    (receipt,) = office.twilio.sent_to(SAM)
    assert f"Recorded from a terminal: {words}" in receipt.body and office.record()["history"][1]["via"] == "cli"


def test_an_answer_from_a_terminal_gets_a_receipt_even_where_receipts_are_off(office):
    office.set(**TEAM)
    office.halt()
    office.answer(channel="cli")
    office.run()
    assert "Recorded from a terminal: you approved" in office.twilio.sent_to(DANA)[-1].body


def test_forgetting_by_command_gets_a_receipt_and_an_act_on_the_board_gets_none(office):
    office.set(**TEAM)
    office.halt()
    office.operate(operate.dismiss)
    shutil.rmtree(office.path("acme", ""))
    assert hitl(office.root, "forget", "acme", "--yes", *WHY).code == 0
    office.wait(minutes=1)
    (receipt,) = office.twilio.sent_to(SAM)
    assert "forget a finished engagement" in receipt.body and "acme" not in receipt.body.lower()


def test_forget_refuses_before_it_says_to_delete_the_folder(world):
    world.sync(world.add())
    assert is_refused(hitl(world.root, "forget", "acme", "--yes", *WHY))


def test_a_reopening_from_a_terminal_does_not_pass_for_the_operators_own_word(office):
    office.halt()
    office.answer("dana", "reject")
    assert hitl(office.root, "reopen", "acme", GATE, *WHY).code == 0
    office.run("acme")
    texts = [text.body for text in office.twilio.sent_to(DANA)]
    assert any("reopened" in text and "came from a terminal" in text for text in texts)
    assert any("round 2" in text for text in texts) and not any("Sam Okoro asks" in text for text in texts)
