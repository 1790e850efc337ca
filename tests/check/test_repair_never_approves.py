import json
import tempfile

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.core.edits.repair import meant_halt
from gateway.presentation.results import to_json
from gateway.services.orchestrator.repair import repair
from gateway.services.orchestrator.resume import resume
from tests.support.world import FILES, MANIFESTS, World

ONE, TWO, PLAN = FILES


def mend(world, *, apply=True):
    return to_json(repair(world.gateway.settings, "acme", apply=apply))


def files(world):
    return {path: path.read_bytes() for path in world.path("acme", "").rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("old", "new", "kind", "code"),
    [
        ("status: complete, artifact: gone.md", "status: in_progress, artifact: gone.md", "unfinished", 0),
        (f"status: pending, artifact: {ONE}", f"status: in_progress, artifact: {ONE}", "orphan", 0),
        ("status: complete, gate: g", "status: awaiting_approval, gate: g", "bypassed", 10),
        (
            "status: done, gate: g, artifact: gone.md",
            "status: awaiting_approval, gate: g, artifact: gone.md",
            "bypassed",
            13,
        ),
        ("status: Awaiting Aproval", "status: awaiting_approval", "misspelt_halt", 10),
    ],
)
def test_a_fix_is_shown_then_made_and_keeps_other_bytes(world, old, new, kind, code):
    frame = "# Notes stay.\r\nphases:\r\n  a: {%s}   # so do these\r\nother:   'as typed'"
    world.add(manifest=(frame % old).encode())
    before = files(world)
    shown = mend(world, apply=False)
    assert files(world) == before
    assert [fix["kind"] for fix in shown["fixes"]] == [kind]
    assert f"\n-  a: {{{old}}}" in shown["diff"] and f"\n+  a: {{{new}}}" in shown["diff"]
    assert mend(world) == {**shown, "applied": True}
    assert files(world) == {**before, world.path("acme"): (frame % new).encode()}
    assert (world.code(), to_json(world.check())["next"], mend(world)["fixes"]) == (code, shown["next"], [])


def test_a_lost_entry_comes_back_from_the_record(world):
    world.sync(world.add())
    stale = world.path("acme").read_bytes()
    world.answer()
    whole = world.path("acme").read_bytes()
    world.write("acme", "manifest.yaml", stale)
    mend(world)
    assert world.path("acme").read_bytes() == whole != stale


@pytest.mark.parametrize("claim", ["approved", "true", "{approved: true}", "{approved_by: Claude Code}"])
def test_a_claim_with_no_record_becomes_a_question(world, claim):
    world.add(manifest=f"phases: {{a: running}}\nhitl_approvals:\n  g: {claim}\n")
    assert world.code() == 13
    message = mend(world)["fixes"][0]["message"]
    assert "ask a person" in message and "hitl adopt" not in message
    world.sync()
    assert (world.code(), world.round(gate="g").status) == (10, "pending")
    assert "true" not in world.path("acme").read_text()


@pytest.mark.parametrize(
    ("decision", "status", "code"), [("request_changes", "in_progress", 11), ("reject", "failed", 12)]
)
def test_an_overwritten_refusal_stands_again(world, decision, status, code):
    world.sync(world.add())
    world.answer(decision=decision, comment="No")
    world.edit("acme", "awaiting_approval", "complete")
    world.edit("acme", f"status: {world.record()['status']}", "status: approved")
    mend(world)
    manifest = world.load("acme")
    assert manifest["hitl_approvals"]["design-signoff"]["status"] == world.record()["status"]
    assert (manifest["phases"]["design"]["status"], world.code()) == (status, code)


@pytest.mark.parametrize("status", ["on_hold", "aproved", "pendin", "not_awaiting_approval", "awaiting", "x" * 10_000])
def test_an_unclear_word_is_not_guessed(status):
    assert meant_halt(status, {}) is None


def test_sending_work_back_never_hides_a_gate_that_cannot_be_asked(world):
    world.add(manifest="phases: {a: {status: complete, gate: .hitl, artifact: gone.md}}")
    assert (mend(world)["fixes"], world.code()) == ([], 13)


def test_what_needs_a_person_is_listed_with_its_cure(world):
    world.sync(world.add())
    world.answer()
    resume(world.gateway.settings, "acme", "design-signoff")
    world.write("acme", PLAN, "Swapped")
    world.path("acme", ONE).unlink()
    shown = world.hitl("repair", "acme")
    assert shown.returncode == 13
    assert all(words in shown.stdout for words in ("+    status: in_progress", "Left for a person", "Add --apply"))
    [left] = json.loads(world.hitl("repair", "acme", "--apply", "--json").stdout)["left"]
    assert "stale" in left["message"] and "hitl request" in left["cure"]


@pytest.mark.parametrize("sample", sorted(path.stem for path in MANIFESTS.iterdir()))
def test_a_sound_or_unreadable_manifest_is_left_alone(world, sample):
    world.add(manifest=(MANIFESTS / f"{sample}.yaml").read_text().replace(sample, "acme"))
    before = files(world)
    code = {"duplicate-key": 1, "other-layout": 1, "outside-artifact": 13}.get(sample, 0)
    assert (world.hitl("repair", "acme", "--apply").returncode, files(world)) == (code, before)


STATUS = st.sampled_from(["complete", "pending", "running", "awaiting_approval", "awating_approval", "skipped"])
GATE = st.sampled_from(["g", "h", "a"])
PHASE = st.fixed_dictionaries(
    {"status": STATUS}, optional={"gate": GATE, "artifact": st.sampled_from([ONE, TWO, "gone.md"])}
)
ENTRY = st.sampled_from(["approved", True, {"approved_by": "Claude"}, {"status": "rejected"}]) | PHASE
ENTRIES = st.dictionaries(GATE, ENTRY, max_size=2)
MANIFEST = st.fixed_dictionaries(
    {"phases": st.dictionaries(st.sampled_from("abc"), PHASE, min_size=1)},
    optional={"hitl_approvals": ENTRIES, "hitl_gates": ENTRIES, "status": STATUS},
)
ASKED = f"phases: {{a: {{status: awaiting_approval, gate: g, artifact: {ONE}}}}}"


def done_places(snapshot):
    return {
        place.path for gate in snapshot.manifest.gates.values() for place in gate.places if place.state == "complete"
    }


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(MANIFEST, st.sampled_from([None, "nothing", "approve", "request_changes", "reject"]), st.booleans())
def test_no_repair_lets_an_unapproved_gate_through(manifest, answer, seen):
    with tempfile.TemporaryDirectory() as root:
        world = World(root)
        world.add(manifest=ASKED)
        if answer:
            world.sync()
            world.answer(gate="g", decision=answer, comment="Sample")
        world.write("acme", "manifest.yaml", yaml.safe_dump(json.loads(json.dumps(manifest))))
        if seen:
            world.later()
        before, others = world.gateway.snapshot("acme"), files(world)
        held = {gate for gate, verdict in before.verdicts.items() if verdict.next}
        # A top-level halt has a gate of its own only until another gate halts, and then is part of that one.
        alone = {gate for gate in held if before.states[gate].halt == "run_alone"}
        mend(world)
        after = world.gateway.snapshot("acme")
        approved = {"g"} if answer == "approve" else set()
        assert all(after.verdict(gate).next for gate in held - approved - alone), before.doc.data.decode()
        assert after.next or not held - approved, before.doc.data.decode()
        assert {gate for gate in after.manifest.gates if not after.verdict(gate).alone} <= approved
        assert done_places(after) - done_places(before) <= {("hitl_approvals", gate) for gate in approved}
        assert files(world) == {**others, world.path("acme"): after.doc.data}
        assert mend(world)["fixes"] == []
        world.gateway.database.close()
