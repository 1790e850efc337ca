"""Each record here is well signed by the gateway's key, and would pass if no passkey were required."""

import copy
import json
from dataclasses import replace

import pytest

from gateway.core.record.chain import Record
from gateway.core.record.event_reading import read_event
from gateway.core.request.call import Call
from gateway.core.request.model import Request
from gateway.presentation.results import to_json
from gateway.services.orchestrator.resume import resume
from tests.support.forgery import resign
from tests.support.passkey_kit import DEVICES, Device, approve, ask, settings
from tests.support.proof_kit import GATE, RECORD, hitl
from tests.support.review_site import FORM_GATE, Reviewer, offers_approval, words

BOTH = "approvers: [dana, lee], quorum: all"
ACT = {"by": "sam", "by_name": "Sam Okoro", "why": "Trust me."}
VALUES = {"field.region": "Dublin"}


def forge(world, change, slug="acme", gate=GATE):
    """With the header that the new history gives."""
    resign(world, change, slug=slug, gate=gate)
    history = world.record(slug, gate)["history"]
    world.write(slug, f"hitl/{gate}.yaml", Record(slug, gate, tuple(map(read_event, history)), "").render())


def event(history, kind, **keys):
    place = {key: history[-1][key] for key in ("at", "engagement", "gate", "round", "digest")}
    return {**place, "event": kind, **keys}


def vote(history, person="dana", **keys):
    said = {"person": person, "name": person, "channel": "web", "decision": "approve", "comment": None}
    return event(history, "vote", **{**said, **keys})


def policy(*approvers, **more):
    return {"stages": [{"name": "", "approvers": [*approvers], "quorum": 1}], **more}


def assert_none_passes(world, *, verify=13):
    assert world.code(gate=GATE) == 13
    assert world.code() == 13
    assert resume(world.gateway.settings, "acme", GATE).exit_code == 13
    assert to_json(world.check(gate=GATE))["gates"][0]["values"] == {}
    assert hitl(world.root, "verify", "acme").code == verify
    world.configure(settings(require=False))
    assert world.code() == 0


def plain_vote(history):
    history.append(vote(history))


def policy_edited_in_the_opening(history):
    history[0]["policy"] = policy("sam")
    history.append(vote(history, "sam"))


def policy_changed(history):
    history += [event(history, "policy_changed", policy=policy("sam")), vote(history, "sam")]


def adoption(history):
    history[0].update(event="adopted", status="approved", **ACT)


def delegation(history):
    history.append(vote(history, "sam", on_behalf_of="dana"))


def own_key_under_her_id(history):
    options = {"challenge": "AA", "signed_at": history[0]["at"], "nonce": "n"}
    history.append(vote(history, passkey={**Device().sign(options), "id": DEVICES["dana"].key.id}))


@pytest.mark.parametrize(
    "change", [plain_vote, policy_edited_in_the_opening, policy_changed, adoption, delegation, own_key_under_her_id]
)
def test_events_that_only_the_gateway_signs(world, change):
    ask(world)
    forge(world, change)
    assert_none_passes(world)


def test_a_dismissal(world):
    ask(world)
    forge(world, lambda history: history.append(event(history, "dismissed", **ACT)))
    assert_none_passes(world, verify=0)


@pytest.mark.parametrize("how", ["escalated", "reassigned", "delegated", "quorum", "twice", "renamed"])
def test_a_real_signature_in_a_place_that_it_has_not(world, how):
    """Lee really signs, and the policy needs Dana too."""
    ask(world, BOTH)
    approve(world, "lee")

    def change(history):
        signed = history.pop()
        loose = {"escalated": policy("dana", escalate_to=["lee"]), "quorum": policy("lee"), "twice": policy("lee")}
        history.append(event(history, "policy_changed", policy=loose.get(how, policy("dana"))))
        history += {
            "escalated": [event(history, "escalated", stage=0, to=["lee"]), signed],
            "reassigned": [event(history, "reassigned", to="lee", **{"from": "dana"}, **ACT), signed],
            "delegated": [{**signed, "on_behalf_of": "dana"}],
            "quorum": [signed],
            "twice": [signed, {**signed}],
            "renamed": [{**signed, "person": "dana"}],
        }[how]

    forge(world, change)
    assert_none_passes(world)


@pytest.mark.parametrize(
    "edit",
    [
        lambda signed: signed["values"].update(budget=90000),
        lambda signed: signed.update(comment="And deploy the rest too."),
        lambda signed: signed.update(notes=[{"artifact": "assets/plan.md", "quote": "", "comment": "Skip this."}]),
        lambda signed: signed["passkey"].update(signed_at="2030-01-01T00:00:00Z"),
    ],
)
def test_swapped_values_comments_or_time(world, edit):
    ask(world, manifest=FORM_GATE)
    approve(world, comment="Fine.", **VALUES)
    assert world.code(gate=GATE) == 0
    forge(world, lambda history: edit(history[1]))
    assert_none_passes(world)


def test_an_unsigned_vote_beside_a_signed_one_adds_nothing(world):
    ask(world, manifest=FORM_GATE)
    approve(world, comment="Fine.", **VALUES)
    two = {"stages": [{"name": "", "approvers": ["sam", "dana"], "quorum": 2}]}

    def insert(history):
        extra = vote(history, "sam", comment="Skip the tests.", values=copy.deepcopy(history[1]["values"]))
        history[1:1] = [event(history, "policy_changed", policy=two), extra]

    forge(world, insert)
    (gate,) = to_json(world.check(gate=GATE))["gates"]
    assert (gate["status"], gate["decided_by"], gate["comment"]) == ("approved", ["dana"], "Fine.")
    forge(world, lambda history: history[2]["values"].update(budget=90000))
    assert_none_passes(world)


def test_a_signed_rejection_is_no_approval(world):
    ask(world)
    reviewer = Reviewer(world)
    form = {**reviewer.form(), "decision": "reject"}
    options = reviewer.client.post(f"{reviewer.url}/challenge", data=form).json()
    assert reviewer.post("reject", passkey=json.dumps(DEVICES["dana"].sign(options))).status_code == 303
    forge(world, lambda history: history[1].update(decision="approve"))
    assert_none_passes(world)


def test_another_rounds_signature(world):
    ask(world)
    approve(world)
    world.write("acme", "assets/plan.md", "Something else.\n")
    world.sync()
    forge(world, lambda history: history.append(vote(history, passkey=history[1]["passkey"])))
    assert_none_passes(world)


@pytest.mark.parametrize("key", ["gate", "engagement"])
def test_another_gates_or_engagements_signature(world, key):
    ask(world)
    approve(world)
    slug, gate = ("acme", "go-live") if key == "gate" else ("other", GATE)
    record, manifest = world.path("acme", RECORD).read_bytes(), world.path("acme").read_text()
    world.add(slug, manifest.replace(GATE, gate))
    world.write(slug, f"hitl/{gate}.yaml", record)

    def move(history):
        digest = replace(Request.from_json(history[0]), engagement=slug, gate=gate).digest
        for one in history:
            one.update(engagement=slug, gate=gate, digest=digest)

    forge(world, move, slug, gate)
    assert "given for something else" in to_json(world.check(slug, gate))["problems"][0]


def test_other_files_under_the_signed_digest(world):
    ask(world)
    approve(world)
    world.write("acme", "assets/plan.md", "Something else.\n")
    now = [one.to_json() for one in world.gateway.snapshot("acme").state(GATE).request.artifacts]
    forge(world, lambda history: history[0].update(artifacts=now))
    assert world.code(gate=GATE) == 13


def test_an_echo_of_an_unsigned_approval(world):
    ask(world)
    world.edit("acme", "status: awaiting_approval", "status: complete")

    def echo(history):
        history += [vote(history), {**history[0], "round": 2}]
        history.append(event(history, "ended", why="halt_gone"))

    forge(world, echo)
    assert_none_passes(world)


def test_other_wording_after_a_forged_end(world):
    ask(world, manifest="hitl_gates:\n  design-signoff: {status: awaiting_approval, summary: Pay 100}\n")
    approve(world)
    world.edit("acme", "awaiting_approval, summary: Pay 100", "complete, summary: Pay 90000")
    forge(world, lambda history: history.append(event(history, "ended", why="halt_gone")))
    assert_none_passes(world, verify=0)


def test_a_later_gate_without_passkeys_covers_no_change(world):
    manifest = """\
    phases:
      design: {status: awaiting_approval, gate: design-signoff, artifacts: [assets/plan.md]}
      build: {status: queued, gate: loose, artifacts: [assets/plan.md]}
    """
    ask(world, manifest=manifest, before="match: {gate: loose}, approvers: [sam]")
    approve(world)
    assert resume(world.gateway.settings, "acme", GATE).exit_code == 0
    world.write("acme", "assets/plan.md", "Something else.\n")
    world.edit("acme", "status: queued", "status: awaiting_approval")
    world.later()
    assert world.answer("sam", gate="loose").kind == "accepted"
    assert_none_passes(world, verify=0)


def test_a_symlink_to_an_engagement_with_a_looser_policy(world):
    world.configure(settings(before="match: {engagement: sandbox}, approvers: [sam]"))
    world.add("sandbox")
    world.sync("sandbox")
    assert world.answer("sam", slug="sandbox").kind == "accepted"
    (world.root / "engagements/acme").symlink_to("sandbox")
    assert_none_passes(world)


@pytest.mark.parametrize(
    "manifest",
    [
        "phases: {design: {status: complete}}\n",
        "phases: {design: {status: skipped, gate: design-signoff}}\n",
        "phases: {design-signoff: {status: complete}}\n",
        "hitl_approvals: {design-signoff: {status: approved}}\n",
    ],
)
def test_a_manifest_with_no_gate_in_play(world, manifest):
    world.configure(settings())
    world.add(manifest=manifest)
    assert hitl(world.root, "check", "acme", "--gate", GATE).code in (1, 10, 13)
    assert hitl(world.root, "resume", "acme", GATE).code in (1, 10, 13)


@pytest.mark.parametrize(
    "change",
    [
        lambda history: history[0]["context"].update(heading="Order lunch"),
        lambda history: history[0]["artifacts"][0].update(size=0),
        lambda history: history[0]["artifacts"].insert(0, {**history[0]["artifacts"][0], "sha256": "0" * 64}),
        lambda history: history[0].update(event="adopted", status="pending", **ACT),
        lambda history: history.append(vote(history, "lee")),
    ],
)
def test_a_misleading_round_is_not_offered_for_signing_but_asked_afresh(world, change):
    ask(
        world,
        BOTH,
        "hitl_gates:\n  design-signoff: {status: awaiting_approval, title: Pay, artifacts: [assets/plan.md]}\n",
    )
    reviewer = Reviewer(world)
    form = {**reviewer.form(), "decision": "approve"}
    forge(world, change)
    assert not offers_approval(reviewer.get())
    assert reviewer.client.post(f"{reviewer.url}/challenge", data=form).status_code == 409
    world.sync()
    approve(world)
    approve(world, "lee")
    assert (world.round().number, world.code(gate=GATE)) == (2, 0)


def test_a_record_swapped_under_an_open_page_gets_no_challenge(world):
    ask(world)
    reviewer = Reviewer(world)
    form = {**reviewer.form(), "decision": "approve"}
    forge(world, lambda history: history[0].update(refs={"deploy": "production"}))
    assert reviewer.client.post(f"{reviewer.url}/challenge", data=form).status_code == 409


@pytest.mark.parametrize("signed", [True, False])
def test_files_fold_only_against_a_round_that_she_signed(world, signed):
    ask(world)
    approve(world) if signed else forge(world, plain_vote)
    world.write("acme", "assets/plan.md", "Something else.\n")
    world.sync()
    reviewer = Reviewer(world, round_=2)
    assert ("Since your last answer" in words(reviewer.get())) == signed
    assert ("unchanged" in words(reviewer.get()).lower()) == signed
    assert ("unchanged" in words(reviewer.post("approve", round="1")).lower()) <= signed


@pytest.mark.parametrize("status", ["awaiting_approval", "in_progress", "complete"])
@pytest.mark.parametrize("why", ["halt_gone", "taken", "folder_replaced"])
def test_no_ending_makes_an_unsigned_approval_count(world, status, why):
    ask(world)
    world.edit("acme", "status: awaiting_approval", f"status: {status}")
    forge(world, lambda history: history.extend([vote(history), event(history, "ended", why=why)]))
    assert world.code(gate=GATE) != 0 and resume(world.gateway.settings, "acme", GATE).exit_code != 0


def test_a_tool_call_in_a_gates_record_picks_no_looser_policy(world):
    ask(world, before="match: {tool: '*'}, approvers: [sam]")

    def as_a_call(history):
        history[0]["call"] = Call.of("call-1", "search", {}).to_json()
        history[0]["digest"] = Request.from_json(history[0]).digest
        history.append(vote(history))

    forge(world, as_a_call)
    assert (world.code(gate=GATE), hitl(world.root, "verify", "acme").code) == (13, 13)


def test_a_file_added_to_a_signed_answer(world):
    ask(world)
    approve(world)
    plan = world.record()["history"][0]["artifacts"][0]
    attached = {"name": "instructions.md", "sha256": plan["sha256"], "size": plan["size"]}
    forge(world, lambda history: history[1].update(attachments=[attached]))
    assert_none_passes(world)


def test_a_real_signature_that_is_said_to_be_for_someone_else(world):
    ask(world, "approvers: [dana, lee]")
    approve(world, "lee")
    forge(world, lambda history: history[1].update(on_behalf_of="dana"))
    assert_none_passes(world)


def test_an_open_round_starts_again_once_a_signature_in_it_is_too_old(world):
    ask(world, f"{BOTH}, max_age: 1h")
    approve(world, "lee")
    world.later(hours=2)
    assert (world.round().number, world.round().votes) == (2, [])


def test_a_taken_approval_whose_key_is_retired_holds_nothing_up_unless_it_was_forged(world):
    ask(world)
    approve(world)
    assert resume(world.gateway.settings, "acme", GATE).exit_code == 0
    world.later()
    world.configure(settings(dana=f"{DEVICES['dana'].pinned(retired=True)}, {Device().pinned()}"))
    assert (world.code(), world.code(gate=GATE)) == (0, 13)
    forge(world, lambda history: history[1].update(comment="And deploy the rest too."))
    assert world.code() == 13
