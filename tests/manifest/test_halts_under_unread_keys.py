import re

import pytest

from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services.audit.adopt import adopt
from gateway.services.operate import dismiss
from gateway.services.orchestrator.resume import resume
from tests.support.world import SETTINGS


def phase(status, more):
    return f"phases:\n  design:\n    status: {status}\n    {more}\n  build: pending\n"


def top(more):
    return f"phases:\n  design: in_progress\n  build: pending\n{more}\n"


WAITING = [
    (phase("in_progress", "approval_status: awaiting_approval"), "phase_keys: {status: approval_status}"),
    (phase("pending", "reviewState: Needs Review"), "phase_keys: {status: reviewState}"),
    (phase("complete", "hitl: {status: pending_approval}"), "phase_keys: {status: hitl.status}"),
    (phase("running", "checkpoint: awaitingHumanReview"), None),
    (phase("running", "awaiting_approval: true"), "phase_keys: {status: awaiting_approval}, words: {waiting: [true]}"),
    (phase("running", "tasks: [{id: t1, status: needs_review}]"), None),
    (top("approval_status: awaiting_approval"), "status: approval_status"),
    (top("workflow: {state: halted}"), "status: workflow.state"),
    (top("current_phase: awaiting_approval"), None),
    (top("gates: {legal: {status: awaiting_approval}}"), "hitl_gates: gates"),
    (top("gates: {legal: awaiting_approval}"), "hitl_gates: gates"),
    (top("hitl: [{id: b, state: needs_review}]"), "hitl_gates: hitl, phase_keys: {status: state}"),
]
OWED = [
    "requires_approval: true\n    approved: false",
    "approved: false",
    "hitl: {required: true, status: pending}",
    "needsApproval: yes",
    "approval_required: true\n    approved: true",
    "approval: {status: rejected}",
    "sign_off: pending",
    "human_review: {required: true}",
]
NO_HALT = [
    "summary: awaiting_approval",
    "review_notes: Needs review",
    "outcome: It was awaiting_approval until Monday",
    "history: [{status: awaiting_approval}, {approved: false}]",
    "statusHistory: [{to: awaiting_approval}]",
    "steps_taken: [{at: 2026-01-05, status: awaiting_approval}]",
    "previous_status: awaiting_approval",
    "on_success: awaiting_approval",
    "choices: [pending, awaiting_approval]",
    "awaiting_approval: false",
    "needs_review: true",
    "requires_approval: false\n    approved: false",
    "hitl: {required: false, status: pending}",
    "tests: {required: true, status: pending}",
]


@pytest.mark.parametrize(("manifest", "layout"), WAITING)
def test_a_waiting_word_names_its_line_and_the_layout_that_reads_it(world, manifest, layout):
    world.add(manifest=manifest)
    report = world.check()
    [problem] = to_json(report)["repairs"]
    assert (report.exit_code, problem["line"], to_json(report)["run_next"]) == (13, 4, [])
    ignore = re.search(r"`(layout: \{ignore.*?)`", problem["cure"])[1]
    world.configure(f"{SETTINGS}{ignore}\n")
    assert world.code() == 0
    if layout:
        assert f"`layout: {{{layout}}}`" in problem["cure"]
        world.configure(f"{SETTINGS}layout: {{{layout}}}\n")
        [gate] = [gate["gate"] for gate in to_json(world.check())["gates"]]
        world.later(seconds=31)
        world.answer("sam", gate=gate)
        assert (resume(world.gateway.settings, "acme", gate).exit_code, world.code()) == (0, 0)


@pytest.mark.parametrize("says", OWED)
def test_an_approval_is_owed_only_once_the_phase_is_complete(world, says):
    for status in ("pending", "in_progress", "skipped"):
        world.add(manifest=phase(status, says))
        assert world.code() == 0
    world.add(manifest=phase("complete", says))
    report = world.check()
    assert (report.exit_code, len(to_json(report)["problems"]), to_json(report)["run_next"]) == (13, 1, [])
    assert re.search(r"line [45]: .* no record approves it. Ask a person", to_json(report)["problems"][0])


@pytest.mark.parametrize("says", NO_HALT)
def test_prose_history_and_rules_are_no_halt(world, says):
    for manifest in (phase("complete", says), phase("running", says), top(says.replace("\n    ", "\n"))):
        world.add(manifest=manifest)
        report = world.check()
        assert (report.exit_code, to_json(report)["notices"]) == (0, [])


@pytest.mark.parametrize(
    "manifest",
    [
        phase("awaiting_approval", "approval_status: awaiting_approval"),
        phase("awaiting_approval", "hitl: {required: true, status: pending}"),
        phase("awaiting_approval", "title: Plan") + "review: {status: awaiting_approval}\n",
        phase("awaiting_approval", "title: Plan") + "gates: {design: awaiting_approval}\n",
    ],
)
@pytest.mark.parametrize(("decision", "code"), [("approve", 0), ("request_changes", 11), ("reject", 12)])
def test_the_record_outweighs_what_an_unread_key_still_says(world, manifest, decision, code):
    world.add(manifest=manifest)
    assert world.code() == 10
    world.sync()
    world.answer(gate="design", decision=decision, comment="Because.")
    assert resume(world.gateway.settings, "acme", "design").exit_code == code
    assert (world.code(), world.code(gate="design")) == (code, code)


def test_an_approval_at_one_gate_does_not_excuse_a_halt_at_another(world):
    world.add(manifest=phase("awaiting_approval", "title: Plan") + "gates: {legal: awaiting_approval}\n")
    assert (world.code(), "gates.legal" in to_json(world.check())["notices"][0]) == (10, True)
    world.sync()
    world.answer(gate="design")
    assert (world.code(), world.code(gate="design")) == (13, 0)


def test_a_file_with_no_phases_is_told_the_layout_too(world):
    world.add(manifest="approval_status: awaiting_approval\n")
    with pytest.raises(HitlError, match=r"line 1: .*layout: \{status: approval_status\}"):
        world.check()


@pytest.mark.parametrize(
    ("phases", "run_next"),
    [
        ("{build: pending, deploy: pending, design: awaiting_approval}", None),
        ("{build: pending, deploy: pending, design: complete}", None),
        ("{build: pending, deploy: pending, design: pending}\ncurrent_phase: design", None),
        ("{p1: done, p10: pending, p2: pending}", None),
        ("{analysis: done, build: pending, deploy: pending}", ["build"]),
        ("{build: pending, deploy: skipped}", ["build"]),
        ("{1: pending, 2: done}", ["1"]),
        ("{plan: pending, design: done}", ["plan"]),
        ("[{build: pending}, {design: done}]", ["build"]),
        ("{build: {depends_on: design}, design: {status: done, depends_on: []}}", ["build"]),
    ],
)
def test_nothing_is_offered_where_a_dumper_sorted_the_phases(world, phases, run_next):
    world.add(manifest=f"phases: {phases}\n")
    data = to_json(world.check())
    assert (data["run_next"], data["problems"]) == (run_next or [], [])
    assert ("order of the phases is unknown" in "".join(data["notices"])) == (run_next is None)


@pytest.mark.parametrize("act", [adopt, dismiss])
def test_an_operator_can_put_an_owed_approval_on_record(world, act):
    world.add(manifest=phase("complete", OWED[0]))
    assert (world.code(gate="design"), world.status(gate="design")) == (13, "bypassed")
    act(
        world.gateway,
        "acme",
        "design",
        by=world.gateway.settings.people["sam"],
        via="board",
        reason="Agreed at the kickoff.",
    )
    assert (world.code(), to_json(world.check())["run_next"]) == (0, ["build"])


def test_a_waiting_word_holds_its_own_gate(world):
    world.add(manifest=WAITING[0][0])
    assert (world.code(gate="design"), world.code(gate="build")) == (13, 10)
