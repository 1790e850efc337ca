import os
import shutil
import stat

import pytest

from gateway.services.reading.engagement import EngagementSnapshot
from gateway.store.engagement import objects, records
from gateway.store.files import TEMP_PREFIX


def test_a_record_takes_no_round_that_could_make_it_unreadable(world, monkeypatch):
    world.sync(world.add())
    monkeypatch.setattr(records, "NO_NEW_ROUND_BYTES", 100)
    assert world.answer(decision="request_changes", comment="Shorter, please.").kind == "accepted"
    problems = []
    world.gateway.listeners.append(lambda _, snapshot: problems.extend(map(str, snapshot.problems)))
    world.write("acme", "assets/plan.md", "Shorter.")
    world.sync()
    assert world.record()["round"] == 1 and "Ask under a new gate id" in problems[-1]


@pytest.mark.parametrize("change", [lambda path: path.write_text(path.read_text() + "More."), os.unlink])
def test_an_artifact_that_changes_after_it_was_hashed_is_not_stored(world, change):
    folder = world.gateway.snapshot(world.add()).folder
    artifact = folder.artifact("assets/plan.md")
    change(world.path("acme", "assets/plan.md"))
    with pytest.raises(objects.Changed):
        objects.store(folder, artifact)
    assert not list(world.path("acme", "hitl/objects").iterdir())
    assert not list(world.root.rglob(TEMP_PREFIX + "*"))


def test_only_the_gateway_may_write_its_state_under_a_shared_umask(world):
    before = os.umask(0o007)
    try:
        world.sync(world.add())
    finally:
        os.umask(before)
    state = world.root / ".hitl"
    assert (state / "records/acme/design-signoff.yaml").exists()
    assert [path for path in (state, *state.rglob("*")) if path.stat().st_mode & stat.S_IWGRP] == []


@pytest.mark.parametrize("first_to_go", ["hitl", "hitl/objects"])
def test_nothing_is_put_back_while_a_folder_is_being_removed(world, monkeypatch, first_to_go):
    world.sync(world.add())
    world.believe_files_after(60)
    monkeypatch.setattr(EngagementSnapshot, "quiet_for", lambda *_: 3600)
    shutil.rmtree(world.path("acme", first_to_go))
    assert world.sync().again_at and not world.path("acme", first_to_go).exists()
    world.believe_files_after(0)
    world.sync()
    assert len(list(world.path("acme", "hitl/objects").iterdir())) == 2 and world.code() == 10
