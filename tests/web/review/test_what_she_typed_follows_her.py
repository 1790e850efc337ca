import re
import shutil
from datetime import timedelta

import pytest

from gateway.services.orchestrator.resume import resume
from gateway.store.state import unsent
from tests.support.review_site import FORM_GATE, Inputs, Reviewer, words

MARKS = ("my <marks>.txt", b"Only 300.")
TYPED = {"comment": "See my marks.", "note_comment": "This line.", "field.region": "Dublin", "field.budget": "30000"}


@pytest.fixture
def dana(world):
    world.sync(world.add(manifest=FORM_GATE))
    return Reviewer(world)


def held(world):
    return sorted(file for file in (world.gateway.settings.state_dir / unsent.FOLDER).rglob("*") if file.is_file())


def revise(world):
    world.write("acme", "assets/plan.md", "Another plan.")
    world.later()


def assert_it_all_arrives(world, reviewer, page):
    assert reviewer.press("approve", reviewer.press("confirm_approve", page)).status_code == 303
    (vote,) = world.round().votes
    assert (vote.comment, vote.notes[0].comment, vote.values["budget"]) == ("See my marks.", "This line.", 30000)
    (file,) = vote.attachments
    assert (file.path, reviewer.get(f"/attachments/{file.sha256}").content) == MARKS
    assert held(world) == []


def test_after_a_wrong_value_and_a_restart(world, dana):
    refused = dana.press("confirm_approve", dana.get(), MARKS, **{**TYPED, "field.budget": "lots"})
    assert refused.status_code == 422 and [file.stat().st_mode & 0o777 for file in held(world)] == [0o600]
    world.restart()
    dana = Reviewer(world)
    asking = dana.press("confirm_approve", refused, **{"field.budget": "30000"})
    assert_it_all_arrives(world, dana, dana.press("go_back", asking))


@pytest.mark.parametrize("decision", ["approve", "request_changes", "reject"])
@pytest.mark.parametrize("revised", [False, True])
def test_after_taking_an_answer_back(world, dana, decision, revised):
    dana.client.post(dana.url, data={**dana.form(), **TYPED, "decision": decision}, files={"attachment": MARKS})
    dana.post("retract")
    if revised:
        revise(world)
        dana = Reviewer(world, round_=2)
    assert_it_all_arrives(world, dana, dana.get())


@pytest.mark.parametrize("overtaken_by", ["a revision", "a colleague"])
def test_to_the_next_rounds_link_and_to_nobody_else(world, dana, overtaken_by):
    page = dana.get()
    if overtaken_by == "a colleague":
        world.answer("sam", "request_changes", comment="Shorter.")
    else:
        revise(world)
    assert dana.press("request_changes", page, MARKS, **TYPED).status_code == 409
    revise(world)
    assert not re.search("my marks|my <marks>", words(Reviewer(world, "sam", round_=2).get()))
    later = Reviewer(world, round_=2)
    assert_it_all_arrives(world, later, later.get())


def test_values_do_not_follow_her_past_an_approval_that_was_used(world, dana):
    dana.post("approve", **TYPED)
    resume(world.gateway.settings, "acme", "design-signoff")
    world.later()
    world.write("acme", "manifest.yaml", FORM_GATE + "    attempt: 2\n")
    world.later()
    assert Reviewer(world, round_=2).form()["field.budget"] == ["48000"]


def test_a_form_that_names_a_kept_file_can_be_sent_twice(world, dana):
    asking = dana.press("confirm_reject", dana.get(), MARKS)
    assert [dana.press("reject", asking).status_code for _ in range(2)] == [303, 303]


def test_a_file_that_she_unticks_is_not_sent_and_not_kept(world, dana):
    asking = dana.press("confirm_reject", dana.get(), MARKS)
    dana.press("reject", asking, kept_attachment=[])
    assert world.round().votes[0].attachments == () and [file.name for file in held(world)] == ["form.json"]


@pytest.mark.parametrize("on_record", [False, True])
def test_nobody_else_can_send_or_fetch_her_file(world, dana, on_record):
    (reference,) = dana.client.post(f"{dana.url}/draft", files={"attachment": MARKS}).json()["files"]
    if on_record:
        dana.post("question", comment="Like this?", kept_attachment=reference)
    sam = Reviewer(world, "sam")
    assert sam.post("reject", kept_attachment=reference).status_code == 422
    assert sam.get(f"/attachments/{reference[:64]}").status_code == (200 if on_record else 404)


@pytest.mark.parametrize("end", ["two weeks", "discarding"])
def test_an_answer_is_never_recorded_without_a_file_that_has_been_erased(world, dana, end):
    asking = dana.press("confirm_reject", dana.get(), MARKS, comment="See my marks.")
    if end == "discarding":
        dana.client.delete(f"{dana.url}/draft")
    else:
        world.time += timedelta(days=14)
        world.sync()
    refused = dana.press("reject", asking)
    assert (held(world), refused.status_code, world.round().votes) == ([], 422, [])
    assert "Please attach my <marks>.txt again." in words(refused)
    assert Inputs(refused.text).sent["comment"] == ["See my marks."]


def test_it_goes_with_its_engagement(world, dana):
    dana.press("confirm_reject", dana.get(), MARKS)
    shutil.rmtree(world.root / "engagements/acme")
    world.sync()
    assert [*(world.gateway.settings.state_dir / unsent.FOLDER).iterdir()] == []


def test_what_is_held_is_bounded(world, dana):
    for number in range(unsent.MOST_FILES + 5):
        world.time += timedelta(seconds=1)
        dana.client.post(f"{dana.url}/draft", files={"attachment": ("a.txt", b"%d" % number)})
    assert sorted(int(file.read_text()) for file in held(world)) == [*range(5, unsent.MOST_FILES + 5)]


def test_a_file_that_cannot_be_held_is_named(world, dana):
    (world.gateway.settings.state_dir / unsent.FOLDER).write_text("in the way")
    assert "Not kept: my <marks>.txt." in words(dana.press("confirm_reject", dana.get(), MARKS))
