"""How the gateway reaches others and is reached: `channels`, `webhooks` and web addresses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from gateway.core.settings.declaration import NO_DEFAULT, Kind, keys_of, schema_of, setting
from gateway.core.settings.entry import Entry, Value
from gateway.core.settings.kinds import SECRET, built, choice, list_of

WEBHOOK_EVENTS = ("opened", "decided", "ended", "question", "reply", "retracted")
SAMPLE_CHANNELS = """\
sms: {account_sid: "${TWILIO_ACCOUNT_SID}", auth_token: "${TWILIO_AUTH_TOKEN}", from: "+12025550100"}
email: {url: "smtp://smtp.example.com:587", from: approvals@example.com, password: "${SMTP_PASSWORD}"}
slack: {bot_token: "${SLACK_BOT_TOKEN}", app_token: "${SLACK_APP_TOKEN}"}
telegram: {bot_token: "${TELEGRAM_BOT_TOKEN}"}"""
_EVENTS = list_of(choice(WEBHOOK_EVENTS)).then(lambda events, _: events or None)
_BOTH = "Give it both `url` and `secret`."


def parse_url(text: str, *, bare: bool) -> str | None:
    """A `bare` address is one that paths are added to."""
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in text
    except ValueError:
        return None
    if not usable or (bare and (parts.query or parts.fragment or parts.username)):
        return None
    return parts.geturl().rstrip("/") if bare else text


def _url(*, bare: bool) -> Kind[Value]:
    def check(url: Value, entry: Entry) -> Value:
        if url.text and not parse_url(url.text, bare=bare):
            cure = "Write one such as https://gates.example.com."
            raise entry.error(f"`{entry.key}` is not a plain web address.", cure)
        return url

    return SECRET.then(check)


@dataclass(frozen=True, slots=True)
class ChannelSection:
    """One channel's options, which the channel checks."""

    values: Mapping[str, Value]
    line: int | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoint:
    url: Value = setting(_url(bare=False), NO_DEFAULT, "Where to post.", "https://example.com/hitl", required=_BOTH)
    secret: Value = setting(SECRET, NO_DEFAULT, "It signs each call.", '"${HITL_WEBHOOK_SECRET}"', required=_BOTH)
    events: tuple[str, ...] = setting(_EVENTS, WEBHOOK_EVENTS, "Else all.", f"[{', '.join(WEBHOOK_EVENTS)}]")


def _read_channels(entry: Entry) -> dict[str, ChannelSection]:
    sections = {}
    for name, channel in entry.keyed((), or_channel=True).items():
        options = {key: option.secret() for key, option in channel.keyed(None).items()}
        sections[name] = ChannelSection(options, channel.key_line)
    return sections


BASE_URL = _url(bare=True).then(lambda url, _: parse_url(url.text, bare=True))
CHANNELS = Kind(_read_channels, schema_of({}))
WEBHOOKS = list_of(built(keys_of(Endpoint), lambda values, _: Endpoint(**values)).defined_as("webhook"))
