import sqlite3
from contextlib import closing

import pytest

from gateway.core.settings import SettingsError
from gateway.presentation.results import to_json
from gateway.services import operate
from gateway.services.reconcile import reconcile
from gateway.store.state.ledger import SCHEMA
from tests.delivery.kit import DANA, LEE, SMALL


def works(office, link):
    return not office.gateway.links.by_token(link.rpartition("/")[2]).revoked


@pytest.mark.parametrize("while_off", [False, True])
def test_a_corrected_number_gets_a_new_link_and_the_stranger_s_stops_working(office, twilio, while_off):
    office.halt()
    office.set(dana={"sms": "+1 (202) 555-0142"})
    office.run("acme")
    [wrong] = twilio.sent_to(DANA)
    assert works(office, wrong.link)
    if while_off:
        office.write_settings((office.root / "hitl.yaml").read_text().replace("+1 (202) 555-0142", LEE))
        office.restart()
    else:
        office.set(dana={"sms": LEE})
    office.run("acme")
    [right] = twilio.sent_to(LEE)
    assert (works(office, wrong.link), works(office, right.link)) == (False, True)


def test_a_number_corrected_while_the_database_is_locked_is_followed_by_the_next_reconcile(office, twilio):
    office.halt()
    with office.gateway.database.read(SCHEMA) as connection:
        connection.execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(office.gateway.database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        office.set(dana={"sms": LEE})
        assert reconcile(office.gateway, "acme").again_at
    reconcile(office.gateway, "acme")
    assert not works(office, twilio.sent_to(DANA)[0].link)
    office.run()
    assert works(office, twilio.sent_to(LEE)[0].link)


def test_a_number_corrected_after_the_database_was_lost_is_followed_too(office, twilio):
    office.halt()
    office.gateway.database.path.unlink()
    office.run("acme")
    office.set(dana={"sms": LEE})
    office.run("acme")
    assert not works(office, twilio.sent_to(DANA)[-1].link) and works(office, twilio.sent_to(LEE)[0].link)


def test_only_the_first_text_that_reaches_a_number_says_who_sends_it(office, twilio):
    twilio.refuse(DANA)
    office.halt("refused", SMALL.format(0))
    twilio.refuse(DANA, None)
    office.halt()
    office.halt("other", SMALL.format(1))
    first, second = (text.body.splitlines()[-1] for text in twilio.sent_to(DANA))
    assert first == "From Sam Okoro's approval gateway. Reply STOP to opt out." and "STOP" not in second
    office.set(dana={"sms": LEE}, channels={"sms": twilio.settings | {"sender_name": "Sample Ltd."}})
    office.run()
    assert twilio.sent_to(LEE)[0].body.endswith("From Sample Ltd. Reply STOP to opt out.")


def test_a_first_address_gets_what_had_gone_to_the_console(office):
    office.set(dana={})
    office.halt()
    office.set()
    office.run("acme")
    assert office.texts() == ["Approval needed"]


def test_revoking_one_gate_does_not_strand_those_in_the_digest(office, twilio):
    office.set(max_messages_per_hour=1)
    office.halt()
    office.halt("other", SMALL.format("other"))
    office.wait(10, step=1)
    office.operate(operate.revoke, person="dana")
    office.wait(hours=1, seconds=10, step=600)
    _, old, new = (text.link for text in twilio.sent_to(DANA))
    assert (works(office, old), works(office, new)) == (False, True)


def test_a_request_that_only_a_reply_may_decide_always_brings_its_code(office, twilio):
    office.set(policy={"decide_via": ["web"]}, max_messages_per_hour=1)
    office.halt()
    office.set(policy={"decide_via": ["sms"]}, max_messages_per_hour=1)
    office.run("acme")
    office.wait(10, step=1)
    assert [bool(text.code) for text in twilio.sent_to(DANA)] == [False, True]


def test_a_policy_that_no_reply_can_meet_is_an_error(office):
    office.set(policy={"decide_via": ["sms"]})
    office.halt(manifest="hitl_gates: {order: {status: halted, fields: [{id: seats}]}}")
    assert "no reply can fill in" in to_json(office.check())["problems"][0]
    with pytest.raises(SettingsError, match="Too few approvers have an address for sms"):
        office.set(dana={}, policy={"decide_via": ["sms"]})


def test_a_code_from_before_a_reopening_is_not_confirmed_as_the_answer(office, twilio):
    office.halt()
    office.answer()
    office.operate(operate.reopen)
    old, new = (text for text in twilio.sent_to(DANA) if text.body.startswith("Approval needed"))
    words = office.reply(f"APPROVE {old.code}")
    assert "does not count" in words and words.endswith(new.link)
    assert office.code() == 10
