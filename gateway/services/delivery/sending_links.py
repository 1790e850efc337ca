"""Sending a person a sign-in or an enrolment link. No command prints one, since the terminal is the agent's."""

from __future__ import annotations

from datetime import timedelta

from gateway.core.settings import Person
from gateway.core.times import span
from gateway.errors import HitlError
from gateway.services.access.links import SIGNIN_LIFETIME, issue
from gateway.services.context import Gateway
from gateway.services.delivery.direct import leave_message
from gateway.store.state.links import LinkKind


def send_signin(gateway: Gateway, operator: Person) -> None:
    text = f"This link signs you in to the board, for {span(SIGNIN_LIFETIME)}. Pass it on to nobody, not even an agent."
    send_link(gateway, operator, "signin", SIGNIN_LIFETIME, text)


def send_link(gateway: Gateway, person: Person, kind: LinkKind, lifetime: timedelta, text: str) -> None:
    """Raises `HitlError` for someone who has no channel."""
    if not (person.addresses or gateway.settings.console_serves(person)):
        raise HitlError(f"{person.name} has no address to send the link to.", "Ask an operator to give them one.")
    leave_message(gateway, person.id, text, token=issue(gateway, kind, person.id, lifetime).token)
