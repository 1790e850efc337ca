import re

import pytest

from gateway.cli.people.decide_view import parts
from gateway.services import operate
from gateway.services.audit.adopt import adopt
from tests.audience.kit import CLIENT, NOTED, NOTES, STAGED, exported, notes_in, revise, start
from tests.delivery.kit import DANA
from tests.support.board_site import GATE, Board
from tests.support.review_site import Reviewer, words
from tests.support.world import PEOPLE

SHOWING = CLIENT.replace("]}", "], show_context: true}")


def in_a_terminal(world, person):
    snapshot = world.gateway.snapshot("acme")
    record = snapshot.state("design-signoff").record
    return repr([*parts(snapshot, record, record.last, world.gateway.settings.people[person])])


def act(world, verb):
    verb(
        world.gateway,
        "acme",
        "design-signoff",
        by=world.gateway.settings.people["sam"],
        via="board",
        reason="Sample reason",
    )


def test_the_firms_notes_reach_operators_alone(world):
    start(world, CLIENT.replace("[dana]", "[dana, sam]"))
    assert notes_in(Reviewer(world).get().text + in_a_terminal(world, "dana")) == []
    assert notes_in(Reviewer(world, "sam").get().text) == [*NOTES]
    assert ["Only operators see" in words(Reviewer(world, one).get()) for one in ("dana", "sam")] == [False, True]
    board = Board(world)
    assert notes_in(board.page("/e/acme").words + board.page(GATE).words) == [*NOTES]
    world.answer()
    said, files = exported(world)
    assert notes_in("".join(files.values())) == [] and "Warning" not in said
    assert "hitl-record/2" in world.record().values()


def test_what_a_record_holds_is_shown_only_while_the_policy_says_so(world):
    start(world, SHOWING)
    assert notes_in(Reviewer(world).get().text) == notes_in(str(world.record())) == [*NOTES]
    assert "CFO" in in_a_terminal(world, "dana") and "Warning" not in exported(world)[0]
    world.configure(CLIENT)
    world.sync()
    assert world.round().number == 1
    assert notes_in(Reviewer(world).get().text + in_a_terminal(world, "dana")) == []
    said, files = exported(world)
    assert "internal context" in said and notes_in(files["report.html"] + files["events.csv"]) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("current_phase: design", "current_phase: upsell"),
        ("status: pending,", "status: pending, gate: design-signoff,"),
    ],
)
def test_no_other_key_names_a_future_phase(world, old, new):
    start(world, CLIENT, NOTED.replace(old, new))
    assert notes_in(str(world.record())) == []


def test_a_top_level_halt_still_holds_a_round_that_opened_during_a_future_phase(world):
    start(world, CLIENT, NOTED.replace("current_phase: design", "current_phase: upsell\nstatus: awaiting_approval"))
    world.edit("acme", "    status: awaiting_approval", "    status: running")
    world.later()
    assert world.round().status == "pending"


def test_an_adoption_quotes_no_notes(world):
    start(world, CLIENT, NOTED.replace("status: awaiting_approval", "status: complete\n    next: upsell"))
    act(world, adopt)
    assert world.round().adoption.claimed and notes_in(str(world.record())) == []


def test_an_old_link_shows_no_draft_that_never_reached_its_owner(world):
    start(world, STAGED)
    dana = Reviewer(world)
    assert dana.get().status_code == dana.get("/files/1/0").status_code == 403
    world.answer("lee", comment="Margin is thin")
    form = dana.form()
    assert "Margin" not in dana.get().text + in_a_terminal(world, "dana")

    revise(world, "Second draft, overpriced\n")
    for sent_back in (False, True):
        if sent_back:
            world.answer("lee", "request_changes", comment="Far too greedy")
        refused = dana.post("approve", form, comment="My words")
        assert refused.status_code == 409 and "My words" in refused.text
        for page in (dana.get(), refused, dana.get("/files/1/0?view=changes")):
            assert not re.search("overpriced|greedy|Margin", page.text)
        assert "being revised" in words(dana.get()) and "Move the shop" in words(dana.get())
        assert {dana.get(below).status_code for below in ("/files/2/0", "/files/2/0/plan.md")} == {404}

    revise(world, "Third draft\n")
    world.answer("lee")
    third = Reviewer(world, round_=3)
    seen = third.get().text + third.get("/files/3/0?view=changes").text + in_a_terminal(world, "dana")
    assert "Third" in seen and not re.search("overpriced|greedy|Margin", seen)
    assert third.get("/files/2/0").status_code == 404
    said = exported(world)[0]
    assert "never reached the last stage, in round 2" in said and "was not shown, in round 1" in said


def test_an_old_link_moves_on_once_the_new_version_reaches_its_owner(world):
    start(world, STAGED)
    world.answer("lee")
    revise(world, "Second draft\n")
    world.answer("lee")
    assert Reviewer(world).post("approve").status_code == 303 and world.code() == 0


def test_being_named_in_an_earlier_stage_shows_nothing_to_someone_who_is_kept_for_a_later_one(world):
    start(world, STAGED.replace("[lee]", "[lee, dana]"))
    assert Reviewer(world).get().status_code == 403
    world.answer("lee", comment="Margin is thin")
    assert "Move the shop" in words(page := Reviewer(world).get()) and "Margin" not in page.text


def test_a_notice_does_not_give_away_the_title_of_a_draft(office):
    office.set(policy={"approvers": None, "stages": [{"approvers": ["lee"]}, {"approvers": ["dana"]}]})
    office.halt(manifest=NOTED)
    office.answer("lee")
    office.run("acme")
    office.edit("acme", "validation_score: 0.6125", "title: Pad the invoice")
    office.run("acme")
    office.operate(operate.dismiss)
    text = office.twilio.sent_to(DANA)[-1].body
    assert "dismissed" in text and "invoice" not in text


def test_comments_stay_within_their_stage(world):
    start(world, STAGED.replace("[dana]", "[dana, kim], quorum: 2"))
    world.answer("lee", comment="Margin is thin")
    world.answer("kim", comment="Fine by finance")
    assert "Fine by finance" in Reviewer(world).get().text
    assert "Fine by finance" not in Reviewer(world, "lee").get().text
    world.configure(PEOPLE + "policies:\n  - {approvers: [lee, kim, dana], quorum: 3}\n")
    world.sync()
    assert "Margin" not in Reviewer(world).get().text


def test_a_late_objection_by_the_lead_is_not_the_clients_to_read(world):
    start(world, STAGED)
    world.answer("lee")
    world.answer("lee", "reject", comment="Margin is thin")
    assert "rejected" in words(page := Reviewer(world).get()) and "Margin" not in page.text


@pytest.mark.parametrize("decision", ["approve", "request_changes", "reject"])
def test_a_links_lifetime_runs_from_the_decision(world, decision):
    start(world, CLIENT + "link_lifetime: 2d\n")
    dana = Reviewer(world)
    world.later(days=5)
    assert dana.post(decision, comment="Sample").status_code == 303
    world.later(hours=47)
    assert dana.get().status_code == 200
    world.later(hours=1)
    assert dana.get().status_code == dana.get("/files/1/0").status_code == 410
    if decision == "reject":
        act(world, operate.dismiss)
        assert dana.get().status_code == 410
