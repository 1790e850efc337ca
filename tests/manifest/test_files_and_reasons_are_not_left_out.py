import pytest

from gateway.presentation.results import to_json
from gateway.services.orchestrator.resume import resume

COUNCIL = "phases: {design: done}\nmeta_council:\n  active_halt: true\n  halt_reason: Scope drift\n"


def halt(more):
    return f"phases:\n  design:\n    status: awaiting_approval\n    {more}\n"


@pytest.mark.parametrize(
    "manifest",
    [
        halt("outputs: [assets/plan.md]"),
        halt("deliverables: [{name: The plan, path: assets/plan.md}]"),
        halt("blueprint: assets/plan.md"),
        halt("outputFiles: [assets/plan.md, not-written-yet.pdf]"),
        halt("artifacts:\n    outputs: assets/plan.md"),
        halt("title: Plan") + "outputs: {design: [assets/plan.md]}\n",
        "status: halted\ncurrent_phase: design\nphases: {design: running}\ndeliverables: [assets/plan.md]\n",
    ],
)
def test_a_halt_whose_files_are_all_unread_is_blocked(world, manifest):
    world.add(manifest=manifest)
    world.later(seconds=31)
    assert (world.code(), world.status(gate="design"), world.round(gate="design")) == (13, "blocked", None)
    assert "assets/plan.md" in to_json(world.check())["problems"][0]


@pytest.mark.parametrize(
    ("more", "left_out"),
    [
        ("artifacts: [contracts]\n    outputs: [assets/plan.md, contracts/contract-1.yaml]", "assets/plan.md"),
        ("artifacts: []\n    outputs: [assets/plan.md]", "assets/plan.md"),
        ("artifacts: [assets]\n    outputs: [./assets/plan.md]", None),
        ("outputs: [A target architecture, 'https://example.com/a.pdf']\n    model: gpt-4.1", None),
        ("notes: assets/plan.md\n    branch: feature/shop\n    history: [{file: assets/plan.md}]", None),
    ],
)
def test_any_other_halt_is_asked(world, more, left_out):
    world.add(manifest=halt(more))
    world.sync()
    notices = to_json(world.check(gate="design"))["notices"]
    assert (world.code(), world.round(gate="design").number) == (10, 1)
    assert f"leaves out {left_out} under `outputs`" in notices[0] if left_out else notices == []


@pytest.mark.parametrize(
    ("manifest", "gate"),
    [
        (COUNCIL, "meta-council"),
        (halt("halt_reason: Scope drift"), "design"),
        ("status: halted\nhalt_reason: Scope drift\ncurrent_phase: design\nphases: {design: running}\n", "design"),
    ],
)
def test_people_are_asked_with_the_halt_reason(world, manifest, gate):
    world.add(manifest=manifest)
    world.later(seconds=31)
    assert world.round(gate=gate).request.reason == "Scope drift"
    world.answer("sam", gate=gate)
    assert (resume(world.gateway.settings, "acme", gate).exit_code, world.code()) == (0, 0)


@pytest.mark.parametrize(
    ("manifest", "gate", "line", "notice"),
    [
        (COUNCIL, "meta-council", "  halt_reason: Scope drift\n", "Scope drift"),
        (halt("halt_reason: Scope drift"), "design", "    halt_reason: Scope drift\n", "Scope drift"),
        (halt("outputs: [assets/plan.md]"), "design", "    outputs: [assets/plan.md]\n", "assets/plan.md"),
    ],
)
def test_a_round_that_was_recorded_without_them_stands(world, manifest, gate, line, notice):
    """Release 0.1.0 read neither key, so its record is that of the manifest without the line."""
    world.add(manifest=manifest.replace(line, ""))
    world.sync()
    digest = world.round(gate=gate).digest
    world.add(manifest=manifest)
    world.later()
    assert (world.code(), notice in to_json(world.check())["notices"][0]) == (10, True)
    assert world.answer("sam", gate=gate).kind == "accepted"
    assert (world.code(gate=gate), resume(world.gateway.settings, "acme", gate).exit_code) == (0, 0)
    world.later()
    assert (world.code(gate=gate), world.round(gate=gate).number, world.round(gate=gate).digest) == (0, 1, digest)
