"""The table of channels. Importing it loads no channel and no SDK."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from notifiers.base import Channel

__all__ = ["CHANNELS", "MissingExtra", "how_to_get", "load"]

CHANNELS: dict[str, str] = {
    "console": "notifiers.console:Console",
    "sms": "notifiers.sms.channel:Sms",
    "slack": "notifiers.slack.channel:Slack",
    "telegram": "notifiers.telegram:Telegram",
    "imessage": "notifiers.imessage.channel:IMessage",
    "email": "notifiers.email:Email",
    "apprise": "notifiers.apprise:Apprise",
    "webhook": "notifiers.webhook:Webhook",
}

_EXTRA_OF_SDK = {"slack_sdk": "slack", "apprise": "apprise"}


class MissingExtra(ImportError):
    """A channel's SDK is not installed. The text names the extra that brings it."""


def how_to_get(extra: str) -> str:
    """The cure for a missing extra. The gateway is on no package index, so its name alone would not do."""
    return f'Install the gateway again from its checkout or git URL, with that extra: uv tool install ".[{extra}]"'


def load(name: str) -> type[Channel]:
    """The class of the channel that the settings call `name`. Raises `LookupError` or `MissingExtra`."""
    if name not in CHANNELS:
        raise LookupError(f"There is no channel {name!r}. The channels are: {', '.join(CHANNELS)}.")
    module, _, attribute = CHANNELS[name].partition(":")
    try:
        channel: type[Channel] = getattr(import_module(module), attribute)
    except ModuleNotFoundError as error:
        extra = _EXTRA_OF_SDK.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        raise MissingExtra(f"The {name} channel needs the `{extra}` extra. {how_to_get(extra)}") from None
    return channel
