import random
from collections import Counter

import pytest

from gateway.errors import HitlError
from gateway.services import operate
from gateway.store.state.ledger import SCHEMA
from notifiers.base import Receipt
from tests.delivery.kit import DANA, GATE, SAM, SMALL
from tests.standins.receiver import Receiver


def test_a_halt_is_told_once_with_the_link_and_the_code_and_a_restart_repeats_nothing(office, twilio):
    office.halt()
    (text,) = twilio.messages
    link = office.gateway.links.by_code("dana", text.code)
    assert text.link.endswith(f"/r/{link.token}") and (link.gate, link.round) == (GATE, 1)
    assert "Acme Corp" in text.body and f"APPROVE {text.code}" in text.body
    office.restart()
    office.run("acme")
    office.wait(days=2)
    assert len(twilio.messages) == 1


def test_looking_again_writes_nothing(office):
    office.halt()
    written = office.gateway.database._connection.total_changes
    office.run("acme", "acme")
    assert office.gateway.database._connection.total_changes == written


def test_passing_failures_back_off_from_a_second(office, twilio):
    twilio.fail(503, times=3)
    office.halt()
    calls = []
    for _ in range(8):
        office.wait(1)
        calls.append(len(twilio.calls()))
    assert calls == [2, 2, 3, 3, 3, 3, 4, 4]
    assert len(twilio.messages) == 1


def test_retry_after_holds_the_whole_channel_and_outlives_a_restart(office, twilio):
    twilio.rate_limit(30)
    office.halt()
    office.halt("globex")
    assert len(twilio.calls()) == 1
    office.restart()
    office.wait(29)
    assert office.ledger() == [("sms", "intended")]
    office.wait(1)
    assert len(twilio.messages) == 2


def test_a_dropped_answer_is_looked_up_and_not_sent_again(office, twilio):
    twilio.lag()
    twilio.drop_answer()
    office.halt()
    office.wait(30, step=5)
    assert office.ledger() == [("sms", "unknown")]
    twilio.catch_up()
    office.wait(minutes=5, step=30)
    assert office.ledger() == [("sms", "sent")] and len(twilio.calls()) == 1


def test_a_message_is_found_although_the_providers_clock_lags(office, twilio):
    office.wait(minutes=5)
    twilio.drop_answer()
    office.halt()
    office.wait(minutes=2, step=10)
    assert office.ledger() == [("sms", "sent")] and len(twilio.calls()) == 1


def test_an_earlier_reminder_does_not_pass_for_one_that_was_lost(office, twilio):
    office.set(policy={"remind_after": "5m"})
    office.halt()
    office.wait(minutes=5)
    twilio.messages[1].at = office.time
    twilio.drop_answer(processed=False)
    office.wait(minutes=5)
    office.wait(minutes=2, step=20)
    assert office.texts() == ["Approval needed", "Reminder", "Reminder"]


def test_nothing_is_sent_again_soon_while_the_provider_cannot_be_asked(office, twilio):
    twilio.drop_answer()
    twilio.fail(503, on="list", times=100)
    office.halt()
    office.wait(minutes=5, step=30)
    twilio.clear_faults()
    office.wait(minutes=10, step=60)
    assert office.ledger() == [("sms", "sent")] and len(twilio.calls()) == 1


def test_an_unknown_outcome_is_repeated_once_after_the_grace_and_then_passed_on(office, twilio, telegram):
    twilio.fail(500, times=5)
    office.halt()
    office.wait(59, step=10)
    assert len(twilio.calls()) == 1
    office.wait(minutes=10, step=20)
    assert len(twilio.calls()) == 2
    assert office.ledger() == [("sms", "unknown"), ("telegram", "delivered")]
    assert "Sent twice" in office.delivery_service.failures()[0].cause


def test_a_permanent_failure_moves_down_the_channels_and_never_to_the_console(office, twilio, telegram, capsys):
    twilio.refuse(DANA, 21610)
    telegram.blocked.add("42")
    office.halt()
    assert office.ledger() == [("sms", "failed"), ("telegram", "failed"), ("nobody", "reached_nobody")]
    printed = capsys.readouterr().out
    assert "/r/" not in printed and "A request for Dana Reyes in acme reached nobody." in printed
    assert "opted out" in office.delivery_service.failures()[2].cause
    office.answer()
    office.run()
    assert office.delivery_service.failures() == []


def test_resend_tries_that_channel_again_once_however_often_it_is_pressed(office, twilio):
    twilio.refuse(DANA)
    office.halt()
    (failure,) = (one for one in office.delivery_service.failures() if one.can_resend)
    twilio.refuse(DANA, None)
    for _ in range(2):
        office.delivery_service.resend(failure.id)
        office.run()
    assert len(twilio.messages) == 1 and office.delivery_service.failures() == []
    assert office.delivery_service.outcomes() == {
        ("sms", "sent"): 1,
        ("nobody", "cancelled"): 1,
        ("console", "delivered"): 1,
    }
    office.answer()
    office.run()
    for gone in (failure.id, "no-such-id"):
        with pytest.raises(HitlError):
            office.delivery_service.resend(gone)


def test_a_failure_that_is_reported_later_moves_on_too(office, twilio, telegram):
    office.halt()
    twilio.finish(twilio.messages[0], "undelivered", 30006)
    office.wait(2)
    assert office.ledger() == [("sms", "failed"), ("telegram", "delivered")]
    assert "landline" in office.delivery_service.failures()[0].cause


def test_a_phone_that_is_off_gets_one_more_try(office, twilio):
    office.halt()
    for _ in range(20):
        twilio.finish(twilio.messages[-1], "undelivered", 30003)
        office.wait(30)
    assert len(twilio.messages) == 2 and office.ledger() == [("sms", "failed"), ("nobody", "reached_nobody")]


def test_a_report_may_overtake_the_answer_to_the_send(office, twilio, monkeypatch):
    handle = twilio.handle

    def report_first(request):
        reply = handle(request)
        office.delivery_service.reply_handler("sms").report(Receipt(ref=reply.body["sid"], progress="delivered"))
        return reply

    monkeypatch.setattr(twilio, "handle", report_first)
    office.halt()
    assert office.ledger() == [("sms", "delivered")]


def test_a_long_outage_is_shown_and_still_reaches_the_phone_afterwards(office, twilio):
    twilio.fail(503, times=1000)
    office.halt()
    office.wait(hours=1, step=60)
    assert office.ledger() == [("sms", "intended"), ("nobody", "reached_nobody")]
    assert office.delivery_service.failures()
    twilio.clear_faults()
    office.wait(minutes=5)
    assert len(twilio.messages) == 1 and not office.delivery_service.failures()


def test_a_long_outage_ends_once_another_channel_has_it(office, twilio, telegram):
    twilio.fail(503, times=6)
    office.halt()
    office.wait(hours=1, step=30)
    assert office.ledger() == [("sms", "cancelled"), ("telegram", "delivered")] and not twilio.messages


@pytest.mark.parametrize("how", ["decided", "lifted", "blocked", "removed"])
def test_a_waiting_message_never_leaves_for_a_round_that_cannot_be_answered(office, twilio, how):
    twilio.fail(503)
    office.halt()
    match how:
        case "decided":
            office.answer()
        case "lifted":
            office.edit("acme", "awaiting_approval", "running")
        case "blocked":
            office.path("acme", "assets/plan.md").unlink()
        case "removed":
            office.path("acme").parent.rename(office.root / "elsewhere")
    # The delivery service gets there before the watcher has looked.
    office.restart()
    office.wait(10, step=1)
    assert not twilio.messages


def test_a_message_put_aside_while_blocked_leaves_when_the_gate_is_mended(office, twilio):
    twilio.fail(503)
    office.halt()
    plan = office.path("acme", "assets/plan.md")
    plan.rename(office.root / "plan")
    office.wait(10)
    (office.root / "plan").rename(plan)
    office.run("acme")
    assert office.texts() == ["Approval needed"]


def test_a_message_follows_the_person_when_their_address_is_taken_away(office, twilio):
    twilio.fail(503)
    office.halt()
    office.set(dana={})
    office.wait(1)
    assert office.ledger() == [("sms", "cancelled"), ("console", "delivered")]


def test_a_link_that_went_to_an_address_since_taken_away_is_replaced_by_the_next_channel(office):
    office.halt()
    office.set(dana={})
    office.wait(minutes=1)
    assert office.ledger() == [("sms", "sent"), ("console", "delivered")]


@pytest.mark.parametrize("damage", [None, b"not a database" * 500])
def test_a_lost_database_asks_again_with_new_links_and_replays_nothing(office, twilio, damage):
    with Receiver() as receiver:
        office.set(webhooks=[{"url": receiver.url, "secret": receiver.secret}])
        office.halt()
        office.operate(operate.remind, person="dana")
        office.wait(minutes=1)
        path = office.gateway.database.path
        path.unlink()
        if damage:
            for journal in path.parent.glob("gateway.db-*"):
                journal.unlink()
            path.write_bytes(damage)
        office.wait(1)
        assert office.texts() == ["Approval needed", "Reminder", "Approval needed"]
        assert twilio.messages[2].link != twilio.messages[0].link
        assert len(receiver.messages) == 1


def test_a_ledger_that_cannot_be_written_sends_nothing_says_so_and_catches_up(office, twilio):
    twilio.fail(503)
    office.halt()
    database = office.gateway.database._connection
    database.execute("PRAGMA query_only = ON")
    office.wait(20, step=1)
    assert not twilio.messages and "held up" in office.live_summaries.alerts["delivery"]
    database.execute("PRAGMA query_only = OFF")
    office.wait(20, step=1)
    assert len(twilio.messages) == 1 and not office.live_summaries.alerts


def test_a_storm_of_faults_loses_and_doubles_nothing(office, twilio):
    office.set(sam={"sms": SAM}, policy={"approvers": ["dana", "sam"]}, max_messages_per_hour=1000)
    faults = [
        lambda: twilio.rate_limit(3),
        lambda: twilio.fail(503),
        lambda: twilio.fail(500, processed=True),
        lambda: twilio.drop_answer(),
        lambda: twilio.fail(503, on="list"),
        office.restart,
    ]
    chance = random.Random(3)
    for number in range(15):
        for fault in chance.sample(faults, 2):
            fault()
        office.halt(f"e{number}", SMALL.format(number))
        office.wait(1)
    office.wait(minutes=5, step=15)
    counts = Counter((text.to, text.code) for text in twilio.messages)
    assert (len(counts), set(counts.values())) == (30, {1})
    assert len(twilio.calls()) > 35


def test_the_ledger_asks_a_mac_to_empty_the_drives_cache(office):
    with office.gateway.database.read(SCHEMA) as connection:
        assert connection.execute("PRAGMA fullfsync").fetchone()[0] == 1
