"""It gets few rounds, can be refused but not approved, and is asked about when it comes to rest."""

import itertools
import re
from datetime import timedelta

import pytest

from gateway.core.check.own_request import Own
from gateway.core.gate.settling import Delays
from gateway.core.request.ask import Ask
from gateway.presentation.check_text import brief
from gateway.presentation.results import to_json
from gateway.services.access.links import issue
from gateway.services.orchestrator.check import check
from gateway.services.orchestrator.explain import explain
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume
from gateway.services.orchestrator.wait import wait
from tests.delivery.kit import GATE, Office
from tests.standins.twilio import Twilio
from tests.support.board_site import Board
from tests.support.review_site import Inputs, Reviewer, offers_approval, words

MANIFEST = """\
phases:
  design: {status: awaiting_approval, gate: design-signoff, attempt: 1, summary: Version 0, artifacts: [assets]}
"""
CHANGES = {
    "file": lambda office, n: office.write("acme", "assets/plan.md", f"Line {n}\n"),
    "folder": lambda office, n: office.write("acme", f"assets/part-{n}.md", "A part.\n"),
    "summary": lambda office, n: office.write("acme", "manifest.yaml", MANIFEST.replace("Version 0", f"Version {n}")),
}


class Busy(Office):
    def restart(self):
        super().restart()
        self.gateway.sightings.delays = Delays(quiet=timedelta())

    def change(self, times=1, every=0.3, what="file"):
        for _ in range(times):
            self.wait(every)
            CHANGES[what](self, next(self.versions))
            self.run("acme")

    def notices(self):
        return " ".join(to_json(self.check())["notices"])


@pytest.fixture
def busy(tmp_path):
    with Twilio() as twilio:
        office = Busy(tmp_path, twilio)
        office.versions = itertools.count(1)
        office.halt(manifest=MANIFEST)
        yield office
        office.gateway.database.close()


def is_asked_about_the_files(office):
    return office.gateway.snapshot("acme").state(GATE).open_round is not None


@pytest.mark.parametrize(("what", "every"), [("file", 0.3), ("folder", 2), ("summary", 5)])
def test_rounds_are_few_and_the_last_version_gets_one(busy, what, every):
    busy.change(4, every, what)
    busy.restart()
    busy.change(6, every, what)
    assert busy.round().number == 3 and len(busy.texts()) <= 2
    assert busy.code() == 10 and "still changing" in busy.notices()
    assert "still changing" in explain(busy.gateway.settings, "acme", GATE, busy.time)["gates"][0]["why"]
    busy.wait(7)
    assert busy.round().number == 4 and is_asked_about_the_files(busy) and not busy.notices()
    assert busy.answer().kind == "accepted" and busy.code() == 0


def test_the_pause_grows_with_each_round_and_a_later_revision_has_none(busy):
    for _ in range(30):
        busy.change(every=0)
        busy.wait(9, step=1)
    opened = [one.opened_at for one in busy.gateway.snapshot("acme").state(GATE).rounds]
    assert [(b - a).seconds for a, b in itertools.pairwise(opened)] == [0, 9, 16]
    assert len(list(busy.path("acme", "hitl/objects").iterdir())) == 4
    busy.wait(5)
    assert busy.round().number == 5
    busy.change(every=3600)
    assert busy.round().number == 6 and is_asked_about_the_files(busy)


def test_ordinary_revisions_are_asked_about_at_once(busy):
    for number in range(2, 8):
        busy.change(every=15)
        assert busy.round().number == number
    for number in range(8, 13):
        busy.answer(decision="request_changes", comment="Shorter, please.")
        busy.change()
        assert busy.round().number == number


def test_the_page_takes_a_refusal_and_keeps_what_came_with_an_approval(busy):
    dana, board = Reviewer(busy), Board(busy)
    first = dana.form()
    busy.change(5)
    page = dana.get()
    assert "This request is still changing" in words(page) and not offers_approval(page)
    assert "Still changing" in words(board.client.get("/"))
    refused = dana.post("approve", first, comment="Fine by me")
    assert refused.status_code == 409 and "an approval is for one exact version" in words(refused)
    assert Inputs(refused.text).sent["comment"] == ["Fine by me"] and not busy.round().votes
    confirm = dana.post("confirm_reject", first, comment="Stop this")
    assert dana.post("reject", Inputs(confirm.text).sent).status_code == 303
    assert (busy.round().status, busy.round().votes[0].shown_round) == ("rejected", 1)
    assert "You rejected this" in words(dana.get())


def test_it_stays_in_the_inbox_and_needs_attention(busy):
    board = Board(busy)
    busy.change(5)
    inbox = board.client.get(f"/inbox/{issue(busy.gateway, 'inbox', 'dana').token}")
    assert "1 request" in words(inbox) and "Still changing" in words(inbox)
    assert "Reject" in words(board.client.get(re.search(r'inbox-item" href="([^"]+)', inbox.text)[1]))
    assert "Still changing" in words(board.client.get("/?view=attention"))
    assert "nobody has been asked about this version yet" in brief(busy.check())


def test_an_operator_reaches_the_page_from_the_board(busy):
    busy.set(policy={"approvers": ["sam"]})
    board = Board(busy)
    busy.change(5)
    for address in ("/", f"/e/acme/g/{GATE}"):
        assert f"/g/{GATE}/review" in board.client.get(address).text
    assert "Reject" in words(board.client.post(f"/e/acme/g/{GATE}/review", follow_redirects=True))


def test_a_rejection_by_text_stands_until_the_request_rests(busy):
    code = busy.twilio.messages[0].code
    busy.change(5)
    assert "still changing" in busy.reply(f"approve {code}")
    for _ in range(2):
        assert "Recorded: you rejected" in busy.reply(f"reject {code} Stop this")
        busy.change(15, every=5)
    settings, refused = busy.gateway.settings, busy.round()
    assert (refused.number, len(refused.votes)) == (3, 1)
    assert busy.load("acme")["hitl_approvals"][GATE]["status"] == "rejected"
    for own in (Own(), Own(attempt="1"), Own(digest=refused.digest)):
        for report in (
            check(settings, "acme", GATE, own),
            wait(settings, "acme", GATE, timedelta(), own),
            resume(settings, "acme", GATE, own=own),
        ):
            assert (report.exit_code, to_json(report)["gates"][0]["comment"]) == (12, "Stop this")
    busy.wait(7)
    assert is_asked_about_the_files(busy) and busy.code() == 10
    assert "round 3 ended as rejected: Stop this" in busy.notices()


def test_changes_that_were_requested_are_taken_and_a_new_attempt_is_asked_at_once(busy):
    busy.change(5)
    busy.answer(decision="request_changes", comment="Finish it first.")
    busy.change(2)
    assert resume(busy.gateway.settings, "acme", GATE).exit_code == 11
    assert busy.load("acme")["phases"]["design"]["status"] != "awaiting_approval"
    request(busy.gateway.settings, "acme", Ask(gate=GATE))
    busy.run("acme")
    assert busy.round().number == 4 and is_asked_about_the_files(busy) and not busy.notices()


def test_a_refusal_never_passes_to_another_attempt_and_can_be_taken_back(busy):
    busy.change(5)
    busy.answer(decision="reject")
    assert busy.answer(decision="retract").kind == "accepted" and busy.code() == 10
    busy.answer(decision="reject")
    rejected = busy.round()
    request(busy.gateway.settings, "acme", Ask(gate=GATE, attempt="other"))
    assert busy.code() == 10
    busy.run("acme")
    busy.change(5)
    assert not busy.answer("sam", "reject", round_=rejected).recorded and not busy.round().votes


def test_a_file_that_never_rests_is_said_to_be_changing(busy):
    busy.believe_files_after(3600)
    busy.change(3, every=1)
    assert busy.round().number == 1 and "still changing" in busy.notices()


def test_a_request_that_stays_the_same_in_files_that_never_rest_is_asked_about(busy):
    busy.believe_files_after(3600)
    for seconds, rounds in ((0, 1), (1, 1), (1, 2)):
        busy.time += timedelta(seconds=seconds)
        CHANGES["file"](busy, "that is saved again and again")
        busy.run("acme")
        assert busy.round().number == rounds and not busy.notices()
