import mmap
import os
import shutil
import time

import pytest

from gateway.core import limits
from gateway.core.request import litter
from gateway.presentation.results import to_json
from gateway.services.audit.adopt import adopt
from gateway.store.engagement import hashes
from tests.support.proof_kit import hitl
from tests.support.world import World

PAY = "hitl_gates:\n  pay: {status: awaiting_approval, summary: Pay 100, artifacts: [pack]}\n"
PACK = {"pack/plan.docx": "A plan."}
CHAIN = """\
phases:
  data: {status: complete, artifacts: [data.csv]}
  model: {status: awaiting_approval, artifacts: [model.md]}
  audit: {status: pending, artifacts: [data.csv]}
"""


def approve(world, gate="pay", **rest):
    world.sync()
    assert world.answer(gate=gate, **rest).kind == "accepted"


@pytest.fixture
def paid(world):
    world.add(manifest=PAY, files=PACK)
    approve(world)
    return world


def codes(world, gate="pay"):
    return [hitl(world.root, *args).code for args in (("check", "acme", "--gate", gate), ("resume", "acme", gate))]


def lift(world, old="Pay 100", new="Pay 100"):
    text = world.path("acme").read_text().replace("awaiting_approval", "complete", 1)
    world.write("acme", "manifest.yaml", text.replace(old, new))


@pytest.mark.parametrize(
    "new", ["Pay 90000", "Pay 100, title: Pay more", "Pay 100, reason: Twice", "Pay 100, fields: [{id: iban}]"]
)
@pytest.mark.parametrize("seen", [False, True])
def test_a_halt_that_ends_with_other_wording_is_stale_until_asked_again(paid, new, seen):
    lift(paid, new=new)
    if seen:
        paid.later()
        assert paid.record(gate="pay")["schema"] == "hitl-record/2"
    assert (codes(paid), paid.code(), paid.status(gate="pay")) == ([13, 13], 13, "stale")
    assert "Ask again" in to_json(paid.check())["problems"][0]
    hitl(paid.root, "request", "acme", "pay")
    approve(paid, values={})
    assert codes(paid) == [0, 0]


def test_that_stays_so_when_the_words_are_put_back_or_the_folder_is_renamed(paid):
    lift(paid, new="Pay 90000")
    paid.later()
    paid.edit("acme", "Pay 90000", "Pay 100")
    assert codes(paid) == [13, 13]
    paid.path("acme", "").rename(paid.path("apex", ""))
    adopt(paid.gateway, "apex", "pay", by=paid.gateway.settings.people["sam"], via="board", reason="Renamed.")
    assert paid.status("apex", "pay") == "stale"


def test_dropping_the_wording_or_editing_it_after_the_end_is_no_change(paid):
    lift(paid, "summary: Pay 100, ", "")
    paid.later()
    paid.edit("acme", "status: complete", "status: complete, summary: Paid on Monday")
    assert (codes(paid), paid.record(gate="pay")["schema"]) == ([0, 0], "hitl-record/2")


@pytest.fixture
def changed_input(world):
    world.add(manifest=CHAIN, files={"data.csv": "1", "model.md": "A model."})
    approve(world, "model")
    assert codes(world, "model") == [0, 0]
    world.write("acme", "data.csv", "2")
    hitl(world.root, "request", "acme", "audit", "--phase", "audit")
    world.sync()
    return world


@pytest.mark.parametrize(("decision", "code"), [(None, 13), ("reject", 13), ("request_changes", 13), ("approve", 0)])
def test_for_one_gate_only_a_later_approval_covers_a_changed_input(changed_input, decision, code):
    if decision:
        changed_input.answer(decision=decision, gate="audit", comment="Said.")
    assert changed_input.code(gate="model") == code


def test_the_later_approval_covers_only_the_bytes_that_it_was_given(changed_input):
    approve(changed_input, "audit")
    changed_input.write("acme", "data.csv", "3")
    assert changed_input.code(gate="model") == 13


def test_a_write_through_a_memory_map_is_seen_whatever_is_cached(world, monkeypatch):
    real = time.time
    monkeypatch.setattr(hashes.time, "time", lambda: real() + 10)
    world.add(manifest=PAY, files={"pack/data.bin": bytes(200_000)})
    with world.path("acme", "pack/data.bin").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[0] = 1  # Only the first write to a page moves the file's times.
        approve(world)
        assert world.code(gate="pay") == 0
        mapped[1] = 1
        assert (world.code(gate="pay"), world.code(), codes(world)) == (10, 10, [10, 10])
        mapped[2] = 1
        approve(world)
        assert (world.round(gate="pay").number, codes(world)) == (2, [0, 0])


@pytest.mark.parametrize(
    ("name", "size", "code"),
    [
        *((name, 162, 0) for name in ("Thumbs.db", ".DS_Store", "~$plan.docx", ".~lock.plan.docx#", ".plan.md.swp")),
        *((f"{name}/run.sh", 9, 13) for name in ("Thumbs.db", ".hitl-tmp-x", "~$plan.docx", ".DS_Store")),
        *((name, limits.LITTER_BYTES + 1, 13) for name in ("Thumbs.db", ".hitl-tmp-x", "~$plan.docx")),
        ("plan.docx~", 9, 13),
    ],
)
def test_only_small_regular_files_are_litter(paid, name, size, code):
    lift(paid)
    paid.write("acme", f"pack/{name}", bytes(size))
    assert paid.code(gate="pay") == code


@pytest.mark.parametrize(("name", "target", "code"), [(".#plan.docx", "me@host.7", 0), ("Thumbs.db", "plan.docx", 13)])
def test_a_symlink_is_litter_only_as_a_lock_that_leads_nowhere(paid, name, target, code):
    lift(paid)
    os.symlink(target, paid.path("acme", f"pack/{name}"))
    assert paid.code(gate="pay") == code


@pytest.mark.parametrize("closed", [False, True])
def test_a_round_that_listed_a_lock_file_still_matches(world, monkeypatch, closed):
    with monkeypatch.context() as as_released:
        as_released.setattr(litter, "_NAME", litter.re.compile("Thumbs.db"))
        world.add(manifest=PAY, files={**PACK, "pack/~$plan.docx": "Sample owner"})
        approve(world)
    assert len(world.round(gate="pay").request.artifacts) == 2
    if closed:
        world.path("acme", "pack/~$plan.docx").unlink()
    world.later()
    assert (world.round(gate="pay").number, codes(world), world.code()) == (1, [0, 0], 0)
    world.write("acme", "pack/plan.docx", "Another plan.")
    assert "pack/plan.docx changed" in to_json(world.check())["problems"][0]


@pytest.mark.parametrize("seen_gone", [False, True])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_new_folder_under_an_old_name_is_asked_again_and_the_history_is_kept(paid, seen_gone, by_hand):
    manifest = paid.path("acme").read_text()
    shutil.rmtree(paid.path("acme", ""))
    if seen_gone:
        paid.sync()
    paid.write("acme", "pack/plan.docx", PACK["pack/plan.docx"])
    if by_hand:
        paid.write("acme", "manifest.yaml", manifest.partition("hitl_approvals")[0])
    else:
        assert hitl(paid.root, "request", "acme", "pay", "--summary", "Pay 100", "--artifact", "pack").code == 0
    assert codes(paid) == [10, 10]
    assert "earlier folder" in to_json(paid.check())["notices"][-1]
    paid.later()
    assert codes(paid) == [10, 10]
    record = paid.record(gate="pay")
    assert [event["event"] for event in record["history"]] == ["opened", "vote", "ended", "opened"]
    assert (record["schema"], record["round"]) == ("hitl-record/2", 2)
    lift(paid)
    paid.later()
    assert paid.code() == 11
    hitl(paid.root, "request", "acme", "pay")
    approve(paid)
    assert codes(paid) == [0, 0]
    assert [hitl(paid.root, *args).code for args in (("verify",), ("export", "acme"))] == [0, 0]


def test_the_old_folder_s_other_gates_hold_nothing_up_and_approve_nothing(paid):
    shutil.rmtree(paid.path("acme", ""))
    hitl(paid.root, "request", "acme", "order")
    approve(paid, "order")
    assert (paid.code(), hitl(paid.root, "verify").code) == (0, 0)
    assert [gate["gate"] for gate in to_json(paid.check())["gates"]] == ["order"]
    paid.edit("acme", "hitl_gates:\n", PAY.replace("awaiting_approval", "approved"))
    paid.later()
    assert (codes(paid), paid.path("acme", "hitl/pay.yaml").exists()) == ([13, 13], False)


def test_a_folder_that_only_lost_its_records_gets_them_back(paid):
    shutil.rmtree(paid.path("acme", "hitl"))
    paid.write("acme", "manifest.yaml", PAY)
    paid.later()
    assert (paid.round(gate="pay").number, codes(paid)) == (1, [0, 0])


def test_an_old_copy_of_the_folder_does_not_free_an_approval_that_no_gateway_saw_taken(paid, tmp_path):
    saved = shutil.copytree(paid.path("acme", ""), tmp_path / "saved")
    assert hitl(paid.root, "resume", "acme", "pay", "--key", "run").code == 0
    shutil.rmtree(paid.path("acme", ""))
    shutil.copytree(saved, paid.path("acme", ""))
    assert hitl(paid.root, "resume", "acme", "pay").code == 14


def test_a_project_that_was_copied_elsewhere_keeps_its_approvals(paid, tmp_path):
    copy = World(shutil.copytree(paid.root, tmp_path / "copy"))
    copy.path("acme", "hitl/pay.yaml").unlink()
    copy.later()
    assert codes(copy) == [0, 0]


@pytest.mark.parametrize(
    "who",
    [
        *("dana", "@dana", "DANA REYES", "Dana Reyes <Dana@Example.com>", "mailto:dana@example.com", "kim, dana"),
        *("+12025550142", "+1 (202) 555-0142", "202-555-0142", "tel:+1-202-555-0142", "<@U024BE7LH>"),
    ],
)
def test_whoever_asked_is_known_by_any_of_their_names(world, who):
    addresses = 'sms: "+12025550142", email: dana@example.com, slack: U024BE7LH'
    world.write_settings((world.root / "hitl.yaml").read_text().replace("Dana Reyes", f"Dana Reyes, {addresses}"))
    world.restart()
    hitl(world.root, "request", "acme", "pay", "--requested-by", who)
    world.sync()
    assert (to_json(world.check())["gates"][0]["waiting_on"], to_json(world.check())["notices"]) == (["sam"], [])
    assert world.answer("dana", gate="pay").kind == "forbidden"


def test_an_asker_who_is_nobody_gets_a_notice(world):
    hitl(world.root, "request", "acme", "pay", "--requested-by", "dana.r@example.com")
    (notice,) = to_json(world.check())["notices"]
    assert "`dana.r@example.com`, who is none of the people" in notice


def test_an_orchestrator_s_own_question_in_the_record_s_place_gets_a_notice(world):
    world.add(manifest=PAY, files={"pack/plan.md": "A plan.", "hitl/pay.yaml": "question: May I pay?\n"})
    world.later()
    (aside,) = world.path("acme", "hitl").glob("pay.yaml.unverified-*")
    (notice,) = to_json(world.check())["notices"]
    assert aside.name in notice and "No reviewer sees it" in notice and "May I pay?" in aside.read_text()
    aside.unlink()
    assert to_json(world.check())["notices"] == []
