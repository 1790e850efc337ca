"""What keeps a message back when its time has come: quiet hours, and the hourly limit with its digest."""

from __future__ import annotations

from datetime import datetime, timedelta

from gateway.core.delivery import effects
from gateway.core.delivery.effects import Effect
from gateway.core.delivery.pacing import HOUR, back_at, quiet_until
from gateway.core.settings.people import CONSOLE
from gateway.services.delivery.direct import new_id
from gateway.services.delivery.notices import is_about_delegate
from gateway.services.delivery.outbox import Outbox

GATHER = timedelta(seconds=2)
"""A digest waits this long after the last request that was left to it, so that its count is right."""
LONGEST_GATHER = timedelta(minutes=3)


def kept_back(outbox: Outbox, effect: Effect, now: datetime) -> Effect:
    """`effect` itself if it may go. Call it inside a transaction, since it may add a digest."""
    settings = outbox.configured.settings
    person = settings.people.get(effect.person)
    if person is None or effect.state != "intended":
        return effect
    if effect.kind == "notice" and (back := back_at(person, now)) and is_about_delegate(outbox, effect):
        return effects.held(effect, "away", f"It waits until {person.name} is back.", back, now)
    # Whoever asks for a sign-in or an enrolment link is waiting for it.
    asked_for = effect.kind == "notice" and effect.token and not effect.engagement
    if effect.channel != CONSOLE and not asked_for and (until := quiet_until(person, now)):
        cause = f"It waits for the end of quiet hours, at {until.astimezone(person.timezone):%H:%M %Z}."
        return effects.held(effect, "quiet_hours", cause, until, now)
    if effect.id != effect.intent or effect.tries or effect.by_hand:
        return effect
    if effect.kind == "digest":
        return _gathered(outbox, effect, now)
    if outbox.ledger.unanswered_since(person.id, now - HOUR) < settings.max_messages_per_hour:
        return effect
    _plan_digest(outbox, effect, now)
    cause = f"Left to a digest, since {person.name} has reached the limit of {settings.max_messages_per_hour} an hour."
    return effects.cancelled(effect, cause, now, "in_digest")


def _gathered(outbox: Outbox, digest: Effect, now: datetime) -> Effect:
    if not outbox.ledger.waits_on(digest.person, folded_since=digest.created):
        return effects.cancelled(digest, "What it would have announced has been settled.", now)
    scanning = outbox.live_summaries.progress is not None
    more_to_come = scanning or outbox.ledger.waits_on(digest.person, folded_since=now - GATHER / 2)
    if more_to_come and abs(now - max(digest.created, outbox.started)) < LONGEST_GATHER:
        return effects.held(digest, "gathering", digest.cause, now + GATHER, now)
    return digest


def _plan_digest(outbox: Outbox, folded: Effect, now: datetime) -> None:
    recent = [
        digest
        for digest in outbox.ledger.digests(folded.person, now - HOUR)
        if digest.id == digest.intent and not digest.by_hand
    ]
    if any(digest.state == "intended" and not digest.tries for digest in recent):
        return
    due = max([now + GATHER, *(digest.tried + HOUR for digest in recent if digest.tried)])
    digest_id = new_id()
    digest = Effect(
        id=digest_id,
        intent=digest_id,
        kind="digest",
        channel=folded.channel,
        person=folded.person,
        created=now,
        at=now,
        due=due,
    )
    outbox.ledger.save(effects.held(digest, "gathering", "It gathers what is past the hourly limit.", due, now))
