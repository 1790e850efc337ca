import hashlib
from datetime import timedelta

import pytest

from gateway.core.answers.attachments import Upload
from tests.audience.kit import CLIENT, NOTED, STAGED, exported, prose, revise, start
from tests.delivery.kit import DANA, LEE
from tests.support.board_site import GATE, Board
from tests.support.proof_kit import hitl
from tests.support.review_site import Reviewer, offers_approval, words
from tests.support.world import PEOPLE

AWAY = PEOPLE.replace("Kim Novak", "Kim Novak, away_until: 2026-03-04, delegate: lee")


def board_of(world):
    board = Board(world)
    world.sync()
    return board


def test_a_delegate_is_shown_and_can_be_overruled_by_the_person_who_is_back(world):
    start(world, AWAY + "policies:\n  - {approvers: [kim, dana], quorum: 2}\n")
    assert "Lee Tanaka for Kim Novak, who is away Asked" in words(Reviewer(world).get())
    world.answer("lee")
    assert "Lee Tanaka for Kim Novak Approved" in words(Reviewer(world).get())
    world.later(days=3)
    kim = Reviewer(world, "kim")
    assert "Lee Tanaka approved this for you" in words(page := kim.get()) and not offers_approval(page)
    assert kim.post("approve").status_code == 403 and world.code() == 10
    assert kim.post("request_changes", comment="Not like this").status_code == 303 and world.code() == 11


def test_someone_who_was_away_gets_a_link_when_back(office):
    away = {"sms": DANA, "away_until": str((office.time + timedelta(days=3)).date()), "delegate": "lee"}
    office.set(dana=away, lee={"sms": LEE}, policy={"approvers": ["dana", "sam"], "quorum": 2})
    office.halt()
    office.answer("lee")
    office.run("acme")
    assert office.texts() == []
    office.wait(days=4)
    [text] = office.twilio.sent_to(DANA)
    assert "for you. You can object" in text.body and "/r/" in text.body


def test_a_delegate_with_a_place_of_his_own_is_warned_of(world):
    start(world, AWAY.replace("2026-03-04", "2999-01-01") + "policies:\n  - {approvers: [kim, lee], quorum: 2}\n")
    warning = "the delegate, Lee Tanaka, has a place already"
    board = board_of(world)
    assert warning in board.page("/?view=attention").words and warning in board.page(GATE).words
    assert warning in hitl(world.root, "doctor").text
    world.answer("kim")
    assert warning not in board.page(GATE).words


@pytest.mark.parametrize(("to", "why"), [("dana", "whose own stage is a later one"), ("lee", "has approved already")])
def test_an_escalation_that_asks_nobody_says_so(world, to, why):
    start(world, STAGED + f"    escalate: {{after: 1d, to: [{to}]}}\n")
    if to == "lee":
        world.answer("lee")
    world.later(days=2)
    board = board_of(world)
    assert why in board.page("/?view=attention").words
    assert why in (page := board.page(GATE).words) and "was escalated" not in page
    if to == "lee":
        assert "Any 1 of 2" not in words(Reviewer(world).get())
    assert ("An escalation cannot ask" if to == "lee" else "An escalation does not bring") in hitl(
        world.root, "doctor"
    ).text


def test_a_change_of_policy_is_called_that(world):
    start(world, PEOPLE + "policies:\n  - {approvers: [dana, lee], quorum: 2}\n")
    dana = Reviewer(world)
    form = dana.form()
    world.answer("lee")
    world.configure(PEOPLE + "policies:\n  - {approvers: [dana, lee]}\n")
    world.sync()
    assert world.round().number == 2
    for page in (dana.get(), dana.post("approve", form)):
        assert "policy changed" in words(page)
        assert "request changed" not in words(page)
    assert "The policy changed, so round 2" in (page := Board(world).page(GATE).words) and "request changed" not in page


def test_the_report_states_each_gate_as_of_the_export(world):
    start(world, CLIENT, NOTED + "  launch: {status: pending, gate: go-live}\n")
    world.answer()
    assert hitl(world.root, "resume", "acme", "design-signoff").code == 0

    def standings():
        return prose(exported(world)[1]["report.html"]).partition("How to check")[0]

    assert "Approved" in standings() and "go-live" not in standings()
    revise(world, "Changed afterwards\n")
    world.edit("acme", "launch: {status: pending", "launch: {status: complete")
    table = standings()
    assert "design-signoff 1 Stale" in table and "go-live Bypassed" in table and "Approved" not in table


def test_a_lead_who_is_asked_again_reads_why_the_client_sent_it_back(world):
    start(world, STAGED.replace("[dana]", "[dana, kim], quorum: 2"))
    world.answer("lee")
    world.answer("kim", comment="Fine by finance")
    world.answer("dana", "request_changes", comment="The dates are wrong.", uploads=[Upload("dates.txt", b"May")])
    revise(world, "New dates\n")
    lee = Reviewer(world, "lee", round_=2)
    page = words(lee.get())
    assert "The dates are wrong." in page and "dates.txt" in page and "Fine by finance" not in page
    assert lee.get(f"/attachments/{hashlib.sha256(b'May').hexdigest()}").content == b"May"


def test_a_client_does_not_read_why_an_operator_after_her_sent_it_back(world):
    start(world, PEOPLE + "policies: [{stages: [{approvers: [dana]}, {approvers: [sam]}]}]\n")
    world.answer("dana")
    world.answer("sam", "request_changes", comment="Margin is thin")
    revise(world, "Dearer\n")
    assert "Margin" not in Reviewer(world).get().text + Reviewer(world, round_=2).get().text


THREE = PEOPLE + "policies: [{stages: [{approvers: [lee]}, {approvers: [dana, kim], quorum: 2}], expire_after: 1d}]\n"


def test_a_replaced_round_does_not_show_approvals_as_standing(world):
    start(world, THREE)
    world.answer("lee")
    dana = Reviewer(world)
    dana.post("approve")
    assert "2 of 3" in words(dana.get())
    revise(world, "Another plan\n")
    page = words(dana.get())
    assert "You had approved" in page and page.count("No longer counts") == 2
    assert "You approved" not in page and "of 3" not in page


@pytest.mark.parametrize("noticed", [False, True])
def test_an_expired_round_gives_the_time_of_her_answer_and_of_the_deadline(world, noticed):
    start(world, THREE)
    world.answer("lee")
    world.later(hours=2)
    dana = Reviewer(world)
    dana.post("question", comment="Is it fixed?")
    dana.post("approve")
    world.time += timedelta(days=3)
    if noticed:
        world.sync()
    page = words(dana.get())
    assert "You answered2 Mar 2026, 11:00 UTC" in page and "Expired3 Mar 2026, 09:00 UTC" in page
    assert not any(untrue in page for untrue in ("Recorded", "Asked", "of 3", "You will get a message"))


def test_an_approval_of_files_that_have_changed_is_not_said_to_be_taken_up(world):
    start(world, CLIENT)
    dana = Reviewer(world)
    dana.post("approve")
    world.write("acme", "assets/plan.md", "Another plan")
    assert "Your approval no longer counts" in (page := words(dana.get())) and "take it up" not in page


def test_someone_who_is_back_is_not_told_of_an_approval_that_their_delegate_took_back(world):
    start(world, AWAY + "policies:\n  - {approvers: [kim, dana], quorum: 2}\n")
    world.answer("lee", comment="Fine")
    kim = Reviewer(world, "kim")
    assert "Lee Tanaka approved for you ·" in words(kim.get())
    world.answer("lee", "retract")
    world.later(days=3)
    assert "Lee Tanaka" not in words(page := kim.get()) and offers_approval(page)


def test_someone_whose_delegate_finished_the_round_is_not_invited_to_object(world):
    start(world, AWAY + "policies:\n  - {approvers: [kim]}\n")
    world.answer("lee")
    world.later(days=3)
    page = words(Reviewer(world, "kim").get())
    assert "Lee Tanaka for Kim Novak" in page and "You can request changes" not in page and "You approved" not in page
