"""Where one channel brings replies: who sent it, what it says, and what to say back."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import product

from gateway.core.answers.answer import Answer, Outcome
from gateway.core.delivery.due import GONE
from gateway.core.delivery.pacing import HOUR
from gateway.core.delivery.replies import HINT, Reply, form_hint, is_hint, parse_reply
from gateway.core.times import span
from gateway.errors import NotFound
from gateway.logs import log_event
from gateway.services.access.links import LinkRefused, holder, url_of
from gateway.services.decide import decide
from gateway.services.delivery.outbox import Outbox
from gateway.services.delivery.waiting import link_to_open_round
from gateway.store.state import pairings
from gateway.store.state.links import CODE_ALPHABET, CODE_LENGTH, Link
from notifiers import wording
from notifiers.base import Inbound, Receipt

WRONG_CODES = 5
WRONG_CODES_WINDOW = timedelta(minutes=15)
DOUBLE_TAP = timedelta(minutes=1)
FORM_HINTS_PER_HOUR = 5
_MOST_CODES = 50
_LIKE_A_CODE = re.compile(rf"\b[{CODE_ALPHABET}]{{{CODE_LENGTH}}}\b", re.ASCII | re.IGNORECASE)
_UNKNOWN_CODE = "Nothing was recorded: that code is not known. Check it against the newest message, or use its link."
_LOCKED = f"Nothing was recorded. After too many wrong codes, replies are ignored for {span(WRONG_CODES_WINDOW)}."
_PAIRED = "Thank you. Requests for your approval will arrive here."
_UNAVAILABLE = "Nothing was recorded: the gateway cannot read this request right now. Please try again soon."


class InboundReplies:
    def __init__(self, outbox: Outbox, channel: str, caught_up: Callable[[str], None]) -> None:
        self._outbox, self._channel, self._caught_up = outbox, channel, caught_up
        self._turns: dict[str, threading.Lock] = {}
        self._confirmed: dict[str, tuple[Reply, datetime]] = {}

    def report(self, receipt: Receipt) -> None:
        self._outbox.report(self._channel, receipt)

    def caught_up(self) -> None:
        self._caught_up(self._channel)

    def awaited(self) -> list[str]:
        configured = self._outbox.configured
        routes = ((person, configured.route(person, self._channel)) for person in configured.settings.people)
        waits_on = self._outbox.ledger.waits_on
        return sorted({route.address for person, route in routes if route and route.private and waits_on(person)})

    def names_a_request(self, sender: str, text: str) -> bool:
        people = self._outbox.configured.people_at(self._channel, sender)
        return not _is_echo(text) and self._form_hint(text, people) is not None

    def recall(self, key: str) -> str | None:
        return self._outbox.ledger.recall(self._channel, key)

    def remember(self, key: str, value: str) -> None:
        self._outbox.ledger.remember(self._channel, key, value)

    def receive(self, inbound: Inbound) -> str | None:
        ledger, gateway = self._outbox.ledger, self._outbox.gateway
        code = pairings.code_in(inbound.text)
        if code and pairings.claim(gateway.database, self._channel, code, inbound.sender, gateway.now()):
            return _PAIRED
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

        # Its approval may have been used already. The request is sent again instead.
        if inbound.sent_at and (restored_at := outbox.ledger.restored_at()) and inbound.sent_at < restored_at:
            return "ignored", None

        def lately(result: str, window: timedelta) -> int:
            return outbox.ledger.replies(self._channel, inbound.sender, result, now - window)

        pressed = Reply(inbound.decision, inbound.code, inbound.text) if inbound.decision else None
        wrong = 0 if pressed else lately("wrong_code", WRONG_CODES_WINDOW)
        reply = pressed or parse_reply(inbound.text)
        # "Ask Dana about it" is talk, and must not count as a wrong code.
        if reply is None or (reply.decision == "question" and not _LIKE_A_CODE.fullmatch(reply.code)):
            # Hints are counted, so that nothing which answers by itself can keep a conversation going.
            if _is_echo(inbound.text):
                return "ignored", None
            if wrong < WRONG_CODES and (hint := self._form_hint(inbound.text, people)):
                return ("form_hint", hint) if lately("form_hint", HOUR) < FORM_HINTS_PER_HOUR else ("ignored", None)
            helps = not lately("hint", HOUR) and any(map(outbox.ledger.waits_on, people))
            return ("hint", HINT) if helps else ("ignored", None)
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

    def _form_hint(self, text: str, people: list[str]) -> str | None:
        """The right form for the first code in `text` that one of `people` could decide with."""
        gateway = self._outbox.gateway
        for person, code in product(people, _LIKE_A_CODE.findall(text)[:_MOST_CODES]):
            if (link := gateway.links.by_code(person, code)) is None or link.revoked:
                continue
            try:
                round_ = gateway.snapshot(link.engagement, link.gate).state(link.gate).open_round
            except NotFound:
                continue
            except OSError as error:
                log_event("storage failed", warning=True, engagement=link.engagement, cause=str(error))
                continue
            if round_ and round_.number == link.round and round_.policy.allows(self._channel):
                return form_hint(link.code, needs_form=round_.approved_on_page_only)
        return None

    def _decide(self, link: Link, reply: Reply, given_at: datetime | None) -> Outcome:
        gateway = self._outbox.gateway
        try:
            holder(gateway, link, "review")
            on_disk = gateway.snapshot(link.engagement, link.gate).state(link.gate).on_disk
        except LinkRefused:
            return Outcome("forbidden", "Nothing was recorded: that code was revoked. Ask the gateway's operator.")
        except NotFound:
            return Outcome("ended", f"Nothing was recorded. {GONE}")
        except OSError as error:
            log_event("storage failed", warning=True, engagement=link.engagement, cause=str(error))
            return Outcome("unavailable", _UNAVAILABLE)
        record = on_disk.record or on_disk.remembered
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


def _is_echo(text: str) -> bool:
    return is_hint(text) or wording.is_own_request(text)
