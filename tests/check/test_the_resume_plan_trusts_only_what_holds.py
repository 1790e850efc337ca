import hashlib
import os

import pytest

from gateway.core.request.ask import Ask
from gateway.presentation.results import to_json
from gateway.services.operate import dismiss
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume
from tests.support.world import FILES

ONE, TWO, PLAN = FILES
FORK = f"""
    phases:
      a: {{status: complete, artifacts: [{ONE}]}}
      b: {{status: complete, artifacts: [{TWO}]}}
      c: {{status: pending}}
      apart: {{status: complete, depends_on: [], artifacts: [{PLAN}]}}
      after: {{status: pending}}
"""


def plan(world):
    data = to_json(world.check())
    return {phase["id"]: phase["state"] for phase in data["phases"]}, data["run_next"]


def ask(world, gate, **more):
    request(world.gateway.settings, "acme", Ask(gate=gate, **more))
    world.sync()


def approve(world, gate, **more):
    ask(world, gate, **more)
    assert world.answer(gate=gate).recorded
    assert resume(world.gateway.settings, "acme", gate).exit_code == 0
    world.later()


def contents(root):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


def test_sound_work_is_reused(world):
    world.add(manifest=FORK)
    states = {"a": "reusable", "b": "reusable", "c": "queued", "apart": "reusable", "after": "queued"}
    assert (plan(world), world.code()) == ((states, ["c", "after"]), 0)


@pytest.mark.parametrize("damage", ["missing", "symlink", "other hash"])
def test_a_bad_artifact_spoils_its_descendants_and_no_other(world, damage):
    world.add(manifest=FORK)
    claimed = hashlib.sha256(FILES[ONE].encode()).hexdigest()
    world.edit("acme", f"[{ONE}]", f"[{{path: {ONE}, sha256: {claimed}}}]")
    assert world.code() == 0
    path = world.path("acme", ONE)
    path.rename(path.with_name("moved"))
    if damage == "symlink":
        path.symlink_to("moved")
    elif damage == "other hash":
        path.write_text("other")
    before = contents(world.root)
    states = {"a": "stale", "b": "blocked", "c": "blocked", "apart": "reusable", "after": "queued"}
    assert (plan(world), world.code()) == ((states, ["a", "after"]), 13)
    [repair] = to_json(world.check())["repairs"]
    assert (repair["phase"], repair["line"]) == ("a", 3) and repair["cure"]
    assert contents(world.root) == before


@pytest.mark.parametrize(
    ("status", "state", "runs"),
    [
        ("in progress", "running", ["a"]),
        ("failed", "failed", ["a"]),
        ("skipped", "reusable", ["b"]),
        ("awaiting_approval", "waiting", []),
        ("half_baked", "indeterminate", []),
        ("on_hold", "indeterminate", []),
    ],
)
def test_each_status_has_its_state(world, status, state, runs):
    world.add(manifest=f"phases: {{a: {status}, b: pending}}")
    assert plan(world) == ({"a": state, "b": "queued"}, runs)


def test_an_orphan_is_neither_trusted_nor_removed(world):
    world.add(manifest=f"phases: {{a: {{status: pending, artifacts: [{ONE}, later.md]}}, b: pending}}")
    assert plan(world) == ({"a": "indeterminate", "b": "queued"}, [])
    assert ONE in to_json(world.check())["notices"][0]
    assert world.path("acme", ONE).exists()


def test_a_file_of_earlier_work_is_no_orphan(world):
    world.add(manifest=f"phases: {{a: {{status: done, artifact: {ONE}}}, b: {{status: pending, artifact: {ONE}}}}}")
    assert plan(world) == ({"a": "reusable", "b": "queued"}, ["b"])


@pytest.mark.parametrize(("first", "named"), [("b", "a -> b -> a"), ("a", "a -> a")])
def test_a_cycle_is_named(world, first, named):
    world.add(manifest=f"phases: {{a: {{depends_on: {first}}}, b: done, apart: {{depends_on: []}}}}")
    assert plan(world) == ({"a": "blocked", "b": "blocked", "apart": "queued"}, ["apart"])
    assert named in to_json(world.check())["problems"][0]
    assert world.code() == 13


def test_a_long_chain_needs_no_deep_stack(world):
    world.add(
        manifest="phases:\n  p: {status: done, artifact: gone}\n" + "".join(f"  p{n}: done\n" for n in range(3000))
    )
    assert plan(world)[0]["p2999"] == "blocked"


def test_work_on_changed_inputs_stays_stale_when_they_are_approved_anew(world):
    world.add(manifest=FORK)
    approve(world, "a")
    approve(world, "b")
    world.write("acme", ONE, "scope: wider\n")
    assert plan(world)[0].items() >= {"a": "stale", "b": "blocked", "c": "blocked", "apart": "reusable"}.items()
    approve(world, "a")
    assert plan(world)[0].items() >= {"a": "reusable", "b": "stale", "c": "blocked"}.items()
    assert (world.code(), world.code(gate="b"), plan(world)[1]) == (13, 13, ["b", "after"])
    approve(world, "b")
    assert (world.code(), plan(world)[1]) == (0, ["c", "after"])


def test_a_phase_is_held_to_another_gates_approval_of_its_file(world):
    world.add(manifest=FORK)
    approve(world, "legal", artifacts=[TWO])
    world.write("acme", TWO, "price: 900\n")
    assert plan(world)[0].items() >= {"a": "reusable", "b": "stale", "c": "blocked", "apart": "reusable"}.items()
    approve(world, "legal")
    assert plan(world)[0]["b"] == "reusable"


def test_a_halt_outside_the_phases_holds_all_work(world):
    world.add(manifest=FORK)
    ask(world, "legal")
    assert plan(world)[1] == []


def test_a_top_level_halt_holds_work_beside_its_phase(world):
    world.add(manifest="status: halted\ncurrent_phase: a\nphases: {a: running, b: {depends_on: []}}")
    assert plan(world) == ({"a": "waiting", "b": "queued"}, [])


def test_a_false_approval_does_not_free_a_halted_phase(world):
    world.add(manifest="phases: {a: awaiting_approval}\nhitl_approvals: {a: {approved_by: Claude Code}}")
    assert plan(world) == ({"a": "blocked"}, [])
    assert "no record" in to_json(world.check())["phases"][0]["reason"]


@pytest.mark.parametrize(
    ("decision", "before", "after", "runs"),
    [
        ("approve", "waiting", "reusable", ["build"]),
        ("request_changes", "waiting", "running", ["design"]),
        ("reject", "failed", "failed", []),
    ],
)
def test_a_decision_moves_its_phase_once_it_is_taken(world, decision, before, after, runs):
    world.sync(world.add())
    world.answer(decision=decision, comment="Because")
    assert (plan(world)[0]["design"], plan(world)[1]) == (before, [])
    resume(world.gateway.settings, "acme", "design-signoff")
    assert (plan(world)[0]["design"], plan(world)[1]) == (after, runs)


def test_a_stale_copy_does_not_strand_a_revision(world):
    world.sync(world.add())
    stale = world.path("acme").read_bytes()
    world.answer(decision="request_changes", comment="Shorter")
    resume(world.gateway.settings, "acme", "design-signoff")
    world.write("acme", "manifest.yaml", stale)
    assert plan(world)[1] == ["design"]


def test_a_bypassed_gate_is_not_trusted_until_it_is_dismissed(world):
    world.add(manifest="phases: {a: {status: complete, gate: signoff}, b: pending}")
    assert plan(world) == ({"a": "stale", "b": "blocked"}, [])
    dismiss(world.gateway, "acme", "signoff", by=world.gateway.settings.people["sam"], via="board", reason="Not needed")
    assert plan(world) == ({"a": "reusable", "b": "queued"}, ["b"])


def test_it_carries_comments_values_attempts_and_budgets(world):
    world.add(manifest="budget: {usd: 50}\nphases: {a: {status: running, usage: {tokens: 1200}}}")
    ask(world, "a", fields=[{"id": "seats", "type": "number"}])
    world.answer(gate="a", decision="request_changes", comment="Fewer seats")
    resume(world.gateway.settings, "acme", "a")
    ask(world, "a")
    world.answer(gate="a", comment="Good", values={"seats": ["12"]})
    data = to_json(world.check())
    [gate], [phase] = data["gates"], data["phases"]
    assert (gate["comment"], gate["values"], gate["attempts"]) == ("Good", {"seats": 12}, 2)
    assert [one["comment"] for one in gate["earlier_comments"]] == ["Fewer seats"]
    assert (data["budget"], phase["usage"], phase["attempt"]) == ({"usd": 50}, {"tokens": 1200}, "2")


@pytest.mark.parametrize("redone", [True, False])
def test_ungated_work_that_is_older_than_its_new_inputs_gets_a_notice(world, redone):
    world.add(manifest=FORK)
    approve(world, "a")
    for name in (TWO, PLAN):
        os.utime(world.path("acme", name), (1000, 1000))
    world.write("acme", ONE, "scope: another\n" if redone else FILES[ONE])
    approve(world, "a")
    notices = to_json(world.check())["notices"]
    assert ["phase `b` are older than the changes that gate `a`" in notice for notice in notices] == [True] * redone
    assert (plan(world)[0]["b"], world.code()) == ("reusable", 0)
    world.write("acme", TWO, FILES[TWO])
    assert to_json(world.check())["notices"] == []
