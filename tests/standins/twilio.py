"""Twilio's Messages API.

    with Twilio() as twilio:                      # channels: {sms: twilio.settings}
        text = twilio.wait_for(1, to=DANA)        # .body .link .code .sid
        reply = twilio.reply(DANA, f"APPROVE {text.code}")      # a poller now finds it
        twilio.post_inbound(reply, gateway_url)   # or Twilio calls the webhook
        twilio.finish(text, "undelivered", 30006) # a late failure, for a poller
        twilio.post_status(text, gateway_url)     # or by callback

The kinds of call, for `on=` in a fault: "send", "list" and "fetch".
"""

import base64
import hmac
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import format_datetime
from urllib.parse import urlencode

from tests.standins.server import Reply, StandIn, code_in, link_in
from tests.support import web


@dataclass
class Text:
    to: str
    sender: str
    body: str
    status: str = "queued"
    direction: str = "outbound-api"
    status_callback: str | None = None
    error_code: int | None = None
    listed: bool = True
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    sid: str = field(default_factory=lambda: "SM" + uuid.uuid4().hex)

    @property
    def text(self):
        return self.body

    @property
    def link(self):
        return link_in(self.body)

    @property
    def code(self):
        return code_in(self.body)


class Twilio(StandIn):
    account_sid = "AC" + "0123456789abcdef" * 2
    auth_token = "sample-twilio-auth-token"
    number = "+12025550100"
    api_key = ("SK" + "0123456789abcdef" * 2, "sample-twilio-key-secret")
    service_sid = "MG" + "0123456789abcdef" * 2

    def __init__(self):
        super().__init__()
        self._all = []
        self._refused = {}
        self._lagging = False
        # As a new number and a new Messaging Service are set.
        self.number_settings = {"sms_url": "https://demo.twilio.com/welcome/sms/reply/", "sms_method": "POST"}
        self.service_settings = {"use_inbound_webhook_on_number": True, "inbound_method": "POST"}

    @property
    def settings(self):
        return {
            "account_sid": self.account_sid,
            "auth_token": self.auth_token,
            "from": self.number,
            "base_url": self.url,
        }

    def refuse(self, to, code=21211):
        """Answer 400 to every text for this number; a `code` of None ends that."""
        self._refused[to] = code

    def lag(self):
        """Keep new messages out of the list until `catch_up`."""
        self._lagging = True

    def catch_up(self):
        with self.lock:
            self._lagging = False
            for text in self._all:
                text.listed = True

    def finish(self, text, status="delivered", error_code=None):
        text.error_code, text.status = error_code, status

    def reply(self, sender, body, *, at=None):
        text = Text(self.number, sender, body, "received", "inbound", at=at or datetime.now(UTC))
        return self._keep(text)

    def sign(self, url, form):
        signed = url + "".join(name + value for name, value in sorted(form.items()))
        return base64.b64encode(hmac.digest(self.auth_token.encode(), signed.encode(), "sha1")).decode()

    def inbound_form(self, text):
        return self._form(text) | {"Body": text.body, "NumMedia": "0", "FromCity": ""}

    def status_form(self, text, status=None):
        error = {"ErrorCode": str(text.error_code)} if text.error_code and status in (None, text.status) else {}
        return self._form(text) | {"MessageStatus": status or text.status} | error

    def post_inbound(self, text, gateway_url, *, public_url=None, query=""):
        """Call the gateway at `gateway_url`, signed for `public_url` if that differs. Returns the response."""
        return self._post(f"inbound{query}", self.inbound_form(text), gateway_url, public_url)

    def post_status(self, text, gateway_url, *, status=None, public_url=None):
        """Name an earlier `status` to play a callback that comes out of order."""
        return self._post("status", self.status_form(text, status), gateway_url, public_url)

    def kind(self, request):
        if request.method == "POST":
            return "send"
        return "list" if request.path.endswith("/Messages.json") else "fetch"

    def too_many(self, retry_after):
        return Reply(429, _error(429, 20429).body, {"Retry-After": str(retry_after)})

    def handle(self, request):
        known = (":".join(pair).encode() for pair in ((self.account_sid, self.auth_token), self.api_key))
        if request.headers.get("authorization") not in [f"Basic {base64.b64encode(one).decode()}" for one in known]:
            return _error(401, 20003)
        if request.path == f"/2010-04-01/Accounts/{self.account_sid}/IncomingPhoneNumbers.json":
            found = [{"phone_number": self.number} | self.number_settings] * (
                request.query["PhoneNumber"] == self.number
            )
            return Reply(200, {"incoming_phone_numbers": found, "next_page_uri": None})
        if request.path == f"/v1/Services/{self.service_sid}":
            return Reply(200, {"sid": self.service_sid} | self.service_settings)
        if request.path == f"{self._root}.json":
            return self._create(request.data) if request.method == "POST" else self._list(request.query)
        found = [text for text in self._all if request.path == f"{self._root}/{text.sid}.json"]
        return Reply(200, self._json(found[0])) if found else _error(404, 20404)

    @property
    def _root(self):
        return f"/2010-04-01/Accounts/{self.account_sid}/Messages"

    def _keep(self, text):
        with self.lock:
            text.listed = not self._lagging
            self._all.append(text)
        return text

    def _create(self, form):
        if code := self._refused.get(form["To"]):
            return _error(400, code)
        if form.get("MessagingServiceSid", self.service_sid) != self.service_sid:
            return _error(400, 21701)
        if form["From"] != self.number:
            return _error(400, 21606)
        if not 0 < len(form.get("Body", "")) <= 1600:
            return _error(400, 21617)
        text = self._keep(Text(form["To"], form["From"], form["Body"], status_callback=form.get("StatusCallback")))
        reply = Reply(201, self._json(text))
        self.messages.append(text)
        return reply

    def _list(self, query):
        found = [
            text
            for text in sorted(self._all, key=lambda text: text.at)[::-1]
            if text.listed and query.get("To", text.to) == text.to and query.get("From", text.sender) == text.sender
        ]
        size, page = int(query.get("PageSize", 50)), int(query.get("Page", 0))
        start = page * size

        def uri(number):
            return f"{self._root}.json?{urlencode(query | {'Page': number})}"

        body = {
            "messages": [self._json(text) for text in found[start : start + size]],
            "page": page,
            "page_size": size,
            "start": start,
            "end": start + size - 1,
            "uri": uri(page),
            "first_page_uri": uri(0),
            "previous_page_uri": uri(page - 1) if page else None,
            "next_page_uri": uri(page + 1) if found[start + size :] else None,
        }
        return Reply(200, body)

    def _json(self, text):
        return {
            "sid": text.sid,
            "account_sid": self.account_sid,
            "api_version": "2010-04-01",
            "to": text.to,
            "from": text.sender,
            "body": text.body,
            "status": text.status,
            "direction": text.direction,
            "error_code": text.error_code,
            "date_created": format_datetime(text.at),
            "date_updated": format_datetime(text.at),
            "date_sent": None if text.status == "queued" else format_datetime(text.at),
            "uri": f"{self._root}/{text.sid}.json",
        }

    def _form(self, text):
        return {"MessageSid": text.sid, "AccountSid": self.account_sid, "From": text.sender, "To": text.to}

    def _post(self, name, form, gateway_url, public_url):
        path = f"/hooks/twilio/{name}"
        headers = {"X-Twilio-Signature": self.sign((public_url or gateway_url) + path, form)}
        return web.post(gateway_url + path, data=form, headers=headers)


def _error(status, code):
    return Reply(status, {"code": code, "message": f"Sample error {code}", "status": status})
