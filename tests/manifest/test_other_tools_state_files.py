import pytest

from gateway.core.request.ask import Ask
from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services.orchestrator.request import request
from gateway.services.orchestrator.resume import resume
from gateway.yamldoc import Set, parse_file, splice
from tests.support.world import SETTINGS

FLAG_LAYOUTS = [
    "layout: {phase_keys: {status: approved}}\n",
    "layout: {phase_keys: {status: approved}, words: {waiting: [false], complete: [true]}}\n",
    "layout: {phase_keys: {status: approved}, words: {waiting: ['no'], complete: ['yes']}}\n",
]
BODY = "# State\r\n\r\nstatus: halted\n---\n<<<<<<< ours\n\ttab: [\n"


def take(world, gate="design"):
    return resume(world.gateway.settings, "acme", gate).exit_code


def ask(world, gate="design", **more):
    return request(world.gateway.settings, "acme", Ask(gate=gate, **more))


def decide(world, decision="approve", gate="design"):
    world.sync()
    assert world.answer(gate=gate, decision=decision, comment="Because.").kind == "accepted"


@pytest.mark.parametrize("key", ["path", "file"])
def test_the_artifacts_can_be_the_phases(world, key):
    world.configure(SETTINGS + "layout: {phases: artifacts}\n")
    design = f"{{status: awaiting_approval, owner: pat, {key}: assets/plan.md}}"
    world.add(manifest=f"artifacts:\n  brief: complete\n  research: {{status: done}}\n  design: {design}\n")
    assert [one["path"] for one in to_json(world.check())["gates"][0]["artifacts"]] == ["assets/plan.md"]
    decide(world)
    assert (take(world), world.code()) == (0, 0)


@pytest.mark.parametrize("layout", FLAG_LAYOUTS)
@pytest.mark.parametrize("beside", ["", "status: complete, "])
def test_a_mapped_flag_is_read_and_stays_a_flag(world, layout, beside):
    def flag(phase="design"):
        return world.load("acme")["phases"][phase]["approved"]

    world.configure(SETTINGS + layout)
    world.add(manifest=f"phases:\n  design: {{{beside}approved: false}}\n")
    assert world.code() == 10
    decide(world, "request_changes")
    assert (take(world), flag(), to_json(world.check())["run_next"]) == (11, None, ["design"])
    assert (ask(world).exit_code, flag() is False) == (10, True)
    decide(world)
    assert (take(world), flag() is True, world.code()) == (0, True, 0)
    assert (ask(world, "build", phase="build").exit_code, flag("build") is False) == (10, True)


def test_work_that_is_not_finished_is_not_asked_about_for_its_flag(world):
    world.configure(SETTINGS + FLAG_LAYOUTS[0])
    world.add(manifest="phases:\n  design: {status: in_progress, approved: false}\n")
    assert (world.code(), ask(world).exit_code) == (0, 10)
    decide(world)
    assert take(world) == 0
    design = world.load("acme")["phases"]["design"]
    assert (design["status"], design["approved"] is True) == ("complete", True)


def test_a_flag_in_the_approvals_entry_stays_a_flag(world):
    world.configure(SETTINGS + FLAG_LAYOUTS[1])
    world.add(manifest="hitl_approvals:\n  design: {approved: false}\n")
    decide(world)
    assert (world.load("acme")["hitl_approvals"]["design"]["approved"] is True, world.code()) == (True, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_front_matter_is_edited_and_the_rest_keeps_every_byte(encoding, newline):
    def saved(yaml):
        body = BODY + "é" * (encoding == "utf-16")
        return (f"---\n{yaml}---\n".replace("\n", newline) + body).encode(encoding) + b"\xe9\0"

    doc = parse_file(saved("a: é  # kept\n"), "STATE.md")
    assert splice(doc, [Set(("a",), 2), Set(("b",), "x")]) == saved("a: 2  # kept\nb: x\n")
    assert splice(parse_file(saved(""), "STATE.md"), [Set(("a",), 1)]) == saved("a: 1\n")


def test_markdown_with_no_front_matter():
    assert splice(parse_file(b"# State\n", "s.md"), [Set(("a",), 1)]) == b"---\na: 1\n---\n# State\n"
    assert splice(parse_file(b"---\na: 0\n", "s.md"), [Set(("a",), 1)]) == b"---\na: 1\n"
    with pytest.raises(HitlError, match="no front matter"):
        parse_file(b"# State\n\nAll is well.\n", "s.md")
    with pytest.raises(HitlError, match="second YAML document"):
        parse_file(b"---\na: 0\n---\nb: 1\n", "manifest.yaml")


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        ("a: 1\nphases:\n  x: done\n  x: done\na: 2\nb: {c: 1, c: 2}\n", "line 4: .*'x'.*'a' on line 5.*'c' on line 6"),
        ("phases:\n  x: {status: a, Status: b}\n  y: {gate: a, GATE: b}\n", "line 2: .*`Status`.*'GATE' on line 3"),
        ("phases:\n- id: x\n- id: x\n- id: y\n- id: y\n", "line 3: .*`x`.*'y' on line 5"),
    ],
)
def test_every_duplicate_is_named_in_one_run(world, manifest, said):
    world.add(manifest=manifest)
    with pytest.raises(HitlError, match=said):
        world.check()


def test_a_markdown_state_file_is_asked_answered_and_resumed(world):
    world.configure(SETTINGS + "layout: {file: STATE.md}\n")
    ask(world, phase="design")
    path = world.path("acme", "STATE.md")
    assert path.read_text().startswith("---\n") and path.read_text().endswith("\n---\n")
    path.write_bytes(path.read_bytes() + BODY.encode())
    decide(world)
    assert (take(world), take(world), world.code()) == (0, 14, 0)
    assert path.read_bytes().endswith(b"record: hitl/design.yaml\n---\n" + BODY.encode())


@pytest.mark.parametrize(
    ("phase", "meant"), [("desgin", "design"), ("Design", "design"), ("wave-2", None), ("deploy", None)]
)
def test_a_new_phase_that_is_nearly_another_gets_a_notice(world, phase, meant):
    world.add(manifest="phases: {wave-1: done, design: in_progress}\n")
    notices = to_json(ask(world, "signoff", phase=phase))["notices"]
    assert notices == ([f"There was no phase `{phase}`, so it was added. Did you mean `{meant}`?"] if meant else [])
