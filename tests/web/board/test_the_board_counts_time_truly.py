import csv
import io
from datetime import timedelta

import pytest

from gateway.core import times
from gateway.presentation import wording
from gateway.services import operate
from gateway.services.orchestrator.resume import resume
from tests.support.board_site import GATE, Board
from tests.support.world import PEOPLE

STAGES = PEOPLE + "policies:\n  - stages: [{approvers: [lee]}, {approvers: [dana]}]\n"
SMALL = "client: '%s'\nphases: {design: {status: awaiting_approval, gate: design-signoff, title: %s}}\n"


def test_waiting_on_counts_from_when_the_turn_came(world):
    world.configure(STAGES)
    board = Board(world)
    world.later(world.add(), hours=30)
    world.answer("lee")
    world.later(hours=2)
    assert "Dana Reyes Awaited for 2 h" in board.page().words
    assert "Dana Reyes Awaited for 2 h" in board.page(GATE).words
    sam = world.gateway.settings.people["sam"]
    operate.reassign(world.gateway, "acme", "design-signoff", old="dana", new="kim", by=sam, via="board", reason="Away")
    world.later(minutes=5)
    assert "Kim Novak Awaited for 5 min" in board.page().words


@pytest.mark.parametrize(
    "manifest",
    [
        SMALL % ("Sample", "Plan"),
        "phases: {design: complete}\nhitl_gates: {design-signoff: {status: awaiting_approval}}\n",
        "phases: {design: complete}\nhitl_approvals: {design-signoff: {status: pending, requested_at: 2026-03-02}}\n",
    ],
)
def test_an_approval_that_was_not_taken_is_not_complete(world, manifest):
    board = Board(world)
    world.sync(world.add(manifest=manifest))
    world.answer("dana")
    world.later()
    for address in ("/", "/e/acme", GATE):
        words = board.page(address).words
        assert ("Approved, not yet taken" in words, "Complete" in words) == (True, False)
    resume(world.gateway.settings, "acme", "design-signoff")
    world.later()
    assert not any("not yet taken" in board.page(address).words for address in ("/", "/e/acme", GATE))


def test_search_reads_letters_with_strokes_as_plain_ones(world):
    board = Board(world)
    names = {"lodz": "Łódź", "orsted": "Ørsted", "dakovo": "Đakovo", "aero": "Ærø", "kadikoy": "Kadıköy"}
    for index, name in enumerate(names.values()):
        world.sync(world.add(f"c{index}", SMALL % (name, "Plan")))
    for typed, name in names.items():
        for search in (typed, name):
            words = board.page(f"/?view=engagements&q={search}").words.partition("Engagements")[2]
            assert [one for one in names.values() if one in words] == [name]


@pytest.mark.parametrize(("hours", "words"), [(0.5, "30 min"), (36, "36 h"), (59, "2 days"), (60, "3 days")])
def test_pages_and_commands_say_a_duration_alike(hours, words):
    assert times.span(timedelta(hours=hours)) == wording.span(timedelta(hours=hours)) == words


def test_turnaround_by_client_gate_and_person(world):
    world.configure(STAGES)
    board = Board(world)
    assert "No engagements yet" in board.page("/?view=turnaround").words
    world.later(world.add(manifest=SMALL % ("=Sample Ørsted", "One")), hours=9)
    assert "No round has been decided yet" in board.page("/?view=turnaround").words
    # The version that nobody answered is left out.
    world.write("acme", "manifest.yaml", SMALL % ("=Sample Ørsted", "Two"))
    world.later(hours=1)
    world.answer("lee", "request_changes", comment="Shorter.")
    world.write("acme", "manifest.yaml", SMALL % ("=Sample Ørsted", "Three"))
    for slug, lee, dana in (("acme", 2, 4), (world.add("beta", SMALL % ("Beta", "One")), 6, 14)):
        world.later(slug, hours=lee)
        world.answer("lee", slug=slug)
        world.later(slug, hours=dana)
        world.answer("dana", slug=slug)
    # What people decided still took that long.
    operate.dismiss(
        world.gateway, "beta", "design-signoff", by=world.gateway.settings.people["sam"], via="board", reason="Moot"
    )

    response = board.client.get("/turnaround.csv")
    assert list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))[1:] == [
        ["all", "", "", "3", "21600", "72000", "2", "1.5", "2"],
        ["client", "beta", "Beta", "1", "72000", "72000", "1", "1", "1"],
        ["client", "acme", "'=Sample Ørsted", "2", "12600", "21600", "1", "2", "2"],
        ["gate", "design-signoff", "design-signoff", "3", "21600", "72000", "2", "1.5", "2"],
        ["person", "dana", "Dana Reyes", "2", "32400", "50400", "2", "1.5", "2"],
        ["person", "lee", "Lee Tanaka", "3", "7200", "21600", "2", "1.5", "2"],
    ]
    assert "Dana Reyes 2 answers 9 h14 h1.5" in board.page("/?view=turnaround").words
    assert "Beta" not in board.client.get("/turnaround.csv?q=orsted").text
    assert board.stranger().get("/turnaround.csv").status_code == 401


def test_turnaround_counts_what_a_person_let_expire(world):
    stages = "[{approvers: [lee]}, {approvers: [dana]}, {approvers: [kim]}]"
    world.configure(PEOPLE + f"policies: [{{stages: {stages}, expire_after: 2d}}]\n")
    board = Board(world)
    for slug in ("acme", "beta"):
        world.sync(world.add(slug, SMALL % (slug, "Plan")))
    world.later(hours=1)
    for slug in ("acme", "beta"):
        world.answer("lee", slug=slug)
    world.later(hours=1)
    world.answer("dana", "reject")
    # The gateway notices the expiry three days late.
    world.later("beta", days=5)
    rows = csv.DictReader(io.StringIO(board.client.get("/turnaround.csv").content.decode("utf-8-sig")))
    people = [(row["id"], row["waits"], int(row["worst_wait_seconds"]) / 3600) for row in rows if row["by"] == "person"]
    assert people == [("dana", "2", 47), ("lee", "2", 1)]
    assert "Dana Reyes 1 answer, 1 let expire" in board.page("/?view=turnaround").words
