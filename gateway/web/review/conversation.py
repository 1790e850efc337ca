"""What the review page shows of questions, attachments and taking an answer back, and what its form starts with."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.core import limits
from gateway.core.conversation.attachments import LIMITS
from gateway.core.conversation.judging import whom_to_contact, why_final
from gateway.core.errors import Json
from gateway.core.gate.state import GateState
from gateway.core.record.events import Question, Retracted, Vote
from gateway.core.record.threads import Thread
from gateway.web.review.attachments import SentBack, sent_back, visible_threads
from gateway.web.review.form import TypedForm
from gateway.web.review.round_files import Shown

CONFIRM_REJECT, GO_BACK = "confirm_reject", "go_back"
"""What two buttons send in place of a decision. Neither records anything."""


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """For the templates."""

    threads: Sequence[Thread]
    files: Sequence[SentBack]
    can_retract: bool
    took_back: bool
    contact: str
    draft_key: str
    """Names this link's draft in the browser, which is not left holding the link itself."""
    said: int
    """How much this person has on record, so that the browser can tell that its draft was sent."""
    allowed: str = LIMITS
    most_files: int = limits.ATTACHMENTS
    most_bytes: int = limits.ATTACHMENT_BYTES

    @classmethod
    def of(cls, shown: Shown, state: GateState, now: datetime) -> Conversation:
        round_, person = shown.round, shown.person
        events = (signed.event for signed in shown.record.events)
        answered = round_.vote_of(person) is not None
        return cls(
            threads=visible_threads(shown, now, state.filed.replies),
            files=[file for file in sent_back(shown, now) if isinstance(file.event, Vote)],
            can_retract=answered and why_final(round_, state, now) is None and state.policy.allows("web"),
            took_back=not answered and any(event.person == person for _, event in round_.events_of(Retracted)),
            contact=whom_to_contact(shown.snapshot.settings, person, round_.request),
            draft_key=hashlib.sha256(repr(shown.segments).encode()).hexdigest()[:32],
            said=sum(isinstance(event, Vote | Question) and event.person == person for event in events),
        )


def starting_form(shown: Shown) -> TypedForm:
    """All of an answer that was taken back; or else the values with which this person last requested changes."""
    round_, person = shown.round, shown.person
    if round_.vote_of(person):
        return TypedForm()
    if own := [vote for _, vote in round_.events_of(Vote) if vote.person == person]:
        return TypedForm(comment=own[-1].comment, notes=own[-1].notes, values=_as_typed(own[-1].values))
    since = shown.since
    if since and (vote := since.vote_of(person)) and vote.decision == "request_changes":
        return TypedForm(values=_as_typed(vote.values)).carried(since, round_)
    return TypedForm()


def holds_more_than_a_question(typed: TypedForm, shown: Shown) -> bool:
    """Whether the form has something that a fresh page would lose."""
    start = starting_form(shown)
    fields = (field for field in shown.round.request.fields if field.id in typed.values)
    return bool(typed.notes) or any(_filled(typed.given(one)) != _filled(start.given(one)) for one in fields)


def _filled(typed: Sequence[str]) -> set[str]:
    return {text.strip() for text in typed} - {""}


def _as_typed(values: Mapping[str, Json]) -> dict[str, Sequence[str]]:
    def texts(value: Json) -> list[str]:
        if isinstance(value, bool):
            return ["yes" if value else "no"]
        return [*map(str, value)] if isinstance(value, list) else [] if value is None else [str(value)]

    return {name: texts(value) for name, value in values.items()}
