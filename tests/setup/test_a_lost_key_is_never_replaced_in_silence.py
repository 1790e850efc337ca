import shutil
from dataclasses import replace

import pytest

from gateway.cli.options import source
from gateway.server import Server
from gateway.store.state import signing_keys
from gateway.store.state.operator_notes import read_notes
from tests.support.proof_kit import GATE, RECORD, approved, hitl, key_of

REOPEN = ("reopen", "acme", GATE, "--reason", "Again.")


def notes(world):
    state = world.root / ".hitl"
    return [note.facts for note in read_notes(state, signing_keys.own_keys(state))]


@pytest.mark.parametrize("command", [("serve", "--listen", "127.0.0.1:0"), ("doctor",), REOPEN])
def test_records_of_an_unknown_key_stop_a_new_one(world, command):
    approved(world)
    key, record = key_of(world), world.path("acme", RECORD).read_bytes()
    shutil.rmtree(world.root / ".hitl")
    done = hitl(world.root, *command)
    assert done.code == 1 and (command == REOPEN or f"hitl keys trust {key}" in done.text)
    world.restart()
    world.later()
    assert not (world.root / ".hitl/signing.key").exists() and world.path("acme", RECORD).read_bytes() == record


def test_the_way_out_is_signed_and_people_are_asked_again(world):
    approved(world)
    key = key_of(world)
    shutil.rmtree(world.root / ".hitl")
    assert hitl(world.root, "keys", "rotate", "--reason", "The laptop was wiped.").code == 0
    (note,) = notes(world)
    assert (note["by"], note["reason"], note["not_trusted"]) == ("sam", "The laptop was wiped.", [key])
    world.restart()
    world.later()
    assert world.status() == "pending"


def test_where_every_record_is_trusted_the_new_key_is_announced(world, caplog):
    approved(world)
    key = key_of(world)
    hitl(world.root, "keys", "trust")
    shutil.rmtree(world.root / ".hitl")
    assert hitl(world.root, *REOPEN).code == 0
    assert "a new one was made" in caplog.text and notes(world)[0]["trusted"] == [key]


def test_a_server_that_replaces_a_trusted_key_says_so_on_the_board(world):
    approved(world)
    hitl(world.root, "keys", "trust")
    shutil.rmtree(world.root / ".hitl")
    server = Server(source(None, world.root, serving=True), adjust=lambda settings: replace(settings, port=0))
    server.run(server.stop)
    assert server.made_key and "a new one was made" in server.live_summaries.alerts["key"]


def test_doctor_warns_of_state_in_a_work_tree_and_of_a_linked_folder(world, tmp_path):
    def warnings():
        found = hitl(world.root, "doctor", "--json").json()["checks"]
        return {one["topic"]: one["text"] for one in found if one["status"] == "warning"}

    assert "state" not in warnings()
    (world.root / ".git").mkdir()
    (tmp_path / "theirs").mkdir()
    world.path("acme", ".").symlink_to(tmp_path / "theirs")
    world.path("gone", ".").symlink_to(tmp_path / "nowhere")
    found = warnings()
    assert "git clean" in found["state"] and "`hitl/` records" in found["engagement acme"]
    assert "not there" in found["engagement gone"]
