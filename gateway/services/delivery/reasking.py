"""Asking a person again when what they were sent no longer reaches them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable

from gateway.core.delivery import effects
from gateway.core.delivery.due import SUPERSEDED
from gateway.core.delivery.effects import Effect
from gateway.core.settings import Settings
from gateway.services.delivery.configured_channels import CONSOLE, ConfiguredChannels
from gateway.services.delivery.outbox import Outbox

_PLACE = "addresses"
_URL_PLACE = ("links", "start")


def ask_again(outbox: Outbox, sent: Iterable[Effect]) -> None:
    """The planner finds these people not yet asked. Call it inside a transaction."""
    for effect in sent:
        outbox.ledger.save(effects.finished(effect, SUPERSEDED, outbox.gateway.now(), editable=False))
        outbox.poke(effect.engagement, effect.gate)


def follow_settings(outbox: Outbox) -> None:
    """Bring the ledger in step with the settings, unless it is. It comes before planning and sending."""
    configured, database = outbox.configured, outbox.gateway.database
    if outbox.followed == (configured, database.generation):
        return
    with outbox.ledger.transaction():
        # Read again: a thread that waited here must not go back to older settings.
        configured = outbox.configured
        _follow_addresses(outbox, configured)
        _follow_public_url(outbox, configured.settings)
        outbox.ledger.release_quiet(outbox.gateway.now())
    outbox.followed = (configured, database.generation)


def _follow_addresses(outbox: Outbox, configured: ConfiguredChannels) -> None:
    """An address that was corrected or removed may be a stranger's, so what was sent there stops working."""
    for person in configured.settings.people.values():
        remembered = outbox.ledger.recall(_PLACE, person.id)
        before: dict[str, str] = json.loads(remembered or "{}")
        routes = (route for route in configured.routes(person.id) if route.private and route.name != CONSOLE)
        # Addresses may hold secrets. One whose channel is merely switched off is still theirs.
        now = {name: mark for name, mark in before.items() if name in person.addresses}
        now |= {route.name: hashlib.sha256(route.address.encode()).hexdigest() for route in routes}
        if now == before:
            continue
        outbox.ledger.remember(_PLACE, person.id, json.dumps(now))
        lost = any(now.get(name) != mark for name, mark in before.items())
        if lost:
            outbox.gateway.links.revoke_sent(person.id)
        standing = outbox.ledger.standing_for(person.id)
        if lost or all(effect.channel == CONSOLE for effect in standing):
            ask_again(outbox, standing)


def _follow_public_url(outbox: Outbox, settings: Settings) -> None:
    """Links that start with an earlier address lead nowhere. The first address that is noted asks nobody again."""
    before = outbox.ledger.recall(*_URL_PLACE)
    if before == settings.url:
        return
    outbox.ledger.remember(*_URL_PLACE, settings.url)
    for person in settings.people if before else ():
        standing = outbox.ledger.standing_for(person)
        stale = {(one.engagement, one.gate) for one in standing if _needs_new_link(one, settings)}
        # What was left to a digest is reached through an inbox link, which is as dead.
        if not settings.url_is_loopback:
            stale |= {(one.engagement, one.gate) for one in standing if one.reason == "in_digest"}
        ask_again(outbox, (one for one in standing if (one.engagement, one.gate) in stale))


def _needs_new_link(effect: Effect, settings: Settings) -> bool:
    """A link that opens only on this computer is of no more use to a phone than a dead one."""
    link: str = json.loads(effect.body or "{}").get("link", "")
    usable = effect.channel == CONSOLE or not settings.url_is_loopback
    return bool(link) and usable and link.rpartition("/r/")[0] != settings.url
