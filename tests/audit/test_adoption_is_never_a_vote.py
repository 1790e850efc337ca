import shutil
import zipfile

import pytest

from gateway.core.record.events import Note
from gateway.services import operate
from gateway.services.orchestrator.resume import resume
from gateway.store.state import signing_keys
from tests.support.proof_kit import CLAIMED, GATE, RECORD, approved, hitl, key_of

pytestmark = pytest.mark.usefixtures("with_cli")


def adopt(world, slug, *args):
    done = hitl(world.root, "adopt", slug, *args, "--reason", "It was agreed.")
    world.later(slug)
    return done


def rename(world, old="acme", new="acme-inc", *, watched=False):
    world.path(old, "").rename(world.path(new, ""))
    if watched:
        world.sync(new)
    return new


def take(world, slug):
    return resume(world.gateway.settings, slug, GATE).exit_code


def test_a_claim_is_listed_then_adopted_as_data(world):
    world.add(manifest=CLAIMED)
    listed = adopt(world, "acme")
    assert (listed.code, "Would adopt design-signoff" in listed.out, world.status()) == (1, True, "unverified")
    assert adopt(world, "acme", "--all").code == 0
    record = world.record()
    assert (record["status"], record["decided_by"], record["adopted_by"]) == ("approved", [], "sam")
    assert [event["event"] for event in record["history"]] == ["adopted", "ended"]
    assert {"status": "approved", "approved_by": "Pat", "score": "0.94"} in [
        claim["says"] for claim in record["history"][0]["claimed"]
    ]
    assert (world.code(), hitl(world.root, "verify").code) == (0, 0)
    assert "nothing to adopt" in adopt(world, "acme", "--all").out
    world.write("acme", "assets/plan.md", "Changed.")
    assert world.status() == "stale"


def test_a_bypassed_gate_is_adopted_and_a_later_halt_asks_people(world):
    world.add()
    world.edit("acme", "awaiting_approval", "complete")
    assert (world.status(), adopt(world, "acme", GATE).code, world.code()) == ("bypassed", 0, 0)
    world.edit("acme", "status: complete\n    gate", "status: awaiting_approval\n    gate")
    world.sync()
    assert (world.status(), world.round().number) == ("pending", 2)


@pytest.mark.parametrize("decision", [None, "reject", "request_changes"])
def test_what_people_were_asked_and_did_not_approve_is_not_adopted(world, decision):
    world.add()
    world.sync()
    if decision:
        world.answer("dana", decision, comment="No.")
    world.edit("acme", "awaiting_approval", "complete")
    world.later()
    before = world.record()
    assert adopt(world, "acme", GATE).code == adopt(world, "acme", "--all").code == 1
    world.path("acme", RECORD).unlink()
    assert adopt(world, "acme", GATE).code == 1
    assert (world.record(), world.status()) == (before, "bypassed")


def test_missing_artifacts_unasked_halts_and_strangers_are_refused(world):
    world.add(manifest=CLAIMED)
    assert "not an operator" in adopt(world, "acme", GATE, "--as", "dana").text
    assert hitl(world.root, "adopt", "acme", GATE).code == 2
    world.path("acme", "assets/plan.md").unlink()
    assert "assets/plan.md is missing" in adopt(world, "acme", GATE).text
    assert not world.path("acme", RECORD).exists()
    world.add("beta")
    assert "does not say that it was passed" in adopt(world, "beta", GATE).text


@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize(("decision", "code"), [("approve", 0), ("request_changes", 11), ("reject", 12)])
def test_a_renamed_folder_keeps_its_decision_and_is_not_asked_again(world, watched, decision, code):
    approved(world, decision=decision, comment="My words.")
    old = world.path("acme", RECORD).read_bytes()
    slug = rename(world, watched=watched)
    assert adopt(world, slug, "--all").code == 0
    record = world.record(slug)
    event = record["history"][-1]
    assert (world.code(slug), record["round"], record["decided_by"], event["event"]) == (code, 2, [], "adopted")
    assert (event["former"]["engagement"], event["former"]["decided_by"]) == ("acme", ["dana"])
    kept = f"{RECORD}.adopted-{event['former']['head'][7:19]}"
    assert world.path(slug, kept).read_bytes() == old
    assert "nothing to adopt" in adopt(world, slug, "--all").out
    checked = hitl(world.root, "verify")
    assert (checked.code, "Notice" in checked.out) == (0, False)
    assert hitl(world.root, "export", slug, "-o", "out.zip").code == 0
    with zipfile.ZipFile(world.root / "out.zip") as bundle:
        assert bundle.read(kept) == old and b"decided by Dana Reyes" in bundle.read("report.html")
    assert hitl(world.root, "verify", "out.zip").code == 0
    world.path(slug, kept).unlink()
    assert hitl(world.root, "verify", slug).code == 13


def test_comments_and_values_carry_over_even_twice(world):
    world.add()
    world.edit("acme", "    gate: design", "    fields: {budget: number}\n    gate: design")
    world.sync()
    world.answer(comment="Fine.", values={"budget": ["12.5"]}, notes=[Note(artifact="assets/plan.md", comment="Good.")])
    wanted = {name: world.record()[name] for name in ("comment", "values", "artifact_comments")}
    adopt(world, rename(world), "--all")
    adopt(world, rename(world, "acme-inc", "acme-ltd"), "--all")
    record = world.record("acme-ltd")
    assert {name: record.get(name) for name in wanted} == wanted
    assert (record["round"], record["history"][0]["former"]["decided_names"]) == (3, ["Dana Reyes"])
    assert hitl(world.root, "verify", "--json").json()["notices"] == []


def test_a_decision_is_taken_once_whichever_name_it_is_taken_under(world):
    approved(world)
    slug = rename(world)
    adopt(world, slug, GATE)
    assert (take(world, slug), take(world, slug)) == (0, 14)
    slug = rename(world, slug, "acme-ltd", watched=True)
    adopt(world, slug, GATE)
    assert (take(world, slug), world.code(slug)) == (14, 0)


def test_bytes_that_changed_since_the_approval_stay_stale(world):
    approved(world)
    take(world, "acme")
    slug = rename(world)
    world.write(slug, "assets/plan.md", "Changed.")
    assert (adopt(world, slug, GATE).code, world.status(slug)) == (0, "stale")


def test_a_dismissal_and_an_open_round_carry_over(world):
    world.add()
    world.sync()
    slug = rename(world)
    assert (adopt(world, slug, GATE).code, world.status(slug), world.round(slug).number) == (0, "pending", 3)
    operate.dismiss(
        world.gateway, slug, GATE, by=world.gateway.settings.people["sam"], via="board", reason="Out of scope."
    )
    slug = rename(world, slug, "acme-ltd")
    assert (adopt(world, slug, GATE).code, world.status(slug), world.code(slug)) == (0, "dismissed", 0)


def test_a_rename_is_no_way_to_roll_back_or_to_overrule_a_later_answer(world):
    approved(world)
    early = world.path("acme", RECORD).read_bytes()
    operate.reopen(world.gateway, "acme", GATE, by=world.gateway.settings.people["sam"], via="board", reason="Again.")
    world.answer("dana", "reject")
    slug = rename(world)
    world.write(slug, RECORD, early)
    assert (adopt(world, slug, GATE).code, world.status(slug)) == (0, "rejected")

    world.add("beta")
    world.sync("beta")
    world.answer(slug="beta")
    slug = rename(world, "beta", "beta-inc", watched=True)
    world.answer("dana", "reject", slug=slug)
    assert (adopt(world, slug, GATE).code, world.status(slug)) == (1, "rejected")


def test_a_copy_is_refused_unless_told(world):
    approved(world)
    shutil.copytree(world.path("acme", ""), world.path("beta", ""))
    done = adopt(world, "beta", GATE)
    assert (done.code, "this is a copy" in done.text, world.status("beta")) == (1, True, "pending")
    assert (adopt(world, "beta", GATE, "--copy").code, world.status("beta")) == (0, "approved")


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("listed", [False, True])
def test_a_lost_state_folder_loses_no_decision(world, restarted, listed):
    approved(world)
    for slug in ("refused", "taken"):
        world.add(slug)
        world.sync(slug)
        world.answer("dana", "reject" if slug == "refused" else "approve", slug=slug)
    take(world, "taken")
    key = key_of(world)
    if listed:
        hitl(world.root, "keys", "trust")
    shutil.rmtree(world.root / ".hitl")
    world.restart()
    if restarted and not listed:
        assert hitl(world.root, "keys", "rotate", "--reason", "Lost.").code == 0
        world.restart()
    codes = {"acme": 0, "refused": 12, "taken": 0}
    for slug in codes if restarted else ():
        world.later(slug)
    if not listed:
        assert bool([*world.path("acme", "hitl").glob("*.unverified-*")]) == restarted
        assert "unknown key" in hitl(world.root, "adopt", "acme", GATE, "--reason", "Lost.").text
        assert [*hitl(world.root, "keys", "show", "--json").json()["unknown"]] == [key]
        assert hitl(world.root, "keys", "trust", key).code == 0
        world.restart()
    for slug, code in codes.items():
        assert (adopt(world, slug, "--all").code, world.code(slug)) == (0, code)
    assert (take(world, "acme"), take(world, "taken"), hitl(world.root, "verify").code) == (0, 14, 0)


def test_a_later_answer_under_a_key_not_yet_trusted_is_not_passed_over(world):
    approved(world)
    hitl(world.root, "keys", "trust")
    world.write("acme", f"{RECORD}.unverified-0", world.path("acme", RECORD).read_bytes())
    later = signing_keys.rotate(world.root / ".hitl").public_key
    operate.reopen(world.gateway, "acme", GATE, by=world.gateway.settings.people["sam"], via="board", reason="Again.")
    world.answer("dana", "reject")
    shutil.rmtree(world.root / ".hitl")
    hitl(world.root, "keys", "rotate")
    world.restart()
    world.sync()
    assert f"unknown key {later}" in adopt(world, "acme", GATE).text
    hitl(world.root, "keys", "trust", later)
    world.restart()
    assert (adopt(world, "acme", GATE).code, world.status()) == (0, "rejected")


def test_a_stolen_key_can_be_dropped(world):
    approved(world)
    take(world, "acme")
    (world.root / ".hitl" / signing_keys.PUBLIC).write_text(signing_keys.rotate(world.root / ".hitl").public_key)
    assert (world.status(), adopt(world, "acme", GATE).code) == ("unverified", 1)
    world.path("acme", RECORD).rename(world.root / "old.yaml")
    assert (adopt(world, "acme", GATE).code, world.status(), world.round().number) == (0, "approved", 2)


@pytest.mark.parametrize("watched", [False, True])
def test_a_cancellation_that_was_not_signed_yet_carries_over(world, watched):
    approved(world)
    assert hitl(world.root, "cancel", "acme", GATE).code == 0
    slug = rename(world, watched=watched)
    assert "Would adopt design-signoff: withdrawn" in adopt(world, slug).out
    assert adopt(world, slug, GATE).code == 0
    assert (world.code(slug), world.status(slug), take(world, slug)) == (11, "withdrawn", 11)
