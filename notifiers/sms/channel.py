"""SMS through Twilio, both ways: by signed webhook, or by polling when Twilio can't call the gateway."""

# mypy: allow-untyped-calls
from __future__ import annotations

import threading
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from twilio.request_validator import RequestValidator
from twilio.twiml.messaging_response import MessagingResponse

from notifiers import phone_numbers, wording
from notifiers.base import (
    BadSignature,
    Channel,
    GatewayAddress,
    HookCall,
    Inbound,
    Message,
    Option,
    Passing,
    Receipt,
    ReplyHandler,
    Unknown,
)
from notifiers.options import matching, parsed, seconds
from notifiers.replies import courtesy, offer
from notifiers.sms import twilio_api
from notifiers.sms.text import compose, simplify
from notifiers.transport import http_url

# Twilio's list can lag by minutes, so each poll reads this far behind the last.
_OVERLAP = timedelta(minutes=30)
_CLOCK_SLACK = timedelta(seconds=5)
_MAX_BODY = 1600
_INBOUND, _STATUS = "twilio/inbound", "twilio/status"


class Sms(Channel):
    label = "SMS"
    options = (
        Option("account_sid", "The account's SID, from the Twilio console"),
        Option("auth_token", "The account's auth token", secret=True),
        Option("from", "The Twilio number that sends, with its country code"),
        Option("base_url", "Where Twilio's API is", default="https://api.twilio.com"),
        Option("replies", "How replies arrive: poll, webhook, or auto (poll without a public address)", default="auto"),
        Option("poll_interval", "How often to poll for replies", default="5s"),
    )
    address_help = 'a mobile number in quotes, such as "+1 202 555 0142"'
    hooks = (_INBOUND, _STATUS)
    takes_replies = True
    reports_delivery = True

    def __init__(self, settings: Mapping[str, str], site: GatewayAddress) -> None:
        super().__init__(settings, site)
        sid = matching(settings, "account_sid", r"AC\w+", "Copy the Account SID, which starts with AC, from Twilio.")
        token = matching(settings, "auth_token", r"[!-~]+", "Copy the auth token from the Twilio console.")
        replies = matching(settings, "replies", "auto|poll|webhook", "Write auto, poll or webhook.")
        self._from = parsed(settings, "from", phone_numbers.e164)
        self._interval = parsed(settings, "poll_interval", seconds)
        self._polls = replies == "poll" or (replies == "auto" and not site.is_public)
        self._client = twilio_api.client(sid, token, parsed(settings, "base_url", http_url), site.timeout)
        self._validator = RequestValidator(token)
        # Not when `listen` starts: a reply to the first text could come before that.
        self._built_at = datetime.now(UTC).replace(microsecond=0)

    def address(self, typed: str) -> str:
        return phone_numbers.e164(typed, phone_numbers.region_of(self._from))

    def send(self, message: Message) -> Receipt:
        callback = {"status_callback": self.site.hook_url(_STATUS)} if self.site.is_public else {}
        return self._create(message.to, compose(message), **callback)

    def find(self, message: Message, since: datetime) -> Receipt | None:
        body = compose(message)
        for listed in self._list(since - _CLOCK_SLACK, to=message.to, from_=self._from):
            text = listed.body or ""
            # A reminder has the code of the first text too; the opening words tell them apart.
            if body in text or (message.code and f" {message.code}" in text and body.partition(":")[0] + ":" in text):
                return twilio_api.receipt(listed.sid, listed.status, listed.error_code)
        return None

    def status(self, ref: str) -> Receipt | None:
        with twilio_api.unreadable_is(Passing):
            fetched = self._client.messages(ref).fetch()
        return twilio_api.receipt(ref, str(fetched.status), fetched.error_code)

    def listen(self, reply_handler: ReplyHandler, stop: threading.Event) -> None:
        if not self._polls:
            return
        key = f"read-from/1/{self._from}"
        if (kept := reply_handler.recall(key)) is None:
            reply_handler.remember(key, kept := self._built_at.isoformat())
        read_from = datetime.fromisoformat(kept)
        offered: set[str] = set()
        while not stop.is_set():
            settled = datetime.now(UTC) - _OVERLAP
            offered = self._poll(reply_handler, read_from, offered)
            if settled - read_from > timedelta(minutes=1):
                read_from = settled
                reply_handler.remember(key, read_from.isoformat())
            stop.wait(self._interval)

    def hook(self, call: HookCall, reply_handler: ReplyHandler) -> tuple[str, str]:
        form = call.form
        if not self._validator.validate(call.url, form, call.headers.get("x-twilio-signature") or ""):
            expected = self.site.hook_url(call.path)
            raise BadSignature(f"Not signed by Twilio for {expected}. Check public_url and auth_token.")
        twiml = MessagingResponse()
        sid = form.get("MessageSid") or form.get("SmsSid")
        if sid and call.path == _STATUS:
            status = form.get("MessageStatus") or form.get("SmsStatus", "")
            reply_handler.report(twilio_api.receipt(sid, status, form.get("ErrorCode")))
        elif sid and (
            words := reply_handler.receive(Inbound(id=sid, sender=form.get("From", ""), text=form.get("Body", "")))
        ):
            twiml.message(_spoken(words))
        return "text/xml", str(twiml)

    def check(self) -> str:
        with twilio_api.unreadable_is(Passing):
            self._client.messages.page(from_=self._from, page_size=1)
        replies = (
            "are polled for" if self._polls else f"need the number's webhook set to {self.site.hook_url(_INBOUND)}"
        )
        return f"Twilio accepts the credentials. Replies to {self._from} {replies}"

    def _poll(self, reply_handler: ReplyHandler, read_from: datetime, offered: set[str]) -> set[str]:
        """Offer each reply in the window that isn't in `offered`, oldest first, and return the window's ids."""
        listed = self._list(read_from, to=self._from)
        replies = [each for each in reversed(listed) if each.direction == "inbound" and each.status != "receiving"]
        failure = None
        for reply in replies:
            if reply.sid in offered:
                continue
            inbound = Inbound(id=reply.sid, sender=reply.from_, text=reply.body or "", sent_at=reply.date_created)
            try:
                words = offer(reply_handler, inbound)
            except Passing as error:
                # One answer that can't be recorded must not hold up other people's.
                failure = error
                continue
            if words:
                with courtesy():
                    self._create(reply.from_, _spoken(words))
        if failure:
            raise failure
        return {reply.sid for reply in replies}

    def _list(self, since: datetime, **ends: str) -> list[Any]:
        """Newest first. Twilio's date filter would hide what is still queued, so the pages are cut here."""
        found: list[Any] = []
        with twilio_api.unreadable_is(Passing):
            page = self._client.messages.page(page_size=100, **ends)
            while page is not None:
                listed = list(page)
                found += [each for each in listed if each.date_created >= since]
                page = page.next_page() if listed and listed[-1].date_created >= since else None  # type: ignore[assignment]
        return found

    def _create(self, to: str, body: str, **more: Any) -> Receipt:
        with twilio_api.unreadable_is(Unknown):
            created = self._client.messages.create(to=to, from_=self._from, body=body, **more)
            if not created.sid:
                raise ValueError
        return twilio_api.receipt(created.sid, str(created.status), created.error_code)


def _spoken(words: str) -> str:
    # Not cut to two segments: the words may hold a new link.
    return wording.shorten(wording.not_a_reply(simplify(words)), _MAX_BODY)
