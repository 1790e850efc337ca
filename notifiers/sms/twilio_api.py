"""The Twilio SDK over our transport, and what Twilio's statuses and error codes mean."""

# mypy: allow-untyped-calls
from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from twilio.base.exceptions import TwilioException
from twilio.http import HttpClient
from twilio.http.response import Response
from twilio.rest import Client

from notifiers import transport
from notifiers.base import Passing, Receipt, SendError

BASE_URL = "https://api.twilio.com"
_CURES = {
    "20003": "Check account_sid, and auth_token or the API key.",
    "20404": "Check account_sid, messaging_service_sid and base_url.",
    "21211": "The number is not valid: correct it in the settings.",
    "21212": "The 'from' number is not valid: use one of the account's numbers.",
    "21266": "The person's number is the 'from' number: correct one of them.",
    "21408": "Texts to that region are off: turn them on under Geo permissions in the Twilio console.",
    "21606": "The 'from' number can't send texts from this account: use one of its SMS numbers.",
    "21608": "A trial account can text only verified numbers: verify this one, or upgrade the account.",
    "21610": "The person opted out: they must text START to the gateway's number.",
    "21614": "That is not a mobile number: use one that takes texts.",
    "21701": "There is no such Messaging Service: check messaging_service_sid.",
    "30001": "Twilio's queue was full.",
    "30002": "The account is suspended: see the Twilio console.",
    "30003": "The phone is off or out of reach.",
    "30004": "The phone blocks these texts: give the person another channel.",
    "30005": "The carrier doesn't know that number: correct it in the settings.",
    "30006": "That is a landline: use a mobile number.",
    "30007": "The carrier filtered the text: register the sender, or give the person another channel.",
    "30008": "The carrier gave no reason.",
    "30032": "The toll-free 'from' number is not verified: verify it in the Twilio console.",
    "30034": "The 'from' number is not registered for A2P 10DLC: register it in the Twilio console.",
}
_MAY_PASS = frozenset({"30001", "30003", "30008"})


def client(account_sid: str, sign_in: tuple[str, str], base_url: str, timeout: float) -> Client:
    """`sign_in` is the account's SID and auth token, or an API key's SID and secret."""
    # An empty environment would fall back to the process's, where TWILIO_REGION and TWILIO_EDGE rewrite the host.
    sdk = Client(*sign_in, account_sid, http_client=_Http(timeout), environment={"TWILIO_REGION": ""})
    sdk.api.base_url = base_url
    # Both load on first use, which would hold up the first text.
    _ = sdk.messages, transport.tls()
    return sdk


def inbound_url(sdk: Client, number: str, service_sid: str) -> str | None:
    """Where Twilio posts the number's texts: empty for nowhere that is known, and None if the account lacks it."""
    with unreadable_is(Passing):
        if not (numbers := sdk.incoming_phone_numbers.list(phone_number=number, limit=1)):
            return None
        # A TwiML application takes the place of the number's own URL.
        url, method = "" if numbers[0].sms_application_sid else numbers[0].sms_url, numbers[0].sms_method
        if service_sid:
            if sdk.api.base_url != BASE_URL:
                sdk.messaging.base_url = sdk.api.base_url
            service = sdk.messaging.v1.services(service_sid).fetch()
            if not service.use_inbound_webhook_on_number:
                url, method = service.inbound_request_url, service.inbound_method
    return str(url or "") if method == "POST" else ""


def receipt(sid: str, status: str, error_code: object) -> Receipt:
    if status in ("failed", "undelivered", "canceled"):
        cause = f"The text was not delivered. {_cure(error_code)}"
        return Receipt(ref=sid, progress="failed", cause=cause, permanent=str(error_code) not in _MAY_PASS)
    return Receipt(ref=sid, progress="delivered" if status in ("delivered", "read") else "sent")


@contextmanager
def unreadable_is(error: type[SendError]) -> Iterator[None]:
    try:
        yield
    except (TwilioException, AttributeError, KeyError, TypeError, ValueError) as cause:
        raise error("Twilio gave an answer that can't be read. Check base_url.") from cause


def _cure(code: object) -> str:
    # Twilio's own words can quote the body, so only the number is taken.
    cure = _CURES.get(str(code), "See the messaging log in the Twilio console.")
    return f"Twilio error {code}. {cure}" if str(code).isdigit() else cure


class _Http(HttpClient):
    """The SDK's own client hides Retry-After, and whether a failed request ever left."""

    def __init__(self, timeout: float) -> None:
        super().__init__(logging.getLogger(__name__), is_async=False, timeout=timeout)
        self._seconds = timeout

    def request(self, method: str, uri: str, *_: Any, **request: Any) -> Response:
        repeatable = method.upper() == "GET"
        # Empty params would wipe the query of a next-page URL.
        given = {key: request.get(key) or None for key in ("params", "data", "headers", "auth")}
        answer = transport.call("Twilio", method, uri, timeout=self._seconds, repeatable=repeatable, **given)
        if not answer.ok:
            raise transport.refusal("Twilio", answer, _cure(answer.json().get("code")), repeatable=repeatable)
        return Response(answer.status, answer.text, answer.headers)
