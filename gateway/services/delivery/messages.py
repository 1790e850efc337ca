"""The facts of each message, taken from the files as they are when it leaves."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace

from gateway.core.delivery.effects import Effect
from gateway.core.delivery.reasons import Asker, Direct
from gateway.core.gate.outcomes import heading_of
from gateway.core.record.rounds import Round
from gateway.core.settings import Settings
from gateway.core.settings.people import CONSOLE
from gateway.errors import NotFound
from gateway.logs import log_event
from gateway.presentation.call_arguments import argument_lines
from gateway.presentation.sentences import say
from gateway.presentation.wording import local_time
from gateway.reasons import Reason
from gateway.services.access.links import issue, url_of
from gateway.services.delivery.configured_channels import Route
from gateway.services.delivery.notices import notice_message
from gateway.services.delivery.outbox import Outbox
from gateway.services.delivery.waiting import waiting_on
from gateway.services.languages import Languages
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
    language = outbox.configured.language_on(route.channel, effect.person)
    brand = gateway.settings.brand_at(effect.engagement, effect.gate)
    message = Message(
        id=effect.id,
        kind=effect.kind,
        to=route.address,
        name=gateway.settings.name_of(effect.person),
        language=language,
        brand=brand.name,
        reply_to=outbox.configured.reply_to(brand, effect.engagement),
    )
    if _is_first(outbox, effect, route):
        sender = brand.name or introduction(gateway.settings, effect.engagement)
        message = replace(message, introduce=say(sender, language))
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
    brand, zone = settings.brand_of(round_.request), settings.people[effect.person].timezone
    message = replace(
        message,
        brand=brand.name,
        reply_to=outbox.configured.reply_to(brand, effect.engagement),
        introduce=message.introduce and (brand.name or message.introduce),
        client=round_.context.client,
        title=say(heading_of(round_.request, round_.context.heading), language),
        requester=say(_asker(round_, settings, effect.person), language),
        answer_by=local_time(round_.deadline, zone, language) if round_.deadline else "",
        on_behalf_of=settings.name_of(seat.on_behalf_of),
        round=round_.number,
    )
    # A shared room learns only that someone is asked.
    return _with_content(_with_link(outbox, message, link), round_, route, link) if route.private else message


def _with_content(message: Message, round_: Round, route: Route, link: Link) -> Message:
    call, arguments = round_.call, ""
    if call:
        arguments = "\n".join(argument_lines(call, message.language)) or message.language.gettext("(no arguments)")
    whole = len(arguments) <= _SUMMARY_CHARS
    answers_here = whole and route.channel.takes_replies and round_.policy.allows(route.name)
    return replace(
        message,
        summary=(round_.request.summary or round_.request.reason)[:_SUMMARY_CHARS],
        is_call=call is not None,
        arguments=arguments if whole else "",
        code=link.code if answers_here else "",
        needs_form=round_.approved_on_page_only,
    )


def _asker(round_: Round, settings: Settings, person: str) -> str | Reason:
    """Where the request names nobody, a client still learns whose gateway asks."""
    if round_.reopened and round_.reopened.by != person and not round_.reopened.by_command:
        return round_.reopened.name
    if round_.request.requested_by:
        return settings.name_of(round_.request.requested_by)
    if firm := settings.brand_of(round_.request).name:
        return firm
    if settings.people[person].operator:
        return Asker.YOUR_ORCHESTRATOR()
    return introduction(settings, round_.request.engagement)


def introduction(settings: Settings, engagement: str = "") -> Reason:
    """A name that is only an account's, such as root, would tell a client nothing."""
    operators = settings.operators_of(engagement)
    named = (person.name for person in operators if person.name not in (person.id, settings.login))
    return next((Asker.GATEWAY_OF(name=name) for name in named), Asker.SOME_GATEWAY())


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
    if not route.private:
        return replace(message, text=say(Direct.WAITING_FOR_SOMEONE(count=count, name=message.name), message.language))
    link = outbox.gateway.links.by_token(effect.token)
    if link is None or link.revoked:
        link = issue(outbox.gateway, "inbox", effect.person)
        outbox.update(effect.id, lambda current, _: replace(current, token=link.token))
    text = Direct.INBOX_LINK() if asked_for else Direct.WAITING_FOR_YOU(count=count)
    return replace(_with_link(outbox, message, link), text=say(text, message.language))


def _with_link(outbox: Outbox, message: Message, link: Link) -> Message:
    return replace(message, link=url_of(outbox.gateway, link), link_is_local=outbox.gateway.settings.url_is_loopback)


def to_body(message: Message) -> str:
    """Without the address, which may hold a secret."""
    if message.kind == "event":
        return message.text
    return json.dumps({**vars(message), "to": "", "language": message.language.code})


def from_body(effect: Effect, address: str, languages: Languages) -> Message:
    """The message as it left, in the language that it had then."""
    body = json.loads(effect.body)
    return Message(**{**body, "to": address, "language": languages.tagged(body.get("language", "en"))})


def repeats_freely(route: Route) -> bool:
    """A receiver drops a webhook that it has had, and a line printed twice disturbs nobody."""
    return route.name.partition(":")[0] == CONSOLE or bool(route.events)
