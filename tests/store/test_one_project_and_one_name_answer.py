import shutil
import subprocess

import pytest

from gateway import Client, GatewayError
from gateway.presentation.results import to_json
from gateway.store.engagement.names import folder_names
from gateway.store.state.server_lock import hold_server_lock, note_address
from gateway.store.state.signing_keys import signer
from tests.support.proof_kit import GATE, approved, hitl
from tests.support.world import SETTINGS, World

ASKING = (("check", "acme"), ("resume", "acme", GATE), ("request", "acme", "other"), ("wait", "acme"))


def git(folder, *args):
    who = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
    subprocess.run(["git", *who, *map(str, args)], cwd=folder, check=True, capture_output=True)


def serve_once(world):
    with hold_server_lock(world.gateway.settings) as note:
        note_address(note, world.gateway.settings)


@pytest.fixture(params=["inside", "outside"])
def repository(world, tmp_path, request):
    """With the state folder inside it or outside."""
    state = world.root / ".hitl" if request.param == "inside" else tmp_path / "state"
    named = f"state_dir: {state}\n" if request.param == "outside" else ""
    world.write_settings(f"{SETTINGS}{named}trusted_keys: ['{signer(state).public_key}']\n")
    world.restart()
    approved(world)
    for args in (("init",), ("add", "."), ("commit", "-m", "Sample"), ("worktree", "add", tmp_path / "linked")):
        git(world.root, *args)
    return world


def test_a_linked_worktree_refuses_with_the_cure_and_a_clone_still_checks(repository, tmp_path):
    linked = tmp_path / "linked"
    for folder in (linked, linked / "engagements/acme"):
        for args in ASKING:
            done = hitl(folder, *args)
            assert (done.code, f"--config {repository.root}/hitl.yaml" in done.text) == (1, True), args
    with pytest.raises(GatewayError, match="worktree"):
        Client.local(linked)
    assert hitl(linked, "verify").code == 0
    git(tmp_path, "clone", repository.root, "clone")
    assert hitl(tmp_path / "clone", "check", "acme").code == 0
    assert hitl(linked, "resume", "acme", GATE, "--config", repository.root / "hitl.yaml").code == 0
    assert hitl(repository.root, "resume", "acme", GATE).code == 14


def test_the_worktree_that_a_gateway_serves_is_the_one_that_answers(repository, tmp_path):
    serve_once(World(tmp_path / "linked", settings=None))
    assert [hitl(folder, "check", "acme").code for folder in (tmp_path / "linked", repository.root)] == [0, 1]


@pytest.mark.parametrize(
    ("where", "planted"),
    [("acme", "hitl.yaml"), ("acme/assets", "hitl.yaml"), ("", "hitl.yaml"), ("acme", ".hitl/public_keys")],
)
def test_settings_or_keys_inside_an_engagement_are_an_error(world, where, planted):
    world.sync(world.add())
    world.write(where, planted, f"engagements: {world.root / 'engagements'}\npeople: {{bot: {{operator: true}}}}\n")
    for args in ASKING:
        done = hitl(world.path(where, ""), *args)
        assert (done.code, planted.partition("/")[0] in done.text, str(world.root) in done.text) == (1, True, True)
    assert hitl(world.root, "check", "acme").code == 10


@pytest.mark.parametrize("folder", ["engagements", "clients", "."])
def test_init_refuses_to_start_inside_an_engagement(world, folder):
    world.add()
    inside = shutil.move(world.path("acme", ""), world.root / folder / "apex")
    world.write_settings(f"{SETTINGS}engagements: {folder}\n")
    for done in (hitl(inside, "init"), hitl(world.root, "init", inside / "assets")):
        assert (done.code, "inside the engagement `apex`" in done.text) == (1, True)
    assert [*inside.rglob("*hitl*")] == []


def test_a_project_beside_the_engagements_of_another_is_its_own(world):
    (inner := world.root / "experiments").mkdir()
    assert [hitl(inner, *args).code for args in (("init",), ("request", "acme", "pay"))] == [0, 0]


@pytest.mark.parametrize("alias", ["current", "Acme", "aaa"])
def test_a_second_name_for_a_folder_is_the_same_engagement(world, alias):
    world.add()
    world.path(alias, "").symlink_to("acme")
    assert folder_names(world.gateway.settings) == ["acme"]
    for _ in range(2):
        world.later(alias)
        world.later()
    world.answer()
    assert [event["event"] for event in world.record()["history"]] == ["opened", "vote"]
    assert to_json(world.check(alias))["engagement"] == "acme"
    assert [hitl(world.root, "resume", name, GATE).code for name in (alias, "acme")] == [0, 14]
    assert "another name for `acme`" in hitl(world.root, "reopen", alias, GATE, "--reason", "Again.").text


def test_of_two_links_to_a_folder_elsewhere_the_one_with_records_stays_its_name(world, tmp_path):
    world.add()
    world.path("acme", "").rename(tmp_path / "theirs")
    world.path("acme", "").symlink_to(tmp_path / "theirs")
    world.sync()
    world.answer()
    world.path("aaa", "").symlink_to(tmp_path / "theirs")
    assert (folder_names(world.gateway.settings), world.code("aaa")) == (["acme"], 0)
