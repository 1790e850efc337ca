import difflib
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway.core.request.ask import Ask
from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume
from gateway.services.orchestrator.wait import wait
from gateway.store.files import write_atomic
from tests.support.world import MANIFESTS, SETTINGS, Project

GATE = "design-signoff"
HALTS = {
    "phase-map": GATE,
    "phase-list": "gate-2",
    "integer-keys": "2",
    "approvals-entry": "price-list",
    "run-halted": "Solution Design",
    "council-halt": "meta-council",
    "two-gates": "security",
    "other-layout": "ship",
}
LAYOUT = """
layout:
  current_phase: workflow.phase
  phases: workflow.steps
  phase_keys: {id: stage_id, status: state, artifacts: output_files}
  words: {waiting: [on_hold_for_owner], complete: [finished]}
"""
SAVED = {"plain": lambda data: data, "windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").rstrip()}


def ask(world, gate=GATE, **more):
    return request(world.gateway.settings, "acme", Ask(gate=gate, **more))


def take(world, gate=GATE):
    return resume(world.gateway.settings, "acme", gate).exit_code


def at_once(world, *commands):
    with ThreadPoolExecutor(len(commands)) as pool:
        return [(done.stdout, done.returncode) for done in pool.map(lambda words: world.hitl(*words), commands)]


@pytest.fixture(params=[(sample, way) for sample in HALTS for way in SAVED], ids="-".join)
def gate(request, world):
    """The open gate of each sample manifest."""
    sample, way = request.param
    world.configure(SETTINGS + (LAYOUT if sample == "other-layout" else ""))
    world.add(manifest=SAVED[way]((MANIFESTS / f"{sample}.yaml").read_bytes().replace(sample.encode(), b"acme")))
    world.later(seconds=31)
    return HALTS[sample]


def test_every_shape_resumes_once_and_can_ask_again(world, gate):
    assert take(world, gate) == 10
    world.answer("sam", gate=gate)
    before = world.path("acme").read_bytes()
    assert (take(world, gate), take(world, gate), world.code(gate=gate)) == (0, 14, 0)
    after = world.path("acme").read_bytes()
    lost = [line for line in difflib.ndiff(*(data.decode().splitlines() for data in (before, after))) if line[0] == "-"]
    assert len(lost) <= 2 and (b"\r\n" not in before or b"\n" not in after.replace(b"\r\n", b""))
    world.later(seconds=31)
    assert (world.round(gate=gate).number, world.round(gate=gate).ended) == (1, True)

    assert ask(world, gate).exit_code == 10
    world.sync()
    assert (world.round(gate=gate).number, take(world, gate)) == (2, 10)
    world.answer("sam", gate=gate)
    assert (take(world, gate), take(world, gate), world.code(gate=gate)) == (0, 14, 0)


def test_every_shape_goes_back_for_changes(world, gate):
    world.answer("sam", gate=gate, decision="request_changes", comment="Shorter")
    assert (take(world, gate), take(world, gate)) == (11, 11)
    assert not world.gateway.snapshot("acme").state(gate).halt
    world.later(seconds=31)
    assert (world.code(gate=gate), ask(world, gate).exit_code) == (11, 10)
    world.sync()
    assert world.round(gate=gate).number == 2


def test_asking_at_an_open_or_approved_gate_changes_nothing(world, gate):
    for _ in ("undecided", "approved"):
        before = world.path("acme").read_bytes()
        assert not to_json(ask(world, gate))["changed"]
        assert world.path("acme").read_bytes() == before
        world.answer("sam", gate=gate)


def test_resume_changes_the_status_and_no_other_byte(world):
    world.sync(world.add())
    world.answer()
    world.path("acme").chmod(0o640)
    before = world.path("acme").read_text()
    take(world)
    assert world.path("acme").read_text() == before.replace("awaiting_approval", "complete")
    assert world.path("acme").stat().st_mode & 0o777 == 0o640


def test_a_rejection_is_never_taken(world):
    world.sync(world.add())
    world.answer(decision="reject")
    before = world.path("acme").read_bytes()
    assert (take(world), take(world), world.path("acme").read_bytes()) == (12, 12, before)


def test_an_approval_is_not_taken_for_other_bytes(world):
    world.sync(world.add())
    world.answer()
    world.write("acme", "assets/plan.md", "Swapped")
    assert take(world) == 10
    assert not world.path("acme", "hitl/taken").exists()


def test_a_stale_copy_gives_no_second_approval(world):
    world.sync(world.add())
    stale = world.path("acme").read_bytes()
    world.answer()
    assert take(world) == 0
    world.write("acme", "manifest.yaml", stale)
    assert take(world) == 14
    world.later()
    assert take(world) == 10


def test_one_of_several_processes_takes_an_approval(world):
    world.sync(world.add())
    world.answer()
    assert sorted(code for _, code in at_once(world, *[["resume", "acme", GATE]] * 5)) == [0, 14, 14, 14, 14]


def test_processes_that_ask_at_once_ask_once_and_lose_nothing(world):
    done = at_once(world, *(["request", "new", gate, "--title", "T", "--json"] for gate in "aaabc"))
    assert sum(json.loads(out)["changed"] for out, _ in done) == 3
    halt = {"status": "awaiting_approval", "title": "T", "attempt": 1}
    assert world.load("new") == {"hitl_gates": dict.fromkeys("abc", halt)}


def test_request_needs_no_settings_key_or_state_and_keeps_text_as_text(tmp_path):
    project, title = Project(tmp_path, settings=None), 'no: "x" #y *z'
    done = project.hitl("request", "acme", "1.10", "--phase", "010", "--title", title, "--summary", "a\n---\nb: c")
    assert done.returncode == 0, done.stderr
    phase = project.load("acme")["phases"]["010"]
    assert (phase["gate"], phase["title"], phase["summary"]) == ("1.10", title, "a\n---\nb: c")
    assert [path.name for path in tmp_path.rglob("*")] == ["engagements", "acme", "manifest.yaml"]


def test_the_same_bytes_are_asked_about_again_while_no_gateway_watches(world):
    world.sync(world.add())
    world.answer()
    take(world)
    assert ask(world).exit_code == 10
    assert world.load("acme")["phases"]["design"]["attempt"] == 2
    assert not to_json(ask(world))["changed"]


@pytest.mark.parametrize(
    ("slug", "wish"),
    [
        ("../out", {"gate": "g"}),
        ("acme", {"gate": ""}),
        ("acme", {"gate": "other", "phase": "design"}),
        ("acme", {"gate": "g", "fields": [{"id": "a", "type": "colour"}]}),
        ("broken", {"gate": "g"}),
    ],
)
def test_a_bad_request_changes_nothing(world, slug, wish):
    world.add()
    world.add("broken", sample="duplicate-key")
    before = {path: path.read_bytes() for path in world.root.rglob("*.yaml")}
    with pytest.raises(HitlError) as refusal:
        request(world.gateway.settings, slug, Ask(**wish))
    assert refusal.value.problem.cure
    assert {path: path.read_bytes() for path in world.root.rglob("*.yaml")} == before


def test_wait_ends_at_its_timeout_or_with_the_decision(world):
    world.sync(world.add())
    assert world.hitl("wait", "acme", "--timeout", "0.2").returncode == 10
    assert world.hitl("wait", "acme", "--timeout", "soon").returncode == 2
    command = [sys.executable, "-m", "gateway", "wait", "acme", "--gate", GATE, "--json"]
    with subprocess.Popen(command, cwd=world.root, stdout=subprocess.PIPE) as waiting:
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1)
        world.answer(decision="request_changes", comment="Shorter")
        assert json.loads(waiting.communicate()[0])["gates"][0]["comment"] == "Shorter"
    assert waiting.returncode == 11


def test_wait_hears_a_decision_beside_a_manifest_that_never_rests(world):
    world.sync(world.add())
    world.answer()
    data, done = world.path("acme").read_bytes(), threading.Event()

    def keep_saving():
        while not done.wait(0.03):
            write_atomic(world.path("acme"), data, durable=False)

    writer = threading.Thread(target=keep_saving)
    writer.start()
    try:
        assert wait(world.gateway.settings, "acme", GATE, None).exit_code == 0
    finally:
        done.set()
        writer.join()
