import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from gateway import Client, GatewayError
from gateway.cli.options import load
from gateway.errors import HitlError
from gateway.services import operate
from gateway.services.reconcile import reconcile
from gateway.services.watching import start_watching
from gateway.store.state.server_lock import hold_server_lock, note_address
from tests.calls.conftest import ARGS, Shop
from tests.support.board_site import Board
from tests.support.calls import name_of
from tests.support.proof_kit import GATE, approved, hitl, key_of
from tests.support.world import PEOPLE, SETTINGS, World

ASK = ("permit", "shop", "refund", "--args", '{"order": 42, "amount": 19.99}', "--id")


def git(folder, *args):
    identity = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
    return subprocess.run(
        ["git", *identity, *map(str, args)], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def serve_once(world):
    """Leave the traces that `hitl serve` leaves."""
    with hold_server_lock(world.gateway.settings) as note:
        note_address(note, world.gateway.settings)
        start_watching(world.gateway, lost_key=False)


def act(shop, verb, call="r-1"):
    return verb(shop.gateway, "shop", name_of(call), by=shop.gateway.settings.people["sam"], reason="Why.", via="board")


@pytest.fixture(params=["inside", "outside"])
def committed(request, tmp_path):
    """A served project in git, with an approved call and an approved gate."""
    state = f"state_dir: {tmp_path / 'state'}\n" if request.param == "outside" else ""
    shop = Shop(tmp_path / "project", SETTINGS + state)
    shop.configure(f"{SETTINGS}{state}trusted_keys: ['{shop.gateway.signer().public_key}']\n")
    serve_once(shop)
    shop.approved()
    approved(shop)
    for args in (("init",), ("add", "-A"), ("commit", "-m", "Sample")):
        git(shop.root, *args)
    yield shop
    shop.gateway.database.close()


@pytest.mark.parametrize("how", ["clone", "copy"])
def test_only_the_watched_project_hands_an_approval_out(committed, tmp_path, how):
    other = tmp_path / "other"
    git(tmp_path, "clone", committed.root, other) if how == "clone" else shutil.copytree(committed.root, other)
    run = ("run", "shop", "--id", "r-2", "--", "true")
    for command in ((*ASK, "r-1"), (*ASK, "r-1", "--no-take"), (*ASK, "new"), run, ("resume", "acme", GATE)):
        done = hitl(other, *command)
        assert done.code == 1 and "--url" in done.text, command
    assert (hitl(other, "check", "acme").code, git(other, "status", "--porcelain")) == (0, "")
    assert committed.permit() and hitl(committed.root, "resume", "acme", GATE).code == 0


def test_a_project_that_was_moved_is_still_the_watched_one(committed, tmp_path):
    moved = committed.root.rename(tmp_path / "moved")
    assert [hitl(moved, *ASK, "r-1").code for _ in range(2)] == [0, 14]


def test_an_agent_that_cannot_see_the_state_folder_is_served_in_the_watched_project_alone(committed, tmp_path):
    committed.gateway.database.close()
    shutil.rmtree(committed.gateway.settings.state_dir)
    assert hitl(shutil.copytree(committed.root, tmp_path / "copy"), *ASK, "r-1").code == 1
    assert committed.permit()


def test_a_gateway_that_is_started_in_a_clone_asks_again_about_untaken_calls(committed, tmp_path):
    git(tmp_path, "clone", committed.root, tmp_path / "clone")
    shutil.rmtree(committed.gateway.settings.state_dir)
    for root, said in ((tmp_path / "clone", "wait"), (committed.root, "proceed")):
        other = Shop(root, None)
        start_watching(other.gateway, lost_key=True)
        assert other.permit().next == said
        other.gateway.database.close()
        shutil.rmtree(other.gateway.settings.state_dir, ignore_errors=True)


@pytest.mark.parametrize("seen", [True, False], ids=["signed", "only marked"])
@pytest.mark.parametrize("loss", ["cleaned", "renamed", "renamed, and asked under the new name"])
def test_an_id_stays_spent_whatever_becomes_of_the_folder(shop, loss, seen):
    shop.approved("ran")
    assert shop.permit("ran")
    shop.ask("no")
    shop.decide("no", "reject", comment="Never.")
    if seen:
        shop.tend("ran")
    folder, slug = shop.path("shop", ""), "store" if "new name" in loss else "shop"
    shutil.rmtree(folder) if loss == "cleaned" else folder.rename(shop.path("store", ""))
    for _ in range(2):
        ran, no = (Client.local(shop.root).permit(slug, "refund", ARGS, id=call) for call in ("ran", "no"))
        assert (ran.exit_code, ran.problems, no.exit_code, no.comment, no.problems) == (14, (), 12, "Never.", ())
        for call in ("ran", "no"):
            shop.sync(slug, name_of(call))
            assert shop.gateway.snapshot(slug, name_of(call)).state(name_of(call)).open_round is None, call


def test_forgetting_the_engagement_frees_its_ids(shop, with_cli):
    shop.configure(SETTINGS.replace("sam]}", "sam], decide_via: [web, cli]}"))
    shop.approved()
    assert shop.permit()
    shutil.rmtree(shop.path("shop", ""))
    assert hitl(shop.root, "forget", "shop", "--yes", "--reason", "Closed.").code == 0
    assert shop.permit().next == "wait"


@pytest.mark.parametrize(("decision", "code"), [("approve", 14), ("reject", 12), ("request_changes", 11)])
def test_nobody_can_undo_a_call_that_ran_or_was_refused(shop, decision, code):
    shop.ask()
    shop.decide(decision=decision, comment="Why.")
    shop.permit()
    assert shop.decide(decision="retract").kind == "ended"
    for verb in (operate.reopen, operate.dismiss):
        with pytest.raises(HitlError, match="under a new id"):
            act(shop, verb)
    assert not {"reopen", "dismiss"} & Board(shop).page(f"/e/shop/g/{name_of('r-1')}").acts.keys()
    assert shop.permit().exit_code == code


@pytest.mark.parametrize("later", ["max_age: 1s", "require: passkey", "approvers: [lee]"])
def test_a_call_that_ran_needs_no_repair_and_is_not_handed_out_again(shop, later):
    shop.time -= timedelta(minutes=1)
    shop.approved()
    assert shop.permit(key="mine")
    shop.tend()
    policy = "approvers: [dana], " * ("approvers" not in later) + later
    shop.configure(PEOPLE + f"policies: [{{match: {{tool: refund}}, {policy}}}]")
    shop.tend()
    permit = shop.permit()
    assert (permit.next, permit.status, permit.problems) == ("already_taken", "approved", ())
    assert Client.local(shop.root).status()[0].problems == () and hitl(shop.root, "verify").code == 0
    assert bool(shop.permit(key="mine")) == ("approvers" in later)


@pytest.mark.parametrize("decision", [None, "reject"])
def test_a_forged_mark_with_a_key_is_no_approval(shop, decision):
    shop.ask()
    if decision:
        shop.decide(decision=decision)
    snapshot = shop.gateway.snapshot("shop", name_of("r-1"))
    snapshot.records.take(snapshot.state(name_of("r-1")).on_disk, 1, "mine")
    assert shop.permit(key="mine").next == "already_taken" and shop.permit().status != "approved"


@pytest.mark.parametrize(
    ("max_age", "days", "said"), [("", 6, "proceed"), ("", 8, "stop"), ("30d", 8, "proceed"), ("1d", 2, "stop")]
)
def test_an_untaken_call_lapses(shop, max_age, days, said):
    shop.configure(PEOPLE + f"policies: [{{match: {{tool: refund}}, approvers: [dana], max_age: {max_age or 'null'}}}]")
    shop.time -= timedelta(days=days)
    shop.approved()
    if said == "stop":
        shop.configure(PEOPLE + "policies: [{match: {tool: refund}, approvers: [dana], max_age: 90d}]")
    permit = shop.permit()
    assert (permit.next, permit.problems, permit.taken) == (said, (), said == "proceed")


@pytest.mark.parametrize("taken", [True, False])
def test_an_old_approval_holds_up_the_run_only_until_it_is_taken(world, taken):
    world.time = datetime.now(UTC) - timedelta(hours=2)
    approved(world)
    if taken:
        assert hitl(world.root, "resume", "acme", GATE).code == 0
    world.configure(PEOPLE + "policies: [{approvers: [dana], max_age: 1h}]")
    assert (world.code(), world.code(gate=GATE), world.status()) == (0 if taken else 13, 13, "stale")
    assert hitl(world.root, "resume", "acme", GATE).code == (14 if taken else 13)
    world.write("acme", "assets/plan.md", "Another plan.")
    assert world.code() != 0


def test_a_restore_asks_again_about_what_may_have_been_used_since(office, twilio, tmp_path, monkeypatch):
    office.configure(SETTINGS + f"state_dir: {tmp_path / 'data/hitl/live-0123abcd'}\n")
    live = Shop(office.root, None)
    serve_once(live)
    for call in ("taken later", "cancelled later", "taken before"):
        live.approved(call)
    assert live.permit("taken before")
    live.ask("open")
    approved(live)
    backup = tmp_path / "backup.zip"
    assert hitl(live.root, "backup", backup).code == 0
    assert live.permit("taken later") and live.cancel("cancelled later").changed

    (trial := tmp_path / "trial").mkdir()
    out = hitl(trial, "restore", backup).out
    assert [line.rpartition(", ")[2] for line in out.splitlines() if line.startswith("Asked again")].count(
        "gate " + GATE
    ) == 1
    assert out.count("Asked again") == 3 and "Still open, and sent again: shop, call open" in out
    restored = Shop(trial, None)
    assert restored.gateway.settings.state_dir != live.gateway.settings.state_dir
    assert [restored.permit(call).exit_code for call in ("taken later", "cancelled later", "taken before")] == [
        10,
        10,
        14,
    ]
    shutil.copytree(live.path("acme", ""), restored.path("acme", ""), ignore=lambda *_: ["hitl"], dirs_exist_ok=True)
    restored.sync()
    assert (restored.code(), hitl(trial, "verify").code) == (10, 0)

    restored.decide("open")
    assert restored.permit("open") and live.permit("open").next == "wait"
    assert "Asked again" not in hitl(trial, "restore", backup).out
    for world in (live, restored):
        world.gateway.database.close()


def test_a_restore_sends_open_requests_again_and_hears_no_reply_from_before_it(office, twilio, tmp_path):
    office.halt()
    code = office.gateway.links.for_round("dana", "acme", GATE, 1, office.time, office.time).code
    hitl(office.root, "backup", tmp_path / "backup.zip")
    office.gateway.database.close()
    shutil.rmtree(office.root / ".hitl")
    hitl(office.root, "restore", tmp_path / "backup.zip")
    office.restart()
    office.run("acme")
    assert len(twilio.messages) == 2
    assert office.reply(f"APPROVE {code}", sent_at=office.time - timedelta(minutes=1)) is None
    assert "Recorded" in office.reply(f"APPROVE {code}", sent_at=datetime.now(UTC))


@pytest.mark.parametrize("with_settings", [True, False])
def test_a_restore_under_another_home_gets_a_state_folder_there(tmp_path, monkeypatch, with_settings):
    root = tmp_path / "project"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "old"))
    assert hitl(tmp_path, "init", root).code == hitl(root, "backup", tmp_path / "backup.zip").code == 0
    assert not (root / ".hitl").exists() and load(None, root).state_dir.is_relative_to(tmp_path / "old")
    if not with_settings:
        (root / "hitl.yaml").unlink()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "new"))
    assert hitl(root, "restore", tmp_path / "backup.zip").code == 0
    state = load(None, root).state_dir
    assert state.is_relative_to(tmp_path / "new") and (state / "signing.key").exists()


def test_init_and_restore_take_a_state_folder(tmp_path):
    assert hitl(tmp_path, "init", "one", "--state-dir", "first").code == 0
    hitl(tmp_path / "one", "backup", tmp_path / "backup.zip")
    for name, more in (("two", ("--state-dir", tmp_path / "second")), ("three", ())):
        (tmp_path / name).mkdir()
        assert hitl(tmp_path / name, "restore", tmp_path / "backup.zip", *more).code == 0
    states = [load(None, tmp_path / name).state_dir for name in ("one", "two", "three")]
    assert states[:2] == [tmp_path / "first", tmp_path / "second"] and states[2] not in states[:2]


def test_a_lost_state_folder_is_noticed_in_a_project_of_calls_alone(shop):
    shop.approved()
    key = key_of(shop)
    shop.gateway.database.close()
    shutil.rmtree(shop.root / ".hitl")
    with pytest.raises(HitlError, match="not trusted") as refusal:
        World(shop.root, None).gateway.signer()
    assert key in str(refusal.value)
    with pytest.raises(GatewayError, match="--url"):
        shop.permit()


def test_git_clean_loses_no_stored_bytes_and_no_call(world, with_cli, tmp_path):
    world.time = datetime.now(UTC)
    world.sync(world.add())
    world.answer(decision="request_changes", comment="Shorter.")
    world.write("acme", "assets/plan.md", "Shorter.")
    world.later()
    Client.local(world.root).permit("acme", "refund", ARGS, id="r-1")
    world.sync("acme", name_of("r-1"))
    world.answer(decision="reject", gate=name_of("r-1"))
    stored = {path.name for path in world.path("acme", "hitl/objects").iterdir()}

    shutil.rmtree(world.path("acme", "hitl"))
    world.restart()
    reconcile(world.gateway, "acme", sweep=True)
    assert world.path("acme", "hitl/calls/open").exists()
    world.sync("acme", name_of("r-1"))
    assert {path.name for path in world.path("acme", "hitl/objects").iterdir()} == stored and len(stored) == 3
    assert hitl(world.root, "export", "acme", "-o", tmp_path / "proof.zip").code == 0

    shutil.rmtree(world.path("acme", ""))
    assert hitl(world.root, "forget", "acme", "--yes", "--reason", "Closed.").code == 0
    assert not [path for path in (world.root / ".hitl").rglob("*") if path.name in stored]


def test_a_new_folder_of_the_same_name_gets_none_of_the_old_bytes(world):
    approved(world)
    world.sync()
    shutil.rmtree(world.path("acme", ""))
    world.sync(
        world.add(files={"contracts/contract-1.yaml": "a", "contracts/contract-2.yaml": "b", "assets/plan.md": "c"})
    )
    assert sorted(path.read_text() for path in world.path("acme", "hitl/objects").iterdir()) == ["b", "c"]


def test_git_picks_up_no_backup_and_no_records_in_a_clients_repository(world, tmp_path):
    (client := tmp_path / "client").mkdir()
    for folder in (client, world.root):
        git(folder, "init")
    world.path("acme", "").symlink_to(client)
    approved(world)
    world.sync(world.add("beta"))
    (world.root / "old [1]").mkdir()
    for name in ("backup.zip", "old [1]/a *.zip"):
        assert hitl(world.root, "backup", name).code == 0
    for folder in (client, world.root):
        git(folder, "add", "-A")
    assert "hitl/" not in git(client, "ls-files") and "manifest.yaml" in git(client, "ls-files")
    assert ".zip" not in git(world.root, "ls-files") and f"beta/hitl/{GATE}.yaml" in git(world.root, "ls-files")

    git(world.root, "add", "-f", "backup.zip")
    done = hitl(world.root, "backup", "backup.zip", "--force")
    assert done.code == 1 and "outside the repository" in done.text
