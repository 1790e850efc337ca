"""ntfy, Teams, Discord and the other services that Apprise speaks to. The address is an Apprise URL."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from notifiers import require_extra, wording
from notifiers.base import Channel, GatewayAddress, Message, Permanent, Receipt, Unknown
from notifiers.library_logs import hushed
from notifiers.tracebacks import log_unexpected

_LOGGERS = ("apprise", "urllib3.connectionpool", "urllib3.connection", "urllib3.util.retry")
_MARK = re.compile(r"(?<=[?&])private=([^&]*)&?", re.IGNORECASE)
_MARKS = {"yes": True, "true": True, "no": False, "false": False}
# Services that reach one person's own devices. Not ntfy: whoever knows a topic's name can usually read it.
_PERSONAL = frozenset({"mailto", "mailtos", "pover", "prowl", "bark", "barks"})
_MAX_TEXT = 1800
# Beyond about 4 KB on the wire, ntfy wants an attachment.
_MAX_JSON = 3800
_BAD_URL = "Apprise can't use that URL. Compare it with the service's page in Apprise's documentation."


class Apprise(Channel):
    label = "Apprise"
    address_help = "an Apprise URL, such as ntfys://ntfy.example.com/topic?private=yes"

    def __init__(self, settings: Mapping[str, str], site: GatewayAddress) -> None:
        super().__init__(settings, site)
        require_extra("apprise", "apprise")

    def address(self, typed: str) -> str:
        url = typed.strip()
        if (mark := _MARK.search(url)) and mark[1].lower() not in _MARKS:
            raise ValueError("Write private=yes or private=no.")
        if len(url.splitlines()) != 1 or self._plugin(url) is None:
            raise ValueError(_BAD_URL)
        return url

    def is_private(self, address: str) -> bool:
        if mark := _MARK.search(address):
            return _MARKS.get(mark[1].lower(), False)
        if not _is_personal(address) or (plugin := self._plugin(address)) is None:
            return False
        return len(plugin) == 1 and not (plugin.secure_protocol == "mailtos" and (plugin.cc or plugin.bcc))

    def send(self, message: Message) -> Receipt:
        if (plugin := self._plugin(message.to)) is None:
            raise Permanent(_BAD_URL)
        # Where a service has no titles, Apprise would spend the body's room on one.
        title = wording.shorten(wording.subject(message), plugin.title_maxlen) if plugin.title_maxlen > 0 else ""
        room = min(plugin.body_maxlen, _MAX_TEXT) - len(title)
        defuse = str if _is_personal(message.to) else _without_pings
        for share in (1, 2, 4, 8):
            body = defuse(wording.plain(message, limit=room // share))
            if len(body) <= room and len(json.dumps(title + body)) <= _MAX_JSON:
                break
        self._notify(plugin, defuse(title), body)
        return Receipt()

    def _notify(self, plugin: Any, title: str, body: str) -> None:
        import apprise

        with hushed(*_LOGGERS):
            # Said to be text, or markup in a title would arrive live. The limit ends the wait for a service that
            # sleeps out a 429 by itself.
            sent = apprise.Apprise(plugin, asset=plugin.asset).notify(
                body, title, body_format="text", timeout=3 * self.site.timeout
            )
        if not sent:
            # Apprise says that a send failed, but not whether the service got the message first.
            raise Unknown(
                f"{plugin.service_name} did not confirm the message. To see why, try the address with `apprise -vv`."
            )

    def _plugin(self, address: str) -> Any:
        """Apprise's plugin for the address, or None. A new one for each message, so that none waits out a throttle."""
        import apprise

        url = _MARK.sub("", address).rstrip("?&") if _MARK.search(address) else address
        asset = apprise.AppriseAsset(async_mode=False, app_id="hitl-gateway", image_url_mask="", image_url_logo="")
        with hushed(*_LOGGERS):
            try:
                plugin: Any = apprise.Apprise.instantiate(url, asset=asset)
            except Exception as error:
                # Each of some hundred plugins parses its own URLs, and what they raise may quote one.
                log_unexpected("Apprise broke on reading an address.", error, [url])
                return None
        if plugin is not None:
            plugin.socket_connect_timeout = plugin.socket_read_timeout = self.site.timeout
            plugin.redirects = plugin.optional = False
            plugin.retry = 0
        return plugin


def _is_personal(url: str) -> bool:
    return url.partition(":")[0].lower() in _PERSONAL


def _without_pings(text: str) -> str:
    """An invisible space keeps @everyone, <@123>, <!channel> and <at> as text."""
    return re.sub(r"(?<!\w)@|<(?=[!@#]|at>)", "\\g<0>\u200b", text, flags=re.ASCII | re.IGNORECASE)
