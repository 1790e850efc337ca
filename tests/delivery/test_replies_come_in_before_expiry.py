from datetime import timedelta

import pytest

from gateway.services.reconcile import reconcile
from tests.delivery.kit import DANA, SMALL, settings
from tests.standins.imessage import Messages
from tests.standins.server import wait_until


@pytest.fixture
def back_late(office):
    """Starts the delivery service's threads, two hours later."""

    def start():
        office.time += timedelta(hours=2)
        office.restart()
        office.delivery_service.start()
        for slug in ("acme", "unanswered"):
            reconcile(office.gateway, slug)

    yield start
    office.delivery_service.stop()


def test_expiry_waits_for_a_slow_list_and_no_longer(office, twilio, back_late):
    office.set(policy={"expire_after": "1h"})
    office.halt()
    office.halt("unanswered", SMALL.format(1))
    office.delivery_service.reply_handler("sms").remember(f"read-from/1/{twilio.number}", office.time.isoformat())
    twilio.reply(DANA, f"APPROVE {twilio.messages[0].code}")
    twilio.hang(on="list")
    back_late()
    wait_until(lambda: twilio.calls("list"))
    office.time += timedelta(seconds=4)
    reconcile(office.gateway, "acme")
    assert office.status() == "pending" and "unanswered" not in office._poked
    twilio.release()
    wait_until(lambda: "unanswered" in office._poked)
    reconcile(office.gateway, "unanswered")
    assert (office.status(), office.status("unanswered")) == ("approved", "expired")


def test_a_provider_that_stays_down_holds_expiry_for_thirty_seconds(office, twilio, back_late):
    office.set(policy={"expire_after": "1h"})
    office.halt()
    twilio.fail(on="list", times=100)
    back_late()
    for seconds, status in ((29, "pending"), (1, "expired")):
        office.time += timedelta(seconds=seconds)
        reconcile(office.gateway, "acme")
        assert office.status() == status


def test_a_channel_with_no_section_is_waited_for_too(office, back_late, monkeypatch):
    with Messages() as mac:
        monkeypatch.setenv("PATH", str(mac.folder), prepend=":")
        office.write_settings(settings(dana={"imessage": DANA}, policy={"expire_after": "1h"}))
        office.restart()
        office.halt()
        office.delivery_service.reply_handler("imessage").remember("rowid/1", "1")
        mac.reply(DANA, f"APPROVE {mac.messages[0].code}")
        back_late()
        mac.wait_for(2)
        office.delivery_service.stop()
    assert office.status() == "approved" and office.gateway.settings.has_channels
