"""Plain e-mail over one SMTP account, through Apprise."""

from __future__ import annotations

import re
from collections.abc import Mapping
from email.utils import parseaddr
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from apprise.plugins.email.smtp import AppriseSMTPController

from notifiers import wording
from notifiers.apprise_attempt import attempt, instantiate, watched
from notifiers.base import BadOption, Channel, GatewayAddress, Message, Option, Permanent, Receipt
from notifiers.options import parsed
from notifiers.transport import is_loopback

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+", re.ASCII)
_PORTS = {"starttls": 587, "ssl": 465, "insecure": 25}
_URL_CURE = "Write smtp://host:587 (STARTTLS) or smtps://host:465 (TLS), and set username and password beside it."


class Email(Channel):
    label = "E-mail"
    options = (
        Option("url", "The mail server: smtp://host:587 or smtps://host:465", secret=True),
        Option("from", "The sender: an address, or Name <address>"),
        Option("username", "The account's user name, unless the URL has it", default=""),
        Option("password", "The account's password, unless the URL has it", default="", secret=True),
    )
    address_help = "an e-mail address, such as dana@example.com"

    def __init__(self, settings: Mapping[str, str], site: GatewayAddress) -> None:
        super().__init__(settings, site)
        self._server = parsed(settings, "url", _server)
        self._name, self._from = parsed(settings, "from", _mailbox)
        self._server["password"] = settings["password"] or self._server["password"]
        self._server["user"] = settings["username"].strip() or self._server["user"]
        if self._server["password"] and not self._server["user"]:
            self._server["user"] = self._from
        if self._server["user"] and not self._server["password"]:
            raise BadOption("password", "A user name needs its password.")
        if not (self._server["user"] + self._server["password"]).isascii():
            raise BadOption("password", "The SMTP sign-in takes only ASCII. Use an app password.")

    def address(self, typed: str) -> str:
        local, _, domain = _mailbox(typed)[1].rpartition("@")
        return f"{local}@{domain.lower()}"

    def send(self, message: Message) -> Receipt:
        attempt(self._plugin(message.to), wording.subject(message), wording.plain(message, limit=6000))
        return Receipt()

    def check(self) -> str:
        server = self._server
        with watched(self.label) as wire:
            try:
                with AppriseSMTPController(**server, socket_connect_timeout=max(round(self.site.timeout), 1)):
                    return f"{server['host']} {'accepts the sign-in' if server['user'] else 'answers'}."
            except (OSError, RuntimeError, UnicodeError):
                raise wire.mail_failure() from None

    def _plugin(self, to: str) -> Any:
        # Naming smtp_host keeps Apprise from guessing a server and user name from the domain.
        settings = {"schema": "mailto", "smtp_host": self._server["host"], "from_addr": self._from, "targets": [to]}
        plugin = instantiate(self._server | settings | {"format": "text"}, self.site.timeout)
        if plugin is None or not plugin.targets:
            raise Permanent("That address can't be mailed. Check the person's address and the 'from' address.")
        plugin.from_addr = (self._name or "Approvals", self._from)
        # Apprise would read a % in these as URL encoding.
        plugin.user, plugin.password = self._server["user"], self._server["password"]
        return plugin


def _mailbox(typed: str) -> tuple[str, str]:
    text = wording.line(typed).removeprefix("mailto:")
    name, address = parseaddr(text)
    if not _ADDRESS.fullmatch(address) or (text != address and not text.endswith(f"<{address}>")):
        raise ValueError("Write one e-mail address, such as dana@example.com.")
    return name, address


def _server(typed: str) -> dict[str, Any]:
    try:
        url = urlsplit(typed)
        port = url.port
    except ValueError:
        raise ValueError(_URL_CURE) from None
    # A password's unescaped / ? or # ends the host early, and mail must not go to what comes before it.
    if (
        url.scheme not in ("smtp", "smtps")
        or not url.hostname
        or url.path.strip("/")
        or url.fragment
        or "@" in url.query
    ):
        raise ValueError(_URL_CURE)
    usual = "ssl" if url.scheme == "smtps" or port == 465 else "insecure" if is_loopback(url.hostname) else "starttls"
    mode = parse_qs(url.query).get("mode", [usual])[0]
    if mode not in _PORTS:
        raise ValueError("The mode is starttls, ssl or insecure.")
    user, password = unquote(url.username or ""), unquote(url.password or "")
    return {"host": url.hostname, "port": port or _PORTS[mode], "secure_mode": mode, "user": user, "password": password}
