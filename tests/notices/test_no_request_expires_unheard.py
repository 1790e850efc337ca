from datetime import UTC, datetime, timedelta

import pytest

from tests.delivery.kit import DANA, LEE, SMALL
from tests.support.proof_kit import hitl

NIGHT = datetime(2036, 3, 3, 22, 0, tzinfo=UTC)
QUIET = {"timezone": "UTC", "quiet_hours": "21:00-08:00"}


@pytest.fixture(autouse=True)
def at_night(office):
    office.time = NIGHT


def events(office, slug="acme"):
    return [event["event"] for event in office.record(slug)["history"]]


@pytest.mark.parametrize(
    ("zone", "words"), [("America/New_York", "Tue 4 Mar, 17:00 EST"), ("Asia/Dubai", "Wed 5 Mar, 02:00 UTC+04")]
)
def test_a_request_says_who_asks_and_by_when_in_the_persons_zone(office, zone, words):
    office.set(dana={"sms": DANA, "timezone": zone}, policy={"expire_after": "1d"})
    office.halt()
    office.halt("beta", SMALL.format("beta").replace("gate:", "requested_by: lee, gate:"))
    unnamed, named = (text.body for text in office.twilio.sent_to(DANA))
    assert "Sam Okoro's approval gateway asks you" in unnamed and "Lee Tanaka asks you" in named
    assert f"Answer by {words}." in unnamed


def test_quiet_hours_stop_the_clock_once_however_many_sleep_and_across_restarts(office):
    policy = {"approvers": ["dana", "lee"], "expire_after": "2h"}
    office.set(dana={"sms": DANA, **QUIET}, lee={"sms": LEE, **QUIET}, policy=policy)
    office.halt()
    assert office.round().deadline == NIGHT + timedelta(hours=12)
    office.wait(hours=5, step=3600)
    office.restart()
    office.run("acme")
    office.wait(hours=5, step=3600)
    assert "Answer by Tue 4 Mar, 10:00 UTC." in office.twilio.sent_to(DANA)[0].body
    office.wait(hours=1, minutes=59)
    assert office.status() == "pending"
    office.wait(minutes=1)
    assert events(office) == ["opened", "postponed", "expired"]
    assert (office.record()["schema"], hitl(office.root, "verify").code) == ("hitl-record/2", 0)


def test_a_later_stage_that_sleeps_gets_the_time_that_was_left(office):
    stages = [{"approvers": ["lee"]}, {"approvers": ["dana"]}]
    office.set(dana={"sms": DANA, **QUIET}, lee={"sms": LEE}, policies=[{"stages": stages, "expire_after": "2h"}])
    office.halt()
    office.wait(hours=1)
    office.answer("lee")
    office.run()
    office.wait(hours=9, minutes=59, step=3600)
    assert office.answer("dana").kind == "accepted"
    assert office.round().deadline == NIGHT + timedelta(hours=11)


def test_the_hourly_limit_stops_the_clock_until_the_digest(office):
    office.set(max_messages_per_hour=1, policy={"expire_after": "10m"})
    for slug in ("first", "second"):
        office.halt(slug, SMALL.format(slug))
    office.wait(60, step=2)
    office.halt()
    office.wait(minutes=65, step=60)
    assert [events(office, slug) for slug in ("first", "second")] == [["opened", "expired"]] * 2
    assert (events(office), sum("1 request is waiting" in text for text in office.texts())) == (
        ["opened", "postponed"],
        1,
    )
    office.wait(minutes=5, step=60)
    assert office.status() == "expired"


@pytest.mark.parametrize("cause", ["a held reminder", "a provider that fails", "downtime"])
def test_nothing_else_postpones_it(office, cause):
    office.time -= timedelta(hours=2)
    office.set(
        dana={"sms": DANA, **QUIET}, policy={"expire_after": "50m" if "fails" in cause else "3h", "remind_after": "90m"}
    )
    if cause != "a held reminder":
        office.twilio.rate_limit(times=1000)
    office.halt()
    if cause == "downtime":
        office.time += timedelta(hours=4)
        office.restart()
        office.run("acme")
    office.wait(hours=3, step=600)
    assert events(office) == ["opened", "expired"]
