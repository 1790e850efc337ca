"""The channels and addresses that one version of the settings describes, built and checked."""

from __future__ import annotations

import hashlib
import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import notifiers
from gateway.core.settings import ChannelSection, Endpoint, Person, Settings, SettingsError, Value
from gateway.core.text import listing, suggestion
from notifiers.base import BadOption, Channel, GatewayAddress

CONSOLE = "console"
WEBHOOK = "webhook"
_NO_OPTIONS = ChannelSection({})


@dataclass(frozen=True, slots=True)
class Route:
    """One way to one person or endpoint."""

    name: str
    """The channel's; for an endpoint, `webhook:` and a mark of its URL."""
    channel: Channel
    address: str = field(repr=False)
    private: bool
    events: tuple[str, ...] = ()

    @property
    def shown(self) -> str:
        """The address without what may be secret in it."""
        scheme, is_url, _ = self.address.partition("://")
        return f"{scheme}://..." if is_url else self.address


class ConfiguredChannels:
    """Raises `SettingsError`. Channels whose settings are as in `before` are taken over from it."""

    def __init__(self, settings: Settings, before: ConfiguredChannels | None = None) -> None:
        self.settings = settings
        self.site = GatewayAddress(public_url=settings.url, is_public=_is_public(settings))
        self.channels: dict[str, Channel] = {}
        self.warnings: list[str] = []
        self.endpoints: dict[str, Route] = {}
        used = {CONSOLE, *(name for person in settings.people.values() for name in person.addresses)}
        sections = {name: _NO_OPTIONS for name in sorted(used) if _needs_no_section(name)} | dict(settings.channels)
        for name, section in sections.items():
            same = before and before.site == self.site and before.settings.channels.get(name, _NO_OPTIONS) == section
            kept = before.channels.get(name) if before and same else None
            self.channels[name] = kept or self._build(name, section)
        self._routes = {person.id: self._routes_of(person) for person in settings.people.values()}
        for endpoint in settings.webhooks:
            self._add_endpoint(endpoint)
        if settings.url_is_loopback and any(routes[0].name != CONSOLE for routes in self._routes.values()):
            self.warnings.append(
                f"Links start with {settings.url}, which opens on this computer only. From a phone, people can still"
                " answer by reply or button where their channel has them. Set `public_url` to give them the page too."
            )

    def routes(self, person: str) -> tuple[Route, ...]:
        """In the order in which they are tried. The console is always among them."""
        return self._routes.get(person, ())

    def route(self, person: str, name: str) -> Route | None:
        return self.endpoints.get(name) or next((one for one in self.routes(person) if one.name == name), None)

    def people_at(self, name: str, address: str) -> list[str]:
        routes = ((person, route) for person, routes in self._routes.items() for route in routes)
        return [person for person, route in routes if (route.name, route.address) == (name, address) and route.private]

    def edits(self, name: str) -> bool:
        return name in self.channels and self.channels[name].edits_messages

    def _error(self, message: str, cure: str, line: int | None) -> SettingsError:
        return SettingsError(message, cure, file=str(self.settings.file or "hitl.yaml"), line=line)

    def _build(self, name: str, section: ChannelSection) -> Channel:
        try:
            kind = notifiers.load(name)
        except (LookupError, notifiers.MissingExtra) as error:
            users = (person.addresses[name] for person in self.settings.people.values() if name in person.addresses)
            raise self._error(str(error), "", section.line or next((value.line for value in users), None)) from None
        known = [option.name for option in kind.options]
        for key, value in section.values.items():
            if key not in known:
                raise self._error(f"Unknown key `{key}` in `{name}`.", suggestion(key, known, "keys"), value.line)
        options = {}
        for option in kind.options:
            text = section.values.get(option.name, Value("")).text or option.default
            if text is None:
                raise self._error(f"`{name}` has no `{option.name}`.", f"Add it. {option.help}.", section.line)
            options[option.name] = text
        try:
            return kind(options, self.site)
        except BadOption as error:
            line = _line(section.values, error.option) or section.line
            raise self._error(f"`{error.option}` of `{name}` cannot be used.", str(error), line) from None

    def _routes_of(self, person: Person) -> tuple[Route, ...]:
        routes = []
        for name, value in person.addresses.items():
            if (channel := self.channels.get(name)) is None:
                self.warnings.append(
                    f"{person.name} has an address for `{name}` (line {value.line}), which is not used until"
                    f" `{name}` is set up under `channels`."
                )
                continue
            try:
                address = channel.address(value.text)
            except ValueError as error:
                raise self._error(f"The `{name}` address of `{person.id}` is wrong.", str(error), value.line) from None
            routes.append(Route(name, channel, address, channel.is_private(address)))
        if routes and not any(route.private for route in routes):
            self.warnings.append(
                f"{person.name} has only shared rooms ({listing(route.name for route in routes)}), which get no link."
                " Their links appear here. Give them a private address too."
            )
        if CONSOLE not in person.addresses:
            routes.append(Route(CONSOLE, self.channels[CONSOLE], person.id, private=True))
        return tuple(routes)

    def _add_endpoint(self, endpoint: Endpoint) -> None:
        channel = self._build(WEBHOOK, ChannelSection({"secret": endpoint.secret}, endpoint.secret.line))
        try:
            address = channel.address(endpoint.url.text)
        except ValueError as error:
            raise self._error("A webhook's `url` is wrong.", str(error), endpoint.url.line) from None
        twins = sum(route.address == address for route in self.endpoints.values())
        # The URL may hold a secret, so the ledger knows it only by this mark.
        name = f"{WEBHOOK}:{hashlib.sha256(f'{twins} {address}'.encode()).hexdigest()[:16]}"
        self.endpoints[name] = Route(name, channel, address, private=False, events=endpoint.events)


def _needs_no_section(name: str) -> bool:
    try:
        return all(option.default is not None for option in notifiers.load(name).options)
    except notifiers.MissingExtra:
        # Apprise has nothing to set up, so its addresses are meant to be used and building it names the extra.
        return name == "apprise"


def _line(values: Mapping[str, Value], key: str) -> int | None:
    return values[key].line if key in values else None


def _is_public(settings: Settings) -> bool:
    """Whether a provider could call it: a phone on the same network reaches more addresses than Twilio does."""
    host = urlsplit(settings.url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith((".localhost", ".local", ".lan", ".internal", ".home.arpa"))
