"""Events posted to one endpoint, signed as Standard Webhooks."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import UTC, datetime

import standardwebhooks

from notifiers import transport, wording
from notifiers.base import BadOption, Channel, GatewayAddress, Message, Option, Receipt
from notifiers.options import matching

_SECRET_CURE = "Write whsec_ followed by base64, such as the output of: openssl rand -base64 32"


class Webhook(Channel):
    label = "Webhook"
    options = (Option("secret", "The signing secret: whsec_ followed by base64", secret=True),)
    address_help = "the URL to post to"

    def __init__(self, settings: Mapping[str, str], site: GatewayAddress) -> None:
        super().__init__(settings, site)
        # The library skips characters that aren't base64, and would sign with another key than the receiver's.
        secret = matching(settings, "secret", r"(whsec_)?[A-Za-z0-9+/]{2,}={0,2}", _SECRET_CURE)
        try:
            self._signer = standardwebhooks.Webhook(secret)
        except ValueError:
            raise BadOption("secret", _SECRET_CURE) from None

    def address(self, typed: str) -> str:
        return transport.http_url(typed)

    def is_private(self, address: str) -> bool:
        return False

    def send(self, message: Message) -> Receipt:
        is_event = message.kind == "event"
        text = message.text if is_event else json.dumps({"type": message.kind, "text": wording.opening(message)})
        body, now = text.encode(errors="replace"), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "user-agent": "hitl-gateway",
            "webhook-id": message.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message.id, now, body.decode()),
        }
        # Every try has the same webhook-id, by which the receiver drops a repeat: no outcome needs to stay unknown.
        answer = transport.call(
            "Webhook receiver",
            "POST",
            message.to,
            timeout=self.site.timeout,
            repeatable=True,
            content=body,
            headers=headers,
        )
        if not answer.ok:
            raise transport.refusal(
                "Webhook receiver", answer, "Check its URL, and that it has the same secret.", repeatable=True
            )
        return Receipt(ref=message.id, progress="delivered")
