import json
import shutil

import pytest

from gateway import Client
from gateway.cli.people.decide_view import parts
from gateway.integrations.claude_code.startup_brief import briefing
from gateway.presentation.results import to_json
from gateway.services import operate
from gateway.services.access.links import review_link
from gateway.services.orchestrator.resume import resume
from tests.support.board_site import GATE, Board, Page
from tests.support.proof_kit import CLAIMED, hitl
from tests.support.world import PEOPLE

ID = "design-signoff"
WEB_ONLY = PEOPLE + "policies:\n  - {approvers: [dana, lee], quorum: all, decide_via: [%s]}\n"


def run(world, *args):
    return hitl(world.root, *args, "--reason", "A script says so.")


@pytest.mark.parametrize("args", [(ID,), ("--all",), ()])
def test_a_policy_without_cli_keeps_adopt_for_the_board(world, args):
    world.configure(WEB_ONLY % "web")
    board = Board(world)
    world.sync(world.add(manifest=CLAIMED))
    refused = run(world, "adopt", "acme", *args)
    assert (refused.code, "Ask an operator" in refused.text, world.status()) == (1, True, "unverified")

    assert "Earlier decisions that you can adopt" in board.page("/e/acme").words
    words = board.page(GATE).words
    assert all(part in words for part in ("What would be adopted", "assets/plan.md", "contracts/contract-2.yaml"))
    assert board.act("adopt").status_code == 303
    assert (world.status(), world.code()) == ("approved", 0)
    assert to_json(world.check())["gates"][0]["adopted_by"] == "sam"
    assert "design-signoff: adopted by sam (round 1)" in hitl(world.root, "check", "acme").out
    assert "design-signoff: adopted by sam" in briefing(Client.local(world.root))
    assert "adopt" not in board.page(GATE).acts
    assert all("Adopted by Sam Okoro" in board.page(address).words for address in (GATE, "/e/acme", "/"))
    assert "design-signoff, adopted by Sam Okoro" in hitl(world.root, "status").out
    assert json.loads(hitl(world.root, "status", "--json").out)["engagements"][0]["gates"][0]["adopted_by"] == "sam"


@pytest.mark.parametrize(("ways", "code"), [("web", 1), ("web, cli", 0)])
def test_a_policy_without_cli_keeps_dismiss_for_the_board(world, ways, code):
    world.configure(WEB_ONLY % ways)
    board = Board(world)
    world.sync(world.add())
    world.answer("dana", "reject")
    assert run(world, "dismiss", "acme", ID).code == code
    if code:
        assert world.status() == "rejected"
        assert "Dana Reyes rejected this request. Dismissing sets that answer aside" in board.page(GATE).words
        board.act("dismiss")
    assert world.status() == "dismissed"


def test_the_board_adopts_only_the_files_that_it_showed(world):
    board = Board(world)
    world.sync(world.add(manifest=CLAIMED))
    form = board.page(GATE).acts["adopt"]
    world.write("acme", "assets/plan.md", "Another plan.\n")
    assert (board.send(form, reason="Agreed.").status_code, world.status()) == (409, "unverified")


def test_the_board_carries_over_a_renamed_folder_and_asks_about_a_copy(world):
    board = Board(world)
    world.sync(world.add())
    world.answer("dana")
    resume(world.gateway.settings, "acme", ID)
    world.later()
    shutil.copytree(world.path("acme", ""), world.path("beta", ""))
    beta = f"/e/beta/g/{ID}"
    assert "It was approved by Dana Reyes in round 1 of acme." in board.page(beta).words
    assert (board.act("adopt", beta).status_code, world.status("beta")) == (422, "unverified")
    assert (board.act("adopt", beta, for_copy="yes").status_code, world.status("beta")) == (303, "approved")
    world.path("acme", "").rename(world.path("gamma", ""))
    assert (board.act("adopt", f"/e/gamma/g/{ID}").status_code, world.status("gamma")) == (303, "approved")


def test_only_operators_read_why_a_gate_was_reopened(world):
    board = Board(world)
    world.sync(world.add())
    world.answer("dana")
    people = world.gateway.settings.people
    record = operate.reopen(world.gateway, "acme", ID, by=people["sam"], via="board", reason="Dana never reads them")
    for person, sees in (("dana", False), ("sam", True)):
        link = review_link(world.gateway, person, "acme", ID, 2)
        shown = parts(world.gateway.snapshot("acme"), record, record.last, people[person])
        for words in (Page(board.stranger().get(f"/r/{link.token}")).words, str(list(shown))):
            assert ("Sam Okoro reopened" in words, "never reads" in words) == (True, sees)
    operate.dismiss(world.gateway, "acme", ID, by=people["sam"], via="board", reason="Dana is too slow")
    words = Page(board.stranger().get(f"/r/{review_link(world.gateway, 'dana', 'acme', ID, 2).token}")).words
    assert ("Sam Okoro dismissed" in words, "too slow" in words, "never reads" in words) == (True, False, False)


def test_dismissing_an_approval_says_so_first(world, with_cli):
    board = Board(world)
    world.sync(world.add())
    assert "cancels that approval" not in board.page(GATE).words
    world.answer("dana")
    warning = "Dana Reyes approved this request. Dismissing cancels that approval"
    assert warning in board.page(GATE).words
    done = run(world, "dismiss", "acme", ID)
    assert (done.code, warning in done.text) == (0, True)


@pytest.mark.parametrize(
    ("act", "typed"),
    [
        ("remind", {}),
        ("remind", {"person": "dana"}),
        ("revoke", {"person": "dana"}),
        ("reassign", {"person": "dana", "to": "lee"}),
        ("dismiss", {}),
        ("reopen", {}),
        ("adopt", {}),
    ],
)
def test_a_double_click_is_one_act_and_is_reported_as_done(world, act, typed):
    board = Board(world)
    world.sync(world.add(manifest=CLAIMED if act == "adopt" else None))
    if act == "reopen":
        world.answer("dana")
    form = board.page(GATE).acts[act]
    first = board.send(form, reason="As agreed.", **typed)
    history = world.record()["history"]
    second = board.send(form, reason="As agreed.", **typed)
    assert first.headers["location"] == second.headers["location"] == f"{GATE}?done={act}"
    assert world.record()["history"] == history


def test_a_second_reminder_from_a_fresh_page_is_a_second_act(world):
    board = Board(world)
    world.sync(world.add())
    board.act("remind")
    board.act("remind")
    assert [event["event"] for event in world.record()["history"]] == ["opened", "reminded", "reminded"]
