import json
import signal
import weakref
from contextlib import closing

import pytest

from gateway.cli.orchestrator.follow import until_stopped
from gateway.integrations.follow.command import Command
from gateway.integrations.follow.engagement import Followed
from gateway.integrations.follow.follower import Follower
from gateway.integrations.follow.memory import Memory

GATE = "design-signoff"
NOTE = 'cat >> facts; echo "$HITL_ENGAGEMENT $HITL_GATE $HITL_NEXT $HITL_ROUND $HITL_EVENT $HITL_CALL_ID" >> woken'


def follow(shop, *slug, run=NOTE, code=0):
    """What the command was started for."""
    (woken := shop.root / "woken").write_text("")
    done = shop.run("follow", *slug, "--run", run, "--once")
    assert done.code == code, done.text
    return sorted(line.strip() for line in woken.read_text().splitlines())


def facts(shop):
    return json.loads((shop.root / "facts").read_text().splitlines()[-1])


def decided(shop, slug, decision="approve", **rest):
    shop.sync(shop.add(slug))
    assert shop.answer(slug=slug, decision=decision, **rest).kind == "accepted"


def test_it_starts_with_what_is_not_taken_and_then_catches_up(shop):
    decided(shop, "old")
    shop.client.resume("old", GATE)
    shop.sync(shop.add("open"))
    decided(shop, "acme", "request_changes", comment="$(touch pwned); `touch pwned`")
    assert follow(shop) == [f"acme {GATE} revise 1 decision"]
    assert facts(shop)["comment"].startswith("$(touch") and not (shop.root / "pwned").exists()
    assert follow(shop) == follow(shop, "acme") == []
    shop.answer(slug="open")
    decided(shop, "new", "reject", comment="No.")
    assert follow(shop, "open") == [f"open {GATE} proceed 1 decision"]
    assert follow(shop) == [f"new {GATE} stop 1 decision"]


def test_a_call_is_followed_without_a_manifest_and_its_approval_is_left_to_the_agent(shop):
    def permit(id):
        return shop.client.permit("shop", "refund", {}, id=id, refs={"run": "r-42"})

    permit("taken")
    shop.decide_all()
    assert permit("taken")
    name = permit("r-1").gate
    assert follow(shop) == []
    shop.decide_all()
    assert follow(shop, run="exit 3", code=1) == []
    assert follow(shop) == [f"shop {name} proceed 1 decision r-1"]
    assert (facts(shop)["refs"], facts(shop)["tool"]) == ({"run": "r-42"}, "refund")
    assert follow(shop) == [] and permit("r-1")


def test_a_question_and_a_decision_after_a_retraction_each_wake_it(shop):
    shop.sync(shop.add())
    shop.answer(decision="question", comment="Which shop?")
    assert follow(shop) == [f"acme {GATE} wait 1 question"]
    assert (facts(shop)["question"], facts(shop)["questions"][0]["text"]) == ("q1", "Which shop?")
    round_ = shop.round()
    for _ in range(2):
        assert follow(shop) == []
        shop.answer()
        assert follow(shop) == [f"acme {GATE} proceed 1 decision"]
        shop.answer(decision="retract", round_=round_)


def test_a_failed_run_is_reported_and_retried_with_back_off(shop, tmp_path):
    decided(shop, "acme")
    now, said, ready = [0.0], [], tmp_path / "ready"
    with closing(Memory(tmp_path / "place")) as memory:
        command = Command(f"test -e '{ready}'")
        acme = Followed("acme", shop.client, memory, command, said.append, None, once=False, clock=lambda: now[0])
        for pause in (2, 4, 8):
            assert [acme.run_next(), acme.run_next()] == [0, pause]
            assert f"it exited 1. It is tried again in {pause} s." in said.pop()
            now[0] += pause
        ready.touch()
        with memory.turn("acme"):
            assert acme.run_next() > 0 and said == []
        assert [acme.run_next(), acme.run_next()] == [0, None] and len(said) == 1


def test_one_engagement_has_one_run_at_a_time_and_holds_up_no_other(shop):
    for slug in ("shop", "other"):
        for id in "ab":
            shop.client.permit(slug, "refund", {}, id=id)
        shop.decide_all(slug=slug)
    alone = 'mkdir "in-$HITL_ENGAGEMENT" && touch "seen-$HITL_ENGAGEMENT"'
    together = "for _ in $(seq 400); do ls seen-shop seen-other && break; sleep 0.05; false; done"
    assert len(follow(shop, run=f'{alone} && {{ {together}; }} && rmdir "in-$HITL_ENGAGEMENT" && {{ {NOTE}; }}')) == 4


def test_an_unreadable_manifest_is_reported_and_loses_nothing(shop):
    decided(shop, "acme")
    whole = shop.path("acme").read_bytes()
    shop.write("acme", "manifest.yaml", "a: [")
    done = shop.run("follow", "--run", "true", "--once")
    assert done.code == 1 and "manifest.yaml, line" in done.text
    shop.write("acme", "manifest.yaml", whole)
    assert follow(shop) == [f"acme {GATE} proceed 1 decision"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_it_also_in_a_finalizer_where_python_drops_exceptions(shop, number):
    def followed(slug):
        weakref.finalize(Command("true"), signal.raise_signal, number)
        return Followed(slug, shop.client, memory, command, print, None, True)

    command, before = Command("true"), signal.signal(number, signal.SIG_DFL)
    try:
        with closing(Memory(shop.root / "place")) as memory, pytest.raises(SystemExit) as stopped:
            until_stopped(Follower(followed, command, once=True), [shop.add()])
    finally:
        signal.signal(number, before)
    assert stopped.value.code == 128 + number
