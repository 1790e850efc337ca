"""The facts of each message, taken from the files as they are when it leaves."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, replace

from gateway.core.delivery.effects import Effect
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.core.settings.people import CONSOLE
from gateway.errors import NotFound
from gateway.logs import log_event
from gateway.presentation.call_arguments import argument_lines
from gateway.presentation.wording import local_time
from gateway.services.access.links import issue, url_of
from gateway.services.delivery.configured_channels import Route
from gateway.services.delivery.notices import notice_message
from gateway.services.delivery.outbox import Outbox
from gateway.services.delivery.waiting import waiting_on
from gateway.store.state.links import Link
from notifiers.base import Message

_SUMMARY_CHARS = 6000


def compose(outbox: Outbox, effect: Effect, route: Route) -> Message | None:
    """None while the person is not being asked about the effect's round."""
    if effect.kind == "event":
        return Message(id=effect.id, kind="event", to=route.address, text=effect.body)
    gateway = outbox.gateway
    # It may have waited, as through quiet hours, since before they lost access.
    if effect.engagement and not gateway.settings.admits(effect.person, effect.engagement):
        return None
    message = Message(id=effect.id, kind=effect.kind, to=route.address, name=gateway.settings.name_of(effect.person))
    firm = gateway.settings.brand_at(effect.engagement, effect.gate).name
    message = replace(message, brand=firm)
    if _is_first(outbox, effect, route):
        message = replace(message, introduce=firm or introduction(gateway.settings, effect.engagement))
    if effect.kind == "digest":
        return _digest(outbox, effect, route, message)
    if effect.kind == "notice":
        return notice_message(outbox, effect, message) if route.private else None
    try:
        found = outbox.open_rounds.of(effect.engagement, effect.gate)
    except NotFound:
        return None
    except OSError as error:
        log_event("storage failed", warning=True, engagement=effect.engagement, cause=str(error))
        return None
    link = gateway.links.by_token(effect.token)
    if found is None or found.round.number != effect.round or link is None or link.revoked:
        return None
    round_, settings = found.round, found.settings
    if (seat := found.asked.get(effect.person)) is None:
        return None
    call = round_.call
    arguments = ("\n".join(argument_lines(call)) or "(no arguments)") if call else ""
    whole = len(arguments) <= _SUMMARY_CHARS
    answers_here = whole and route.private and route.channel.takes_replies and round_.policy.allows(route.name)
    return replace(
        _with_link(outbox, message, link) if route.private else message,
        brand=(firm := settings.brand_of(round_.request).name),
        introduce=message.introduce and (firm or message.introduce),
        client=round_.context.client,
        title=round_.context.heading,
        summary=(round_.request.summary or round_.request.reason)[:_SUMMARY_CHARS],
        is_call=call is not None,
        arguments=arguments if whole else "",
        requester=_asker(round_, settings, effect.person),
        answer_by=local_time(round_.deadline, settings.people[effect.person].timezone) if round_.deadline else "",
        on_behalf_of=settings.name_of(seat.on_behalf_of),
        round=round_.number,
        code=link.code if answers_here else "",
        needs_form=round_.approved_on_page_only,
    )


def _asker(round_: Round, settings: Settings, person: str) -> str:
    """Where the request names nobody, a client still learns whose gateway asks."""
    if round_.reopened and round_.reopened.by != person and not round_.reopened.by_command:
        return round_.reopened.name
    if round_.request.requested_by:
        return settings.name_of(round_.request.requested_by)
    if firm := settings.brand_of(round_.request).name:
        return firm
    return (
        "your orchestrator" if settings.people[person].operator else introduction(settings, round_.request.engagement)
    )


def introduction(settings: Settings, engagement: str = "") -> str:
    """A name that is only an account's, such as root, would tell a client nothing."""
    operators = settings.operators_of(engagement)
    named = (person.name for person in operators if person.name not in (person.id, settings.login))
    return next((f"{name}'s approval gateway" for name in named), "an approval gateway")


def note_introduction(outbox: Outbox, effect: Effect, message: Message) -> None:
    if message.introduce:
        outbox.ledger.remember(effect.channel, _introduced(message.to), effect.id)


def _is_first(outbox: Outbox, effect: Effect, route: Route) -> bool:
    """Also while the message that was to be the first has not gone out."""
    if (first_id := outbox.ledger.recall(effect.channel, _introduced(route.address))) is None:
        return True
    first = outbox.ledger.get(first_id)
    return first is not None and not first.went_out


def _introduced(address: str) -> str:
    # An address may hold a secret.
    return f"introduced/1/{hashlib.sha256(address.encode()).hexdigest()}"


def _digest(outbox: Outbox, effect: Effect, route: Route, message: Message) -> Message | None:
    asked_for = (first := outbox.ledger.get(effect.intent)) and first.by_hand
    if not (count := len(waiting_on(outbox.live_summaries, effect.person))) and not asked_for:
        return None
    what = "1 request is" if count == 1 else f"{count:,} requests are"
    if not route.private:
        return replace(message, text=f"{what} waiting for {message.name}.")
    link = outbox.gateway.links.by_token(effect.token)
    if link is None or link.revoked:
        link = issue(outbox.gateway, "inbox", effect.person)
        outbox.update(effect.id, lambda current, _: replace(current, token=link.token))
    text = f"{what} waiting for your answer. To spare you more messages, your inbox lists them all:"
    if asked_for:
        text = "This is the link to your inbox, which lists all that waits for your answer:"
    return replace(_with_link(outbox, message, link), text=text)


def _with_link(outbox: Outbox, message: Message, link: Link) -> Message:
    return replace(message, link=url_of(outbox.gateway, link), link_is_local=outbox.gateway.settings.url_is_loopback)


def to_body(message: Message) -> str:
    """Without the address, which may hold a secret."""
    return message.text if message.kind == "event" else json.dumps({**asdict(message), "to": ""})


def from_body(effect: Effect, address: str) -> Message:
    return Message(**{**json.loads(effect.body), "to": address})


def repeats_freely(route: Route) -> bool:
    """A receiver drops a webhook that it has had, and a line printed twice disturbs nobody."""
    return route.name.partition(":")[0] == CONSOLE or bool(route.events)
