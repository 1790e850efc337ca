import shutil

import pytest

from gateway.core import limits
from gateway.errors import HitlError
from gateway.presentation.results import to_json
from gateway.services.orchestrator.replies import reply
from tests.support.proof_kit import GATE, hitl


@pytest.fixture
def asked(world):
    world.add()
    world.sync()
    assert world.answer("dana", "question", comment="Which platform?").kind == "accepted"
    return world


def questions(world):
    return [
        (one["id"], one["by"], one["text"], one["answer"]) for one in to_json(world.check())["gates"][0]["questions"]
    ]


def say(world, text, question=None):
    return reply(world.gateway.settings, "acme", GATE, text, question)


def replies(world):
    return [event["text"] for event in world.record()["history"] if event["event"] == "reply"]


def test_a_question_decides_nothing_and_is_asked_once(asked):
    assert asked.answer("dana", "question", comment="Which platform?").kind == "repeat"
    assert (asked.code(), questions(asked)) == (10, [("q1", "dana", "Which platform?", None)])
    assert asked.record()["schema"] == "hitl-record/2"
    assert (asked.answer("dana").kind, asked.code()) == ("accepted", 0)


def test_who_cannot_answer_cannot_ask(asked, monkeypatch):
    assert asked.answer("lee", "question", comment="And me?").kind == "forbidden"
    assert asked.answer("dana", "question", comment=" ").kind == "invalid"
    monkeypatch.setattr(limits, "QUESTIONS", 1)
    assert asked.answer("dana", "question", comment="And?").kind == "invalid"
    asked.answer("sam")
    assert asked.answer("dana", "question", comment="Too late?").kind == "decided"
    with pytest.raises(HitlError, match="not waiting"):
        say(asked, "The new one.")


def test_a_reply_needs_no_key_shows_at_once_and_is_signed_once(asked, tmp_path):
    key, away = next((asked.root / ".hitl").glob("*.key")), tmp_path / "key"
    key.rename(away)
    assert [to_json(say(asked, "The new one."))["changed"] for _ in range(2)] == [True, False]
    assert (questions(asked)[0][3], replies(asked)) == ("The new one.", [])
    away.rename(key)
    left = asked.path("acme", "hitl/replies")
    shutil.copytree(left, tmp_path / "left")
    asked.sync()
    assert [*left.iterdir()] == []
    shutil.copytree(tmp_path / "left", left, dirs_exist_ok=True)
    asked.sync()
    assert (replies(asked), asked.code(), hitl(asked.root, "verify").code) == (["The new one."], 10, 0)


def test_with_several_open_the_question_must_be_named_and_a_reply_can_be_corrected(asked):
    asked.answer("sam", "question", comment="When?")
    with pytest.raises(HitlError, match="q1 or q2"):
        say(asked, "In May.")
    with pytest.raises(HitlError, match="no question `q3`"):
        say(asked, "In May.", "q3")
    say(asked, "In May.", "q2")
    say(asked, "In June.", "q2")
    say(asked, "The new one.")
    asked.sync()
    assert [answer for *_, answer in questions(asked)] == ["The new one.", "In June."]
    assert sorted(replies(asked)) == ["In June.", "In May.", "The new one."]


def test_a_question_outlives_an_edit_but_not_a_decision(asked):
    asked.write("acme", "assets/plan.md", "Move the shop to platform B.")
    say(asked, "The plan names it.")
    asked.sync()
    assert (asked.round().number, questions(asked)[0][3]) == (2, "The plan names it.")
    asked.answer("dana", "request_changes", comment="Use A.")
    asked.write("acme", "assets/plan.md", "Move the shop to platform A.")
    asked.sync()
    asked.answer("dana", "question", comment="Sure?")
    assert questions(asked) == [("q2", "dana", "Sure?", None)]
