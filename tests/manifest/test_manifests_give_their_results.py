import codecs

import pytest

from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services.orchestrator.resume import resume
from tests.support.world import MANIFESTS, SETTINGS

SAVED_AS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}
OPEN_GATES = {
    "phase-map": {"design-signoff": 2},
    "phase-list": {"gate-2": 1},
    "integer-keys": {"2": 2},
    "approvals-entry": {"price-list": 1},
    "run-halted": {"Solution Design": 1},
    "council-halt": {"meta-council": 0},
    "two-gates": {"legal": 1, "security": 1},
}
LAYOUT = """
layout:
  phases: workflow.steps
  current_phase: workflow.phase
  phase_keys: {id: stage_id, status: state, artifacts: output_files}
  words: {waiting: [on_hold_for_owner], complete: [finished]}
"""


def add(world, name, saved="plain"):
    return world.add(name, SAVED_AS[saved]((MANIFESTS / f"{name}.yaml").read_text()))


def gates(world, slug):
    return {gate["gate"]: len(gate["artifacts"]) for gate in to_json(world.check(slug))["gates"]}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("name", OPEN_GATES)
def test_each_halt_is_asked_approved_and_resumed(world, name, saved):
    add(world, name, saved)
    before = world.path(name).read_bytes()
    assert (world.code(name), gates(world, name)) == (10, OPEN_GATES[name])
    world.later(name, seconds=30)
    assert world.path(name).read_bytes() == before

    for gate in OPEN_GATES[name]:
        assert world.code(name) == 10
        assert world.answer("sam", slug=name, gate=gate).kind == "accepted"
        assert world.code(name, gate) == 0
    world.later(name, seconds=60)
    assert world.code(name) == 0
    assert {gate["round"] for gate in to_json(world.check(name))["gates"]} == {1}

    for gate in OPEN_GATES[name]:
        assert [resume(world.gateway.settings, name, gate).exit_code for _ in range(2)] == [0, 14]
    world.later(name, seconds=60)
    report = world.check(name)
    assert report.exit_code == 0
    assert {(gate["round"], gate["halted"]) for gate in to_json(report)["gates"]} == {(1, False)}


def test_a_decision_keeps_comments_and_blank_lines(world):
    world.add()
    before = world.path("acme").read_text()
    world.sync()
    world.answer(comment="Looks right.")
    entry = f"""hitl_approvals:
  design-signoff:
    status: approved
    round: 1
    digest: {world.record()["digest"]}
    decided_by: [dana]
    decided_at: "2026-03-02T09:00:00Z"
    comment: Looks right.
    record: hitl/design-signoff.yaml
"""
    assert world.path("acme").read_text() == before.replace("hitl_approvals: {}\n", entry)


def test_a_list_stays_a_list_and_keeps_its_other_keys(world):
    slug = add(world, "phase-list")
    world.sync(slug)
    world.answer(slug=slug, gate="gate-2")
    [entry] = world.load(slug)["hitl_approvals"]
    assert (entry["gate"], entry["status"], entry["owner"]) == ("gate-2", "approved", "delivery lead")


def test_a_missing_section_is_added_at_the_end_with_the_id_quoted(world):
    slug = add(world, "integer-keys")
    before = world.path(slug).read_text()
    world.sync(slug)
    world.answer(slug=slug, gate="2")
    assert world.path(slug).read_text().startswith(before + 'hitl_approvals:\n    "2":\n')


def test_a_top_level_halt_is_asked_after_it_has_stood(world):
    slug = add(world, "run-halted")
    world.later(slug, seconds=29)
    assert not world.path(slug, "hitl").exists()
    world.later(slug, seconds=1)
    assert world.record(slug, "Solution-Design")["gate"] == "Solution Design"


def test_a_council_halt_shows_its_reason_and_the_blocker(world):
    slug = add(world, "council-halt")
    world.sync(slug)
    round_ = world.round(slug, "meta-council")
    assert round_.request.reason == "Scope has drifted from the contract"
    assert to_json(world.check(slug))["blockers"] == ["Data access is not signed"] and not round_.context.blockers


@pytest.mark.parametrize("saved", SAVED_AS)
def test_no_halt_proceeds_with_a_notice(world, saved):
    report = world.check(add(world, "not-halted", saved))
    assert (report.exit_code, to_json(report)["gates"]) == (0, [])
    assert "code_complete_not_deployed" in to_json(report)["notices"][0]


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_duplicate_key_is_named_with_its_line(world, saved):
    slug = add(world, "duplicate-key", saved)
    world.later(slug)
    with pytest.raises(HitlError, match=r"duplicate-key/manifest.yaml, line 5: .*status"):
        world.check(slug)
    assert not world.path(slug, "hitl").exists()


def test_an_artifact_outside_blocks_the_gate(world):
    add(world, "phase-map")
    slug = add(world, "outside-artifact")
    world.later(slug)
    assert (world.code(slug), world.status(slug, "design")) == (13, "blocked")
    assert "outside the engagement's folder" in to_json(world.check(slug))["problems"][0]
    assert not world.path(slug, "hitl").exists()


def test_another_layout_needs_the_setting_and_gets_its_own_words_back(world):
    slug = add(world, "other-layout")
    with pytest.raises(HitlError, match="No phases or gates were found"):
        world.check(slug)
    world.configure(SETTINGS + LAYOUT)
    assert (world.code(slug), gates(world, slug)) == (10, {"ship": 1})
    assert gates(world, world.add()) == {"design-signoff": 2}
    for name, gate in ((slug, "ship"), ("acme", "design-signoff")):
        world.sync(name)
        world.answer("sam", slug=name, gate=gate)
        assert resume(world.gateway.settings, name, gate).exit_code == 0
    assert world.load(slug)["workflow"]["steps"][1]["state"] == "finished"
    assert world.load("acme")["phases"]["design"]["status"] == "complete"
