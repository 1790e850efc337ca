import json
import os
from datetime import UTC, datetime, timedelta
from operator import length_hint
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

from notifiers.base import BadOption, BadSignature, HookCall, Passing, Permanent, Unknown
from tests.notifiers.kit import CODE, DANA, LINK, RecordingHandler, ask, build, listening
from tests.standins.server import wait_until
from tests.standins.twilio import Twilio


@pytest.fixture
def twilio():
    with Twilio() as standin:
        yield standin


def sms(twilio, public=False, **options):
    return build("sms", twilio.settings | {"poll_interval": "0.02"} | options, public=public)


def polled_again(twilio):
    before = len(twilio.calls("list"))
    wait_until(lambda: len(twilio.calls("list")) >= before + 2)


def hook_call(channel, name, form, signature):
    headers = {} if signature is None else {"x-twilio-signature": signature}
    url = channel.site.hook_url(f"twilio/{name}")
    return HookCall(path=f"twilio/{name}", url=url, headers=headers, body=urlencode(form).encode())


def call_hook(twilio, channel, name, form, reply_handler):
    signature = twilio.sign(f"{channel.site.public_url}/hooks/twilio/{name}", form)
    return channel.hook(hook_call(channel, name, form, signature), reply_handler)


def test_a_text_carries_the_link_and_the_code_whatever_region_the_environment_names(twilio, monkeypatch):
    monkeypatch.setenv("TWILIO_REGION", "ie1")
    monkeypatch.setenv("TWILIO_EDGE", "dublin")
    channel = sms(twilio)
    assert channel._client.get_hostname(twilio.url) == twilio.url
    receipt = channel.send(ask())
    (text,) = twilio.messages
    assert (text.to, text.link, text.code, text.sid) == (DANA, LINK, CODE, receipt.ref)
    assert f"APPROVE {CODE}" in text.body


def test_callbacks_are_asked_for_only_at_a_public_address(twilio):
    sms(twilio).send(ask())
    sms(twilio, public=True).send(ask())
    callbacks = [text.status_callback for text in twilio.messages]
    assert callbacks == [None, "https://gates.example.com/approvals/hooks/twilio/status"]


@pytest.mark.parametrize(
    ("sender", "typed", "number"),
    [
        *[
            ("+12025550100", typed, DANA)
            for typed in (
                *("+1 202 555 0142", "(202) 555-0142", "202.555.0142", "12025550142", "001 202 555 0142"),
                *("\u202a+1 (202) 555\u20110142\u202c", "tel:+1-202-555-0142", " +1\u00a0202\u00a0555\u00a00142 "),
            )
        ],
        ("+12025550100", "+1 555 555 0123", "+15555550123"),
        ("+12025550100", "0044 7700 900123", "+447700900123"),
        ("+12025550100", "+44 (0)7700 900123", "+447700900123"),
        ("+447700900000", "07700 900123", "+447700900123"),
        ("+61491570006", "0011 1 202 555 0142", DANA),
        ("+4915123456789", "001 202 555 0142", DANA),
    ],
)
def test_numbers_are_read_as_people_type_them(twilio, sender, typed, number):
    assert sms(twilio, **{"from": sender}).address(typed) == number


@pytest.mark.parametrize("typed", ["555-0142", "+1 202 555 O142", "+1 202 555 0142 x12", "+1 202 555 01423", "dana"])
def test_half_a_number_is_refused_with_the_cure(twilio, typed):
    with pytest.raises(ValueError, match="country code"):
        sms(twilio).address(typed)


@pytest.mark.parametrize(
    "bad",
    [{"from": "555"}, {"account_sid": "SK12"}, {"auth_token": ""}, {"base_url": "twilio"}, {"poll_interval": "0"}],
)
def test_a_bad_option_is_named(twilio, bad):
    with pytest.raises(BadOption) as caught:
        sms(twilio, **bad)
    assert [caught.value.option] == list(bad)


def test_refusals_name_the_cure(twilio):
    twilio.refuse(DANA, 21610)
    with pytest.raises(Permanent, match=r"21610.*text START"):
        sms(twilio).send(ask())
    with pytest.raises(Permanent, match="auth_token"):
        sms(twilio, auth_token="wrong").check()


def test_a_send_whose_answer_was_lost_is_found_once_the_list_catches_up(twilio):
    channel, since = sms(twilio), datetime.now(UTC)
    twilio.lag()
    twilio.drop_answer()
    with pytest.raises(Unknown):
        channel.send(ask())
    assert channel.find(ask(), since) is None
    twilio.catch_up()
    assert channel.find(ask(), since).ref == twilio.messages[0].sid


def test_another_text_with_the_same_link_is_not_taken_for_the_lost_one(twilio):
    channel, since = sms(twilio), datetime.now(UTC)
    channel.send(ask())
    assert channel.find(ask(kind="remind"), since) is None
    assert channel.find(ask(round=2, code="X9X9X"), since) is None
    assert channel.find(ask(), since + timedelta(hours=1)) is None


@pytest.mark.parametrize(
    ("status", "code", "progress", "permanent"),
    [
        ("sent", None, "sent", True),
        ("delivered", None, "delivered", True),
        ("undelivered", 30003, "failed", False),
        ("undelivered", 30006, "failed", True),
    ],
)
def test_delivery_reads_the_same_by_poll_and_by_callback(twilio, status, code, progress, permanent):
    channel, reply_handler = sms(twilio), RecordingHandler()
    ref = channel.send(ask()).ref
    twilio.finish(twilio.messages[0], status, code)
    call_hook(twilio, channel, "status", twilio.status_form(twilio.messages[0]), reply_handler)
    receipt = channel.status(ref)
    assert reply_handler.reports == [receipt]
    assert (receipt.ref, receipt.progress, receipt.permanent) == (ref, progress, permanent)
    assert str(code or "") in receipt.cause


@pytest.mark.parametrize("public", [True, False])
def test_a_signed_reply_is_answered_once_in_twiml(twilio, public):
    channel, reply_handler = sms(twilio, public), RecordingHandler("Approved <R&D>.")
    form = twilio.inbound_form(twilio.reply(DANA, f"approve {CODE}"))
    answers = [call_hook(twilio, channel, "inbound", form, reply_handler)[1] for _ in range(2)]
    assert [ElementTree.fromstring(answer).findtext("Message") for answer in answers] == ["Approved <R&D>.", None]
    assert [(each.sender, each.text) for each in reply_handler.received] == [(DANA, f"approve {CODE}")]


def test_a_webhook_that_twilio_did_not_sign_reaches_nobody(twilio):
    channel, reply_handler = sms(twilio), RecordingHandler()
    form = twilio.inbound_form(twilio.reply(DANA, "hello"))
    url = f"{channel.site.public_url}/hooks/twilio/inbound"
    for signature in (None, "", "é", twilio.sign(url, form | {"Body": "other"}), twilio.sign(url + "x", form)):
        with pytest.raises(BadSignature):
            channel.hook(hook_call(channel, "inbound", form, signature), reply_handler)
    assert reply_handler.received == []


def test_polling_skips_history_confirms_once_and_resumes_after_a_restart(twilio):
    reply_handler = RecordingHandler()
    twilio.reply(DANA, "history", at=datetime.now(UTC) - timedelta(minutes=1))
    with listening(sms(twilio), reply_handler):
        twilio.reply(DANA, "first")
        assert twilio.wait_for(1, to=DANA).body == "Recorded."
    twilio.reply(DANA, "while it was off")
    restarted = sms(twilio)
    restarted._built_at += timedelta(hours=1)
    with listening(restarted, reply_handler):
        twilio.wait_for(2)
        polled_again(twilio)
    assert reply_handler.texts == ["first", "while it was off"]
    assert len(twilio.messages) == 2


def test_polling_finds_a_reply_that_is_listed_after_a_newer_one(twilio):
    reply_handler = RecordingHandler()
    with listening(sms(twilio), reply_handler):
        twilio.lag()
        twilio.reply(DANA, "slow")
        twilio.reply(DANA, "quick", at=datetime.now(UTC) + timedelta(minutes=3)).listed = True
        wait_until(lambda: reply_handler.texts == ["quick"])
        twilio.catch_up()
        wait_until(lambda: reply_handler.texts == ["quick", "slow"])


def test_polling_reads_every_page_oldest_first_after_a_long_stop(twilio):
    reply_handler, channel = RecordingHandler(words=None), sms(twilio)
    channel._built_at -= timedelta(days=3)
    for number in range(230):
        twilio.reply(DANA, str(number), at=channel._built_at + timedelta(minutes=number))
    with listening(channel, reply_handler):
        wait_until(lambda: reply_handler.texts == [str(number) for number in range(230)])
        polled_again(twilio)
    assert "Page" not in twilio.calls("list")[-1].query


def test_a_reply_that_could_not_be_recorded_is_offered_again_and_holds_up_no_other(twilio):
    reply_handler = RecordingHandler()
    reply_handler.fails_on.add("first")
    twilio.fail(500, on="list")
    twilio.fail(503)
    with listening(sms(twilio), reply_handler) as errors:
        twilio.reply(DANA, "first")
        twilio.reply(DANA, "second")
        wait_until(lambda: reply_handler.texts == ["second"])
        reply_handler.fails_on.clear()
        wait_until(lambda: reply_handler.texts == ["second", "first"])
    assert {type(error) for error in errors} == {Passing}


def test_a_public_gateway_polls_until_twilio_has_brought_a_reply_itself(twilio):
    channel, reply_handler = sms(twilio, public=True), RecordingHandler(words=None)
    channel.send(ask())
    with listening(channel, reply_handler):
        call_hook(twilio, channel, "status", twilio.status_form(twilio.messages[0]), reply_handler)
        polled_again(twilio)
        twilio.reply(DANA, "polled")
        wait_until(lambda: reply_handler.texts == ["polled"])
        call_hook(twilio, channel, "inbound", twilio.inbound_form(twilio.reply(DANA, "posted")), reply_handler)
    twilio.reply(DANA, "while it was off")
    pauses = iter(range(5))
    stop = SimpleNamespace(wait=lambda _: next(pauses, None) is None, is_set=lambda: not length_hint(pauses))
    before = len(twilio.calls("list"))
    channel.listen(reply_handler, stop)
    assert reply_handler.texts[-1] == "while it was off" and len(twilio.calls("list")) == before + 1
    assert sms(twilio, public=True, replies="webhook").listen(reply_handler, stop=None) is None


def test_an_api_key_sends_through_a_messaging_service_and_asks_for_no_call_that_it_cannot_check(twilio):
    key = dict(zip(("api_key_sid", "api_key_secret"), twilio.api_key, strict=True))
    channel = sms(twilio, public=True, auth_token="", messaging_service_sid=twilio.service_sid, **key)
    channel.send(ask())
    assert twilio.requests[0].data["MessagingServiceSid"] == twilio.service_sid
    assert twilio.messages[0].status_callback is None
    twilio.auth_token = ""
    with pytest.raises(BadSignature):
        call_hook(twilio, channel, "inbound", twilio.inbound_form(twilio.reply(DANA, "hello")), RecordingHandler())
    with pytest.raises(BadOption, match="auth token"):
        sms(twilio, auth_token="", replies="webhook", **key)
    with pytest.raises(BadOption, match="secret"):
        sms(twilio, api_key_sid=twilio.api_key[0])


def test_advice_follows_the_settings_of_the_number_and_of_its_service(twilio):
    def advice(public=True, **options):
        return " ".join(sms(twilio, public, **options).advice())

    ours = "https://gates.example.com/approvals/hooks/twilio/inbound"
    assert "demo text" in advice(public=False) and ours in advice()
    twilio.number_settings["sms_url"] = ""
    assert advice(public=False) == advice(replies="poll") == ""
    assert "wait for a poll" in advice() and "are lost" in advice(replies="webhook")
    twilio.number_settings["sms_url"] = f"{ours}?from=console"
    assert advice() == advice(messaging_service_sid=twilio.service_sid) == ""
    twilio.service_settings["use_inbound_webhook_on_number"] = False
    assert "Messaging Service" in advice(messaging_service_sid=twilio.service_sid)
    assert "not one of this account's numbers" in advice(**{"from": "+12025550101"})


def test_the_traffic_matches_twilios_published_spec(twilio):
    beside = Path(__file__).parents[3] / "shared" / "twilio_messages.openapi.json"
    path = Path(os.environ.get("TWILIO_OPENAPI_SPEC", beside))
    if not path.exists():
        pytest.skip("Set TWILIO_OPENAPI_SPEC to a copy of Twilio's OpenAPI document")
    from openapi_core import Config, OpenAPI
    from openapi_core.testing import MockRequest, MockResponse

    config = Config(extra_format_unmarshallers={"phone-number": str, "uri": str})
    spec = OpenAPI.from_dict(json.loads(path.read_text()) | {"servers": [{"url": "/"}]}, config=config)
    channel = sms(twilio, public=True, replies="poll", messaging_service_sid=twilio.service_sid)
    channel.status(channel.send(ask()).ref)
    channel.find(ask(), datetime.now(UTC))
    channel.check()
    with listening(channel, RecordingHandler()):
        twilio.reply(DANA, "hello")
        twilio.wait_for(2)
    assert {twilio.kind(request) for request in twilio.requests} == {"send", "list", "fetch"}
    for seen in twilio.requests:
        request = MockRequest(
            twilio.url,
            seen.method,
            seen.path,
            args=seen.query,
            headers={name.title(): value for name, value in seen.headers.items()},
            data=seen.body,
            content_type=seen.headers.get("content-type", ""),
        )
        read = spec.unmarshal_request(request)
        read.raise_for_errors()
        assert set(seen.query) <= set(read.parameters.query)
        assert set(seen.data) <= set(read.body or ())
        spec.validate_response(request, MockResponse(json.dumps(seen.reply.body).encode(), seen.reply.status))
