"""Where one channel brings replies: who sent it, what it says, and what to say back."""

from __future__ import annotations

import threading
from datetime import datetime, timedelta

from gateway.core.delivery.due import GONE
from gateway.core.delivery.pacing import HOUR
from gateway.core.delivery.replies import Reply, parse_reply
from gateway.core.errors import NotFound
from gateway.core.gate.voting import Answer, Outcome
from gateway.core.times import span
from gateway.logs import log_event
from gateway.services.access.links import LinkRefused, holder, url_of
from gateway.services.decide import decide
from gateway.services.delivery.outbox import Outbox
from gateway.services.delivery.waiting import link_to_open_round
from gateway.store.state.links import Link
from notifiers.base import Inbound, Receipt

WRONG_CODES = 5
WRONG_CODES_WINDOW = timedelta(minutes=15)
DOUBLE_TAP = timedelta(minutes=1)
HINT = (
    "Nothing was recorded. To answer, use the request's link, or send one of these with its code:"
    " APPROVE <code>, REJECT <code> <why>, CHANGES <code> <what>."
)
_UNKNOWN_CODE = "Nothing was recorded: that code is not known. Check it against the newest message, or use its link."
_LOCKED = f"Nothing was recorded. After too many wrong codes, replies are ignored for {span(WRONG_CODES_WINDOW)}."
_UNAVAILABLE = "Nothing was recorded: the gateway cannot read this request right now. Please try again soon."


class InboundReplies:
    def __init__(self, outbox: Outbox, channel: str) -> None:
        self._outbox, self._channel = outbox, channel
        self._turns: dict[str, threading.Lock] = {}
        self._confirmed: dict[str, tuple[Reply, datetime]] = {}

    def report(self, receipt: Receipt) -> None:
        self._outbox.report(self._channel, receipt)

    def recall(self, key: str) -> str | None:
        return self._outbox.ledger.recall(self._channel, key)

    def remember(self, key: str, value: str) -> None:
        self._outbox.ledger.remember(self._channel, key, value)

    def receive(self, inbound: Inbound) -> str | None:
        ledger = self._outbox.ledger
        if not (people := self._outbox.configured.people_at(self._channel, inbound.sender)):
            return None
        # One at a time from each sender, so that a webhook which comes twice at once is answered once.
        with self._turns.setdefault(inbound.sender, threading.Lock()):
            if ledger.has_reply(self._channel, inbound.id):
                return None
            result, words = self._act(inbound, people)
            if result != "unavailable":
                ledger.note_reply(self._channel, inbound.id, inbound.sender, result, self._outbox.gateway.now())
        log_event("reply", person=", ".join(people), channel=self._channel, result=result)
        return words

    def _act(self, inbound: Inbound, people: list[str]) -> tuple[str, str | None]:
        """A name for what came of it, and the words to say back."""
        outbox, now = self._outbox, self._outbox.gateway.now()

        def lately(result: str, window: timedelta) -> int:
            return outbox.ledger.replies(self._channel, inbound.sender, result, now - window)

        pressed = Reply(inbound.decision, inbound.code, inbound.text) if inbound.decision else None
        if (reply := pressed or parse_reply(inbound.text)) is None:
            # Once an hour, so that nothing which answers by itself can keep a conversation going.
            helps = not lately("hint", HOUR) and any(map(outbox.ledger.waits_on, people))
            return ("hint", HINT) if helps else ("ignored", None)
        wrong = 0 if pressed else lately("wrong_code", WRONG_CODES_WINDOW)
        if wrong >= WRONG_CODES:
            return "locked_out", None
        found = (outbox.gateway.links.by_code(person, reply.code) for person in people if reply.code.isascii())
        links = [link for link in found if link]
        # Two people at one address could hold the same code, and then it names neither.
        if len(links) != 1:
            words = f"{_LOCKED} Use the request's link." if wrong + 1 == WRONG_CODES else _UNKNOWN_CODE
            return "dead_button" if pressed else "wrong_code", words
        outcome = self._decide(links[0], reply, inbound.sent_at)
        if outcome.recorded:
            last, at = self._confirmed.get(inbound.sender, (None, now))
            if outcome.kind == "repeat" and last == reply and abs(now - at) < DOUBLE_TAP:
                return outcome.kind, None
            self._confirmed[inbound.sender] = (reply, now)
        return outcome.kind, outcome.words

    def _decide(self, link: Link, reply: Reply, given_at: datetime | None) -> Outcome:
        gateway = self._outbox.gateway
        try:
            holder(gateway, link, "review")
            filed = gateway.snapshot(link.engagement).state(link.gate).filed
        except LinkRefused:
            return Outcome("forbidden", "Nothing was recorded: that code was revoked. Ask the gateway's operator.")
        except NotFound:
            return Outcome("ended", f"Nothing was recorded. {GONE}")
        except OSError as error:
            log_event("storage failed", warning=True, engagement=link.engagement, cause=str(error))
            return Outcome("unavailable", _UNAVAILABLE)
        record = filed.record or filed.remembered
        if (round_ := record.round(link.round) if record else None) is None:
            return Outcome("unavailable", _UNAVAILABLE)
        answer = Answer(
            engagement=link.engagement,
            gate=link.gate,
            round=link.round,
            digest=round_.digest,
            person=link.person,
            channel=self._channel,
            decision=reply.decision,
            comment=reply.comment,
            given_at=given_at,
        )
        outcome = decide(gateway, answer)
        outdated = record is not None and link.round != record.last.number
        needs_page = outdated or outcome.kind in ("changed", "forbidden") or "decision" in outcome.errors
        if needs_page and (page := link_to_open_round(gateway, link.person, link.engagement, link.gate)):
            lead = "The new version" if page.round != link.round else "The page"
            return Outcome(outcome.kind, f"{outcome.words} {lead}: {url_of(gateway, page)}")
        return outcome
