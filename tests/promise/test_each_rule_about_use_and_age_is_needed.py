"""Each of these fails when one condition is taken out of the rules about taking, age, restores and clones."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from gateway import Client, GatewayError
from gateway.errors import HitlError
from gateway.services import operate
from gateway.services.audit.adopt import adopt
from gateway.services.orchestrator.resume import resume
from gateway.store.state.server_lock import hold_server_lock, note_address
from gateway.store.watched import mark_watched, require_watched
from tests.calls.conftest import ARGS
from tests.support import passkey_kit
from tests.support.calls import name_of
from tests.support.mishaps import back_up, restore_on_a_new_machine
from tests.support.proof_kit import GATE, approved, hitl
from tests.support.world import PEOPLE, SETTINGS, World

CHAIN = "phases:\n  a: {status: done, artifacts: [in.md]}\n  b: {status: halted}\n  c: {status: pending}\n"


def as_sam(world):
    return {"by": world.gateway.settings.people["sam"], "reason": "Why.", "via": "board"}


def take(world, gate=GATE, **more):
    return resume(world.gateway.settings, "acme", gate, **more).exit_code


@pytest.mark.parametrize("record_lost", [False, True])
def test_the_signed_record_alone_shows_that_a_call_ran(shop, record_lost):
    shop.approved()
    assert shop.permit()
    shop.tend()
    for mark in [
        path for path in shop.root.rglob("*") if path.is_file() and "taken" in str(path.relative_to(shop.root))
    ]:
        mark.unlink()
    if record_lost:
        shop.file(".yaml").unlink()
    assert shop.permit().next == "already_taken"
    with pytest.raises(HitlError, match="made already"):
        operate.reopen(shop.gateway, "shop", name_of("r-1"), **as_sam(shop))


def test_a_refused_call_cannot_be_reopened_under_the_folders_new_name(shop):
    shop.ask()
    shop.decide(decision="reject")
    shop.path("shop", "").rename(shop.path("store", ""))
    assert shop.permit().next == "stop"
    with pytest.raises(HitlError, match="final"):
        operate.reopen(shop.gateway, "shop", name_of("r-1"), **as_sam(shop))


@pytest.mark.parametrize(
    "beside",
    [
        {"expire_after": "soon"},
        {"refs": {str(number): "x" for number in range(500)}},
        {"refs": {"run": "x" * 5000}},
        {"refs": {"run": 7}},
        {"requested_by": "two\x00lines"},
    ],
)
def test_a_call_with_something_wrong_beside_it_is_refused_and_not_written(shop, beside):
    with pytest.raises(GatewayError):
        shop.permit(**beside)
    assert not shop.path("shop", "hitl").exists()


def test_no_call_is_written_outside_the_engagements(shop):
    with pytest.raises(GatewayError, match="cannot name an engagement"):
        Client.local(shop.root).permit("../outside", "refund", ARGS, id="r-1")
    assert not (shop.root / "outside").exists()


def test_an_approval_lapses_at_the_very_moment(world):
    world.configure(f"{PEOPLE}policies: [{{approvers: [dana], max_age: 1h}}]\n")
    approved(world)
    world.time = world.round().decided_at + timedelta(hours=1)
    assert world.gateway.snapshot("acme").verdict(GATE).status == "stale"


def test_a_gate_goes_by_the_max_age_of_today(world):
    world.configure(f"{PEOPLE}policies: [{{approvers: [dana], max_age: 1h}}]\n")
    approved(world)
    assert world.code() == 13
    world.configure(f"{PEOPLE}policies: [{{approvers: [dana]}}]\n")
    assert world.code() == 0


def test_adopting_a_renamed_folders_approval_does_not_make_it_young(world):
    approved(world)
    world.path("acme", "").rename(world.path("beta", ""))
    world.configure(f"{PEOPLE}policies: [{{approvers: [dana], max_age: 1d}}]\n")
    world.time = datetime.now(UTC)
    adopt(world.gateway, "beta", GATE, **as_sam(world))
    assert (world.round("beta").status, world.code("beta", GATE)) == ("approved", 13)


@pytest.mark.parametrize(("later", "code"), [("", 0), ("max_age: 1h", 13), ("require: passkey", 13)])
def test_a_later_approval_that_no_longer_counts_covers_no_change(world, later, code):
    world.sync(world.add(manifest=CHAIN, files={"in.md": "One."}))
    world.answer(gate="b")
    assert take(world, "b") == 0
    world.write("acme", "in.md", "Two.")
    hitl(world.root, "request", "acme", "c", "--phase", "c", "--artifact", "in.md")
    world.sync()
    world.answer(gate="c")
    world.configure(passkey_kit.settings(require=False, before=f"match: {{gate: c}}, approvers: [dana], {later}"))
    assert world.code(gate="b") == code


def test_a_phase_that_was_completed_over_a_refusal_is_bypassed(world):
    world.sync(world.add(manifest="phases: {design: {status: awaiting_approval}}\n"))
    world.answer(decision="reject", gate="design")
    world.edit("acme", "awaiting_approval", "complete")
    assert (world.code(), world.status(gate="design")) == (13, "bypassed")


def test_a_takers_repeat_proceeds_only_while_the_approval_is_sound(world):
    approved(world)
    assert [take(world, taker=taker) for taker in ("one", "one", "two")] == [0, 0, 14]
    world.configure(f"{PEOPLE}policies: [{{approvers: [dana], max_age: 1h}}]\n")
    assert take(world, taker="one") == 14


def test_another_request_after_a_taken_one_waits(world):
    approved(world)
    assert take(world) == 0
    hitl(world.root, "request", "acme", GATE, "--summary", "Something else.")
    assert take(world) == 10


@pytest.mark.parametrize(("stood", "rounds"), [("open", 1), ("rejected", 1), ("taken", 1), ("approved", 2)])
def test_a_restore_reopens_only_an_approval_that_could_still_be_taken(world, stood, rounds):
    world.sync(world.add())
    if stood != "open":
        world.answer(decision="reject" if stood == "rejected" else "approve")
    if stood == "taken":
        take(world)
    world.later()
    back_up(world)
    restore_on_a_new_machine(world, "acme")
    assert (world.round().number, world.round().policy.max_age) == (rounds, None)


def test_a_halt_of_the_run_that_is_asked_again_after_a_restore_stays_with_the_operators(world):
    world.configure(f"{PEOPLE}policies: [{{approvers: [dana]}}]\n")
    world.add(manifest="status: halted\nhalt_reason: They are late paying.\n")
    world.later(minutes=1)
    world.answer("sam", gate="run")
    back_up(world)
    restore_on_a_new_machine(world, "acme")
    assert (world.round(gate="run").number, world.round(gate="run").policy.people) == (2, ("sam",))


def test_a_call_that_is_asked_again_after_a_restore_has_its_max_age(shop):
    shop.approved()
    back_up(shop)
    restore_on_a_new_machine(shop, "shop")
    round_ = shop.round("shop", name_of("r-1"))
    assert (round_.number, round_.policy.max_age) == (2, timedelta(days=7))


def test_a_clone_asks_about_no_new_call(world, tmp_path):
    clone = World(tmp_path / "clone", f"{SETTINGS}trusted_keys: ['{world.gateway.signer().public_key}']\n")
    shutil.rmtree(clone.root / ".hitl", ignore_errors=True)
    with pytest.raises(GatewayError, match="--url"):
        Client.local(clone.root).permit("shop", "refund", ARGS, id="new")


def test_the_mark_of_a_watched_folder_is_kept_from_git_and_fits_no_copy(world, tmp_path):
    mark_watched(world.gateway.settings)
    assert (world.root / "engagements/.hitl-watched/.gitignore").read_text() == "*\n"
    shutil.rmtree(world.root / ".hitl", ignore_errors=True)
    require_watched(world.gateway.settings, has_record=True)
    copy = World(shutil.copytree(world.root, tmp_path / "copy"))
    with pytest.raises(HitlError, match="--url"):
        require_watched(copy.gateway.settings, has_record=True)


def test_a_state_folder_that_outlived_its_project_makes_no_copy_the_watched_one(tmp_path):
    first = World(tmp_path / "first", f"{SETTINGS}state_dir: {tmp_path / 'state'}\n")
    first.gateway.signer()
    with hold_server_lock(first.gateway.settings) as note:
        note_address(note, first.gateway.settings)
    copy = World(shutil.copytree(first.root, tmp_path / "copy"), None)
    shutil.rmtree(first.root)
    with pytest.raises(HitlError, match="--url"):
        require_watched(copy.gateway.settings, has_record=True)


def test_a_waiting_call_whose_mark_was_cleaned_away_is_marked_again(shop):
    assert shop.permit().blocks
    shutil.rmtree(marks := shop.path("shop", "hitl/calls/open"))
    shop.permit()
    assert len([*marks.glob("[!.]*")]) == 1
