"""The channels: the built-in ones, and those that other packages add. Importing this loads none of them."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from notifiers.base import Channel

__all__ = ["CHANNELS", "BrokenChannel", "MissingExtra", "how_to_get", "load", "offered", "package_of", "require_extra"]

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
ENTRY_POINTS = "hitl_gateway.channels"


class MissingExtra(ImportError):
    """A channel's SDK is not installed. The text names the extra that brings it."""


class BrokenChannel(Exception):
    """A package offers a channel that cannot be loaded. The text names the package and the cure."""


def how_to_get(extra: str) -> str:
    """The cure for a missing extra. The gateway is on no package index, so its name alone would not do."""
    return f'Install the gateway again from its checkout or git URL, with that extra: uv tool install ".[{extra}]"'


def require_extra(extra: str, module: str) -> None:
    """For a channel's constructor. Its class imports no optional SDK, so that its options can always be listed."""
    from importlib.util import find_spec

    if find_spec(module) is None:
        raise MissingExtra(f"This channel needs the `{extra}` extra. {how_to_get(extra)}")


@cache
def offered() -> tuple[EntryPoint, ...]:
    """What installed packages offer. This reads every package's metadata, so ask `CHANNELS` first."""
    from importlib.metadata import entry_points

    return tuple(sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: (entry.name, package_of(entry))))


def package_of(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.value


def load(name: str) -> type[Channel]:
    """The class of the channel that the settings call `name`. Raises `LookupError` or `BrokenChannel`."""
    if name in CHANNELS:
        module, _, attribute = CHANNELS[name].partition(":")
        channel: type[Channel] = getattr(import_module(module), attribute)
        return channel
    match [entry for entry in offered() if entry.name == name]:
        case []:
            raise LookupError(f"There is no channel {name!r}. The built-in ones are: {', '.join(CHANNELS)}.")
        case [entry]:
            return _from_package(entry)
        case several:
            packages = " and ".join(map(package_of, several))
            raise BrokenChannel(f"The packages {packages} each offer the channel `{name}`. Keep only one installed.")


def _from_package(entry: EntryPoint) -> type[Channel]:
    from notifiers.base import Channel, Option

    def broken(fault: str) -> BrokenChannel:
        package = package_of(entry)
        return BrokenChannel(
            f"The channel `{entry.name}` of the package {package} cannot be loaded: {fault}."
            f" Mend or upgrade {package}, or take `{entry.name}` out of the settings."
        )

    try:
        channel = entry.load()
    except Exception as error:
        raise broken(f"importing {entry.value} raised {type(error).__name__}: {error}") from error
    if not (isinstance(channel, type) and issubclass(channel, Channel)):
        raise broken(f"{entry.value} is not a subclass of notifiers.base.Channel")
    unset = (name for name in ("label", "address_help") if not hasattr(channel, name))
    if missing := [*unset, *sorted(channel.__abstractmethods__)]:
        raise broken(f"{entry.value} does not define {', '.join(missing)}")
    for name, kind in (("options", Option), ("hooks", str)):
        given = getattr(channel, name)
        if not (isinstance(given, tuple | list) and all(isinstance(item, kind) for item in given)):
            raise broken(f"`{name}` of {entry.value} is not a tuple of {kind.__name__}")
    return channel
