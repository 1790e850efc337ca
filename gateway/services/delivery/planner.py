"""After each reconcile: write down what is owed to whom, before anything is sent."""

from __future__ import annotations

import threading
from dataclasses import replace
from datetime import datetime

from gateway.core.delivery import effects
from gateway.core.delivery.due import Due, Owed, due, replaced_before
from gateway.core.delivery.effects import NOBODY, Effect
from gateway.core.delivery.pacing import revision_pause
from gateway.core.delivery.reasons import Over
from gateway.core.record.chain import Record
from gateway.core.request.key import Scope
from gateway.services.access.links import review_link
from gateway.services.delivery.direct import new_id
from gateway.services.delivery.outbox import Outbox
from gateway.services.delivery.reasking import follow_settings
from gateway.services.reading.snapshot import Snapshot


class Planner:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._lock = threading.Lock()
        self._timers: dict[Scope, datetime] = {}
        """Kept only in memory: start-up reconciles every engagement, which sets them again."""
        self._soonest: datetime | None = None

    def on_reconciled(self, slug: str, snapshot: Snapshot | None) -> None:
        outbox = self._outbox
        follow_settings(outbox)
        plans = self._plans(slug, snapshot)
        if any(plan.owed or plan.over or plan.resumed for _, plan in plans):
            with outbox.ledger.transaction():
                # A sender may have moved on since the first reading.
                plans = self._plans(slug, snapshot)
                for record, plan in plans:
                    self._carry_out(record, plan)
                    if snapshot and record and plan.owed:
                        outbox.open_rounds.note(snapshot, record.gate)
            outbox.news(slug)
        self._set_timer(
            snapshot.scope if snapshot else Scope(slug),
            min((plan.again_at for _, plan in plans if plan.again_at), default=None),
        )

    def schedule_due(self, now: datetime) -> datetime | None:
        """Have the engagements whose time has come looked at, and say when the next one's does."""
        with self._lock:
            if self._soonest is None or self._soonest > now:
                return self._soonest
            scopes = [scope for scope, moment in self._timers.items() if moment <= now]
            for scope in scopes:
                del self._timers[scope]
            soonest = self._soonest = min(self._timers.values(), default=None)
        for scope in scopes:
            self._outbox.gateway.schedule(scope)
        return soonest

    def _set_timer(self, scope: Scope, moment: datetime | None) -> None:
        with self._lock:
            if moment is None:
                self._timers.pop(scope, None)
                return
            self._timers[scope] = moment
            if self._soonest is None or moment < self._soonest:
                self._soonest = moment
                self._outbox.stirred.set()

    def _plans(self, slug: str, snapshot: Snapshot | None) -> list[tuple[Record | None, Due]]:
        by_gate: dict[str, list[Effect]] = {}
        for effect in self._outbox.ledger.standing(slug, snapshot.scope if snapshot else None):
            by_gate.setdefault(effect.gate, []).append(effect)
        if snapshot is None:
            over = [(effect, Over.REQUEST_GONE()) for standing in by_gate.values() for effect in standing]
            return [(None, Due(over=over))]
        now = self._outbox.gateway.now()
        states = map(snapshot.state, {**snapshot.states, **by_gate})
        return [(state.record, due(state, by_gate.get(state.id, ()), snapshot.settings, now)) for state in states]

    def _carry_out(self, record: Record | None, plan: Due) -> None:
        outbox, now = self._outbox, self._outbox.gateway.now()
        for effect, why in plan.over:
            round_ = record.round(effect.round) if record else None
            if round_ and round_.vote_of(effect.person) and effect.went_out:
                # The hourly limit spares a person messages that she does not keep up with, and she has kept up.
                effect = replace(effect, reason="answered")
            outbox.ledger.save(effects.finished(effect, why, now, editable=outbox.configured.edits(effect.channel)))
        for effect in plan.resumed:
            outbox.ledger.save(effects.held(effect, "", "", now, now))
        if record and plan.owed:
            told = self._told_of_earlier_versions(record)
            for owed in plan.owed:
                outbox.ledger.save(self._intend(record, owed, told.get(owed.person, []), now))

    def _told_of_earlier_versions(self, record: Record) -> dict[str, list[datetime]]:
        """By person, when they were sent a link that leads to the last round.

        A revoked link leads nowhere. Nor may that of someone who is asked a second time, as at a new address.
        """
        outbox, told = self._outbox, dict[str, list[datetime]]()
        if earlier := replaced_before(record):
            asked_before = outbox.ledger.tokens(record.engagement, record.gate, record.last.number)
            for person, token, moment in outbox.ledger.told(record.engagement, record.gate, min(earlier)):
                if person not in asked_before and (link := outbox.gateway.links.by_token(token)) and not link.revoked:
                    told.setdefault(person, []).append(moment)
        return told

    def _intend(self, record: Record, owed: Owed, told: list[datetime], now: datetime) -> Effect:
        outbox, round_, effect_id = self._outbox, record.last, new_id()
        # Made here, under the engagement's lock, so that a revocation cannot miss it.
        link = review_link(outbox.gateway, owed.person, record.engagement, record.gate, round_.number)
        effect = Effect(
            id=effect_id,
            intent=effect_id,
            kind=owed.kind,
            channel=next((route.name for route in outbox.configured.routes(owed.person)), NOBODY),
            created=now,
            at=now,
            due=now,
            engagement=record.engagement,
            gate=record.gate,
            round=round_.number,
            seq=len(record.events),
            person=owed.person,
            # A digest has no codes, so it cannot stand in for a request that only a reply may decide.
            by_hand=owed.why == "reminded_by_operator" or round_.policy.by_reply_only,
            token=link.token,
        )
        if owed.why == "not_yet_asked" and (pause := revision_pause(told, now)):
            cause = "The request may still be changing. The earlier link leads to this version."
            return effects.held(effect, "revising", cause, now + pause, now)
        return effect
