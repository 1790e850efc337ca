import pytest

from tests.delivery.kit import DANA, settings

OLD, NEW = "https://old.example.com", "https://new.example.com/approvals"


def starts(twilio):
    return [text.link.rpartition("/r/")[0] for text in twilio.sent_to(DANA)]


@pytest.mark.parametrize("restart", [False, True])
def test_open_requests_are_sent_again_once(office, twilio, restart):
    office.set(public_url=OLD)
    office.halt()
    office.halt("decided")
    office.answer(slug="decided", channel="sms")
    office.run("decided")
    if restart:
        office.write_settings(settings(channels={"sms": twilio.settings}, public_url=NEW))
        office.restart()
    else:
        office.set(public_url=NEW)
    office.run("acme", "decided")
    office.restart()
    office.run("acme", "decided")
    assert starts(twilio) == [OLD, OLD, NEW]
    assert office.reply(f"APPROVE {twilio.messages[0].code}").startswith("Recorded")


def test_a_start_without_the_tunnel_repeats_only_what_was_sent_meanwhile(office, twilio):
    office.set(public_url=OLD)
    office.halt()
    office.set()
    office.run("acme")
    office.halt("meanwhile")
    assert len(twilio.messages) == 2
    office.set(public_url=OLD)
    office.run("acme", "meanwhile")
    assert len(twilio.messages) == 3 and twilio.messages[2].link.startswith(OLD)
    assert twilio.messages[2].code == twilio.messages[1].code


@pytest.mark.parametrize("change", [{"dana": {"sms": "+12025550177"}}, {"public_url": NEW}])
def test_a_request_that_was_revised_goes_to_the_new_address_without_a_pause(office, twilio, change):
    office.set(public_url=OLD)
    office.halt()
    for version in range(2):
        office.save(f"Version {version}")
        office.wait(10, step=2)
    assert len(twilio.messages) == 3
    office.set(**{"public_url": OLD, **change})
    office.run("acme")
    assert len(twilio.messages) == 4
