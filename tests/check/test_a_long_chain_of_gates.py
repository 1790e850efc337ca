"""Records in a long chain share stored lists of their inputs, and still find all that a full copy in each would."""

import random
import shutil

import pytest
import yaml

from gateway.core.check.verdict import VerdictStatus
from gateway.core.manifest import State
from gateway.core.record import input_lists
from gateway.core.request.artifacts import gather
from gateway.core.request.litter import is_left_out
from gateway.presentation.results import to_json
from gateway.services.context import Serving
from gateway.store.engagement.records import Records
from tests.support.chain_kit import add_chain, approve_at_once, bytes_on_record, manifest
from tests.support.proof_kit import hitl, key_of
from tests.support.world import WITH_CLI

LAST = "gate-8"


@pytest.fixture
def short_lists(monkeypatch):
    monkeypatch.setattr(input_lists, "GATES_PER_LIST", 2)


@pytest.fixture
def chain(world, short_lists):
    add_chain(world, 8)
    world.answer(gate=LAST)
    assert world.code() == 0
    return world


def lists(world, slug="acme"):
    """Newest first."""
    found, holder = [], world.record(slug, LAST)["history"][0]
    while name := holder.get("earlier_inputs"):
        found.append(world.path(slug, f"hitl/objects/{name['sha256']}"))
        holder = yaml.safe_load(found[-1].read_bytes())
    return found


def test_only_a_long_chain_keeps_its_inputs_in_lists(world):
    add_chain(world, 18)
    short, long = (world.record(gate=gate) for gate in ("gate-17", "gate-18"))
    assert (short["schema"], len(short["history"][0]["inputs"])) == ("hitl-record/2", 16)
    assert "earlier_inputs" not in short["history"][0]
    assert (long["schema"], [*long["history"][0]["inputs"]]) == ("hitl-record/2", ["gate-17"])
    assert "gate-1" not in world.path("acme", "hitl/gate-18.yaml").read_text().replace("gate-17", "").replace(
        "gate-18", ""
    )
    world.answer(gate="gate-18")
    world.write("acme", "work/1.md", "Changed.")
    assert "it was approved on work/1.md, which changed since" in to_json(world.check(gate="gate-18"))["problems"][0]


@pytest.mark.parametrize("shared", [(), ("notes.md",)], ids=["own files", "one file that every phase rewrites"])
def test_the_records_grow_in_step_with_the_chain(world, short_lists, shared):
    sizes = []
    for slug, count in (("few", 3), ("ten", 30)):
        world.add(slug, manifest(count, "complete", shared), files={f"work/{n + 1}.md": f"{n}" for n in range(count)})
        for step in range(count):
            if shared:
                world.write(slug, "notes.md", f"After step {step}.")
            approve_at_once(world, slug, [f"gate-{step + 1}"])
        sizes.append(bytes_on_record(world, slug))
        assert world.code(slug) == 0
    assert sizes[1] <= 12 * sizes[0]


def test_an_answer_reads_no_other_record(world, monkeypatch):
    add_chain(world, 12)
    round_, read, real = world.round(gate="gate-12"), set(), Records._read
    world.gateway.mode = Serving(schedule=lambda scope: None)
    monkeypatch.setattr(Records, "_read", lambda self, data, name: read.add(name) or real(self, data, name))
    assert world.answer(gate="gate-12", round_=round_).kind == "accepted"
    assert read == {"gate-12"}


@pytest.mark.parametrize("which", [0, -1])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text('{"inputs":{}}')])
def test_a_lost_list_is_made_again_while_the_files_are_the_same(chain, which, damage):
    data = (path := lists(chain)[which]).read_bytes()
    damage(path)
    assert (chain.code(), chain.code(gate=LAST)) == (0, 0)
    assert hitl(chain.root, "verify").code != 0
    chain.sync()
    assert path.read_bytes() == data


@pytest.mark.parametrize("way_out", ["restore", "ask again"])
def test_a_lost_list_hides_no_change(chain, way_out):
    chain.write("acme", "work/1.md", "Changed.")
    data = (path := lists(chain)[-1]).read_bytes()
    path.write_text('{"inputs":{}}')
    chain.sync()
    report = chain.check(gate=LAST)
    assert report.exit_code == 13
    assert "a stored list of what it was approved on is missing" in to_json(report)["problems"][0]
    if way_out == "restore":
        path.write_bytes(data)
        assert "work/1.md, which changed" in to_json(chain.check(gate=LAST))["problems"][0]
    else:
        hitl(chain.root, "request", "acme", LAST)
        chain.sync()
        chain.answer(gate=LAST)
        assert (chain.code(gate=LAST), chain.round(gate=LAST).number) == (0, 2)


def test_the_lists_go_with_a_bundle_a_backup_and_a_rename(chain, tmp_path_factory):
    names, elsewhere = [path.name for path in lists(chain)], tmp_path_factory.mktemp("elsewhere")
    bundle, backup = elsewhere / "bundle.zip", elsewhere / "backup.zip"
    assert hitl(chain.root, "export", "acme", "--output", bundle).code == 0
    assert hitl(elsewhere, "verify", bundle, "--key", key_of(chain)).code == 0
    shutil.unpack_archive(bundle, elsewhere / "unpacked")
    assert len(names) == 3 and set(names) <= {path.name for path in (elsewhere / "unpacked").rglob("*")}
    assert hitl(chain.root, "backup", backup).code == 0
    (elsewhere / "project").mkdir()
    assert hitl(elsewhere / "project", "restore", backup).code == 0
    assert all((elsewhere / "project/engagements/acme/hitl/objects" / name).exists() for name in names)

    chain.path("acme", "").rename(chain.path("renamed", ""))
    chain.configure(WITH_CLI)
    done = hitl(chain.root, "adopt", "renamed", "--all", "--reason", "Renamed.")
    assert (done.code, chain.code("renamed")) == (0, 0), done
    chain.write("renamed", "work/1.md", "Changed.")
    assert "work/1.md, which changed" in to_json(chain.check("renamed", LAST))["problems"][0]


def full_inputs(gate, manifest, files):
    """The rule as it is when a record holds all of its inputs."""
    reached = {phase.id for phase in gate.phases}
    queue, inputs = [*reached], {}
    while queue:
        for phase in (manifest.phases[name] for name in manifest.phases[queue.pop()].depends_on if name not in reached):
            reached.add(phase.id)
            queue.append(phase.id)
            other = manifest.gate(phase.gate)
            finished = phase.state is State.COMPLETE or any(place.claims_approval for place in other.places)
            if finished and other.id != gate.id and (artifacts := gather(other.details.artifacts, files)[0]):
                inputs[other.id] = {artifact.path: artifact.sha256 for artifact in artifacts}
    return inputs


def by_the_full_rule(snapshot, state, inputs, alone):
    """Whether the approval stands, is excused, or is stale for its own files or for its inputs; and for which."""
    files, order = snapshot.folder, [*snapshot.manifest.phases]

    def now(path):
        return getattr(files.artifact(path), "sha256", "")

    moved = set()
    for gate, then in inputs.items():
        other = snapshot.states.get(gate)
        moved |= then.keys() ^ other.request.hashes.keys() if other and other.last else set()
        moved |= {path for path, sha256 in then.items() if sha256 and now(path) != sha256}
    then, own = state.last.request.hashes, state.request.hashes
    moved = {path for path in moved if not is_left_out(path, 0)} - then.keys()
    place = max(order.index(phase.id) for phase in state.gate.phases)
    covered = {
        artifact.path
        for other in snapshot.states.values()
        if other.last and any(order.index(phase.id) > place for phase in other.gate.phases)
        for artifact in other.last.request.artifacts
        if not alone or now(artifact.path) == artifact.sha256
    }
    changed = {path for path in own if own[path] != then.get(path)}
    for kind, paths in (("own", changed - covered or then.keys() - own.keys()), ("inputs", moved - covered)):
        if paths:
            return kind, min(paths)
    return "excused" if changed else "stands", ""


def random_phases(rng):
    phases = {}
    for n in range(12):
        listed = [f"work/{n}", *rng.choice([[], [], [], ["shared"], ["notes.md"], [f"work/{rng.randrange(12)}"]])]
        phase = {"status": "complete" if rng.random() < 0.9 else "skipped", "artifacts": listed}
        if rng.random() < 0.75:
            phase["gate"] = f"gate-{n if rng.random() < 0.9 else rng.randrange(n + 1)}"
        if rng.random() < 0.5:
            phase["depends_on"] = rng.sample([*phases], min(len(phases), rng.choice([1, 2, 3])))
        phases[f"step-{n}"] = phase
    return phases


def disturb(world, rng, phases):
    folder = rng.choice(["shared", *(f"work/{n}" for n in range(12))])
    match rng.choice(["change", "change", "back", "add", "remove", "litter", "notes", "unlink"]):
        case "change":
            world.write("acme", f"{folder}/a.md", str(rng.random()))
        case "back":
            world.write("acme", f"{folder}/a.md", folder)
        case "add":
            world.write("acme", f"{folder}/c.md", "New.")
        case "remove":
            world.path("acme", f"{folder}/b.md").unlink(missing_ok=True)
        case "litter":
            world.write("acme", f"{folder}/.DS_Store", str(rng.random()))
        case "notes":
            world.write("acme", "notes.md", str(rng.random()))
        case "unlink":
            rng.choice([*phases.values()])["depends_on"] = []
            world.write("acme", "manifest.yaml", yaml.safe_dump({"phases": phases}, sort_keys=False))


@pytest.mark.parametrize("seed", range(5))
def test_staleness_is_found_as_by_a_full_copy_in_each_record(world, short_lists, seed):
    rng, folders = random.Random(seed), ["shared", *(f"work/{n}" for n in range(12))]
    phases = random_phases(rng)
    files = {f"{folder}/{name}.md": folder for folder in folders for name in "ab"} | {"notes.md": "Notes."}
    world.add("acme", yaml.safe_dump({"phases": phases}, sort_keys=False), files=files)
    gates, full, seen = [*dict.fromkeys(one["gate"] for one in phases.values() if "gate" in one)], {}, set()

    for turn in range(len(gates) + 10):
        asked = gates[turn : turn + 1] or gates[(first := rng.randrange(len(gates))) : first + rng.randrange(4)]
        before = world.gateway.snapshot("acme")
        full |= {gate: full_inputs(before.manifest.gate(gate), before.manifest, before.folder) for gate in asked}
        approve_at_once(world, "acme", asked)
        if rng.random() < 0.6:
            disturb(world, rng, phases)
        snapshot = world.gateway.snapshot("acme")
        for gate, alone in ((gate, alone) for gate in full for alone in (False, True)):
            verdict = snapshot.verdict(gate) if alone else snapshot.verdicts[gate]
            kind, path = by_the_full_rule(snapshot, snapshot.states[gate], full[gate], alone)
            found = "excused" if verdict.excused else "inputs" if verdict.inputs_only else "own"
            assert ("stands" if verdict.status is VerdictStatus.APPROVED else found) == kind, (turn, gate, alone)
            assert path in "".join(problem.message for problem in verdict.problems)
            seen |= {kind} if snapshot.states[gate].last.earlier_inputs else set()
    assert {"stands", "inputs"} <= seen
