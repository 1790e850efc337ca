"""One attempt through Apprise, which says only yes or no: what happened is learnt by watching the wire.

The two wrappers below do nothing outside `attempt`, so other users of requests and smtplib are unaffected.
"""

from __future__ import annotations

import smtplib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import apprise
import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import MaxRetryError

from notifiers import transport
from notifiers.base import Passing, Permanent, SendError, Unknown
from notifiers.library_logs import hushed

LOGGERS = ("apprise", "urllib3.connectionpool", "urllib3.connection", "urllib3.util.retry")
_SEND_THE_MAIL = 354


@dataclass
class Wire:
    service: str
    http_failure: SendError | None = None
    http_successes: int = 0
    smtp_codes: list[int] = field(default_factory=list)

    def mail_failure(self) -> SendError:
        if self.smtp_codes[-1:] == [_SEND_THE_MAIL]:
            return Unknown("The mail server took the message but did not confirm it.")
        code = next((code for code in reversed(self.smtp_codes) if code >= 400), None)
        if code in (530, 534, 535):
            return Permanent(f"The mail server refused the sign-in ({code}). Check the user name and (app) password.")
        if code and code >= 500:
            return Permanent(f"The mail server refused ({code}). Check the person's address and the 'from' address.")
        if code:
            return Passing(f"The mail server asks to try later ({code}).")
        if _SEND_THE_MAIL in self.smtp_codes:
            return Unknown("The mail server's answer was unclear.")
        return Passing("Could not talk to the mail server. Check its host, port, certificate and kind of encryption.")


_wire: ContextVar[Wire | None] = ContextVar("wire", default=None)


@contextmanager
def watched(service: str) -> Iterator[Wire]:
    token = _wire.set(wire := Wire(service))
    try:
        with hushed(*LOGGERS):
            yield wire
    finally:
        _wire.reset(token)


def instantiate(url: str | dict[str, Any], timeout: float) -> Any:
    """Apprise's plugin for `url`, or None. A new one for each message, so that none waits out a throttle."""
    asset = apprise.AppriseAsset(async_mode=False, app_id="hitl-gateway", image_url_mask="", image_url_logo="")
    with hushed(*LOGGERS):
        try:
            plugin: Any = apprise.Apprise.instantiate(url, asset=asset)
        except Exception:
            # Each of some hundred plugins parses its own URLs, and what they raise may quote one.
            return None
    if plugin is not None:
        plugin.socket_connect_timeout = plugin.socket_read_timeout = timeout
        plugin.redirects = plugin.optional = False
        plugin.retry = 0
    return plugin


def attempt(plugin: Any, title: str, body: str) -> None:
    with watched(str(plugin.service_name)) as wire:
        # Said to be text, or markup in a title would arrive live.
        if apprise.Apprise(plugin, asset=plugin.asset).notify(body, title, body_format="text"):
            return
    failure = wire.mail_failure() if is_mail(plugin) else wire.http_failure
    if isinstance(failure, Passing) and len(plugin) > 1 and (wire.http_successes or _SEND_THE_MAIL in wire.smtp_codes):
        raise Unknown(f"{failure} Some of this address's recipients may have the message.")
    raise failure or Unknown(f"{wire.service} did not confirm the message. Try the address with the apprise command.")


def is_mail(plugin: Any) -> bool:
    return bool(plugin.secure_protocol == "mailtos")


_send = HTTPAdapter.send
_getreply = smtplib.SMTP.getreply


def _watched_send(self: HTTPAdapter, *args: Any, **kwargs: Any) -> requests.Response:
    if (wire := _wire.get()) is None:
        return _send(self, *args, **kwargs)
    if not isinstance(wire.http_failure, Passing | Unknown):
        try:
            response = _send(self, *args, **kwargs)
        except requests.RequestException as error:
            # requests wraps a failure to connect, and no later one, in MaxRetryError.
            never_left = bool(error.args) and isinstance(error.args[0], MaxRetryError)
            wire.http_failure = (
                Passing(f"Could not connect to {wire.service}. Check the network and the address.")
                if never_left
                else Unknown(f"{wire.service} did not answer.")
            )
            raise
        answer = transport.HttpResponse(response.status_code, response.headers, "")
        wire.http_successes += answer.ok
        wire.http_failure = (
            None if answer.ok else transport.refusal(wire.service, answer, "Check the address's tokens.")
        )
        if not isinstance(wire.http_failure, Passing | Unknown):
            return response
        response.close()
    # Several plugins would sleep and try again by themselves.
    raise requests.ConnectionError


def _watched_getreply(self: smtplib.SMTP) -> tuple[int, bytes]:
    reply = _getreply(self)
    if wire := _wire.get():
        wire.smtp_codes.append(reply[0])
    return reply


HTTPAdapter.send = _watched_send  # type: ignore[method-assign]
smtplib.SMTP.getreply = _watched_getreply  # type: ignore[method-assign]
