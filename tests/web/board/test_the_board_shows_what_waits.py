import json
import random
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest

from gateway.services.monitoring.call_history import PastCalls
from gateway.services.monitoring.summary import PhaseBrief
from gateway.web.board.index import Index
from tests.support.board_site import GATE, Board
from tests.support.world import PEOPLE


@pytest.fixture
def board(world):
    return Board(world)


def halt(world, slug, client, gate="review", title="Approve the plan"):
    phase = {"status": "awaiting_approval", "gate": gate, "title": title, "artifacts": ["assets/plan.md"]}
    world.sync(world.add(slug, json.dumps({"client": client, "phases": {"design": phase}}, ensure_ascii=False)))
    world.time += timedelta(hours=1)


def test_an_empty_board_says_how_to_start_and_a_scan_shows_its_progress(world, board):
    assert "No engagements yet" in board.page().words
    sample = board.client.get("/").text.partition('<pre class="command">')[2].partition("</pre>")[0]
    board.live_summaries.progress = (1200, 10000)
    assert "1,200 of 10,000" in board.page().words
    assert "No engagements yet" not in board.page().words
    world.sync(world.add("acme", sample))
    assert "1 gate is waiting" in board.page().words


def test_gates_are_listed_oldest_first_until_they_are_decided(world, board):
    halt(world, "zeta", "Zeta")
    halt(world, "alpha", "Alpha")
    words = board.page("/?view=waiting").words
    assert words.index("Zeta") < words.index("2 h", words.index("Zeta")) < words.index("Alpha")
    world.answer("dana", "request_changes", slug="zeta", gate="review", comment="Too vague.")
    assert "Zeta" not in board.page("/?view=waiting").words
    assert "Changes requested by Dana Reyes Too vague." in board.page("/?view=decisions").words
    shutil.rmtree(world.path("zeta").parent)
    world.sync("zeta")
    assert "Zeta" not in board.page().words
    assert board.page("/e/zeta").status == 404


def test_stage_quorum_and_deadline_are_shown(world, board):
    stages = "[{name: Lead, approvers: [sam]}, {name: Client, approvers: [dana, lee, kim], quorum: 2}]"
    world.configure(f"{PEOPLE}policies:\n  - {{stages: {stages}, expire_after: 3d}}\n")
    world.sync(world.add())
    assert board.page(GATE).words.count("Not asked yet") == 3
    world.answer("sam")
    world.answer("lee")
    for expected in ("Dana Reyes, Kim Novak", "2 of 3 approvals", "Stage: Client", "Expires in 3 days"):
        assert expected in board.page().words
    assert "Stage 2: Client1 of 2" in board.page(GATE).words


def test_search_and_filters_narrow_the_lists(world, board):
    world.configure(
        f"{PEOPLE}policies:\n  - {{match: {{engagement: cafe}}, approvers: [kim]}}\n  - approvers: [dana]\n"
    )
    halt(world, "cafe", "Café Zürich", title="Approve the menu")
    halt(world, "port", "Port Authority", title="Approve the budget")
    world.sync(world.add("broken", "phases: ["))

    def found(query):
        words = board.page(f"/?{query}").words
        return [name for name in ("Café Zürich", "Port Authority", "Broken") if name in words]

    assert found("q=ZURICH") == found("q=novak") == found("person=kim") == found("q=cafe+menu") == ["Café Zürich"]
    assert found("q=budget") == ["Port Authority"]
    assert found("q=cafe+budget") == found("person=nobody") == found("state=nonsense") == []
    assert found("state=repair") == found("view=attention") == ["Broken"]
    assert len(found("view=nonsense&page=-4")) == len(found("view=engagements&page=99")) == 3


def test_every_kind_of_trouble_needs_attention(world, board):
    world.sync(world.add("halted", sample="council-halt"))
    world.sync(world.add("stuck", "phases: {design: running}\nblockers: [No sandbox access]\n"))
    world.sync(world.add("blocked", files={"notes.md": ""}))
    world.sync(world.add("refused"))
    world.answer("dana", "reject", slug="refused")
    board.live_summaries.alert("settings", "The saved settings are not in use.")
    words = board.page("/?view=attention").words
    for expected in ("Council halt:", "Blocker: No sandbox access", "is blocked", "Rejected:", "not in use"):
        assert expected in words
    words = board.page("/e/blocked").words
    assert "Write the file, or correct the path." in words
    assert "It depends on design, which is blocked." in words


def test_pages_stand_while_the_manifest_or_the_record_is_unreadable(world, board):
    world.sync(world.add())
    manifest = world.path("acme").read_text()
    world.write("acme", "manifest.yaml", "phases: [")
    for address in ("/e/acme", GATE):
        assert "engagements/acme/manifest.yaml, line" in board.page(address).words
    world.write("acme", "manifest.yaml", manifest)
    world.write("acme", "hitl/design-signoff.yaml", "status: approved\n")
    assert "Unverified" in board.page(GATE).words
    assert board.page(f"{GATE}/rounds/1").status == 404


@pytest.mark.parametrize("gate", ["a b", "a/b", "..", ".", "1.10", "承認", "a~2Fb", "50%?#x", "a\\b", "x/rounds/1"])
def test_any_gate_id_has_a_page_rounds_and_forms(world, board, gate):
    halt(world, "ünï 50%", "Acme", gate)
    address = board.page().links["Approve the plan"]
    round_ = board.page(board.page(address).links["See the request"])
    assert "Move the shop" in round_.words
    assert round_.links["Back to the gate"] == address
    assert board.act("dismiss", address).headers["location"] == f"{address}?done=dismiss"
    assert world.round("ünï 50%", gate).status == "dismissed"


def test_each_round_is_kept_as_it_was_shown_and_a_long_history_has_pages(world, board):
    world.sync(world.add())
    for number in range(2, 13):
        world.write("acme", "assets/plan.md", f"Draft {number}.\n")
        world.sync()
    assert "Move the shop" in board.page(f"{GATE}/rounds/1").words
    newest = board.page(GATE)
    assert "round 12 replaced round 11" in newest.words
    assert "The orchestrator asked for approval" not in newest.words
    assert "The orchestrator asked for approval" in board.page(newest.links["Older"]).words
    assert {board.page(f"{GATE}/rounds/{number}").status for number in (0, 13, "x")} == {404}


def test_ten_thousand_engagements_make_small_pages_that_reach_every_gate(world, board):
    halt(world, "acme", "Long & winding " * 40, title="Approve <all> of it " * 40)
    sample = board.live_summaries.get("acme")
    phases = tuple(PhaseBrief(f"p{n}", f"Phase {n} " * 20, "queued") for n in range(60))
    for n in range(1, 10_000):
        parts = {"gates": sample.gates if n < 1000 else (), "problems": ("It is wrong. " * 200,) * 9 * (n % 7 == 0)}
        board.live_summaries.put(f"c{n}", replace(sample, slug=f"c{n}", phases=phases, **parts))
    for view in ("", "waiting", "attention", "engagements"):
        assert len(board.client.get(f"/?view={view}").content) <= 100_000
    assert "1,000 gates are waiting" in board.page().words
    assert "Page 40 of 40" in board.page("/?view=waiting&page=40").words


def test_lists_that_were_kept_up_equal_lists_made_afresh(world, board):
    for slug, decision in (("a", None), ("b", "approve"), ("c", "reject")):
        halt(world, slug, slug)
        if decision:
            world.answer("dana", decision, slug=slug, gate="review")
    samples, chance = board.live_summaries.all(), random.Random(1)
    kept, sam = Index(world.gateway, board.live_summaries), world.gateway.settings.people["sam"]
    for _ in range(200):
        slug, sample = f"s{chance.randrange(8)}", chance.choice([None, *samples])
        board.live_summaries.put(slug, sample and replace(sample, slug=slug))
        search = chance.choice(["", "b", "dana"])
        with (
            kept.found(search, sam, PastCalls()) as lists,
            Index(world.gateway, board.live_summaries).found(search, sam, PastCalls()) as fresh,
        ):
            assert lists == fresh
