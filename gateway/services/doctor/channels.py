"""Trying each channel's credentials, and sending test messages."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from gateway.core.settings.people import CONSOLE
from gateway.services.delivery.channel_calls import calling
from gateway.services.delivery.configured_channels import ConfiguredChannels, Route
from gateway.services.delivery.direct import new_id
from gateway.services.delivery.messages import introduction
from gateway.services.doctor.finding import Finding
from gateway.text import suggestion
from notifiers.base import Message, Receipt, SendError, Unknown

_TEST = "This is a test from the approval gateway. Requests for your approval will arrive here. No answer is needed."
_WAITS_FOR_DELIVERY = (0.5, 1.5, 3.0)


def check_channel(board: ConfiguredChannels, name: str) -> list[Finding]:
    channel, topic = board.channels[name], f"channel {name}"
    try:
        with calling(channel, board.secrets):
            works = Finding(topic, "ok", channel.check())
    except SendError as error:
        return [Finding(topic, "failed", str(error))]
    try:
        with calling(channel, board.secrets):
            advice = channel.advice()
    except SendError as error:
        advice = [f"Its settings at the provider could not be read. {error}"]
    return [works, *(Finding(topic, "warning", text) for text in advice)]


def send_tests(board: ConfiguredChannels, person_id: str) -> Iterator[Finding]:
    people = board.settings.people
    if person_id not in people:
        yield Finding("test", "failed", f"`{person_id}` is not in `people`. {suggestion(person_id, people, 'people')}")
        return
    routes = [route for route in board.routes(person_id) if route.name != CONSOLE]
    if not routes:
        text = f"{people[person_id].name} has no address that can be tried, so nothing was sent. Give them one."
        yield Finding("test", "warning", text)
    for route in routes:
        topic, where = f"test {route.name}", route.shown
        try:
            message = Message(id=new_id(), kind="test", to=route.address, name=people[person_id].name, text=_TEST)
            message = replace(message, introduce=introduction(board.settings))
            with calling(route.channel, [*board.secrets, route.address]):
                receipt = _followed(route, route.channel.send(message))
        except Unknown as error:
            yield Finding(topic, "failed", f"It may not have reached {where}. {error} Try again.")
        except SendError as error:
            yield Finding(topic, "failed", f"Not sent to {where}. {error}")
        else:
            if receipt.progress == "failed":
                yield Finding(topic, "failed", f"{where}: {receipt.cause}")
            else:
                yield Finding(topic, "ok", f"{receipt.progress.capitalize()} to {where}.")


def _followed(route: Route, receipt: Receipt) -> Receipt:
    """A carrier refuses an unregistered sender only after the provider has said yes."""
    for pause in _WAITS_FOR_DELIVERY:
        if receipt.progress == "sent" and route.channel.reports_delivery:
            time.sleep(pause)
            with suppress(SendError):
                receipt = route.channel.status(receipt.ref) or receipt
    return receipt
