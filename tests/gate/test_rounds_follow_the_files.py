import json
import os
import shutil

import pytest

from gateway.core.request.ask import Ask
from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services import operate
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume

GATE = "design-signoff"
HALT, DONE = "status: awaiting_approval", "status: done"


@pytest.fixture
def asked(world):
    world.add()
    world.sync()
    return world


@pytest.fixture
def approved(asked):
    asked.answer()
    return asked


def events(world):
    return [event["event"] for event in world.record()["history"]]


def contents(world):
    return {path: path.stat().st_ctime_ns for path in (world.root / "engagements").rglob("*")}


def act(world, action, gate=GATE, **rest):
    by = operate.operator(world.gateway.settings)
    return action(world.gateway, "acme", gate, by=by, via="board", reason="The client said so.", **rest)


def test_an_idle_gateway_writes_nothing(approved):
    before = contents(approved)
    approved.restart()
    approved.later(days=3)
    assert contents(approved) == before


def test_the_bytes_shown_are_stored(asked):
    for artifact in asked.record()["artifacts"]:
        stored = asked.path("acme", f"hitl/objects/{artifact['sha256']}")
        assert stored.read_bytes() == asked.path("acme", artifact["path"]).read_bytes()


@pytest.mark.parametrize("line", ["title: New", "summary: New", "reason: New", "attempt: 2", "requested_at: today"])
def test_new_wording_asks_again(approved, line):
    approved.edit("acme", HALT, f"{HALT}\n    {line}")
    assert approved.code() == 10
    approved.sync()
    assert (approved.record()["round"], approved.record()["status"]) == (2, "pending")
    assert approved.load("acme")["hitl_approvals"][GATE]["status"] == "pending"


def test_other_edits_do_not(approved):
    approved.edit("acme", "Acme Corp", "Acme Inc")
    approved.edit("acme", HALT, f"{HALT}\n    validation_score: 0.5\n    refs: {{run: 2}}")
    approved.edit("acme", "contracts/contract-2.yaml, assets/plan.md", "./assets/plan.md, contracts/contract-2.yaml")
    approved.later()
    assert (approved.code(), events(approved)) == (0, ["opened", "vote"])


def test_an_answer_to_bytes_that_changed_is_refused_before_the_watcher_looks(asked):
    shown = asked.round()
    asked.write("acme", "assets/plan.md", "Something else.")
    assert asked.answer(round_=shown).kind == "changed"
    assert (asked.record()["round"], asked.record()["status"]) == (2, "pending")
    assert asked.gateway.snapshot("acme").state(GATE).record.follow(1).number == 2


def test_a_halt_has_to_be_gone_on_two_reads(asked):
    whole = asked.path("acme").read_text()
    asked.write("acme", "manifest.yaml", whole[: whole.index("  design:")])
    asked.later(milliseconds=900)
    asked.write("acme", "manifest.yaml", whole)
    asked.later()
    assert events(asked) == ["opened"]
    asked.edit("acme", HALT, "status: in_progress")
    asked.later(seconds=1)
    assert (asked.record()["status"], asked.code()) == ("withdrawn", 11)


@pytest.mark.parametrize("broken", ["", "phases: [", "\0\0\0"])
def test_an_unreadable_manifest_keeps_the_round_open_and_takes_an_answer(asked, broken):
    whole = asked.path("acme").read_text()
    asked.write("acme", "manifest.yaml", broken)
    asked.later(days=1)
    assert asked.answer().kind == "accepted"
    assert asked.path("acme").read_text() == broken
    asked.write("acme", "manifest.yaml", whole)
    asked.sync()
    assert (asked.code(), asked.load("acme")["hitl_approvals"][GATE]["status"]) == (0, "approved")


def test_while_the_manifest_is_unreadable_changed_bytes_still_refuse_an_answer(asked):
    asked.write("acme", "manifest.yaml", "")
    asked.write("acme", "assets/plan.md", "Something else.")
    assert asked.answer().kind == "changed"


def test_a_stale_copy_gets_its_entry_back_and_the_file_keeps_its_mode(asked):
    stale = asked.path("acme").read_text()
    asked.path("acme").chmod(0o640)
    asked.answer()
    decided = asked.path("acme").read_text()
    asked.write("acme", "manifest.yaml", stale)
    asked.sync()
    assert asked.path("acme").read_text() == decided
    assert asked.path("acme").stat().st_mode & 0o777 == 0o640


def test_the_same_gate_halting_later_asks_again(approved):
    approved.edit("acme", HALT, DONE)
    approved.later()
    approved.edit("acme", DONE, HALT)
    assert approved.code() == 10
    approved.sync()
    assert approved.record()["round"] == 2


def test_a_stale_copy_after_resume_blocks_nothing_once_it_is_gone(asked):
    stale = asked.path("acme").read_text()
    asked.answer()
    resume(asked.gateway.settings, "acme", GATE)
    resumed = asked.path("acme").read_text()
    for text in (stale, resumed):
        asked.write("acme", "manifest.yaml", text)
        asked.later()
    assert (asked.record()["status"], asked.code(), asked.code(gate=GATE)) == ("withdrawn", 0, 11)
    assert "still stands" in to_json(asked.check())["notices"][0]
    asked.write("acme", "assets/plan.md", "Swapped.")
    assert (asked.code(), asked.status()) == (13, "stale")


def forge_entry(world):
    world.edit(
        "acme", "hitl_approvals: {}", f"hitl_approvals:\n  {GATE}: {{status: approved, approved_by: Claude Code}}"
    )


def forge_record(world):
    world.edit("acme", "status: pending", "status: approved", f"hitl/{GATE}.yaml")


AGENT_TRICKS = {
    "writes an approval": forge_entry,
    "writes an approval and completes the phase": lambda w: (forge_entry(w), w.edit("acme", HALT, DONE)),
    "lifts the halt": lambda w: w.edit("acme", HALT, "status: in_progress"),
    "completes the phase": lambda w: w.edit("acme", HALT, DONE),
    "skips the phase": lambda w: w.edit("acme", HALT, "status: skipped"),
    "drops the gate's name": lambda w: w.edit("acme", f"{HALT}\n    gate: {GATE}", DONE),
    "respells the gate": lambda w: w.edit("acme", f"{HALT}\n    gate: {GATE}", f"{DONE}\n    gate: Design-Signoff"),
    "drops the phase": lambda w: w.write("acme", "manifest.yaml", "phases: {build: in_progress}"),
    "marks it taken": lambda w: (w.write("acme", f"hitl/taken/{GATE}.1", ""), w.edit("acme", HALT, DONE)),
    "edits the record": lambda w: (forge_record(w), w.edit("acme", HALT, DONE)),
    "removes all trace": lambda w: (
        shutil.rmtree(w.path("acme", "hitl")),
        w.write("acme", "manifest.yaml", "phases: {design: done}"),
    ),
}


@pytest.mark.parametrize("trick", AGENT_TRICKS)
def test_nothing_an_agent_does_alone_makes_check_proceed(asked, trick):
    AGENT_TRICKS[trick](asked)
    for _ in range(3):
        assert asked.code() >= 10
        assert asked.code(gate=GATE) >= 10
        asked.later()


def test_a_forged_entry_is_set_back_and_keeps_its_other_keys(asked):
    forge_entry(asked)
    asked.sync()
    entry = asked.load("acme")["hitl_approvals"][GATE]
    assert (entry["status"], entry["approved_by"]) == ("pending", "Claude Code")


@pytest.mark.parametrize("claim", ["approved", "true", "{approved: true}", "{approved_by: Claude Code}"])
def test_an_approval_with_no_record_is_unverified(world, claim):
    world.add(manifest=f"phases: {{design: running}}\nhitl_approvals: {{legal: {claim}}}")
    assert (world.code(), world.status(gate="legal")) == (13, "unverified")


@pytest.mark.parametrize(
    "swap",
    [
        lambda w: w.write("acme", "assets/plan.md", "Swapped."),
        lambda w: w.path("acme", "assets/plan.md").unlink(),
        lambda w: w.edit("acme", ", assets/plan.md]", "]"),
        lambda w: w.edit("acme", ", assets/plan.md]", ", assets/plan.md, contracts/contract-1.yaml]"),
    ],
)
def test_artifacts_that_differ_after_the_halt_ended_are_stale(approved, swap):
    approved.edit("acme", HALT, DONE)
    approved.later()
    assert approved.code() == 0
    swap(approved)
    assert (approved.code(), approved.status()) == (13, "stale")


def test_a_later_gate_may_cover_a_changed_file_unless_it_is_dismissed(approved):
    resume(approved.gateway.settings, "acme", GATE)
    approved.write("acme", "assets/plan.md", "The plan, as built.")
    approved.edit("acme", "  build:\n    status: pending", f"  build:\n    {HALT}\n    artifacts: [assets/plan.md]")
    approved.sync()
    assert approved.code() == 10
    approved.answer(gate="build")
    assert (approved.code(), approved.code(gate=GATE)) == (0, 13)
    act(approved, operate.dismiss, "build")
    assert approved.code() == 13


@pytest.mark.parametrize(("decision", "code"), [("request_changes", 11), ("reject", 12)])
def test_a_refusal_holds_until_the_gate_is_asked_again(asked, decision, code):
    asked.answer(decision=decision, comment="Too dear.")
    asked.edit("acme", HALT, "status: in_progress")
    asked.later()
    assert (asked.code(), to_json(asked.check())["gates"][0]["comment"]) == (code, "Too dear.")
    asked.write("acme", "assets/plan.md", "Cheaper.")
    assert asked.code() == code
    asked.edit("acme", "status: in_progress", HALT)
    assert asked.code() == 10


def test_a_dismissal_lasts_until_the_request_changes(asked):
    act(asked, operate.dismiss)
    asked.later()
    assert (asked.code(), asked.status(), asked.answer().kind) == (0, "dismissed", "ended")
    assert asked.code(gate=GATE) != 0
    asked.write("acme", "assets/plan.md", "Changed.")
    assert asked.code() == 10


STUCK = {
    "blocked": "phases: {design: {status: halted, artifacts: [gone.md]}}",
    "bypassed": "phases: {design: {status: done, gate: design}}",
    "unverified": "phases: {design: running}\nhitl_approvals: {design: approved}",
}


@pytest.mark.parametrize("status", STUCK)
def test_dismissal_is_a_way_out_that_does_not_swallow_the_next_halt(world, status):
    world.add(manifest=STUCK[status])
    assert world.status(gate="design") == status
    act(world, operate.dismiss, "design")
    assert world.code() == 0
    world.write("acme", "manifest.yaml", "phases: {design: halted}")
    assert world.code() == 10


def test_reopening_adds_a_round_and_stops_the_orchestrator(approved):
    resume(approved.gateway.settings, "acme", GATE)
    approved.later()
    history = approved.record()["history"]
    act(approved, operate.reopen)
    approved.later(hours=1)
    assert approved.record()["history"][: len(history)] == history
    assert (approved.code(), approved.record()["round"]) == (10, 2)
    approved.write("acme", "assets/plan.md", "Changed meanwhile.")
    approved.later()
    assert approved.answer(decision="request_changes", comment="Start over.").round.number == 3
    approved.later()
    assert resume(approved.gateway.settings, "acme", GATE).exit_code == 11
    assert (approved.load("acme")["phases"]["design"]["status"], approved.code()) == ("in_progress", 11)


def test_an_open_gate_cannot_be_reopened(asked):
    with pytest.raises(HitlError, match="open already"):
        act(asked, operate.reopen)


@pytest.mark.parametrize("damage", ["deleted", "rolled back", "edited"])
def test_a_damaged_record_is_reported_and_restored(asked, damage):
    path = asked.path("acme", f"hitl/{GATE}.yaml")
    earlier = path.read_bytes()
    asked.answer(decision="reject")
    whole = path.read_bytes()
    bad = {"deleted": None, "rolled back": earlier, "edited": whole.replace(b"reject", b"approve")}[damage]
    path.write_bytes(bad) if bad else shutil.rmtree(path.parent)
    assert (asked.code(), asked.status()) == (13, "unverified")
    asked.sync()
    assert (path.read_bytes(), asked.code()) == (whole, 12)
    assert "was restored" in to_json(asked.check())["notices"][0]
    assert [kept.read_bytes() for kept in path.parent.glob("*.unverified-*")] == [*filter(None, [bad])]
    assert len(list(path.parent.glob("objects/*"))) == 2


def test_a_record_copied_from_another_engagement_does_not_count(approved):
    shutil.copytree(approved.path("acme").parent, approved.path("copy").parent)
    assert "belongs to gate" in to_json(approved.check("copy"))["problems"][0]
    approved.write("copy", f"hitl/taken/{GATE}.7", "")
    approved.sync("copy")
    assert (approved.code("copy"), approved.record("copy")["round"]) == (10, 8)


def test_a_record_of_a_later_format_is_neither_trusted_nor_replaced(asked):
    asked.edit("acme", "hitl-record/2", "hitl-record/3", f"hitl/{GATE}.yaml")
    asked.later()
    assert (asked.code(), asked.record()["schema"]) == (13, "hitl-record/3")


def test_check_needs_no_private_key(approved):
    (approved.root / ".hitl/signing.key").unlink()
    assert approved.hitl("check", "acme").returncode == 0
    assert not (approved.root / ".hitl/signing.key").exists()


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("gone.md", "missing"),
        ("link.md", "symlink"),
        ("linked/plan.md", "symlink"),
        ("linked/../assets/plan.md", "symlink"),
        ("holds-a-link", "symlink"),
        ("/etc/hostname", "outside"),
        ("assets/../../other/x", "outside"),
        ("pipe", "not a regular file"),
        ("empty", "empty folder"),
        ("manifest.yaml", "gateway writes"),
        ("HITL/x", "gateway writes"),
    ],
)
def test_an_artifact_that_cannot_be_read_blocks_the_gate(world, path, cause):
    world.add(manifest=f"phases:\n  design:\n    status: halted\n    artifacts: [{path}]\n")
    folder = world.path("acme").parent
    for name in ("empty", "holds-a-link"):
        (folder / name).mkdir()
    (folder / "link.md").symlink_to("assets/plan.md")
    (folder / "holds-a-link/x").symlink_to("../assets/plan.md")
    (folder / "linked").symlink_to("assets")
    os.mkfifo(folder / "pipe")
    world.later()
    [problem] = to_json(world.check())["problems"]
    assert "manifest.yaml, line 4" in problem and cause in problem
    assert not (folder / "hitl").exists()


def test_the_whole_folder_as_an_artifact_leaves_out_what_the_gateway_writes(world):
    world.add(manifest="phases: {design: {status: halted, artifacts: .}}")
    world.sync()
    world.answer(gate="design")
    world.later()
    assert (world.code(), len(world.record(gate="design")["artifacts"])) == (0, 3)


def test_gates_that_would_share_a_file_are_named(world):
    world.add(manifest="hitl_gates: {Legal review: halted, legal/review: halted, other: halted}")
    world.sync()
    assert [path.name for path in world.path("acme", "hitl").glob("*.yaml")] == ["other.yaml"]
    assert "would share one record file" in to_json(world.check())["problems"][0]


@pytest.mark.parametrize("gate", ["1.10", "010", "no", "../up", "審査", "a: b"])
def test_ids_stay_as_typed(world, gate):
    key = f'"{gate}"' if ":" in gate else gate
    world.add(manifest=f"phases:\n  {key}: halted\n")
    world.sync()
    world.answer(gate=gate)
    assert (world.code(gate=gate), list(world.load("acme")["hitl_approvals"])) == (0, [gate])
    assert len(list(world.path("acme", "hitl").glob("*.yaml"))) == 1


@pytest.mark.parametrize(
    "phase",
    ["waiting-on-client", "OnHold", "blocked", "{state: awaiting_approval}", "{status: [a]}", "needs_fix", "paused"],
)
def test_what_might_be_a_halt_is_never_missed(world, phase):
    world.add(manifest=f"phases:\n  design: {phase}\n")
    assert world.code() == 13
    assert "line 2" in to_json(world.check())["problems"][0]


def test_keys_in_another_letter_case_read_the_same(world):
    world.add(
        manifest="Phases:\n  design: {Status: Awaiting Approval, Artifacts: assets/plan.md}\nHITL-Approvals: {}\n"
    )
    world.sync()
    world.answer(gate="design")
    assert resume(world.gateway.settings, "acme", "design").exit_code == 0
    data = world.load("acme")
    assert (data["Phases"]["design"]["Status"], list(data["HITL-Approvals"])) == ("complete", ["design"])


def test_a_top_level_halt_holds_an_open_round_and_asks_no_second_gate(world):
    world.add(manifest="status: halted\ncurrent_phase: a\nphases: {a: running}\nhitl_gates: {legal: halted}\n")
    world.later(minutes=5)
    world.edit("acme", "legal: halted", "legal: running")
    world.later(minutes=5)
    assert [(gate["gate"], gate["status"]) for gate in to_json(world.check())["gates"]] == [("legal", "pending")]
    world.answer(gate="legal")
    resume(world.gateway.settings, "acme", "legal")
    world.later(minutes=5)
    assert (world.load("acme")["status"], world.code()) == ("in_progress", 0)


def test_a_symlinked_hitl_folder_is_not_written_through(world, tmp_path):
    world.add()
    (tmp_path / "elsewhere").mkdir()
    world.path("acme", "hitl").symlink_to(tmp_path / "elsewhere")
    world.sync()
    assert list((tmp_path / "elsewhere").iterdir()) == []
    assert world.code() == 13


def test_a_misspelt_dependency_is_not_dropped_in_silence(world):
    world.add(manifest="phases:\n  design: running\n  build: {status: pending, depends_on: desing}\n")
    report = world.check()
    assert (report.exit_code, to_json(report)["run_next"]) == (13, [])
    assert "Did you mean `design`?" in to_json(report)["problems"][0]


def test_only_the_taker_gets_0_again_by_its_key(approved):
    codes = [approved.hitl("resume", "acme", GATE, "--key", key).returncode for key in ("run-1", "run-2", "run-1")]
    assert codes == [0, 14, 0]


def test_a_request_that_would_share_a_file_is_refused(asked):
    before = contents(asked)
    done = asked.hitl("request", "acme", GATE.upper())
    assert (done.returncode, "would share a record file" in done.stderr, contents(asked)) == (1, True, before)


def test_a_dismissal_after_the_halt_was_lifted_does_not_swallow_the_next(asked):
    asked.edit("acme", HALT, "status: running")
    act(asked, operate.dismiss)
    asked.edit("acme", "status: running", HALT)
    assert asked.code() == 10


@pytest.mark.parametrize("ended_first", [False, True])
def test_deleting_the_mark_does_not_free_a_taken_approval(approved, ended_first):
    if ended_first:
        approved.edit("acme", HALT, DONE)
        approved.later()
    assert resume(approved.gateway.settings, "acme", GATE, taker="a").exit_code == 0
    approved.sync()
    shutil.rmtree(approved.path("acme", "hitl"))
    approved.sync()
    assert resume(approved.gateway.settings, "acme", GATE, taker="a").exit_code == 14


def test_a_change_in_any_place_of_a_gate_asks_again(world):
    world.add(manifest="phases: {d: {status: running, gate: g, summary: Old}}\nhitl_gates: {g: {status: pending}}\n")
    for price in ("90k", "200k"):
        world.hitl("request", "acme", "g", "--summary", price)
        world.sync()
    assert (world.round(gate="g").number, world.round(gate="g").request.summary) == (2, "Old\n\n200k")


def test_a_top_level_halt_has_the_artifacts_of_a_phase_that_is_not_listed(world):
    world.add(manifest="status: halted\ncurrent_phase: Design\nartifacts: {design: [assets/plan.md]}\n")
    world.later(seconds=30)
    world.answer("sam", gate="Design")
    assert resume(world.gateway.settings, "acme", "Design").exit_code == world.code() == 0
    world.write("acme", "assets/plan.md", "Swapped.")
    assert world.status(gate="Design") == "stale"


def test_resume_completes_no_phase_that_has_not_started(world):
    phases = "phases: {build: complete, launch: {status: pending, gate: go}}"
    world.add(manifest=f"status: halted\ncurrent_phase: build\n{phases}\nhitl_approvals: {{go: halted}}\n")
    world.sync()
    world.answer(gate="go")
    assert to_json(resume(world.gateway.settings, "acme", "go"))["run_next"] == ["launch"]


def test_resume_lifts_a_top_level_halt_that_came_after_the_round_opened(world):
    world.add(manifest="status: running\ncurrent_phase: d\nphases: {d: done, e: halted}\n")
    world.sync()
    world.edit("acme", "status: running\ncurrent_phase: d", "status: halted\ncurrent_phase: e")
    world.answer(gate="e")
    resume(world.gateway.settings, "acme", "e")
    world.later(minutes=1)
    assert (world.code(), world.round(gate="e").number) == (0, 1)


@pytest.mark.parametrize("listed", [["b.md"], ["a.md", "b.md"]])
@pytest.mark.parametrize("resumed", [False, True])
def test_a_gate_stays_stale_when_its_inputs_are_approved_anew_as_other_files(world, listed, resumed):
    def pass_gate(gate, artifacts, take=True):
        request(world.gateway.settings, "acme", Ask(gate=gate, artifacts=artifacts))
        world.sync()
        world.answer(gate=gate)
        if take:
            resume(world.gateway.settings, "acme", gate)

    world.add(manifest="phases: {d: running, e: pending}\n", files=dict.fromkeys(["a.md", "b.md", "e.md"], "Text."))
    pass_gate("d", ["a.md"], take=resumed)
    pass_gate("e", ["e.md"])
    assert world.code() == 0
    pass_gate("d", listed)
    assert (world.status(gate="d"), world.status(gate="e")) == ("approved", "stale")


@pytest.mark.parametrize(
    "entry", ["._g: halted", "g: {status: halted, artifcats: [a]}", "g: {status: halted, feilds: []}"]
)
def test_a_slip_that_would_ask_the_wrong_thing_blocks_the_gate(world, entry):
    world.add(manifest=f"hitl_gates:\n  {entry}\n")
    world.later()
    assert (world.code(), world.path("acme", "hitl").exists()) == (13, False)


def test_the_orchestrator_s_own_keys_do_not(world):
    own = "artifact_dir: x, artifacts_ok: y, files: z, requested_on: a, requester: b, finals: c"
    world.add(manifest=f"hitl_gates: {{g: {{status: ａｗａｉｔｉｎｇ＿ａｐｐｒｏｖａｌ, {own}}}}}")
    assert world.code() == 10


def test_a_command_inside_an_engagement_finds_the_project(asked):
    done = asked.hitl("request", "acme", "second", "--json", cwd=asked.path("acme", "assets"))
    assert json.loads(done.stdout)["client"] == "Acme Corp"
