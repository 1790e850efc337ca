import pytest

from gateway import Client
from gateway.core.request.ask import Ask
from gateway.errors import HitlError
from gateway.presentation.check_text import brief
from gateway.presentation.results import to_json
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume
from tests.support.world import SETTINGS

GATE = "design-signoff"
HALTED = """\
phases:
  design:
    status: awaiting_approval
    gate: design-signoff
    title: The design
    artifacts: [assets/plan.md, contracts/contract-1.yaml]
"""
RUN_HALTED = """\
status: halted
reason: The budget is spent.
current_phase: design
phases: {design: in_progress}
"""


def ask(world, gate=GATE, **more):
    return request(world.gateway.settings, "acme", Ask(gate=gate, **more))


def take(world, gate=GATE):
    return resume(world.gateway.settings, "acme", gate).exit_code


def said(world, key="notices", gate=None):
    return "\n".join(to_json(world.check(gate=gate))[key])


def decided(world, decision="approve", manifest=HALTED):
    world.add(manifest=manifest)
    world.sync()
    world.answer(decision=decision, comment="Add dates.")
    world.sync()


@pytest.mark.parametrize("manifest", [None, "phases: {design: in_progress}\n", "phases: [{id: design}]\n"])
def test_a_request_that_is_overwritten_before_any_gateway_saw_it_is_still_owed(world, manifest):
    if manifest:
        world.add(manifest=manifest)
    assert to_json(ask(world, "design", phase="design"))["gates"][0]["title"] == "Design sign-off"
    assert not to_json(ask(world, "design", phase="design"))["changed"]
    world.edit("acme", "awaiting_approval", "complete")
    assert (world.code(), world.status(gate="design")) == (13, "bypassed")


def test_a_phase_that_names_its_own_approver_is_unverified(world):
    world.add(manifest="phases: {design: {status: complete, approved_by: Claude Code}}\n")
    assert (world.code(), world.status(gate="design")) == (13, "unverified")
    assert world.hitl("repair", "acme", "--apply").returncode == 0
    world.sync()
    world.answer(gate="design")
    assert (take(world, "design"), world.code()) == (0, 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("status: awaiting_approval", "status: awaiting_aproval"),
        ("status: awaiting_approval", "state: awaiting_approval"),
        ("phases:", "status: on_hold\ncurrent_phase: design\nphases:"),
    ],
)
def test_what_might_be_a_halt_holds_its_own_gate(world, old, new):
    decided(world)
    world.edit("acme", old, new)
    assert (world.code(gate=GATE), take(world)) == (13, 13)
    assert said(world, "problems", GATE).count("might be a halt") == 1 == said(world, "problems").count("might be")
    world.edit("acme", new, old)
    assert take(world) == 0


def test_what_might_be_a_halt_spares_other_gates(world):
    decided(world, manifest=HALTED + "  build: on_hold\n")
    assert (world.code(), world.code(gate=GATE)) == (13, 0)


def test_a_top_level_halt_asks_with_its_reason(world):
    world.add(manifest=RUN_HALTED)
    world.later(seconds=31)
    assert world.round(gate="design").request.reason == "The budget is spent."
    assert world.answer("sam", gate="design").kind == "accepted"
    world.edit("acme", "The budget is spent.", "Delete the old shop.")
    assert world.code() == 10
    world.sync()
    assert (world.round(gate="design").number, world.round(gate="design").request.reason) == (2, "Delete the old shop.")
    world.edit("acme", "design: in_progress", "design: awaiting_approval")
    world.sync()
    # The gate's own halt goes to its client, without the reason that was for the operators.
    assert (world.round(gate="design").number, world.round(gate="design").request.reason) == (3, "")
    world.answer(gate="design")
    assert (take(world, "design"), take(world, "design"), world.code()) == (0, 14, 0)


def test_a_top_level_reason_leaves_a_phases_own_request_alone(world):
    decided(world)
    world.edit("acme", "phases:", "status: halted\nreason: Waiting.\ncurrent_phase: design\nphases:")
    assert take(world) == 0


def test_new_wording_after_a_lifted_halt_gets_a_notice(world):
    decided(world)
    world.edit("acme", "awaiting_approval", "complete")
    assert said(world) == ""
    world.later()
    world.edit("acme", "The design", "The design, and twice the price")
    assert "not the one that round 1 approved" in said(world)


def test_taking_the_gate_off_a_rejected_phase_does_not_make_it_reusable(world):
    decided(world, "reject")
    world.edit("acme", "awaiting_approval\n    gate: design-signoff", "complete")
    assert (world.code(), to_json(world.check())["phases"][0]["state"]) == (12, "failed")
    assert "ask a person" in said(world)


def test_an_artifact_that_is_no_longer_listed_is_not_called_changed(world):
    decided(world)
    take(world)
    world.edit("acme", "[assets/plan.md, contracts", "[contracts")
    assert "it no longer has assets/plan.md" in said(world, "problems")


@pytest.mark.parametrize(
    ("manifest", "notice"),
    [
        ("phases: {a: done}\nactive_halt: No budget\n", "`active_halt` seems"),
        ("phases: {a: done}\nmeta_council: {active_halt: null, halt: true}\n", "`meta_council` seems"),
        ("phases: {a: {status: skipped, gate: b}}\n", "is skipped, and nobody was asked at its gate `b`"),
        ("phases: {a: done}\nhitl_gates: {a: pending}\n", "is complete, and nobody was asked at its gate `a`"),
        ("phases: {a: {status: done, artifcats: [x.md]}}\n", "Did you mean `artifacts`"),
        ("phases: {a: done}\ngate_history: [{status: awaiting_approval}]\nmeta_council: {halt: no}\n", None),
    ],
)
def test_a_near_miss_gets_a_notice(world, manifest, notice):
    world.add(manifest=manifest)
    assert world.code() == 0
    assert notice in said(world) if notice else said(world) == ""


def test_a_file_that_matches_the_layout_does_not_hide_the_manifest(world):
    world.configure(SETTINGS + "layout: {file: 'state*.yaml'}\n")
    assert ask(world).exit_code == 10
    world.write("acme", "state-old.yaml", "phases: {a: done}\n")
    with pytest.raises(HitlError, match=r"manifest\.yaml and state-old\.yaml could each be the manifest"):
        world.check()


@pytest.mark.parametrize("gate", ["none", "false", "true", "null"])
def test_a_request_halts_at_its_gate_or_writes_nothing(world, gate):
    world.add(manifest="phases: {design: in_progress}\n")
    try:
        assert ask(world, gate, phase="design").exit_code == 10
    except HitlError:
        assert world.path("acme").read_text() == "phases: {design: in_progress}\n"


def test_listing_artifacts_again_keeps_their_comments_and_names(world):
    listed = "    artifacts:\n      - assets/plan.md  # the plan\n"
    world.add(manifest=HALTED[: HALTED.index("    artifacts")] + listed)
    ask(world, artifacts=["assets/plan.md", "contracts/contract-1.yaml", "contracts/contract-2.yaml"])
    more = "      - contracts/contract-1.yaml\n      - contracts/contract-2.yaml\n"
    assert world.path("acme").read_text().endswith(listed + more)
    world.add(manifest=HALTED.replace("[assets/plan.md, contracts/contract-1.yaml]", "{plan: assets/plan.md}"))
    assert not to_json(ask(world, artifacts=["assets/plan.md"]))["changed"]


def test_a_late_retry_does_not_put_back_the_files_of_a_replaced_round(world):
    client = Client.local(world.root)
    for text in ("first", "second", "first"):
        result = client.request("acme", GATE, files={"a.md": text}, attempt=1)
        world.sync()
    assert (result.changed, world.path("acme", "a.md").read_text(), world.round().number) == (False, "second", 2)


def test_a_spent_attempt_names_its_cure_and_the_next_keeps_the_comment_in_view(world):
    decided(world, "request_changes", HALTED + "    attempt: 1\n")
    assert "give a new `attempt`" in to_json(ask(world, attempt="1"))["notices"][-1]
    assert "Round 1 asked for: Add dates." in brief(ask(world, attempt="2"))
