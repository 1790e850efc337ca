"""Each of these fails when one condition is taken out of the rules that can say "proceed"."""

import shutil
from dataclasses import replace

import pytest

from gateway import Client, GatewayError
from gateway.core.audience.seats import seats
from gateway.core.policy import Stage, Tally
from gateway.core.record.chain import append, echoed
from gateway.core.record.events import Act, Adopted, Draft, Ended, Opened, RoundStatus
from gateway.presentation.results import to_json
from gateway.store.state.signing_keys import signer
from gateway.yamldoc import emit
from tests.support.forgery import resign
from tests.support.proof_kit import GATE, RECORD, approved, hitl
from tests.support.world import PEOPLE

LOOSE = "hitl_gates:\n  pay: {status: %s, summary: %s}\n"


def save(world, status, summary="Pay 100"):
    world.write("acme", "manifest.yaml", LOOSE % (status, summary))
    world.later()


@pytest.fixture
def used(world):
    """`pay` was approved, and its halt has ended."""
    save(world, "halted")
    world.answer(gate="pay")
    save(world, "running")
    assert world.code() == 0
    return world


def test_an_earlier_approval_does_not_excuse_another_request_that_was_withdrawn(used):
    save(used, "halted", "Pay 900")
    save(used, "running", "Pay 900")
    assert (used.code(), used.code(gate="pay")) == (11, 11)


@pytest.mark.parametrize(("decision", "code"), [("reject", 12), ("request_changes", 11)])
def test_nor_a_later_refusal_of_the_same_request(used, decision, code):
    save(used, "halted")
    used.answer(decision=decision, gate="pay", comment="No.")
    save(used, "running")
    assert (used.code(), used.code(gate="pay")) == (code, code)


@pytest.mark.parametrize("how", ["asked", "reopened", "adopted"])
def test_nor_a_round_that_an_operator_started(used, how):
    record = used.gateway.snapshot("acme").state("pay").record
    start, act = record.events[0].event.start, Act("sam", "Sam Okoro", "Doubts.", used.now())
    first = {
        "asked": Opened(start),
        "reopened": Opened(start, act),
        "adopted": Adopted(act=act, start=start, status=RoundStatus.WITHDRAWN),
    }[how]
    drafts = [Draft(event, 2, record.last.digest) for event in (first, Ended("halt_gone"))]
    later = append(record, drafts, engagement="acme", gate="pay", now=used.now(), signer=signer(used.root / ".hitl"))
    assert (echoed(later) is not None) == (how == "asked")


def test_an_approval_whose_input_changed_is_stale_while_it_still_waits_to_be_taken(world):
    approved(world)
    world.write("acme", "contracts/contract-1.yaml", "scope: everything\n")
    assert (world.status(), hitl(world.root, "resume", "acme", GATE).code) == ("stale", 13)


@pytest.mark.parametrize(
    ("name", "size", "code"), [("~$notes.docx", 9, 0), ("~$notes.docx", 2**20, 13), ("more", 9, 13)]
)
def test_among_the_inputs_only_litter_may_come_and_go(world, name, size, code):
    phases = "phases:\n  a: {status: halted, artifacts: [in]}\n  b: {status: pending, artifacts: []}\n"
    world.add(manifest=phases, files={"in/notes.docx": "Notes."})
    for gate in "ab":
        hitl(world.root, "request", "acme", gate, "--phase", gate)
        world.sync()
        world.answer(gate=gate)
        assert hitl(world.root, "resume", "acme", gate).code == 0
    world.write("acme", f"in/{name}", bytes(size))
    assert world.code(gate="b") == code


def test_an_input_that_was_deleted_makes_the_approval_stale(world):
    approved(world)
    world.path("acme", "contracts/contract-1.yaml").unlink()
    assert world.status() == "stale"


def test_a_top_level_status_that_might_be_a_halt_holds_the_current_gate_alone(world):
    phases = "phases:\n  a: {status: halted}\n  b: {status: halted}\n"
    world.sync(world.add(manifest=f"current_phase: b\n{phases}"))
    for gate in "ab":
        world.answer(gate=gate)
    world.edit("acme", "current_phase", "status: on_hold\ncurrent_phase")
    assert [world.code(gate=gate) for gate in "ab"] == [0, 13]


def test_whoever_asked_cannot_come_in_as_a_delegate_or_be_counted_on(world):
    away = PEOPLE.replace("Dana Reyes", "Dana Reyes, away_until: 2026-04-01, delegate: lee")
    world.configure(f"{away}policies:\n  - approvers: [dana]\n")
    hitl(world.root, "request", "acme", "pay", "--requested-by", "lee")
    world.sync()
    round_, settings = world.round(gate="pay"), world.gateway.settings
    assert {person: seat.covered for person, seat in seats(round_, settings, world.now()).items()} == {"dana": False}
    assert "lee" in seats(replace(round_, policy=replace(round_.policy, barred=())), settings, world.now())


def test_a_record_copied_to_another_gate_s_file_is_named_and_approves_nothing(world):
    approved(world)
    shutil.copy(world.path("acme", RECORD), world.path("acme", "hitl/go-live.yaml"))
    assert world.code() == 13
    assert (
        f"hitl/go-live.yaml: Gate `go-live`: This is the record of gate `{GATE}`"
        in to_json(world.check())["problems"][0]
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda history: history[1].update(digest="sha256:" + "0" * 64), "another digest than round 1"),
        (lambda history: history[1].update(gate="other"), "belongs to gate `other`"),
        (lambda history: history.__setitem__(slice(0, 0), [{**history[0], "round": 2}]), "round 1 after round 2"),
        (lambda history: history.pop(0), "make no sense"),
    ],
)
def test_well_signed_events_that_do_not_fit_together_count_for_nothing(world, change, said):
    approved(world)
    resign(world, change)
    assert (world.code(), said in to_json(world.check())["problems"][0]) == (13, True)


def staffed(world, policy, **delegates):
    """`dana="lee"` has Dana away, with Lee as her delegate."""
    people = PEOPLE
    for away, delegate in delegates.items():
        named = f", delegate: {delegate}" if delegate else ""
        people = people.replace(f"{away}: {{", f"{away}: {{away_until: 2026-04-01{named}, ")
    world.configure(f"{people}policies:\n  - {{{policy}}}\n")
    world.sync(world.add())


@pytest.mark.parametrize("delegates", [{"dana": "lee", "lee": "dana"}, {"dana": "lee", "lee": ""}])
def test_delegates_who_are_all_away_stand_in_for_nobody(world, delegates):
    staffed(world, "approvers: [dana]", **delegates)
    assert [world.answer(person).kind for person in ("lee", "dana")] == ["forbidden", "accepted"]


@pytest.mark.parametrize("first", [False, True])
def test_a_delegate_fills_one_place_however_many_they_could(world, first):
    staffed(world, "approvers: [dana, lee, kim], quorum: 2", dana="lee")
    if first:
        world.answer("lee")
    world.answer("lee")
    assert (world.code(), len(world.round().votes)) == (10, 1)


def test_a_delegate_who_has_approved_for_one_cannot_for_another(world):
    staffed(world, "approvers: [dana, kim], quorum: all", dana="lee", kim="lee")
    assert [world.answer("lee").kind, world.answer("lee").kind, world.code()] == ["accepted", "repeat", 10]
    assert "lee" not in seats(world.round(), world.gateway.settings, world.now())


def test_someone_who_is_taken_out_of_an_escalation_loses_the_place(world):
    staffed(world, "approvers: [dana], escalate: {after: 1h, to: [lee]}")
    world.later(hours=2)
    assert "lee" in seats(world.round(), world.gateway.settings, world.now())
    world.configure(f"{PEOPLE}policies:\n  - approvers: [dana]\n")
    assert (world.answer("lee").kind, world.code()) == ("forbidden", 10)


def test_an_answer_at_the_very_deadline_is_too_late(world):
    staffed(world, "approvers: [dana], expire_after: 1h")
    world.time = world.round().deadline
    assert (world.answer().kind, world.code() == 0) == ("ended", False)


def test_an_approval_with_other_values_is_neither_a_repeat_nor_a_second_approval(world):
    world.configure(f"{PEOPLE}policies:\n  - {{approvers: [dana, lee], quorum: all}}\n")
    hitl(world.root, "request", "acme", GATE, "--field", "{id: seats, type: number}")
    world.sync()
    assert world.answer("dana").kind == "invalid"
    world.answer("dana", values={"seats": ["2"]})
    assert [world.answer(person, values={"seats": ["9"]}).recorded for person in ("dana", "lee")] == [False, False]
    assert world.answer("lee", values={"seats": ["2"]}).recorded


def test_a_later_approval_that_is_stale_for_its_wording_covers_no_change(world):
    phases = "phases:\n  a: {status: complete, artifacts: [in]}\n  b: {status: halted}\n  c: {status: pending}\n"
    world.sync(world.add(manifest=phases, files={"in": "1"}))
    world.answer(gate="b")
    world.write("acme", "in", "2")
    hitl(world.root, "request", "acme", "c", "--phase", "c", "--artifact", "in", "--summary", "Pay 100")
    world.sync()
    world.answer(gate="c")
    assert world.code(gate="b") == 0
    text = world.path("acme").read_text().replace("awaiting_approval", "complete")
    world.write("acme", "manifest.yaml", text.replace("Pay 100", "Pay 900"))
    assert world.code(gate="b") == 13


def test_an_event_from_another_history_of_the_same_gate_does_not_follow(world):
    approved(world)
    genuine = world.record()["history"][1]
    resign(world, lambda history: history[0].update(at="2026-03-02T08:00:00Z"))
    record = world.record()
    world.write("acme", RECORD, emit({**record, "history": [record["history"][0], genuine]}))
    assert "Event 2 does not follow the event before it" in to_json(world.check())["problems"][0]


def test_the_approval_of_a_delegate_who_has_left_stops_counting(world):
    staffed(world, "approvers: [dana, sam], quorum: all", dana="lee")
    world.answer("lee")
    world.configure(f"{PEOPLE.replace('  lee:', '  leo:')}policies:\n  - {{approvers: [dana, sam], quorum: all}}\n")
    assert (world.answer("sam").kind, world.code()) == ("accepted", 10)


def test_a_signed_taking_outlasts_its_marks_and_any_later_ending(world):
    approved(world)
    assert hitl(world.root, "resume", "acme", GATE).code == 0
    world.later()
    resign(world, lambda history: history.append({**history[-1], "why": "halt_gone"}))
    shutil.rmtree(world.path("acme", "hitl/taken"))
    assert hitl(world.root, "resume", "acme", GATE).code == 14


@pytest.mark.parametrize("signed", [False, True])
def test_a_replaced_approval_is_known_as_taken_by_its_mark_or_by_the_record(world, signed):
    world.sync(world.add(manifest=LOOSE % ("halted", "Pay 100, attempt: A")))
    world.answer(gate="pay")
    assert hitl(world.root, "resume", "acme", "pay").code == 0
    if signed:
        world.sync()
        for mark in world.root.rglob("pay.1*"):
            mark.unlink()
    hitl(world.root, "request", "acme", "pay", "--attempt", "B")
    done = hitl(world.root, "resume", "acme", "pay", "--attempt", "A")
    assert (done.code, "Do not act on it again" in done.text) == (14, True)


@pytest.mark.parametrize("other", [{"title": "Pay more"}, {"summary": "Pay 900"}])
def test_an_approved_attempt_cannot_be_repeated_with_other_words(world, other):
    client, ask = Client.local(world.root), {"title": "Pay", "summary": "Pay 100", "attempt": "A"}
    client.request("acme", "pay", **ask)
    world.sync()
    world.answer(gate="pay")
    assert client.request("acme", "pay", **ask)
    with pytest.raises(GatewayError, match="something else"):
        client.request("acme", "pay", **ask | other)


def test_a_later_approval_stops_covering_an_input_as_soon_as_it_is_cancelled(world):
    phases = "phases:\n  a: {status: done, artifacts: [in.md]}\n  b: {status: halted}\n  c: {status: pending}\n"
    world.sync(world.add(manifest=phases, files={"in.md": "One."}))
    world.answer(gate="b")
    assert hitl(world.root, "resume", "acme", "b").code == 0
    world.write("acme", "in.md", "Two.")
    hitl(world.root, "request", "acme", "c", "--phase", "c", "--artifact", "in.md")
    world.sync()
    world.answer(gate="c")
    assert world.code(gate="b") == 0
    assert hitl(world.root, "cancel", "acme", "c").code == 0
    assert world.code(gate="b") == 13
    world.later()
    assert world.code(gate="b") == 13


def test_an_attempt_that_was_only_written_into_the_manifest_after_the_halt_has_no_approval(used):
    save(used, "running", "Pay 100, attempt: B")
    assert hitl(used.root, "check", "acme", "--gate", "pay", "--attempt", "B").code == 11


def test_a_record_that_does_not_verify_is_said_to_every_caller(world):
    approved(world)
    world.edit("acme", "Dana Reyes", "Someone Else", RECORD)
    assert hitl(world.root, "check", "acme", "--gate", GATE, "--attempt", "A").code == 13


def test_a_later_stage_counts_nothing_before_the_earlier_one_is_met():
    tally = Tally.of([Stage(("sam",)), Stage(("dana",))], ["dana"])
    assert (tally.counted, tally.complete, Tally.of([], []).complete) == ((), False, False)
