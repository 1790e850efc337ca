import io
import logging
from urllib.parse import quote

import pytest

from gateway import logs
from notifiers.tracebacks import safe_trace
from tests.standins.server import wait_until


@pytest.fixture
def log():
    """The log as an operator sees it."""
    root, seen = logging.getLogger(), io.StringIO()
    handlers = root.handlers[:]
    levels = {name: logging.getLogger(name).level for name in logging.root.manager.loggerDict}
    root.handlers.clear()
    logs.configure()
    root.handlers[0].setStream(seen)
    yield seen.getvalue
    root.handlers[:] = handlers
    for name in logging.root.manager.loggerDict:
        logging.getLogger(name).setLevel(levels.get(name, logging.NOTSET))


def sms(office):
    return office.delivery_service._outbox.configured.channels["sms"]


def test_a_channel_that_breaks_in_a_send_leaves_its_traceback_and_no_secret(office, twilio, log, monkeypatch):
    sent = []

    def faulty_send(message):
        sent.append(message)
        try:
            raise KeyError(message.link.rpartition("/")[2])
        except KeyError as error:
            raise RuntimeError(f"no room for {message.link} {message.code} as {twilio.auth_token}") from error

    monkeypatch.setattr(sms(office), "send", faulty_send)
    office.halt()
    assert office.ledger() == [("sms", "unknown")]
    assert all(words in log() for words in ("in faulty_send", "KeyError", "RuntimeError: no room for http://[hidden]"))
    assert not any(secret in log() for secret in (sent[0].link[-22:], sent[0].code, twilio.auth_token))


def test_a_listener_that_breaks_leaves_its_traceback_at_once(office, twilio, log, monkeypatch):
    def faulty_listen(*_):
        raise ValueError(twilio.auth_token)

    monkeypatch.setattr(sms(office), "listen", faulty_listen)
    office.delivery_service.start()
    try:
        wait_until(lambda: "in faulty_listen" in log())
    finally:
        office.delivery_service.stop()
    assert twilio.auth_token not in log()


def test_an_answer_that_the_sdk_cannot_read_leaves_the_sdks_traceback(office, twilio, log):
    twilio.fail(200, [])
    office.halt()
    assert "can't be read" in log() and "Traceback" in log()


@pytest.mark.parametrize("quoted", ["p@ss wörd", quote("p@ss wörd"), "p@ss wörd".encode(), "tk_short", "approve k7q2m"])
def test_a_secret_is_hidden_however_a_library_quotes_it(quoted):
    trace = safe_trace(ValueError("refused", quoted), ["p@ss wörd", "ntfys://example.com/topic?token=tk_short"])
    assert "refused" in trace and not any(part in trace for part in ("ss", "short", "k7q2m"))
