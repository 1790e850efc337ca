"""ntfy, Teams, Discord and the other services that Apprise speaks to. The address is an Apprise URL."""

from __future__ import annotations

import json
import re
from typing import Any

from notifiers import wording
from notifiers.apprise_attempt import attempt, instantiate, is_mail
from notifiers.base import Channel, Message, Permanent, Receipt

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
        return len(plugin) == 1 and not (is_mail(plugin) and (plugin.cc or plugin.bcc))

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
        attempt(plugin, defuse(title), body)
        return Receipt()

    def _plugin(self, address: str) -> Any:
        url = _MARK.sub("", address).rstrip("?&") if _MARK.search(address) else address
        return instantiate(url, self.site.timeout)


def _is_personal(url: str) -> bool:
    return url.partition(":")[0].lower() in _PERSONAL


def _without_pings(text: str) -> str:
    """An invisible space keeps @everyone, <@123>, <!channel> and <at> as text."""
    return re.sub(r"(?<!\w)@|<(?=[!@#]|at>)", "\\g<0>\u200b", text, flags=re.ASCII | re.IGNORECASE)
