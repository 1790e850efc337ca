import pytest

from gateway.presentation.timeline import timeline
from gateway.services.access.links import review_link
from tests.support.board_site import GATE, Board, Page


@pytest.fixture
def board(world):
    board = Board(world)
    world.sync(world.add())
    return board


def test_each_act_is_recorded_with_its_reason_and_told_in_the_timeline(world, board):
    link = review_link(world.gateway, "dana", "acme", "design-signoff", 1)
    assert board.act("remind").status_code == 303
    board.act("revoke", person="dana")
    assert board.stranger().get(f"/r/{link.token}").status_code == 410
    board.act("reassign", person="dana", to="lee")
    world.answer("lee", channel="sms", comment="Fine.")
    assert world.code() == 0
    assert set(board.page(GATE).acts) == {"reopen", "revoke", "dismiss"}
    board.act("reopen", reason="The price was wrong.")
    assert world.code() == 10
    board.act("dismiss")

    record = world.gateway.snapshot("acme").state("design-signoff").record
    moments = timeline(record, world.gateway.settings.name_of)
    assert [(one.seq, one.round, one.words, one.comment) for one in moments] == [
        (1, 1, "The orchestrator asked for approval. It needs Dana Reyes or Sam Okoro.", ""),
        (2, 1, "Sam Okoro reminded Dana Reyes and Sam Okoro.", "As agreed on the call."),
        (3, 1, "Sam Okoro revoked the links of Dana Reyes.", "As agreed on the call."),
        (4, 1, "Sam Okoro gave the place of Dana Reyes to Lee Tanaka.", "As agreed on the call."),
        (5, 1, "Lee Tanaka approved by SMS.", "Fine."),
        (6, 2, "Sam Okoro reopened the gate. It needs Dana Reyes or Sam Okoro.", "The price was wrong."),
        (7, 2, "Sam Okoro dismissed the gate.", "As agreed on the call."),
    ]
    words = board.page(GATE).words
    assert all(one.words in words for one in moments)


def test_a_refused_form_keeps_what_was_typed(world, board):
    refused = board.act("reassign", person="dana", to="dana", reason="On leave </textarea>")
    assert refused.status_code == 422
    assert "Choose someone else." in refused.text
    assert "On leave &lt;/textarea&gt;</textarea>" in refused.text
    assert refused.text.count('<option value="dana" selected>') == 2
    assert board.act("dismiss", reason=" ").status_code == 422
    assert board.send(board.page(GATE).acts["dismiss"], act="approve", reason="Why not").status_code == 422
    assert len(world.record()["history"]) == 1


def test_a_form_made_for_one_round_does_not_act_on_the_next(world, board):
    form = board.page(GATE).acts["dismiss"]
    world.write("acme", "assets/plan.md", "Another plan.\n")
    world.sync()
    refused = Page(board.send(form, reason="Not needed."))
    assert (refused.status, world.round().status) == (409, "pending")
    assert "Not needed." in refused.words
    assert board.send(refused.acts["dismiss"], reason="Not needed.").status_code == 303
    assert (world.round().number, world.round().status) == (2, "dismissed")


def test_a_form_does_not_undo_an_answer_that_came_meanwhile(world, board):
    forms = board.page(GATE).acts
    world.answer("dana")
    for act in ("dismiss", "remind"):
        refused = Page(board.send(forms[act], reason="No word from Dana."))
        assert (refused.status, "No word from Dana." in refused.words) == (409, True)
    assert world.round().status == "approved"


def test_review_leads_to_the_operators_own_link_and_no_page_shows_another(world, board):
    board.delivery_service.work()
    links = {who: review_link(world.gateway, who, "acme", "design-signoff", 1) for who in ("dana", "sam")}
    for address in ("/", "/e/acme", GATE, f"{GATE}/rounds/1"):
        text = board.client.get(address).text
        assert links["dana"].token not in text
        assert f"APPROVE {links['dana'].code}" not in text
    assert (f"{GATE}/review", {}) in board.page().forms
    own = world.gateway.links.by_token(board.client.post(f"{GATE}/review").headers["location"].removeprefix("/r/"))
    assert (own.person, own.gate, own.round) == ("sam", "design-signoff", 1)
    board.act("reassign", person="sam", to="kim")
    assert (f"{GATE}/review", {}) not in board.page().forms
    assert board.client.post(f"{GATE}/review").status_code == 403


def test_resending_an_unknown_message_says_so(board):
    assert "There is no such delivery." in board.client.post("/resend", data={"delivery": "none"}).text
