import json

import pytest

from gateway.services.orchestrator.explain import explain
from gateway.services.orchestrator.resume import resume
from tests.support.world import MANIFESTS, PEOPLE


def gate_of(world, gate="design-signoff"):
    [found] = explain(world.gateway.settings, "acme", gate, world.now())["gates"]
    return found


def test_it_names_the_lines_of_the_halt_the_artifacts_and_the_policy(world):
    world.sync(world.add())
    text = world.hitl("explain", "acme").stdout
    assert "Gate design-signoff: pending, open" in text
    assert "line 9: phases.design says `awaiting_approval`, read as a halt" in text
    assert "line 11: assets/plan.md (43 bytes, sha256 " in text
    assert "line 8 of the settings" in text and "1 of dana, sam" in text
    assert "line 13: phases.build says `pending`, read as not started" in text


def test_the_reason_follows_a_gate_through_its_life(world):
    world.add()
    assert "no gateway has seen" in gate_of(world)["why"]
    world.sync()
    assert (gate_of(world)["open"], gate_of(world)["waiting_on"]) == (True, ["dana", "sam"])
    world.write("acme", "assets/plan.md", "New")
    assert "since round 1 this changed: assets/plan.md" in gate_of(world)["why"]
    world.sync()
    world.answer()
    assert "Dana Reyes approved this request. `hitl resume`" in gate_of(world)["why"]
    resume(world.gateway.settings, "acme", "design-signoff")
    assert "Nothing halts at it now" in gate_of(world)["why"]
    world.path("acme", "hitl/design-signoff.yaml").unlink()
    assert "The record was deleted" in gate_of(world)["why"]


@pytest.mark.parametrize(
    ("sample", "gate", "why"),
    [
        ("not-halted", "go-live", "never been asked"),
        ("not-halted", "build", "never been asked"),
        ("run-halted", "Solution Design", "once that has stood for 30 s"),
        ("outside-artifact", "design", "outside the engagement's folder"),
    ],
)
def test_it_says_why_a_gate_is_not_open(world, sample, gate, why):
    world.sync(world.add(sample=sample))
    assert not gate_of(world, gate)["open"]
    assert why in gate_of(world, gate)["why"]


def test_it_says_who_would_be_asked_and_who_is_barred(world):
    world.configure(PEOPLE + "policies:\n  - {match: {gate: x}, approvers: kim}\n  - approvers: [dana, lee]\n")
    world.add(manifest="phases: {a: {gate: g, requested_by: lee}}")
    policy = gate_of(world, "g")["policy"]
    assert (policy["line"], policy["barred"], list(policy["stages"][0]["approvers"])) == (8, ["lee"], ["dana"])


@pytest.mark.parametrize("sample", sorted(path.stem for path in MANIFESTS.iterdir()))
def test_every_sample_is_explained_and_nothing_is_written(world, sample):
    world.add(sample=sample)
    before = set(world.root.rglob("*"))
    done = world.hitl("explain", "acme")
    unreadable = sample in ("duplicate-key", "other-layout")
    assert (done.returncode, done.stderr) == (int(unreadable), "")
    assert ("\nProblems\n" if unreadable else "\nGate ") in done.stdout
    assert set(world.root.rglob("*")) == before


def test_json_is_one_object_and_an_unknown_gate_gets_a_suggestion(world):
    world.add(sample="two-gates")
    gates = json.loads(world.hitl("explain", "acme", "--json").stdout)["gates"]
    assert [gate["gate"] for gate in gates] == [
        "legal",
        "security",
    ]
    assert "Did you mean `legal`?" in world.hitl("explain", "acme", "--gate", "legl").stderr
